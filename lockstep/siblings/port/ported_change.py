"""Verify the port of a change: its result is the sibling with the source's edits, and no more."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Edit
from lockstep.siblings.port import scopes
from lockstep.siblings.port.guards import guards
from lockstep.siblings.port.plan import PortBlockedError, Replacement
from lockstep.siblings.port.result import Result, words
from lockstep.siblings.port.transplant import Translate
from lockstep.source.lexer import is_string
from lockstep.source.model import Function, Statement


class PortedChange:
    """The four texts of a comparison, and the fifth that a port makes of the sibling.

    Raises unless the result has just the statements and tokens that the edits call for.
    """

    def __init__(
        self,
        comparison: Comparison,
        edits: Sequence[Edit],
        replacements: Sequence[Replacement],
        insertions: Mapping[Replacement, list[Statement]],
        translator: Callable[[Edit], Translate],
    ) -> None:
        """`insertions` has the source's statements for each replacement that adds some."""
        self.comparison, self.source, self.edits = comparison, comparison.source, edits
        self.target, self.translator = comparison.sibling.after.member.target, translator
        matched = ((edit, comparison.matches[edit]) for edit in edits if edit.old)
        theirs = {
            match.counterpart: edit
            for edit, match in matched
            if match.counterpart and match.likeness != "target_specific"
            if match.counterpart.kind != "close"
        }
        self.changed = {statement: edit for statement, edit in theirs.items() if edit.new}
        removed = theirs.keys() - self.changed.keys()
        sibling = comparison.sibling.after
        self.result = Result(sibling, replacements, removed, self.changed, self._at_risk(theirs))
        self.added: dict[Statement, Statement] = {}
        """The source's new statements, and the result's."""
        self._origins: dict[Function | None, dict[Statement, Statement]] = {}
        self._match_additions(insertions)
        self._match_changes()

    def image(self, new: Statement) -> Statement | None:
        """The result's version of a statement that the source has now."""
        if new in self.added or not self.source.after.holds(new):
            return self.added.get(new)
        theirs = self.comparison.in_sibling(new)
        return theirs and self.result.now.get(theirs)

    def origin(self, theirs: Statement) -> Statement | None:
        """The source's version, before the change, of one of the sibling's statements."""
        comparison = self.comparison
        was = comparison.sibling.after.holds(theirs) and comparison.sibling.then(theirs)
        function = was.function and comparison.then.function_origin(was.function) if was else None
        if not was or (was.function and not function):
            return None
        if function not in self._origins:
            pairs = (
                (comparison.counterpart(s), s) for s in self.source.before.by_function[function]
            )
            self._origins[function] = {theirs: ours for theirs, ours in pairs if theirs}
        return self._origins[function].get(theirs)

    def stand_ins(self, theirs: Statement) -> list[Statement]:
        """What the source has of its own where the sibling has this of its own."""
        statements = theirs.document.statements
        sides = reversed(statements[: theirs.index]), iter(statements[theirs.index :])
        first, last = (next(filter(None, map(self.origin, side)), None) for side in sides)
        between = slice(first.index + 1 if first else 0, last.index if last else None)
        unit = self.source.before
        ours = filter(unit.holds, unit.document.statements[between])
        return [s for s in ours if s.kind != "close" and not self.comparison.counterpart(s)]

    @cached_property
    def nearby(self) -> list[Statement]:
        """The source's statements whose guards these edits could change."""
        functions = {self.source.function_of(edit) for edit in self.edits}
        return [
            statement
            for statement in self.source.after.statements
            if statement.kind != "close"
            if statement.function in functions or (None in functions and statement.is_signature)
        ]

    def _at_risk(self, theirs: Mapping[Statement, Edit]) -> set[str]:
        found: set[str] = set()
        for statement, edit in theirs.items():
            if not statement.function or statement.is_signature:
                found |= scopes.introduced(statement) - self._introduced(edit.new, edit)
        for edit in self.edits:
            if edit.new and edit.new.kind == "directive" and not edit.new.function:
                under = (s for s in self.nearby if (edit.new, True) in guards(s))
                found.update(name for s in under for name in self._introduced(s, edit))
        return found

    def _introduced(self, new: Statement | None, edit: Edit) -> set[str]:
        return set(map(self.translator(edit), scopes.introduced(new))) if new else set()

    def _match_additions(self, insertions: Mapping[Replacement, list[Statement]]) -> None:
        edit_of = {edit.statement: edit for edit in self.edits}
        for replacement, run in insertions.items():
            wanted = [statement for statement in run if statement.kind != "close"]
            written = self.result.reread.written(replacement)
            for ours, new in zip(wanted, written, strict=False):
                if self._plain(words(ours), edit_of[ours]) == self._plain(
                    words(new), edit_of[ours]
                ):
                    self.added[ours] = new
            if len(written) != len(wanted) or not self.added.keys() >= set(wanted):
                raise self._misread(run[0])
        statements = [s for s in self.result.reread.new.statements if s.kind != "close"]
        accounted = [*self.result.now.values(), *self.added.values()]
        if sorted(accounted, key=lambda statement: statement.index) != statements:
            raise self._misread(self.edits[0].statement)

    def _match_changes(self) -> None:
        for theirs, edit in self.changed.items():
            assert edit.new
            wanted = Counter(self._plain(words(theirs), edit))
            for old, new in self.comparison.matches[edit].token_edits:
                wanted.update(self._plain(edit.new_words[new.start : new.stop], edit))
                wanted.subtract(self._plain(edit.old_words[old.start : old.stop], edit))
            if not (result := self.result.now.get(theirs)):
                raise self._misread(edit.statement)
            wanted.subtract(self._plain(words(result), edit))
            if result.kind == "header":
                del wanted["{"]
            if any(wanted.values()) or (result.kind == "header") != (edit.new.kind == "header"):
                raise self._misread(edit.statement)

    def _plain(self, tokens: Iterable[str], edit: Edit) -> list[str]:
        """The same for both members' spellings. Strings are merged and translated word by word."""
        translate, neutral = self.translator(edit), self.comparison.then.target_names.neutral
        return ['""' if is_string(token) else neutral[translate(token)] for token in tokens]

    def _misread(self, ours: Statement) -> PortBlockedError:
        target = self.source.after.member.target
        return PortBlockedError(f"line {ours.line} of {target} would not read the same there")
