from datetime import UTC, datetime

import pytest

from tests.validation.evidence.project import (
    EVIDENCE,
    FAILING,
    HELPERS,
    KERNEL,
    PASSING,
    attest,
    entries,
    project,
    state,
)
from tests.validation.logprobs.captures import capture

COMMAND = ("attest", "swizzle", "--target", "sm100")


def test_an_entry(tree):
    start = datetime.now(UTC).replace(microsecond=0)
    result = attest(project(tree).commit(), "--note", "board 3")
    [entry] = entries(tree)
    assert start <= entry.pop("date") <= datetime.now(UTC)
    assert list(entry.pop("code")) == [KERNEL, HELPERS]
    assert len(entry.pop("reports")) == 12
    assert entry == {
        "feature": "swizzle",
        "target": "sm100",
        "verdict": "passed",
        "commit": tree.git("rev-parse", "HEAD"),
        "note": "board 3",
        "figures": {"tests": 1, "passed": 1},
    }
    assert result.out.splitlines()[:3] == [
        "passed: swizzle on sm100",
        "  figures: tests 1, passed 1",
        f"  covers:  {KERNEL}, {HELPERS}",
    ]


@pytest.mark.parametrize(
    ("files", "dirty"),
    [
        ({"lib/__init__.py": "x = 1"}, True),
        ({"lib/__init__.py": None}, True),
        ({"tests/test_new.py": "x = 1"}, True),
        ({"results.xml": PASSING}, False),
        ({"setup.py": b"x = 1\r\n"}, False),
    ],
)
def test_a_dirty_tree_is_recorded(tree, files, dirty):
    attest(project(tree).write({"setup.py": "x = 1\n"}).commit().write(files))
    attest(tree)
    assert [entry.get("dirty", False) for entry in entries(tree)] == [dirty, dirty]


def test_a_result_for_an_earlier_commit(tree):
    project(tree).commit().edit(KERNEL, "^ 1", "^ 2").commit()
    assert attest(tree, "--rev", "HEAD~").code == 0
    assert entries(tree)[0]["commit"] == tree.git("rev-parse", "HEAD~")
    assert state(tree) == "stale"


def test_a_dry_run_writes_nothing(tree):
    assert "passed: swizzle" in attest(project(tree).commit(), "--dry-run").out
    assert tree.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("candidate", "options", "verdict"),
    [
        ([-1.25, -0.75], (), "passed"),
        ([-1.75, -0.25], (), "failed"),
        ([-1.75, -0.25], ("--max-move", 1), "passed"),
        ([-1.0, None], (), "failed"),
    ],
)
def test_logprobs(tree, candidate, options, verdict):
    project(tree).write({"a.json": capture([-1.0, -1.0]), "b.json": capture(candidate)})
    result = tree.run(*COMMAND, "--logprobs", "a.json", "b.json", *options)
    assert (result.code, state(tree)) == (int(verdict == "failed"), verdict)
    figures = entries(tree)[0]["figures"]
    assert (figures["ratio"], figures["max-move"]) == (1, 1 if options else 0.5)
    assert figures["largest-move"] == -1 - candidate[0]


def test_passing_tests_do_not_outweigh_failing_logprobs(tree):
    project(tree).write({"a.json": capture([-1.0]), "b.json": capture([-7.0])})
    assert attest(tree, "--logprobs", "a.json", "b.json").code == 1


@pytest.mark.parametrize("verdict", ["passed", "failed"])
def test_a_stated_verdict(tree, verdict):
    project(tree).run(*COMMAND, "--verdict", verdict, "--note", "ran the bring-up script")
    assert state(tree) == verdict


def test_doubts_are_noted(tree):
    assert "note:" not in attest(project(tree)).out
    assert "for other code" in attest(tree.edit(KERNEL, "^ 1", "^ 2")).out
    assert "nothing requires this yet" in attest(tree, target="sm90").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("swizle --target sm100 --junit r.xml", "did you mean `swizzle`?"),
        ("swizzle --target sm101 --junit r.xml", "did you mean `sm100`?"),
        ("swizzle --target sm100", "Give the result"),
        ("swizzle --target sm100 --junit none.xml", "none.xml cannot be read"),
        ("swizzle --target sm100 --verdict passed", "needs a --note"),
        ("swizzle --target sm100 --junit r.xml --verdict passed", "cannot overrule"),
        ("swizzle --target sm100 --junit r.xml --max-move 2", "needs --logprobs"),
        ("swizzle --target sm100 --junit r.xml --logprobs r.xml lockstep.toml", "not valid JSON"),
    ],
)
def test_refusals(tree, arguments, cause):
    result = project(tree).write({"r.xml": PASSING}).run("attest", *arguments.split())
    assert (result.code, cause in result.err) == (2, True), result.err
    assert not (tree.root / EVIDENCE).exists()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({KERNEL: "def gemm(a, b):\n    b.store(a)\n"}, "sm100 does not implement swizzle"),
        ({KERNEL: b"\0\0\0"}, "binary"),
        ({HELPERS: "<<<<<<< a\n=======\n>>>>>>> b\n"}, "merge conflict"),
    ],
)
def test_code_that_cannot_be_vouched_for(tree, files, cause):
    result = attest(project(tree).write(files))
    assert (result.code, cause in result.err) == (2, True), result.err
    assert not (tree.root / EVIDENCE).exists()


def test_a_leftover_report_does_not_renew_evidence(tree):
    dated = PASSING.replace("<testsuite>", '<testsuite timestamp="2026-01-01T10:00:00">')
    assert attest(project(tree), report=dated).code == attest(tree, report=dated).code == 0
    result = attest(tree.edit(KERNEL, "^ 1", "^ 2"), report=dated)
    assert (result.code, "for other code" in result.err, state(tree)) == (2, True, "stale")
    assert attest(tree, report=dated.replace("T10", "T11")).code == 0


def test_leftover_captures_do_not_renew_evidence(tree):
    project(tree).write({"a.json": capture([-1.0]), "b.json": capture([-1.0], date="2026-01-01")})
    command = (*COMMAND, "--logprobs", "a.json", "b.json")
    assert tree.run(*command).code == 0
    assert tree.edit(KERNEL, "^ 1", "^ 2").run(*command).code == 2


def test_overruling_and_another_targets_report_are_noted(tree):
    attest(project(tree), report=FAILING)
    assert "overrules an entry for the same code, which failed" in attest(tree).out
    assert "were recorded for sm100" in attest(tree, target="sm90").out


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ("moved passing", "failed"),
        ("moved passing close", "passed"),
        ("moved stated", "passed"),
        ("failing close", "failed"),
        ("failing skipping close", "failed"),
        ("failing close passing", "passed"),
        ("skipping close", "passed"),
        ("close skipping", "failed"),
    ],
)
def test_a_fault_stands_until_the_same_kind_of_run_passes(tree, runs, expected):
    reports = {"passing": PASSING, "failing": FAILING}
    reports["skipping"] = FAILING.replace("failure", "skipped")
    captures = {"reference": capture([-1.0]), "close": capture([-1.01]), "moved": capture([-7.0])}
    project(tree).write(reports | captures)
    options = {name: ("--junit", name) for name in reports}
    options |= {name: ("--logprobs", "reference", name) for name in captures}
    options["stated"] = ("--verdict", "passed", "--note", "the reference was wrong")
    *_, last = (tree.run(*COMMAND, *options[run]) for run in runs.split())
    assert state(tree) == expected
    assert ("stands until" in last.out) == (expected == "failed" and last.code == 0)
