"""Where each edit to one member belongs in its sibling, and whether it is there already."""

from collections import Counter
from functools import cached_property
from typing import Literal, NamedTuple

from lockstep.align.alignment import Alignment, Key, Stretch
from lockstep.align.sequences import similarity
from lockstep.changes.edits import Edit, Revision
from lockstep.changes.ground import Ground
from lockstep.changes.placing import Placer
from lockstep.changes.risk import BARRIER, risk_of
from lockstep.changes.splices import Projection, Splice
from lockstep.syntax.model import Function, Statement

Likeness = Literal["shared", "similar", "own"]
State = Literal["missing", "ported", "adapted"]

_NEARLY_EQUAL = 0.75


class Footing(NamedTuple):
    """Its statements are the sibling's, as they are now."""

    ground: Likeness
    """How alike the two members were at this place before the change."""
    state: State = "missing"
    counterpart: Statement | None = None
    """The statement to change or remove."""
    splices: tuple[Splice, ...] = ()
    """The part of a changed statement's edit that the counterpart lacks."""
    after: Statement | None = None
    before: Statement | None = None
    """The neighbours of an added statement."""

    @property
    def between(self) -> list[Statement]:
        """What the sibling has between those neighbours."""
        if not (self.after and self.before):
            return []
        return self.after.document.statements[self.after.index + 1 : self.before.index]


