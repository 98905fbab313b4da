"""Which findings a comment waives, and for how long it is in use."""

import json

import pytest

from lockstep.core.findings import Finding, Site
from lockstep.engine.waivers.apply import apply_waivers
from tests.engine.git.library import (
    BARRIER,
    FEATURE,
    KERNEL,
    RULES,
    SPLIT_LOAD,
    SPLIT_STORE,
    A,
    B,
    library,
    places,
)

C = "kernels/scan_sm120.py"
TABLE = """
advertised = { table = "rows", field = "split" }

[table.rows]
source = "engines.py::ROWS"
key = "name"
kernels = "kernel"
"""
ROWS = f"""
ROWS = (
    dict(name="old", kernel="{A}", split=True),
    dict(name="new", kernel="{B}", split=True),
)
"""


def say(tree, path, after, order):
    return tree.edit(path, after, f"{after}  # lockstep: {order} -- it is so")


def barrier(tree, order):
    return say(tree.edit(A, *BARRIER), A, "sync_threads()", order)


def verdicts(findings):
    return sorted((f["rule"], f["excuse"] or f["severity"]) for f in findings)


@pytest.mark.parametrize(
    ("order", "loud", "quiet"),
    [
        ("only sm100", [], [B, C]),
        ("only SM100", [], [B, C]),
        ("only sm100, sm107", [B], [C]),
        ("only blackwell", [C], [B]),
        ("only sm107", [B, C], []),
        ("todo sm107", [C], [B]),
        ("todo sm107 sm120", [], [B, C]),
        ("todo sm100", [B, C], [A]),
        ("ignore[unported-change]", [], [B, C]),
        ("ignore[stale-gate, unported-change]", [], [B, C]),
        ("ignore[stale-gate]", [B, C], []),
    ],
)
def test_targets(tree, order, loud, quiet):
    found = barrier(library(tree).write({C: KERNEL}).commit(), order).findings()
    for paths, is_excused in ((loud, False), (quiet, True)):
        part = [finding for finding in found if bool(finding["excuse"]) == is_excused]
        assert [path for path, _ in places(part)] == paths


@pytest.mark.parametrize(
    ("order", "excuse"),
    [("only sm107", "waived"), ("only sm100", "waived"), ("todo sm107", "owed")],
)
def test_a_comment_at_the_site(tree, order, excuse):
    library(tree).commit().edit(A, "    write(slot, values)\n", "")
    say(tree, B, "write(slot, values)", order)
    assert verdicts(tree.findings()) == [("unported-change", excuse)]
    assert tree.commit().loud() == []


@pytest.mark.parametrize(
    ("own", "edit", "verdict"),
    [
        ("fetch(src, offset)", ("fetch(src, offset)", "fetch(src, int(offset))"), "waived"),
        ("tile, stride):", BARRIER, "waived"),
        ("fetch(src, offset)", BARRIER, "error"),
        ("rescale(values, stride)", BARRIER, "error"),
    ],
)
def test_a_members_own_code_does_not_excuse_an_addition_beside_it(tree, own, edit, verdict):
    found = say(library(tree).commit().edit(A, *edit), B, own, "only sm107").findings()
    assert [pair for pair in verdicts(found) if pair[0] != "unused-waiver"] == [
        ("unported-change", verdict)
    ]


def test_sibling_functions_in_one_file(tree):
    load = KERNEL.partition("\n\n\n")[0] + "\n"
    rules = '[family.load]\npattern = "scan.py::load_{target}"\n'
    code = load.replace("load", "load_wide") + load.replace("load", "load_narrow")
    tree.write({"lockstep.toml": rules, "scan.py": code}).commit()
    tree.write({"scan.py": code.replace(*BARRIER, 1)})
    say(tree, "scan.py", "sync_threads()", "todo narrow")
    assert verdicts(tree.findings()) == verdicts(tree.commit().findings())
    assert places(tree.findings()) == [("scan.py", "load_narrow")]
    assert tree.loud() == []


