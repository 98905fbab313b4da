import pytest

from lockstep.core.facts import Change
from lockstep.engine.run.project import Request, open_project
from lockstep.siblings.changes.pairs import judged_in
from lockstep.source.families.sets import sibling_sets
from tests.siblings.changes.siblings import CUDA, PYTHON, family

STORE = "  tile[col] = in[offset];\n"
BARRIER = (STORE, f"{STORE}  __syncthreads();\n")

# The suffix, the edit, the line of the sibling where it belongs, and how the message starts.
PORTABLE = {
    "barrier": (
        "cu",
        BARRIER,
        10,
        "the barrier change in scale_sm90 (sm90.cu) is missing from scale_sm100 (sm100.cu)",
    ),
    "cast": (
        "cu",
        ("int offset = row *", "int64_t offset = int64_t(row) *"),
        9,
        "the wider integer",
    ),
    "bound": ("cu", ("col < cols", "col < cols && row < rows"), 12, "the bounds check"),
    "constant": (
        "cu",
        ("kTile = 64", "kTile = 128"),
        3,
        "the change from `64` to `128` in sm90.cu is missing from sm100.cu",
    ),
    "removal": ("cu", (STORE, ""), 10, "the removal of `tile[col] = in[offset];`"),
    "volatile": ("cu", ("__shared__", "volatile __shared__"), 6, "the added `volatile`"),
    "keyword": ("py", ("cached=True", "cached=True, aligned=16"), 8, "the added `aligned=16`"),
    "swapped": ("py", ("step(tile, stage)", "step(stage, tile)"), 16, "the change from"),
    "dedent": ("py", ("        gpu.trace", "    gpu.trace"), 17, "the move of `gpu.trace(stage)`"),
    "indent": (
        "py",
        ("    result[row]", "        result[row]"),
        18,
        "the move of `result[row] = tile`",
    ),
    "rust": ("rs", ("rows / 8", "(rows + 7) / 8"), 2, "the change from `rows` to `(rows + 7)`"),
}


@pytest.mark.parametrize(("suffix", "edit", "line", "start"), PORTABLE.values(), ids=PORTABLE)
def test_a_portable_edit_is_an_error_where_it_belongs(tree, suffix, edit, line, start):
    source, sibling = family(tree, suffix)
    [finding] = tree.edit(source, *edit).loud()
    assert (finding["rule"], finding["severity"]) == ("unported-change", "error")
    assert [(site["path"], site["line"]) for site in finding["sites"]] == [(sibling, line)]
    assert finding["related"][0]["path"] == source
    assert finding["message"].startswith(start)
    assert finding["target"] == "sm100"
    assert not tree.edit(sibling, *edit).loud()


OWN_HELPER = ("constexpr int kTile", "__device__ void wg_flush() { fence(); }\nconstexpr int kTile")
TUNED = ("kTile = 64", "kTile = 32")
OWN_LINE = ("  float total", "  prefetch(in, 2);\n  float total")

# The suffix, what the source and the sibling had of their own, and the edit.
SILENT = {
    "comment": ("cu", (), (), ("  int row", "  // One block a row.\n  int row")),
    "wrapping": ("py", (), (), ("size=width, cached=True)", "\n cached=True,\n size=width,\n)")),
    "renamed local": ("py", (), (), ("start", "first")),
    "const": ("cu", (), (), ("  int row =", "  const int row =")),
    "retuned": ("cu", (), (TUNED,), ("kTile = 64", "kTile = 128")),
    "own statement": ("cu", (OWN_LINE,), (), ("prefetch(in, 2)", "prefetch(in, 4)")),
    "own helper": ("cu", (OWN_HELPER,), (), (STORE, f"{STORE}  wg_flush();\n")),
    "in own helper": ("cu", (OWN_HELPER,), (), ("fence();", "fence(); wait();")),
    "architecture": ("cu", (), (), (STORE, f"{STORE}  sm_120a::flush();\n")),
    "guard": ("cu", (), (), (STORE, f"{STORE}#if __CUDA_ARCH__ == 900\n  pause();\n#endif\n")),
    "new function": ("py", (), (), ("def load", "def spare(x):\n    return x\n\n\ndef load")),
    "include": ("cu", (), (), ('"tiles.cuh"\n', '"tiles.cuh"\n#include <cstdint>\n')),
    "had it": ("cu", (), (BARRIER,), BARRIER),
    "caught up": ("cu", (), (TUNED,), TUNED),
    "refusal": (
        "py",
        (),
        (("STAGES = 2", "STAGES = 2\nPAGED = gpu.paged"),),
        ("import gpu\n", "import gpu\nif gpu.paged:\n    raise ValueError('not here')\n"),
    ),
}


