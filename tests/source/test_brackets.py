import pytest

from lockstep.source import brackets
from lockstep.source.lines import line_starts


def test_outermost_tokens_are_those_outside_every_bracket():
    tokens = ["a", "[", "i", "=", "0", "]", "=", "b"]
    assert list(brackets.outermost(tokens)) == [(0, "a"), (5, "]"), (6, "="), (7, "b")]


@pytest.mark.parametrize(
    ("text", "opener", "expected"),
    [("f(a(b), [c)", 1, 10), ("f(a(b)", 1, None), ("a<b<c>>", 1, 6), ("{ ( }", 0, 4)],
)
def test_a_closer_is_of_its_openers_kind(text, opener, expected):
    assert brackets.closer(text, opener) == expected


@pytest.mark.parametrize(
    ("text", "kinds", "expected"),
    [
        ("a, f(b, c), {d, e},", "([{", ["a", " f(b, c)", " {d, e}", ""]),
        ("T<a, b> x, y", "([{", ["T<a", " b> x", " y"]),
        ("T<a, b> x, y", "([{<", ["T<a, b> x", " y"]),
        ("p->q, f(a, b), c", "([{<", ["p->q", " f(a, b)", " c"]),
    ],
)
def test_a_list_is_cut_at_its_own_commas(text, kinds, expected):
    assert [text[a:b] for a, b in brackets.between_commas(text, brackets=kinds)] == expected


@pytest.mark.parametrize(
    ("text", "expected"), [("", [0]), ("a\n", [0, 2]), ("\n\fb\nc", [0, 1, 4])]
)
def test_only_a_newline_starts_a_line(text, expected):
    assert line_starts(text) == expected
