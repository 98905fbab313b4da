"""Integer constant expressions, in three values: a number, or None for unknown."""

import operator
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

_BITS = 64
_MAX_DEPTH = 60
_INTEGER = re.compile(r"(0x[\da-f]{1,32}|0b[01]{1,64}|\d{1,32})([ulz]{0,3})")
_PRECEDENCE = {
    operator: level
    for level, operators in enumerate(
        ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"), start=1
    )
    for operator in operators.split()
}
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_WRAPPING = {
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}
_SPELLINGS = {"and": "&&", "or": "||", "not": "!", "true": "1", "false": "0"}


class _Value(NamedTuple):
    number: int | None
    unsigned: bool = False


class _MalformedError(Exception):
    pass


def evaluate(words: Sequence[str], value_of: Callable[[str], int | None]) -> int | None:
    """As `#if` computes. A call, and anything malformed, is unknown."""
    parser = _Parser(_respelled(words), value_of)
    try:
        value = parser.conditional(0)
    except _MalformedError:
        return None
    return None if parser.pending else value.number


def _respelled(words: Sequence[str]) -> list[str]:
    """The lexer keeps `>>` as two tokens."""
    result: list[str] = []
    for word in words:
        if word == ">" and result and result[-1] == ">":
            result[-1] = ">>"
        elif word in ("--", "++"):
            result += word
        else:
            result.append(_SPELLINGS.get(word, word))
    return result


class _Parser:
    def __init__(self, words: list[str], value_of: Callable[[str], int | None]) -> None:
        self.pending = words[::-1]
        self._value_of = value_of

    def conditional(self, depth: int) -> _Value:
        test = self._binary(1, depth)
        if not self._accept("?"):
            return test
        yes = self.conditional(depth + 1)
        self._expect(":")
        no = self.conditional(depth + 1)
        if test.number is None:
            chosen = yes.number if yes.number == no.number else None
        else:
            chosen = yes.number if test.number else no.number
        return _wrap(chosen, yes.unsigned or no.unsigned)

    def _binary(self, level: int, depth: int) -> _Value:
        left = self._unary(depth)
        while self.pending and _PRECEDENCE.get(self.pending[-1], 0) >= level:
            sign = self.pending.pop()
            left = _apply(sign, left, self._binary(_PRECEDENCE[sign] + 1, depth + 1))
        return left

    def _unary(self, depth: int) -> _Value:
        if depth > _MAX_DEPTH or not self.pending:
            raise _MalformedError
        word = self.pending.pop()
        if word == "(":
            value = self.conditional(depth + 1)
            self._expect(")")
            return value
        if word in ("!", "~", "-", "+"):
            number, unsigned = self._unary(depth + 1)
            if number is None:
                return _Value(None, unsigned and word != "!")
            if word == "!":
                return _Value(int(not number))
            return _wrap({"~": ~number, "-": -number, "+": number}[word], unsigned)
        if not word.isidentifier():
            return _literal(word)
        return _Value(None if self._skip_arguments() else self._value_of(word))

    def _skip_arguments(self) -> bool:
        if not self._accept("("):
            return False
        depth = 1
        while depth and self.pending:
            depth += {"(": 1, ")": -1}.get(self.pending.pop(), 0)
        return True

    def _accept(self, word: str) -> bool:
        return bool(self.pending and self.pending[-1] == word and self.pending.pop())

    def _expect(self, word: str) -> None:
        if not self._accept(word):
            raise _MalformedError


def _literal(word: str) -> _Value:
    if len(word) == 3 and word[0] == word[2] == "'":
        return _Value(ord(word[1]))
    found = _INTEGER.fullmatch(word.lower().replace("'", ""))
    if not found:
        raise _MalformedError
    digits = found[1]
    try:
        number = int(digits, 8 if digits[0] == "0" and digits.isdecimal() else 0)
    except ValueError:
        raise _MalformedError from None
    return _wrap(number, "u" in found[2] or number >= 2 ** (_BITS - 1))


def _apply(sign: str, left: _Value, right: _Value) -> _Value:
    if sign in ("&&", "||"):
        decisive = sign == "||"
        sides = [None if side.number is None else bool(side.number) for side in (left, right)]
        if decisive in sides:
            return _Value(int(decisive))
        return _Value(None if None in sides else int(not decisive))
    if sign in ("<<", ">>"):
        if left.number is None or right.number is None or not 0 <= right.number < _BITS:
            return _Value(None, left.unsigned)
        shift = operator.lshift if sign == "<<" else operator.rshift
        return _wrap(shift(left.number, right.number), left.unsigned)
    unsigned = left.unsigned or right.unsigned
    a, b = _wrap(left.number, unsigned).number, _wrap(right.number, unsigned).number
    if sign in _COMPARISONS:
        return _Value(None if a is None or b is None else int(_COMPARISONS[sign](a, b)))
    if a is None or b is None or (sign in "/%" and not b):
        return _Value(None, unsigned)
    if sign in _WRAPPING:
        return _wrap(_WRAPPING[sign](a, b), unsigned)
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    return _wrap(quotient if sign == "/" else a - quotient * b, unsigned)


def _wrap(number: int | None, unsigned: bool) -> _Value:
    if number is None:
        return _Value(None, unsigned)
    lowest = 0 if unsigned else -(1 << _BITS - 1)
    return _Value((number - lowest) % (1 << _BITS) + lowest, unsigned)