def test_a_comment_is_seen_through_a_link(tree):
    library(tree).write({"shared/scan.py": KERNEL, A: None}).link(A, "../shared/scan.py").commit()
    assert verdicts(barrier(tree, "only sm100").findings()) == [("unported-change", "waived")]
    assert tree.commit().findings() == []


def test_a_partly_waived_finding_splits(tree):
    library(tree, RULES + FEATURE).edit(A, *SPLIT_LOAD).edit(A, *SPLIT_STORE)
    loud, note = say(tree, A, SPLIT_LOAD[1], "only sm100").findings()
    assert places([loud], "unported-feature") == [(B, "store")] and loud["severity"] == "error"
    assert places([note], "unported-feature") == [(B, "load")] and note["excuse"] == "waived"
    assert [site["symbol"] for site in loud["related"]] == ["store"]


@pytest.mark.parametrize(
    ("order", "verdict"),
    [("only sm100", "error"), ("todo sm107", "error"), ("ignore[ungated-feature]", "waived")],
)
def test_only_ignore_silences_a_false_promise(tree, order, verdict):
    library(tree, RULES + FEATURE + TABLE).write({"engines.py": ROWS}).edit(A, *SPLIT_LOAD)
    [finding] = say(tree, A, SPLIT_LOAD[1], order).findings()
    assert verdicts([finding]) == [("ungated-feature", verdict)]
    assert ("still promises" in finding["details"][0]) == (verdict == "error")


def test_a_comment_on_one_row_leaves_the_others(tree):
    library(tree, RULES + FEATURE + TABLE).edit(A, *SPLIT_LOAD).edit(B, *SPLIT_LOAD)
    tree.write({"engines.py": ROWS.replace("True", "False")})
    say(tree, "engines.py", f'"{B}", split=False),', "ignore[stale-gate]")
    assert {f["row"]: f["excuse"] for f in tree.findings()} == {"old": None, "new": "waived"}


def test_a_comment_in_a_toml_table(tree):
    table = TABLE.replace("engines.py::ROWS", "engines.toml::row")
    library(tree, RULES + FEATURE + table).edit(A, *SPLIT_LOAD).edit(B, *SPLIT_LOAD)
    tree.write({"engines.toml": f'[[row]]\nname = "new"\nkernel = "{B}"\nsplit = false\n'})
    say(tree, "engines.toml", "false", "ignore[stale-gate]")
    assert verdicts(tree.findings()) == [("stale-gate", "waived")]


@pytest.mark.parametrize("order", ["only sm100", "ignore[unported-change]", "todo sm107"])
def test_a_committed_comment_is_in_use_until_the_port(tree, order):
    barrier(library(tree).commit(), order).commit()
    assert verdicts(tree.findings()) == [("unported-change", "owed")] * order.startswith("todo")
    assert verdicts(tree.edit(B, *BARRIER).findings()) == [("unused-waiver", "warning")]


def test_a_committed_todo_stays_in_the_report(tree):
    barrier(library(tree).commit(), "todo sm107").commit()
    [owed] = tree.findings()
    assert (owed["target"], places([owed])) == ("sm107", [(B, "load")])
    assert all(text in tree.run("report").out for text in ("it is so", "sync_threads()"))


def test_a_todo_on_one_argument_ends_with_that_arguments_port(tree):
    call = "fetch(\n src,\n offset,\n depth=4,\n wide=True,  # lockstep: todo sm107 -- it is so\n)"
    library(tree).edit(A, "fetch(src, offset)", call)
    tree.edit(B, "fetch(src, offset)", "fetch(src, offset, depth=2)")
    assert verdicts(tree.findings()) == [("unported-change", "owed")]
    tree.edit(B, "depth=2", "depth=2, wide=True")
    assert verdicts(tree.findings()) == [("unused-waiver", "warning")]


