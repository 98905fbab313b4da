"""Rules for a tree that has no rules file."""

from lockstep.core.config.families import Family
from lockstep.core.config.model import Config, Rules
from lockstep.core.facts import Facts
from lockstep.core.facts.cache import Cache
from lockstep.core.snapshot.base import Snapshot

_NAME = "discovered families"


def discovered_config(snapshot: Snapshot, cache: Cache | None) -> Config:
    """Only names and members go in: the config is part of every cache key."""
    sets = without_rules(snapshot, cache).cached(_sets)
    return Config(Rules(family={name: Family(members=m) for name, m in sets.items()}), _NAME)


def without_rules(snapshot: Snapshot, cache: Cache | None, exclude: tuple[str, ...] = ()) -> Facts:
    return Facts(snapshot, Config(Rules(exclude=exclude), _NAME), cache)


def _sets(facts: Facts) -> dict[str, dict[str, str]]:
    from lockstep.siblings.discover.survey import survey  # A warm run needs none of it.

    return {siblings.name: siblings.members for siblings in survey(facts).sets}
