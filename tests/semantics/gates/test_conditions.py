"""Whether `narrow` can be reached on the red target, in each way of writing a gate."""

import pytest

from tests.semantics.gates.hosts import OPT_IN, host, verdict

REACHED = [
    ('cu',
     '#define OK 0\n'
     '#ifdef RED_GPU\n'
     '#undef OK\n'
     '#define OK 1\n'
     '#endif\n'
     '---\n'
     'if (on && OK) narrow(gpu);'),
    ('cu',
     'template <bool Ok> bool pick(int n) { return Ok && n < 4; }\n'
     '---\n'
     'if (pick<(WAVE == 32)>(n)) narrow(gpu);'),
    ('rs',
     '(on && cfg!(red_gpu)).then(|| narrow(gpu));'),
    ("py", "if on: getattr(gpu.lib, 'dot_narrow')(n)"),
    ("py", "if on: return gpu.kernel('dot_narrow')"),
    ("py", "if on: gpu.launch(kernel='dot_narrow')"),
    ("py", "if on: torch.ops.lib.dot_narrow(n)"),
    ("rs", 'if on { gpu.kernel("m", "dot_narrow")?.grid(1).arg(n).launch()?; }'),
    ("rs", "if on { launch!(module.dot_narrow<<<1, 8, 0, s>>>(a))?; }"),
    ("rs", "if on { narrow(gpu) }"),
    ("rs", "if on || !cfg!(red_gpu) { narrow(gpu) }"),
    ("rs", 'if cfg!(red_gpu) { eprintln!("red"); } if on { narrow(gpu) }'),
    ("rs", "if cfg!(red_gpu) && n > 8 { return; } narrow(gpu);"),
    ("rs", 'if cfg!(feature = "other") { narrow(gpu) }'),
    ("rs", "if cfg!(any(red_gpu, green_gpu)) { narrow(gpu) }"),
    ("rs", "let mut go = !cfg!(red_gpu); if on { go = true; } if go { narrow(gpu) }"),
    ("rs", "let go = on; { let go = false; drop(go); } if go { narrow(gpu) }"),
    ("rs", "let mut go = false; for r in gpu.rows { if go { narrow(gpu) } go = r > 1; }"),
    ("rs", "let mut i = 0; while i < n { if i == 70 { narrow(gpu) } i += 1; }"),
    ("rs", "match n { 0 if !cfg!(red_gpu) => (), 0..=4 => narrow(gpu), _ => () }"),
    ("rs", "debug_assert!(!cfg!(red_gpu)); if on { narrow(gpu) }"),
    ("rs", "gpu.sync()?; if gpu.rows.len() % 4 == 0 { narrow(gpu) }"),
    ("rs", "if on || vendor::probe() { narrow(gpu) }"),
    ("rs", "gpu.rows.iter().for_each(|r| if *r > 1 { narrow(gpu) });"),
    ("rs", "let run = if on { narrow } else { wide }; run(gpu);"),
    ("rs", 'gpu.launch(if on { "dot_narrow" } else { "dot_wide" }, 8);'),
    ("rs", 'let k = match n { 1 => "dot_narrow", _ => "dot_wide" }; gpu.launch(k, 8);'),
    ("rs", 'const K: &str = "dot_narrow";\n---\nif on { gpu.launch(K, 8) }'),
    ("rs", 'let k = gpu.kernel("dot_narrow")?; if on { k.launch(8) }'),
    ("rs", "fn ok(a: bool, red: bool) -> bool { a && !red }\n---\n"
           "if ok(cfg!(red_gpu), on) { narrow(gpu) }"),
    ("rs", "fn f() -> Result<Option<u8>> { Ok(None) }\n---\nif f()?.is_none() { narrow(gpu) }"),
    ("rs", "macro_rules! when { ($c:expr, $e:expr) => { if $c { $e } }; }\n---\n"
           "when!(on, narrow(gpu));"),
    ("rs", "static GO: AtomicBool = AtomicBool::new(false);\n---\n"
           "if GO.load(Relaxed) { narrow(gpu) }"),
    ("rs", 'fn pick(a: bool) -> &\'static str { if a { "dot_narrow" } else { "dot_wide" } }\n'
           "---\ngpu.launch(pick(on), 8);"),
    ("py", "if on or not red_gpu: narrow(gpu)"),
    ("py", "if red_gpu: print('red')\nif 0 < n <= 4: narrow(gpu)"),
    ("py", "if red_gpu and n > 8: raise ValueError\nnarrow(gpu)"),
    ("py", "on and narrow(gpu)"),
    ("py", "(narrow if on else wide)(gpu)"),
    ("py", "try:\n    wide(gpu)\nexcept RuntimeError:\n    narrow(gpu)"),
    ("py", "try:\n    assert not red_gpu\nexcept AssertionError:\n    pass\nif on: narrow(gpu)"),
    ("py", "KERNELS = {'a': narrow, 'b': wide}\n---\nKERNELS[n](gpu)"),
    ("py", "if gpu.x.shape[-1] % 4 == 0 and gpu.x.is_contiguous(): dot_narrow[(n,)](gpu)"),
    ("py", "GO = False\ndef enable():\n    global GO\n    GO = True\n---\nif GO: narrow(gpu)"),
    ("py", "def ok(a, red=False): return a and not red\n---\nif ok(on): narrow(gpu)"),
    ("py", "if gpu.dtype == torch.float16: narrow(gpu)"),
    ("py", "[narrow(g) for g in gpu.all if on]"),
    ("cu", "if (on) narrow(gpu);"),
    ("cu", "#ifdef RED_GPU\nconst bool go = on;\n#else\nconst bool go = true;\n#endif\n"
           "if (go) dot_narrow<<<1, 8>>>(gpu.out);"),
    ("cu", "#ifdef FAST\nnarrow(gpu);\n#endif"),
    ("cu", "#if WAVE == 32\nnarrow(gpu);\n#endif"),
    ("cu", "#ifndef __CUDA_ARCH__\nif (on) narrow(gpu);\n#endif"),
    ("cu", "switch (n) { case 1: if (RED_GPU) puts(\"red\"); case 2: if (n == 1) narrow(gpu); }"),
    ("cu", "if (on) cudaLaunchKernel((void*)dot_narrow, 1, 8, args);"),
    ("cu", "auto k = on ? dot_narrow<float> : dot_wide<float>; k<<<1, 8>>>(gpu.out);"),
    ("cu", "#define GO(k) k<<<1, 8>>>(gpu.out)\n---\nif (on) GO(dot_narrow);"),
    ("cu", "#define GO() dot_narrow<<<1, 8>>>(gpu.out)\n---\nif (on) GO();"),
    ("cu", "DISPATCH(gpu.type, [&] { if (on) narrow(gpu); });"),
    ("cu", "CUDA_CHECK(cudaSetDevice(0)); if (gpu.rows.size() < 4) narrow(gpu);"),
    ("cu", "#define GPU_CHECK(x) do { if ((x) != 0) abort(); } while (0)\n---\n"
           "GPU_CHECK(setup()); if (on) narrow(gpu);"),
    ("cu", "static bool go = false;\nvoid enable() { go = true; }\n---\nif (go) narrow(gpu);"),
    ("cu", "if (on) goto fast; return;\nfast: narrow(gpu);"),
    ("cu",
     'CUfunction f; cuModuleGetFunction(&f, gpu.m, "dot_narrow"); if (on) cuLaunchKernel(f);'),
]  # fmt: skip

