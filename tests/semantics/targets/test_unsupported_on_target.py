import pytest

from tests.semantics.targets.project import (
    FILL,
    WGMMA,
    in_kernel,
    linked,
    severities,
    single,
    summary,
)

RULE = "unsupported-on-target"
KERNEL = f"__global__ void k() {{ {WGMMA} }}\n"
HELPER = f"__device__ inline void h() {{ {WGMMA} }}\n"
IDLE = "__device__ inline void h() {}\n"
SPECIAL = "template <> " + HELPER.replace("h()", "h<4>()")
PICK = f"template <int N> __device__ void pick() {{ if constexpr (N == 16) {{ {WGMMA} }} }}\n"
FP8_MMA = "mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32"
BF16_MMA = "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32"


@pytest.mark.parametrize(
    ("source", "symbol"),
    [
        (KERNEL, "k"),
        (in_kernel("h();", HELPER), "h"),
        (in_kernel("g<1>();", HELPER + "template <int N> __device__ void g() { h(); }"), "h"),
        (
            in_kernel(
                "Op::h();", f"struct Op {{ static {HELPER} }}; struct No {{ void h() {{}} }};"
            ),
            "h",
        ),
        (in_kernel("FENCE();", f"#define FENCE() do {{ \\\n {WGMMA} \\\n}} while (0)"), "k"),
        (in_kernel("A;", f"#define B(x) x\n#define A B({WGMMA})"), "k"),
        (in_kernel("I(wgmma);", '#define I(op) asm(#op ".fence.sync.aligned;")'), "k"),
        (in_kernel('asm(OP ".fence;");', '#define OP "wgmma"'), "k"),
        (in_kernel('__asm__ __volatile__("{\\n\\t.reg .pred p;\\n\\t@!p wgmma.fence;\\n}");'), "k"),
        (in_kernel('asm("{ L: wg" /* : */ "mma.fence; }" ::: "memory");'), "k"),
        (in_kernel('asm(R"(\nwgmma.fence;\n)");'), "k"),
        (in_kernel(f"if (n > 3) {{ {WGMMA} }}"), "k"),
        (in_kernel(f"if constexpr (__CUDA_ARCH__ >= 900) {{}} else {{ {WGMMA} }}"), "k"),
        (in_kernel(f"auto f = [&] {{ {WGMMA} }}; f();"), "k"),
        (f"#if __CUDA_ARCH__ >= 800\n{KERNEL}#endif\n", "k"),
        (f"#if defined(__CUDA_ARCH__) || __MYSTERY__\n{KERNEL}#endif\n", "k"),
        (f'namespace a {{ extern "C" {{ {KERNEL} }} }}', "k"),
        (f"template <int N> {KERNEL} void run() {{ k<1><<<1, 1>>>(); }}", "k"),
        (KERNEL.replace("__global__", "LIBRARY_GLOBAL"), "k"),
        (in_kernel("h();", HELPER + "__device__ inline void h(int) {}"), "h"),
        (in_kernel("a::h();", f"namespace a {{ {HELPER} }} namespace b {{ {IDLE} }}"), "h"),
        (in_kernel("h<2 + 2>();", f"template <int N> {IDLE} {SPECIAL}"), "h"),
        (in_kernel("h<8>();", f"template <int N> {HELPER} template <> void h<4>() {{}}"), "h"),
        (in_kernel("pick<16>();", PICK), "pick"),
        (in_kernel("g<8>();", PICK + "template <int M> void g() { pick<M * 2>(); }"), "pick"),
        (f"{PICK} template <int M> {in_kernel('pick<M>();')} void f() {{ k<1>; k<16>; }}", "pick"),
        (in_kernel("P p; p.h();", f"struct P {{ void h(); }}; void P::h() {{ {WGMMA} }}"), "h"),
    ],
)
def test_a_live_instruction_is_an_error(tree, source, symbol):
    assert summary(single(tree, source).findings()) == [("error", RULE, f"k.cu::{symbol}")]


