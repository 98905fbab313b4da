"""What a condition says when a feature is asked for, read from the tokens around its symbol."""

from collections.abc import Iterator
from typing import NamedTuple

from lockstep.source.brackets import CLOSERS, OPENERS, depths
from lockstep.source.lexer import Token
from lockstep.source.model import Statement

ACCESS = (".", "::", "->")
OFF = frozenset({"0", "0.0", "0.f", "0.0f", "None", "False", "false", "nullptr", "NULL"})

_AND, _OR = {"and", "&&"}, {"or", "||"}
_ENDS_AN_OPERAND = {"", ")", ",", ":", "{", ";", "=>", "|", "]", *_AND, *_OR}
_NO_PLAIN_TEST = frozenset({"<", ">", "<=", ">=", "%", "*", "/", "//", "+", "-", ","})


class Reading(NamedTuple):
    value: bool | None
    """None if the symbol is measured or handed on, and not just tested."""
    is_decisive: bool = False
    """Whether nothing else in the condition can change that value."""


def when_on(statement: Statement, use: Token) -> Reading:
    before = [token.text for token in statement.spelled if token.end <= use.start]
    after = [token.text for token in statement.spelled if token.start >= use.end]
    while len(before) > 1 and before[-1] in ACCESS:
        del before[-2:]
    if before[1:3] == ["!", "("] and before[0] not in ("if", "elif"):
        del before[1]  # A Rust macro.
    if "in" in before and before[-1] in ("(", ",", "[", "{"):
        before = before[: len(before) - before[::-1].index("in") - 1]
        after = after[len(list(_level(after, OPENERS, CLOSERS, nested=True))) + 1 :]
    if after[1:3] == ["(", "-"]:
        del after[1]  # A pair of sentinels, as in `!= (-1, -1)`.
    if after[1:3] == ["-", "1"]:
        after[1:3] = ["-1"]
    value = _comparison(*[*after[:2], "", ""][:2])
    if value is None or (before and before[-1] in _NO_PLAIN_TEST):
        return Reading(None)
    return _outwards(before, after, value != (before[-1:] in (["!="], ["ifndef"])))


def _outwards(before: list[str], after: list[str], value: bool) -> Reading:
    """Carry the value of a test out through the negations and brackets around it."""
    is_decisive = True
    while True:
        before = before[:-1] if before[-1:] == ["defined"] else before
        value ^= before[-1:] in (["not"], ["!"])
        beside = {*_level(before[::-1], CLOSERS, OPENERS), *_level(after, OPENERS, CLOSERS)}
        is_decisive &= beside.isdisjoint(_AND if value else _OR)
        rest = len(before) - len(list(_level(before[::-1], CLOSERS, OPENERS, nested=True))) - 1
        if rest < 0:
            return Reading(value, is_decisive)
        if "," in beside and rest > 0 and before[0] in ("if", "elif", "assert"):
            return Reading(None)  # It is one argument among others of some function.
        before = before[:rest]
        after = after[len(list(_level(after, OPENERS, CLOSERS, nested=True))) + 1 :]


def _level(
    tokens: list[str], deeper: frozenset[str], shallower: frozenset[str], *, nested: bool = False
) -> Iterator[str]:
    """The tokens up to the bracket that ends this level; with `nested`, inner ones too."""
    for token, depth in zip(tokens, depths(tokens, deeper, shallower), strict=True):
        if depth < 0:
            return
        if nested or not depth:
            yield token


def _comparison(operator: str, operand: str) -> bool | None:
    if operator in _ENDS_AN_OPERAND:
        return True
    if operator == "is" or (operator == "." and operand in ("is_some", "is_none", "has_value")):
        return operand in ("not", "True", "is_some", "has_value")
    if operand == "-1":
        return {">": True, "!=": True, "==": False}.get(operator)
    if operand == "0" and operator == "<=":
        return False
    if operand in OFF or operand == "1":
        is_count = operand == "1" and operator == "<="
        return False if is_count else {">": True, "!=": True, "==": False}.get(operator)
    return None
