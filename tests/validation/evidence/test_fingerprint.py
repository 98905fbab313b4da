import pytest

from tests.validation.evidence.project import (
    COMMON,
    HELPERS,
    KERNEL,
    OPEN,
    ROWS,
    SHUT,
    SOURCE,
    attest,
    entries,
    project,
    state,
    unvalidated,
)

CUDA = {
    "lockstep.toml": """
        [family.gemm]
        pattern = "src/**/gemm_{target}.cu"
        [feature.swizzle]
        symbols = ["swizzle"]
        evidence = ["sm100"]
    """,
    "include/lib/tile.cuh": '#include "cycle.cuh"\n#define TILE 128\n',
    "include/lib/cycle.cuh": '#include "tile.cuh"\nconstexpr int STAGES = 2;\n',
    "src/near.cuh": "__device__ int lane() { return threadIdx.x % 32; }\n",
    "src/unused.cuh": "int unused = 1;\n",
}
CUDA_KERNEL = """
#include <cuda.h>
#include <lib/tile.cuh>
#include "near.cuh"
__device__ int twice(int x) { return 2 * x; }
__global__ void gemm(float* out, bool swizzle) {
#pragma unroll 4
  for (int i = 0; i < TILE; ++i) { out[twice(i)] = swizzle ? lane() : 0; }
}
__global__ void other(float* out) { out[0] = 5; }
"""
CU = "src/gemm_sm100.cu"


def attested(tree):
    result = attest(tree)
    assert result.code == 0, result.err
    assert state(tree) == "passed"
    return tree


def cuda(tree):
    return tree.write(CUDA | {CU: CUDA_KERNEL, "src/gemm_sm90.cu": CUDA_KERNEL})


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (KERNEL, "    b.store(tile)", "    # Store it.\n\n    b.store(tile)  # now"),
        (KERNEL, "A product.", "A matrix product."),
        (KERNEL, "swizzle):\n", 'swizzle):\n    """Multiply."""\n'),
        (KERNEL, "(a, size=TILE, order='rows')", '(\n  a,\n  order="rows",\n  size=TILE,\n)'),
        (KERNEL, "    ", "\t"),
        (KERNEL, "\n", "\r\n"),
        (KERNEL, "place, TILE", "(TILE,\n place)"),
        (
            KERNEL,
            "import math\nfrom .common import place,",
            "from .common import place\nimport math\nfrom .common import",
        ),
        (KERNEL, "from .common", "from lib.kernels.common"),
        (HELPERS, "return 7", "return 8"),
        (HELPERS, "TILE = 128", "import os\nTILE = 128\nOTHER = 1"),
        ("lib/kernels/gemm_sm90.py", "^ 1", "^ 2"),
        ("lib/rows.py", OPEN, SHUT),
    ],
)
def test_evidence_outlives(tree, path, old, new):
    assert state(attested(project(tree)).edit(path, old, new)) == "passed"


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (KERNEL, "^ 1", "^ 2"),
        (KERNEL, "    b.store(tile)", "        b.store(tile)"),
        (KERNEL, "'rows'", "'columns'"),
        (KERNEL, "import math", "import numpy as math"),
        (KERNEL, "def gemm", "@jit\ndef gemm"),
        (HELPERS, "TILE = 128", "TILE = 64"),
        (HELPERS, "STRIDE = 2", "STRIDE = 4"),
        (HELPERS, "a * STRIDE", "a + STRIDE"),
        (HELPERS, "def _scale", "@cache\ndef _scale"),
        (HELPERS, "STRIDE = 2", "STRIDE = 2\nif fast():\n    pass\nelse:\n    STRIDE += 1"),
        (HELPERS, "STRIDE = 2", "STRIDE = 2\nset_precision('low')"),
    ],
)
def test_evidence_expires_and_names_the_file(tree, path, old, new):
    [finding] = unvalidated(attested(project(tree)).edit(path, old, new))
    assert f"stale: {path} changed after the validation of 2" in finding["message"]


@pytest.mark.parametrize(
    ("statement", "use"),
    [
        ("from . import deep", "deep.factor"),
        ("from lib.kernels import deep as d", "d.factor"),
        ("import lib.kernels.deep", "lib.kernels.deep.factor"),
        ("import deep", "deep.factor"),
        ("from .deep import *", "factor"),
        ("from .deep import factor as f", "f"),
        ("from .deep import factor", 'f"{factor}"'),
        ("from .. import factor", "factor"),
        ("try:\n    from .deep import factor\nexcept ImportError:\n    pass", "factor"),
        ("def late():\n    from .deep import factor\n    return factor", "late()"),
    ],
)
def test_every_form_of_import_is_followed(tree, statement, use):
    deep = "lib/kernels/deep.py"
    project(tree).write({deep: "from .common import TILE\nfactor: int = 3\nidle = 5\n"})
    tree.write({"lib/__init__.py": "from .kernels.deep import factor\n"})
    attested(tree.edit(HELPERS, "STRIDE = 2", f"{statement}\nSTRIDE = {use}"))
    assert state(tree.edit(deep, "idle = 5", "idle = 6")) == "passed"
    assert state(tree.edit(deep, "= 3", "= 4")) == "stale"


