"""What verification asks of a feature's port."""

import pytest

from tests.siblings.features.support import SYMBOLS, pair

CAP = "    x = cap(x, SOFTCAP);\n"
BRACED = f"  for (int i = 0; i < n; ++i) {{\n    x = step(x, i);\n{CAP}  }}\n"


def kernel(body):
    return f"float score(float x, int n) {{\n  x = load(x, n);\n{body}  return x;\n}}\n"


def test_a_loop_without_braces_gets_them(tree):
    bare = "  for (int i = 0; i < n; ++i)\n    x = step(x, i);\n"
    pair(tree, kernel(BRACED), kernel(bare), "cu")
    assert tree.run("port", "--feature", "cap", "--write").code == 0
    assert tree.read("attn_sm100.cu") == kernel(BRACED)


LOOP = "  for (int i = 0; i < n; ++i) {\n    x = step(x, i);\n  }\n"
LEFT = {
    "half-written": (kernel(BRACED) + "/* todo\n", kernel(LOOP), "attn_sm90.cu looks half-written"),
    "a hint would lose its loop": (
        kernel(f"  own(n);\n{CAP}{LOOP}"),
        kernel(f"#pragma unroll\n{LOOP}"),
        "under other guards",
    ),
    "a semicolon": (kernel(f"{LOOP}  x = cap(x, SOFTCAP)\n"), kernel(LOOP), "semicolon is missing"),
    "a call that an #if cuts in two": (
        kernel(f"#if WIDE\n  load(x,\n#else\n  load(0,\n#endif\n    n);\n{LOOP}{CAP}"),
        kernel(LOOP),
        "is cut in two by an `#if`",
    ),
    "another dialect": (
        kernel(f"{LOOP}  if (SOFTCAP) __syncthreads();\n"),
        f"__kernel {kernel(LOOP)}",
        "sm100 is in OpenCL",
    ),
    "the source's own constant": (
        kernel(f"  x = step(x, kLanes);\n{LOOP}  x = cap(x, kLanes, SOFTCAP);\n"),
        kernel(f"  x = step(x, kWave);\n{LOOP}"),
        "where sm100 has kWave",
    ),
    "a constant": (
        kernel(f"  float y = x;\n{LOOP}  y += SOFTCAP;\n"),
        kernel(f"  const float y = x;\n{LOOP}"),
        "assign to y, which is constant",
    ),
    "a name of a closed block": (
        kernel(f"  float y = x;\n{LOOP}  x = cap(y, SOFTCAP);\n"),
        kernel(f"  {{\n    float y = x;\n  }}\n{LOOP}"),
        "does not declare there",
    ),
    "the sibling's own barrier": (
        kernel(f"{LOOP}  publish(SOFTCAP);\n"),
        kernel(f"{LOOP}  __syncthreads();\n"),
        "order matters",
    ),
    "a parameter of that name": (
        "void run(softcap_t x) {\n  load(x);\n}\n",
        "void run(int n, float x) {\n  load(x);\n}\n",
        "would take x twice",
    ),
    "an argument of the sibling's own": (
        "void step(int x, int softcap) {\n  load(x);\n  use(x, softcap);\n}\n"
        "void run(int x) {\n  step(x, softcap);\n}\n",
        "void step(int x, Queue& queue) {\n  load(x, queue.id);\n  use(x);\n}\n"
        "void run(int x) {\n  step(x, queue);\n}\n",
        "would not fit step",
    ),
}


@pytest.mark.parametrize(("ahead", "behind", "why"), LEFT.values(), ids=LEFT)
def test_what_would_do_harm_is_left(tree, ahead, behind, why):
    result = pair(tree, ahead, behind, "cu").run("port", "--feature", "cap", "--write")
    assert (result.code, tree.read("attn_sm100.cu")) == (1, behind)
    assert why in result.err


def test_a_placeholder_is_not_written_where_nothing_fills_it_in(tree):
    rules = '[family.k]\nmembers = { a = "a.cu.jinja", b = "b.cu" }\n[feature.cap]\n' + SYMBOLS
    ahead = kernel(f"{LOOP}  x = cap(x, {{{{ lanes }}}}, SOFTCAP);\n")
    tree.write({"lockstep.toml": rules, "a.cu.jinja": ahead, "b.cu": kernel(LOOP)})
    result = tree.run("port", "--feature", "cap")
    assert (result.code, result.out) == (1, "") and "nothing to fill in" in result.err


def test_a_loop_of_a_template_is_not_left_open(tree):
    behind = "{% for n in sizes %}\nMAKE({{ n }});\n{% endfor %}\nDONE();\n"
    ahead = behind + "{% for n in sizes if SOFTCAP %}\nCAP({{ n }});\n{% endfor %}\n"
    head = "{% if SOFTCAP %}{% endif %}\n"
    result = pair(tree, head + ahead, head + behind, "cu.jinja").run("port", "--feature", "cap")
    assert (result.code, result.out) == (1, "") and "template open" in result.err


def test_a_parameter_loses_the_padding_of_the_sources_columns(tree):
    body = "  load(x);\n  clamp(x, softcap);\n}\n"
    ahead = f"void run(float* x,\n         int    softcap) {{\n{body}"
    pair(tree, ahead, "void run(float* x) {\n  load(x);\n}\n", "cu")
    assert tree.run("port", "--feature", "cap", "--write").code == 0
    assert tree.read("attn_sm100.cu") == f"void run(float* x, int softcap) {{\n{body}"


def test_a_list_keeps_the_siblings_own_items(tree):
    def making(*items):
        return f"Params make(Args args) {{\n  return {{{', '.join(items)}}};\n}}\n"

    shared, own = ("args.rows", "args.left"), "divisor(args.page ? 1 : ceil(args.rows, 8))"
    ahead = making("args.q", "divisor(int(args.k))", *shared, "args.softcap", "args.scale")
    pair(tree, ahead, making(own, *shared, "args.scale"), "cu")
    assert tree.run("port", "--feature", "cap", "--write").code == 0
    assert tree.read("attn_sm100.cu") == making(own, *shared, "args.softcap", "args.scale")
    pair(tree, ahead.replace("args.softcap", "args.v, args.softcap"), making(*shared), "cu")
    assert "lists more than the feature's symbols" in tree.run("port", "--feature", "cap").err


@pytest.mark.parametrize(
    ("taken", "is_ported"),
    [("x", False), ("x, limit=0", False), ("x, softcap=0", True), ("x, **options", True)],
)
def test_a_helper_of_another_file_has_to_take_the_argument(tree, taken, is_ported):
    ahead = "def run(x, softcap):\n    store_sm90(x, softcap=softcap)\n"
    pair(tree, ahead, "def run(x):\n    store_sm100(x)\n")
    tree.write({"tiles.py": f"def store_sm100({taken}):\n    write(x)\n"})
    result = tree.run("port", "--feature", "cap")
    assert bool(result.out) == is_ported
    assert ("store_sm100 in tiles.py:1 does not take softcap" in result.err) != is_ported


def test_a_parameter_that_nothing_would_read_is_not_added(tree):
    ahead = "def run(x, softcap):\n    load(x)\n    store(x, mode=softcap)\n"
    behind = "def run(x):\n    load(x)\n    store(x)\n"
    result = pair(tree, ahead, behind, family='differs = ["mode"]').run("port", "--feature", "cap")
    assert (result.code, result.out) == (1, "") and "take softcap and ignore it" in result.err
