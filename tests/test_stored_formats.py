"""What a released version stored still opens, and still counts.

lockstep 0.1.0 wrote the rules of `change/`, and all the waivers, evidence and captures under
`stored/0.1.0`. Never write them again with a later version. Some sources are in GBK or Latin-1.
"""

import json
import shutil
from pathlib import Path

import pytest

from lockstep.engine.waivers import file as waiver_file
from lockstep.validation.evidence.appending import with_entry
from lockstep.validation.evidence.ledger import parse_ledger

STORED = Path(__file__).parent / "stored/0.1.0"
WAIVERS, EVIDENCE = "lockstep-waivers.toml", "lockstep-evidence.toml"


def laid(tree, folder):
    shutil.copytree(STORED / folder, tree.root, dirs_exist_ok=True)
    return tree


def test_waivers_of_a_change_count_before_and_after_its_commit(tree):
    laid(laid(tree, "change/base").commit(), "change/tree")
    assert {(f["rule"], f["excuse"]) for f in tree.findings()} == {("unported-change", "waived")}
    assert tree.commit().findings() == []
    assert tree.run("audit").code == 0
    bare = tree.write({WAIVERS: None}).loud("--base", "HEAD~")
    assert {f["sites"][0]["path"] for f in bare} == {"scale_sm90.py", "scan_sm100.cu"}


def test_waivers_of_a_feature_count(tree):
    assert laid(tree, "feature").loud() == []
    assert [f["rule"] for f in tree.write({WAIVERS: None}).loud()] == ["unported-feature"] * 2


@pytest.mark.parametrize("covered", ["edges.h", "sizes.py"])
def test_evidence_counts_until_its_code_changes(tree, covered):
    assert laid(tree, "evidence").loud() == []
    code = (tree.root / covered).read_bytes()
    tree.write({covered: code.replace(b"n - 2", b"n - 1").replace(b", 0]", b", 1]")})
    assert [finding["rule"] for finding in tree.loud()] == ["unvalidated-feature"]


def test_captures_open_whole(tree):
    laid(tree, "captures")
    result = tree.run("ppl", "compare", "reference.json", "candidate.json", "--format", "json")
    assert (result.code, json.loads(result.out)["figures"]["tokens"]) == (0, 10)


@pytest.mark.parametrize("folder", ["change/tree", "feature"])
def test_waivers_are_written_back_byte_for_byte(folder):
    data = (STORED / folder / WAIVERS).read_bytes()
    assert waiver_file.render(waiver_file.parse(data)) == data


def test_evidence_is_written_as_it_was():
    data = (STORED / "evidence" / EVIDENCE).read_bytes()
    (recorded,) = parse_ledger(data)
    assert with_entry(b"", recorded.entry) == data
