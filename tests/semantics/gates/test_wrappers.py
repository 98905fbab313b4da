"""Which call is the site, and what callers, other files and the rules file change."""

import pytest

from lockstep.engine.rules import ungated_kernel
from tests.semantics.gates.hosts import DENY, OPT_IN, host, verdict


def sites(tree):
    return sorted((s["path"], s["symbol"]) for finding in tree.loud() for s in finding["sites"])


@pytest.mark.parametrize(
    ("suffix", "wrapper"),
    [
        ("rs", "pub fn checked_narrow(gpu: &Gpu) { if gpu.n == 0 { return; } narrow(gpu) }"),
        ("py", "from ops import narrow\ndef checked_narrow(gpu):\n assert gpu.n\n narrow(gpu)"),
        ("cu", "void checked_narrow(Gpu& gpu) { if (!gpu.n) return; narrow(gpu); }"),
    ],
)
def test_wrappers_are_followed_out_to_the_call_that_is_decided(tree, suffix, wrapper):
    files = {f"src/checked.{suffix}": wrapper}
    assert verdict(host(tree, suffix, "wide(gpu);", files=files)) == "no"
    call = {"rs": "if on { checked_narrow(gpu) }", "py": "if on: checked_narrow(gpu)"}
    host(tree, suffix, call.get(suffix, "if (on) checked_narrow(gpu);"), files=files)
    assert sites(tree) == [(f"src/score.{suffix}", "score")]
    assert tree.loud()[0]["related"][0]["path"] == f"src/ops.{suffix}"


@pytest.mark.parametrize("suffix", ["rs", "py", "cu"])
def test_a_gate_that_was_deleted_altogether(tree, suffix):
    assert verdict(host(tree, suffix, "narrow(gpu);")) == "yes"


@pytest.mark.parametrize(
    ("suffix", "gated", "open_"),
    [
        ("rs", "fn a() { if !cfg!(red_gpu) { score(g, 1, x()) } }", "fn b() { score(g, 1, true) }"),
        ("rs", "fn a() { score(g, 1, !cfg!(red_gpu)) }", "fn b(x: bool) { score(g, 1, x) }"),
        ("py", "def a(x):\n if not red_gpu: score(g, 1, x)", "def b(x): score(g, 1, on=x)"),
        ("cu", "#ifndef RED_GPU\nvoid a() { score(g, 1, 1); }\n#endif", "void b() {score(g,1,1);}"),
    ],
)
def test_every_caller_has_to_gate(tree, suffix, gated, open_):
    body = {"rs": "if on { narrow(gpu) }", "py": "if on: narrow(gpu)", "cu": "if (on) narrow(gpu);"}
    assert verdict(host(tree, suffix, body[suffix], files={f"src/a.{suffix}": gated})) == "no"
    assert verdict(tree.write({f"src/b.{suffix}": open_})) == "yes"


@pytest.mark.parametrize(
    "other",
    [
        "#[test]\nfn t() { score(g, 1, false) }",
        "fn table() -> [Handler; 1] { [score] }",
        "fn other() { let score = 1; drop(score); }",
    ],
)
def test_a_mention_is_no_gate(tree, other):
    assert verdict(host(tree, "rs", "if on { narrow(gpu) }", files={"src/a.rs": other})) == "yes"


def test_a_gate_inside_the_wrapper(tree):
    ops = 'pub fn dot_narrow(g: &Gpu) { if cfg!(red_gpu) { return wide(g); } g.run("dot_narrow") }'
    host(tree, "rs", "if on { ops::dot_narrow(gpu) }", files={"src/ops.rs": ops})
    assert verdict(tree) == "no"


@pytest.mark.parametrize(
    ("suffix", "code", "path", "helper"),
    [
        ("rs", "if policy::ok(on, cfg!(red_gpu)) { narrow(gpu) }", "src/policy.rs",
         "pub fn ok(on: bool, red: bool) -> bool { on && !red }"),
        ("py", "from policy import ok as fine\n---\nif fine(on): narrow(gpu)", "src/policy.py",
         "from flags import RED_GPU as red\ndef ok(on): return on and not red"),
        ("py", "import policy\n---\nif on and policy.OK: narrow(gpu)", "src/policy.py",
         "red = red_gpu\nOK = not red"),
        ("cu", '#include "policy.h"\n---\nif (policy::ok(on)) narrow(gpu);', "src/policy.h",
         "#ifndef P\n#define P\n#ifdef RED_GPU\nconstexpr bool red = true;\n#else\n"
         "constexpr bool red = false;\n#endif\n"
         "namespace policy { inline bool ok(bool on) { return on && !red; } }\n#endif"),
        ("cu", "if (Policy::Ok(on, RED_GPU)) narrow(gpu);", "src/policy.cc",
         "bool Policy::Ok(bool on, bool red) { if (!red) return on; return false; }"),
    ],
)  # fmt: skip
def test_a_helper_in_another_file(tree, suffix, code, path, helper):
    assert verdict(host(tree, suffix, code, files={path: helper})) == "no"
    tree.write({path: helper.replace("!red", "red").replace("not red", "red")})
    assert verdict(tree) == "yes"


