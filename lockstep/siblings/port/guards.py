"""What decides whether a statement runs: its blocks, its `#if` branches, and branches before it."""

from functools import lru_cache
from typing import NamedTuple

from lockstep.source.directives import CONTINUES, OPENS
from lockstep.source.model import Statement
from lockstep.source.reader import directive_word

Guard = tuple[Statement, bool]
"""A header, directive or annotation, and whether the statement is under it or in its `else`."""

_CONTINUATIONS = frozenset({"else", "elif", "except", "finally", "catch"})
_LOOP_HINTS = frozenset({"unroll", "nounroll", "omp", "clang", "ivdep", "simd"})
_MAX_CHAIN = 50  # Of a longer `elif` chain, the nearest branches say where a statement is.


class Links(NamedTuple):
    """A statement's nearest guards. All its others follow from theirs."""

    parent: Statement | None
    branch: Statement | None
    continued: Statement | None
    """The `if` of an `else`, or the `#if` of an `#else` or `#endif`."""
    annotation: Statement | None
    """The decorator or unrolling hint just before it."""


@lru_cache(maxsize=1 << 13)
def links(statement: Statement) -> Links:
    above = statement.neighbour(-1)
    annotation = above if above and is_annotation(above) else None
    return Links(statement.parent, statement.branch, _continued(statement), annotation)


@lru_cache(maxsize=1 << 13)
def guards(statement: Statement) -> frozenset[Guard]:
    parent, branch, _, annotation = links(statement)
    found = _inside(parent) | _inside(branch) | _passed(statement)
    return found | {(annotation, True)} if annotation else found


def is_annotation(statement: Statement) -> bool:
    """Whether it applies to whichever statement comes next."""
    first = statement.document.masked_text[statement.start]
    if statement.kind == "directive":
        return statement.tokens[1:2] == ("pragma",) and not _LOOP_HINTS.isdisjoint(statement.names)
    if statement.kind != "simple" or first in "@#":
        return statement.kind == "simple"
    is_bare = statement.document.masked_text[statement.end - 1] != ";" and first.isupper()
    return (
        is_bare and "UNROLL" in statement.tokens[0] and not statement.document.language.is_indented
    )


def opens_branch(statement: Statement) -> bool:
    word = directive_word(statement)
    return word in OPENS or word in CONTINUES


def is_braceless(header: Statement) -> bool:
    """Whether it is an `if`, an `else` or a loop that holds just the one statement after it."""
    text = header.document.masked_text
    return (
        header.kind == "header"
        and not header.document.language.is_indented
        and text[header.start] != "#"
        and text[header.end - 1] != "{"
    )


@lru_cache(maxsize=1 << 12)
def _inside(guard: Statement | None) -> frozenset[Guard]:
    """A header can be under an `#if` that its block is not, so the two kinds nest apart."""
    if guard is None:
        return frozenset()
    outer = guard.branch if guard.kind == "directive" else guard.parent
    return _inside(outer) | _passed(guard) | {(guard, True)}


def _passed(statement: Statement) -> set[Guard]:
    found: set[Guard] = set()
    while len(found) < _MAX_CHAIN and (earlier := _continued(statement)):
        found.add((statement := earlier, False))
    return found


def _continued(statement: Statement) -> Statement | None:
    statements = statement.document.statements
    if statement.kind == "directive" and statement.opener:
        if not opens_branch(statement):
            return statement.opener
        above = statements[statement.index - 1]
        return above if opens_branch(above) else above.branch
    if statement.kind != "header" or statement.tokens[0] not in _CONTINUATIONS:
        return None
    index = statement.index - 1
    while index > 0 and statements[index].kind == "directive":
        index -= 1
    around = (statements[index], *statements[index].ancestors()) if index >= 0 else ()
    return next((s for s in around if s.parent is statement.parent), None)
