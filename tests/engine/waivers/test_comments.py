"""What a comment covers, in each language."""

import random

import pytest

from tests.engine.git.library import KERNEL, A, B, library, places

ONLY = "lockstep: only sm100 -- the other chip orders this itself"
CUDA = """\
template <int N>
__global__ void load(const float* src, float* dst, int stride) {
  const int at = blockIdx.x * stride;
  float value = src[at];
  if (at < N) {
    value = rescale(value, stride);
    dst[at] = value;
  }
  record(dst, at);
}

__global__ void store(float* dst, int at) {
  reserve(dst, at);
  release(dst, at);
}
"""
RUST = """\
pub fn load(src: &[f32], stride: usize) -> f32 {
    let at = index() * stride;
    let value = src[at];
    rescale(value, stride)
}
"""
SOURCES = {"py": KERNEL, "cu": CUDA, "rs": RUST}


def changed(tree, suffix, *edits):
    first, second = (f"scan_{target}.{suffix}" for target in ("sm100", "sm107"))
    rules = f'[family.scan]\nmembers = ["{first}", "{second}"]\n'
    tree.write({"lockstep.toml": rules, first: SOURCES[suffix], second: SOURCES[suffix]}).commit()
    for old, new in edits:
        tree.edit(first, old, new.replace("@@", ONLY))
    return tree


def before(statement, added):
    return statement, added + statement


SCALED, RECORD, VALUE = "    scaled =", "  record(", "    let value"
BARRIER = before(SCALED, "    sync_threads()\n")
CUDA_BARRIER = before("    dst[at] =", "    __syncthreads();\n")
BEGIN = ONLY.replace("only", "begin only", 1)

COVERED = {
    "trailing": ("py", before(SCALED, "    sync_threads()  # @@\n")),
    "preceding": ("py", before(SCALED, "    # @@\n    sync_threads()\n")),
    "in a paragraph": (
        "py",
        before(SCALED, "    # So.\n    # @@\n    # Ah.\n\n    sync_threads()\n"),
    ),
    "after a pragma": ("py", before(SCALED, "    sync_threads()  # noqa: F821  # @@\n")),
    "heading a hunk": ("py", before(SCALED, "    # @@\n    sync_threads()\n    sync_warp()\n")),
    "ending a hunk": ("py", before(SCALED, "    sync_threads()\n    sync_warp()  # @@\n")),
    "above a function": ("py", BARRIER, before("def load", "# @@\n")),
    "on a header": ("py", BARRIER, ("stride):\n", "stride):  # @@\n")),
    "an argument": ("py", ("fetch(src, offset)", "fetch(\n src,\n int(offset),  # @@\n)")),
    "above an argument": ("py", ("fetch(src, offset)", "fetch(\n src,\n # @@\n int(offset),\n)")),
    "a deletion": ("py", ("    write(slot, values)\n", "    # @@\n")),
    "a deletion at the end": ("py", ("    return slot\n", "    # @@\n")),
    "a run": (
        "py",
        ("    offset = tile * stride", f"    # {BEGIN}\n    offset = int(tile) * stride"),
        before(SCALED, "    sync_threads()\n    # lockstep: end\n"),
    ),
    "C trailing": ("cu", before(RECORD, "  __syncthreads();  // @@\n")),
    "C block comment": ("cu", before(RECORD, "  /* @@ */ __syncthreads();\n")),
    "C starred": ("cu", before(RECORD, "  /*\n   * So.\n   * @@\n   */\n  __syncthreads();\n")),
    "C block": ("cu", CUDA_BARRIER, ("(at < N) {", "(at < N) {  // @@")),
    "C closing brace": ("cu", CUDA_BARRIER, ("  }\n", "  }  // @@\n")),
    "C template": ("cu", CUDA_BARRIER, before("template", "// @@\n")),
    "C deletion at the end": ("cu", ("  record(dst, at);\n", "  // @@\n")),
    "C #if": ("cu", before(RECORD, "// @@\n#if N > 2\n  __syncthreads();\n#endif\n")),
    "Rust trailing": ("rs", before(VALUE, "    sync_threads(); // @@\n")),
    "Rust doc comment": (
        "rs",
        before(VALUE, "    sync_threads();\n"),
        before("pub fn", "/// @@\n"),
    ),
}
NOT_COVERED = {
    "in a string": ("py", before(SCALED, '    sync_threads("# @@")\n')),
    "in a docstring": ("py", before(SCALED, '    """\n    # @@\n    """\n    sync_threads()\n')),
    "the statement before": ("py", BARRIER, ("tile * stride", "tile * stride  # @@")),
    "another function": ("py", BARRIER, before("def store", "# @@\n")),
    "a parameter": (
        "py",
        BARRIER,
        ("load(src, tile, stride)", "load(\n src,  # @@\n tile, stride)"),
    ),
    "the function after a block's end": (
        "py",
        ("    return scaled\n", "    return scaled\n    # @@\n"),
        before("    release", "    sync_threads()\n"),
    ),
    "after a run": (
        "py",
        (
            "    offset = tile * stride",
            f"    # {BEGIN}\n    offset = tile * stride\n    # lockstep: end",
        ),
        BARRIER,
    ),
    "deep in a hunk": (
        "py",
        before(SCALED, "    if tile:\n        sync_warp()  # @@\n        sync_threads()\n"),
    ),
    "C string": ("cu", before(RECORD, '  __syncthreads("// @@");\n')),
    "C after a block": ("cu", before(RECORD, "  __syncthreads();\n"), ("N) {", "N) {  // @@")),
    "Rust raw string": ("rs", before(VALUE, '    sync_threads(r#"\n// @@\n"#);\n')),
}


