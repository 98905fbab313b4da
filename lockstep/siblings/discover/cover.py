"""The siblings that a rules file does not cover, and the line that would cover one."""

import re
from collections import defaultdict
from collections.abc import Sequence

from lockstep.core import globs
from lockstep.core.config.families import Family
from lockstep.core.config.section import as_tuple
from lockstep.core.facts import Facts
from lockstep.core.store.toml import toml_key, toml_value
from lockstep.siblings.discover.labels import set_name
from lockstep.siblings.discover.model import Siblings
from lockstep.source.families import naming
from lockstep.source.families.sets import sibling_sets


def uncovered(facts: Facts, sets: Sequence[Siblings]) -> list[Siblings]:
    """The discovered sets with a member that the rules give none of its siblings."""
    partners: dict[str, set[str]] = defaultdict(set)
    for declared in sibling_sets(facts):
        locations = {member.location for member in declared.members}
        for location in locations:
            partners[location] |= locations - {location}
    return [s for s in sets if any(partners[one].isdisjoint(s.locations) for one in s.locations)]


def how_to_cover(facts: Facts, path: str, original: str) -> str:
    families = facts.rules.family
    holders = [s.family for s in sibling_sets(facts) if original in (m.location for m in s.members)]
    # A kernel that had no sibling until now is in no set, but a pattern may match it.
    for name in [*holders, *(name for name, family in families.items() if family.pattern)]:
        if line := _widened(families[name], path, original):
            return f"under [family.{toml_key(name)}] in your rules, set `{line}`"
    name = set_name([original, path], families)
    return f"add [family.{name}] to your rules, with `members = {toml_value([original, path])}`"


def _widened(family: Family, path: str, original: str) -> str | None:
    if isinstance(family.members, dict):
        target = naming.target_names([*family.members.values(), path])[-1]
        key = path if target in family.members else target
        return f"members = {toml_value(family.members | {key: path})}"
    if family.members:
        return f"members = {toml_value([*family.members, path])}"
    for pattern in as_tuple(family.pattern):
        written = pattern.removeprefix("./")
        old = re.fullmatch(globs.translate(written, {"target": family.targets}), original)
        if not old:
            continue
        same = {name: [value] for name, value in old.groupdict().items() if name != "target"}
        if new := re.fullmatch(globs.translate(written, same), path):
            return f"targets = {toml_value([*family.targets, new['target']])}"
    return None