class Comparison:
    """The four texts of a change: a source and its sibling, before and after."""

    def __init__(self, source: Revision, sibling: Revision) -> None:
        self.source, self.sibling = source, sibling
        self.then = Ground(source.before, sibling.before)
        self.footings: dict[Edit, Footing] = {}
        self._present: dict[Statement, Statement] = {}
        self._find_footings()

    @cached_property
    def now(self) -> Alignment:
        return Alignment(self.source.after, self.sibling.after)

    def stretch(self, edit: Edit) -> Stretch:
        """The edited function beside the sibling's, before the change."""
        function = edit.old.function if edit.old else edit.statement.function
        if function and not edit.old:
            function = self.source.function_then(function)
        return self.then.stretch(function)

    def counterpart(self, old: Statement) -> Statement | None:
        partner = self.then.partner(old)
        return partner and self.sibling.now(partner)

    def in_sibling(self, new: Statement) -> Statement | None:
        """The sibling's present version of a statement that the source has now."""
        old = self.source.then(new)
        return (old and self.counterpart(old)) or self._present.get(new)

    def projection(self, edit: Edit, theirs: Statement) -> Projection:
        stretch = self.stretch(edit)
        words = [token.text for token in theirs.spelled]
        return Projection(stretch.renamed(edit.old_words), stretch.neutral(words))

    def _find_footings(self) -> None:
        for edit in self.source.edits:
            if edit.old:
                self.footings[edit] = self._changed(edit) if edit.new else self._removed(edit)
            elif state := self._already_added(edit):
                self.footings[edit] = Footing("shared", state, self._present[edit.statement])
        self._match_elsewhere()
        self._match_moves()
        self._follow_openers()
        self._place_additions()

    def _place_additions(self) -> None:
        missing = [edit for edit in self.source.edits if edit not in self.footings]
        placer = Placer(self.source, self.sibling, self.in_sibling, self._is_firm, missing)
        earlier = dict(zip(self.source.edits[1:], self.source.edits, strict=False))
        for run in placer.runs():
            replaced = earlier.get(run[0])
            if replaced and not replaced.new and self.source.are_adjacent(replaced, run[0]):
                footing = self.footings[replaced]
                if footing.counterpart:
                    self.footings |= dict.fromkeys(
                        run, Footing(footing.ground, after=footing.counterpart)
                    )
                    continue
            after, before, firm = placer.place(run)
            ground: Likeness = "own" if not (after or before) else "shared" if firm else "similar"
            self.footings |= dict.fromkeys(run, Footing(ground, after=after, before=before))

    def _follow_openers(self) -> None:
        """One `}` or `#endif` equals any other, so it is only there if its opener is."""
        added = {edit.statement: edit for edit in self.source.edits if not edit.old}
        for statement, edit in added.items():
            if not statement.is_closer or statement.opener not in added:
                continue
            if opener := self.footings.get(added[statement.opener]):
                self.footings.setdefault(edit, opener)
            else:
                self.footings.pop(edit, None)
                self._present.pop(statement, None)

    def _removed(self, edit: Edit) -> Footing:
        assert edit.old
        if not self.then.partner(edit.old):
            return Footing("own")
        ground: Likeness = "shared" if self.then.is_shared(edit.old) else "similar"
        theirs, was = self.counterpart(edit.old), self.then.partner(edit.old)
        if theirs is None or was is None:
            return Footing(ground, "ported")
        return Footing(ground, "missing" if theirs.tokens == was.tokens else "adapted", theirs)

    def _changed(self, edit: Edit) -> Footing:
        assert edit.old and edit.new
        was, theirs = self.then.partner(edit.old), self.counterpart(edit.old)
        if was is None:
            return Footing("own", self._already_added(edit) or "missing")
        ground: Likeness = "shared" if self.then.is_shared(edit.old) else "similar"
        if theirs is None:
            return Footing(ground, self._already_added(edit) or "adapted")
        if self.source.is_renested(edit.old, edit.new) and self._nested_otherwise(edit, theirs):
            return Footing(ground, "missing", theirs, tuple(edit.splices))
        if self._says_the_same(edit, theirs):
            return Footing(ground, "ported", theirs)
        earlier = self.projection(edit, was)
        landing = [s for s in edit.splices if ground == "shared" or edit.lands(s, was, earlier)]
        if not landing:
            return Footing("own", "missing", theirs)
        if theirs.tokens == was.tokens:
            lacking = [s for s in landing if not self._had(edit, s, theirs, earlier)]
            return Footing(ground, "missing" if lacking else "ported", theirs, tuple(lacking))
        return self._both_changed(edit, Edit(was, theirs, only_renames=False), landing, ground)

    def _says_the_same(self, edit: Edit, theirs: Statement) -> bool:
        assert edit.new
        stretch = self.stretch(edit)
        if stretch.renamed(edit.new.tokens) == stretch.neutral(theirs.tokens):
            return True
        return self.now.partner(edit.new) is theirs and self.now.is_shared(edit.new)

    def _nested_otherwise(self, edit: Edit, theirs: Statement) -> bool:
        assert edit.old and edit.new
        was = self.then.partner(edit.old)
        assert was
        caught_up = edit.new.parent and self.now.partner(edit.new.parent) is theirs.parent
        return theirs.depth == was.depth and not caught_up

    def _had(self, edit: Edit, splice: Splice, theirs: Statement, earlier: Projection) -> bool:
        """Whether the sibling's statement had the inserted tokens all along."""
        if splice.old or earlier.is_certain(splice.old):
            return False
        stretch = self.stretch(edit)
        inserted = Counter(stretch.renamed(edit.new_words[splice.new.start : splice.new.stop]))
        own = Counter(stretch.neutral(theirs.tokens)) - Counter(stretch.renamed(edit.old_words))
        return inserted <= own

    def _both_changed(
        self, edit: Edit, theirs: Edit, landing: list[Splice], ground: Likeness
    ) -> Footing:
        assert theirs.new and edit.new
        stretch = self.now.stretch(edit.new.function)
        gained = Counter(stretch.neutral(theirs.gained))
        projection = self.projection(edit, theirs.new)
        lacking, adapted = [], False
        for splice in landing:
            wanted = Counter(stretch.renamed(edit.new_words[splice.new.start : splice.new.stop]))
            untouched = projection.land(splice.old) is not None
            if splice.old and untouched and projection.is_certain(splice.old):
                lacking.append(splice)
            elif wanted <= gained:
                continue
            elif not splice.old and projection.is_certain(splice.old):
                lacking.append(splice)
            elif not splice.old and gained < wanted:
                lacking.append(_rest_of(splice, edit, stretch, stretch.neutral(theirs.gained)))
            else:
                adapted = True
        state: State = "missing" if lacking else "adapted" if adapted else "ported"
        return Footing(ground, state, theirs.new, tuple(lacking))

    def _already_added(self, edit: Edit) -> State | None:
        assert edit.new
        theirs = self.now.partner(edit.new)
        if theirs is None:
            return None
        was = self.sibling.then(theirs)
        ours = was and self.then.origin(was)
        if ours and ours is not edit.old:
            return None  # That statement answers to another of the source's.
        equal = self.now.is_shared(edit.new)
        if not equal and (ours or (was and not self._nearly_equal(edit.new, theirs))):
            return None
        self._present[edit.new] = theirs
        return "ported" if equal else "adapted"

    def _nearly_equal(self, new: Statement, theirs: Statement) -> bool:
        """Whether the two differ in little but a name that each has alone."""
        stretch = self.now.stretch(new.function)
        sides = stretch.renamed(new.tokens), stretch.neutral(theirs.tokens)
        ours, others = ([token for token in side if token[-1].isalnum()] for side in sides)
        return similarity(ours, others) >= _NEARLY_EQUAL

    def _match_elsewhere(self) -> None:
        """Repetitive code aligns in several ways, so the same edit may seem to be a line off."""
        claimed = set(self._present.values())
        unclaimed: dict[tuple[Function | None, Key | None, Key | None], list[Edit]] = {}
        for edit in self.sibling.edits:
            if edit.new not in claimed:
                key = (self.sibling.function_of(edit), *self._keys(edit, None))
                unclaimed.setdefault(key, []).append(edit)
        for wanted in ("ported", "missing") if unclaimed else ():
            for edit in self.source.edits:
                footing = self.footings.get(edit, Footing("shared"))
                if footing.state != wanted or edit.new in self._present:
                    continue
                function = self.source.function_of(edit)
                key = (function and self.now.functions.get(function), *self._keys(edit, function))
                same = unclaimed.get(key)
                if same and self._is_same_place(edit, same[0]):
                    theirs = same.pop(0)
                    self.footings[edit] = Footing(footing.ground, "ported", theirs.new)
                    if edit.new and theirs.new:
                        self._present[edit.new] = theirs.new

    def _is_same_place(self, ours: Edit, theirs: Edit) -> bool:
        """An addition may be elsewhere in its block, but a barrier is only as good as its place."""
        if ours.old:
            return True
        stretch = self.now.stretch(ours.statement.function)
        around = zip(
            _old_neighbours(ours, self.source), _old_neighbours(theirs, self.sibling), strict=True
        )
        if any(stretch.renamed(first) == stretch.neutral(second) for first, second in around):
            return True
        host = next(filter(None, map(self.source.then, ours.statement.ancestors())), None)
        there = next(filter(None, map(self.sibling.then, theirs.statement.ancestors())), None)
        wanted = host and self.then.partner(host)
        return risk_of(ours) is not BARRIER and wanted in (None, there)

    def _match_moves(self) -> None:
        """Moving a block down is moving its neighbour up; each member may be read either way."""
        reordered = {self.sibling.function_of(edit) for edit in self.sibling.moves}
        for edit in self.source.moves if reordered else ():
            function = self.source.function_of(edit)
            if (function and self.now.functions.get(function)) not in reordered:
                continue
            if self.now.stretch(function).differences <= self.stretch(edit).differences:
                self.footings[edit] = Footing("shared", "ported")

    def _keys(self, edit: Edit, function: Function | None) -> tuple[Key | None, Key | None]:
        known = function in self.source.after.by_function
        stretch = self.now.stretch(function if known else None)
        old, new = (stretch.renamed(s.tokens) if s else None for s in (edit.old, edit.new))
        return old, new

    def _is_firm(self, neighbour: Statement | None) -> bool:
        old = neighbour and self.source.then(neighbour)
        if old is None:
            return neighbour in self._present
        return self.then.is_shared(old)


def _rest_of(splice: Splice, edit: Edit, stretch: Stretch, had: Key) -> Splice:
    """Of several arguments added to the end of a list, those after the ones that were ported."""
    *inserted, following = stretch.renamed(edit.new_words[splice.new.start : splice.new.stop + 1])
    is_begun = following == ")" and tuple(inserted[: len(had)]) == had
    return splice._replace(new=splice.new[len(had) :]) if is_begun else splice


def _old_neighbours(added: Edit, revision: Revision) -> list[Key]:
    """The tokens of the nearest statements, before it and after, that were there already."""
    statements, index = added.statement.document.statements, added.statement.index
    sides = range(index - 1, -1, -1), range(index + 1, len(statements))
    kept = ((statements[at] for at in side if revision.then(statements[at])) for side in sides)
    return [next((statement.tokens for statement in side), ("",)) for side in kept]
