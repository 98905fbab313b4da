"""The first step of a verdict: what can be said of one group of edits and one other place."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from math import inf
from typing import NamedTuple

from lockstep.siblings.changes.breakage import Breakage
from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Edit
from lockstep.siblings.changes.equivalent_fixes import is_there_already
from lockstep.siblings.changes.other_copies import Resemblance
from lockstep.siblings.changes.ownership import Exempt, Ownership
from lockstep.siblings.changes.risk import BARRIER, risk_of, riskiest
from lockstep.siblings.changes.roles import Role, only_declares
from lockstep.siblings.changes.tidying import is_refactoring
from lockstep.siblings.changes.ties import dependent
from lockstep.siblings.changes.vocabulary import is_standard, words_in
from lockstep.source.calls import parameters
from lockstep.source.families.naming import ARCHITECTURE
from lockstep.source.locals import local_names

_BUILD_CONDITIONS = (("#", "if"), ("#", "ifdef"), ("#", "ifndef"))
_SMALL = 4
_MIN_PAIRED = 0.5
_PLACEHOLDERS = frozenset({",", "None", "nullptr", "NULL", "False", "false", "{", "}"})


class Setting(NamedTuple):
    """What a verdict depends on, besides the two places."""

    exempt: Exempt = Exempt()
    needs_proof: bool = False
    resemblance: Mapping[Edit, Resemblance] = {}
    breakage: Breakage | None = None
    is_searched: bool = False


class Signals:
    """Each is worked out when the table of reasons first asks for it."""

    def __init__(
        self,
        roles: dict[Edit, Role],
        comparison: Comparison,
        ownership: Ownership,
        setting: Setting,
    ) -> None:
        self.roles, self.comparison, self.setting = roles, comparison, setting
        self._ownership = ownership
        self.tally = Counter(roles.values())
        self.specific_edits: list[Edit] = []
        """Those of the whole change that cannot be ported, once that is known."""
        self.portable_edits = 0
        self.on_shared_code = [e for e, role in roles.items() if role in ("portable", "doubtful")]

    @cached_property
    def resemblance(self) -> Resemblance:
        """That of the edit whose place is most alike."""
        known = (self.setting.resemblance.get(edit) for edit in self.on_shared_code)
        return max(filter(None, known), default=Resemblance(-inf))

    @cached_property
    def is_small_fix(self) -> bool:
        """A few edits that need nothing else, at a place that is told from all others."""
        edits, known = self.on_shared_code, self.setting.resemblance
        if len(self.roles) > _SMALL or self.tally["target_specific"] or self.tally["doubtful"]:
            return False
        functions = {self.comparison.aligned(edit) for edit in edits}
        return (
            any(edit.new and edit in known and known[edit].is_distinctive for edit in edits)
            and all(2 * len(f.partners) >= _MIN_PAIRED * (len(f.a) + len(f.b)) for f in functions)
            and not self.needed_elsewhere
        )

    @cached_property
    def breakage(self) -> tuple[Edit, str] | None:
        """How the sibling's code no longer fits a definition that the change altered."""
        breakage, matches = self.setting.breakage, self.comparison.matches
        for edit in self.roles if breakage else ():
            theirs = matches[edit].counterpart
            if breakage and theirs and (how := breakage.of(edit, theirs, self.comparison.sibling)):
                return edit, how
        return None

    @cached_property
    def needed_elsewhere(self) -> int:
        """How many edits outside the compared code these depend on."""
        source = self.comparison.source
        if source.after.is_whole or source.whole is source:
            return 0
        groups = (
            group for group in dependent(source.whole) if not self.roles.keys().isdisjoint(group)
        )
        return sum(not source.holds(edit) for group in groups for edit in group)

    @cached_property
    def has_it_already(self) -> bool:
        return all(is_there_already(edit, self.comparison) for edit in self.on_shared_code)

    @property
    def specific_in_function(self) -> int:
        function_of = self.comparison.source.function_of
        functions = set(map(function_of, self.on_shared_code))
        return sum(function_of(edit) in functions for edit in self.specific_edits)

    @property
    def only_declares(self) -> bool:
        """Fields or methods come or go in a type that both have, and nothing else changes."""
        edits = self.comparison.source.edits
        return all(_is_shared_member(edit, self.comparison) for edit in edits)

    @property
    def passes_placeholders(self) -> bool:
        """It only gives empty values for parameters that were added somewhere else."""
        return all(
            not (edit.is_whole or edit.lost or edit.statement.is_signature)
            and "," in edit.gained
            and _PLACEHOLDERS.issuperset(edit.gained)
            for edit in self.on_shared_code
        )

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

    @property
    def is_hazard_open(self) -> bool:
        """The copy may have the very edit that closes it. Only a barrier helps by being moved."""
        removed = [edit.old_words for edit in self.roles if not edit.new]
        return any(
            (risk is BARRIER or edit.new_words not in removed)
            and not is_there_already(edit, self.comparison)
            for edit in self.on_shared_code
            if (risk := risk_of(edit)).rank
        )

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
            gone = local_names([edit.old]) - kept
            gone -= self._names_left(edit) if gone else gone
            wanted = {comparison.aligned(edit).translate(name) for name in gone}
            scope = theirs.function.statements if theirs.function else theirs.document.statements
            for statement in scope if wanted else ():
                if statement not in edited and (used := wanted & statement.names):
                    return min(used)
        return None

    @cached_property
    def fresh_names(self) -> set[str]:
        """Those that the edits bring into their file."""
        gained = {word for edit in self.roles for word in edit.gained if word.isidentifier()}
        known = self.comparison.source.before.document.names
        return {name for name in gained - known if not is_standard(name)}

    @cached_property
    def catches_up(self) -> bool:
        """Most names that the edits bring in are ones that the sibling had all along."""
        had = self.fresh_names & self.comparison.sibling.before.document.names
        return len(had) > 2 and 2 * len(had) >= len(self.fresh_names)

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
    def names_architecture(self) -> bool:
        """Such an edit may well be for all copies but one."""
        words = words_in(" ".join(word for edit in self.roles for word in edit.gained))
        return any(map(ARCHITECTURE.fullmatch, words))

    @property
    def adds_option(self) -> bool:
        edits = self.on_shared_code
        adds_guard = any(edit.statement.is_guard and not edit.old for edit in edits)
        return adds_guard and any(map(self._ownership.is_new_option, edits))

    @property
    def adds_parameter(self) -> bool:
        signatures = ((e.old, e.new) for e in self.roles if e.statement.is_signature)
        return any(
            len(parameters(new.function)) > len(parameters(old.function))
            for old, new in signatures
            if old and old.function and new and new.function
        )

    @property
    def is_commented_out(self) -> bool:
        """The copy's function has an added statement as a comment, so someone did without it."""
        for edit in (edit for edit in self.on_shared_code if not edit.old):
            match = self.comparison.matches[edit]
            if (near := match.after or match.before) and (function := near.function):
                span = range(function.header.start, function.header.block_end.end)
                comments = (c.text for c in near.document.comments if c.start in span)
                if "".join(edit.statement.code.split()) in "".join("".join(comments).split()):
                    return True
        return False

    @property
    def _portable(self) -> list[Edit]:
        return [edit for edit, role in self.roles.items() if role == "portable"]

    def _names_left(self, edit: Edit) -> frozenset[str]:
        source = self.comparison.source
        function = source.function_of(edit)
        if function is None:
            return source.whole.after.names
        kept = source.whole.after.by_function.get(function, ())
        return frozenset().union(*(statement.names for statement in kept))

    def _lands_in_part(self, edit: Edit) -> bool:
        """Whether it also changes a string that the sibling writes otherwise."""
        match = self.comparison.matches[edit]
        if not (edit.new and match.likeness == "similar" and match.counterpart):
            return False
        left = (change for change in edit.token_edits if change not in match.token_edits)
        return any(edit.old_words[at].endswith('"') for change in left for at in change.old)


def _is_shared_member(edit: Edit, comparison: Comparison) -> bool:
    """A field or a method of a type that both have."""
    owner, match = edit.statement.parent, comparison.matches[edit]
    in_type = owner is not None and not owner.names.isdisjoint(("class", "struct"))
    return (
        in_type and only_declares(edit) and match.likeness == "shared" and match.state == "missing"
    )