@pytest.mark.parametrize(
    "source",
    [
        in_kernel(f"// {WGMMA}\n/* {WGMMA} */"),
        in_kernel('printf("asm(wgmma.fence;)");'),
        in_kernel('asm("// wgmma.fence;\\n mov.b32 %0, 1;" : "=r"(n));'),
        in_kernel("", f"#define UNUSED {WGMMA}"),
        in_kernel("F;", f"#define F {WGMMA}\n#undef F\n#define F"),
        in_kernel(f"#if __CUDA_ARCH__ >= 900\n{WGMMA}\n#endif"),
        in_kernel(f"#if __CUDA_ARCH__ < 900\n#elif 1\n{WGMMA}\n#else\n{WGMMA}\n#endif"),
        in_kernel(f"#ifdef __CUDA_ARCH_FEAT_SM90_ALL\n{WGMMA}\n#endif"),
        in_kernel(f"#if defined(__HIPCC__) && __MYSTERY__\n{WGMMA}\n#endif"),
        in_kernel(f"#if HAS(9)\n{WGMMA}\n#endif", "#define HAS(n) (__CUDA_ARCH__ >= n##00)"),
        in_kernel(f"#ifdef USE_WGMMA\n{WGMMA}\n#endif", "#include <cuda_fp16.h>\n#include <array>"),
        in_kernel(f"if (__CUDA_ARCH__ >= 900) {WGMMA}"),
        in_kernel(f"if constexpr (kNew) {{ {WGMMA} }}", "constexpr bool kNew = false;"),
        f"#include <x.h>\n#if __CUDA_ARCH__ > 800\n#define NEW\n#endif\n#if NEW\n{KERNEL}#endif",
        in_kernel(f"#if __CUDA_ARCH_HAS_FEATURE__(SM90_ALL)\n{WGMMA}\n#endif"),
        in_kernel(f"if (false) {WGMMA}"),
        in_kernel('my_asm("wgmma.fence;");'),
    ],
)
def test_code_that_is_not_compiled_is_silent(tree, source):
    assert single(tree, source).findings() == []


@pytest.mark.parametrize(
    ("source", "severity"),
    [
        (f"#if __CUDACC_VER_MAJOR__ >= 12\n{KERNEL}#endif\n", "warning"),
        (f"#if CUDART_VERSION < 12000\n#else\n{KERNEL}#endif\n", "warning"),
        (f"#include <other/config.h>\n#ifdef OTHER_HOPPER\n{KERNEL}#endif\n", "warning"),
        (f"#ifdef __MYSTERY__\n#define NEW\n#endif\n#ifndef NEW\n{KERNEL}#endif\n", "warning"),
        (in_kernel("#ifdef __MYSTERY__\nh();\n#endif", HELPER), "warning"),
        (HELPER.replace("inline", ""), "warning"),
        (HELPER + FILL, "note"),
        (in_kernel("#if __CUDA_ARCH__ >= 900\nh();\n#endif", HELPER), "note"),
        (f"template <int N> {KERNEL}", "note"),
        (
            in_kernel("g<0>();", HELPER + "template <int N> void g() { if constexpr (N) h(); }"),
            "note",
        ),
        (in_kernel("h(1);", HELPER + "__device__ inline void h(int) {}"), "note"),
        (in_kernel("other::h();", HELPER), "note"),
        (in_kernel("thing.h();", HELPER), "note"),
        (in_kernel("b::h();", f"namespace a {{ {HELPER} }} namespace b {{ {IDLE} }}"), "note"),
        (in_kernel("h<8>();", f"template <int N> {IDLE} {SPECIAL}"), "note"),
        (
            in_kernel("h<W>();", f"template <class T> {HELPER} template <> void h<int>() {{}}"),
            "note",
        ),
        (
            in_kernel("h(n < 2, n > 0);", HELPER.replace("h()", "h(int)") + "void h(int, int) {}"),
            "note",
        ),
        (in_kernel("pick<8>(); pick<Unknown>();", PICK), "note"),
        (
            in_kernel("g<1>();", PICK + "template <int M> void g() { g<M + 16>(); pick<M>(); }"),
            "note",
        ),
        (in_kernel(f"NV_IF_TARGET(NV_PROVIDES_SM_90, ({WGMMA}))"), "note"),
        ("#if CUDART_VERSION < 11000\n#error too old\n#endif\n", "note"),
    ],
)
def test_what_is_not_certain_is_quieter(tree, source, severity):
    assert severities(single(tree, source)) == [severity]


