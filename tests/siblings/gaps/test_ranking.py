"""What tells an option from a kernel's own business."""

import pytest

from tests.siblings.gaps.library import kernel, status, symbols
from tests.siblings.gaps.test_gaps import NEW, OLD, cuda

TESTS = "if (blend) { t++; }\n" * 3


def score(tree, files):
    return next((gap["score"] for gap in status(tree.write(files))["gaps"]), 0)


def in_cuda(tree, line, head="", parameter=""):
    return score(tree, {"scan_sm90.cu": head + cuda(line, parameter), "scan_sm100.cu": cuda()})


@pytest.mark.parametrize(
    ("line", "is_gap"),
    [
        (f"auto [blend, rest] = plan(t);\n{TESTS}", False),
        (f"plan.blend = t[0] > 4;\n{TESTS}", False),
        (f"plan.blend = args.blend && t[0];\n{TESTS}", True),
        ("if (blend) { return false; }\n" * 3, False),
        ("if (blend) { return t[0]; }\n" * 3, True),
    ],
    ids=["unpacked", "worked out", "handed on", "declined", "served"],
)
def test_what_a_kernel_works_out_or_declines_is_no_option(tree, line, is_gap):
    assert bool(in_cuda(tree, line)) == is_gap


def test_a_macro_of_the_build_comes_before_one_that_the_file_chooses(tree):
    tests = "#ifdef USE_BLEND\nt++;\n#endif\n" * 3
    default = in_cuda(tree, tests, "#ifndef USE_BLEND\n#define USE_BLEND 1\n#endif\n")
    assert in_cuda(tree, tests, "#if TOOLKIT > 11\n#define USE_BLEND 1\n#endif\n") < 0.6 * default


def test_a_derived_switch_comes_later_and_state_last(tree):
    def with_values(*values):
        sets = [f"self.use_blend = {value}" for value in values]
        tests = ["if self.use_blend:", "    tile = mix(tile)"] * 40
        return score(tree, {OLD: kernel(extra=sets + tests), NEW: kernel()})

    given = with_values('getattr(config, "use_blend")')
    once, twice, thrice = (with_values(*["tile > 4"] * times) for times in (1, 2, 3))
    assert 0.6 * given > once == pytest.approx(twice, 0.05) and 0 < thrice < 0.6 * twice


@pytest.mark.parametrize("name", ["iqs", "chunk_offset"])
def test_a_quantity_counts_only_if_it_is_tested(tree, name):
    uses = f"t[{name}]++;\n" * 12
    assert in_cuda(tree, uses.replace(name, "blend"), parameter=", int blend")
    assert not in_cuda(tree, uses, parameter=f", int {name}")
    assert in_cuda(tree, f"if ({name}) {{ {uses} }}", parameter=f", int {name}")


def test_a_narrow_formats_scales_are_its_own(tree):
    files = {"scan_fp8.py": kernel("amax", "softcap"), "scan_fp16.py": kernel()}
    assert symbols(tree.write(files))[0] == ["softcap"]


@pytest.mark.parametrize(("others", "gaps"), [(3, []), (4, [["softcap"]])])
def test_a_file_that_chooses_among_chips_is_no_kernel(tree, others, gaps):
    names = ["fits_sm80", "fits_sm100", *(f"step_{letter}" for letter in "abcd"[:others])]
    functions = "".join(f"def {name}(tile):\n    return tile\n" for name in names)
    assert symbols(tree.write({OLD: kernel("softcap"), NEW: kernel() + functions})) == gaps


def test_a_name_written_as_one_word_is_the_same(tree):
    assert symbols(tree.write({OLD: kernel("ARG_SORT"), NEW: kernel("argsort")})) == []


@pytest.mark.parametrize(
    ("names", "gaps"), [(("lhs_indices", "rhs_indices"), 1), (("lhs_indices", "gather_indices"), 2)]
)
def test_one_option_of_two_operands_is_one_gap(tree, names, gaps):
    assert len(symbols(tree.write({OLD: kernel(*names), NEW: kernel()}))) == gaps


@pytest.mark.parametrize(("margin", "is_joined"), [("    ", True), ("", False)])
def test_a_parameter_with_a_word_of_the_leader_joins_it_under_its_guard(tree, margin, is_joined):
    use = ["if is_split_kv:", "    fold(tile)", f"{margin}merge(tile, num_splits)"]
    shared = ["tile = split_rows + tile"]
    old = kernel("is_split_kv", extra=use + shared).replace("keys,", "keys, num_splits,")
    found = symbols(tree.write({OLD: old, NEW: kernel(extra=shared)}))
    assert ("num_splits" in found[0]) == is_joined


def test_a_file_that_is_named_only_for_its_chip_takes_after_its_folder(tree):
    def in_folder(folder):
        files = {f"{folder}/sm90.py": kernel("softcap"), f"{folder}/sm100.py": kernel()}
        found = score(tree, files)
        tree.write(dict.fromkeys(files))
        return found

    assert in_folder("mma") < 0.6 * in_folder("scan")


@pytest.mark.parametrize(("later", "gaps"), [([], [["softcap"]]), (["self.softcap = cap"], [])])
def test_an_option_that_is_fixed_at_false_is_lacking(tree, later, gaps):
    new = kernel(extra=["self.softcap = False", *later, "mask(tile, self.softcap)"])
    assert symbols(tree.write({OLD: kernel("softcap"), NEW: new})) == gaps


def test_each_sibling_that_has_an_option_is_named(tree):
    inputs = [f"input_{letter}" for letter in "abcdefghijklmnop"]
    unlike = kernel("softcap", *inputs, own=100, seed="other")
    unlike = unlike.replace("queries", "left").replace("keys", "right").replace("tile", "part")
    files = {OLD: kernel("softcap"), NEW: kernel(), "ops/scan_sm120.py": unlike}
    [gap] = status(tree.write(files))["gaps"]
    assert (gap["has"], gap["lacks"]) == ([OLD, "ops/scan_sm120.py"], [NEW])


def test_the_screen_tells_a_part_from_nothing(tree):
    old = kernel("softcap", extra=["if softcap:", "    mix(tile)"] * 3)
    tree.write({OLD: old, NEW: kernel(extra=["mask(tile, softcap)"])})
    assert "softcap  only partly in sm100 scan" in tree.run("status").out
