from textwrap import indent

import pytest

from lockstep.siblings.discover import pairs
from lockstep.siblings.discover.name_relations import Targets, file_name
from lockstep.siblings.discover.sketch import plain_code, similarity, sketch_of
from lockstep.source.languages import PYTHON
from tests.siblings.discover.kernels import body, copies, cuda, discovery, found, python, python_of

SIBLINGS = {
    "suffix": (40, ["gemm_sm100.py", "gemm_sm90.py"], "target"),
    "prefix": (40, ["sm100_gemm.cu", "sm120_gemm.cu", "sm90a_gemm.cu"], "target"),
    "folder": (40, ["gfx942/gemm.hip", "gfx950/gemm.hip"], "target"),
    "code name": (40, ["blackwell/gemm.py", "hopper/gemm.py"], "target"),
    "camel case": (40, ["GemmSm80.cuh", "GemmSm90.cuh"], "target"),
    "vendor": (40, ["cuda/gemm.cu", "rocm/gemm.hip"], "target"),
    "upper case": (40, ["GEMM_SM80.CU", "GEMM_SM90.CU"], "target"),
    "file suffix": (40, ["gemm.cu", "gemm.hip"], "target"),
    "instruction set": (40, ["arm/gemm_neon.c", "x86_64/gemm_avx2.c"], "target"),
    "portable": (40, ["arm/gemm.c", "generic/gemm.c"], "target"),
    "shadowed header": (35, ["common/tile.h", "sm90/tile.h"], "shadow"),
    "word size": (40, ["x86/gemm.c", "x86_64/gemm.c"], "target"),
    "one side": (40, ["gemm.py", "gemm_rubin.py"], "target"),
    "one side, renamed": (20, ["moe_gemm_glu_bias.py", "moe_gemm_glu_rubin.py"], "renamed"),
    "shadow": (30, ["common/norm.cu", "llama/nvfp4/norm.cu"], "shadow"),
    "dtype": (15, ["gemm_bf16.py", "gemm_fp8.py"], "dtype"),
    "dtype on one side": (15, ["gemm.cu", "gemm_int8.cu"], "dtype"),
    "precision letter": (15, ["daxpy.c", "saxpy.c"], "dtype"),
    "longer name": (20, ["attend.cu", "attend_varlen.cu"], "extended"),
    "same name": (0, ["dense/tiles.py", "sparse/tiles.py"], "copy"),
    "size": (0, ["prefill_d128.py", "prefill_d256.py"], "variant"),
}


@pytest.mark.parametrize(("own", "paths", "kind"), SIBLINGS.values(), ids=SIBLINGS)
def test_siblings(tree, own, paths, kind):
    [family] = discovery(tree.write(copies(paths, own)))["families"]
    assert (family["members"], family["kind"]) == (paths, kind)
    assert family["similarity"] == pytest.approx(1 - own / 100, abs=0.1)


STRANGERS = {
    "independent code": (85, ["sm100/gemm.py", "sm80/gemm.py"]),
    "two operations": (25, ["relu_x86.cpp", "tanh_x86.cpp"]),
    "two operations on two targets": (20, ["relu_x86.cpp", "tanh_arm.cpp"]),
    "opposites": (0, ["attend_bwd.py", "attend_fwd.py"]),
    "opposite folders": (0, ["bwd/engine.py", "fwd/engine.py"]),
    "boilerplate of a role": (25, ["conv/api.py", "norm/api.py"]),
    "an older generation": (35, ["hopper/softmax.h", "csrc/attend/old/softmax.h"]),
    "unrelated names": (0, ["alpha.py", "omega.py"]),
    "target and dtype at once": (0, ["sm100/gemm_fp8.py", "sm90/gemm_bf16.py"]),
}


@pytest.mark.parametrize(("own", "paths"), STRANGERS.values(), ids=STRANGERS)
def test_no_siblings(tree, own, paths):
    assert found(tree.write(copies(paths, own))) == []


def test_a_chain_does_not_join_its_ends(tree):
    steps = body("gemm", lines=200)
    chain = {f"sm{80 + 10 * n}/gemm.py": python_of(steps[30 * n :][:100]) for n in range(4)}
    sets = found(tree.write(chain))
    assert sets
    assert not any({"sm80/gemm.py", "sm110/gemm.py"} <= set(members) for members in sets)


def test_a_grid_is_a_set_for_each_row_and_column(tree):
    tree.write(copies(f"{t}/gemm_{d}.py" for t in ("sm80", "sm90") for d in ("f16", "fp8")))
    assert found(tree) == [
        ["sm80/gemm_f16.py", "sm80/gemm_fp8.py"],
        ["sm80/gemm_f16.py", "sm90/gemm_f16.py"],
        ["sm80/gemm_fp8.py", "sm90/gemm_fp8.py"],
        ["sm90/gemm_f16.py", "sm90/gemm_fp8.py"],
    ]


def test_a_namesake_beats_a_closer_file(tree):
    files = {"sm100/attend_d192.py": python("attend", 35), "sm107/attend_d192.py": python("attend")}
    tree.write(files | {"sm100/attend_d128.py": python("attend")})
    assert found(tree) == [sorted(files)]


