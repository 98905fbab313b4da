"""What goes into the page, as far as that takes no browser."""

import html
import re

import pytest

from lockstep.core.snapshot.history import Commit
from lockstep.engine.run.project import Request
from lockstep.engine.status import history
from lockstep.engine.status.history import DriftStep, drift_history
from lockstep.engine.status.kernels import open_library
from lockstep.output.page import render
from lockstep.output.page.code import coloured
from lockstep.output.page.plot import plot
from lockstep.source.languages import SUFFIXES

SM90 = "tilekit/kernels/matmul_sm90.py"


def drift(tree):
    library = open_library(Request(tree.root))
    return library.sets[0].drift, drift_history(library, library.sets)


def widen(tree, name):
    added = f"    tl.{name}(rows, columns, total, tile)\n    tl.store("
    return tree.edit(SM90, "    tl.store(", added).commit(name)


def test_history_follows_a_move_and_ends_at_the_present_drift(example, monkeypatch):
    widen(widen(example, "first"), "second").git("mv", "tilekit/kernels", "tilekit/gpu")
    example.edit("lockstep.toml", "tilekit/kernels", "tilekit/gpu").commit("move")
    now, found = drift(example)
    first, second, move = found.steps["matmul"]
    assert [step.commit.subject for step in (first, second, move)] == ["first", "second", "move"]
    assert first.before < first.after == second.before < second.after == move.before == move.after
    assert round(move.after, 2) == now
    monkeypatch.setattr(history, "RECENT_COMMITS", 2)
    assert drift(example)[1].steps["matmul"] == [second, move]


def test_a_shallow_clone_is_named_as_the_cause(example, tmp_path):
    widen(example, "first").git("clone", "-q", "--depth=1", example.root.as_uri(), "../shallow")
    page = example.run("status", "--format=html", "--root", tmp_path / "shallow").out
    assert "This clone is shallow" in page
    assert "This clone is shallow" not in example.run("status", "--format=html").out


@pytest.mark.parametrize(("after", "widened"), [(0.509, False), (0.511, True), (1.0, True)])
def test_a_commit_widens_by_a_point_or_more(after, widened):
    drawn = plot([DriftStep(Commit("a", "b", 0, "", frozenset()), 0.5, after)])
    assert bool(drawn.widening) == widened
    assert drawn.ticks[-1][0] <= drawn.dots[0].y <= drawn.ticks[0][0]


def test_a_tree_with_nothing_in_it_gets_a_page(tree):
    page = tree.write({"notes.txt": "none"}).run("status", "--format=html").out
    assert "No sibling kernels were found" in page and "no git history" in page
    assert str(tree.root) not in page


def test_what_is_left_out_is_counted_and_all_brings_it_back(example, monkeypatch):
    monkeypatch.setattr(render, "_BRIEF", render._PageLimits(1, 1, 1, 1))
    for name in ("scan_sm90", "scan_sm100"):
        example.write({f"{name}.py": example.read(SM90).encode()})
    rules = example.read("lockstep.toml") + '[family.scan]\npattern = "scan_{target}.py"\n'
    widen(example.write({"lockstep.toml": rules}).commit(), "first")
    brief, whole = (example.run("status", "--format=html", *more).out for more in ([], ["--all"]))
    assert "And 1 more set" in brief and "packed-pair-2" not in brief
    assert "more set" not in whole and "packed-pair-2" in whole


def test_colours_change_no_text_in_any_language():
    text = 'if (a < b && "c") {  // d\n    return <e>; /* f\n g */ }'
    for suffix in (*SUFFIXES, ".toml", ".json", ""):
        lines = coloured(text, (0, len(text)), f"kernel{suffix}", [(4, 9)])
        assert html.unescape(re.sub("</?i.*?>", "", "\n".join(lines))) == text


def test_a_huge_line_is_cut_and_left_plain():
    text = "int a = " + "b + " * 10_000
    assert coloured(text, (0, len(text)), "kernel.cu") == [text[:400] + "…"]
    assert '<i class="t">int</i>' in coloured(text, (0, 100), "kernel.cu")[0]
