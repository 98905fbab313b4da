"""Which members, and so which targets, a place belongs to."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts
from lockstep.core.findings import Site
from lockstep.core.groups import grouped
from lockstep.source.families import naming
from lockstep.source.families.sets import Member, SiblingSet, resolve_families

HERE, COPIES = "here", "copies"
"""The names that a comment has for its own place, and for all the others."""


def is_named(member: Member, names: Iterable[str]) -> bool:
    """By its target, or by what its code may call that, such as a code name."""
    return not _names(member).isdisjoint(map(str.lower, names))


def _names(member: Member) -> set[str]:
    return {member.target.lower(), *member.marks}


def words_at(site: Site) -> set[str]:
    """What a comment may call a place that is in no family: its function, its file, or a word."""
    words = naming.words_of(f"{site.path}::{site.symbol or ''}")
    file, function = site.path.rpartition("/")[2], (site.symbol or "").replace("::", ".")
    whole = file, file.partition(".")[0], function.rpartition(".")[2]
    return {*words, *naming.marks("", words), *map(str.lower, whole)}


class Members:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts

    def names_at(self, site: Site) -> set[str]:
        """The lower-case names of the targets whose code this is."""
        found = self._at(site.path, site.symbol)
        return {name for member, _ in found for name in _names(member)}

    def pairs_at(self, path: str, symbol: str | None) -> Iterator[tuple[Member, Member]]:
        """Each member there, with each of its siblings."""
        for member, siblings in self._at(path, symbol):
            yield from ((member, other) for other in siblings.members if other != member)

    def pairs_between(
        self, path: str, symbol: str | None, other_path: str
    ) -> list[tuple[Member, Member]]:
        route = self._facts.route
        pairs = self.pairs_at(path, symbol)
        return [pair for pair in pairs if route(pair[1].path).real == route(other_path).real]

    @cached_property
    def known_names(self) -> set[str]:
        rules = self._facts.rules
        declared = [*rules.target, *(t for family in rules.family.values() for t in family.targets)]
        found = (name for held in self._by_file.values() for m, _ in held for name in _names(m))
        return {*map(str.lower, declared), *found}

    def _at(self, path: str, symbol: str | None) -> list[tuple[Member, SiblingSet]]:
        held = self._by_file.get(self._facts.route(path).real, ())
        return [(member, siblings) for member, siblings in held if member.holds(symbol)]

    @cached_property
    def _by_file(self) -> dict[str, list[tuple[Member, SiblingSet]]]:
        try:
            families = self._facts.cached(resolve_families)
        except LockstepError:
            return {}  # The checks report it.
        held = ((member, s) for s in (*families.sets, *families.lone) for member in s.members)
        return grouped(held, lambda pair: self._facts.route(pair[0].path).real)