GATED = [
    ('cu',
     '#define OK 1\n'
     '#ifdef RED_GPU\n'
     '#undef OK\n'
     '#define OK 0\n'
     '#endif\n'
     '---\n'
     'if (on && OK) narrow(gpu);'),
    ('cu',
     '#define OK 1\n'
     '#ifdef RED_GPU\n'
     '#undef OK\n'
     '#endif\n'
     '---\n'
     '#ifdef OK\n'
     'if (on) narrow(gpu);\n'
     '#endif'),
    ('cu',
     'template <bool Ok> bool pick(int n) { return Ok && n < 4; }\n'
     '---\n'
     'if (pick<(WAVE == 64)>(n)) narrow(gpu);'),
    ('rs',
     '(on && !cfg!(red_gpu)).then(|| narrow(gpu));'),
    ('cu',
     '_(1);\n'
     'if (WAVE > 32) narrow(gpu);\n'
     'A._();'),
    ("rs", "if on && !cfg!(red_gpu) { narrow(gpu) }"),
    ("rs", "if cfg!(green_gpu) { narrow(gpu) }"),
    ("rs", 'if cfg!(not(feature = "red")) { narrow(gpu) }'),
    ("rs", "if cfg!(all(unix, not(any(red_gpu, x)),)) { narrow(gpu) }"),
    ("rs", "#[cfg(not(red_gpu))]\nif on { narrow(gpu) }"),
    ("rs", "#[cfg(red_gpu)]\nreturn;\nif on { narrow(gpu) }"),
    ("rs", "#[cfg(red_gpu)] let go = false; #[cfg(not(red_gpu))] let go = on;\n"
           "if go { narrow(gpu) }"),
    ("rs", "#[cfg(not(red_gpu))] let go = on; #[cfg(red_gpu)] let go = false;\n"
           "if go { narrow(gpu) }"),
    ("rs", "if cfg!(red_gpu) { wide(gpu) } else if on { narrow(gpu) }"),
    ("rs", "if cfg!(red_gpu) { return wide(gpu); } if on { narrow(gpu) }"),
    ("rs", 'if on && cfg!(red_gpu) { anyhow::bail!("no"); } if on { narrow(gpu) }'),
    ("rs", 'ensure!(!cfg!(red_gpu), "no"); narrow(gpu);'),
    ("rs", 'assert!(!cfg!(red_gpu), "no"); if on { narrow(gpu) }'),
    ("rs", "match (on, cfg!(red_gpu)) { (true, false) => narrow(gpu), _ => wide(gpu) }"),
    ("rs", "match n { _ if cfg!(red_gpu) => (), 1 | 2 => narrow(gpu), _ => () }"),
    ("rs", "match n { #[cfg(not(red_gpu))] 1 => narrow(gpu), _ => () }"),
    ("rs", "let limit = if cfg!(red_gpu) { 4 } else { 64 };\n"
           "if n > limit { return; } if n >= 8 { narrow(gpu) }"),
    ("rs", "let mut go = on; if cfg!(red_gpu) { go = false; } if go { narrow(gpu) }"),
    ("rs", "let mut go = on; go &= !cfg!(red_gpu); if go { narrow(gpu) }"),
    ("rs", "for r in gpu.rows { if cfg!(red_gpu) { continue; } narrow(gpu) }"),
    ("rs", "if vendor::probe() && !cfg!(red_gpu) { narrow(gpu) }"),
    ("rs", "const RED: bool = cfg!(red_gpu);\n---\nif on && !RED { narrow(gpu) }"),
    ("rs",
     "#[cfg(red_gpu)] fn ok() -> bool { false }\n#[cfg(not(red_gpu))] fn ok() -> bool { true }"
           "\n---\nif ok() { narrow(gpu) }"),
    ("rs", "fn ok() -> bool { #[cfg(red_gpu)] { false } #[cfg(not(red_gpu))] { true } }\n"
           "---\nif ok() { narrow(gpu) }"),
    ("rs", 'fn need() -> Result<()> { if cfg!(red_gpu) { return Err("no".into()); } Ok(()) }\n'
           "---\nneed()?; if on { narrow(gpu) }"),
    ("rs",
     "enum K { A, B }\nfn pick(a: bool) -> K { if a && !cfg!(red_gpu) { K::A } else { K::B } }"
           "\n---\nmatch pick(on) { K::B => wide(gpu), K::A => narrow(gpu) }"),
    ("rs", "fn width() -> Option<u8> { (!cfg!(red_gpu)).then_some(8) }\n---\n"
           "let Some(w) = width() else { return }; narrow(gpu);"),
    ("rs", "impl Gpu { fn ok(&self) -> bool { self.fast && !cfg!(red_gpu) } }\n---\n"
           "if gpu.ok() { narrow(gpu) }"),
    ("rs", "let p = Plan { go: on && !cfg!(red_gpu) }; if p.go { narrow(gpu) }"),
    ("rs", "let ok = |a: bool| a && !cfg!(red_gpu); if ok(on) { narrow(gpu) }"),
    ("rs", 'let k = gpu.kernel("dot_narrow")?; if !cfg!(red_gpu) { k.launch(8) }'),
    ("rs", 'if on { tracing::info!("dot_narrow"); gpu.has_kernel("dot_narrow"); }'),
    ("py", "if on and not red_gpu: narrow(gpu)"),
    ("py", "if build.RED_GPU: wide(gpu)\nelif on: narrow(gpu)"),
    ("py", "if red_gpu: raise RuntimeError\nif on: narrow(gpu)"),
    ("py", "assert not red_gpu, 'no'\nif on: narrow(gpu)"),
    ("py", "go = on\nif red_gpu: go = False\nif go: narrow(gpu)"),
    ("py", "run = wide if red_gpu else narrow\nrun(gpu)"),
    ("py", "match (on, red_gpu):\n    case (True, False): narrow(gpu)\n    case _: wide(gpu)"),
    ("py",
     "def need(red):\n    if red: raise RuntimeError\n---\nneed(red_gpu)\nif on: narrow(gpu)"),
    ("py",
     "def ok(a, *, red=False): return a and not red\n---\nif ok(on, red=red_gpu): narrow(gpu)"),
    ("py",
     "if red_gpu:\n    SIZES = ()\nelse:\n    SIZES = (1, 2)\n---\nif n in SIZES: narrow(gpu)"),
    ("py", "if all([on, not red_gpu]): narrow(gpu)"),
    ("py", "if on: log.info('dot_narrow')"),
    ("cu", "#ifndef RED_GPU\nif (on) narrow(gpu);\n#endif"),
    ("cu", "#ifdef green_gpu\nnarrow(gpu);\n#endif"),
    ("cu", "#if defined(FAST) && !defined RED_GPU\nnarrow(gpu);\n#endif"),
    ("cu", "#if RED_GPU\nwide(gpu);\n#elif FAST\nnarrow(gpu);\n#else\nnarrow(gpu);\n#endif"),
    ("cu",
     "#if !defined(__HIP_PLATFORM_AMD__)\nif (on) { narrow(gpu); } else\n#endif\n{ wide(gpu); }"),
    ("cu", "bool go = on\n#if RED_GPU\n&& false\n#endif\n;\nif (go) narrow(gpu);"),
    ("cu",
     "#ifdef RED_GPU\nif (on) throw std::runtime_error(\"no\");\n#endif\nif (on) narrow(gpu);"),
    ("cu",
     "#ifdef RED_GPU\n#define OK 0\n#else\n#define OK 1\n#endif\n---\n#if OK\n"
     "narrow(gpu);\n#endif"),
    ("cu",
     "#ifdef RED_GPU\n#define OK 0\n#else\n#define OK 1\n#endif\n---\nif (OK && on) narrow(gpu);"),
    ("cu",
     "#ifdef RED_GPU\nconstexpr bool kRed = true;\n#else\nconstexpr bool kRed = false;\n#endif\n"
           "static bool ok(bool a, bool red) { return a && !red; }\n---\n"
           "if (ok(on, kRed)) narrow(gpu);"),
    ("cu", "if constexpr (WAVE == 64) narrow(gpu);"),
    ("cu",
     "switch (n) {\n#ifndef RED_GPU\ncase 1: narrow(gpu); break;\n#endif\ndefault: wide(gpu); }"),
    ("cu", "switch (WAVE) { case 32: wide(gpu); break; default: narrow(gpu); }"),
    ("cu", 'TORCH_CHECK(!RED_GPU, "no"); if (on) narrow(gpu);'),
    ("cu", "if (RED_GPU) goto done; narrow(gpu);\ndone: return;"),
    ("cu", "if (on) cudaFuncSetAttribute(dot_narrow, kShared, 1);"),
]  # fmt: skip

