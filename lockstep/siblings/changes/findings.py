"""One finding for each cause, however many places and siblings lack it."""

from collections.abc import Iterable
from typing import NamedTuple

from lockstep.core.facts import Change
from lockstep.core.findings import SEVERITIES, Finding, Severity, Site, count, short_hash
from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Revision
from lockstep.siblings.changes.pairs import unported
from lockstep.siblings.changes.risk import Risk, riskiest
from lockstep.siblings.changes.sites import sites_of
from lockstep.siblings.changes.verdict import EditGroup
from lockstep.source.families.sets import Member, SiblingSet
from lockstep.source.model import unqualified

_MAX_NAMED = 3


class MissingChange(NamedTuple):
    """One part of a change that one sibling lacks."""

    source: Member
    sibling: Member
    severity: Severity
    cause: str
    """Equal for parts that make the same edits, wherever they make them."""
    sites: list[Site]
    risk: Risk
    warning_reason: str | None
    by_hand: bool


def missing_in(change: Change, siblings: SiblingSet) -> list[MissingChange]:
    return [
        missing_change(part, pair) for pair, parts in unported(change, siblings) for part in parts
    ]


def missing_change(
    part: EditGroup, comparison: Comparison, since: Revision | None = None
) -> MissingChange:
    edits, neutral = part.on_shared_code, comparison.then.target_names.neutral
    changed = {" ".join(neutral[w] for w in (*edit.lost, "\n", *edit.gained)) for edit in edits}
    risk = riskiest(edits if part.severity != "note" else ())
    cause = "supporting" if part.severity == "note" else short_hash(*sorted(changed))
    if part.is_stray and not risk.rank:
        # What a large change of its own touches in passing is one matter to look into.
        cause = f"amid {comparison.source.after.member.location}"
    return MissingChange(
        comparison.source.after.member,
        comparison.sibling.after.member,
        part.severity,
        cause,
        sites_of(edits, comparison, since),
        risk,
        part.warning_reason,
        part.port_blocker is not None,
    )


def findings_of(gaps: Iterable[MissingChange], family: str) -> list[Finding]:
    by_cause: dict[tuple[str, Severity], list[MissingChange]] = {}
    said: set[tuple[str, int, str, int]] = set()
    for gap in sorted(gaps, key=lambda gap: SEVERITIES.index(gap.severity)):
        links = [(s.path, s.line, s.origin.path, s.origin.line) for s in gap.sites if s.origin]
        # Where two members made contrary edits, each lacks the other's: say that once.
        if links and not all((*link[2:], *link[:2]) in said for link in links):
            said.update(links)
            by_cause.setdefault((gap.cause, gap.severity), []).append(gap)
    return [_finding(way, family) for same in by_cause.values() for way in _by_direction(same)]


def _by_direction(gaps: list[MissingChange]) -> list[list[MissingChange]]:
    """Members that lack one edit at different places each get a finding."""
    sources = list(dict.fromkeys(gap.source.target for gap in gaps))
    if not any(gap.sibling.target in sources for gap in gaps):
        return [gaps]
    ways = ([gap for gap in gaps if gap.source.target == source] for source in sources)
    return [[gap._replace(cause=f"{gap.cause} {gap.source.target}") for gap in way] for way in ways]


def _finding(gaps: list[MissingChange], family: str) -> Finding:
    first = gaps[0]
    sources = list(dict.fromkeys(gap.source.target for gap in gaps))
    lagging = list(dict.fromkeys(gap.sibling.target for gap in gaps))
    unique: dict[tuple[str, int, str], Site] = {}
    for site in (site for gap in gaps for site in gap.sites):
        unique.setdefault((site.path, site.line, site.anchor), site)
    origins = dict.fromkeys(site.origin for gap in gaps for site in gap.sites if site.origin)
    functions = list(dict.fromkeys(unqualified(s.symbol) for s in unique.values() if s.symbol))
    where = functions[0] if len(functions) == 1 else count(len(functions), "function")
    what = "an addition to" if first.severity == "note" else first.risk.phrase
    message = f"{what} {_listed(sources)} is missing from {_listed(lagging)}"
    port = "by hand" if any(gap.by_hand for gap in gaps) else "with `lockstep port`"
    return Finding(
        rule="unported-change",
        severity=first.severity,
        message=f"{message} in {where}" if functions else message,
        sites=tuple(unique.values()),
        related=tuple(origins),
        subject=f"{family} {first.cause} {first.severity}",
        target=lagging[0] if len(lagging) == 1 else None,
        details=tuple(dict.fromkeys(gap.warning_reason for gap in gaps if gap.warning_reason))[
            :_MAX_NAMED
        ],
        impact="" if first.severity == "note" else first.risk.impact,
        risk=first.risk.rank,
        next_step=f"port it {port}, or comment it `lockstep: only {sources[0]} -- why`",
    )


def _listed(targets: list[str]) -> str:
    if len(targets) > _MAX_NAMED:
        return count(len(targets), "sibling")
    return " and ".join(filter(None, (", ".join(targets[:-1]), targets[-1])))
