"""What a change did to one member, statement by statement."""

from collections.abc import Iterator
from copy import copy
from functools import cached_property

from lockstep.core.groups import grouped
from lockstep.siblings.align.alignment import Alignment
from lockstep.siblings.changes.strings import interpolated, merged
from lockstep.siblings.changes.token_edits import Projection, TokenEdit, token_edits
from lockstep.source.canonical import joined_strings
from lockstep.source.families.sets import Member
from lockstep.source.families.units import Excerpt, Unit, extent
from lockstep.source.model import Function, Statement


class Edit:
    """One statement added, removed or changed."""

    def __init__(self, old: Statement | None, new: Statement | None, *, only_renames: bool) -> None:
        self.old, self.new = old, new
        self.only_renames = only_renames
        """It does nothing but follow a local to its new name."""
        statement = new or old
        assert statement
        self.statement: Statement = statement

    @property
    def is_whole(self) -> bool:
        """Whether the statement came or went, rather than changed."""
        return not (self.old and self.new)

    @cached_property
    def old_words(self) -> list[str]:
        return [token.text for token in self.old.spelled] if self.old else []

    @cached_property
    def new_words(self) -> list[str]:
        return [token.text for token in self.new.spelled] if self.new else []

    @cached_property
    def token_edits(self) -> list[TokenEdit]:
        return token_edits(self.old_words, self.new_words)

    @cached_property
    def gained(self) -> tuple[str, ...]:
        return tuple(self.new_words[at] for token_edit in self.token_edits for at in token_edit.new)

    @cached_property
    def lost(self) -> tuple[str, ...]:
        return tuple(self.old_words[at] for token_edit in self.token_edits for at in token_edit.old)

    @cached_property
    def interpolated(self) -> set[str]:
        """The names that it brings into f-strings."""
        gained, lost = (
            {n for w in side for n in interpolated(w)} for side in (self.gained, self.lost)
        )
        return gained - lost

    def inserted(self, token_edit: TokenEdit) -> list[str]:
        return self.new_words[token_edit.new.start : token_edit.new.stop]

    def is_keyword(self, token_edit: TokenEdit) -> bool:
        """Whether it only adds keyword arguments, whose place in the list does not matter."""
        return not token_edit.old and self.inserted(token_edit)[:3:2] == [",", "="]

    def lands(self, token_edit: TokenEdit, theirs: Statement, projection: Projection) -> bool:
        """Whether the sibling's statement has the text that this token edit replaces."""
        landed = projection.land(token_edit.old)
        return landed is not None or self.in_string(token_edit, theirs, projection) is not None

    def in_string(
        self, token_edit: TokenEdit, theirs: Statement, projection: Projection
    ) -> str | None:
        """The sibling's own version of an edited string, with the edit made."""
        at = projection.facing.get(token_edit.old.start)
        if (
            not (self.old and self.new and len(token_edit.old) == len(token_edit.new) == 1)
            or at is None
        ):
            return None
        places = (self.old, token_edit.old.start), (self.new, token_edit.new.start), (theirs, at)
        return merged(*(s.document.text[s.spelled[i].start : s.spelled[i].end] for s, i in places))

    def __repr__(self) -> str:
        return f"<{self.old} -> {self.new}>"


