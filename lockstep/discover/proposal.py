"""What `init` proposes for a tree."""

from typing import NamedTuple

from lockstep.discover.labels import set_name
from lockstep.discover.model import Discovery
from lockstep.discover.patterns import Written, as_families
from lockstep.discover.suggestions import Suggestion, matching_pack, suggest_features
from lockstep.facts import Facts


class Proposal(NamedTuple):
    discovery: Discovery
    families: dict[str, Written]
    features: list[Suggestion]
    pack: str | None


def propose(facts: Facts, discovery: Discovery) -> Proposal:
    pack, rules = matching_pack(facts) or (None, None)
    # Tables merge by name, so a name that the pack has would spoil both once it is extended.
    taken = set(rules.family if rules else ())
    families = {}
    for written in as_families(facts, discovery.sets):
        name = set_name([place for found in written.sets for place in found.locations], taken)
        taken.add(name)
        families[name] = written
    features = suggest_features(facts, discovery.sets)
    new = [feature for feature in features if not (rules and feature.name in rules.feature)]
    return Proposal(discovery, families, new, pack)
