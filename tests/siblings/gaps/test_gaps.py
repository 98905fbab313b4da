"""What is a gap, what belongs to one, and which comes first."""

import pytest

from tests.siblings.gaps.library import kernel, status, symbols

OLD, NEW = "ops/scan_sm90.py", "ops/scan_sm100.py"
TESTED = ["if {0}:", "    tile = tile + 1"]


def lines(template, name, times=1):
    return [line.format(name) for line in template] * times


@pytest.mark.parametrize(
    "sibling",
    [
        kernel(),
        kernel().replace("keys)", "keys, softcap=None)"),
        kernel(extra=["assert softcap is None, 'not yet'"]),
        kernel(extra=["if softcap:", "    raise ValueError('not yet')"]),
        kernel(extra=["launch(tile, softcap=None)"]),
        kernel(extra=["self.softcap = softcap"]),
        kernel(extra=["print(softcap)  # softcap"]),
    ],
    ids=["unnamed", "unused", "asserted", "refused", "off", "stored", "printed"],
)
def test_a_sibling_that_does_nothing_with_an_option_lacks_it(tree, sibling):
    assert symbols(tree.write({OLD: kernel("softcap"), NEW: sibling})) == [["softcap"]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (kernel("page_table"), kernel("mPageTable")),
        (kernel("seq_len_k"), kernel("seqlen_k")),
        (kernel("softcap"), kernel(extra=["mask(tile, softcap)"])),
        (kernel("use_tma_store", "num_stages"), kernel()),
        (kernel(extra=["is_edge = tile > 3", *lines(TESTED, "is_edge", 3)]), kernel()),
        (kernel(extra=["tile = softcap(tile)"]), kernel()),
    ],
    ids=["respelt", "rebroken", "handed on", "the chip's", "a local", "a function"],
)
def test_what_is_no_gap(tree, old, new):
    found = status(tree.write({OLD: old, NEW: new}))
    assert found["sets"] and found["gaps"] == []


@pytest.mark.parametrize(("guards", "gaps"), [(3, []), (4, [["softcap"]])])
def test_handing_on_once_what_the_sibling_tests_often_is_a_part(tree, guards, gaps):
    old = kernel("softcap", extra=lines(TESTED, "softcap", guards - 1))
    assert symbols(tree.write({OLD: old, NEW: kernel(extra=["mask(tile, softcap)"])})) == gaps


def threaded(reached, passed="ratio"):
    """Four stages, of which the first few take `ratio` and hand it to a helper."""
    parts = [kernel("ratio")]
    for number in range(4):
        given = ", ratio" * (number < reached)
        calls = f"    decode(tile{given.replace('ratio', passed)})\n" * 2
        parts.append(f"def step_{'abcd'[number]}(tile{given}):\n{calls}")
    return "\n".join(parts)


@pytest.mark.parametrize(("reached", "gaps"), [(1, [["ratio"]]), (2, [])])
def test_a_name_that_stops_short_of_three_functions_is_a_gap(tree, reached, gaps):
    assert symbols(tree.write({OLD: threaded(4), NEW: threaded(reached)})) == gaps


def test_a_constant_may_stand_for_a_parameter(tree):
    constant = threaded(0).replace("decode(tile)", "decode(tile, CFG.RATIO)")
    assert symbols(tree.write({OLD: threaded(4), NEW: constant})) == []


def test_the_names_of_one_feature_are_one_gap_and_others_are_not(tree):
    locked = ["if deterministic:", *(f"    {step}(semaphore)" for step in ("get", "add", "put"))]
    unlocked = ["if not deterministic:", "    if dropout:", "        tile = drop(tile, dropout)"]
    old = kernel("deterministic", "sink", "sink_scale", extra=locked + unlocked)
    old = old.replace("keys,", "keys, semaphore=None, dropout=None,")
    found = sorted(map(sorted, symbols(tree.write({OLD: old, NEW: kernel()}))))
    assert found == [["deterministic", "semaphore"], ["dropout"], ["sink", "sink_scale"]]


