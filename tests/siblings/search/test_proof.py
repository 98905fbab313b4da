"""Likeness earns a warning. Only proof earns an error."""

import pytest

from tests.siblings.search.kernels import (
    BARRIER,
    PLAIN,
    PYTHON_STEPS,
    STEPS,
    STORE,
    edit_first,
    filler,
    function,
    kernel,
    places,
)

HAZARDS = {
    "the barrier change": BARRIER,
    "the bounds check": (STORE, f"if (row >= height) return;\n  {STORE}"),
    "the wider integer": ("int offset = row *", "int64_t offset = int64_t(row) *"),
}
RESPELT = {
    "cast": ("static_cast<float>(width)", "(float)width"),
    "functional cast": ("static_cast<float>(width)", "float(width)"),
    "compound assignment": ("total += reduce", "total = total + reduce"),
    "parameter": ("gain", "weight"),
    "optional": ("if (bias)", "if (bias.has_value())"),
}


def pair(tree, rules=None):
    extra = ("counts[row]", "if (bias) counts[row]")
    files = {f"{name}.cu": kernel(name).replace(*extra) for name in "ab"}
    return tree.write(files | ({"lockstep.toml": rules} if rules else {})).commit()


FAMILY = '[family.f]\nmembers = ["a.cu", "b.cu"]\n'
GENTLE = f'[changes]\nblock = "proof"\n{FAMILY}'


@pytest.mark.parametrize(
    ("rules", "severity"), [(None, "warning"), (GENTLE, "warning"), (FAMILY, "error")]
)
def test_a_plain_edit_blocks_only_in_a_family_with_the_strict_policy(tree, rules, severity):
    [finding] = pair(tree, rules).edit("a.cu", *PLAIN).loud()
    assert finding["severity"] == severity
    assert finding["message"] == "the added `2 *` in a (a.cu) is missing from b (b.cu)"


@pytest.mark.parametrize("rules", [None, GENTLE])
@pytest.mark.parametrize("what", HAZARDS)
def test_closing_a_hazard_blocks(tree, what, rules):
    [finding] = pair(tree, rules).edit("a.cu", *HAZARDS[what]).loud()
    assert (finding["severity"], finding["message"][: len(what)]) == ("error", what)


def test_so_do_an_initial_value_and_the_check_of_a_result(tree):
    extra = (STORE, f"float peak;\n  launch_next(tile, lane);\n  {STORE}")
    tree.write({f"{name}.cu": kernel(name).replace(*extra) for name in "ab"}).commit()
    tree.edit("a.cu", "peak;", "peak = 0;").edit(
        "a.cu", "launch_next(tile, lane)", "CHECK(launch_next(tile, lane))"
    )
    found = sorted((f["severity"], f["message"].split(" in ")[0]) for f in tree.loud())
    assert found == [("error", "the check of a result"), ("error", "the initial value")]


def test_a_test_of_the_architecture_is_no_bounds_check(tree):
    extra = (STORE, f"report(arch, min_arch);\n  if (fast) {STORE}")
    tree.write({f"{name}.cu": kernel(name).replace(*extra) for name in "ab"}).commit()
    [finding] = (
        tree.write({"lockstep.toml": FAMILY})
        .edit("a.cu", "(fast)", "(fast && arch >= min_arch)")
        .loud()
    )
    assert "bounds" not in finding["message"]


@pytest.mark.parametrize(("edited", "severity"), [(4, "error"), (3, "warning")])
def test_the_odd_one_out_blocks_but_two_that_lag_do_not(tree, edited, severity):
    tree.write({"a.cu": "".join(kernel(f"k{n}") for n in range(5))}).commit()
    [finding] = edit_first(tree, "a.cu", *PLAIN, times=edited).loud()
    assert finding["severity"] == severity
    assert set(places([finding])) == {("a.cu", f"k{n}") for n in range(edited, 5)}


CALLER = "from lib.tiles import reduce_rows\n\n\n" + function(
    "run", PYTHON_STEPS.replace("gpu.reduce(tile, axis=0)", "reduce_rows(tile, width)")
)


@pytest.mark.parametrize(("added", "severity"), [("lanes", "error"), ("lanes=32", "warning")])
def test_a_call_that_no_longer_fits_blocks(tree, added, severity):
    helper = "def reduce_rows(tile, width):\n    return sum(tile)\n"
    tree.write({"lib/tiles.py": helper, "lib/a.py": CALLER, "lib/b.py": CALLER}).commit()
    tree.edit("lib/tiles.py", "width)", f"width, {added})")
    [finding] = tree.edit("lib/a.py", "(tile, width)", "(tile, width, 16)").loud()
    assert (finding["severity"], places([finding])) == (severity, [("lib/b.py", "run")])
    assert any("old arguments" in detail for detail in finding["details"]) == (severity == "error")


