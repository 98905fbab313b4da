"""Edits that look one-sided and are not, and the reverse."""

import pytest

from tests.siblings.changes.siblings import CUDA, family, replaced

STORE = "  tile[col] = in[offset];\n"
STEP = "        gpu.trace(stage)\n"
CAST = ("row * cols", "size_t(row) * cols")


def after(anchor, *lines):
    margin = anchor[: len(anchor) - len(anchor.lstrip())]
    return anchor, anchor + "".join(f"{margin}{line}\n" for line in lines)


def under(test):
    return STORE, f"#if {test}\n  pause(1);\n#endif\n{STORE}"


SYNC = after(STORE, "__syncthreads();")
COPY = after(STORE, 'asm("cp.async.ca [%0], [%1], 16;");')
TEMPLATE = after(STORE, 'emit(R"(run<{}, {}, {}>();)", rows);')
CONFIGS = ("STAGES = 2", "STAGES = [Config(64, warps=4)]")
IN_GUARD = ("/ total;\n", "/ total;\n    __syncthreads();\n")
GUARDED = (STORE, f"  if (row >= rows) return;\n{STORE}")
PARAMS = ("constexpr", "struct Params {\n  int rows;\n  int cols;\n};\nconstexpr")
RAISE = after(STEP, "assert tile, 'no tile here'")


def case(suffix, edits, *, both=(), ours=(), theirs=(), their_edits=()):
    return suffix, [*both, *ours], [*both, *theirs], edits, their_edits


def apply(tree, suffix, ours, theirs, edits, their_edits):
    source, sibling = family(tree, suffix, ours, theirs)
    for path, changes in ((source, edits), (sibling, their_edits)):
        tree.write({path: replaced(tree.read(path), changes).encode()})
    return sibling


SILENT = {
    "own barrier": case("cu", [SYNC], theirs=[after(STORE, "named_barrier_sync(1);")]),
    "own new barrier": case("cu", [SYNC], their_edits=[after(STORE, "block().sync();")]),
    "own check": case(
        "cu",
        [after(STORE, "CHECK(cudaGetLastError());")],
        their_edits=[after(STORE, "CHECK(hipGetLastError()), flush(0);")],
    ),
    "wide at the source": case("cu", [CAST], theirs=[("int row =", "size_t row =")]),
    "each casts elsewhere": case("cu", [CAST], their_edits=[("int row =", "size_t row =")]),
    "instruction": case("cu", [after(STORE, 'asm("wgmma.wait_group 0;");')]),
    "dead there": case("cu", [("pause(1)", "pause(2)")], both=[under("__CUDA_ARCH__ == 900")]),
    "new arch test": case(
        "cu",
        [after("  int row = blockIdx.x;\n", "#if __CUDA_ARCH__ > 800", "f();", "#endif")],
        both=[under("__CUDA_ARCH__ > 700")],
    ),
    "capability": case("py", [after(STEP, "if gpu.capability() == 9:", "    tile = load(1)")]),
    "cfg": case(
        "rs", [("    dispatch", '    #[cfg(feature = "sm90")]\n    flush();\n    dispatch')]
    ),
    "one more config": case(
        "py",
        [("4)]", "4), Config(128, warps=8)]")],
        both=[CONFIGS],
        theirs=[("warps=4", "warps=2")],
    ),
    "own name in an f-string": case(
        "py",
        [after(STEP, 'gpu.trace(f"{split}")')],
        ours=[("    row =", "    split = 2\n    row =")],
    ),
    "own template": case("cu", [("{}>", "{}, {}>")], both=[TEMPLATE], theirs=[("run<{}, ", "go<")]),
    "message": case("py", [("no tile here", "the tile is missing")], both=[RAISE]),
    "annotations": case("py", [("row, width):", "row: int, width: int) -> Tile:")]),
    "keywords": case("py", [("= load(source, row, width)", "= load(source, row, width=width)")]),
    "renamed helper": case("py", [("load", "fetch")]),
    "renamed constant": case("cu", [("kTile", "kWidth")]),
    "named value": case(
        "cu",
        [("  int offset = row * cols", "  int base = row * cols;\n  int offset = base")],
    ),
}


@pytest.mark.parametrize("scenario", SILENT.values(), ids=SILENT)
def test_silent(tree, scenario):
    apply(tree, *scenario)
    assert not tree.loud()


# With what the sibling holds after `port`.
PORTED = {
    "library call": (
        case(
            "py",
            [after(STEP, "gpu.barrier()")],
            ours=[("    return", "    gpu.barrier()\n    return")],
        ),
        f"{STEP}        gpu.barrier()\n",
    ),
    "barrier leaves its block": (
        case("cu", [("    __syncthreads();\n  }\n", "  }\n  __syncthreads();\n")], both=[IN_GUARD]),
        "total;\n  }\n  __syncthreads();\n}",
    ),
    "live there": (
        case("cu", [("pause(1)", "pause(2)")], both=[under("__CUDA_ARCH__ >= 800")]),
        "pause(2)",
    ),
    "inside assembly": (
        case("cu", [("async.ca", "async.cg")], both=[COPY], theirs=[("16;", "8;")]),
        '"cp.async.cg [%0], [%1], 8;"',
    ),
    "beside a tuned number": (
        case(
            "cu",
            [("kTile, 4)", "kTile, 4, rows, 0)")],
            ours=[("tile, kTile)", "tile, kTile, 4)")],
            theirs=[("tile, kTile)", "tile, kTile, 8)")],
        ),
        "reduce(tile, kTile, 8, rows, 0)",
    ),
    "whole line goes": (case("cu", [GUARDED[::-1]], both=[GUARDED]), f"+ col;\n{STORE}"),
    "keyword keeps its name": (
        case("py", [after(STEP, "gpu.mark(stage=stage)")], theirs=[("stage", "turn")]),
        "gpu.mark(stage=turn)",
    ),
    "local that is a keyword there": (
        case(
            "py",
            [("    return tile", "    gpu.mark(start)\n    return tile")],
            both=[("source, start,", "source, start=start,")],
            theirs=[("start = ", "first = "), ("=start", "=first")],
        ),
        "gpu.mark(first)",
    ),
    "f-string": (
        case("py", [after(STEP, 'gpu.mark(f"stage {stage}")')], theirs=[("stage", "turn")]),
        'f"stage {turn}"',
    ),
    "local renamed in the change": (
        case("cu", [("offset", "at"), ("  if (col", "  touch(at);\n  if (col")]),
        "touch(offset);",
    ),
}


