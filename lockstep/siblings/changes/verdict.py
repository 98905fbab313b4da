"""Judge each group of dependent edits: measure it, decide on it, and word the reason."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from lockstep.core.findings import Severity
from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.decide import Reason, decide
from lockstep.siblings.changes.edits import Edit, Revision
from lockstep.siblings.changes.measure import Setting, Signals
from lockstep.siblings.changes.roles import Role, Roles
from lockstep.siblings.changes.ties import connected, dependent
from lockstep.siblings.changes.wording import sentence

_LOUDNESS = {None: 0, "note": 0, "warning": 1, "error": 2}


class EditGroup(NamedTuple):
    """Edits that belong together, and the verdict on their absence from a sibling."""

    edits: list[Edit]
    roles: dict[Edit, Role]
    """Of those that the sibling lacks."""
    reason: str
    severity: Severity | None
    """A note, if the group only supports others: a new function, say. `None` is silence."""
    explanation: str
    port_blocker: str | None
    """Why it cannot be ported as it stands."""
    score: float
    beside: list[Edit]
    """The edits to shared code in the hunks that it is part of, its own included."""
    breaking: Edit | None = None
    """The edit for lack of which the sibling is now broken."""

    @property
    def on_shared_code(self) -> list[Edit]:
        """The edits that make it a finding."""
        found = [edit for edit, role in self.roles.items() if role in ("portable", "doubtful")]
        return found or list(self.roles)


def unported_groups(comparison: Comparison, setting: Setting) -> list[EditGroup]:
    return [group for group in judged_groups(comparison, setting) if group.severity]


def judged_groups(comparison: Comparison, setting: Setting) -> list[EditGroup]:
    judge = _Judge(comparison, setting)
    groups = [part for edits in judge.held(connected) for part in judge.verdicts(edits)]
    specific = [g for g in groups if g.port_blocker or (not g.severity and g.reason != "has-it")]
    edits = [edit for group in specific for edit in group.roles]
    if edits and any(group.reason == "portable" for group in groups):
        portable = sum(len(g.roles) for g in groups if _LOUDNESS[g.severity] and not g.port_blocker)
        groups = [judge.amid(g, edits, portable) if g.reason == "portable" else g for g in groups]
    # New helpers and includes come along only if nothing in the change is the source's own.
    is_mixed = any(g.port_blocker or (g.roles and not g.severity) for g in groups)
    if is_mixed or setting.is_searched:
        return [g._replace(severity=None) if g.severity == "note" else g for g in groups]
    return groups


class _Judge:
    def __init__(self, comparison: Comparison, setting: Setting) -> None:
        self._comparison, self._setting = comparison, setting
        self._roles = Roles(comparison, setting.exempt)
        self._role_of = self._roles.of_all()

    def held(self, grouping: Callable[[Revision], list[list[Edit]]]) -> Iterator[list[Edit]]:
        """The groups of the whole file, as far as they are in the compared code."""
        groups = grouping(self._comparison.source.whole)
        return filter(None, ([e for e in group if e in self._role_of] for group in groups))

    def verdicts(self, edits: list[Edit]) -> list[EditGroup]:
        """One for the hunk; but edits that need nothing else in it are not weakened by it."""
        signals = self._measured(edits)
        reason, beside = decide(signals), signals.on_shared_code
        louder: dict[Reason, list[Signals]] = {}
        if reason.severity != "error" and signals.on_shared_code:
            inside = set(edits)
            for part in (part for part in self.held(dependent) if part[0] in inside):
                alone = self._measured(part)
                if len(part) < len(edits) and _is_louder(decided := decide(alone), reason):
                    louder.setdefault(decided, []).append(alone)
        if not louder:
            return [self._group([signals], reason, beside)._replace(edits=edits)]
        taken = {edit for parts in louder.values() for part in parts for edit in part.roles}
        rest = self._measured(edit for edit in edits if edit not in taken)
        found = [self._group(parts, decided, beside) for decided, parts in louder.items()]
        decided = decide(rest)
        decided = reason if _is_louder(decided, reason) else decided
        return [*found, self._group([rest], decided, beside)] if rest.roles else found

    def amid(self, group: EditGroup, specific: list[Edit], portable: int) -> EditGroup:
        """Judged again, now that it is known how much of the change is one target's own."""
        signals = self._measured(group.roles)
        signals.specific_edits, signals.portable_edits = specific, portable
        reason = decide(signals)
        return (
            self._group([signals], reason, group.beside) if reason.name == "amid-rewrite" else group
        )

    def _measured(self, edits: Iterable[Edit]) -> Signals:
        roles = {edit: self._role_of[edit] for edit in edits if self._role_of[edit] != "resolved"}
        return Signals(roles, self._comparison, self._roles.ownership, self._setting)

    def _group(self, parts: list[Signals], reason: Reason, beside: list[Edit]) -> EditGroup:
        edits = {edit for part in parts for edit in part.roles}
        roles = {edit: role for edit, role in self._role_of.items() if edit in edits}
        explanation = sentence(reason, parts[0])
        blocker = explanation if reason.blocks_port else None
        if reason.severity and not blocker and any(part.needed_elsewhere for part in parts):
            blocker = "it depends on edits in other places"
        if not blocker and not edits.isdisjoint(self._comparison.guessed):
            blocker = "the statements there are too unlike"
        score = max(part.resemblance.score for part in parts) if self._setting.is_searched else 0
        breaking = parts[0].breakage[0] if parts[0].breakage else None
        return EditGroup(
            list(roles),
            roles,
            reason.name,
            reason.severity,
            explanation,
            blocker,
            score,
            beside,
            breaking,
        )


def _is_louder(first: Reason, second: Reason) -> bool:
    return _LOUDNESS[first.severity] > _LOUDNESS[second.severity]
