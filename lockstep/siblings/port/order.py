"""Whether it matters which of two statements runs first."""

from lockstep.siblings.port.scopes import declarations
from lockstep.siblings.port.transplant import Translate
from lockstep.source.locals import bound_names
from lockstep.source.model import Statement

_LEAVES = frozenset({"return", "break", "continue", "raise", "throw", "goto"})
_UPDATES = frozenset(("=", "++", "--", *(f"{sign}=" for sign in (*"+-*/%&|^", "<<", "//"))))


def depend(ours: Statement, theirs: Statement, translate: Translate = str) -> bool:
    """Whether one may skip the other, or changes a variable of the other's."""
    uses, updates = ({*map(translate, names)} for names in (ours.names, _updated(ours)))
    shared = uses & _updated(theirs) or updates & theirs.names
    return bool(shared) or not _LEAVES.isdisjoint(ours.names | theirs.names)


def _updated(statement: Statement) -> set[str]:
    """The variable that it gives a new value, or an element of, without declaring it."""
    tokens = statement.tokens
    if statement.kind != "simple" or len(tokens) < 2:
        return set()
    if tokens[0] in ("++", "--"):
        return {tokens[1]}
    is_update = tokens[1] in _UPDATES or (tokens[1] == "[" and not _UPDATES.isdisjoint(tokens))
    is_first_value = tokens[0] in bound_names(statement) and not declarations(tokens[0], statement)
    return {tokens[0]} if is_update and not is_first_value else set()
