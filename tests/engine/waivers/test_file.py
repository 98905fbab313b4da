"""`lockstep waive` and the waiver file."""

import tomllib
from itertools import pairwise

import pytest

from lockstep.core.errors import LockstepError
from lockstep.core.findings import Finding
from lockstep.engine.run.waiving import _resolve
from lockstep.engine.waivers.apply import Waivers, apply_waivers
from lockstep.engine.waivers.file import render
from tests.engine.git.library import (
    BARRIER,
    FEATURE,
    FENCE,
    RULES,
    SPLIT_LOAD,
    SPLIT_STORE,
    A,
    B,
    drifted,
    library,
    places,
)

FILE = "lockstep-waivers.toml"
RULE = "unported-feature"


def waive(tree, *options, reason="known"):
    result = tree.run("waive", *options, "--reason", reason)
    assert result.code == 0, result.err
    return tree


def entries(tree):
    return tomllib.loads(tree.read(FILE)).get("waiver", [])


def rules_of(findings):
    return [finding["rule"] for finding in findings]


@pytest.mark.parametrize("length", [4, 16])
def test_a_fingerprint_or_its_start(tree, length):
    [finding] = drifted(tree).loud()
    [note] = waive(tree, finding["fingerprint"][:length], reason='a "quoted"\n\u00e9').findings()
    assert (note["severity"], note["excuse"]) == ("note", "waived")
    assert 'a "quoted"\n\u00e9' in note["details"][0]


def test_waiving_twice_changes_nothing(tree):
    [finding] = drifted(tree).loud()
    written = waive(tree, finding["fingerprint"]).read(FILE)
    assert "already waived" in tree.run("waive", finding["fingerprint"], "--reason", "other").out
    assert waive(tree, "--all", "--prune").read(FILE) == written


def test_it_survives_line_moves_and_reformatting(tree):
    waive(drifted(tree), "--all")
    for path in (A, B):
        tree.edit(path, "def load", "# A remark.\n\n\ndef load")
        tree.edit(path, "fetch(src, ", "fetch(\n        src,\n        ")
    assert tree.loud() == []


def test_it_does_not_hide_a_new_site(tree):
    waive(drifted(tree), "--all").edit(A, *SPLIT_STORE).commit()
    assert places(tree.loud(), RULE) == [(B, "store")]
    waive(tree, "--all", reason="later")
    assert [(e["reason"], len(e["sites"])) for e in entries(tree)] == [("known", 1), ("later", 1)]
    assert tree.loud() == []


@pytest.mark.parametrize("options", [[], ["--base", "HEAD"]])
def test_it_does_not_hide_a_copy_of_a_waived_site(tree, options):
    waive(drifted(tree), "--all").commit()
    for path, more in ((A, ", split_kv"), (B, "")):
        tree.edit(
            path, "    return scaled", f"    again = fetch(src, offset{more})\n    return scaled"
        )
    assert places(tree.loud(*options), RULE) == [(B, "load")]


def test_the_file_is_the_same_in_whatever_order_it_was_made(tree):
    library(tree).commit().edit(A, *BARRIER).edit(A, *FENCE)
    first, second = (finding["fingerprint"] for finding in tree.loud())
    written = waive(waive(tree, first), second).read(FILE)
    assert waive(waive(tree.write({FILE: None}), second), first).read(FILE) == written
    assert tomllib.loads(written)["version"] == 1


def test_a_mended_finding_leaves_an_unused_waiver_to_prune(tree):
    waive(drifted(tree), "--all").edit(B, *SPLIT_LOAD).commit()
    [unused] = tree.loud()
    line = tree.read(FILE).splitlines()[unused["sites"][0]["line"] - 1]
    assert (unused["rule"], line.split()[0]) == ("unused-waiver", "fingerprint")
    assert rules_of(tree.loud("--base", "HEAD~1")) == ["unused-waiver"]
    assert tree.edit(A, *BARRIER).edit(B, *BARRIER).loud("--base", "HEAD") == []
    assert "1 waiver removed" in tree.run("waive", "--prune").out
    assert entries(tree) == tree.findings() == []


def test_pruning_cuts_a_mended_site_so_that_it_cannot_come_back(tree):
    waive(drifted(tree).edit(A, *SPLIT_STORE).commit(), "--all").edit(B, *SPLIT_STORE).commit()
    assert tree.loud() == []
    waive(tree, "--prune").edit(B, *reversed(SPLIT_STORE)).commit()
    assert places(tree.loud(), RULE) == [(B, "store")]


def test_the_entries_of_a_rule_that_did_not_run_are_kept(tree):
    written = waive(drifted(tree), "--all").read(FILE)
    assert tree.write({"lockstep.toml": RULES}).findings() == []
    assert waive(tree, "--prune").read(FILE) == written


def test_nothing_is_pruned_while_something_cannot_be_checked(tree):
    written = waive(drifted(tree), "--all").write({B: b"\0"}).read(FILE)
    assert tree.run("waive", "--prune").code == 2
    assert tree.read(FILE) == written
    assert "unused-waiver" not in tree.run("check").out


