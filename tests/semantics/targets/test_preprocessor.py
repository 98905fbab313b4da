import random
import shutil
import subprocess
import sys

import pytest

from lockstep.semantics.targets.includes import HeaderSearch
from lockstep.semantics.targets.predefined import Predefined
from lockstep.semantics.targets.preprocessor import Preprocessor
from lockstep.semantics.targets.translation import Translation
from lockstep.source.languages import C
from lockstep.source.lexer import words
from tests.semantics.targets.project import FILL, severities, single, unit_of


def translated(tree):
    facts = tree.facts()
    reader = Preprocessor(facts, Predefined(facts, "gpu"), HeaderSearch((), (), ()))
    reader.read("k.cu")
    return words(Translation(reader.steps, reader.initial).code, C)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("#define A A B\n#define B A\nA", "A A"),
        ("#define F(x) x F\nF(1)(2)", "1 F(2)"),
        ("#define G F\n#define F(x) [x]\nG(1) G + F", "[1] F + F"),
        ("#define F (x)\nF(1)", "(x)(1)"),
        ("#define N 4\n#define P(a, b) a##b\n#define Q(a, b) P(a, b)\nP(k, N) Q(k, N)", "kN k4"),
        ("#define S(x) #x\nS(ld.global.u32)", '"ld.global.u32"'),
        ("#define V(a, ...) f(a, ##__VA_ARGS__)\nV(1) V(1, 2, (3, 4))", "f(1) f(1, 2, (3, 4))"),
        ("#define V(rest...) f(rest)\nV(1, 2)", "f(1, 2)"),
        ("#define V(...) f(0 __VA_OPT__(,) __VA_ARGS__)\nV() V(1)", "f(0) f(0, 1)"),
        ('#define A 1\n"A" A 0xA', '"A" 1 0xA'),
        ("#define A 1\nA\n#undef A\nA\n#define A 2\nA", "1 A 2"),
        ("#define D defined(Z)\n#if !D\nyes\n#endif", "yes"),
        ("#ifdef Z\n#elifndef Z\nyes\n#endif", "yes"),
        ("#if 0\n#if 1\nno\n#else\nno\n#endif\n#else // why\nyes\n#endif", "yes"),
        ('#ifndef __K_H__\n#define __K_H__\nonce\n#include "k.cu"\n#endif', "once"),
        ('#pragma once\nonce\n#include "k.cu"', "once"),
    ],
)
def test_expansion(tree, source, expected):
    assert translated(single(tree, source)) == words(expected, C)


def random_program(rng):
    def phrase(names, depth=2):
        parts = []
        for _ in range(rng.randint(1, 2)):
            if depth and rng.random() < 0.4:
                parts.append(f"{rng.choice('FG')}({phrase(names, depth - 1)})")
            else:
                parts.append(rng.choice(names))
        return " ".join(parts)

    lines, depth = [f"#undef {name}" for name in "ABFG"], 0
    for _ in range(12):
        name, function, kind = rng.choice("AB"), rng.choice("FG"), rng.randrange(6)
        if kind == 0:
            lines += (f"#undef {name}", f"#define {name} {phrase('ABFz1', 1)}")
        elif kind == 1:
            body = f"{phrase('Axz', 1)} {rng.choice(['', 'k##x'])}"
            lines += (f"#undef {function}", f"#define {function}(x) {body}")
        elif kind == 2:
            lines.append(rng.choice([f"#ifdef {name}", f"#if !defined({function})"]))
            depth += 1
        elif kind == 3 and depth:
            lines += ("#else", f"{phrase('AB')} ;", "#endif")
            depth -= 1
        else:
            lines.append(f"{phrase('ABz')} ;")
    return "\n".join((*lines, *["#endif"] * depth, ""))


@pytest.mark.skipif(not shutil.which("cpp"), reason="needs a C preprocessor as the reference")
def test_random_programs_expand_as_in_a_real_preprocessor(tree):
    rng = random.Random(3)
    source = "".join(random_program(rng) for _ in range(300))
    done = subprocess.run(["cpp", "-P"], input=source, capture_output=True, text=True, check=True)
    ours, theirs = (
        " ".join(t).split(";") for t in (translated(single(tree, source)), words(done.stdout, C))
    )
    assert [pair for pair in zip(ours, theirs, strict=True) if len(set(pair)) > 1][:3] == []


def test_undecided_arms_that_each_open_a_function_do_not_hide_later_kernels(tree):
    arms = "#if __X\nvoid f(int a) {\n#else\nvoid f() {\n#endif\n}\n"
    assert [kernel.name for kernel in unit_of(single(tree, arms + FILL)).contents.kernels] == [
        "fill"
    ]


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("\n#if 1\n", "k.cu:2 has an #if without #endif"),
        ("#else\n", "k.cu:1 has an #else without #if"),
        ("<<<<<<< a\n=======\n>>>>>>> b\n", "merge conflict"),
        (b"\0\1\2", "binary"),
    ],
)
def test_a_source_that_cannot_be_read_is_no_pass(tree, source, complaint):
    result = single(tree, source.encode() if isinstance(source, str) else source).run("check")
    assert result.code == 2 and complaint in result.err + result.out


