"""Where the search saves work, and what it says of that."""

import pytest

from lockstep.siblings.changes import findings
from lockstep.siblings.port import change
from lockstep.siblings.search.index import Index, batch_of
from lockstep.siblings.search.lines import lines_of
from tests.siblings.search.kernels import BARRIER, edit_first, filler, kernel, places


def three_copies(tree):
    return tree.write({f"{name}.cu": kernel(name) + kernel("other", "") for name in "abc"})


@pytest.mark.parametrize("number", [2, 60])
def test_few_keys_and_many_are_found_in_the_same_places(number):
    texts = {"a.cu": filler("x", 60), "empty.cu": "", "b.cu": filler("y", 3) + filler("x", 60)}
    index = Index([batch_of({path: lines_of(text, path) for path, text in texts.items()})])
    keys = index.lines("a.cu").keys[:number]
    expected = {key: [("a.cu", at), ("b.cu", at + 3)] for at, key in enumerate(keys)}
    assert index.places("keys", set(keys)) == expected


@pytest.mark.parametrize(("most", "doubt"), [(10_000, ""), (100, " (by hand where it cannot)")])
def test_a_port_is_not_promised_for_copies_that_it_was_not_tried_on(tree, monkeypatch, most, doubt):
    monkeypatch.setattr(findings, "_MAX_TRIED_BYTES", most)
    (finding,) = edit_first(three_copies(tree).commit(), "a.cu", *BARRIER).loud()
    assert finding["next"].startswith(f"port it with `lockstep port`{doubt}, or")


@pytest.mark.parametrize(("most", "how"), [(2, "with `lockstep port`"), (1, "by hand")])
def test_a_port_is_not_tried_among_very_many_functions(tree, monkeypatch, most, how):
    monkeypatch.setattr(change, "_MAX_OFFERED_FUNCTIONS", most)
    (finding,) = edit_first(three_copies(tree).commit(), "a.cu", *BARRIER).loud()
    assert finding["next"].startswith(f"port it {how}, or")


def test_a_copy_outside_the_family_is_still_found(tree):
    three_copies(tree).write({"lockstep.toml": '[family.f]\nmembers = ["a.cu", "b.cu"]\n'}).commit()
    found = edit_first(tree, "a.cu", *BARRIER).loud()
    assert sorted(places(found)) == [("b.cu", "b"), ("c.cu", "c")]


def test_deleted_data_that_a_partial_clone_lacks_is_not_taken_for_a_moved_file(tree):
    tree.write({"a.cu": kernel("a"), "b.cu": kernel("b"), "digits.bin": "0 1 2"}).commit()
    blob = tree.git("rev-parse", "HEAD:digits.bin").strip()
    (tree.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    (tree.root / "digits.bin").unlink()
    tree.write({"new.cu": kernel("new", filler("new"))}).edit("a.cu", *BARRIER)
    assert places(tree.loud()) == [("b.cu", "b")]