@pytest.mark.parametrize(
    "layout", ["{target}/{name}.py", "{name}_{target}.py", "{target}_{name}.py"]
)
def test_targets_are_learnt_and_operations_are_not(tree, layout):
    names, targets = ["gelu", "norm", "rope", "scan", "topk"], ["kestrel", "osprey", "wren"]
    for name in names:
        for target in targets:
            steps = body("boilerplate", lines=42) + body(name, 40, lines=18, seed=target)
            tree.write({layout.format(name=name, target=target): python_of(steps)})
    assert discovery(tree)["learnt_targets"] == targets
    assert found(tree) == sorted([layout.format(name=n, target=t) for t in targets] for n in names)


def test_a_word_that_stands_where_a_known_target_does_is_one(tree):
    for name in ("gelu", "norm", "rope"):
        tree.write(copies([f"arm/{name}.c", f"wren/{name}.c"], 20, subject=name))
    tree.write({"common_wren.h": cuda("other")})
    assert discovery(tree)["learnt_targets"] == ["wren"]


def test_inline_assembly_is_logic(tree):
    operands = ", ".join(f'"r"({step.split()[0]})' for step in body("dot", lines=30))
    code = f'void dot(long n) {{ __asm__ volatile("nop" : : {operands}); }}'
    files = dict.fromkeys(["dot_haswell.c", "dot_zen.c"], code)
    assert found(tree.write(files)) == [list(files)]


def test_one_pair_teaches_no_target(tree):
    assert found(tree.write(copies(["gemm_osprey.py", "gemm_wren.py"], 25))) == []


def test_comments_layout_and_target_names_do_not_count(tree):
    code = python("gemm", name="gemm_sm90")
    other = '"""Docs."""\nimport os\n' + code.replace("sm90", "SM100").replace(", ", ",  # x\n ")
    [family] = discovery(tree.write({"a_sm90.py": code, "a_sm100.py": other}))["families"]
    assert family["similarity"] >= 0.98


def test_links_are_no_members_and_a_fork_among_them_is(tree):
    tree.write({"red/norm.cu": cuda("norm"), "red/gemm.cu": cuda("gemm")})
    tree.write({"green/gemm.cu": cuda("gemm", 58)})
    assert found(tree) == []
    tree.link("green/norm.cu", "../red/norm.cu")
    assert found(tree) == [["green/gemm.cu", "red/gemm.cu"]]
    assert discovery(tree)["links"] == {"green/norm.cu": "red/norm.cu"}
    assert "green -> red" in tree.run("discover").out


def indented(opening, *functions):
    return f"{opening} {{\n{indent(''.join(functions), '  ')}}};\n"


def method(name, start=""):
    return (
        cuda("gemv", name=name)
        .replace("__global__", "static")
        .replace("int row = blockIdx.x", start)
    )


BRANCHES = "\n#if A\n    if (a) {\n#else\n    if (b) {\n#endif\n    }"
FUNCTIONS = {
    "methods": (
        "k.h",
        indented(
            "struct Gemv", "int size() { return 1; }\n", method("gemv_row"), method("gemv_batched")
        ),
    ),
    "in a namespace": (
        "k.cu",
        indented(
            "namespace k", cuda("gemv", name="gemv_row"), cuda("gemv", 25, name="gemv_batched")
        ),
    ),
    "braces under #if": ("k.h", method("gemv_row", BRANCHES) + method("gemv_batched", BRANCHES)),
    "kernels": ("k.cu", cuda("gemv", name="gemv_row") + cuda("gemv", 25, name="gemv_batched")),
    "helpers": ("k.py", python("gemv", name="gemv_row") + python("gemv", 5, name="gemv_batched")),
}


@pytest.mark.parametrize(("path", "code"), FUNCTIONS.values(), ids=FUNCTIONS)
def test_sibling_functions(tree, path, code):
    assert found(tree.write({path: code})) == [[f"{path}::gemv_batched", f"{path}::gemv_row"]]
    assert tree.run("check").code == 0


OTHER_FUNCTIONS = {
    "other code": ("k.cu", cuda("gemv", name="gemv_row") + cuda("scan", name="gemv_batched")),
    "methods of two classes": (
        "k.h",
        indented("struct A", method("gemv_row"), method("gemv_batched"))
        + indented("struct B", method("gemv_row")),
    ),
    "opposites": ("k.cu", cuda("reduce", name="row_max") + cuda("reduce", name="row_min")),
    "overloads": ("k.cu", cuda("gemv", name="gemv_row") * 2 + cuda("gemv", name="gemv_batched")),
    "wrappers": (
        "k.py",
        python("a", name="run_f16", lines=9) + python("a", name="run_fp8", lines=9),
    ),
    "in a comment": ("k.cu", cuda("gemv", name="gemv_a") + f"/*\n{cuda('gemv', name='gemv_b')}*/"),
}


@pytest.mark.parametrize(("path", "code"), OTHER_FUNCTIONS.values(), ids=OTHER_FUNCTIONS)
def test_no_sibling_functions(tree, path, code):
    assert found(tree.write({path: code})) == []


@pytest.mark.parametrize("own", [0, 20, 50, 80, 100])
def test_a_sketch_estimates_the_shared_code(own):
    codes = (python("gemm", share, lines=1000) for share in (0, own))
    sketches = [sketch_of(plain_code(code, PYTHON)) for code in codes]
    assert similarity(*sketches) == pytest.approx(1 - own / 100, abs=0.06)


def test_equal_files_with_equal_names_are_not_all_compared():
    number = 2000
    names = [file_name(f"model{n}/gemm.cu") for n in range(number)]
    sketches = [sketch_of(cuda("gemm"))] * number
    assert number < len(pairs.by_content(sketches) | pairs.by_name(names, Targets())) < 30 * number
