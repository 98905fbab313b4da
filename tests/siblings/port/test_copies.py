"""Ports to copies that are written in another way: renamed, in a string, or as a template."""

import pytest

from tests.siblings.search.kernels import STORE, kernel

PLAIN = kernel("dense")
COPY = kernel("paged")
LANES = "#define kLanes 32\n#define kLanes_gfx942 64\n"
GUARD = STORE, f"if (lane < kLanes) {STORE}"
REMAINDER = "[offset] * gain", "[offset % width] * gain"
MESSAGE = STORE, f'if (lane >= width) printf("out of range\\n");\n  {STORE}'
BARRIER = STORE, f"{STORE}\n  __syncthreads();"


def string(code, prefix="", then=""):
    return "copy.py", f'CODE = {prefix}"""\n{code}"""{then}\n'


def template(code):
    return code.replace("% kLanes", "% {{ lanes }}").replace(", kLanes", ", {{ lanes }}")


def opencl(code):
    return code.replace("__global__", "__kernel")


SOURCE, TEMPLATE = ("a.cu", PLAIN), ("a.cu.jinja", template(PLAIN))
TAGGED = STORE, f"if (lane < {{{{ lanes }}}}) {STORE}"

# The source, its edit, the copy, and why the port is left, if it is.
CASES = {
    "same constant": (SOURCE, GUARD, ("b.cu", COPY), ""),
    "own constant": (
        ("a.cu", LANES + PLAIN),
        GUARD,
        ("b.cu", LANES + kernel("dense_gfx942").replace("kLanes", "kLanes_gfx942")),
        "has kLanes_gfx942",
    ),
    "first barrier": (SOURCE, BARRIER, ("b.cu", COPY), ""),
    "another dialect": (SOURCE, BARRIER, ("b.cl", opencl(COPY)), "is in OpenCL"),
    "raw string": (SOURCE, MESSAGE, string(COPY, "r"), ""),
    "escapes": (SOURCE, MESSAGE, string(COPY), "backslash"),
    "remainder": (SOURCE, REMAINDER, string(COPY), ""),
    "formatted": (SOURCE, REMAINDER, string(COPY.replace("%", "%%"), then=" % ()"), "`%`"),
    "two templates": (TEMPLATE, TAGGED, ("b.cu.jinja", template(COPY)), ""),
    "from a template": (TEMPLATE, TAGGED, ("b.cu", COPY), "nothing to fill in"),
    "to a template": (SOURCE, GUARD, ("b.cu.jinja", template(COPY)), "lanes"),
}


@pytest.mark.parametrize(("source", "edit", "copy", "why"), CASES.values(), ids=CASES)
def test_a_port_is_offered_and_written_only_if_it_means_the_same(tree, source, edit, copy, why):
    tree.write(dict([source, copy])).commit().edit(source[0], *edit)
    assert ("port it by hand" if why else "`lockstep port`") in tree.run("check").out
    result = tree.run("port", "--write")
    assert result.code == bool(why) and why in result.err
    assert tree.read(copy[0]) == (copy[1] if why else copy[1].replace(*edit))