@pytest.mark.parametrize(("suffix", "ours", "theirs", "edit"), SILENT.values(), ids=SILENT)
def test_an_edit_that_the_sibling_does_not_need_is_silent(tree, suffix, ours, theirs, edit):
    source, _ = family(tree, suffix, ours, theirs)
    assert not tree.edit(source, *edit).loud()


def test_touching_the_sibling_elsewhere_proves_nothing(tree):
    source, sibling = family(tree, "cu")
    tree.edit(source, *BARRIER).edit(sibling, "kTile = 64", "kTile = 128")
    assert sorted(finding["target"] for finding in tree.loud()) == ["sm100", "sm90"]


def test_half_of_an_edit_to_one_statement_is_found(tree):
    source, sibling = family(tree, "py")
    tree.edit(source, "cached=True", "cached=True, aligned=16, eager=False")
    [finding] = tree.edit(sibling, "cached=True", "cached=True, aligned=16").loud()
    assert finding["sites"][0]["path"] == sibling
    assert finding["sites"][0]["label"] == "sm90 adds `eager=False`"


def test_a_replaced_statement_is_one_site(tree):
    source, _ = family(tree, "py")
    [finding] = tree.edit(
        source, "    result[row] = tile", "    gpu.put(width)\n    gpu.done()"
    ).loud()
    [site] = finding["sites"]
    assert site["label"] == "sm90 replaces this with `gpu.put(width)` and 1 more"


def test_a_barrier_at_another_place_is_no_port(tree):
    source, sibling = family(tree, "cu")
    tree.edit(source, *BARRIER).edit(sibling, "  int col", "  __syncthreads();\n  int col")
    assert {finding["target"] for finding in tree.loud()} == {"sm90", "sm100"}


def test_a_guard_in_another_block_is_no_port(tree):
    source, sibling = family(tree, "py")
    guard = "{0}if row >= width:\n{0}    return\n"
    tree.edit(source, "        gpu.trace", guard.format(" " * 8) + "        gpu.trace")
    tree.edit(sibling, "    tile = load", guard.format(" " * 4) + "    tile = load")
    assert {finding["target"] for finding in tree.loud()} == {"sm90", "sm100"}


@pytest.mark.parametrize(
    ("parameter", "test"), [(", exact=False", "exact"), ("", "gpu.mode() == 'exact'")]
)
def test_a_new_option_is_a_warning(tree, parameter, test):
    source, _ = family(tree, "py")
    tree.edit(source, "result, width", f"result, width{parameter}")
    branch = f"    if {test}:\n        tile = gpu.round(tile)\n    result[row]"
    [finding] = tree.edit(source, "    result[row]", branch).loud()
    assert finding["severity"] == "warning"
    assert "adds an option" in finding["details"][0]


def test_contrary_edits_are_one_warning(tree):
    source, sibling = family(tree, "cu")
    [finding] = tree.edit(source, "= 64", "= 128").edit(sibling, "= 64", "= 182").loud()
    assert finding["severity"] == "warning"
    assert "in another way" in finding["details"][0]


def test_a_mixed_change_is_a_warning_that_says_why(tree):
    source, _ = family(tree, "cu", [OWN_HELPER])
    tree.edit(source, STORE, f"  int lane = col % 32;\n{STORE}  wg_flush(lane);\n")
    [finding] = tree.edit(source, "reduce(tile, kTile)", "reduce(tile, kTile, lane)").loud()
    assert finding["severity"] == "warning"
    assert finding["details"] == ["it uses wg_flush, which sm100 does not have"]


def test_a_declaration_that_the_sibling_still_uses_is_no_error(tree):
    uses_row = ("  float total", "  log_row(row);\n  float total")
    source, _ = family(tree, "cu", theirs=[uses_row])
    tree.edit(source, "  int row = blockIdx.x;\n", "").edit(
        source, "row * cols", "blockIdx.y * cols"
    )
    [finding] = tree.loud()
    assert (finding["severity"], finding["details"]) == ("warning", ["sm100 still uses row"])


def test_one_cause_is_one_finding_over_all_places_and_siblings(tree):
    tree.write({f"{name}/scale.cu": CUDA for name in ("one", "two", "three")})
    tree.write({"lockstep.toml": '[family.scale]\npattern = "{target}/scale.cu"\n'}).commit()
    tree.edit("one/scale.cu", "  int row =", "  size_t row =")
    [finding] = tree.edit("one/scale.cu", "  int col =", "  size_t col =").loud()
    assert (
        finding["message"] == "the wider integer in scale_sm90 (one/scale.cu)"
        " is missing from three/scale.cu and two/scale.cu"
    )
    assert len(finding["sites"]) == 4