@pytest.mark.parametrize(("scenario", "text"), PORTED.values(), ids=PORTED)
def test_an_error_that_port_settles(tree, scenario, text):
    sibling = apply(tree, *scenario)
    assert [finding["severity"] for finding in tree.loud()] == ["error"]
    assert tree.run("port", "--write").code == 0
    assert text in tree.read(sibling)
    assert not tree.loud()


WARNED = {
    "cast of the product": case("cu", [CAST], their_edits=[("row * cols", "size_t(row * cols)")]),
    "narrower barrier": case("cu", [SYNC], their_edits=[after(STORE, "__syncwarp();")]),
    "field": case("cu", [("  int cols;\n", "  int pad;\n  int cols;\n")], both=[PARAMS]),
    "with a template of its own": case(
        "cu",
        [('{}>();)", rows', '{}, {}>();)", rows, cols')],
        both=[TEMPLATE],
        theirs=[("run<{}, ", "go<")],
    ),
}


@pytest.mark.parametrize("scenario", WARNED.values(), ids=WARNED)
def test_a_warning(tree, scenario):
    sibling = apply(tree, *scenario)
    found = [finding for finding in tree.loud() if finding["sites"][0]["path"] == sibling]
    assert [finding["severity"] for finding in found] == ["warning"]


def test_one_edit_in_many_sets_of_a_family_is_one_finding(tree):
    tree.write({f"{target}/{name}.cu": CUDA for target in ("sm90", "sm100") for name in "ab"})
    tree.write({"lockstep.toml": '[family.scale]\npattern = "{target}/{name}.cu"\n'}).commit()
    [finding] = tree.edit("sm90/a.cu", *SYNC).edit("sm90/b.cu", *SYNC).loud()
    assert [site["path"] for site in finding["sites"]] == ["sm100/a.cu", "sm100/b.cu"]


OWN = "".join(f"void own{n}() {{ tune({n}, 1); }}\n" for n in range(5))
HAS_OWN = [("constexpr", f"{OWN}constexpr"), ("  float total", "  warm(in, 1);\n  float total")]
EDITS = {
    "barrier": SYNC,
    "plain": ("= in[offset];", "= in[offset] + 1;"),
    "statement": after(STORE, "tile[0] = 0;"),
}
UNRELATED = {
    "on the next line": ("  warm(in, 1);\n", "  warm(out, 2);\n  warm(in, 1);\n"),
    "an instruction": ("  warm(in, 1);\n", '  asm("wgmma.wait_group 0;");\n  warm(in, 1);\n'),
    "on the line before": ("+ col;\n", "+ col;\n  warm(out, 2);\n"),
    "in other functions": (", 1); }", ", 2); }"),
}


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize("unrelated", UNRELATED.values(), ids=UNRELATED)
@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_independent_edit_never_weakens_a_finding(tree, edit, unrelated, declared):
    source, _ = family(tree, "cu", HAS_OWN)
    if not declared:
        tree.write({"lockstep.toml": None}).commit()
    [alone] = tree.edit(source, *edit).loud()
    together = tree.edit(source, *unrelated).loud()
    found = {(f["severity"], site["line"]) for f in together for site in f["sites"]}
    assert (alone["severity"], alone["sites"][0]["line"]) in found


@pytest.mark.parametrize(
    ("edit", "beside", "elsewhere", "severity"),
    [
        ("plain", 2, 0, "error"),
        ("plain", 3, 0, "warning"),
        ("plain", 0, 20, "error"),
        ("plain", 0, 21, "warning"),
        ("barrier", 3, 21, "error"),
    ],
)
def test_only_a_plain_edit_amid_a_rewrite_is_weakened(tree, edit, beside, elsewhere, severity):
    own = "".join(f"void own{n}() {{ tune({n}, 1); }}\n" for n in range(elsewhere))
    calls = "".join(f"  warm(in, {n}, 1);\n" for n in range(beside))
    source, _ = family(
        tree, "cu", [("constexpr", f"{own}constexpr"), ("  if (col", f"{calls}  if (col")]
    )
    [finding] = tree.edit(source, ", 1);", ", 2);").edit(source, *EDITS[edit]).loud()
    assert finding["severity"] == severity


@pytest.mark.parametrize(("own", "found"), [(8, ["error"]), (24, ["warning"]), (60, [])])
def test_the_less_two_functions_share_the_less_a_plain_edit_counts(tree, own, found):
    steps = "".join(f"  warm{n}(in);\n" for n in range(own))
    source, _ = family(tree, "cu", theirs=[("  if (col", f"{steps}  if (col")])
    assert [f["severity"] for f in tree.edit(source, *EDITS["plain"]).loud()] == found