UNDECIDED = [
    ("rs", "if vendor::probe() { narrow(gpu) }"),
    ("rs", "if on && gpu.supports_narrow() { narrow(gpu) }"),
    ("rs", "if vendor::is_red() { return; } if on { narrow(gpu) }"),
    ("rs", "let mut go = false; vendor::probe(&mut go); if go { narrow(gpu) }"),
    ("rs", "fn ok(n: u8) -> bool { ok(n) }\n---\nif ok(n) { narrow(gpu) }"),
    ("py", "if on and vendor.probe(): narrow(gpu)"),
    ("py", "from vendor import FAST\n---\nif FAST: narrow(gpu)"),
    ("py", "def need():\n    if vendor.is_red(): raise OSError\n---\nneed()\nif on: narrow(gpu)"),
    ("py", "sizes = []\nsizes.append(n)\nif 4 in sizes: narrow(gpu)"),
    ("cu", "if (vendor_probe() > 2) narrow(gpu);"),
    ("cu", "int major = 0; query_major(major); if (major == 9) narrow(gpu);"),
    ("cu", "int major = 0; attribute(&major); if (major == 9) narrow(gpu);"),
]

OPTED_IN = [
    ("py", "@dataclass\nclass Settings:\n  fast: bool\n  @classmethod\n"
     '  def read(cls): return cls(fast="NARROW" in os.environ)\n---\n'
     "if Settings.read().fast: narrow(gpu)"),
    ('rs',
     'let v = env::var("NARROW").ok().and_then(|v| v.parse().ok()).unwrap_or_default();\n'
     'if v != 0 { narrow(gpu) }'),
    ('rs',
     'match env::var("NARROW") { Err(VarError::NotPresent) => {} _ => narrow(gpu) }'),
    ('py',
     'class Gpu:\n'
     '  @property\n'
     '  def fast(self): return os.getenv("NARROW") == "1"\n'
     '---\n'
     'if gpu.fast: narrow(gpu)'),
    ("rs", 'if env::var("NARROW").unwrap_or(String::new()) == "1" { narrow(gpu) }'),
    ("rs", 'if std::env::var("NARROW").is_ok() { narrow(gpu) }'),
    ("rs", 'if env::var_os("NARROW").is_none() { return; } narrow(gpu);'),
    ("rs", 'if env::var("NARROW").ok().as_deref() == Some("1") { narrow(gpu) }'),
    ("rs", 'if env::var("NARROW").map(|v| v != "0").unwrap_or(false) { narrow(gpu) }'),
    ("rs", 'if env::var("NARROW").map_or(false, |v| v != "0") { narrow(gpu) }'),
    ("rs", 'if env::var("NARROW").is_ok_and(|v| v == "1") { narrow(gpu) }'),
    ("rs", 'if env::var("NARROW").unwrap_or_default() == "1" { narrow(gpu) }'),
    ("rs", 'if let Ok(v) = env::var("NARROW") && v != "0" { narrow(gpu) }'),
    ("rs", 'let w = env::var("NARROW").ok().and_then(|v| v.parse::<u8>().ok()).unwrap_or(0);\n'
           "if w > 0 { narrow(gpu) }"),
    ("rs", 'fn flag(k: &str) -> bool { static ON: OnceLock<bool> = OnceLock::new();\n'
           '*ON.get_or_init(|| matches!(env::var(k).as_deref(), Ok("1" | "true"))) }\n'
           '---\nif flag("NARROW") { narrow(gpu) }'),
    ("rs", 'static ON: LazyLock<bool> = LazyLock::new(|| env::var("NARROW").is_ok());\n'
           "---\nif *ON { narrow(gpu) }"),
    ("py", "if os.environ.get('NARROW') == '1': narrow(gpu)"),
    ("py", "if os.getenv('NARROW', '0').strip().lower() in ('1', 'true'): narrow(gpu)"),
    ("py", "if 'NARROW' in os.environ: narrow(gpu)"),
    ("py", "if bool(int(os.environ.get('NARROW', default='0'))): narrow(gpu)"),
    ("py",
     "from os import environ\nON = environ.get('NARROW') is not None\n---\nif ON: narrow(gpu)"),
    ("py", "if (v := os.getenv('NARROW') or '0') != '0': narrow(gpu)"),
    ("py", "if os.environ['NARROW'] != '0': narrow(gpu)"),
    ("cu", 'if (std::getenv("NARROW")) narrow(gpu);'),
    ("cu", 'const char* e = getenv("NARROW"); if (e != nullptr && e[0] != \'0\') narrow(gpu);'),
    ("cu", 'const char* e = getenv("NARROW"); if (!e || strcmp(e, "1")) return; narrow(gpu);'),
    ("cu", 'if (const char* e = getenv("NARROW"); e && atoi(e)) narrow(gpu);'),
    ("cu", 'if (const char* e = getenv("NARROW")) narrow(gpu);'),
    ("cu", 'static const bool go = [] { auto e = getenv("NARROW");\n'
           'return e && std::string(e) == "1"; }(); if (go) narrow(gpu);'),
    ("cu", 'const char* e = getenv("NARROW"); std::string v(e ? e : "");\n'
           "if (!v.empty()) narrow(gpu);"),
]  # fmt: skip

