"""Group the edits of a change into those that depend on each other."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from lockstep.siblings.changes.edits import Edit, Revision
from lockstep.source.locals import bound_names, local_names
from lockstep.source.model import Function, Statement


def connected(revision: Revision, among: list[Edit] | None = None) -> list[list[Edit]]:
    """In source order. Among given edits, to stand side by side is no tie."""
    holders: dict[Hashable, list[Edit]] = defaultdict(list)
    names = _Names(revision)
    whole = {edit.statement for edit in revision.edits if edit.is_whole}
    for number, hunk in enumerate([among] if among else revision.hunks):
        # Includes are neighbours by accident.
        rewrites = not among and any(e.is_whole and e.statement.kind != "import" for e in hunk)
        for edit in hunk:
            for tie in (*_structural(edit, whole), *names.ties(edit), *[number] * rewrites):
                holders[tie].append(edit)
    return components(among or revision.edits, holders.values())


def components(items: list[Edit], links: Iterable[list[Edit]]) -> list[list[Edit]]:
    leaders = {item: item for item in items}

    def leader(item: Edit) -> Edit:
        while leaders[item] is not item:
            leaders[item] = item = leaders[leaders[item]]
        return item

    for linked in links:
        for item in linked[1:]:
            leaders[leader(item)] = leader(linked[0])
    groups: dict[Edit, list[Edit]] = defaultdict(list)
    for item in items:
        groups[leader(item)].append(item)
    return list(groups.values())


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
        for name in {*edit.gained, *edit.lost, *edit.interpolated, *_defined(edit)}:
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
            statements = [*function.statements, *(earlier.statements if earlier else ())]
            self._locals[function] = local_names(statements)
        return self._locals[function]


def _defined(edit: Edit) -> set[str]:
    """The names whose declaration comes or goes."""
    old, new = (bound_names(side) if side else set() for side in (edit.old, edit.new))
    return old ^ new
