"""The rules of a tree that has no rules file."""

from lockstep.config.families import Family
from lockstep.config.model import Config, Rules
from lockstep.errors import LockstepError
from lockstep.facts import Facts
from lockstep.facts.cache import Cache
from lockstep.snapshot.base import Snapshot

_NAME = "discovered families"


def discovered_config(snapshot: Snapshot, cache: Cache | None) -> Config:
    """Only names and members go in: the config is part of every cache key."""
    members = without_rules(snapshot, cache).ask(_members)
    if not members:
        raise LockstepError(
            "there is no lockstep.toml, and no sibling kernels were discovered, so there is"
            " nothing to check. `lockstep discover` shows what was left out; name your families"
            " in lockstep.toml, or give --root or --config"
        )
    families = {name: Family(members=listed) for name, listed in members.items()}
    return Config(Rules(family=families), _NAME, discovered=True)


def without_rules(snapshot: Snapshot, cache: Cache | None, exclude: tuple[str, ...] = ()) -> Facts:
    return Facts(snapshot, Config(Rules(exclude=exclude), _NAME), cache)


def _members(facts: Facts) -> dict[str, dict[str, str]]:
    from lockstep.discover.survey import survey  # A warm run needs none of it.

    return {siblings.name: siblings.members for siblings in survey(facts).sets}
