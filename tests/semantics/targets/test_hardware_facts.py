"""Each verdict here is a real compiler's."""

import pytest

from tests.semantics.targets.project import FILL, in_kernel, severities, single

SDOT4 = "n = __builtin_amdgcn_sdot4(n, n, n, false);"
WMMA = "__builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c);"
MFMA = "__builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0);"
TO_CTA = "cp.async.bulk.tensor.2d.shared::cta.global.mbarrier::complete_tx::bytes"
FROM_CTA = "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group"


def asm(text):
    return f'asm volatile("{text}");'


@pytest.mark.parametrize(
    ("body", "lacking", "having"),
    [
        (asm("fence.release.sys;"), "sm_80", "sm_90"),
        (asm("mov.u32 %0, %%cluster_ctarank;"), "sm_89", "sm_90"),
        (asm("max.f32 %0, %1, %2, %3;"), "sm_90a", "sm_100"),
        (asm("cvt.f16.bf16 %0, %1;"), "sm_80", "sm_90"),
        (asm("shfl.down.b32 %0, %1, 1, 31;"), "sm_70", "sm_61"),
        (asm("dp4a.s32.s32 %0, %1, %2, %3;"), "sm_60", "sm_61"),
        (asm("v_mfma_f32_16x16x16f16 %0, %1, %2, %0"), "gfx1153", "gfx90a"),
        (asm("v_cvt_pk_fp8_f32_e64 %0, %1, %2"), "gfx90a", "gfx1250"),
        (asm("v_add_f32_dpp %0, %1, %1 row_bcast:15"), "gfx1030", "gfx942"),
        (asm("global_load_dwordx4 %0, %1, off sc1"), "gfx90a", "gfx942"),
        (SDOT4, "gfx900", "gfx906"),
        ("n = __reduce_add_sync(~0u, n);", "sm_75", "sm_80"),
        ("cudaGridDependencySynchronize();", "sm_89", "sm_90a"),
        ("cg::this_cluster().sync();", "sm_86", "sm_120"),
        ("__nv_bfloat16 a, b; __hfma(b, f(), f());", "sm_75", "sm_80"),
        ("using T = nv_bfloat162; const T* p; __hfma2(p[n], *p, x);", "sm_75", "sm_80"),
        ("nv_bfloat16* p; auto* q = p + n; const auto a = *q; __hfma(a, a, a);", "sm_75", "sm_80"),
        (asm("v_cvt_f32_f16_sdwa %0, %1"), "gfx1100", "gfx1030"),
        ("__hfma(__float2bfloat16(1), x, y);", "sm_75", "sm_80"),
        ("atomicAdd(reinterpret_cast<float4*>(out) + n, v);", "sm_89", "sm_90"),
        ("atomicAdd((float2*)&out[n], v);", "sm_89", "sm_90"),
        ("__shared__ double s[4][4]; atomicAdd(&s[n][0], 1);", "sm_52", "sm_60"),
        ("wmma::fragment<wmma::matrix_a, 16, 16, 16, nv_bfloat16, L> a;", "sm_75", "sm_80"),
    ],
)
def test_a_form_is_an_error_only_on_the_chip_that_lacks_it(tree, body, lacking, having):
    assert severities(single(tree, in_kernel(body), lacking)) == ["error"]
    assert single(tree, in_kernel(body), having).findings() == []


