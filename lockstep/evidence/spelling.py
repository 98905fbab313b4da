"""A statement's tokens for a fingerprint.

Siblings may be compared loosely. Here a formatter must change nothing, yet `a == (b or c)` must
differ from `a == b or c`, so parentheses are dropped only where they hold a whole operand.
"""

import re
from contextlib import suppress

from lockstep.syntax.canonical import CLOSERS, OPENERS, canonical
from lockstep.syntax.model import Statement

_COMPARISONS = frozenset({"==", "!=", "<=", ">="})
_LEADING = frozenset(
    {"if", "elif", "while", "return", "yield", "assert", "with", "for", "del", "raise", "except"}
    | {"case", "match", "->"}
)
_BEFORE_AN_ITEM = OPENERS | {",", "=", ":"}
_AFTER_AN_ITEM = CLOSERS | {",", ":", "for"}
_END = ";"
_NUMBER = re.compile(r"\.?\d")
_FIELD = re.compile(r"\{[^{}:]*")


def spelling(statement: Statement) -> tuple[str, ...]:
    if statement.document.language != "python":
        return _joined_strings(statement.tokens)
    # The extra token keeps `canonical` from dropping parentheses by its own, looser rule.
    tokens = [_literal(token) for token in canonical(f"{statement.code} {_END}", "python")]
    if statement.is_elif:
        tokens[0] = "elif"
    if tokens[0] == "class" and tokens[2:4] == ["(", ")"]:
        del tokens[2:4]
    idle = _idle_parentheses(tokens)
    return tuple(token for position, token in enumerate(tokens[:-1]) if position not in idle)


def is_assignment(token: str) -> bool:
    return token.endswith("=") and token not in _COMPARISONS and token != ":="


def _joined_strings(tokens: tuple[str, ...]) -> tuple[str, ...]:
    """A formatter splits a long string into adjacent ones."""
    joined: list[str] = []
    for token in tokens:
        if token[0] == '"' and joined and joined[-1][0] == '"':
            joined[-1] = joined[-1][:-1] + token[1:]
        else:
            joined.append(token)
    return tuple(joined)


def _literal(token: str) -> str:
    if token.startswith(('f"', 'fr"', 'rf"')):
        return _FIELD.sub(lambda field: "".join(field[0].split()), token)
    if not _NUMBER.match(token):
        return token
    if not token.replace("_", "").isdigit():
        with suppress(ValueError):
            return repr(float(token))
    return token.lower()


def _idle_parentheses(tokens: list[str]) -> set[int]:
    idle: set[int] = set()
    opened: list[tuple[int, set[str]]] = []
    for position, token in enumerate(tokens):
        if token in OPENERS:
            opened.append((position, set()))
        elif token in CLOSERS and opened:
            start, inside = opened.pop()
            if token != ")" or start + 1 == position or inside & {"for", "yield"}:
                continue
            is_idle = _holds_an_item if opened else _holds_a_clause
            if is_idle(tokens, start, position, "," in inside):
                idle |= {start, position}
        elif opened:
            opened[-1][1].add(token)
    return idle


def _holds_an_item(tokens: list[str], start: int, end: int, is_tuple: bool) -> bool:
    """One whole argument, element or value, inside other brackets."""
    before, after = tokens[start - 1], tokens[end + 1]
    return not is_tuple and before in _BEFORE_AN_ITEM and after in _AFTER_AN_ITEM


def _holds_a_clause(tokens: list[str], start: int, end: int, is_tuple: bool) -> bool:
    """A side of an assignment, what a statement's keyword takes, or one element of those."""
    before, after = tokens[start - 1] if start else "=", tokens[end + 1]
    if "for" in tokens[:2] and (before, after) in (("for", "in"), ("in", ":")):
        return True
    leads = before in _LEADING and (start <= 2 or before == "->")
    opens = leads or is_assignment(before) or before == ":"
    closes = after in (_END, ":", "as", "from") or is_assignment(after)
    if is_tuple:
        return opens and closes and tokens[0] != "assert"
    return (opens or before == ",") and (closes or after == ",")
