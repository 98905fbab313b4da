"""Faults in `#if`s: braces, host code, callees that are left out, and lists of chips."""

import pytest

from tests.semantics.targets.project import WGMMA, in_kernel, severities, single, summary

RULE = "unsupported-on-target"
NEW = "#if __CUDA_ARCH__ >= 900"
DOT = "n = __builtin_amdgcn_sdot4(n, n, n, false);"


def only(tree):
    (finding,) = tree.findings()
    return finding


@pytest.mark.parametrize(
    ("body", "line"),
    [
        (f"if (n) {{\n{NEW}\nf(); }}\n#endif", 5),
        (f"{NEW}\nif (n) {{\n#endif\nf(); }}", 4),
        (f"if (n) {{\n{NEW}\n}}\n#else\n}} }}\n#endif", 5),
        ("#if __CUDA_ARCH__ < 900\nif (n) {\n#endif", 4),
    ],
)
def test_braces_that_balance_only_for_another_chip(tree, body, line):
    finding = only(single(tree, in_kernel(body)))
    assert summary([finding]) == [("error", RULE, "k.cu::k")]
    assert "braces" in finding["message"] and finding["sites"][0]["line"] == line
    assert single(tree, in_kernel(body), "sm_90").findings() == []


@pytest.mark.parametrize(
    "source",
    [
        in_kernel(f"{NEW}\nif (n) {{\n#endif\nf();\n{NEW}\n}}\n#endif"),
        in_kernel(f"{NEW}\nif (n) {{\n#else\nif (!n) {{\n#endif\n}}"),
        in_kernel(f"#ifdef __X\nif (n) {{\n#endif\n{NEW}\n}}\n#endif"),
        in_kernel(f"if (n) {{\n{NEW}\n}}\n#else\nEND\n#endif", "#define END }"),
        f"OUTSIDE_NAMESPACE_BEGIN\n{in_kernel('')}}}\n",
    ],
)
def test_braces_that_may_balance(tree, source):
    assert single(tree, source).findings() == []


def in_host(test, head="int pick()", before=""):
    return f"{before}\n{head} {{\n{test}\nreturn 8;\n#else\nreturn 1;\n#endif\n}}\n"


@pytest.mark.parametrize(
    "source",
    [
        in_host(NEW),
        in_host("#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ >= 900)", "__host__ int pick()"),
        in_host("#if __CUDA_ARCH__ < 800", "template <int BLOCK> static inline int pick()"),
        in_host("#ifdef CLUSTERS", before=f"{NEW}\n#define CLUSTERS\n#endif"),
        in_host("#if FROM(900)", before="#define FROM(n) (__CUDA_ARCH__ >= n)"),
    ],
)
def test_host_code_cannot_test_the_chip(tree, source):
    assert summary(single(tree, source, "sm_90").findings()) == [("warning", RULE, "k.cu::pick")]


@pytest.mark.parametrize(
    "source",
    [
        in_host(NEW, "__host__ __device__ int pick()"),
        in_host(NEW, "LIBRARY_DEVICE int pick()"),
        in_host(NEW, "template <class T> __device__ Vec<T> pick()"),
        in_host(NEW, "constexpr int pick()"),
        in_host(NEW, "int Tile::pick()"),
        in_host(f"auto f = [] __device__ () {{\n{NEW}") + "}",
        in_host("#ifdef __CUDA_ARCH__"),
        in_host("#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 1000"),
        in_host("#if __CUDA_ARCH__ >= 1000"),
        in_host(
            "#ifdef OK",
            before="#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ > 800\n#define OK\n#endif",
        ),
        f"{NEW}\n{in_host('#if 1')}#endif\n",
    ],
)
def test_a_test_of_the_chip_that_works_as_written(tree, source):
    assert single(tree, source, "sm_90").findings() == []


def guarded(name="load_tile", test=NEW, otherwise=""):
    return f"{test}\n__device__ inline void {name}(int a) {{}}\n{otherwise}\n#endif\n"


@pytest.mark.parametrize(
    ("source", "severity"),
    [
        (in_kernel("load_tile(n);", guarded()), "error"),
        (
            in_kernel("ptx::load_tile(n);", f"#include <x.h>\nnamespace ptx {{\n{guarded()}}}"),
            "error",
        ),
        (guarded() + "__device__ inline void k() { load_tile(1); }", "error"),
        (
            in_kernel("load_tile(n);", f"{NEW}\n#define TMA\n#endif\n{guarded(test='#ifdef TMA')}"),
            "error",
        ),
        (in_kernel("load_tile(n);", f"#include <x.h>\n{guarded()}"), "warning"),
        (guarded() + "template <class T> __device__ void k(T a) { load_tile(a); }", "note"),
    ],
)
def test_a_callee_that_is_left_out(tree, source, severity):
    finding = only(single(tree, source))
    assert summary([finding]) == [(severity, RULE, "k.cu::k")]
    assert "`load_tile` is not defined" in finding["message"] and finding["related"]
    assert single(tree, source, "sm_90").findings() == []


