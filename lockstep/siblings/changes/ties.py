"""Group the edits of a change into those that depend on each other."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache, partial

from lockstep.core.groups import gathered, grouped
from lockstep.siblings.changes.edits import Edit, Revision
from lockstep.siblings.changes.risk import ordering_of
from lockstep.source.locals import bound_names, locals_of
from lockstep.source.model import Function, Statement
from lockstep.source.parentheses import is_assignment

_MAX_RIVALS = 50


@lru_cache(maxsize=32)
def connected(revision: Revision) -> list[list[Edit]]:
    """In source order, with each rewritten hunk in one piece."""
    # Includes are neighbours by accident.
    rewritten = (
        hunk
        for hunk in revision.hunks
        if any(edit.is_whole and edit.statement.kind != "import" for edit in hunk)
    )
    return components(revision.edits, [*dependent(revision), *rewritten])


@lru_cache(maxsize=32)
def dependent(revision: Revision) -> list[list[Edit]]:
    """In source order. To stand side by side is no tie here."""
    names = _Names(revision)
    whole = {edit.statement for edit in revision.edits if edit.is_whole}
    holders = gathered(
        (tie, edit)
        for edit in revision.edits
        for tie in (*_structural(edit, whole), *names.ties(edit))
    )
    links = [*holders.values(), *(link for hunk in revision.hunks for link in _in_hunk(hunk))]
    return components(revision.edits, links)


def _in_hunk(hunk: list[Edit]) -> Iterator[list[Edit]]:
    """What replaces a statement goes with its removal, and what reads a value with its writer."""
    touching = gathered((name, edit) for edit in hunk for name in edit.statement.names)
    removed = [edit for edit in hunk if not edit.new]
    added = [edit for edit in hunk if not edit.old]
    for edit in hunk:
        if edit.is_whole and (written := _written(edit.statement)):
            yield touching.get(written, [])
    for edit, following in itertools.pairwise(hunk):
        if edit.statement.code.startswith(("@", "#[", "#pragma")):
            yield [edit, following]
    for edit in removed if added else ():
        yield [edit, max(added[:_MAX_RIVALS], key=partial(_shared_names, edit))]


def _shared_names(first: Edit, second: Edit) -> int:
    return len(first.statement.names & second.statement.names)


def _written(statement: Statement) -> str | None:
    """The variable that it assigns, or whose method it calls."""
    tokens = statement.tokens[2:] if statement.tokens[0] in ("self", "this") else statement.tokens
    if statement.kind != "simple" or len(tokens) < 2 or not tokens[0].isidentifier():
        return None
    is_method = tokens[1] in (".", "->") and not ordering_of(statement)
    return tokens[0] if is_method or tokens[1] == "[" or is_assignment(tokens[1]) else None


def components(items: list[Edit], links: Iterable[list[Edit]]) -> list[list[Edit]]:
    leaders = {item: item for item in items}

    def leader(item: Edit) -> Edit:
        while leaders[item] is not item:
            leaders[item] = item = leaders[leaders[item]]
        return item

    for linked in links:
        for item in linked[1:]:
            leaders[leader(item)] = leader(linked[0])
    return list(grouped(items, leader).values())


def _structural(edit: Edit, whole: set[Statement]) -> Iterator[Hashable]:
    """A header that comes or goes takes its block along, and a closer goes with its opener."""
    for statement in filter(None, (edit.old, edit.new)):
        yield statement
        if statement.parent in whole:
            yield statement.parent
        if statement.opener:
            yield statement.opener
        if edit.old and edit.new and edit.old.depth != edit.new.depth and statement.parent:
            yield statement.parent


class _Names:
    """Ties by the names that a change brings in, takes out or gives a new value."""

    def __init__(self, revision: Revision) -> None:
        self._revision = revision
        self._changed: dict[Function | None, set[str]] = defaultdict(set)
        self._signatures: set[str] = set()
        for edit in revision.edits:
            function = revision.function_of(edit)
            self._changed[function] |= _defined(edit)
            if function and edit.statement.is_signature:
                self._signatures.add(function.short_name)
        self._moved = {edit for edit in revision.moves if len(edit.statement.tokens) > 2}
        self._changed[None] |= revision.before.names ^ revision.after.names
        self._locals: dict[Function | None, set[str]] = {None: set()}

    def ties(self, edit: Edit) -> Iterator[Hashable]:
        function = self._revision.function_of(edit)
        if edit in self._moved:
            yield function, edit.statement.tokens
        for words in (edit.old_words, edit.new_words):
            fields = (b for a, b in itertools.pairwise(words) if a in (".", "->"))
            yield from self._changed[None].intersection(fields)
        # A name may be given as a string, as to `getattr` or in a cache's key.
        changed = {word.strip('"') for word in (*edit.gained, *edit.lost)}
        for name in {*changed, *edit.interpolated, *_defined(edit)}:
            if name in self._locals_of(function):
                if name in self._changed[function]:
                    yield function, name
            elif name in self._changed[None]:
                yield name
        # A call that changes along with the signature of what it calls.
        yield from edit.statement.names & self._signatures

    def _locals_of(self, function: Function | None) -> set[str]:
        if function not in self._locals:
            assert function
            is_present = function in self._revision.after.by_function
            earlier = self._revision.function_then(function) if is_present else None
            self._locals[function] = {
                *locals_of(function),
                *(locals_of(earlier) if earlier else ()),
            }
        return self._locals[function]


def _defined(edit: Edit) -> set[str]:
    """The names whose declaration comes or goes."""
    old, new = (bound_names(side) if side else set() for side in (edit.old, edit.new))
    return old ^ new
