import json

from lockstep.core.config.load import load_named
from tests.semantics.targets.project import CLEAR, FILL, LAYERED, linked, summary


def test_who_builds_a_file_and_by_which_route(tree):
    linked(tree).link("old/again.cu", "k.cu")
    assert tree.run("targets", "new/k.cu").out == (
        "new builds new/k.cu\n  kernels: fill\n\n"
        "old builds old/again.cu\n  -> old/k.cu\n  -> new/k.cu\n  kernels: fill\n\n"
        "old builds old/k.cu\n  -> new/k.cu\n  kernels: fill\n"
    )


def test_headers_and_overridden_files(tree):
    files = {"common/k.cu": '#include "h.h"', "common/h.h": FILL, "models/a/k.cu": FILL}
    tree.write({"lockstep.toml": LAYERED, "models/b/j.cu": CLEAR, **files})
    assert tree.run("targets", "common/h.h").out == (
        "gpu includes common/h.h\n  from: common/k.cu\n  in: gpu/b\n  kernels: fill\n"
    )
    routes = json.loads(tree.run("targets", "common/k.cu", "--format=json").out)["routes"]
    assert [(route["role"], route["builds"], route["by"]) for route in routes] == [
        ("source", ["gpu/b"], []),
        ("overridden", ["gpu/a"], ["models/a/k.cu"]),
    ]


def test_the_overview(tree):
    flags = {
        "common/build.toml": 'nvcc.flags = ["-DA=1"]',
        "models/a/build.toml": 'nvcc.flags = "-UA"',
    }
    tree.write({"lockstep.toml": LAYERED, "common/k.cu": FILL, "models/a/k.cu": CLEAR, **flags})
    heading, macros, build = tree.run("targets").out.splitlines()
    assert heading == "gpu: sm_90a with nvcc, 232,448 bytes of static shared memory"
    assert "__CUDA_ARCH__=900" in macros
    assert build == "  gpu/a  1 source (1 shadow)  -DA=1 -UA"


def test_layers_combine_by_their_placeholders(tree):
    layers = 'layers = ["m/{model}/*.cu", "m/{model}/{quant}/*.cu"]'
    files = dict.fromkeys(["m/a/k.cu", "m/a/x/k.cu", "m/a/y/j.cu", "m/b/k.cu", "m/c/x/j.cu"], "")
    tree.write({"lockstep.toml": f'[target.t]\narch = "sm_80"\n{layers}', **files})
    (target,) = json.loads(tree.run("targets", "--format=json").out)["targets"]
    assert {b["name"]: [s["path"] for s in b["sources"]] for b in target["builds"]} == {
        "t/a/x": ["m/a/x/k.cu"],
        "t/a/y": ["m/a/y/j.cu", "m/a/k.cu"],
        "t/b": ["m/b/k.cu"],
        "t/c/x": ["m/c/x/j.cu"],
    }


def test_files_that_no_target_builds(tree):
    linked(tree).write({"notes.txt": ""})
    assert tree.run("targets", "notes.txt").out == "No target builds or includes notes.txt.\n"
    mistyped = tree.run("targets", "new/kk.cu")
    assert mistyped.code == 2 and "did you mean `new/k.cu`" in mistyped.err


def test_a_manifest_of_the_wrong_shape_is_no_pass(tree):
    tree.write({"lockstep.toml": LAYERED, "common/k.cu": "", "common/build.toml": "modules = 3"})
    result = tree.run("targets")
    assert result.code == 2 and "common/build.toml: modules" in result.err


def test_the_atlas_pack_on_a_tree_of_its_shape(tree):
    wide = "__global__ void wide() { __shared__ char a[80000]; a[0]; }\n"
    denied = {name for target in load_named("atlas").rules.target.values() for name in target.deny}
    tree.write(
        {
            "lockstep.toml": 'extends = ["atlas"]',
            "kernels/gb10/common/rest.cu": "".join(FILL.replace("fill", n) for n in sorted(denied)),
            "crates/engine/src/lib.rs": "",
            "kernels/gb10/tiny/MODEL.toml": "",
            "kernels/gb10/common/ops.cu": FILL + CLEAR + wide,
            "kernels/gb10/common/KERNEL.toml": 'modules.ops = "m"\nshadow_exempt.m = ["wide"]',
            "kernels/gb10/tiny/nvfp4/ops.cu": FILL,
        }
    ).link("kernels/strix/common/ops.cu", "../../gb10/common/ops.cu")
    assert summary(tree.loud()) == [
        ("error", "missing-entry-point", "kernels/gb10/tiny/nvfp4/ops.cu"),
        ("error", "unsupported-on-target", "kernels/strix/common/ops.cu::wide"),
    ]
