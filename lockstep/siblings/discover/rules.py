"""The rules of a tree that has no rules file."""

from collections.abc import Iterator, Sequence

from lockstep.core.config.families import Family
from lockstep.core.config.model import Config, Rules
from lockstep.core.errors import LockstepError
from lockstep.core.facts import Change, Facts
from lockstep.core.facts.cache import Cache
from lockstep.core.snapshot.base import Snapshot
from lockstep.source.families.naming import split_location

_NAME = "discovered families"

_Members = dict[str, str]
"""Locations by target."""


def discovered_config(
    snapshot: Snapshot,
    cache: Cache | None,
    bases: Sequence[Snapshot] = (),
    may_be_empty: bool = False,
) -> Config:
    """Only names and members go in: the config is part of every cache key."""
    facts = without_rules(snapshot, cache)
    sets = dict(facts.cached(_sets))
    for base in bases:
        for name, members in _edited_sets(Change(facts.of(base), facts)):
            _keep(sets, name, members)
    if not sets and not may_be_empty:
        raise LockstepError(
            "there is no lockstep.toml, and no sibling kernels were discovered, so there is"
            " nothing to check. `lockstep discover` shows what was left out; name your families"
            " in lockstep.toml, or give --root or --config"
        )
    families = {name: Family(members=members) for name, members in sets.items()}
    return Config(Rules(family=families), _NAME, discovered=True)


def without_rules(snapshot: Snapshot, cache: Cache | None, exclude: tuple[str, ...] = ()) -> Facts:
    return Facts(snapshot, Config(Rules(exclude=exclude), _NAME), cache)


def _sets(facts: Facts) -> dict[str, _Members]:
    from lockstep.siblings.discover.survey import survey  # A warm run needs none of it.

    return {siblings.name: siblings.members for siblings in survey(facts).sets}


def _edited_sets(change: Change) -> Iterator[tuple[str, _Members]]:
    """The base's sets, less deleted members: a large edit must not break up its own set."""
    if change.after.holds_in(change.before):
        return
    for name, members in change.before.cached(_sets).items():
        if any(change.touches(split_location(location)[0]) for location in members.values()):
            left = {t: place for t, place in members.items() if _is_there(change, place)}
            if len(left) > 1:
                yield name, left


def _is_there(change: Change, location: str) -> bool:
    path, function = split_location(location)
    if not change.after.exists(path):
        return False
    if not function or not change.touches(path):
        return True
    from lockstep.siblings.discover.functions import defined_once

    return function in change.after.cached(defined_once, path)


def _keep(sets: dict[str, _Members], name: str, earlier: _Members) -> None:
    """Members that have dropped out rejoin their set, so that no pair is judged twice."""
    places = set(earlier.values())
    heirs = [heir for heir, members in sets.items() if len(places & set(members.values())) > 1]
    if any(places <= set(sets[heir].values()) for heir in heirs):
        return
    while not heirs and name in sets:
        name += "_"
    name = heirs[0] if heirs else name
    joined = dict(earlier)
    for target, place in (member for heir in heirs for member in sets.pop(heir).items()):
        if place not in joined.values():
            joined[place if target in joined else target] = place
    sets[name] = joined
