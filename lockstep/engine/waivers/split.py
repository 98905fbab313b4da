"""Excuse some of a finding's sites, and leave the rest as loud as they were."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from lockstep.core.findings import Finding, Site, count
from lockstep.core.groups import grouped

Kind = Literal["old", "waived", "owed"]

_ELSEWHERE = {"old": "also in the base", "waived": "waived", "owed": "owed"}


class Excuse(NamedTuple):
    kind: Kind
    remark: str = ""
    """Who says so, and why."""


def excuse_whole(finding: Finding, excuses: Sequence[Excuse]) -> Finding:
    remarks = dict.fromkeys(excuse.remark for excuse in excuses if excuse.remark)
    details = (*remarks, *finding.details)
    return replace(finding, severity="note", excuse=excuses[0].kind, details=details)


def excuse_sites(finding: Finding, excuses: Mapping[int, Excuse]) -> list[Finding]:
    """`excuses` is by the sites' positions. The parts all keep the finding's fingerprint."""
    if not excuses:
        return [finding]
    kinds = {position: excuse.kind for position, excuse in excuses.items()}
    groups = grouped(range(len(finding.sites)), kinds.get)
    parts = []
    for kind, positions in groups.items():
        part = with_sites(finding, [finding.sites[position] for position in positions])
        if kind:
            parts.append(excuse_whole(part, [excuses[position] for position in positions]))
            continue
        others = (f"{count(len(p), 'other site')} {_ELSEWHERE[k]}" for k, p in groups.items() if k)
        parts.append(replace(part, details=(f"left out: {', '.join(others)}", *part.details)))
    return parts


def with_sites(finding: Finding, sites: Sequence[Site]) -> Finding:
    """Only these sites, and only the related hunks that belong to them."""

    def origins(of: Sequence[Site]) -> set[tuple[str, int]]:
        return {(site.origin.path, site.origin.line) for site in of if site.origin}

    dropped = origins(finding.sites) - origins(sites)
    related = tuple(site for site in finding.related if (site.path, site.line) not in dropped)
    return replace(finding, sites=tuple(sites), related=related)