@pytest.mark.parametrize(("kept", "severity"), [("", "error"), ("FLOOR = 0\n", "warning")])
def test_a_name_that_is_gone_blocks(tree, kept, severity):
    tree.write({"a.py": "FLOOR = 0\n\n\n" + function("one") + function("two")}).commit()
    edit_first(tree, "a.py", "FLOOR = 0\n", f"{kept}LEAST = 1\n")
    [finding] = edit_first(tree, "a.py", "FLOOR)", "LEAST)").loud()
    assert (finding["severity"], places([finding])) == (severity, [("a.py", "two")])


@pytest.mark.parametrize("rules", [None, FAMILY])
@pytest.mark.parametrize("edit", RESPELT.values(), ids=RESPELT)
def test_the_same_meaning_respelt_is_no_finding(tree, edit, rules):
    assert not pair(tree, rules).edit("a.cu", *edit).loud()


def test_a_cast_of_another_operand_is_no_respelling(tree):
    edit = ("total / static_cast<float>(width)", "static_cast<float>(total / width)")
    assert pair(tree).edit("a.cu", *edit).loud()


@pytest.mark.parametrize("rules", [None, FAMILY])
def test_what_the_sibling_has_elsewhere_in_the_function_is_not_missing(tree, rules):
    reset = "flags[row] = 0;"
    pair(tree, rules).edit("b.cu", "float total", f"{reset}\n  float total").commit()
    tree.edit("a.cu", "const float spread", f"{reset}\n  const float spread")
    assert not tree.loud()
    assert "passed over[has-it]: b.cu:" in tree.run("check", "--verbose").out


def test_nor_are_the_names_that_its_list_has_in_another_order(tree):
    files = {
        "a.py": function("run", PYTHON_STEPS + "align(tile, total, mean)\n"),
        "b.py": function("run", PYTHON_STEPS + "align(spread, tile, total, mean)\n"),
    }
    tree.write(files | {"lockstep.toml": FAMILY.replace(".cu", ".py")}).commit()
    assert not tree.edit("a.py", "total, mean)", "total, mean, spread)").loud()


def test_empty_arguments_for_a_feature_elsewhere_do_not_block(tree):
    edit = ("seed_for(row, lane)", "seed_for(row, nullptr, nullptr, lane)")
    [finding] = pair(tree, FAMILY).edit("a.cu", *edit).loud()
    assert finding["severity"] == "warning"
    assert "by hand" in finding["next"]


def test_verbose_says_why_a_copy_was_passed_over(tree):
    said = pair(tree).edit("a.cu", *PLAIN).edit("b.cu", *PLAIN).run("check", "--verbose").out
    assert "passed over[ported]: b.cu:10, a copy of a.cu:10: it has the edit" in said
    assert "passed over" not in tree.run("check").out


@pytest.mark.parametrize("test", ["sm_scale == 0", "layout.major == 1"])
def test_a_name_that_merely_sounds_like_a_chip_is_no_platform_test(tree, test):
    uses = ("counts[row]", "report(sm_scale, layout.major);\n  counts[row]")
    tree.write({f"{n}.cu": kernel(n).replace(*uses) for n in "ab"} | {"lockstep.toml": FAMILY})
    assert tree.commit().edit("a.cu", STORE, f"if ({test}) return;\n  {STORE}").loud()


@pytest.mark.parametrize(("shared", "blocks"), [("", True), ("offset = 0\n\n\n", False)])
def test_a_rename_that_stops_half_way_through_a_copy_blocks(tree, shared, blocks):
    tree.write({"a.py": function("one"), "b.py": shared + function("two")}).commit()
    edit_first(tree, "a.py", "offset", "start", times=3)
    edit_first(tree, "b.py", "offset = row", "start = row")
    errors = [
        f
        for f in edit_first(tree, "b.py", "offset, w", "start, w").loud()
        if f["severity"] == "error"
    ]
    assert places(errors) == [("b.py", "two")] * blocks
    assert all("still uses `offset`" in f["details"][0] for f in errors)


def test_one_more_parameter_of_a_wide_type_is_no_wider_integer(tree):
    [finding] = pair(tree).edit("a.cu", "int stride, ", "int stride, size_t depth, ").loud()
    assert (finding["severity"], "wider" in finding["message"]) == ("warning", False)


@pytest.mark.parametrize(("name", "severity"), [("pad", "error"), ("sm90_pad", "warning")])
def test_an_edit_for_one_architecture_may_leave_one_copy_out(tree, name, severity):
    known = kernel("report", f"log(limits::{name});\n")
    tree.write({f"{n}.cu": kernel(n) + known for n in "abcd"}).commit()
    for n in "abc":
        tree.edit(f"{n}.cu", "mean + epsilon", f"mean + epsilon + limits::{name}")
    assert [finding["severity"] for finding in tree.loud()] == [severity]