def test_a_gap_holds_eight_symbols_at_most(tree):
    old = kernel(
        *(f"rope_{word}" for word in ["aa", "bb", "cc", "dd", "ee", "ff", "gg", "hh", "ii", "jj"])
    )
    assert len(symbols(tree.write({OLD: old, NEW: kernel()}))[0]) == 8


def test_one_gap_in_several_kernels_is_merged_and_ranked_higher(tree):
    files = {OLD: kernel("alibi", "softcap"), NEW: kernel()}
    files |= {"norm_sm90.py": kernel("softcap", own=99), "norm_sm100.py": kernel(own=99)}
    first, second = status(tree.write(files))["gaps"]
    assert (first["symbols"], sorted(first["lacks"])) == (["softcap"], ["norm_sm100.py", NEW])
    assert (second["symbols"], second["lacks"]) == (["alibi"], [NEW])


@pytest.mark.parametrize(
    "sign",
    [
        {"tests/test_scan.py": "run(softcap=30)\n"},
        {"api.py": "def scan(softcap=0): ...\n"},
        {NEW: kernel(extra=["assert softcap is None"])},
    ],
    ids=["a test", "the interface", "a refusal"],
)
def test_an_option_that_users_know_of_comes_first(tree, sign):
    tree.write({OLD: kernel("alibi", "softcap"), NEW: kernel()})
    assert symbols(tree) == [["alibi"], ["softcap"]]
    assert symbols(tree.write(sign)) == [["softcap"], ["alibi"]]


def test_an_option_comes_before_a_tuning_that_is_used_more(tree):
    old = kernel("softcap", "tmem_spill", extra=lines(TESTED, "tmem_spill", 20))
    assert symbols(tree.write({OLD: old, NEW: kernel()})) == [["softcap"], ["tmem_spill"]]


def test_namesakes_count_however_unlike_but_a_stub_does_not(tree):
    files = {OLD: kernel("softcap", own=95), NEW: kernel(own=95, seed="other")}
    stub = "def run(tile):\n    a = tile\n    b = a\n    return launch(a, b, tile)\n"
    found = status(tree.write(files | {"ops/scan_sm120.py": stub}))
    [kernels], [gap] = found["sets"], found["gaps"]
    assert kernels["drift"] > 0.8 and gap["lacks"] == [NEW]


def test_a_kernel_need_not_do_what_its_variant_is_named_for(tree):
    files = {"scan.py": kernel(), "scan_varlen.py": kernel("is_varlen", "softcap")}
    assert symbols(tree.write(files)) == [["softcap"]]


def test_a_subclass_has_what_its_base_has(tree):
    def method(text):
        return "".join(f"    {line}\n" for line in text.splitlines())

    old = f"class Old:\n{method(kernel('softcap'))}"
    assert symbols(tree.write({OLD: old, NEW: f"class New:\n{method(kernel())}"})) == [["softcap"]]
    assert symbols(tree.write({NEW: f"class New(Old):\n{method(kernel())}"})) == []


@pytest.mark.parametrize(
    ("suffix", "head", "guard"),
    [
        (
            "cu",
            "template <int N, bool kHasBias>\nvoid run(float* t) {",
            "if constexpr (kHasBias) { t++; }",
        ),
        ("cu", "void run(float* t, const float* bias) {", "t[0] += bias != nullptr ? bias[0] : 0;"),
        ("cu", "void run(float* t) {", "#if WITH_BIAS\n  t++;\n#endif"),
        ("rs", "fn run(t: &mut [f32], bias: bool) {", "if bias { t[0] += 1.0; }"),
    ],
)
def test_other_languages(tree, suffix, head, guard):
    steps = "".join(f"{line};\n" for line in kernel().splitlines()[1:-1])
    plain = "fn run(t: &mut [f32]) {" if suffix == "rs" else "void run(float* t) {"
    files = {"sm90": f"{head}\n{guard}\n{steps}}}\n", "sm100": f"{plain}\n{steps}}}\n"}
    [[symbol]] = symbols(tree.write({f"scan_{t}.{suffix}": text for t, text in files.items()}))
    assert "bias" in symbol.lower()