def test_a_helper_that_appears_later_is_found(tree):
    assert (
        verdict(host(tree, "rs", "if policy::ok() { narrow(gpu) }", files={"src/policy.rs": ""}))
        == "unknown"
    )
    assert verdict(tree.write({"src/policy.rs": "pub fn ok() -> bool { !cfg!(red_gpu) }"})) == "no"
    assert verdict(tree.write({"src/policy.rs": ""})) == "unknown"


def test_a_module_that_the_target_does_not_compile(tree):
    host(tree, "rs", "if on { narrow(gpu) }", files={"src/lib.rs": "#[cfg(green_gpu)]\nmod score;"})
    assert verdict(tree) == "no"
    assert verdict(tree.edit("src/lib.rs", "green", "red")) == "yes"


def test_a_handle_kept_in_a_field(tree):
    new = 'fn new(g: &G) -> Gpu { Gpu { narrow_k: g.kernel("dots", "dot_narrow")? } }'
    host(tree, "rs", "if gpu.narrow_k.0 != 0 { run(gpu.narrow_k) }", files={"src/ops.rs": new})
    assert sites(tree) == [("src/score.rs", "score")]
    assert verdict(tree.edit("src/score.rs", "!= 0", "!= 0 && !cfg!(red_gpu)")) == "no"


def test_a_wrapper_called_from_another_language(tree):
    binding = """
        void launch_narrow(Gpu& gpu) { dot_narrow<<<1, 8>>>(gpu.out); }
        PYBIND11_MODULE(ext, m) { m.def("launch_narrow", &launch_narrow); }
    """
    host(tree, "py", "if on: ext.launch_narrow(gpu)", files={"src/ext.cu": binding})
    assert verdict(tree) == "yes"


def test_the_finding_shows_the_condition_and_the_reason(tree):
    code = 'let asked = env::var("NARROW").is_ok();\nif asked || !cfg!(red_gpu) { narrow(gpu) }'
    out = host(tree, "rs", code).run("check").out
    assert "dot_narrow can be launched on red: loses the context" in out
    assert "let through by `asked || !cfg!(red_gpu)`" in out
    assert "reached when $NARROW is set" in out


def test_the_warning_names_what_it_hangs_on(tree):
    [finding] = host(tree, "py", "if on and vendor.fits(n): narrow(gpu)", OPT_IN).loud()
    assert finding["message"].endswith("with $NARROW unset hangs on `vendor.fits(n)`")


def test_an_old_launch_stays_old_when_reformatted(tree):
    host(tree, "rs", "if on { narrow(gpu) }").commit()
    assert (
        tree.edit("src/score.rs", "narrow(gpu)", "\nnarrow(\ngpu,\n)").loud("--base", "HEAD") == []
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (DENY, DENY.replace("narrow", "narow"), "did you mean `dot_narrow`?"),
        ("src/**", "src/scores.rs", "did you mean `src/score.rs`?"),
    ],
)
def test_rules_that_match_nothing_stop_the_run(tree, old, new, message):
    result = host(tree, "rs", "wide(gpu);").edit("lockstep.toml", old, new).run("check")
    assert result.code == 2
    assert message in result.out + result.err


def test_a_kernel_that_a_pack_denies_may_be_absent(tree):
    rules = 'extends = ["atlas"]\n'
    tree.write({"lockstep.toml": rules, "crates/a/src/lib.rs": "fn main() {}"})
    outcome = ungated_kernel.check(tree.write({"kernels/strix/common/a.cu": ""}).facts())
    assert not outcome.problems
    assert {finding.severity for finding in outcome.findings} == {"note"}
    tree.write({"lockstep.toml": f'{rules}[target.strix.deny]\nmisspelt = "why"\n'})
    [problem] = ungated_kernel.check(tree.facts()).problems
    assert problem.startswith("lockstep.toml: target.strix.deny: `misspelt` appears in no")


def test_targets_with_the_same_ban_are_judged_each_by_its_own_flags(tree):
    host(tree, "rs", "if on { narrow(gpu) }").edit(
        "lockstep.toml", '["green_gpu"]', f'["green_gpu"]\n{DENY}'
    )
    assert sorted(finding["target"] for finding in tree.loud()) == ["green", "red"]
    tree.edit("src/score.rs", "if on", "if on && !cfg!(green_gpu)")
    assert [finding["target"] for finding in tree.loud()] == ["red"]