def test_one_kind_of_hazard_in_one_function_is_one_error(tree):
    pair(tree).edit("a.cu", "int row", "int64_t row").edit(
        "a.cu", "(width - lane)", "(size_t(width) - lane)"
    )
    [finding] = tree.loud()
    assert (finding["severity"], len(finding["sites"])) == ("error", 2)


def test_a_new_parameter_for_all_copies_but_one_does_not_block(tree):
    tree.write({"a.cu": "".join(kernel(f"k{n}") for n in range(5))}).commit()
    edit_first(tree, "a.cu", "int width)", "int width, float shift)", 4)
    [finding] = edit_first(tree, "a.cu", "mean + epsilon", "mean + shift + epsilon", 4).loud()
    assert (finding["severity"], places([finding])[0]) == ("warning", ("a.cu", "k4"))


@pytest.mark.parametrize(
    ("comment", "severity"), [("// __syncthreads(); one warp", "warning"), ("// one warp", "error")]
)
def test_a_barrier_that_the_copy_has_commented_out_does_not_block(tree, comment, severity):
    theirs = kernel("b").replace(STORE, f"{STORE}\n  {comment}")
    tree.write({"a.cu": kernel("a"), "b.cu": theirs}).commit()
    [finding] = tree.edit("a.cu", *BARRIER).loud()
    assert finding["severity"] == severity


def test_one_place_that_lacks_an_edit_in_several_spellings_is_one_error(tree):
    tree.write({"a.cu": "".join(kernel(f"k{n}") for n in range(5))}).commit()
    edit_first(tree, "a.cu", "mean + epsilon", "mean + 2 * epsilon", 2)
    [finding] = edit_first(tree, "a.cu", "mean + epsilon", "mean + 3 * epsilon", 2).loud()
    assert (finding["severity"], set(places([finding]))) == ("error", {("a.cu", "k4")})


@pytest.mark.parametrize(("kind", "severity"), [("const", "error"), ("constexpr", "warning")])
def test_a_wider_constant_closes_no_hazard(tree, kind, severity):
    extra = STORE, f"{kind} int span = kRows * kLanes;\n  {STORE}"
    tree.write({f"{name}.cu": kernel(name).replace(*extra) for name in "ab"}).commit()
    [finding] = tree.edit("a.cu", "int span", "size_t span").loud()
    assert finding["severity"] == severity


@pytest.mark.parametrize(("later", "severity"), [("min(width, 64)", "warning"), ("0", "error")])
def test_a_bound_that_the_copy_has_further_on_is_no_proof(tree, later, severity):
    theirs = kernel("b").replace("counts[row] =", f"int cap = {later};\n  counts[row] =")
    tree.write({"a.cu": kernel("a"), "b.cu": theirs}).commit()
    added = "int cap = min(width, 64);\n  prefetch(source, cap);"
    [finding] = tree.edit("a.cu", STORE, f"{added}\n  {STORE}").loud()
    assert finding["severity"] == severity


def test_nor_is_a_bound_that_only_moves(tree):
    cap = "int cap = min(width, 64);\n  "
    tree.write({f"{n}.cu": kernel(n).replace("result[", f"{cap}result[") for n in "ab"}).commit()
    [finding] = tree.edit("a.cu", cap, "").edit("a.cu", "total +=", f"{cap}total +=").loud()
    assert finding["severity"] == "warning"


@pytest.mark.parametrize(
    ("call", "severity"),
    [("__any_sync", "warning"), ("__shfl_xor_sync", "warning"), ("__syncthreads_or", "error")],
)
def test_a_warp_vote_is_no_barrier(tree, call, severity):
    [finding] = pair(tree).edit("a.cu", STORE, f"{STORE}\n  total = {call}(lane);").loud()
    assert finding["severity"] == severity


@pytest.mark.parametrize(
    ("shared", "name", "severity"),
    [(6, "floor_value", "error"), (6, "kNewSlack", "warning"), (10, "kNewSlack", "error")],
)
def test_a_new_name_takes_a_closer_copy_to_block(tree, shared, name, severity):
    steps = filler("own", 10 - shared) + "".join(STEPS.splitlines(keepends=True)[-shared:])
    tree.write({f"k{n}.cu": kernel(f"k{n}") for n in range(3)} | {"z.cu": kernel("z", steps)})
    tree.commit()
    for n in range(3):
        tree.edit(f"k{n}.cu", "mean + epsilon", f"mean + epsilon + {name}")
    [finding] = tree.loud()
    assert finding["severity"] == severity
