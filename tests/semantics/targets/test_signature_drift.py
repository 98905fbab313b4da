import pytest

from tests.semantics.targets.project import LAYERED, TWO_TARGETS, linked, summary

RULE = "signature-drift"


def kernel(parameters, head='extern "C" __global__ void k'):
    return f"{head}({parameters}) {{}}\n"


def compare(tree, new, old):
    tree.write({"lockstep.toml": TWO_TARGETS, "new/k.cu": new, "old/k.cu": old + "// tuned\n"})
    return summary(tree.findings())


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("int n", "const int count"),
        ("float* x", "float* const __restrict__ y"),
        ("const float* x", "float const *x"),
        ("unsigned n", "std::uint32_t n"),
        ("unsigned long long n", "size_t"),
        ("float x[]", "float* x"),
        ("", "void"),
        ("int n = 4", "int /* rows, at most */ n"),
        ("const __grid_constant__ Map m", "Map"),
        ("const Map", "Map m"),
        ("__nv_bfloat16* x", "__hip_bfloat16* x"),
        ("Pair<int, 2> p, ns::T t", "Pair<int,2>, ns::T"),
        ("void (*f)(int, int)", "void (*g)(int, int)"),
    ],
)
def test_spelling_is_no_drift(tree, new, old):
    assert compare(tree, kernel(new), kernel(old)) == []


@pytest.mark.parametrize(
    ("new", "old", "severity", "sites"),
    [
        ("int m, int stride, int n", "int m, int n", "error", ["old"]),
        ("", "int n", "error", ["new"]),
        ("long long n", "int n", "error", ["new", "old"]),
        ("int n, float* x", "float* x, int n", "error", ["new", "old"]),
        ("index_t n", "int n", "warning", ["new", "old"]),
        ("half* x", "float* x", "warning", ["new", "old"]),
        ("const float* x", "float* x", "warning", ["new", "old"]),
    ],
)
def test_drift(tree, new, old, severity, sites):
    ((*kind, first), *_) = [
        (a, b, sorted(rest)) for a, b, *rest in compare(tree, kernel(new), kernel(old))
    ]
    assert (*kind, first) == (severity, RULE, [f"{site}/k.cu::k" for site in sites])


@pytest.mark.parametrize(
    ("new", "old", "expected"),
    [
        (("typedef unsigned u32;", "u32 n"), ("", "unsigned int n"), []),
        (("using A = half; using B = A;", "const B* x"), ("", "const __half* x"), []),
        (("namespace n { using P = float*; }", "const n::P x"), ("", "float* x"), []),
        (("using E = half;", "E* x"), ("using E = float;", "E* x"), []),
        (("using E = E;", "E x"), ("typedef E E;", "E x"), []),
        (("using E = half;", "E* x"), ("", "float* x"), ["warning"]),
        (("using I = long;", "I n"), ("using I = int;", "I n"), ["error"]),
    ],
)
def test_a_name_for_a_type_counts_as_that_type(tree, new, old, expected):
    found = compare(tree, *(before + kernel(parameters) for before, parameters in (new, old)))
    assert [severity for severity, *_ in found] == expected


@pytest.mark.parametrize(
    "old",
    [
        kernel("int n", "__global__ void __launch_bounds__((1 + 1) * 64, F(2))\nk"),
        kernel("int n", "__attribute__((used)) BOUNDS(2) __global__ void k"),
        "#define NAME k\n" + kernel("int n", "__global__ void NAME"),
        "#define J(a, b) a##b\n#define N(a) J(a, )\n" + kernel("int n", "__global__ void N(k)"),
        "#define MAKE(name, ...) __global__ void name(__VA_ARGS__) {}\nMAKE(k, int n)\n",
        kernel("int n\n#ifdef WIDE\n, int stride\n#endif\n"),
    ],
)
def test_kernels_are_found_however_they_are_written(tree, old):
    assert compare(tree, kernel("int n, int stride"), old) == [("error", RULE, "old/k.cu::k")]
    assert "`stride`" in tree.findings()[0]["message"]


@pytest.mark.parametrize(
    "old",
    [
        kernel("int n\n#ifdef __MYSTERY__\n, int a, int b\n#endif\n"),
        "namespace other {\n" + kernel("int n", "__global__ void k") + "}\n",
        kernel("int n", "__global__ void k") + kernel("int n, int m", "__global__ void k"),
        kernel("int n", "__device__ void k"),
        "__global__ void k(int n);\n",
    ],
)
def test_what_is_not_the_same_entry_point_is_not_compared(tree, old):
    assert compare(tree, kernel("int n, int stride"), old) == []


def test_one_file_can_drift_from_itself(tree):
    linked(tree, kernel("int n\n#if __CUDA_ARCH__ >= 900\n, int cluster\n#endif\n"))
    assert summary(tree.findings()) == [("error", RULE, "old/k.cu::k")]


def test_one_missed_port_is_one_finding(tree):
    both = kernel("int n, int ld") + kernel("float x, int ld", "__global__ void j")
    found = compare(tree, both, both.replace(", int ld", ""))
    assert found == [("error", RULE, "old/k.cu::j", "old/k.cu::k")]


def test_a_stale_shadow_does_not_hide_behind_a_stale_original(tree):
    files = {"common/k.cu": kernel("int n"), "models/a/k.cu": kernel("int m")}
    files |= {"models/b/k.cu": kernel("int n, int ld"), "models/c/build.toml": ""}
    tree.write({"lockstep.toml": LAYERED, **files})
    assert summary(tree.findings()) == [("error", RULE, "models/a/k.cu::k", "common/k.cu::k")]


def test_namesakes_in_other_modules_are_only_a_warning(tree):
    files = {"common/k.cu": kernel("int n"), "common/wide.cu": kernel("int n, int ld")}
    tree.write({"lockstep.toml": LAYERED, **files})
    assert summary(tree.findings()) == [("warning", RULE, "common/k.cu::k")]


def test_an_old_short_copy_does_not_hide_a_new_clash(tree):
    files = {"common/k.cu": kernel("int n, int ld"), "models/a/k.cu": kernel("int n")}
    tree.write({"lockstep.toml": LAYERED, "models/b/k.cu": kernel("int m, int ld"), **files})
    tree.commit().write({"models/b/k.cu": kernel("int m, long ld")})
    assert summary(tree.write({"models/c/build.toml": ""}).commit().loud("--base", "HEAD~")) == [
        ("error", RULE, "common/k.cu::k", "models/b/k.cu::k")
    ]


@pytest.mark.parametrize(("guessed", "expected"), [("other.cu", "error"), ("old/**", "warning")])
def test_a_copy_that_may_not_be_built_proves_no_clash(tree, guessed, expected):
    rules = f'{TWO_TARGETS}guessed = ["{guessed}"]\n'
    kernel = "__global__ void k({} n) {{}}\n".format
    tree.write({"lockstep.toml": rules, "new/k.cu": kernel("int"), "old/k.cu": kernel("float*")})
    assert [finding["severity"] for finding in tree.findings()] == [expected]
