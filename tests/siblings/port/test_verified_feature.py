"""What verification asks of a feature's port."""

import pytest

from tests.siblings.features.support import pair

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
}


@pytest.mark.parametrize(("ahead", "behind", "why"), LEFT.values(), ids=LEFT)
def test_what_would_do_harm_is_left(tree, ahead, behind, why):
    result = pair(tree, ahead, behind, "cu").run("port", "--feature", "cap", "--write")
    assert (result.code, tree.read("attn_sm100.cu")) == (1, behind)
    assert why in result.err