@pytest.mark.parametrize(
    ("arch", "compiler", "instruction", "is_supported"),
    [
        ("sm_86", "nvcc", FP8_MMA, False),
        ("sm_89", "nvcc", FP8_MMA, True),
        ("sm_75", "nvcc", BF16_MMA, False),
        ("sm_120", "nvcc", "cvt.rn.satfinite.e2m1x2.f32", False),
        ("sm_120f", "nvcc", "cvt.rn.satfinite.e2m1x2.f32", True),
        ("sm_100a", "nvcc", "wgmma.fence.sync.aligned", False),
        ("sm_121a", "nvcc", "tcgen05.fence::before_thread_sync", False),
        ("sm_90a", "nvcc", "s_waitcnt", False),
        ("gfx1151", "scale", BF16_MMA, True),
        ("gfx1151", "scale", FP8_MMA, False),
        ("gfx1151", "scale", "cvt.rn.f16x2.e4m3x2", False),
        ("gfx1151", "hip", BF16_MMA, False),
        ("gfx942", "hipcc", "s_waitcnt", True),
    ],
)
def test_support_depends_on_compiler_and_operand_type(
    tree, arch, compiler, instruction, is_supported
):
    single(tree, in_kernel(f'asm("{instruction} %0;");'), arch, f'compiler = "{compiler}"')
    assert severities(tree) == ([] if is_supported else ["error"])


@pytest.mark.parametrize(("arch", "expected"), [("gfx942", []), ("gfx1100", ["error"])])
def test_builtins_are_instructions_too(tree, arch, expected):
    single(tree, in_kernel("__builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0);"), arch)
    assert severities(tree) == expected


@pytest.mark.parametrize(("constraint", "severity"), [("f", "error"), ("r", "note")])
def test_hip_rejects_ptx_constraints_in_unused_functions(tree, constraint, severity):
    unused = f'__device__ inline void h(float x) {{ asm("abs.f32 %0, %0;" : "+{constraint}"(x)); }}'
    assert severities(single(tree, unused, "gfx942")) == [severity]


def test_a_header_among_the_sources_is_there_for_its_templates(tree):
    single(tree, "").edit("lockstep.toml", "*.cu", "*.cuh")
    assert severities(tree.write({"k.cuh": f"template <int N> {KERNEL}"})) == ["warning"]


def test_a_live_error_directive(tree):
    linked(tree, b"\n#if __CUDA_ARCH__ < 900\n#error needs Hopper\n#endif\n")
    (finding,) = tree.findings()
    assert summary([finding]) == [("error", RULE, "old/k.cu")]
    assert finding["sites"][0]["line"] == 3 and "needs Hopper" in finding["message"]


def test_one_finding_lists_every_targets_path(tree):
    linked(tree, KERNEL).link("older/k.cu", "../old/k.cu")
    older = '[target.older]\narch = "sm_75"\nsources = ["older/*.cu"]\n'
    tree.write({"lockstep.toml": tree.read("lockstep.toml") + older})
    assert summary(tree.findings()) == [("error", RULE, "old/k.cu::k", "older/k.cu::k")]


def test_lines_survive_comments_continuations_and_macro_calls(tree):
    source = "/* a\nb */ #define F(a, b) \\\n a /* c\nd */ b\n"
    source += f"__global__ void k() {{ F(1,\n2);\n/*\n*/ F({WGMMA},\n); }}"
    (finding,) = single(tree, source).findings()
    assert [place["line"] for place in (*finding["sites"], *finding["related"])] == [8, 2]


def test_a_header_beside_the_link_is_the_one_that_counts(tree):
    linked(tree, '#include "h.cuh"\n' + in_kernel("h();"))
    tree.write({"new/h.cuh": HELPER, "old/h.cuh": "__device__ inline void h() {}"})
    assert tree.findings() == []
    tree.write({"old/h.cuh": None}).link("old/h.cuh", "../new/h.cuh")
    assert summary(tree.findings()) == [("error", RULE, "old/h.cuh::h")]


def test_pointing_a_link_elsewhere_rechecks_its_target(tree):
    linked(tree).write({"new/wide.cu": KERNEL}).commit()
    assert tree.findings() == []
    tree.write({"old/k.cu": None}).link("old/k.cu", "../new/wide.cu")
    assert summary(tree.loud("--base", "HEAD")) == [("error", RULE, "old/k.cu::k")]


def test_a_new_use_in_a_file_with_an_old_one_is_new(tree):
    linked(tree, KERNEL).commit().write({"new/k.cu": "\n// moved\n" + KERNEL})
    assert tree.loud("--base", "HEAD") == []
    tree.write({"new/k.cu": KERNEL + KERNEL.replace("k()", "j()")})
    assert len(tree.loud("--base", "HEAD")) == 1


