"""Input that is deep, huge, endless or broken ends in an answer or a clear error, never a pass."""

import random
import subprocess
import sys

import pytest

from tests.cli.limits.test_hostile_sources import CAPPED
from tests.semantics.gates import test_conditions as samples
from tests.semantics.gates.hosts import host, verdict

DOUBLING = "\n".join(f"#define M{i} (M{i + 1} || M{i + 1})" for i in range(60))
FANNING = "\n".join(f"def h{i}(a): return h{i + 1}(a) or h{i + 1}(a + 1)" for i in range(60))
TANGLED = " || ".join(f"(a.x{i} && a.y{i})" for i in range(40))
STAIRS = "".join(f"{' ' * i}if on:\n" for i in range(600))
ORDER = " && ".join(f"a.x{i}" for i in range(40))

HARD = {
    "a long chain": ("rs", f"if {' && '.join(['on'] * 5000)} {{ narrow(gpu) }}"),
    "a long sum": ("py", f"if {' + '.join(['n'] * 5000)} > 1: narrow(gpu)"),
    "many symbols": ("rs", f"if {' && '.join(f'gpu.f{i}' for i in range(3000))} {{ narrow(gpu) }}"),
    "many elifs": ("py", "if n == 0: pass\n" + "elif n == 1: pass\n" * 2000 + "else: narrow(gpu)"),
    "many else ifs": ("cu", "if (n == 1) {} else " * 1500 + "narrow(gpu);"),
    "many increments": ("cu", f"if ({'++' * 60}n) narrow(gpu);"),
    "many nots": ("cu", f"if ({'!' * 3000}on) narrow(gpu);"),
    "macros that double": ("cu", f"{DOUBLING}\n---\nif (M0) narrow(gpu);"),
    "a macro of itself":
     ("rs", "macro_rules! m { () => { m!() || m!() }; }\n---\nif m!() { narrow(gpu) }"),
    "constants in a circle":
     ("rs", "const A: bool = B; const B: bool = A;\n---\nif A { narrow(gpu) }"),
    "helpers that fan out": ("py", f"{FANNING}\n---\nif h0(n): narrow(gpu)"),
    "a diagram that explodes":
     ("rs", f"let a = gpu; let _ = {ORDER}; if {TANGLED} {{ narrow(gpu) }}"),
    "nested loops":
     ("rs", "for i in [1, 2, 3, 4, 5, 6, 7, 8] {" * 12 + "if on { narrow(gpu) }" + "}" * 12),
    "a number that grows": ("py", "x = 9\n" + "x = x * x << x\n" * 200 + "if x > n: narrow(gpu)"),
    "a list that grows": ("py", "x = [1]\n" + "x = x + x\n" * 200 + "if n in x: narrow(gpu)"),
    "lists within lists":
     ("py", "x = y = 1\n" + "x = [x, x]; y = [y, y]\n" * 80 + "if x == y: narrow(gpu)"),
    "an unclosed brace": ("cu", "if (on) { if (n) { dot_narrow<<<1, 1>>>(gpu.out);"),
    "branches that do not nest":
     ("cu", "#if A\nif (on) {\n#else\nif (n) { narrow(gpu);\n#endif\n}"),
}  # fmt: skip


@pytest.mark.parametrize("name", HARD)
def test_hard_input_is_never_green(tree, name):
    assert verdict(host(tree, *HARD[name])) != "no"


@pytest.mark.parametrize(
    ("suffix", "code", "cause"),
    [
        ("rs", f"if {'(' * 900}on{')' * 900} {{ narrow(gpu) }}", "nested more than"),
        ("py", STAIRS + " " * 600 + "narrow(gpu)", "nested"),
        ("cu", "#if A\n" * 900 + "narrow(gpu);\n" + "#endif\n" * 900, "nests `#if`"),
    ],
    ids=["brackets", "indentation", "directives"],
)  # fmt: skip
def test_input_over_a_limit_stops_the_run(tree, suffix, code, cause):
    result = host(tree, suffix, code).run("check")
    assert result.code == 2
    assert cause in result.out + result.err


@pytest.mark.parametrize(
    ("suffix", "code", "status"),
    [
        ("py", "# a comment\n" * 20_000 + "if on: narrow(gpu)", 1),
        ("py", "if on:\n" + "    # a comment\n" * 20_000 + "    narrow(gpu)", 1),
        ("py", STAIRS + " " * 600 + "narrow(gpu)", 2),
        ("py", STAIRS.replace("  ", "\t") + "\t" * 300 + "narrow(gpu)", 2),
        ("py", STAIRS.replace("if on:", "x") + "if on: narrow(gpu)", 1),
        ("rs", "// a comment\n" * 20_000 + "if on { narrow(gpu) }", 1),
        ("cu", "#define A 1\n#undef A\n" * 3_000 + "---\nif (on || A) narrow(gpu);", 1),
    ],
    ids=["comments", "inner comments", "stairs", "tabs", "bad stairs", "rust", "undefs"],
)
def test_what_crashes_or_stalls_a_parser_under_a_cap(tree, suffix, code, status):
    command = [sys.executable, "-c", CAPPED, "check"]
    done = subprocess.run(
        command, cwd=host(tree, suffix, code).root, capture_output=True, text=True
    )
    assert done.returncode == status, done.stderr
    assert "dot_narrow can be launched" in done.stdout or "nested" in done.stdout + done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_other_encodings_and_line_ends(tree, encoding):
    host(tree, "cu", '// größe\nputs("é");\n#ifdef RED_GPU\nif (on) narrow(gpu);\n#endif')
    text = tree.read("src/score.cu").replace("\n", "\r\n")
    assert verdict(tree.write({"src/score.cu": text.encode(encoding)})) == "yes"


@pytest.mark.parametrize("seed", range(6))
def test_half_written_code_causes_no_crash(tree, seed):
    rng = random.Random(seed)
    for suffix, code in rng.sample(samples.REACHED + samples.GATED + samples.OPTED_IN, 8):
        start = rng.randrange(len(code))
        broken = code[:start] + code[start + rng.randrange(1, 6) :]
        assert host(tree, suffix, broken).run("check").code in (0, 1, 2)
