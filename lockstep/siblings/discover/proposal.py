"""What `init` proposes for a tree."""

from typing import NamedTuple

from lockstep.core.facts import Facts
from lockstep.siblings.discover.labels import set_name
from lockstep.siblings.discover.model import Discovery
from lockstep.siblings.discover.name_relations import ACROSS_TARGETS
from lockstep.siblings.discover.patterns import Written, as_families
from lockstep.siblings.discover.suggestions import Suggestion, matching_pack, suggest_features

_FEW_FAMILIES = 24
_PLENTY_OF_CODE = 400


class Proposal(NamedTuple):
    discovery: Discovery
    families: dict[str, Written]
    features: list[Suggestion]
    pack: str | None

    @property
    def left_out(self) -> int:
        """How many of the discovered sets are in none of the families."""
        return len(self.discovery.sets) - sum(len(w.sets) for w in self.families.values())


def propose(facts: Facts, discovery: Discovery, *, everything: bool) -> Proposal:
    pack, rules = matching_pack(facts) or (None, None)
    # Tables merge by name, so a name that the pack has would spoil both once it is extended.
    taken = set(rules.family if rules else ())
    candidates = as_families(facts, discovery.sets)
    families = {}
    for written in candidates if everything else _foremost(candidates):
        name = set_name([place for found in written.sets for place in found.locations], taken)
        taken.add(name)
        families[name] = written
    features = suggest_features(facts, discovery.sets)
    new = [feature for feature in features if not (rules and feature.name in rules.feature)]
    return Proposal(discovery, families, new, pack)


def _foremost(families: list[Written]) -> list[Written]:
    """All that span targets, and while there is room, the surest of the others."""
    others = [written for written in families if not _spans_targets(written)]
    others.sort(key=_worth, reverse=True)
    room = max(_FEW_FAMILIES - (len(families) - len(others)), 0)
    return [written for written in families if _spans_targets(written) or written in others[:room]]


def _worth(written: Written) -> float:
    """Size counts up to a page or two of code. Past that, likeness alone ranks sets."""
    return sum(min(s.weight, _PLENTY_OF_CODE) * s.similarity for s in written.sets)


def _spans_targets(written: Written) -> bool:
    return any(siblings.kind in ACROSS_TARGETS for siblings in written.sets)
