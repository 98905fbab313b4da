"""Which declarations a statement sees, and whether every branch has one."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from lockstep.siblings.changes.strings import interpolated
from lockstep.siblings.port.guards import guards, is_annotation
from lockstep.source import brackets
from lockstep.source.locals import bound_names, substituted
from lockstep.source.model import Document, Statement

UPDATES = frozenset(("=", "++", "--", *(f"{sign}=" for sign in (*"+-*/%&|^", "<<", "//"))))
_TYPES = frozenset({"class", "struct", "union", "enum"})
_ALWAYS_ENTERED = frozenset({"with", "finally", "else"})  # An `else` only needs its `if` to fail.
_CONSTANT = re.compile(r"\bconst(?:expr)?\b[\w :]*$")
_MAX_CONDITIONS = 12

Condition = tuple[tuple[str, ...], bool]


class Declared(IntEnum):
    NOWHERE = 0
    ON_SOME_BRANCHES = 1
    ON_EVERY_BRANCH = 2


def how_declared(name: str, user: Statement) -> Declared:
    found = declarations(name, user)
    if not found:
        return Declared.NOWHERE
    known = conditions(user)
    # One that only a loop brings round, from further down, is missing the first time.
    ready = (s for s in found if s.index <= user.index or _scope(s) is not _scope(user))
    is_sure = _always([conditions(statement) - known for statement in ready], _MAX_CONDITIONS)
    return Declared.ON_EVERY_BRANCH if is_sure else Declared.ON_SOME_BRANCHES


def declarations(name: str, user: Statement) -> list[Statement]:
    """Those in the innermost scope that has any for `user` to see."""
    is_indented, opposite = user.document.language.is_indented, _opposite(user)
    for scope in (*filter(_is_scope, user.ancestors()), None):
        listed = _declared_in(user.document, scope).get(name, [])
        is_type = scope is not None and not scope.function and bool(scope.names & _TYPES)
        if is_indented and is_type and scope is not _scope(user):
            continue
        is_ordered = scope is _scope(user) if is_indented else not is_type
        seen = [
            statement
            for statement in listed
            if not is_ordered
            or (is_indented and _share_a_loop(statement, user))
            or (statement.index < user.index and opposite.isdisjoint(conditions(statement)))
        ]
        if seen or (is_indented and listed):
            return seen
    return []


def rivals(name: str, declaration: Statement) -> list[Statement]:
    """Other declarations of it in the same block, which a C compiler would refuse."""
    if declaration.document.language.binds_by != "type" or declaration.kind != "simple":
        return []
    if not declaration.function and (name, "(") in pairwise(declaration.tokens):
        return []  # Overloads share a name.
    listed = _declared_in(declaration.document, declaration.parent).get(name, [])
    opposite = _opposite(declaration)
    return [s for s in listed if s is not declaration and opposite.isdisjoint(conditions(s))]


def constant_assigned(statement: Statement) -> str | None:
    """The variable that it gives a new value, if that is declared `const`."""
    name, *rest = statement.tokens
    if statement.document.language.binds_by != "type" or UPDATES.isdisjoint(rest[:1]):
        return None
    # In `const float* row`, only what it points to is constant.
    heads = [" ".join(s.tokens[: s.tokens.index(name)]) for s in declarations(name, statement)]
    return name if heads and all(map(_CONSTANT.search, heads)) else None


def introduced(statement: Statement) -> set[str]:
    """The names that it declares for the statements after it."""
    function, tokens = statement.function, statement.tokens
    if function and function.header is statement:
        return {function.short_name}
    if statement.kind == "header" and tokens[0] in _TYPES:
        return set(tokens[1:2]) - _TYPES - {"{"}
    if _is_scope(statement):
        return set()
    if statement.document.language.binds_by != "type":
        return bound_names(statement)
    # The parameters of a prototype are names for nobody.
    return bound_names(statement) & {token for _, token in brackets.outermost(tokens)}


def declares(statement: Statement) -> set[str]:
    """For the statements after it, or for those in its block."""
    return introduced(statement) | (bound_names(statement) if _is_scope(statement) else set())


def outermost(statement: Statement) -> list[Statement]:
    """The statements of the outermost function around it."""
    functions = [s.function for s in (statement, *statement.ancestors()) if s.function]
    return functions[-1].statements if functions else []


def variables(statement: Statement) -> set[str]:
    """The names that it uses, but for fields, keywords of arguments and what it only declares."""
    tokens, language = statement.tokens, statement.document.language
    marked = substituted(tokens, dict.fromkeys(statement.names, ""), language)
    used = [token for token, mark in zip(tokens, marked, strict=True) if not mark]
    if language.has_formatted_strings:
        used += (name for token in tokens if token[-1] == '"' for name in interpolated(token))
    declared = bound_names(statement) | introduced(statement)
    if language.binds_by != "type" and not statement.is_signature and "for" not in tokens:
        declared = {name for name in declared if used.count(name) < 2}
    return set(used) - declared - {after for before, after in pairwise(tokens) if before == "::"}


@lru_cache(maxsize=1 << 13)
def conditions(statement: Statement) -> frozenset[Condition]:
    """Its guards by their text, since two `#if`s with one test go the same way."""
    return frozenset(
        _condition(guard.tokens, holds)
        for guard, holds in guards(statement)
        if not (guard.tokens[0] in _ALWAYS_ENTERED and len(guard.tokens) <= 2)
        if guard.tokens[0] != "with" and guard.tokens != ("#", "else")
        if not (_is_scope(guard) or is_annotation(guard))
    )


def _condition(tokens: tuple[str, ...], holds: bool) -> Condition:
    if tokens[:2] == ("#", "ifndef"):
        return ("#", "ifdef", *tokens[2:]), not holds
    return tokens, holds


def _opposite(statement: Statement) -> set[Condition]:
    return {(test, not holds) for test, holds in conditions(statement)}


def _always(cases: list[frozenset[Condition]], depth: int) -> bool:
    """Whether one of the cases holds, however the tests come out."""
    if not cases or not all(cases) or not depth:
        return bool(cases) and not all(cases)
    shortest = min(cases, key=len)
    test = min(shortest)[0]
    return all(
        _always([c - {(test, holds)} for c in cases if (test, not holds) not in c], depth - 1)
        for holds in (True, False)
    )


def _share_a_loop(first: Statement, second: Statement) -> bool:
    loops = (header for header in second.ancestors() if header.tokens[0] in ("for", "while"))
    return any(loop.index < first.index <= loop.last for loop in loops)


def _is_scope(header: Statement) -> bool:
    if header.kind != "header":
        return False
    is_indented = header.document.language.is_indented
    return not is_indented or header.is_signature or header.tokens[0] == "class"


def _scope(statement: Statement) -> Statement | None:
    return next(filter(_is_scope, statement.ancestors()), None)


@lru_cache(maxsize=256)
def _declared_in(document: Document, scope: Statement | None) -> dict[str, list[Statement]]:
    found = {name: [scope] for name in bound_names(scope)} if scope else {}
    for statement in _directly_in(document, scope):
        for name in introduced(statement):
            found.setdefault(name, []).append(statement)
    return found


def _directly_in(document: Document, scope: Statement | None) -> Iterator[Statement]:
    index, last = (scope.index + 1, scope.last) if scope else (0, len(document.statements) - 1)
    while index <= last:
        statement = document.statements[index]
        yield statement
        index = (statement.last if _is_scope(statement) else index) + 1
