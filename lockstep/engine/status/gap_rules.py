"""The rules that would make `lockstep check` enforce a gap."""

from collections.abc import Mapping
from typing import NamedTuple

from lockstep.core.config.features import Feature
from lockstep.core.errors import LockstepError, did_you_mean
from lockstep.engine.status.kernels import Library
from lockstep.engine.status.survey import gaps_of
from lockstep.siblings.discover.proposal import Proposal
from lockstep.siblings.gaps.model import Gap
from lockstep.siblings.gaps.rule import feature_for

_OFFERED = 3


class GapRule(NamedTuple):
    gap: Gap
    feature: Feature
    families: dict[str, dict[str, str]]
    """Those that the rules would need as well, each with its members by target."""


def named_rule(library: Library, name: str) -> GapRule:
    """`name` is that of a gap, or one of its symbols."""
    gaps = gaps_of(library)
    known = {symbol: gap for gap in reversed(gaps) for symbol in gap.symbols}
    known |= {gap.name: gap for gap in gaps}
    if name not in known:
        hint = did_you_mean(name, known) or "; `lockstep status --all` lists them"
        raise LockstepError(f"--gap: there is no gap `{name}`{hint}")
    return rule_for(library, known[name], {})


def rule_for(library: Library, gap: Gap, written: Mapping[str, set[frozenset[str]]]) -> GapRule:
    """`written` are the families that the rules are about to get, each with its sets."""
    groups = {side.group for side in gap.lacks}
    names, new = [], {}
    for kernels in (k for k in library.sets if k.siblings.name in groups):
        siblings = kernels.siblings
        members = {member.target: member.location for member in siblings.members}
        name = next((n for n in written if frozenset(members.values()) in written[n]), None)
        if not (kernels.is_declared or name):
            name = siblings.name
            while name in written:
                name += "_"
            new[name] = members
        names.append(name or siblings.family)
    return GapRule(gap, feature_for(library.project.facts, gap, tuple(dict.fromkeys(names))), new)


def offered_rules(library: Library, proposal: Proposal) -> list[GapRule]:
    """For a new rules file: the best gaps that its pack does not declare."""
    written = {
        name: {frozenset(siblings.locations) for siblings in family.sets}
        for name, family in proposal.families.items()
    }
    new = [gap for gap in gaps_of(library) if gap.name not in proposal.pack_features]
    return [rule_for(library, gap, written) for gap in new[:_OFFERED]]
