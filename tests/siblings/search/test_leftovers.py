"""A line that was replaced all through a file but for one place."""

import pytest

from tests.siblings.search.kernels import edit_first, filler, function, kernel, places

OLD, NEW = "accumulate(tile, old_scale);", "accumulate(tile, new_scale);"


def unlike(count, line=OLD, lay_out=kernel):
    """Functions that have this line in common, and nothing around it."""
    steps = (f"{filler(f'up{n}', 12)}{line}\n{filler(f'down{n}', 12)}" for n in range(count))
    text = "".join(lay_out(f"step{n}", each) for n, each in enumerate(steps))
    return text.replace("prepare_", "").replace(", width)", ")")


def replaced(tree, count, ways, old=OLD):
    tree.write({"a.cu": unlike(count, old)}).commit()
    for way in ways:
        edit_first(tree, "a.cu", old, way)
    return tree


def test_the_last_one_is_a_warning(tree):
    (found,) = replaced(tree, 4, [NEW] * 3).loud()
    assert (found["severity"], places([found])) == ("warning", [("a.cu", "step3")])
    assert found["message"] == f"`{OLD}` is gone from 3 places in a.cu, but left in step3"
    assert OLD in tree.read("a.cu").split("\n")[found["sites"][0]["line"] - 1]


@pytest.mark.parametrize(
    ("ways", "is_found"), [("aa", False), ("aaa", True), ("abc", False), ("abcd", True)]
)
def test_it_takes_three_places_alike_or_four(tree, ways, is_found):
    edits = [f"accumulate(tile, scale_{way});" for way in ways]
    assert bool(replaced(tree, len(ways) + 1, edits).loud()) == is_found


def test_two_that_are_left_were_meant(tree):
    assert not replaced(tree, 5, [NEW] * 3).loud()


@pytest.mark.parametrize(("old", "is_found"), [("flush(a);", False), ("flush(ab);", True)])
def test_a_short_line_stands_anywhere(tree, old, is_found):
    assert bool(replaced(tree, 4, [NEW] * 3, old).loud()) == is_found


@pytest.mark.parametrize(("lines", "is_found"), [(5, True), (6, False)])
def test_a_long_rewrite_says_little_of_one_line(tree, lines, is_found):
    tree.write({"a.cu": unlike(5)}).commit()
    for n in range(4):
        edit_first(tree, "a.cu", OLD, NEW)
        edit_first(tree, "a.cu", f"= down{n}(", f"= under{n}(", lines)
    assert bool(tree.loud()) == is_found


def test_a_line_that_is_only_wrapped_anew_is_not_gone(tree):
    assert not replaced(tree, 4, [OLD.replace(", ", ",\n    ")] * 3).loud()


def test_a_line_of_a_docstring_is_no_code(tree):
    text = '"""\nScales the tile by the old factor.\n"""'
    tree.write({"a.py": unlike(4, text, function)}).commit()
    assert not edit_first(tree, "a.py", "old factor", "new factor", 3).loud()


def test_a_copy_that_the_search_reports_is_named_once(tree):
    tree.write({"a.cu": "".join(kernel(name) for name in "abcd")}).commit()
    found = edit_first(tree, "a.cu", "mean + epsilon", "mean + 2 * epsilon", 3).loud()
    assert places(found) == [("a.cu", "d")]


def test_a_comment_or_a_waiver_answers_it(tree):
    (found,) = replaced(tree, 4, [NEW] * 3).loud()
    before = tree.read("a.cu")
    assert not tree.edit("a.cu", OLD, f"{OLD}  // lockstep: only here -- it is exact").loud()
    tree.write({"a.cu": before})
    assert tree.run("waive", found["fingerprint"], "--reason", "it is exact").code == 0
    assert not tree.loud()


@pytest.mark.parametrize("new", [f"if (is_live) {OLD}", OLD.replace(");", ").wait();")])
def test_a_line_that_only_grows_is_replaced(tree, new):
    before, _, last = unlike(4).rpartition(OLD)
    tree.write({"a.cu": unlike(4)}).commit()
    found = tree.write({"a.cu": f"{before.replace(OLD, new)}{OLD}{last}"}).loud()
    assert places(found) == [("a.cu", "step3")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("scale((float)count);", "scale(static_cast<float>(count));"),
        ('CHECK(ok, "it is too wide");', 'CHECK(ok, "the tile is too wide");'),
        (OLD, OLD.replace("old_scale", "/*by=*/old_scale")),
        ("float partial = total();", "float value = total();"),
    ],
)
def test_tidying_leaves_nothing_over(tree, old, new):
    tree.write({"a.cu": unlike(4, old)}).commit()
    assert not edit_first(tree, "a.cu", old, new, 3).loud()


def test_nor_do_deleted_functions(tree):
    tree.write(
        {"a.cu": "".join(kernel(n, f"{OLD}\n") + kernel(f"{n}2", filler(n)) for n in "abcd")}
    )
    tree.commit()
    for name in "abc":
        tree.edit("a.cu", kernel(name, f"{OLD}\n"), "")
    assert not tree.loud()


def test_indenting_the_last_one_is_no_answer(tree):
    assert replaced(tree, 4, [NEW] * 3).edit("a.cu", OLD, f"  {OLD}").loud()


def test_in_a_python_string_it_is_named_by_its_own_function(tree):
    tree.write({"jit.py": f'SOURCE = r"""\n{unlike(4)}"""\n'}).commit()
    assert places(edit_first(tree, "jit.py", OLD, NEW, 3).loud()) == [("jit.py", "step3")]


def test_two_lines_have_two_fingerprints(tree):
    lines = OLD, "normalise(tile, old_scale);"
    found = [replaced(tree, 4, [NEW] * 3, line).loud() for line in lines]
    assert len({finding["fingerprint"] for (finding,) in found}) == 2


@pytest.mark.parametrize(("renamed_uses", "is_found"), [(3, False), (4, True)])
def test_a_rename_is_left_over_only_where_it_stopped_half_way(tree, renamed_uses, is_found):
    declared = "float partial = total();"
    text = unlike(4, declared).replace("}\n", "  store(partial);\n}\n")
    tree.write({"a.cu": text}).commit()
    edit_first(tree, "a.cu", declared, "float value = total();", 3)
    found = edit_first(tree, "a.cu", "store(partial)", "store(value)", renamed_uses).loud()
    assert places(found) == [("a.cu", "step3")] * is_found