def cuda(line="", parameter="", own=0, seed="own"):
    steps = "".join(f"{step};\n" for step in kernel(own=own, seed=seed).splitlines()[1:-1])
    return f"void run(float* t{parameter}) {{\n{line}\n{steps}}}\n"


@pytest.mark.parametrize(
    ("line", "is_gap"),
    [
        ("#ifdef _MSC_VER\nt++;\n#endif", False),
        ("#ifdef _WITH_BIAS\nt++;\n#endif", True),
        ("if (t[0]) sum = (int32x4_t){0, 1};", False),
        ("if (t[0] >= HEAD_LIMIT) { t++; }", False),
        ("if (t[0] == SCHED_GREEDY) { t++; }", True),
    ],
)
def test_the_compilers_names_and_bounds_are_no_options(tree, line, is_gap):
    files = {"scan_sm90.cu": cuda("\n".join([line] * 3)), "scan_sm100.cu": cuda()}
    assert bool(symbols(tree.write(files))) == is_gap


def test_shorthand_for_a_size_comes_after_an_option_that_is_used_less(tree):
    old = cuda("if (ne1) { t++; }\n" * 9 + "if (bias) { t++; }", ", int ne1, float* bias")
    assert symbols(tree.write({"scan_sm90.cu": old, "scan_sm100.cu": cuda()}))[0] == ["bias"]


def test_a_header_is_no_sibling_of_its_source(tree):
    paths = ["cuda/scan.cu", "sycl/scan.cpp", "sycl/scan.hpp"]
    files = {path: cuda(own=60, seed=path) for path in paths}
    files["sycl/scan.cpp"] = cuda("if (bias) { t++; }", ", float* bias", own=60)
    files["sycl/scan.hpp"] = "\n".join(files["sycl/scan.hpp"].splitlines()[:32]) + "\n}\n"
    found = status(tree.write(files))
    assert found["targets"] == ["cuda", "sycl"]
    assert [kernels["members"] for kernels in found["sets"]] == [paths[:2]]


@pytest.mark.parametrize(("files", "is_compared"), [(7, True), (8, False)])
@pytest.mark.parametrize("name", ["lib-{}", "common"])
def test_a_back_ends_own_file_is_no_kernel(tree, name, files, is_compared):
    for target in ("cuda", "sycl"):
        for stem in [name.format(target), *(f"op{letter * 4}" for letter in "abcdefg")][:files]:
            path = f"lib-{target}/{stem}.cpp"
            tree.write({path: cuda(own=100, seed=path)})
    assert len(status(tree)["sets"]) == files - (not is_compared)


def test_a_kernel_has_what_its_header_has(tree):
    biased = "if (bias) { t++; }"
    tree.write({"scan_sm90.cu": cuda(biased, ", float* bias"), "scan_sm100.cu": cuda()})
    assert symbols(tree) == [["bias"]]
    assert symbols(tree.write({"scan_sm100.cuh": "#if BIAS\nvoid add();\n#endif\n"})) == [["bias"]]
    assert symbols(tree.write({"scan_sm100.cuh": f"void add(float* bias) {{ {biased} }}\n"})) == []


@pytest.mark.parametrize(("ours", "theirs", "gaps"), [("cuda", "sycl", 0), ("sm90", "sm100", 1)])
def test_a_back_end_may_use_a_constant_in_another_file(tree, ours, theirs, gaps):
    tested = "if (t[0] == OP_RESHAPE) { t++; }"
    tree.write({f"{ours}/scan.cpp": cuda(tested), f"{theirs}/scan.cpp": cuda()})
    assert len(symbols(tree)) == 1
    tree.write({f"{theirs}/fusion.cpp": f"void fuse(float* t) {{ {tested} }}\n"})
    assert len(symbols(tree)) == gaps