def test_moving_files_expires_nothing(tree):
    attested(project(tree))
    moved = SOURCE.replace("from .common", "from ...shared")
    tree.write({KERNEL: None, "lib/kernels/new/gemm_sm100.py": moved})
    tree.write({HELPERS: None, "lib/shared.py": COMMON})
    assert state(tree) == "passed"
    assert state(tree.edit("lib/kernels/new/gemm_sm100.py", "^ 1", "^ 2")) == "stale"


def test_a_move_does_not_make_an_edit_old(tree):
    attested(project(tree)).commit()
    moved = SOURCE.replace("from .common", "from ..common").replace("^ 1", "^ 2")
    tree.write({KERNEL: None, "lib/kernels/new/gemm_sm100.py": moved}).git("add", "-A")
    assert [finding["severity"] for finding in unvalidated(tree, "--staged")] == ["error"]


def test_a_gate_in_the_kernels_own_file_can_open(tree):
    project(tree).write({"lib/rows.py": None, KERNEL: SOURCE + ROWS.replace(OPEN, SHUT)})
    attested(tree.edit("lockstep.toml", "lib/rows.py", KERNEL))
    assert state(tree.edit(KERNEL, SHUT, OPEN)) == "passed"
    assert state(tree.edit(KERNEL, "^ 1", "^ 2")) == "stale"


def test_a_row_that_the_kernel_builds_can_open(tree):
    row = 'def row():\n    return {"name": "new", "kernels": "*_sm100", "swizzled": False}\n'
    rows = "from .kernels.gemm_sm100 import row\nROWS = [row()]\n"
    attested(project(tree).write({KERNEL: SOURCE + row, "lib/rows.py": rows}))
    assert state(tree.edit(KERNEL, SHUT, OPEN)) == "passed"
    assert state(tree.edit(KERNEL, "^ 1", "^ 2")) == "stale"


def test_only_kernels_with_the_feature_are_covered(tree):
    second = "lib/kernels/conv_sm100.py"
    project(tree).write({second: "def conv(a):\n    return a + 1\n"})
    attested(tree.write({"lib/kernels/conv_sm90.py": SOURCE}))
    assert state(tree.edit(second, "+ 1", "+ 2")) == "passed"
    [finding] = unvalidated(tree.write({second: SOURCE}))
    assert f"{second} was not in that run" in finding["details"]


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (CU, "{ return 2 * x; }", "\n{\n  /* doubled */ return 2*x;  // yes\n}", "passed"),
        (
            CU,
            "#include <cuda.h>\n#include <lib/tile.cuh>",
            "#include <lib/tile.cuh>\n#include <cuda.h>",
            "passed",
        ),
        ("src/unused.cuh", "1", "2", "passed"),
        (CU, "unroll 4", "unroll 8", "stale"),
        (CU, "out[0] = 5", "out[0] = 6", "stale"),
        (CU, "<cuda.h>", "<hip.h>", "stale"),
        ("src/near.cuh", "32", "64", "stale"),
        ("include/lib/tile.cuh", "128", "64", "stale"),
        ("include/lib/cycle.cuh", "2", "3", "stale"),
    ],
)
def test_cuda(tree, path, old, new, expected):
    assert state(attested(cuda(tree)).edit(path, old, new)) == expected


def test_moving_a_cuda_file(tree):
    moved = CUDA_KERNEL.replace('"near.cuh"', '"../near.cuh"')
    attested(cuda(tree)).write({CU: None, "src/new/gemm_sm100.cu": moved})
    assert state(tree) == "passed"


def test_a_linked_kernel_includes_from_beside_the_link(tree):
    cuda(tree).write({"src/own/near.cuh": "int lane() { return 1; }\n", CU: None})
    attested(tree.link("src/own/gemm_sm100.cu", "../gemm_sm90.cu"))
    assert state(tree.edit("src/near.cuh", "32", "64")) == "passed"
    assert state(tree.edit("src/own/near.cuh", "1", "2")) == "stale"


def test_a_function_member_covers_what_it_calls(tree):
    cuda(tree).edit("lockstep.toml", 'gemm_{target}.cu"', 'gemm_{target}.cu::gemm"')
    assert state(attested(tree).edit(CU, "out[0] = 5", "out[0] = 6")) == "passed"
    assert state(tree.edit(CU, "2 * x", "3 * x")) == "stale"


def test_digests_are_part_of_the_format(tree):
    """A release that changed these would expire every user's evidence."""
    assert entries(attested(project(tree)))[0]["code"] == {
        HELPERS: "5dcc2882bc33",
        KERNEL: "b1cc9f81c339",
    }
    assert entries(attested(cuda(tree)))[1]["code"][CU] == "7dccfab5f4aa"


@pytest.mark.parametrize(
    ("order", "expected"),
    [((0, 1, 3, 2, 4), "passed"), ((0, 1, 2, 3, 2, 4), "passed"), ((0, 2, 3, 1, 4), "stale")],
)
@pytest.mark.parametrize("guard", [("#ifndef NEAR", "#endif"), ("", "")])
def test_includes_may_be_sorted_but_not_moved_past_a_define(tree, guard, order, expected):
    lines = [guard[0], "#define WIDE 1", "#include <vector>", "#include <array>", guard[1]]
    attested(cuda(tree).write({"src/near.cuh": "\n".join(lines)}))
    assert state(tree.write({"src/near.cuh": "\n".join(lines[at] for at in order)})) == expected
