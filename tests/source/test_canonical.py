import pytest

from lockstep.source.canonical import joined_strings
from lockstep.source.reader import parse_document


def spelt(code, path="a.py"):
    return [joined_strings(s.tokens) for s in parse_document(code, path).statements]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a, b = f()", "(\n a,\n b,\n) = f()"),
        ("x[f(i)] = a + b", "x[f(i)] = (\n a + b\n)"),
        ("x: int = a + b", "x: int = (a + b)"),
        ("assert a < b, 'why'", 'assert (a < b), (\n"why"\n)'),
        ("for a, b in c, d: pass", "for (a, b) in (c, d): pass"),
        ("return a if b else c, d", "return (\n (a if b else c),\n d,\n)"),
        ("f(k=a if b else c, j={1: a + b})", "f(j={1: (a + b)}, k=(a if b else c))"),
        ("def f() -> A | B: pass", "def f() -> (A | B): pass"),
        ("with a as b, c as d: pass", "with (a as b, c as d,): pass"),
        ("from a.b import c, d", "from a.b import (\n c,\n d,\n)"),
        ("from a import b", "from a import (\n b,\n)"),
        ("if a:\n b\nelif c:\n d", "if a:\n b\nelse:\n if c:\n  d"),
        ("x = 'ab'", 'x = ("a"\n "b")'),
        ("class A: pass", "class A(): pass"),
        ("x = 1. + .5 + 1E+5 + 0XFF", "x = 1.0 + 0.5 + 1e5 + 0xff"),
        ("x = f'{a+b} c'", 'x = f"{a + b} c"'),
    ],
)
def test_what_a_formatter_does(one, other):
    assert spelt(one) == spelt(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("if a == (b or c): pass", "if a == b or c: pass"),
        ("x = a in (b, c)", "x = a in b, c"),
        ("x = (a + b) * c", "x = a + b * c"),
        ("x = (a,)", "x = (a)"),
        ("f((a, b))", "f(a, b)"),
        ("x = (a, b), c", "x = a, b, c"),
        ("assert (a, b)", "assert a, b"),
        ("x = [(a for a in b)]", "x = [a for a in b]"),
        ("x = f()", "x = f"),
        ("x = 1", "x = 1.0"),
        ("x = f'{a} b'", "x = f'{a}b'"),
    ],
)
def test_what_changes_the_meaning(one, other):
    assert spelt(one) != spelt(other)


def test_a_split_c_string():
    assert spelt('asm("mov a, b;");', "a.cu") == spelt('asm("mov a, "\n"b;");', "a.cu")
    assert spelt('asm("mov a, b;");', "a.cu") != spelt('asm("mov a, "\n"c;");', "a.cu")
