"""The code of one member or copy: a whole file, one function of it, or a few statements."""

from functools import cached_property

from msgspec.structs import replace

from lockstep.core.errors import UnreadableError, did_you_mean
from lockstep.core.facts import Facts
from lockstep.source.families.sets import Member
from lockstep.source.model import Document, Function, Statement
from lockstep.source.reader import read_document

_MIN_KEPT_IN_RENAME = 0.75  # Of tokens. Unrelated functions share about half, in punctuation.


class Unit:
    is_copy = False
    """It was found by search, so any name may be another on the other side."""

    def __init__(self, member: Member, document: Document) -> None:
        self.member = member
        self.document = document
        self.statements: list[Statement] = document.statements
        self.functions: list[Function] = document.functions
        self.roots: list[Function] = []
        """The member's function and its overloads; empty for a whole file."""
        if member.function:
            self.roots = document.functions_named(member.function)
            if not self.roots:
                hint = did_you_mean(member.function, [f.short_name for f in document.functions])
                raise UnreadableError(f"{member.path} has no function `{member.function}`{hint}")
            self.statements = list(dict.fromkeys(s for root in self.roots for s in root.statements))
            self.functions = list(dict.fromkeys(s.function for s in self.statements if s.function))

    @property
    def is_whole(self) -> bool:
        return self.statements is self.document.statements

    def holds(self, statement: Statement) -> bool:
        return not self.roots or any(
            root.first <= statement.index <= root.header.last for root in self.roots
        )

    @cached_property
    def names(self) -> frozenset[str]:
        if self.is_whole:
            return self.document.names
        return frozenset().union(*(statement.names for statement in self.statements))

    @cached_property
    def by_function(self) -> dict[Function | None, list[Statement]]:
        """Each function's own statements; under `None`, those outside every function."""
        grouped: dict[Function | None, list[Statement]] = {None: []}
        for statement in self.statements:
            grouped.setdefault(statement.function, []).append(statement)
        return grouped


class Excerpt(Unit):
    """Some of the statements of `root`; without one, of those outside every function."""

    is_copy = True

    def __init__(
        self, member: Member, document: Document, root: Function | None, span: range
    ) -> None:
        self.member, self.document, self.span = member, document, span
        self.roots = [root] if root else []
        inside = document.statements[span.start : span.stop]
        self.statements = inside if root else [s for s in inside if not s.function]
        self.functions = list(dict.fromkeys(s.function for s in self.statements if s.function))
        self.by_function |= {} if root in self.by_function else {root: []}

    def holds(self, statement: Statement) -> bool:
        return statement.index in self.span and bool(self.roots or not statement.function)


def extent(function: Function | None, length: int) -> range:
    """The positions of its statements; without one, of all `length` in the file."""
    return range(function.first, function.header.last + 1) if function else range(length)


def read_unit(facts: Facts, member: Member) -> Unit:
    return Unit(member, read_document(facts, member.path))


def earlier_unit(before: Facts, now: Unit) -> Unit:
    """The same member in a base, where its function may have had another name."""
    member, document = now.member, read_document(before, now.member.path)
    if member.function and not document.functions_named(member.function):
        from rapidfuzz.distance import Indel

        def likeness(old: Function) -> tuple[bool, float]:
            ours, theirs = (
                [t for s in f.statements for t in s.tokens] for f in (now.roots[0], old)
            )
            code = Indel.normalized_similarity(ours, theirs)
            # Siblings are near-copies, so their names say as much as their code.
            name = Indel.normalized_similarity(old.name, now.roots[0].name)
            return code >= _MIN_KEPT_IN_RENAME, code + name

        gone = [f for f in document.functions if not now.document.functions_named(f.name)]
        if gone and likeness(best := max(gone, key=likeness))[0]:
            member = replace(member, function=best.name)
    return Unit(member, document)
