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


POWER = "constexpr int power(int n) { int p = 1; while (p < n) { p *= 2; } return p; }"
SIZE = """template <class T, int M> constexpr int size(int rows) {
  if constexpr (std::is_same_v<T, float>) { return rows * M; } else return rows;
}"""
CONFIG = """template <class T, int M = 64> struct Config {
  static constexpr int kRow = M * sizeof(T);
  static constexpr int kAll = std::max(kRow, 8) * 100;
  T tile[M][100];
};"""


@pytest.mark.parametrize(
    ("declaration", "over", "under"),
    [
        ("int a[power(N)]", "8193", "8192"),
        ("int a[size<N, 128>(100)]", "float", "half"),
        ("char a[Config<float, N>::kAll]", "123", "122"),
        ("char a[Config<N>::kAll]", "double", "float"),
        ("Config<int, N> a", "123", "122"),
        ("char a[Chosen::kAll]", "123", "122"),
        ("char a[kBytes]", "49153", "49152"),
    ],
)
def test_sizes_from_constexpr_code(tree, declaration, over, under):
    names = "using Chosen = Config<int, N>; constexpr int kBytes = std::min(N, 99999);"
    for value, expected in ((over, ["error"]), (under, [])):
        before = f"#define N {value}\n{POWER}{SIZE}{CONFIG}{names}"
        assert (
            severities(single(tree, in_kernel(f"__shared__ {declaration}; a;", before))) == expected
        )


@pytest.mark.parametrize(
    "before",
    [
        "constexpr int f(int n) { return f(n); }",
        "constexpr int f(int n) { while (n) {} return 99999; }",
        "constexpr int f(int n) { shrink(n); return n; }",
        "constexpr int f(int n) { switch (n) { case 99999: return 1; } return n; }",
        "constexpr int f(int n) { return n; } constexpr int f(long n) { return 1; }",
        "constexpr bool f(int n) { return n; }",
        "struct S { static constexpr int f(int n) { return n; } };",
    ],
)
def test_constexpr_code_that_is_not_followed(tree, before):
    assert single(tree, in_kernel("__shared__ int a[f(99999)]; a;", before)).findings() == []


OPT_IN = "cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, n);"


def launching(host, body="extern __shared__ char a[]; a;", head=""):
    return f"{in_kernel(body)}struct Big {{ char x[70000]; }};\n{head} void run(int n) {{ {host} }}"


@pytest.mark.parametrize(
    "source",
    [
        launching(f"{OPT_IN} k<<<1, 1, 65537>>>(n);"),
        launching(f"{OPT_IN} size_t bytes = 70 << 10; k<<<1, dim3(1, 2), bytes, 0>>>(n);"),
        launching(f"{OPT_IN} auto f = k; f<<<1, 1, sizeof(Big) + 8>>>(n);"),
        launching(OPT_IN.replace("n);", "70000);")),
        launching(f"{OPT_IN} k<<<1, 1, N>>>(n);", head="template <int N>")
        + "void g() { run<70000>(1); }",
        launching(f"{OPT_IN} k<<<1, 1, 40000>>>(n);", "__shared__ char b[30000]; b;"),
    ],
)
def test_a_launch_that_asks_for_too_much(tree, source):
    (finding,) = single(tree, source, "sm_75").findings()
    assert summary([finding]) == [("warning", RULE, "k.cu::k")]
    assert finding["related"][0]["symbol"] == "run"
    assert single(tree, source, "sm_80").findings() == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (launching(f"{OPT_IN} k<<<1, 1, 65536>>>(n);"), []),
        (launching("k<<<1, 1, 49152>>>(n);"), []),
        (launching("k<<<1, 1, 49153>>>(n);"), ["warning"]),
        (launching("int bytes = 70000; if (n) bytes /= 2; k<<<1, 1, bytes>>>(n);"), []),
        (launching("k<<<1, 1, 140001 - sizeof(Big)>>>(n);"), []),
        (
            launching(
                "k<<<1, 1, 70000>>>(n);",
                "#if __CUDA_ARCH__ >= 800\nextern __shared__ int a[];\n#endif",
            ),
            [],
        ),
        (launching("if (prop.major >= 8) k<<<1, 1, 70000>>>(n);"), ["note"]),
    ],
)
def test_a_launch_at_the_edges(tree, source, expected):
    assert severities(single(tree, source, "sm_75")) == expected


SWITCH = """
constexpr int rows(int d) {
  switch (d) {
    case 1: case 2: return 20000;
    case 3: if (d) { break; }
    case 4: d += 1;
    default: return d * 3000;
  }
  return 1;
}
int rows(int d, int chip) { return 0; }
"""


@pytest.mark.parametrize(("value", "is_over"), [(1, 1), (2, 1), (3, 0), (4, 1), (0, 0), (9, 1)])
def test_a_size_from_a_switch_in_an_overloaded_function(tree, value, is_over):
    source = in_kernel(ARRAY.replace("N", f"rows({value})"), SWITCH)
    assert severities(single(tree, source)) == ["error"] * is_over
    ambiguous = source.replace("int chip", "int chip = 0")
    assert severities(single(tree, ambiguous)) == []


SKIPPING = "template <int N, bool SKIP>" + in_kernel(f"if (SKIP) {{ return; }} {ARRAY}")


@pytest.mark.parametrize(
    ("host", "is_over"),
    [
        ("void f() { k<20000, false>; }", True),
        ("void f() { k<20000, true>; k<1, false>; }", False),
        ("template __global__ void k<20000, false>(int);", True),
        ("extern template __global__ void k<20000, false>(int);", False),
        ("template <int M> void f(T* t) { if (t->n > M) k<M, false>; } G(f<20000>);", True),
        ("template <int M> void f(T* t) { if (on(M) && t->n) k<M, false>; } G(f<20000>);", False),
    ],
)
def test_only_instances_that_are_compiled_count(tree, host, is_over):
    assert severities(single(tree, SKIPPING + host)) == ["error"] * is_over


@pytest.mark.parametrize(("launchers", "expected"), [(4, ["error"]), (5, [])])
def test_arguments_are_followed_through_a_few_launchers(tree, launchers, expected):
    host = "template <int M> void f1() { k<M, false>; }\n"
    host += "".join(f"template <int M> void f{n + 1}() {{ f{n}<M>(); }}\n" for n in range(1, 6))
    source = SKIPPING + "".join(host.splitlines(True)[:launchers]) + f"G(f{launchers}<20000>);"
    assert severities(single(tree, source)) == expected


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("if (room() > 300000) run();", "note"),
        ("if (other() > 300000) run();", "warning"),
        ("if (room() > 300000) run(); } void g() { run();", "warning"),
    ],
)
def test_a_caller_may_ask_the_device_for_its_limit(tree, call, expected):
    source = in_kernel("extern __shared__ int a[]; a[0];") + (
        "int room() { return properties().sharedMemPerBlock; } int other() { return 1; }\n"
        f"void run() {{ k<<<1, 1, 300000>>>(1); }}\nvoid f() {{ {call} }}\n"
    )
    assert severities(single(tree, source)) == [expected]
