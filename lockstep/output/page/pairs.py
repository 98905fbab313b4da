"""Which siblings the page sets side by side, and what each of them is missing."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from lockstep.core.findings import Finding, Site
from lockstep.core.groups import gathered
from lockstep.engine.status.model import KernelSet, Status
from lockstep.source.families.naming import natural_order
from lockstep.source.families.sets import Member
from lockstep.source.model import unqualified


class Lack(NamedTuple):
    """What one member has and another is missing: a finding's hunk, or a gap's symbols."""

    name: str
    has: Member
    lacks: Member
    hunk: Site | None = None
    symbols: tuple[str, ...] = ()


class ShownPair(NamedTuple):
    id: str
    kernels: KernelSet
    left: Member
    right: Member
    lacks: tuple[Lack, ...]


def shown_pairs(status: Status, findings: Sequence[Finding], most: int | None) -> list[ShownPair]:
    """Every set gets a pair before any gets a second, and pairs with findings come before all."""
    ranked = []
    for kernels in status.sets:
        members = sorted(kernels.siblings.members, key=lambda m: natural_order(m.target))
        every = (*_of_findings(members, findings), *_of_gaps(status, kernels))
        lacks = gathered((tuple(sorted((x.has, x.lacks), key=members.index)), x) for x in every)
        by_weight = sorted(lacks, key=lambda two: (not _has_hunk(lacks[two]), -len(lacks[two])))
        seen: set[Member] = set()
        for rank, two in enumerate(dict.fromkeys([*by_weight, *pairwise(members)])):
            if two in lacks or not seen.issuperset(two):
                seen.update(two)
                own = tuple(lacks.get(two, ()))
                pair = ShownPair("", kernels, two[0], two[1], own)
                ranked.append(((not _has_hunk(own), rank), pair))
    ranked.sort(key=lambda entry: entry[0])
    return [pair._replace(id=f"pair-{n}") for n, (_, pair) in enumerate(ranked[:most], 1)]


def pair_for(pairs: Sequence[ShownPair], location: str, name: str = "") -> ShownPair | None:
    """The pair that best shows what this kernel lacks, or has, of `name`."""

    def weight(pair: ShownPair) -> tuple[int, int]:
        about = [lack for lack in pair.lacks if name in ("", lack.name)]
        return sum(lack.lacks.location == location for lack in about), len(about)

    holding = (pair for pair in pairs if location in (pair.left.location, pair.right.location))
    return max(holding, key=weight, default=None)


def targets_of(status: Status, finding: Finding) -> list[str]:
    """A finding about several siblings names no one target, so its sites tell."""
    if finding.target:
        return [finding.target]
    holders = (_holder(s.siblings.members, site) for site in finding.sites for s in status.sets)
    return list(dict.fromkeys(member.target for member in holders if member))


def name_of(finding: Finding) -> str:
    return finding.feature or "a change"


def _has_hunk(lacks: Sequence[Lack]) -> bool:
    return any(lack.hunk for lack in lacks)


def _of_findings(members: Sequence[Member], findings: Sequence[Finding]) -> Iterator[Lack]:
    for finding in findings:
        for site in finding.sites if finding.excuse != "waived" else ():
            has = site.origin and _holder(members, site.origin)
            if has and (lacks := _holder(members, site)) and has != lacks:
                yield Lack(name_of(finding), has, lacks, site.origin)


def _holder(members: Sequence[Member], site: Site) -> Member | None:
    scopes = (site.symbol or "").replace("::", ".").split(".")
    in_file = (member for member in members if member.path == site.path)
    return next((m for m in in_file if not m.function or unqualified(m.function) in scopes), None)


def _of_gaps(status: Status, kernels: KernelSet) -> Iterator[Lack]:
    group = kernels.siblings.name
    for gap in status.gaps:
        for has in (side for side in gap.has if side.group == group):
            for lacks in (side for side in gap.lacks if side.group == group):
                yield Lack(gap.name, has.member, lacks.member, symbols=gap.symbols)
