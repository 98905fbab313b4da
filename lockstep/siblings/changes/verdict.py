"""Judge each group of dependent edits: measure it, decide on it, and word the reason."""

from typing import NamedTuple

from lockstep.core.findings import Severity
from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.decide import decide
from lockstep.siblings.changes.edits import Edit
from lockstep.siblings.changes.measure import Signals
from lockstep.siblings.changes.ownership import Exempt
from lockstep.siblings.changes.roles import Role, Roles, only_declares
from lockstep.siblings.changes.ties import connected
from lockstep.siblings.changes.wording import sentence

_SMALL_HUNK = 4
_BLOCKS_PORT = ("lacks-names", "partly-specific", "still-used")


class EditGroup(NamedTuple):
    """Edits that depend on each other, and that the sibling lacks."""

    roles: dict[Edit, Role]
    severity: Severity
    """A note, if the group only supports others: a new function, say, or an include."""
    warning_reason: str | None = None
    """Why it is a warning and no error."""
    port_blocker: str | None = None
    """Why it cannot be ported as it stands."""
    is_stray: bool = False
    """It could be ported, but came with a change that is mostly target-specific."""

    @property
    def on_shared_code(self) -> list[Edit]:
        """The edits that make it a finding."""
        found = [edit for edit, role in self.roles.items() if role in ("portable", "doubtful")]
        return found or list(self.roles)


def unported_groups(comparison: Comparison, exempt: Exempt) -> list[EditGroup]:
    found = []
    for signals in _measured(comparison, exempt):
        if (reason := decide(signals)).severity:
            why = sentence(reason, signals) if reason.severity == "warning" else None
            blocker = why if reason.name in _BLOCKS_PORT else None
            is_amid = signals.change_is_mostly_specific or signals.change_only_declares
            found.append(
                EditGroup(signals.roles, reason.severity, why, blocker, is_amid and not blocker)
            )
    return found


def _measured(comparison: Comparison, exempt: Exempt) -> list[Signals]:
    roles = Roles(comparison, exempt)
    role_of = roles.of_all()
    groups = (
        {edit: role_of[edit] for edit in group if role_of[edit] != "resolved"}
        for group in connected(comparison.source)
    )
    measured = [Signals(group, comparison, roles.ownership) for group in groups if group]
    alone = {signals: decide(signals) for signals in measured}
    for signals, reason in alone.items():
        if not reason.severity and (fix := _fix_among(signals.roles, comparison)):
            measured.append(Signals(fix, comparison, roles.ownership))
            measured[-1].is_cut_out = True
    unportable = {s for s, r in alone.items() if not r.severity or r.name in _BLOCKS_PORT}
    specific = sum(len(signals.roles) for signals in unportable)
    portable = sum(
        len(s.roles)
        for s in measured
        if s not in unportable and (s.is_cut_out or not s.only_supports)
    )
    declares = all(_is_shared_member(edit, comparison) for edit in role_of)
    for signals in measured:
        signals.change_only_declares = declares
        signals.change_is_partly_specific = specific > 0
        signals.change_is_mostly_specific = specific > portable
    return measured


def _is_shared_member(edit: Edit, comparison: Comparison) -> bool:
    """A field or a method of a type that both have."""
    owner, match = edit.statement.parent, comparison.matches[edit]
    in_type = owner is not None and not owner.names.isdisjoint(("class", "struct"))
    return (
        in_type and only_declares(edit) and match.likeness == "shared" and match.state == "missing"
    )


def _fix_among(group: dict[Edit, Role], comparison: Comparison) -> dict[Edit, Role]:
    """Of a small hunk, the edits to shared statements that need nothing else in it."""
    if len(group) > _SMALL_HUNK or "target_specific" not in group.values():
        return {}
    return {
        edit: "portable"
        for tied in connected(comparison.source, list(group))
        if all(group[e] == "portable" and not e.is_whole and "elif" not in e.gained for e in tied)
        if any(edit.token_edits for edit in tied)
        for edit in tied
    }
