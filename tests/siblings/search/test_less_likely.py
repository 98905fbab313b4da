"""Places that only their lines speak for are named beside a likelier one, and never alone."""

import pytest

from lockstep.siblings.search import less_likely
from tests.siblings.search.kernels import PLAIN, STEPS, edit_first, filler, kernel, places

LINES = STEPS.splitlines(keepends=True)


def cousin(name, shared=4):
    """It has the edited line, and so many of the lines beside it."""
    return kernel(name, filler(name) + "".join(LINES[9 - shared :]) + filler(f"{name}_end"))


def library(tree, **more):
    files = {"a.cu": kernel("a")} | {f"{name}.cu": cousin(name) for name in "xyz"}
    return tree.write(files | {f"{name}.cu": text for name, text in more.items()}).commit()


def test_alone_they_are_no_finding(tree):
    assert not library(tree).edit("a.cu", *PLAIN).loud()


def test_beside_a_likely_copy_they_are_one_last_warning(tree):
    likely, last = library(tree, b=kernel("b")).edit("a.cu", *PLAIN).loud()
    assert places([likely]) == [("b.cu", "b")]
    assert sorted(places([last])) == [(f"{name}.cu", name) for name in "xyz"]
    assert (last["severity"], last["message"].split(":")[0]) == ("warning", "less likely")
    for site in last["sites"]:
        assert PLAIN[0] in tree.read(site["path"]).split("\n")[site["line"] - 1]


def test_a_place_with_only_the_line_itself_is_not_among_them(tree):
    other = kernel("w", filler("w") + LINES[8] + filler("v"))
    found = library(tree, b=kernel("b"), w=other).edit("a.cu", *PLAIN).loud()
    assert ("w.cu", "w") not in places(found)


def test_port_leaves_them_alone_and_then_they_are_quiet(tree):
    library(tree, b=kernel("b")).edit("a.cu", *PLAIN)
    assert tree.run("port", "--write").code == 0
    assert (PLAIN[1] in tree.read("b.cu"), tree.read("x.cu")) == (True, cousin("x"))
    assert not tree.loud()


def test_they_go_quiet_once_the_likely_copy_is_waived(tree):
    likely, _ = library(tree, b=kernel("b")).edit("a.cu", *PLAIN).loud()
    assert tree.run("waive", likely["fingerprint"], "--reason", "b is exact").code == 0
    assert not tree.loud()


def test_they_can_be_waived_by_themselves(tree):
    likely, last = library(tree, b=kernel("b")).edit("a.cu", *PLAIN).loud()
    assert tree.run("waive", last["fingerprint"], "--reason", "other kernels").code == 0
    assert tree.loud() == [likely]


def test_a_respelling_is_not_among_them(tree):
    library(tree, b=kernel("b")).edit("a.cu", "seed_for(", "next_seed_for(")
    found = edit_first(tree, "a.cu", "static_cast<int>(width - lane)", "int(width - lane)").loud()
    assert places(found) == [("b.cu", "b")]


@pytest.mark.parametrize(("most", "named"), [(3, 3), (2, 2)])
def test_the_list_is_bounded(tree, monkeypatch, most, named):
    monkeypatch.setattr(less_likely, "_MAX_PLACES", most)
    _, last = library(tree, b=kernel("b")).edit("a.cu", *PLAIN).loud()
    assert len(last["sites"]) == named


def test_one_inside_a_python_string_is_named_by_its_own_function(tree):
    tree.write({"jit.py": f'def source():\n    return r"""\n{cousin("built")}"""\n'})
    _, last = library(tree, b=kernel("b")).edit("a.cu", *PLAIN).loud()
    assert ("jit.py", "built") in places([last])


def test_one_that_the_change_deletes_is_not_among_them(tree):
    kept = kernel("kept", filler("kept"))
    library(tree, b=kernel("b"), x=cousin("x") + kept).edit("a.cu", *PLAIN)
    _, last = tree.write({"x.cu": kept}).loud()
    assert sorted(places([last])) == [("y.cu", "y"), ("z.cu", "z")]


@pytest.mark.parametrize(
    ("old", "new"), [("__global__", "[[kernel]]"), ("source, ", "source,  // (rows; cols)\n  ")]
)
def test_an_attribute_or_a_comment_in_its_head_does_not_hide_its_name(tree, old, new):
    _, last = (
        library(tree, b=kernel("b"), x=cousin("x").replace(old, new)).edit("a.cu", *PLAIN).loud()
    )
    assert ("x.cu", "x") in places([last])