def test_links_are_read_from_the_git_mode_where_there_are_none(tree):
    linked(tree, KERNEL).commit().git("config", "core.symlinks", "false")
    tree.write({"old/k.cu": None}).write({"old/k.cu": b"../new/k.cu"})
    assert summary(tree.findings()) == [("error", RULE, "old/k.cu::k")]


def test_the_unguarded_call_is_shown_with_the_helper(tree):
    safe = "__global__ void safe() {\n#if __CUDA_ARCH__ >= 900\nh();\n#endif\n}"
    (finding,) = single(tree, in_kernel("h();", HELPER + safe)).findings()
    assert [(site["symbol"], site["line"]) for site in finding["related"]] == [("k", 8)]


def test_relocatable_code_keeps_a_function_that_nothing_calls(tree):
    single(tree, HELPER.replace("inline", ""), keys='defines = ["__CUDACC_RDC__"]')
    assert severities(tree) == ["error"]


OVERLOADS = HELPER.replace("h()", "h(half a)") + "__device__ inline void h(float a) {}\n"
RELAY = "template <class T> __device__ void relay(const T* from) { h(from[0]); }\n"
BY_TYPE = (
    f"template <class T> __device__ void h() {{ if constexpr (std::is_same_v<T, half>) {WGMMA} }}"
)
LAUNCHED = """template <class T> __global__ void k(T* a) { h(*a); }
template <class T> void start(T* a) { k<T><<<1, 1>>>(a); }
template void start<TYPE>(TYPE*);"""


@pytest.mark.parametrize(
    "source",
    [
        in_kernel("TYPE x; h(x);", OVERLOADS),
        in_kernel("using E = TYPE; E* p; relay(p);", OVERLOADS + RELAY),
        in_kernel("h<TYPE>();", BY_TYPE),
        in_kernel("h<TYPE>();", f"template <class T> {HELPER} template <> void h<float>() {{}}"),
        OVERLOADS + LAUNCHED,
    ],
)
def test_types_tell_which_function_is_called(tree, source):
    assert severities(single(tree, source.replace("TYPE", "__half"))) == ["error"]
    assert severities(single(tree, source.replace("TYPE", "float"))) == ["note"]
    assert severities(single(tree, source.replace("TYPE", "Mystery"))) == ["note"]


@pytest.mark.parametrize(("test", "severity"), [("== 800", "warning"), (">= 800", "note")])
def test_a_guard_that_lists_the_chip_is_wrong_whoever_calls_it(tree, test, severity):
    assert severities(single(tree, f"#if __CUDA_ARCH__ {test}\n{HELPER}#endif\n")) == [severity]


@pytest.mark.parametrize(("arch", "severity"), [("sm_90a", "warning"), ("sm_80", "note")])
def test_a_listed_header_must_suit_the_toolkit(tree, arch, severity):
    form = "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1], 16, [%2];"
    single(tree, "", arch, 'toolkit = "12.6"').edit("lockstep.toml", "*.cu", "*.cuh")
    assert severities(tree.write({"k.cuh": HELPER.replace(WGMMA, f'asm("{form}");')})) == [severity]


@pytest.mark.parametrize(
    ("arch", "condition", "keys", "expected"),
    [
        ("sm_80", "CUDA_VERSION >= 9000", "", ["error"]),
        ("sm_80", "CUDA_VERSION >= 9010", "", ["warning"]),
        ("sm_80", "CUDA_VERSION >= 9000", 'unknown = ["CUDA_VERSION"]', ["warning"]),
        ("sm_120", "CUDART_VERSION >= 12080", "", ["error"]),
        ("sm_120", "CUDART_VERSION >= 12090", "", ["warning"]),
        ("sm_120", "CUDART_VERSION == 13000", "", ["warning"]),
        ("sm_120", "CUDART_VERSION >= 20000", "", ["warning"]),
        ("sm_120", "__CUDACC_VER_MAJOR__ < 12", "", []),
    ],
)
def test_a_version_is_decided_if_all_toolkits_for_the_chip_agree(
    tree, arch, condition, keys, expected
):
    assert severities(single(tree, f"#if {condition}\n{KERNEL}#endif\n", arch, keys)) == expected
