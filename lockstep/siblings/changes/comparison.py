"""Where each edit to one member belongs in its sibling, and whether it is there already."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Literal, NamedTuple

from lockstep.siblings.align.alignment import Alignment, FunctionAlignment, Key
from lockstep.siblings.align.sequences import similarity
from lockstep.siblings.changes.base_alignment import BaseAlignment
from lockstep.siblings.changes.edits import Edit, Revision
from lockstep.siblings.changes.placing import Placer
from lockstep.siblings.changes.risk import BARRIER, risk_of
from lockstep.siblings.changes.token_edits import Projection, TokenEdit
from lockstep.source.model import Function, Statement

Likeness = Literal["shared", "similar", "target_specific"]
State = Literal["missing", "ported", "adapted"]

_NEARLY_EQUAL = 0.75


class EditMatch(NamedTuple):
    """Where an edit belongs, among the sibling's statements after the change."""

    likeness: Likeness
    """How alike the two members were at this place before the change."""
    state: State = "missing"
    counterpart: Statement | None = None
    """The statement to change or remove."""
    token_edits: tuple[TokenEdit, ...] = ()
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

    def __init__(
        self, source: Revision, sibling: Revision, hints: Mapping[Edit, EditMatch] = {}
    ) -> None:
        """`hints` say where lines put an edit, in case its statements find no place."""
        self.source, self.sibling = source, sibling
        self.then = BaseAlignment(source.before, sibling.before)
        self.matches: dict[Edit, EditMatch] = {}
        self._present: dict[Statement, Statement] = {}
        self._find_matches()
        unplaced = (
            e for e, match in self.matches.items() if match[:2] == ("target_specific", "missing")
        )
        self.guessed = {edit: hints[edit] for edit in unplaced if edit in hints}
        self.matches |= self.guessed

    @cached_property
    def now(self) -> Alignment:
        # Learning any name anew would take an edit of a name for one more rename.
        functions = self.source.before.by_function if self.source.before.is_copy else ()
        known = dict(pair for f in functions for pair in self.then.aligned(f).renames.items())
        return Alignment(self.source.after, self.sibling.after, known=known)

    def aligned(self, edit: Edit) -> FunctionAlignment:
        """The edited function beside the sibling's, before the change."""
        function = edit.old.function if edit.old else edit.statement.function
        if function and not edit.old:
            function = self.source.function_then(function)
        return self.then.aligned(function)

    def counterpart(self, old: Statement) -> Statement | None:
        partner = self.then.partner(old)
        return partner and self.sibling.now(partner)

    def in_sibling(self, new: Statement) -> Statement | None:
        """The sibling's present version of a statement that the source has now."""
        old = self.source.then(new)
        return (old and self.counterpart(old)) or self._present.get(new)

    def projection(self, edit: Edit, theirs: Statement) -> Projection:
        aligned = self.aligned(edit)
        words = [token.text for token in theirs.spelled]
        return Projection(aligned.renamed(edit.old_words), aligned.neutral(words))

    def _find_matches(self) -> None:
        for edit in self.source.edits:
            if edit.old:
                self.matches[edit] = self._changed(edit) if edit.new else self._removed(edit)
            elif state := self._already_added(edit):
                self.matches[edit] = EditMatch("shared", state, self._present[edit.statement])
        self._match_elsewhere()
        self._match_moves()
        self._follow_openers()
        self._place_additions()

    def _place_additions(self) -> None:
        missing = [edit for edit in self.source.edits if edit not in self.matches]
        placer = Placer(self.source, self.sibling, self.in_sibling, self._is_firm, missing)
        earlier = dict(zip(self.source.edits[1:], self.source.edits, strict=False))
        for run in placer.runs():
            replaced = earlier.get(run[0])
            if replaced and not replaced.new and self.source.are_adjacent(replaced, run[0]):
                match = self.matches[replaced]
                if match.counterpart:
                    self.matches |= dict.fromkeys(
                        run, EditMatch(match.likeness, after=match.counterpart)
                    )
                    continue
            after, before, firm = placer.place(run)
            likeness: Likeness = (
                "target_specific" if not (after or before) else "shared" if firm else "similar"
            )
            self.matches |= dict.fromkeys(run, EditMatch(likeness, after=after, before=before))

    def _follow_openers(self) -> None:
        """One `}` or `#endif` equals any other, so it is only there if its opener is."""
        added = {edit.statement: edit for edit in self.source.edits if not edit.old}
        for statement, edit in added.items():
            if not statement.is_closer or statement.opener not in added:
                continue
            if opener := self.matches.get(added[statement.opener]):
                self.matches.setdefault(edit, opener)
            else:
                self.matches.pop(edit, None)
                self._present.pop(statement, None)

    def _removed(self, edit: Edit) -> EditMatch:
        assert edit.old
        if not self.then.partner(edit.old):
            return EditMatch("target_specific")
        likeness: Likeness = "shared" if self.then.is_shared(edit.old) else "similar"
        theirs, was = self.counterpart(edit.old), self.then.partner(edit.old)
        if theirs is None or was is None:
            return EditMatch(likeness, "ported")
        return EditMatch(likeness, "missing" if theirs.tokens == was.tokens else "adapted", theirs)

    def _changed(self, edit: Edit) -> EditMatch:
        assert edit.old and edit.new
        was, theirs = self.then.partner(edit.old), self.counterpart(edit.old)
        if was is None:
            return EditMatch("target_specific", self._already_added(edit) or "missing")
        likeness: Likeness = "shared" if self.then.is_shared(edit.old) else "similar"
        if theirs is None:
            return EditMatch(likeness, self._already_added(edit) or "adapted")
        if self.source.is_renested(edit.old, edit.new) and self._nested_otherwise(edit, theirs):
            return EditMatch(likeness, "missing", theirs, tuple(edit.token_edits))
        if self._says_the_same(edit, theirs):
            return EditMatch(likeness, "ported", theirs)
        earlier = self.projection(edit, was)
        landing = [
            s for s in edit.token_edits if likeness == "shared" or edit.lands(s, was, earlier)
        ]
        if not landing:
            return EditMatch("target_specific", "missing", theirs)
        if theirs.tokens == was.tokens:
            lacking = [s for s in landing if not self._had(edit, s, theirs, earlier)]
            return EditMatch(likeness, "missing" if lacking else "ported", theirs, tuple(lacking))
        return self._both_changed(edit, Edit(was, theirs, only_renames=False), landing, likeness)

    def _says_the_same(self, edit: Edit, theirs: Statement) -> bool:
        assert edit.new
        aligned = self.aligned(edit)
        if aligned.renamed(edit.new.tokens) == aligned.neutral(theirs.tokens):
            return True
        return self.now.partner(edit.new) is theirs and self.now.is_shared(edit.new)

    def _nested_otherwise(self, edit: Edit, theirs: Statement) -> bool:
        assert edit.old and edit.new
        was = self.then.partner(edit.old)
        assert was
        caught_up = edit.new.parent and self.now.partner(edit.new.parent) is theirs.parent
        return theirs.depth == was.depth and not caught_up

    def _had(
        self, edit: Edit, token_edit: TokenEdit, theirs: Statement, earlier: Projection
    ) -> bool:
        """Whether the sibling's statement had the inserted tokens all along."""
        if token_edit.old or earlier.is_certain(token_edit.old):
            return False
        aligned = self.aligned(edit)
        inserted = Counter(aligned.renamed(edit.inserted(token_edit)))
        own = Counter(aligned.neutral(theirs.tokens)) - Counter(aligned.renamed(edit.old_words))
        return inserted <= own

    def _both_changed(
        self, edit: Edit, theirs: Edit, landing: list[TokenEdit], likeness: Likeness
    ) -> EditMatch:
        assert theirs.new and edit.new
        aligned = self.now.aligned(edit.new.function)
        gained = Counter(aligned.neutral(theirs.gained))
        projection = self.projection(edit, theirs.new)
        lacking, adapted = [], False
        for token_edit in landing:
            wanted = Counter(aligned.renamed(edit.inserted(token_edit)))
            untouched = projection.land(token_edit.old) is not None
            if token_edit.old and untouched and projection.is_certain(token_edit.old):
                lacking.append(token_edit)
            elif wanted <= gained:
                continue
            elif not token_edit.old and projection.is_certain(token_edit.old):
                lacking.append(token_edit)
            elif not token_edit.old and gained < wanted:
                lacking.append(_rest_of(token_edit, edit, aligned, aligned.neutral(theirs.gained)))
            else:
                adapted = True
        state: State = "missing" if lacking else "adapted" if adapted else "ported"
        return EditMatch(likeness, state, theirs.new, tuple(lacking))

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
        aligned = self.now.aligned(new.function)
        sides = aligned.renamed(new.tokens), aligned.neutral(theirs.tokens)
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
                match = self.matches.get(edit, EditMatch("shared"))
                if match.state != wanted or edit.new in self._present:
                    continue
                function = self.source.function_of(edit)
                key = (function and self.now.functions.get(function), *self._keys(edit, function))
                same = unclaimed.get(key)
                if same and self._is_same_place(edit, same[0]):
                    theirs = same.pop(0)
                    self.matches[edit] = EditMatch(match.likeness, "ported", theirs.new)
                    if edit.new and theirs.new:
                        self._present[edit.new] = theirs.new

    def _is_same_place(self, ours: Edit, theirs: Edit) -> bool:
        """An addition may be elsewhere in its block, but a barrier is only as good as its place."""
        if ours.old:
            return True
        aligned = self.now.aligned(ours.statement.function)
        around = zip(
            _old_neighbours(ours, self.source), _old_neighbours(theirs, self.sibling), strict=True
        )
        if any(aligned.renamed(first) == aligned.neutral(second) for first, second in around):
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
            if self.now.aligned(function).differences <= self.aligned(edit).differences:
                self.matches[edit] = EditMatch("shared", "ported")

    def _keys(self, edit: Edit, function: Function | None) -> tuple[Key | None, Key | None]:
        known = function in self.source.after.by_function
        aligned = self.now.aligned(function if known else None)
        old, new = (aligned.renamed(s.tokens) if s else None for s in (edit.old, edit.new))
        return old, new

    def _is_firm(self, neighbour: Statement | None) -> bool:
        old = neighbour and self.source.then(neighbour)
        if old is None:
            return neighbour in self._present
        return self.then.is_shared(old)


def _rest_of(token_edit: TokenEdit, edit: Edit, aligned: FunctionAlignment, had: Key) -> TokenEdit:
    """Of several arguments added to the end of a list, those after the ones that were ported."""
    *inserted, following = aligned.renamed(
        edit.new_words[token_edit.new.start : token_edit.new.stop + 1]
    )
    is_begun = following == ")" and tuple(inserted[: len(had)]) == had
    return token_edit._replace(new=token_edit.new[len(had) :]) if is_begun else token_edit


def _old_neighbours(added: Edit, revision: Revision) -> list[Key]:
    """The tokens of the nearest statements, before it and after, that were there already."""
    statements, index = added.statement.document.statements, added.statement.index
    sides = range(index - 1, -1, -1), range(index + 1, len(statements))
    kept = ((statements[at] for at in side if revision.then(statements[at])) for side in sides)
    return [next((statement.tokens for statement in side), ("",)) for side in kept]