@pytest.mark.parametrize(
    "source",
    [
        in_kernel(f"{NEW}\nload_tile(n);\n#endif", guarded()),
        in_kernel("load_tile(n);", guarded(otherwise="#else\n__device__ void load_tile(int);")),
        in_kernel("load_tile(n);", guarded(otherwise="#else\n#define load_tile(a)")),
        in_kernel("load_tile(n);", guarded(test="#ifdef SOME_OPTION")),
        in_kernel("other::load_tile(n); tile.load_tile(n);", guarded()),
        in_kernel("auto load_tile = [](int) {}; load_tile(n);", guarded()),
        in_kernel("atomicAdd(n);", guarded("atomicAdd", "#if __CUDA_ARCH__ < 600")),
    ],
)
def test_a_callee_that_may_be_there(tree, source):
    assert single(tree, source).findings() == []


def listed(test, code, otherwise="#else\nn = 0;"):
    return in_kernel(f"#if {test}\n{code}\n{otherwise}\n#endif")


RDNA3 = "#if defined(__gfx1100__) || defined(__gfx1101__)\n#define RDNA3\n#endif\n"


@pytest.mark.parametrize(
    ("arch", "source", "fate"),
    [
        ("gfx1031", listed("defined(__gfx906__) || defined(__gfx1030__)", DOT), "the fallback"),
        ("gfx908", listed("__gfx906__", DOT, ""), "no code"),
        ("gfx1102", RDNA3, "no `RDNA3`"),
        ("sm_121", listed("(__CUDA_ARCH__ == 1200)", "f();", "#else\n__trap();"), "a trap"),
        ("sm_103a", listed("defined(__CUDA_ARCH_FEAT_SM100_ALL)", "f();", ""), "no code"),
        ("sm_100", listed("__CUDA_ARCH__ == 900", 'asm("griddepcontrol.wait;");'), "the fallback"),
    ],
)
def test_a_list_that_leaves_out_a_chip(tree, arch, source, fate):
    finding = only(single(tree, source, arch))
    assert finding["severity"] == "warning" and finding["sites"][0]["label"].endswith(fate)


@pytest.mark.parametrize(
    ("arch", "source"),
    [
        ("gfx900", listed("defined(__gfx906__)", DOT)),
        ("gfx1031", listed("!defined(__gfx1031__)", DOT)),
        ("gfx1031", listed("defined(__gfx1030__) && defined(FAST)", DOT)),
        ("gfx1031", listed("defined(__gfx1030__)", DOT, "#elif defined(__GFX10__)\nf();")),
        ("gfx1030", RDNA3),
        ("gfx1102", RDNA3 + "#ifdef __gfx1102__\n#define SMALL\n#endif\n"),
        ("sm_100a", listed("__CUDA_ARCH__ == 900", WGMMA)),
        ("sm_100a", listed("__CUDA_ARCH__ == 900", "f();", "#else\n__trap();")),
        ("sm_103", listed("defined(__CUDA_ARCH_FEAT_SM100_ALL)", "f();", "")),
        ("sm_121", listed("__CUDA_ARCH__ == 1200", "n = 64;")),
    ],
)
def test_a_list_that_is_right_or_may_be(tree, arch, source):
    assert severities(single(tree, source, arch)) == []


@pytest.mark.parametrize(
    ("head", "guard", "expected"),
    [
        ("int pick()", "#if 1", ["error"]),
        ("int pick()", "#ifdef __CUDA_ARCH__", []),
        ("__device__ int pick()", "#if 1", []),
    ],
)
def test_the_chips_number_in_an_expression(tree, head, guard, expected):
    source = in_host(f"{guard}\nif (__CUDA_ARCH__ >= 900) return 4;", head)
    assert severities(single(tree, source)) == expected


def test_the_chips_number_in_an_expression_is_named(tree):
    (finding,) = single(tree, "int pick() { return __CUDA_ARCH__; }").findings()
    assert finding["message"] == "host code in pick uses `__CUDA_ARCH__`"


def test_host_code_under_an_undecided_condition_is_still_host_code(tree):
    host = "void f() {\n#if __CUDA_ARCH__ >= 800\nfast();\n#endif\n}\n"
    assert severities(single(tree, f"#if __OPTION__\n{host}#endif\n")) == ["warning"]
    assert severities(single(tree, f"#if __OPTION__\n__device__\n#endif\n{host}")) == []
