import pytest

from tests.semantics.targets.project import CLEAR, FILL, LAYERED, TWO_TARGETS, linked, summary

RULE = "missing-entry-point"
TUNED = FILL.replace("1", "1.0f")
HOST = 'required-by = ["kernel"]\n[host]\nsources = ["src/*.rs"]\n'


def shadowed(tree, **files):
    base = {"lockstep.toml": LAYERED, "common/k.cu": FILL + CLEAR, "models/a/k.cu": TUNED}
    return tree.write(base | files)


def test_a_shadow_drops_a_kernel(tree):
    (finding,) = shadowed(tree).link("models/b/k.cu", "../a/k.cu").findings()
    assert summary([finding]) == [("error", RULE, "models/a/k.cu", "models/b/k.cu")]
    assert [(s["path"], s["line"], s["symbol"]) for s in finding["related"]] == [
        ("common/k.cu", 2, "clear")
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"models/a/k.cu": TUNED + CLEAR},
        {"models/a/k.cu": '#define WIDE\n#include "../../common/k.cu"\n'},
        {"models/a/build.toml": 'exempt.k = ["clear"]'},
        {"common/build.toml": 'modules.k = "ops"\nexempt.ops = ["clear"]'},
        {"common/k.cu": FILL + "static " + CLEAR},
        {
            "common/k.cu": f"{FILL}#ifndef LEAN\n{CLEAR}#endif\n",
            "models/a/build.toml": 'nvcc.flags = ["-O3", "-D", "LEAN"]',
        },
    ],
)
def test_a_shadow_that_owes_nothing(tree, files):
    assert shadowed(tree, **files).findings() == []


def test_an_exemption_holds_only_for_its_own_build(tree):
    shadowed(tree, **{"models/b/build.toml": 'exempt.k = ["clear"]'})
    assert summary(tree.findings()) == [("error", RULE, "models/a/k.cu")]


def test_another_source_stands_in_only_without_modules(tree):
    assert len(shadowed(tree, **{"models/a/more.cu": CLEAR}).findings()) == 1
    assert tree.edit("lockstep.toml", 'modules = "modules", ', "").findings() == []


def test_dropping_one_more_is_new(tree):
    shadowed(tree).commit().write({"common/k.cu": FILL + CLEAR + CLEAR.replace("clear", "zero")})
    assert len(tree.loud("--base", "HEAD")) == 1


def test_a_fork_is_known_by_the_links_around_it(tree):
    linked(tree, "").write({"new/ops.cu": FILL + CLEAR, "old/ops.cu": TUNED})
    assert summary(tree.findings()) == [("warning", RULE, "old/ops.cu")]
    assert tree.write({"new/ops.cu": FILL, "old/ops.cu": TUNED + CLEAR}).findings() == []


def test_the_original_may_be_in_a_folder_that_no_target_builds(tree):
    tree.write({"lockstep.toml": TWO_TARGETS, "shared/k.cu": FILL + CLEAR, "old/k.cu": TUNED})
    tree.link("new/k.cu", "../shared/k.cu")
    assert summary(tree.findings()) == [("warning", RULE, "old/k.cu")]


def test_the_real_file_comes_before_the_links_to_it(tree):
    (finding,) = shadowed(tree).link("models/0/k.cu", "../a/k.cu").findings()
    assert finding["sites"][0]["path"] == "models/a/k.cu"


def test_without_links_a_fork_needs_an_origin(tree):
    tree.write({"lockstep.toml": TWO_TARGETS, "new/k.cu": FILL + CLEAR, "old/k.cu": TUNED})
    assert tree.findings() == []
    tree.write({"lockstep.toml": TWO_TARGETS + 'origin = "new"'})
    assert summary(tree.findings()) == [("warning", RULE, "old/k.cu")]
    fenced = f"{FILL}#if __CUDA_ARCH__ >= 900\n{CLEAR}#endif\n"
    assert tree.write({"new/k.cu": fenced}).findings() == []


def test_a_forked_header_beside_a_link_drops_a_kernel(tree):
    linked(tree, '#include "body.cuh"').write({"new/body.cuh": FILL + CLEAR, "old/body.cuh": TUNED})
    assert summary(tree.findings()) == [("warning", RULE, "old/body.cuh")]
    assert tree.write({"old/body.cuh": TUNED + CLEAR}).findings() == []


def with_host(tree, host):
    files = {"lockstep.toml": LAYERED + HOST, "src/main.rs": host, "src/other.rs": ""}
    files |= {"common/build.toml": 'modules.k = "ops"\nexempt.ops = ["clear"]'}
    return shadowed(tree, **files, **{"models/b/build.toml": ""}).commit()


@pytest.mark.parametrize("call", ['gpu.kernel(\n"ops",\n"clear",\n)?', 'kernel(gpu, "clear")'])
def test_the_host_comes_to_require_a_kernel_that_a_copy_lacks(tree, call):
    with_host(tree, 'fn f() { try_kernel(gpu, "ops", "clear"); }')
    (finding,) = tree.write({"src/main.rs": f"fn f() {{\n{call}; }}"}).findings()
    assert summary([finding]) == [("warning", RULE, "models/a/k.cu")]
    assert [(s["path"], s["line"]) for s in finding["related"]] == [("src/main.rs", 2)]
    assert tree.commit().findings() == []


@pytest.mark.parametrize(
    "call",
    [
        'try_kernel(gpu, "ops", "clear")',
        'gpu.kernel("ops", "fill")',
        'gpu.kernel("ops", "on_no_gpu")',
        'gpu.kernel("vision", "clear")',
        '// gpu.kernel("ops", "clear")\n',
    ],
)
def test_lookups_that_ask_nothing_new_of_a_copy(tree, call):
    assert with_host(tree, "").write({"src/main.rs": f"fn f() {{ {call}; }}"}).findings() == []


def test_a_lookup_that_only_moved_is_not_new(tree):
    host = 'fn f() { gpu.kernel("ops", "clear"); }'
    assert with_host(tree, host).write({"src/main.rs": "", "src/other.rs": host}).findings() == []
