"""The first step of a verdict: what can be said of one group of edits and one other place."""

from collections import Counter
from functools import cached_property

from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Edit
from lockstep.siblings.changes.ownership import Ownership
from lockstep.siblings.changes.risk import riskiest
from lockstep.siblings.changes.roles import Role
from lockstep.siblings.changes.tidying import is_refactoring
from lockstep.siblings.changes.vocabulary import is_standard
from lockstep.source.locals import local_names

_BUILD_CONDITIONS = (("#", "if"), ("#", "ifdef"), ("#", "ifndef"))


class Signals:
    """Each is worked out when the table of reasons first asks for it."""

    def __init__(
        self, roles: dict[Edit, Role], comparison: Comparison, ownership: Ownership
    ) -> None:
        self.roles, self.comparison, self._ownership = roles, comparison, ownership
        self.tally = Counter(roles.values())
        self.on_shared_code = [e for e, role in roles.items() if role in ("portable", "doubtful")]
        self.is_cut_out = False
        """The rest of its hunk is target-specific."""
        self.change_only_declares = self.change_is_mostly_specific = False
        self.change_is_partly_specific = False

    @cached_property
    def only_supports(self) -> bool:
        """It leaves shared code doing what it did: a new function, an include or a rename."""
        return not self.on_shared_code or is_refactoring(self.roles, self.comparison.source)

    @cached_property
    def likeness(self) -> float:
        """The share of statements in common, in the most alike of the edited functions."""
        functions = {self.comparison.aligned(edit) for edit in self.on_shared_code}
        return max(map(self.comparison.then.likeness, functions))

    @cached_property
    def is_hazard(self) -> bool:
        return bool(riskiest(self.on_shared_code).rank)

    @cached_property
    def lacking_names(self) -> list[str]:
        """What the edits use and the sibling does not have."""
        specific = (edit for edit, role in self.roles.items() if role == "target_specific")
        return sorted({name for edit in specific for name in self._ownership.own_names(edit)})

    @cached_property
    def still_used(self) -> str | None:
        """A name whose declaration the edits remove, and that the sibling needs."""
        comparison = self.comparison
        edited = {comparison.matches[edit].counterpart for edit in self.roles}
        kept = local_names(edit.new for edit in self.roles if edit.new)
        for edit in self.roles:
            theirs = comparison.matches[edit].counterpart
            if not (edit.old and theirs):
                continue
            gone = local_names([edit.old]) - kept - self._names_left(edit)
            wanted = {comparison.aligned(edit).translate(name) for name in gone}
            scope = theirs.function.statements if theirs.function else theirs.document.statements
            for statement in scope if wanted else ():
                if statement not in edited and (used := wanted & statement.names):
                    return min(used)
        return None

    @cached_property
    def catches_up(self) -> bool:
        """Most names that the edits bring in are ones that the sibling had all along."""
        gained = {word for edit in self.roles for word in edit.gained if word.isidentifier()}
        known = self.comparison.source.before.document.names
        fresh = {name for name in gained - known if not is_standard(name)}
        had = fresh & self.comparison.sibling.before.document.names
        return len(had) > 2 and 2 * len(had) >= len(fresh)

    @property
    def changed_otherwise(self) -> bool:
        return any(self.comparison.matches[edit].state == "adapted" for edit in self.roles)

    @property
    def is_only_similar(self) -> bool:
        mostly = self.tally["doubtful"] >= self.tally["portable"]
        return mostly or any(map(self._lands_in_part, self.roles))

    @property
    def only_adds(self) -> bool:
        return not any(edit.old for edit in self._portable)

    @property
    def tests_new_platform(self) -> bool:
        """The edits are directives, under a test of a macro that the sibling does not know."""
        known = self.comparison.sibling.after.document.names | {"defined", "ifdef", "ifndef", "if"}
        added = [edit.statement for edit in self._portable]
        return all(statement.kind == "directive" for statement in added) and any(
            statement.tokens[:2] in _BUILD_CONDITIONS and statement.names - known
            for statement in added
        )

    @property
    def adds_option(self) -> bool:
        edits = self.on_shared_code
        adds_guard = any(edit.statement.is_guard and not edit.old for edit in edits)
        return adds_guard and any(map(self._ownership.is_new_option, edits))

    @property
    def _portable(self) -> list[Edit]:
        return [edit for edit, role in self.roles.items() if role == "portable"]

    def _names_left(self, edit: Edit) -> frozenset[str]:
        source = self.comparison.source
        function = source.function_of(edit)
        if function is None:
            return source.after.names
        return frozenset().union(*(s.names for s in source.after.by_function.get(function, ())))

    def _lands_in_part(self, edit: Edit) -> bool:
        """Whether it also changes a string that the sibling writes otherwise."""
        match = self.comparison.matches[edit]
        if not (edit.new and match.likeness == "similar" and match.counterpart):
            return False
        left = (change for change in edit.token_edits if change not in match.token_edits)
        return any(edit.old_words[at].endswith('"') for change in left for at in change.old)