@pytest.mark.parametrize("edit", [BARRIER, ("    write(slot, values)\n", ""), SPLIT_LOAD])
def test_the_waiver_of_a_change_lasts_until_the_port(tree, edit):
    library(tree).commit().edit(A, *edit).git("add", "-A")
    [finding] = tree.loud("--staged")
    assert waive(tree, finding["fingerprint"], "--staged").loud("--staged") == [finding]
    tree.git("add", FILE)
    assert tree.loud("--staged") == tree.commit().loud() == tree.loud("--base", "HEAD~1") == []
    assert len(entries(waive(tree, "--prune"))) == 1
    assert rules_of(tree.edit(B, *edit).loud()) == ["unused-waiver"]
    assert entries(waive(tree, "--prune")) == []


def test_the_waiver_of_a_change_ends_with_its_revert(tree):
    waive(library(tree).commit().edit(A, *BARRIER), "--all").commit().edit(A, *reversed(BARRIER))
    assert rules_of(tree.loud()) == ["unused-waiver"]


def test_a_commits_waiver_holds_for_the_branch_but_not_for_the_same_edit_elsewhere(tree):
    waive(library(tree).commit().edit(A, *BARRIER), "--all").commit()
    tree.edit(A, "    release", "    sync_threads()\n    release").commit()
    assert places(tree.loud("--base", "HEAD~2")) == [(B, "store")]


def test_unstaged_entries_are_not_lost(tree):
    waive(drifted(tree), "--all").edit(A, *BARRIER).git("add", A)
    assert sorted(rules_of(entries(waive(tree, "--all", "--staged")))) == ["unported-change", RULE]


def test_all_leaves_out_rules_that_are_off(tree):
    drifted(tree).write({"lockstep.toml": f'{RULES}{FEATURE}[severity]\n{RULE} = "off"\n'})
    assert "Nothing to change" in tree.run("waive", "--all", "--reason", "known").out
    assert not (tree.root / FILE).exists()


def test_a_finding_without_sites(tree):
    facts = library(tree).facts()
    finding = Finding(rule=RULE, severity="error", message="", sites=(), subject="", next_step="")
    tree.write({FILE: render(Waivers(facts, {}, ()).entries_for([finding], "known"))})
    assert [part.excuse for part in apply_waivers(tree.facts(), [finding])] == ["waived"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "give fingerprints, --all or --prune"),
        (["--all"], "needs a --reason"),
        (["--all", "--reason", " "], "needs a --reason"),
        (["abcd", "--all", "--reason", "x"], "either"),
        (["ab", "--reason", "x"], "at least 4"),
        (["zzzzzzzz", "--reason", "x"], "--staged or --base"),
    ],
)
def test_a_bad_request_writes_nothing(tree, options, cause):
    result = drifted(tree).run("waive", *options)
    assert result.code == 2 and cause in result.err
    assert not (tree.root / FILE).exists()


def test_an_ambiguous_start_is_refused():
    fields = {"rule": RULE, "severity": "error", "message": "", "sites": (), "next_step": ""}
    findings = [Finding(subject=str(number), **fields) for number in range(2000)]
    starts = sorted(finding.fingerprint[:4] for finding in findings)
    shared = next(a for a, b in pairwise(starts) if a == b)
    with pytest.raises(LockstepError, match="several"):
        _resolve(shared, findings)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("version = 1", "<<<<<<< ours\n=======\n>>>>>>> theirs", "merge conflict markers"),
        ("version = 1", "version = 2\nnovel = true", "needs a newer lockstep"),
        ("version = 1", "", "missing the key `version`"),
        ("reason =", "raeson =", "did you mean `reason`?"),
        ('"known"', '" "', "gives no reason"),
        (f'"{RULE}"', '"unported-faeture"', f"did you mean `{RULE}`?"),
        ("[[waiver]]", "[[waiver", "not valid TOML"),
    ],
)
def test_a_bad_file_is_exit_2_and_is_left_alone(tree, old, new, cause):
    written = waive(drifted(tree), "--all").edit(FILE, old, new).read(FILE)
    for result in (tree.run("check"), tree.run("waive", "--prune")):
        assert result.code == 2
        assert FILE in result.err and cause in result.err
    assert tree.read(FILE) == written


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_however_it_is_saved(tree, encoding):
    waive(drifted(tree), "--all")
    tree.write({FILE: tree.read(FILE).replace("\n", "\r\n").encode(encoding)})
    assert tree.loud() == []
    assert len(entries(waive(tree.edit(A, *BARRIER), "--all"))) == 2
    assert b"\r\n" in (tree.root / FILE).read_bytes()


def test_a_linked_file_is_read_but_not_replaced(tree):
    waive(drifted(tree), "--all")
    tree.write({"ci/waivers.toml": tree.read(FILE), FILE: None}).link(FILE, "ci/waivers.toml")
    assert tree.loud() == []
    assert "symlink" in tree.edit(A, *BARRIER).run("waive", "--all", "--reason", "x").err
    assert (tree.root / FILE).is_symlink()