def test_an_unused_comment_is_old_or_new_like_any_finding(tree):
    say(library(tree), A, "release(slot)", "only sm100").commit()
    assert verdicts(tree.findings()) == [("unused-waiver", "warning")]
    say(tree, A, "fetch(src, offset)", "only sm100")
    found = tree.findings("--base", "HEAD")
    assert {f["sites"][0]["symbol"]: f["excuse"] for f in found} == {"load": None, "store": "old"}


def test_an_unused_comment_stays_old_through_a_move(tree):
    say(library(tree), A, "release(slot)", "only sm100").commit()
    for path in (A, B):
        tree.git("mv", path, path.replace("scan", "prefix"))
    assert verdicts(tree.findings("--staged")) == [("unused-waiver", "old")]


def test_a_comment_that_a_port_leaves_unused_is_new(tree):
    barrier(library(tree), "only sm100").commit().edit(B, *BARRIER)
    assert verdicts(tree.findings("--base", "HEAD")) == [("unused-waiver", "warning")]


def test_a_rule_that_did_not_run_says_nothing_of_its_comments(tree):
    say(library(tree), A, "release(slot)", "ignore[unported-feature]")
    assert tree.findings() == []
    tree.write({"lockstep.toml": RULES + FEATURE}).edit(A, *SPLIT_LOAD).edit(B, *SPLIT_LOAD)
    assert verdicts(tree.findings()) == [("unused-waiver", "warning")]


def test_a_comment_before_all_code_covers_a_finding_about_the_file(tree):
    heading = "# Licence.\n\n# lockstep: ignore[unported-change] -- sm107 is retired\nimport os\n"
    library(tree).write({A: heading + KERNEL, C: heading + KERNEL}).commit().write({B: None})
    assert [f["excuse"] for f in tree.findings() if f["rule"] != "unused-waiver"] == ["waived"]


def test_a_comment_on_one_argument_does_not_cover_the_next_change_to_another(tree):
    call = "fetch(\n src,\n offset,\n wide=True,  # lockstep: only sm100 -- it is so\n)"
    assert library(tree).commit().edit(A, "fetch(src, offset)", call).loud() == []
    assert places(tree.commit().edit(A, "\n offset,", "\n int(offset),").loud()) == [(B, "load")]


@pytest.mark.parametrize("in_comment", [True, False])
def test_the_waiver_of_a_new_sibling_outlives_the_commit(tree, in_comment):
    code = "".join(KERNEL.replace("def ", f"def step{number}_") for number in range(12))
    library(tree).write({"extra/sum_sm100.py": code}).commit()
    assert verdicts(tree.write({"extra/sum_sm107.py": code}).loud()) == [
        ("uncovered-sibling", "warning")
    ]
    if in_comment:
        tree.write(
            {"extra/sum_sm107.py": f"# lockstep: ignore[uncovered-sibling] -- a fork\n{code}"}
        )
    else:
        tree.run("waive", "--all", "--reason", "a fork")
    assert tree.loud() == tree.commit().loud() == tree.loud("--base", "HEAD~1") == []


def test_a_file_that_no_check_reads_is_not_scanned(tree):
    assert library(tree).write({"tools/x.py": "x = 1  # lockstep: only -- \n"}).findings() == []


@pytest.mark.parametrize("order", ["only sm100", "todo sm107"])
def test_port_and_audit_obey_comments(tree, order):
    barrier(library(tree).commit(), order)
    assert ("+    sync_threads()" in tree.run("port").out) == order.startswith("todo")
    audited = json.loads(tree.commit().run("audit", "--format", "json").out)["findings"]
    assert [finding["severity"] for finding in audited] == ["note"]


def test_apply_waivers_takes_findings_from_elsewhere(tree):
    facts = say(barrier(library(tree), "only sm100"), A, "release(slot)", "only sm100").facts()
    findings = [
        Finding(
            rule="unported-change",
            severity="error",
            message="",
            sites=(Site(B, 3, "load", origin=Site(A, line, "load", end_line=line)),),
            subject=str(line),
            next_step="",
        )
        for line in (4, 2)
    ]
    assert [finding.excuse for finding in apply_waivers(facts, findings)] == ["waived", None]