@pytest.mark.parametrize(
    ("arch", "source"),
    [
        ("sm_75", in_kernel(asm("fence.acq_rel.sys; max.f32 %0, %1, %2;"))),
        ("sm_75", in_kernel(asm("red.relaxed.gpu.global.add.s32 [%0], %1;"))),
        ("sm_75", in_kernel(asm("shfl.sync.down.b32 %0, %1, 1, 31" + '" REST "'))),
        ("sm_75", in_kernel(asm("leap.far %0; add.future.u32 %0, %1, %%future;"))),
        ("sm_80", in_kernel(asm("cvt.f32.bf16 %0, %1;"))),
        ("gfx942", in_kernel(asm("s_load_dword %0, %1, 0 glc\\n v_future %0"))),
        ("gfx1100", in_kernel(asm("v_mov_b32 %0, %[row_bcast] ; no row_bcast"))),
        ("sm_75", in_kernel("__half a; __hfma(a, a, a); __hfma(x, y, z);")),
        ("sm_75", in_kernel("__nv_bfloat16 a; { __half a; __hfma(a, a, a); }")),
        ("sm_75", in_kernel("__half a; { __nv_bfloat16 a; } __hfma(a, a, a);")),
        ("sm_75", in_kernel("__nv_bfloat16 a; { Vec<half> a; __hfma(a, a, a); }")),
        ("sm_75", in_kernel("__nv_bfloat16 a; { half b = f(1, 2), a; __hfma(a, a, a); }")),
        (
            "sm_75",
            in_kernel("auto a = f();" + "auto b = a; auto a = b;" * 400 + "__hfma(a, a, a);"),
        ),
        ("sm_75", in_kernel("float4* p; atomicAdd(&p->x, 1); atomicAdd((float*)p, p[0].y);")),
        ("sm_75", in_kernel("warp.__reduce_add_sync(1, n); own::__reduce_add_sync(1, n);")),
        ("sm_52", in_kernel("double* p; atomicAdd(p, 1);", "double atomicAdd(double*, double) {}")),
        ("sm_80", in_kernel("cg::cluster_group g;", "namespace cg { struct cluster_group {}; }")),
        ("sm_80", in_kernel("int this_cluster = 0; n = this_cluster;")),
        ("gfx900", f'__attribute__((target("dot1-insts"))) __device__ void f() {{ {SDOT4} }}'),
    ],
)
def test_what_only_looks_like_it_is_silent(tree, arch, source):
    assert single(tree, source, arch).findings() == []


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("__device__ inline void f(__nv_bfloat16 a) { __hfma(a, a, a); }", "error"),
        ("template <int N> __device__ void f(__nv_bfloat16 a) { __hfma(a, a, a); }", "note"),
        ("__device__ inline void f() { cudaGridDependencySynchronize(); }", "note"),
        ("__global__ void __cluster_dims__(2, 1, 1) f() {}", "error"),
        ("#if __X__\n__global__ void __cluster_dims__(2) f() {}\n#endif", "warning"),
    ],
)
def test_an_uncalled_function_fails_only_if_it_does_not_parse(tree, function, expected):
    (finding,) = single(tree, function, "sm_75").findings()
    assert (finding["severity"], finding["sites"][0]["symbol"]) == (expected, "f")


@pytest.mark.parametrize(
    "body",
    [
        "#if __has_builtin(NAME)\nUSE\n#else\nOTHER\n#endif",
        "#if defined(__has_builtin) && HAS(NAME)\nUSE\n#else\nOTHER\n#endif",
        "if (__builtin_amdgcn_is_invocable(NAME)) { USE } else { OTHER }",
        'if (__builtin_amdgcn_processor_is("gfx1100")) { USE } else { OTHER }',
        "#if defined(__gfx11__)\nUSE\n#elif defined(__gfx94__)\nOTHER\n#endif",
    ],
)
def test_amd_guards_are_decided(tree, body):
    head = "#include <ck/ck.hpp>\n#define HAS(x) __has_builtin(x)\n#define NAME " + WMMA[:-10]
    right = body.replace("USE", WMMA).replace("OTHER", MFMA)
    wrong = body.replace("USE", MFMA).replace("OTHER", WMMA)
    for arch in ("gfx1100", "gfx942"):
        assert single(tree, in_kernel(right, head), arch).findings() == []
        assert severities(single(tree, in_kernel(wrong, head), arch)) == ["error"]


@pytest.mark.parametrize(
    "body",
    [
        f"GUARD ? {WMMA[:-1]} : fallback();",
        f"if (!GUARD) return; n++; {WMMA}",
    ],
)
def test_a_guard_that_is_no_if_around_it_keeps_quiet(tree, body):
    guard = f"#define GUARD __builtin_amdgcn_is_invocable({WMMA[:-10]})"
    assert single(tree, in_kernel(body, guard), "gfx942").findings() == []
    assert severities(single(tree, in_kernel(body, "#define GUARD 1"), "gfx942")) == ["error"]


def test_has_builtin_admits_a_builtin_that_has_no_instruction(tree):
    name = "__builtin_amdgcn_mfma_i32_16x16x32_i8"
    source = in_kernel(f"#if __has_builtin({name})\n{name}(a, b, c, 0, 0, 0);\n#endif")
    found = [severities(single(tree, source, arch)) for arch in ("gfx906", "gfx90a", "gfx942")]
    assert found == [[], ["error"], []]


