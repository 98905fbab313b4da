"""Counting brackets, in tokens and in text whose strings and comments are masked."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate

OPENERS = frozenset("([{")
CLOSERS = frozenset(")]}")

_PAIRS = {"(": ")", "[": "]", "{": "}", "<": ">"}


def depths(
    tokens: Iterable[str], openers: Container[str] = OPENERS, closers: Container[str] = CLOSERS
) -> Iterator[int]:
    """How many brackets are open after each token."""
    return accumulate((token in openers) - (token in closers) for token in tokens)


def outermost(
    tokens: Sequence[str], openers: Container[str] = OPENERS, closers: Container[str] = CLOSERS
) -> Iterator[tuple[int, str]]:
    """The tokens after which no bracket is open, with their positions."""
    levels = enumerate(depths(tokens, openers, closers))
    return ((position, tokens[position]) for position, depth in levels if depth <= 0)


def closing(tokens: Sequence[str], opener: int) -> int:
    """The position of the bracket that closes `opener`, else the number of tokens."""
    depth = 0
    for position in range(opener, len(tokens)):
        depth += (tokens[position] in OPENERS) - (tokens[position] in CLOSERS)
        if depth == 0:
            return position
    return len(tokens)


def marks(
    text: str, wanted: str = "", start: int = 0, end: int | None = None, brackets: str = "([{"
) -> Iterator[tuple[re.Match[str], int]]:
    """Each bracket and each match of the pattern `wanted`, with how many are open after it."""
    pattern, steps = _scanner(wanted, brackets)
    depth = 0
    for mark in pattern.finditer(text, start, len(text) if end is None else end):
        depth += steps.get(mark[0], 0)
        yield mark, depth


def closer(text: str, opener: int) -> int | None:
    """The offset of the bracket that closes the one at `opener`. Only its own kind counts."""
    found = marks(text, start=opener, brackets=text[opener])
    return next((mark.start() for mark, depth in found if not depth), None)


def between_commas(
    text: str, start: int = 0, end: int | None = None, brackets: str = "([{"
) -> Iterator[tuple[int, int]]:
    """The start and end of each item of a list. The last may be blank."""
    floor = 0  # A `>` that closes nothing must not hide the commas after it.
    for mark, depth in marks(text, ",", start, end, brackets):
        if mark[0] == "," and depth <= floor:
            yield start, mark.start()
            start, floor = mark.end(), depth
    yield start, len(text) if end is None else end


@cache
def _scanner(wanted: str, brackets: str) -> tuple[re.Pattern[str], dict[str, int]]:
    steps = dict.fromkeys(brackets, 1) | {_PAIRS[opener]: -1 for opener in brackets}
    any_bracket = f"[{re.escape(''.join(steps))}]"
    return re.compile(f"{any_bracket}|{wanted}" if wanted else any_bracket), steps