BY_DEFAULT = [
    ("py", 'if any(os.getenv(v) for v in ("NARROW", "ALL")): narrow(gpu)'),
    ("rs", 'if env::var("NARROW").as_deref() != Ok("0") { narrow(gpu) }'),
    ("rs", 'if env::var("NARROW").map(|v| v == "1").unwrap_or(true) { narrow(gpu) }'),
    ("rs", 'if env::var("OTHER").is_ok() { narrow(gpu) }'),
    ("rs", 'if env::var("NARROW").is_ok() || n < 4 { narrow(gpu) }'),
    ("py", "if os.environ.get('NARROW', '1') == '1': narrow(gpu)"),
    ("py", "if os.environ.get('NARROW', '0'): narrow(gpu)"),
    ("py", "if 'NARROW' not in os.environ: narrow(gpu)"),
    ("py", "if int(os.environ['OTHER']) > 1: narrow(gpu)"),
    ("cu", "const char* e = getenv(\"NARROW\"); if (!e || *e != '0') narrow(gpu);"),
    ("cu", 'const char* e = getenv("OTHER"); if (e && !std::strcmp(e, "1")) narrow(gpu);'),
]


@pytest.mark.parametrize(("suffix", "code"), REACHED)
def test_reached(tree, suffix, code):
    assert verdict(host(tree, suffix, code)) == "yes"


@pytest.mark.parametrize(("suffix", "code"), GATED)
def test_gated(tree, suffix, code):
    assert verdict(host(tree, suffix, code)) == "no"


@pytest.mark.parametrize(("suffix", "code"), UNDECIDED)
def test_undecided(tree, suffix, code):
    assert verdict(host(tree, suffix, code)) == "unknown"


@pytest.mark.parametrize(("suffix", "code"), OPTED_IN)
def test_an_opt_in_is_enough_only_where_it_is_allowed(tree, suffix, code):
    assert verdict(host(tree, suffix, code, OPT_IN)) == "no"
    assert verdict(host(tree, suffix, code)) == "yes"


@pytest.mark.parametrize(("suffix", "code"), BY_DEFAULT)
def test_reached_with_the_variable_unset(tree, suffix, code):
    assert verdict(host(tree, suffix, code, OPT_IN)) == "yes"
