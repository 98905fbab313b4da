"""Resolve each family to its sets of siblings."""

import posixpath
import re
from collections import defaultdict

from msgspec import Struct

from lockstep.core import globs
from lockstep.core.config.families import Family
from lockstep.core.config.section import as_tuple
from lockstep.core.errors import LockstepError, did_you_mean
from lockstep.core.facts import Facts
from lockstep.source.families import naming


class Member(Struct, frozen=True):
    path: str
    target: str
    function: str | None = None
    marks: tuple[str, ...] = ()
    """The member's own names for its target."""

    @property
    def location(self) -> str:
        return f"{self.path}::{self.function}" if self.function else self.path

    def holds(self, symbol: str | None) -> bool:
        """Whether a function of its file is part of it."""
        function, around = (f".{name}.".replace("::", ".") for name in (self.function, symbol))
        return self.function is None or (symbol is not None and function in around)


class SiblingSet(Struct, frozen=True):
    family: str
    name: str
    """The family's name, with the values of its placeholders: `prefill/d128_fp8`."""
    members: tuple[Member, ...]
    differs: tuple[str, ...] = ()


class FamilySets(Struct, frozen=True):
    sets: tuple[SiblingSet, ...]
    unmatched: dict[str, str]
    """Why, for each family that has no set in this tree."""
    lone: tuple[SiblingSet, ...] = ()
    """Files that match a pattern and have no sibling, each as a set of one."""


def sibling_sets(facts: Facts) -> tuple[SiblingSet, ...]:
    return facts.cached(resolve_families).sets


def resolve_families(facts: Facts) -> FamilySets:
    sets: list[SiblingSet] = []
    lone: list[SiblingSet] = []
    unmatched = {}
    for name, family in facts.rules.family.items():
        if family.members:
            found, why_not = _listed(facts, name, family)
        else:
            found, why_not = _by_pattern(facts, name, family)
        sets += (siblings for siblings in found if len(siblings.members) > 1)
        lone += (siblings for siblings in found if len(siblings.members) == 1)
        if why_not:
            unmatched[name] = why_not
    return FamilySets(tuple(sets), unmatched, tuple(lone))


def make_set(
    family: str, name: str, locations: dict[str, str], differs: tuple[str, ...] = ()
) -> SiblingSet:
    """A set from `{target: "path" or "path::function"}`."""
    members = []
    own_words = naming.own_words(list(locations.values()))
    for (target, location), words in zip(locations.items(), own_words, strict=True):
        path, function = naming.split_location(location)
        marks = naming.marks("" if target in (location, "base") else target, words)
        members.append(Member(posixpath.normpath(path), target, function or None, marks))
    return SiblingSet(family, name, tuple(members), differs)


def _listed(facts: Facts, name: str, family: Family) -> tuple[list[SiblingSet], str | None]:
    if isinstance(family.members, dict):
        locations = family.members
    else:
        listed = list(dict.fromkeys(family.members))
        locations = dict(zip(naming.target_names(listed), listed, strict=True))
    locations = {target: _located(facts, name, place) for target, place in locations.items()}
    whole = make_set(name, name, locations, family.differs)
    present = tuple(member for member in whole.members if facts.exists(member.path))
    missing = next((member.path for member in whole.members if member not in present), None)
    found = [SiblingSet(name, name, present, family.differs)] if present else []
    return found, missing and _why_missing(facts, missing, whole)


def _located(facts: Facts, family: str, location: str) -> str:
    """A leading `**/` stands for the file's folder, so that a pack fits any layout."""
    path = naming.split_location(location)[0]
    found = facts.glob(path) if path.startswith("**/") else []
    if found[1:]:
        where = facts.config.where(f"family.{family}")
        raise LockstepError(
            f"{where}: `{path}` matches both {found[0]} and {found[1]}; `exclude` one"
        )
    return found[0] + location[len(path) :] if found else location


def _why_missing(facts: Facts, path: str, siblings: SiblingSet) -> str:
    route = facts.route(path)
    if route.problem == "outside":
        return f"{path} leads outside the root"
    if route.links:
        return f"{path} is a broken symlink"
    if facts.config.pack_of(f"family.{siblings.family}"):
        return f"{path} does not exist"
    listed = {member.path for member in siblings.members}
    others = [p for p in facts.glob(f"**/*{posixpath.splitext(path)[1]}") if p not in listed]
    return f"{path} does not exist{did_you_mean(path, others)}"


def _by_pattern(facts: Facts, name: str, family: Family) -> tuple[list[SiblingSet], str | None]:
    groups: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for pattern in as_tuple(family.pattern):
        for location, values in _matches(facts, pattern, family):
            target = values.pop("target")
            group = groups[tuple(value for _, value in sorted(values.items()))]
            if location not in group.values():
                group[location if target in group else target] = location
    order = {target: position for position, target in enumerate(family.targets)}
    found = []
    for parts, group in sorted(groups.items()):
        ordered = dict(sorted(group.items(), key=lambda item: (order.get(item[0], 0), item[0])))
        found.append(make_set(name, "/".join((name, *parts)), ordered, family.differs))
    if any(len(siblings.members) > 1 for siblings in found):
        return found, None
    patterns = " or ".join(f"`{pattern}`" for pattern in as_tuple(family.pattern))
    if found:
        return found, f"{patterns} matches {found[0].members[0].location}, but no sibling of it"
    return found, f"{patterns} matches no file"


def _matches(facts: Facts, pattern: str, family: Family) -> list[tuple[str, dict[str, str]]]:
    path_pattern, function_pattern = naming.split_location(pattern.removeprefix("./"))
    whole = re.compile(globs.translate(pattern.removeprefix("./"), {"target": family.targets}))
    paths = [p for p in facts.glob(path_pattern) if not globs.matches_any(p, family.exclude)]
    locations = paths
    if function_pattern:
        from lockstep.source.reader import read_document

        locations = [
            f"{path}::{name}"
            for path in paths
            for function in read_document(facts, path).functions
            for name in [
                function.name if re.search(r"\.|::", function_pattern) else function.short_name
            ]
        ]
    return [(place, match.groupdict()) for place in locations if (match := whole.fullmatch(place))]