def test_macros_that_open_each_others_arguments_come_to_an_end(tree):
    single(tree, "#define A(x) B(x, 1\n#define B(x, y) A(y\nA(0)")
    assert unit_of(tree).is_whole


def doubling(body):
    return "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(60)) + f"#define M0 {body}\n"


SHARED = "__global__ void k() { __shared__ T60 a[N60]; a[0]; }"
F = 'void f(int) { asm("wgmma.fence;"); }'
HOSTILE = {
    "doubling macros": doubling("x") + "M60",
    "doubling to nothing": doubling("") + "M60",
    "doubling in a condition": doubling("1 +") + "#if M60 1\n#endif",
    "doubling a long string": doubling(f'"{"x" * 100_000}"') + "M60",
    "doubling arguments": "#define D(x) x x\n" + "D(" * 60 + "1" + ")" * 60,
    "doubling by pasting": "#define P(x) x##x\n#define D(x) P(x)\n" + "D(" * 60 + "a" + ")" * 60,
    "deep arguments": "#define F(x) x\n" + "F(" * 20_000 + ")" * 20_000,
    "unclosed arguments": "#define F(x) x\n" + "F(" * 100_000,
    "an include cycle": '#include "k.cu"\n',
    "an undecided include cycle": '#if __X\n#include "k.cu"\n#include "k.cu"\n#endif\n',
    "doubling includes": '#include "h40.h"\n',
    "deep conditionals": "#if __X\n" * 20_000 + "#else\n#endif\n" * 20_000,
    "deep namespaces": "namespace a {" * 30_000,
    "deep branches": "__global__ void k() {" + 'if constexpr (X) { asm("wgmma.b;");' * 20_000,
    "unclosed asm": "__global__ void k() {" + "asm(" * 50_000,
    "doubling constants": "".join(f"const int N{n + 1} = N{n} + N{n};" for n in range(60)) + SHARED,
    "doubling types": "".join(f"struct T{n + 1} {{ T{n} a; T{n} b; }};" for n in range(60))
    + SHARED,
    "a long header": "template <int N> " + "x " * 200_000 + "struct S {" + F * 20_000 + "};",
    "many overloads": F * 10_000 + "__global__ void k() {" + "f(1);" * 10_000 + "}",
    "many exits": F + "__global__ void k() { f(1);" + "return; x();" * 30_000 + "}",
    "many cases": F + "__global__ void k() { switch (0) {" + "case 1: default: f(1);" * 9000 + "}}",
    "many aliases": "using T = int;" * 20_000 + "__global__ void k(T a) {}" * 20_000,
    "constexpr calls that double": "constexpr int f(int n) { return f(n + 1) + f(2 * n); }"
    + SHARED.replace("T60 a[N60]", "int a[f(1)]"),
    "class templates that nest": "template <int N> struct S { S<N + 1> a, b; };"
    + SHARED.replace("T60 a[N60]", "S<0> a[1]"),
    "many launches": SHARED + "void f() {" + "{ int n = 8; k<<<1, 1, n>>>(); }" * 20_000 + "}",
    "many tests of the chip": "void f() {" + "\n#if __CUDA_ARCH__ == 900\ng() {\n#endif" * 20_000,
    "many dead functions": "#if __CUDA_ARCH__ > 900\n" + "int a_b(" * 50_000 + "\n#endif",
    "many blank lines": " \n" * 500_000 + "x" * 500_000,
    "one long asm": f'__global__ void k() {{ asm("{"a" * 200_000} {"; {" * 50_000}"); }}',
}
CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from lockstep.cli.main import main
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs limits on resources")
@pytest.mark.parametrize("name", HOSTILE)
def test_no_source_exhausts_memory_or_time(tree, name):
    headers = {f"h{n + 1}": f'#include "h{n}.h"\n' * 2 for n in range(40)}
    single(tree, HOSTILE[name].encode(), h0="x", **headers)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, "check"], cwd=tree.root, capture_output=True, text=True
    )
    output = done.stdout + done.stderr
    assert "Traceback" not in output
    assert done.returncode == 0 or (done.returncode == 2 and "more than" in output)


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("CHAR_BIT != 8 || UINTPTR_MAX < 4294967296", ["note"]),
        ("!defined(M_PI) || !defined(linux)", ["note"]),
        ("!defined(TILE_MAX)", ["error"]),
    ],
)
def test_the_c_library_may_define_its_own_macros(tree, condition, expected):
    source = f"#include <climits>\n#if {condition}\n#error unfit\n#endif\n"
    assert severities(single(tree, source)) == expected