def test_links_to_one_file_are_one_member(tree):
    tree.write({"one/scale.cu": CUDA, "two/scale.cu": CUDA})
    tree.link("linked/scale.cu", "../two/scale.cu").link("same/scale.cu", "../one/scale.cu")
    tree.write({"lockstep.toml": '[family.scale]\npattern = "{target}/scale.cu"\n'}).commit()
    [finding] = tree.edit("one/scale.cu", *BARRIER).loud()
    assert [site["path"] for site in finding["sites"]] == ["two/scale.cu"]


def test_members_that_moved_in_the_same_change_are_followed(tree):
    family(tree, "cu")
    tree.git("mv", "sm90.cu", "scale_sm90.cu")
    tree.git("mv", "sm100.cu", "scale_sm100.cu")
    tree.write({"lockstep.toml": '[family.scale]\npattern = "scale_{target}.cu"\n'})
    [finding] = tree.edit("scale_sm90.cu", *BARRIER).loud()
    assert finding["sites"][0]["path"] == "scale_sm100.cu"


def test_functions_in_one_file_with_their_own_locals(tree):
    twin = PYTHON[PYTHON.index("def load") : PYTHON.index("def kernel")]
    twin = twin.replace("load", "load_ragged").replace("start", "base")
    rules = '[family.load]\nmembers = ["k.py::load", "k.py::load_ragged"]\n'
    tree.write({"k.py": f"{PYTHON}\n\n{twin}", "lockstep.toml": rules}).commit()
    [finding] = tree.edit("k.py", "source, start,", "source, gpu.int64(start),").loud()
    assert finding["sites"][0]["symbol"] == "load_ragged"
    assert not tree.edit("k.py", "source, base,", "source, gpu.int64(base),").loud()


def test_a_block_that_the_sibling_keeps_elsewhere_is_still_shared(tree):
    blocks = [
        "".join(f"    {name}.set({n}, width, row)\n" for n in range(size))
        for name, size in (("keys", 4), ("values", 6))
    ]
    last = "    result[row] = tile\n"
    source, _ = family(
        tree, "py", [(last, last + "".join(blocks))], [(last, last + "".join(reversed(blocks)))]
    )
    [finding] = tree.edit(source, "keys.set(2, width", "keys.set(2, width - 1").loud()
    assert finding["sites"][0]["line"] == 27


@pytest.mark.parametrize(
    "rules",
    ['differs = ["cach*"]\n', '[feature.cache]\nsymbols = ["gpu.L2_ONLY"]\nonly = "sm90"\n'],
)
def test_the_rules_can_say_what_always_differs(tree, rules):
    source, _ = family(tree, "py", rules=rules)
    tree.edit(source, "cached=True", "cached=gpu.L2_ONLY")
    assert not tree.loud("--select", "unported-change")
    assert tree.edit(source, "size=width", "size=width + 1").edit(source, "= 2", "= 3").loud()


def test_the_riskiest_comes_first(tree):
    source, _ = family(tree, "cu")
    found = tree.edit(source, "= 64", "= 128").edit(source, *BARRIER).loud()
    assert [finding["sites"][0]["line"] for finding in found] == [10, 3]


def test_a_fingerprint_survives_line_moves(tree):
    source, sibling = family(tree, "cu")
    [before] = tree.edit(source, *BARRIER).loud()
    [after] = tree.edit(sibling, "constexpr", "// Elements.\n\n\nconstexpr").loud()
    assert after["sites"][0]["line"] == before["sites"][0]["line"] + 3
    assert after["fingerprint"] == before["fingerprint"]


@pytest.mark.parametrize("number", [4, 12])
def test_members_that_were_edited_alike_are_compared_only_with_the_one_left_out(tree, number):
    tree.write({"lockstep.toml": '[family.scale]\npattern = "{target}.cu"\n'})
    tree.write({f"v{n}.cu": f"int variant = {n};\n{CUDA}" for n in range(number)}).commit()
    for n in range(1, number):
        tree.edit(f"v{n}.cu", *BARRIER)
    project = open_project(Request(tree.root))
    change = Change(project.facts.of(project.bases[0]), project.facts)
    (siblings,) = sibling_sets(project.facts)
    others = [each.comparison.sibling.after.member.path for each in judged_in(change, siblings)]
    assert others == ["v0.cu"] * (number - 1)
