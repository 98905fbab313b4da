"""What `init` proposes for a tree."""

from collections.abc import Mapping
from typing import NamedTuple

from lockstep.core.config import load
from lockstep.core.config.model import Rules
from lockstep.core.facts import Facts
from lockstep.siblings.discover.labels import set_name
from lockstep.siblings.discover.model import Discovery
from lockstep.siblings.discover.name_relations import ACROSS_TARGETS
from lockstep.siblings.discover.patterns import Written, as_families
from lockstep.source.families.sets import resolve_families

_FEW_FAMILIES = 24
# However many families span targets, there is room for this many others that are being worked on.
_FEW_BUSY = 12
_PLENTY_OF_CODE = 400


class Proposal(NamedTuple):
    discovery: Discovery
    families: dict[str, Written]
    pack: str | None
    pack_features: frozenset[str]

    @property
    def left_out(self) -> int:
        """How many of the discovered sets are in none of the families."""
        return len(self.discovery.sets) - sum(len(w.sets) for w in self.families.values())


def propose(
    facts: Facts, discovery: Discovery, activity: Mapping[str, int], *, everything: bool
) -> Proposal:
    """`activity` says, by set, how much it has needed checking. The busiest family comes first."""
    pack, rules = matching_pack(facts) or (None, None)
    # Tables merge by name, so a name that the pack has would spoil both once it is extended.
    taken = set(rules.family if rules else ())

    def busy(written: Written) -> float:
        return sum(activity[siblings.name] * siblings.similarity for siblings in written.sets)

    ranked = sorted(as_families(facts, discovery.sets), key=lambda w: (-busy(w), -_worth(w)))
    others = [written for written in ranked if not _spans_targets(written)]
    room = _FEW_FAMILIES - (len(ranked) - len(others))
    kept = [*others[: max(room, 0)], *filter(busy, others[:_FEW_BUSY])]
    families = {}
    for written in ranked:
        if everything or _spans_targets(written) or written in kept:
            name = set_name([place for found in written.sets for place in found.locations], taken)
            taken.add(name)
            families[name] = written
    return Proposal(discovery, families, pack, frozenset(rules.feature if rules else ()))


def matching_pack(facts: Facts) -> tuple[str, Rules] | None:
    """The shipped pack whose families or targets are in this tree."""
    for name in load.pack_names():
        config = load.load_named(str(load.PACKS / f"{name}.toml"))
        trial = Facts(facts.snapshot, config)
        sources = [target.sources for target in config.rules.target.values() if target.sources]
        if resolve_families(trial).sets or (sources and all(map(trial.glob, sources))):
            return name, config.rules
    return None


def _worth(written: Written) -> float:
    """Size counts up to a page or two of code. Past that, likeness alone ranks sets."""
    return sum(min(s.weight, _PLENTY_OF_CODE) * s.similarity for s in written.sets)


def _spans_targets(written: Written) -> bool:
    return any(siblings.kind in ACROSS_TARGETS for siblings in written.sets)
