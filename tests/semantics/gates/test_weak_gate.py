import pytest

from tests.semantics.targets.project import WGMMA, summary

RULE = "ungated-kernel"
TARGETS = """
[target.ampere]
arch = "sm_80"
sources = ["gpu/*.cu"]
[target.hopper]
arch = "sm_90a"
sources = ["gpu/**/*.cu"]
"""
TRAP = f"#if __CUDA_ARCH__ >= 900\n{WGMMA}\n#else\n__trap();\n#endif"
QUERY = "int major, minor; cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);"
LAUNCH = "fast<<<1, 1>>>();"


def gpu(tree, host, body=TRAP, before=""):
    source = f"{before}\n__global__ void fast() {{\n{body}\n}}\n"
    source += f"void run(cudaDeviceProp prop, int cc) {{\n{host}\n}}\n"
    return tree.write({"lockstep.toml": TARGETS, "gpu/k.cu": source})


@pytest.mark.parametrize(
    ("host", "weak", "right"),
    [
        (f"if (prop.major >= N) {LAUNCH}", "8", "9"),
        (f"int sm = prop.major * 10 + prop.minor; if (sm < N) return; {LAUNCH}", "80", "86"),
        (f"{QUERY} if (major > N) {{ {LAUNCH} }} else {{ slow(); }}", "7", "8"),
        (f"if (cc >= N) {LAUNCH}", "80", "90"),
        (f"if (cc >= N) {LAUNCH}", "800", "900"),
        (f"TORCH_CHECK(prop.major >= N); {LAUNCH}", "8", "9"),
        (f"if (prop.major == N || prop.major == 9) {LAUNCH}", "8", "10"),
    ],
)
def test_a_gate_that_admits_a_chip_with_a_stub(tree, host, weak, right):
    (finding,) = gpu(tree, host.replace(" N", f" {weak}")).findings()
    assert summary([finding]) == [("error", RULE, "gpu/k.cu::run")]
    assert finding["target"] == "ampere" and len(finding["related"]) == 2
    assert gpu(tree, host.replace(" N", f" {right}")).findings() == []


@pytest.mark.parametrize(
    ("body", "before", "is_stub"),
    [
        (f"#if __CUDA_ARCH__ >= 900\n{WGMMA}\n#endif", "", True),
        ("multiply();", f"__device__ inline void multiply() {{\n{TRAP}\n}}", True),
        (f"#if __CUDA_ARCH__ >= 900\n{WGMMA}\n#endif\nwork();", "", False),
        (TRAP.replace("__trap();", "if (n) __trap(); work();"), "", False),
        (f"if (wide) {{\n{TRAP}\n}}", "", False),
    ],
)
def test_what_counts_as_a_stub(tree, body, before, is_stub):
    assert len(gpu(tree, f"if (prop.major >= 8) {LAUNCH}", body, before).findings()) == is_stub


@pytest.mark.parametrize(
    "host",
    [LAUNCH, f"if (prop.major >= 8 && outside(prop)) {LAUNCH}", f"if (driver.major >= 8) {LAUNCH}"],
)
def test_a_launch_that_shows_no_weak_gate(tree, host):
    assert gpu(tree, host).findings() == []


@pytest.mark.parametrize(("body", "major", "found"), [(WGMMA, 8, 1), (WGMMA, 9, 0), ("", 8, 0)])
def test_a_kernel_that_only_a_newer_target_builds(tree, body, major, found):
    kernel = f"__global__ void wide() {{ {body} }}\nvoid start_wide() {{\n  wide<<<1, 1>>>();\n}}\n"
    host = f"void pick(cudaDeviceProp p) {{ if (p.major >= {major}) start_wide(); }}\n"
    files = {"lockstep.toml": TARGETS, "gpu/a.cu": "", "gpu/new/k.cu": kernel, "host.cc": host}
    assert summary(tree.write(files).findings()) == [("error", RULE, "host.cc::pick")] * found


def test_a_caller_with_a_test_of_its_own_makes_it_a_warning(tree):
    gpu(tree, f"if (prop.major >= 8) {LAUNCH}")
    tree.write({"top.cc": "void top(cudaDeviceProp p) { if (p.major >= 9) run(p, 0); }"})
    assert summary(tree.findings()) == [("warning", RULE, "gpu/k.cu::run")]


RUST = """
mod wide {
    #[target_feature(enable = "NEEDS")]
    pub unsafe fn dot(a: f32) -> f32 { BODY }
}
mod plain { pub fn dot(a: f32) -> f32 { a } }
fn has_avx2() -> bool { is_x86_feature_detected!("avx2") }
pub fn run(a: f32) -> f32 {
    if TEST { return unsafe { wide::dot(a) }; }
    plain::dot(a)
}
"""
C = """
__attribute__((target("NEEDS"))) static float dot(float a) { return BODY; }
static bool has_avx2(void) { return __builtin_cpu_supports("avx2"); }
kernel run(void) {
    if (TEST) return dot;
    return plain;
}
"""


@pytest.mark.parametrize("suffix", ["rs", "c"])
@pytest.mark.parametrize(
    ("test", "needs", "body", "missing"),
    [
        ('HAS("avx2")', "avx2,fma", "a", "fma"),
        ("has_avx2()", "avx2,fma", "a", "fma"),
        ('HAS("avx")', "avx", "_mm256_add_epi32(a, a)", "avx2"),
        ('HAS("avx512f")', "avx512f,avx512bw", "a", "avx512bw"),
        ('HAS("avx2") || HAS("fma")', "avx2", "a", "avx2"),
        ('HAS("avx2") && HAS("fma")', "avx2,fma", "a", None),
        ('HAS("avx512f")', "avx2,fma,sse4.1", "a", None),
        ('HAS("avx2") && outside()', "avx2,fma", "a", None),
    ],
)
def test_cpu_features(tree, suffix, test, needs, body, missing):
    text, asks = (
        (RUST, "is_x86_feature_detected!") if suffix == "rs" else (C, "__builtin_cpu_supports")
    )
    text = (
        text.replace("TEST", test.replace("HAS", asks))
        .replace("NEEDS", needs)
        .replace("BODY", body)
    )
    found = tree.write(
        {"lockstep.toml": '[host]\nsources = ["src/*"]', f"src/a.{suffix}": text}
    ).findings()
    assert summary(found) == [("error", RULE, f"src/a.{suffix}::run")] * bool(missing)
    assert all(f"a CPU without {missing}," in finding["message"] for finding in found)


def test_a_gate_in_a_guessed_source_is_a_warning(tree):
    gpu(tree, f"if (prop.major >= 8) {LAUNCH}")
    tree.edit("lockstep.toml", 'arch = "sm_80"', 'arch = "sm_80"\nguessed = ["gpu/k.cu"]')
    assert summary(tree.findings()) == [("warning", RULE, "gpu/k.cu::run")]
