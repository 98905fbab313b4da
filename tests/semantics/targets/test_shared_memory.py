import pytest

from tests.semantics.targets.project import in_kernel, severities, single, summary

RULE = "unsupported-on-target"
TILE = "template <class T, int N> __device__ void tile() { __shared__ T a[N]; a[0]; }\n"
ARRAY = "__shared__ int a[N]; a[0];"


@pytest.mark.parametrize(
    "source",
    [
        in_kernel("__shared__ float a[12289]; use(a);"),
        in_kernel("__shared__ char a[49152], b; use(a, b);"),
        in_kernel(
            "__shared__ __align__(16) __nv_bfloat16 a[2][T][T + 8]; use(a);", "#define T 128"
        ),
        in_kernel(
            "constexpr int n2 = kN * 2;\n__shared__ int4 a[n2]; a[0];", "const int kN = 1 << 11;"
        ),
        in_kernel("alignas(16) __shared__ unsigned long long a[B]; a[0];", "enum { A, B = 7000 };"),
        in_kernel("__shared__ T a[4]; a[0];", "using E = half; struct T { E x[4096], y[4096]; };"),
        in_kernel("__shared__ Row a[13]; a[0];", "typedef float Row[1024];"),
        in_kernel("__shared__ char a[sizeof(double) * 7000]; __shared__ X b[Y]; use(a, b);"),
        in_kernel(
            "__shared__ int a[7000]; h(a);", "void h(int*) { __shared__ int b[7000]; b[0]; }"
        ),
        in_kernel("use(a);", "__shared__ float a[20000];"),
        in_kernel("tile<double, 7000>();", TILE),
        in_kernel(ARRAY.replace("N", "99999\x1f")),
        in_kernel(ARRAY.replace("N", "x::c::N"), "namespace x::c { const int N = 99999; }"),
        in_kernel(ARRAY.replace("N", "C::N"), "struct C { static constexpr int N{99999}; };"),
        in_kernel(ARRAY, "namespace c { const int N = int(99999); } using namespace c;"),
        in_kernel(ARRAY, "using E = float; const int N = 9999 * sizeof(E);"),
        in_kernel("__shared__ S a; a.x;", "typedef struct { int x[20000]; } S;"),
        in_kernel("__shared__ S a; a.x;", "struct S { int f(int i) { return 1; } int x[20000]; };"),
        TILE
        + "template <int M>"
        + in_kernel("tile<int, M * 2>();")
        + "void f() { k<1>; k<7000>; }",
        "template <int A, int B = 128>"
        + in_kernel("constexpr int C = A * B; __shared__ int a[C]; a[0];")
        + "template __global__ void k<128>(int);",
    ],
)
def test_shared_memory_over_the_limit(tree, source):
    assert summary(single(tree, source).findings()) == [("error", RULE, "k.cu::k")]


@pytest.mark.parametrize(
    "source",
    [
        in_kernel("__shared__ float a[12288]; use(a);"),
        in_kernel("tile<float, 7000>();", TILE),
        in_kernel("tile<Mystery, 99999>(); if constexpr (X) tile<int, 99999>();", TILE),
        in_kernel("extern __shared__ float a[]; use(a);"),
        in_kernel(ARRAY.replace("N", "c::N"), "const int N = 99999; struct c { enum { N = 8 }; };"),
        in_kernel(ARRAY.replace("N", "elsewhere::N"), "const int N = 99999;"),
        in_kernel(ARRAY, "namespace c { const int N = 99999; }"),
        in_kernel(ARRAY, "namespace c { const int N = 8; } const int N = 99999; namespace c {")
        + "}",
        in_kernel("__shared__ S a; a.x;", "struct S { int x; void f() { int big[20000]; } };"),
        in_kernel("__shared__ float a[20000]; use(data);"),
        in_kernel("", "__shared__ float a[20000];"),
        in_kernel("__shared__ U a; a.x;", "union U { int x[8000]; float y[8000]; };"),
        in_kernel("const int N = 8; __shared__ int a[N]; a[0];", "const int N = 99999;"),
        in_kernel("__shared__ int a[N]; a[0];", "void f() { const int N = 99999; }"),
        in_kernel("__shared__ int a[N]; a[0];", "const int N = 99999; template <int N>"),
        in_kernel(
            "__shared__ int a[N]; a[0];", "#if __X\n#define N 8\n#else\n#define N 99999\n#endif"
        ),
        in_kernel(
            "#if __X\n__shared__ int a[9000];\n#else\n__shared__ int a[9000];\n#endif\na[0];"
        ),
        in_kernel(
            "__shared__ int a[9000]; a[0];", "__global__ void j() { __shared__ int a[9000]; a; }"
        ),
    ],
)
def test_shared_memory_that_fits_or_is_unknown(tree, source):
    assert single(tree, source).findings() == []


@pytest.mark.parametrize(
    ("arch", "fits"), [("sm_90", False), ("sm_90a", True), ("gfx1151", False), ("gfx950", True)]
)
def test_the_limit_is_the_targets(tree, arch, fits):
    single(tree, in_kernel("__shared__ char a[80 * 1024]; use(a);"), arch)
    assert severities(tree) == ([] if fits else ["error"])


def test_a_namespace_that_is_opened_again_has_its_constants(tree):
    source = f'#include "sizes.h"\nnamespace c {{ {in_kernel(ARRAY)} }}'
    assert severities(single(tree, source, sizes="namespace c { const int N = 99999; }")) == [
        "error"
    ]