class Revision:
    """One member before and after a change."""

    def __init__(self, before: Unit, after: Unit) -> None:
        self.before, self.after = before, after
        self.whole = self
        """The file's revision, if this is an excerpt of it."""
        self._alignment = None if before.document is after.document else Alignment(before, after)

    def within(self, before: Excerpt) -> "Revision":
        """The same edits, as far as they are in an excerpt of the code before the change."""
        part = Revision(before, before)
        if self._alignment:
            part.whole, part._alignment, part.after = self, self._alignment, self._later(before)
            touched = (self._hunks_of_function.get(f, ()) for f in part.before.by_function)
            hunks = sorted((h for of_function in touched for h in of_function), key=self._order)
            hunks = [[edit for edit in hunk if part.holds(edit)] for hunk in hunks]
            part.hunks = list(filter(None, hunks))
        return part

    def named(self, member: Member) -> "Revision":
        """The same whole file, under the name that it has beside one copy."""
        same = copy(self)
        same.before, same.after = (Unit(member, u.document) for u in (self.before, self.after))
        same.hunks = self.hunks
        return same

    def holds(self, edit: Edit) -> bool:
        return self.before.holds(edit.old) if edit.old else self.after.holds(edit.statement)

    def now(self, old: Statement) -> Statement | None:
        return self._alignment.partner(old) if self._alignment else old

    def then(self, new: Statement) -> Statement | None:
        return self._alignment.origin(new) if self._alignment else new

    def function_now(self, old: Function) -> Function | None:
        return self._alignment.functions.get(old) if self._alignment else old

    def function_then(self, new: Function) -> Function | None:
        return self._alignment.function_origin(new) if self._alignment else new

    def is_renested(self, old: Statement, new: Statement) -> bool:
        """Whether indentation alone, or a brace that moved, put it in another block."""
        if old.depth == new.depth or new in self._tops:
            return False
        if old.parent and new.parent and self.now(old.parent) is new.parent:
            return False
        if old.document.language.is_indented:
            return True
        hosts = old.parent and self.now(old.parent), new.parent and self.then(new.parent)
        is_code = new.function is not None and bool(new.names) and new.kind in ("simple", "header")
        return is_code and all(host and _is_braced(host) for host in hosts)

    @cached_property
    def hunks(self) -> list[list[Edit]]:
        """Runs of edits with no untouched statement between them, in source order."""
        found: list[list[Edit]] = [[]]
        for edit in self._walk() if self._alignment else ():
            if edit and found[-1] and not self._same_function(found[-1][-1], edit):
                found.append([])
            if edit:
                found[-1].append(edit)
            elif found[-1]:
                found.append([])
        return [hunk for hunk in found if hunk]

    @cached_property
    def edits(self) -> list[Edit]:
        return [edit for hunk in self.hunks for edit in hunk]

    @cached_property
    def moves(self) -> list[Edit]:
        """The removals and additions of statements that only changed places in their function."""
        keys = {e: (self.function_of(e), e.statement.tokens) for e in self.edits if e.is_whole}
        removed = {key for edit, key in keys.items() if edit.old}
        added = {key for edit, key in keys.items() if edit.new}
        return [edit for edit, key in keys.items() if key in removed and key in added]

    def are_adjacent(self, first: Edit, second: Edit) -> bool:
        return self._hunk_numbers[first] == self._hunk_numbers[second]

    def function_of(self, edit: Edit) -> Function | None:
        """As it is now, unless it is gone."""
        function = edit.statement.function
        return function if edit.new or not function else self.function_now(function) or function

    def is_of_whole_function(self, edit: Edit) -> bool:
        """Whether its function was added or removed as a whole."""
        function = edit.statement.function
        if function is None or not edit.is_whole:
            return False
        return not (self.function_then(function) if edit.new else self.function_now(function))

    def function_before(self, edit: Edit) -> Function | None:
        """The innermost function around it that was there before the change."""
        if edit.old:
            return edit.old.function
        around = (s.function for s in (edit.statement, *edit.statement.ancestors()) if s.function)
        return next(filter(None, map(self.function_then, around)), None)

    def _later(self, before: Excerpt) -> Excerpt:
        """All that now stands between the kept statements on either side of it."""
        root = self.function_now(before.roots[0]) if before.roots else None
        old, new = before.document.statements, self.after.document.statements
        if before.roots and not root:
            return Excerpt(before.member, self.after.document, None, range(0))
        then, now = (
            extent(f, len(s)) for f, s in ((next(iter(before.roots), None), old), (root, new))
        )
        above = (self.now(old[at]) for at in range(before.span.start - 1, then.start - 1, -1))
        below = (self.now(old[at]) for at in range(before.span.stop, then.stop))
        start = next((s.index + 1 for s in above if s and s.index in now), now.start)
        stop = next((s.index for s in below if s and s.index in now), now.stop)
        return Excerpt(before.member, self.after.document, root, range(start, stop))

    @cached_property
    def _hunks_of_function(self) -> dict[Function | None, list[list[Edit]]]:
        return grouped(self.hunks, lambda hunk: self.function_before(hunk[0]))

    def _order(self, hunk: list[Edit]) -> int:
        return self._hunk_numbers[hunk[0]]

    @cached_property
    def _hunk_numbers(self) -> dict[Edit, int]:
        return {edit: number for number, hunk in enumerate(self.hunks) for edit in hunk}

    @cached_property
    def _tops(self) -> set[Statement]:
        roots = self.after.roots
        return {s for root in roots for s in root.statements if s.depth == root.header.depth}

    def _same_function(self, first: Edit, second: Edit) -> bool:
        return self.function_of(first) is self.function_of(second)

    def _walk(self) -> Iterator[Edit | None]:
        """`None` stands for an untouched statement. Removals come before what replaces them."""
        removed_after: dict[Statement | None, list[Edit]] = {}
        kept = None
        for old in self.before.statements:
            if self.now(old):
                kept = old
            else:
                removed_after.setdefault(kept, []).append(Edit(old, None, only_renames=False))
        yield from removed_after.get(None, ())
        for new in self.after.statements:
            earlier = self.then(new)
            yield self._edit(earlier, new)
            yield from removed_after.get(earlier, ()) if earlier else ()

    def _edit(self, old: Statement | None, new: Statement) -> Edit | None:
        if old is None or self.is_renested(old, new):
            return Edit(old, new, only_renames=False)
        if (old.code == new.code and old.is_elif == new.is_elif) or old.tokens == new.tokens:
            return None
        if joined_strings(old.tokens) == joined_strings(new.tokens):
            return None
        assert self._alignment
        return Edit(old, new, only_renames=self._alignment.is_shared(old))


def _is_braced(header: Statement) -> bool:
    return header.tokens[-1] == "{"