@pytest.mark.parametrize("case", COVERED)
def test_covered(tree, case):
    found = changed(tree, *COVERED[case]).findings()
    assert {(f["rule"], f["severity"], f["excuse"]) for f in found} == {
        ("unported-change", "note", "waived")
    }
    assert "orders this itself" in found[0]["details"][0]
    assert tree.commit().findings() == []


@pytest.mark.parametrize("case", NOT_COVERED)
def test_not_covered(tree, case):
    assert len(places(changed(tree, *NOT_COVERED[case]).loud())) == 1


def test_a_comment_above_a_decorator_covers_the_function(tree):
    library(tree).edit(A, "def load", "@jit\ndef load").edit(B, "def load", "@jit\ndef load")
    tree.commit().edit(A, *BARRIER).edit(A, "@jit", f"# {ONLY}\n@jit")
    assert [finding["excuse"] for finding in tree.findings()] == ["waived"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
def test_however_the_file_is_saved(tree, encoding):
    library(tree).commit().edit(A, *before(SCALED, f"    sync_threads()  # {ONLY} \u00e9\n"))
    tree.write({A: tree.read(A).replace("\n", "\r\n").encode(encoding)})
    assert [finding["excuse"] for finding in tree.findings()] == ["waived"]


@pytest.mark.parametrize(
    ("comment", "cause"),
    [
        ("only sm100", "gives no reason"),
        ("only sm100 --", "gives no reason"),
        ("only sm100 because it is so", "gives no reason"),
        ("only -- why", "names no target"),
        ("only sm1000 -- why", "no target `sm1000`; did you mean `sm100`?"),
        ("todo gfx942 -- why", "the targets here are sm100, sm107"),
        ("ignore[unported-chnage] -- why", "did you mean `unported-change`?"),
        ("ignore[] -- why", "names no rule"),
        ("ignore -- why", "`ignore[RULE] -- reason`"),
        ("ignore unported-change -- why", "`ignore[RULE] -- reason`"),
        ("onyl sm100 -- why", "did you mean `only`?"),
        ("skip -- why", "`only TARGET -- reason`"),
        ("begin only sm100 -- why", "no `lockstep: end`"),
        ("end", "no `lockstep: begin`"),
    ],
)
def test_a_mistake_waives_nothing_and_is_reported(tree, comment, cause):
    library(tree).commit().edit(A, *before(SCALED, f"    sync_threads()  # lockstep: {comment}\n"))
    missed, mistake = tree.findings()
    assert missed["severity"] == "error" and cause in missed["details"][0]
    assert (mistake["rule"], mistake["severity"]) == ("unused-waiver", "warning")
    assert cause in mistake["message"]
    assert (mistake["sites"][0]["path"], mistake["sites"][0]["line"]) == (A, 4)


@pytest.mark.parametrize(
    "prose",
    [
        "the warps run in lockstep: only lane 0 writes",
        "lockstep: both halves of the warp advance together",
        "lockstep: end of the tile is reached by all lanes at once",
        "lockstep:",
        "see `lockstep: only sm100 -- reason`",
    ],
)
def test_prose_is_no_waiver(tree, prose):
    assert library(tree).edit(A, *before(SCALED, f"    # {prose}\n")).findings() == []


@pytest.mark.parametrize("suffix", SOURCES)
def test_comments_anywhere_in_damaged_code_do_not_crash(tree, suffix):
    changed(tree, suffix)
    orders = ("only sm100", "todo sm107", "todo sm100", "begin only sm107", "end", "ignore[")
    form = "# lockstep: {} -- why\n" if suffix == "py" else "/* lockstep: {} -- why */"
    for seed in range(40):
        chance, text = random.Random(seed), SOURCES[suffix]
        for _ in range(chance.randint(1, 5)):
            at = chance.randint(0, len(text))
            rest = text[at + chance.choice((0, 0, 3, 30, 999)) :]
            text = text[:at] + form.format(chance.choice(orders)) + rest
        assert tree.write({f"scan_sm100.{suffix}": text.encode()}).run("check").code in (0, 1), text
