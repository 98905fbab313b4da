import re

import pytest

from lockstep.siblings.discover import newcomers
from tests.siblings.discover.kernels import copies, cuda, python

PATTERN = '[family.gemm]\npattern = "{target}/gemm_{name}.py"\ntargets = ["sm80", "sm90"]\n'
LIST = '[family.gemm]\nmembers = ["sm80/gemm_f16.py", "sm90/gemm_f16.py"]\n'
TABLE = '[family.gemm]\nmembers = { old = "sm80/gemm_f16.py", new = "sm90/gemm_f16.py" }\n'
FILES = copies(["sm80/gemm_f16.py", "sm90/gemm_f16.py"]) | {
    "sm90/gemm_topk.py": python("topk"),
    "src/scan.cu": cuda("scan"),
}


def warnings(tree, *options):
    return [f for f in tree.loud(*options) if f["rule"] == "uncovered-sibling"]


def follow(tree, advice):
    line, rules = re.search("`(.*)`", advice)[1], tree.read("lockstep.toml")
    if advice.startswith("add"):
        rules += re.search(r"\[family.\w+\]", advice)[0] + f"\n{line}\n"
    else:
        rules = re.sub(rf"{line.split()[0]} = .*", line, rules)
    tree.write({"lockstep.toml": rules})


NEW_TARGET = {"sm100/gemm_f16.py": python("gemm", 30)}
FIRES = {
    "pattern": (PATTERN, NEW_TARGET, 'targets = ["sm80", "sm90", "sm100"]'),
    "list": (LIST, NEW_TARGET, '"sm90/gemm_f16.py", "sm100/gemm_f16.py"]'),
    "table": (TABLE, NEW_TARGET, 'sm100 = "sm100/gemm_f16.py" }'),
    "lone kernel": (PATTERN, {"sm100/gemm_topk.py": python("topk")}, '"sm100"]'),
    "off the pattern": (PATTERN, {"gemm_f16_sm100.py": python("gemm")}, "[family.gemm_f16]"),
    "member under any name": (LIST, {"fast.py": python("gemm")}, '"fast.py"]'),
    "no member": (PATTERN, {"src/scan.hip": cuda("scan", 30)}, '["src/scan.cu", "src/scan.hip"]'),
    "two new files": (LIST, copies(["a_sm80.cu", "a_sm90.cu"], subject="a"), "[family.a]"),
}


@pytest.mark.parametrize(("rules", "added", "advice"), FIRES.values(), ids=FIRES)
def test_fires_until_its_advice_is_followed(tree, rules, added, advice):
    tree.write(FILES | {"lockstep.toml": rules}).commit().write(added)
    [finding] = warnings(tree)
    assert finding["severity"] == "warning"
    assert finding["sites"][0]["path"] in added
    assert advice in finding["next"]
    follow(tree, finding["next"])
    assert tree.loud() == []


def test_a_new_target_is_one_finding(tree):
    added = NEW_TARGET | {"sm100/gemm_topk.py": python("topk")}
    tree.write(FILES | {"lockstep.toml": PATTERN, "sm80/gemm_topk.py": python("topk")}).commit()
    [finding] = warnings(tree.write(added | {"sm100/gemm_f16.py": python("gemm")}))
    assert finding["message"] == "no family covers 2 new near-copies (`sm100` for `sm80`)"
    assert [site["path"] for site in finding["sites"]] == list(added)
    follow(tree, finding["next"])
    assert tree.loud() == []


def test_copies_that_need_a_family_each(tree):
    tree.write(FILES | {"lockstep.toml": LIST, "src/sort.cu": cuda("sort")}).commit()
    [finding] = warnings(tree.write({f"src/{n}.hip": cuda(n) for n in ("scan", "sort")}))
    tree.write(
        {"lockstep.toml": tree.run(*re.search("`lockstep (.*?)`", finding["next"])[1].split()).out}
    )
    assert tree.loud() == []


QUIET = {
    "a pile from a script": copies((f"src/sort_m{n}.cu" for n in range(9)), subject="sort"),
    "independent namesake": {"sm100/gemm_f16.py": python("other")},
    "unrelated": {"tools/plot.py": python("plot")},
    "covered": {"sm80/gemm_topk.py": python("topk")},
    "moved": {"src/scan.cu": None, "lib/scan.cu": cuda("scan")},
    "a test": {"tests/gemm_f16.py": python("gemm")},
    "generated": {"sm100/gemm_f16.py": "# @generated\n" + python("gemm")},
    "binary": {"sm100/gemm_f16.py": b"\0\1\2"},
    "excluded": NEW_TARGET | {"lockstep.toml": 'exclude = ["sm100/*"]\n' + PATTERN},
    "excluded by the family": NEW_TARGET | {"lockstep.toml": PATTERN + 'exclude = ["sm100/*"]'},
    "discovered families": NEW_TARGET | {"lockstep.toml": None},
}


@pytest.mark.parametrize("change", QUIET.values(), ids=QUIET)
def test_quiet(tree, change):
    assert warnings(tree.write(FILES | {"lockstep.toml": PATTERN}).commit().write(change)) == []


def test_a_link_is_no_copy(tree):
    tree.write(FILES | {"lockstep.toml": PATTERN}).commit().link("hip/scan.cu", "../src/scan.cu")
    assert warnings(tree) == []


def test_only_the_change_that_adds_it(tree):
    tree.write(FILES | {"lockstep.toml": LIST}).commit()
    assert warnings(tree, "--staged") == []
    tree.write(NEW_TARGET).git("add", ".")
    assert len(warnings(tree, "--staged")) == 1
    assert warnings(tree.commit()) == []
    assert len(warnings(tree, "--base", "HEAD~")) == 1


def test_nothing_is_compared_unless_a_source_is_added(tree, monkeypatch):
    monkeypatch.delattr(newcomers, "near_copies")
    tree.write(FILES | {"lockstep.toml": LIST}).commit()
    tree.write({"notes.txt": "x", "sm80/gemm_f16.py": "# A comment.\n" + python("gemm")})
    assert tree.loud() == []