def test_a_family_macro_needs_a_header_that_can_define_it(tree):
    source = in_kernel(f"#ifndef __gfx11__\n{MFMA}\n#endif")
    assert severities(single(tree, source, "gfx1100")) == ["error"]


def test_has_builtin_of_another_builtin_is_undecided(tree):
    source = in_kernel(f"#if __has_builtin(__builtin_bit_cast)\n{MFMA}\n#endif")
    assert severities(single(tree, source, "gfx1100")) == ["warning"]


@pytest.mark.parametrize(
    ("source", "older", "newer"),
    [
        (in_kernel(asm(f"{TO_CTA} [%0], [%1, {{%2, %3}}], [%4];")), "12.6", "12.8"),
        (in_kernel("__nv_bfloat162 a; __hadd2(a, a);"), "12.1", "12.2"),
        ("using Packed = __nv_fp4x2_e2m1;", "12.6.3", "12.7"),
        ("#if CUDART_VERSION < 12040\n#error old\n#endif", "12.3", "12.4"),
        ("#if __CUDACC_VER_MAJOR__ < 13\n#error old\n#endif", "12.9", "14.0"),
        ("#ifndef __CUDA_ARCH_SPECIFIC__\n#error old\n#endif", "12.8", "12.9"),
    ],
)
def test_the_toolkit_decides(tree, source, older, newer):
    arch = "sm_75" if "hadd2" in source else "sm_90a"
    assert severities(single(tree, source, arch, f'toolkit = "{older}"')) == ["error"]
    assert single(tree, source, arch, f'toolkit = "{newer}"').findings() == []
    assert single(tree, source, arch).loud() == []


def test_the_toolkit_leaves_its_own_forms_alone(tree):
    source = in_kernel(asm(f"{FROM_CTA} [%0, {{%1, %2}}], [%3];"))
    assert single(tree, source, "sm_90a", 'toolkit = "12.0"').findings() == []


def test_rocm_gives_its_version_macros(tree):
    source = "#if HIP_VERSION < 60200000\n#error old\n#endif"
    assert severities(single(tree, source, "gfx942", 'toolkit = "6.1"')) == ["error"]
    assert single(tree, source, "gfx942", 'toolkit = "6.2"').findings() == []


@pytest.mark.parametrize(
    ("text", "arch", "keys", "hint"),
    [
        (TO_CTA, "sm_90", 'toolkit = "12.6"', "needs CUDA 12.8, and the target's toolkit is 12.6"),
        ("fence.release.sys", "sm_80", "", "CUDA 13.0 is the last release that accepts it"),
    ],
)
def test_the_finding_names_the_release_that_has_it(tree, text, arch, keys, hint):
    assert hint in single(tree, in_kernel(asm(f"{text};")), arch, keys).run("check").out


@pytest.mark.parametrize(
    ("arch", "toolkit", "complaint"),
    [
        ("sm_80", "12", 'expected a release such as "12.6", not "12"'),
        ("sm_120", "12.6", "CUDA 12.6 does not build for sm_120; 12.8 to"),
        ("sm_70", "13.0", "CUDA 13.0 does not build for sm_70; 11.8 to 12.9 do"),
    ],
)
def test_a_toolkit_that_cannot_be(tree, arch, toolkit, complaint):
    result = single(tree, FILL, arch, f'toolkit = "{toolkit}"').run("check")
    assert result.code == 2 and complaint in result.err + result.out


@pytest.mark.parametrize(
    ("body", "table"),
    [
        (asm("fence.release.sys;"), '[instruction.mine]\nmatch = ["fence"]\non.nvcc = ["sm_*"]'),
        ("__reduce_or_sync(1, n);", '[instruction.a]\nmatch = ["__reduce_*"]\non.nvcc = ["sm_75"]'),
        (asm("wgmma.fence.sync.aligned;"), "[instruction.wgmma]\nmatch = []"),
    ],
)
def test_a_table_overrules_the_compilers(tree, body, table):
    assert severities(single(tree, in_kernel(body), "sm_75")) == ["error"]
    assert single(tree, in_kernel(body), "sm_75", table).findings() == []
