"""`port`, `audit` and waivers, on copies that no family declares."""

import json

import pytest

from tests.siblings.search.kernels import BARRIER, PLAIN, edit_first, kernel, places


def library(tree):
    return tree.write(
        {"a.cu": kernel("dense") + kernel("varlen"), "b.cu": kernel("paged")}
    ).commit()


def audit(tree):
    return json.loads(tree.run("audit", "--format", "json").out)["findings"]


BOTH = {("a.cu", "varlen"), ("b.cu", "paged")}
COMMENTS = {
    "only here": set(),
    "only dense": set(),
    "todo copies": set(),
    "todo paged": {("a.cu", "varlen")},
    "only varlen": {("a.cu", "varlen")},
}


@pytest.mark.parametrize(("order", "left"), COMMENTS.items())
def test_a_comment_at_the_edit(tree, order, left):
    edit_first(library(tree), "a.cu", BARRIER[0], f"{BARRIER[1]}  // lockstep: {order} -- why")
    assert set(places(tree.loud())) == left
    assert not tree.commit().loud()


def test_a_comment_at_the_copy(tree):
    library(tree).edit("b.cu", "epsilon);", "epsilon);  // lockstep: only here -- tuned").commit()
    assert places(edit_first(tree, "a.cu", *PLAIN).loud()) == [("a.cu", "varlen")]


def test_a_comment_in_a_string_of_code(tree):
    tree.write({"a.py": f'CODE = """\n{kernel("dense")}"""\n', "b.cu": kernel("paged")}).commit()
    assert tree.edit("a.py", *BARRIER).loud()
    assert not tree.edit("a.py", "threads();", "threads();  // lockstep: only here -- why").loud()
    assert not tree.commit().loud()


DAMAGE = {"open comment": "/* todo\n", "markers": "<<<<<<< ours\n=======\n>>>>>>> theirs\n"}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
@pytest.mark.parametrize("in_base", [False, True])
def test_an_edit_that_cannot_be_read_is_not_clean(tree, damage, in_base):
    edited = library(tree).read("b.cu").replace(*BARRIER)
    if in_base:
        tree.write({"b.cu": damage + tree.read("b.cu")}).commit()
    tree.write({"b.cu": edited if in_base else damage + edited})
    [finding] = [finding for finding in tree.loud() if finding["rule"] == "unknown-value"]
    assert places([finding]) == [("b.cu", None)]
    assert ("the base's" in finding["details"][0]) == in_base


def test_a_recorded_waiver_lasts_until_the_port(tree):
    edit_first(library(tree), "a.cu", *BARRIER)
    assert tree.run("waive", "--all", "--reason", "warp-synchronous").code == 0
    assert not tree.loud()
    assert not tree.commit().loud()
    assert {finding["excuse"] for finding in audit(tree)} == {"waived"}
    tree.write({"a.cu": (kernel("dense") + kernel("varlen")).replace(*BARRIER).encode()})
    assert [f["rule"] for f in tree.edit("b.cu", *BARRIER).commit().loud()] == ["unused-waiver"]


def test_port_can_be_told_which_copy(tree):
    edit_first(library(tree), "a.cu", *BARRIER)
    assert tree.run("port", "--write", "--to", "paged").code == 0
    assert places(tree.loud()) == [("a.cu", "varlen")]


def test_a_new_parameter_is_ported_with_its_argument(tree):
    launch = (
        "void launch(Args args) {\n  norm<<<args.grid, 32>>>(args.x, args.g, args.y, 1, 8);\n}\n"
    )
    text = kernel("norm") + launch
    tree.write({"cuda/norm.cu": text, "hip/norm.cu": text}).commit()
    for edit in (
        ("int width)", "int width, int skip)"),
        ("- lane)", "- lane - skip)"),
        ("8)", "8, 0)"),
    ):
        tree.edit("cuda/norm.cu", *edit)
    assert tree.run("port", "--write").code == 0
    assert tree.read("hip/norm.cu") == tree.read("cuda/norm.cu")


def test_audit_finds_what_is_still_missing_after_a_move_and_port_writes_it(tree):
    commit = edit_first(library(tree), "a.cu", *BARRIER).commit().git("rev-parse", "HEAD")
    tree.git("mv", "a.cu", "c.cu")
    [finding] = audit(tree.commit())
    assert finding["commit"]["id"] == commit
    assert set(places([finding])) == {("c.cu", "varlen"), ("b.cu", "paged")}
    assert tree.run("port", "--commit", commit, "--write").code == 0
    assert tree.read("c.cu").count("__syncthreads") == 2
    assert not audit(tree.commit())


@pytest.mark.parametrize("edit", [BARRIER, PLAIN])
def test_audit_forgets_what_was_undone(tree, edit):
    edit_first(library(tree), "a.cu", *edit).commit()
    assert set(places(audit(tree))) == BOTH
    assert not audit(edit_first(tree, "a.cu", *edit[::-1]).commit())


def test_a_first_audit_says_which_commits_it_had_no_time_for(tree, monkeypatch):
    monkeypatch.setattr("lockstep.cli.audit._DEFAULT_HUNKS", 1)
    edit_first(library(tree), "a.cu", *BARRIER).commit()
    edit_first(tree, "a.cu", *PLAIN).edit("b.cu", *PLAIN).commit()
    first, whole = tree.run("audit"), tree.run("audit", "--limit", "200")
    assert "Not searched: the 1 commit with the most files" in first.err
    assert "barrier" in first.out and "2 *" not in first.out
    assert "2 *" in whole.out and not whole.err
