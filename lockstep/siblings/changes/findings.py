"""One finding for each cause, however many places and siblings lack it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from lockstep.core.findings import SEVERITIES, Finding, PassedOver, Severity, Site, short_hash
from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Edit, Revision
from lockstep.siblings.changes.headline import headline
from lockstep.siblings.changes.pairs import Judged
from lockstep.siblings.changes.risk import Risk, riskiest
from lockstep.siblings.changes.sites import sites_of, summary_of
from lockstep.siblings.changes.verdict import EditGroup
from lockstep.source.families.sets import Member

PortableAmong = Callable[[Comparison, Sequence[EditGroup]], Callable[[EditGroup], bool]]

_MAX_DETAILS = 3
_MAX_PASSED_OVER = 5
_MAX_TRIED_BYTES = 100_000
"""Once an edit is known to port to copies in this much text, it is not tried on further ones."""


class MissingChange(NamedTuple):
    """One group of edits that one sibling lacks."""

    source: Member
    sibling: Member
    severity: Severity
    cause: str
    """Equal for groups that make the same edits, wherever they make them."""
    sites: list[Site]
    summary: str
    risk: Risk
    score: float
    explanation: str
    is_portable: bool | None
    """`None` if it was not tried."""


def missing_in(
    judged: Judged,
    portable_among: PortableAmong,
    since: Revision | None = None,
    offered: Counter[str] | None = None,
) -> list[MissingChange]:
    """Calls that share `offered` count in it, by cause, the text that a port is offered for."""
    comparison, groups, found = judged.comparison, judged.unported, []
    neutral = comparison.then.target_names.neutral
    is_portable = portable_among(comparison, groups)
    for group in groups:
        assert group.severity
        edits, is_note = group.on_shared_code, group.severity == "note"
        changed = {" ".join(neutral[w] for w in (*e.lost, "\n", *e.gained)) for e in edits}
        risk = riskiest(() if is_note else edits)
        sites = sites_of(edits, comparison, since, group.beside)
        if group.breaking:
            first = sites_of([group.breaking], comparison, since)
            sites, edits = (
                [*first, *(site for site in sites if site not in first)],
                [group.breaking],
            )
        cause = "supporting" if is_note else short_hash(*sorted(changed))
        if group.reason == "amid-rewrite":
            # What a rewrite touches in passing is one matter to look into.
            cause = f"amid {comparison.source.after.member.location}"
        is_settled = offered is not None and offered[cause] >= _MAX_TRIED_BYTES
        portable = None if is_settled else is_portable(group)
        if portable and offered is not None:
            offered[cause] += len(comparison.sibling.after.document.text)
        missing = MissingChange(
            comparison.source.after.member,
            comparison.sibling.after.member,
            group.severity,
            cause,
            sites,
            risk.phrase if risk.rank else summary_of(edits, comparison),
            risk,
            max(group.score, 0),
            "" if is_note else group.explanation,
            portable,
        )
        found.append(missing)
    return found


def passed_over_in(judged: Judged) -> list[PassedOver]:
    comparison, found = judged.comparison, list[PassedOver]()
    for group in judged.groups:
        if not group.severity and len(found) < _MAX_PASSED_OVER:
            places = _place(group.edits[0], comparison)
            found.append(PassedOver(*places, group.reason, group.explanation))
    return found


def findings_of(missing: Iterable[MissingChange], family: str) -> list[Finding]:
    by_cause: dict[tuple[str, Severity], list[MissingChange]] = {}
    said: set[tuple[str, int, str, int]] = set()
    for each in sorted(missing, key=lambda each: SEVERITIES.index(each.severity)):
        links = [(s.path, s.line, s.origin.path, s.origin.line) for s in each.sites if s.origin]
        # Where two members made contrary edits, each lacks the other's: say that once.
        if links and not all((*link[2:], *link[:2]) in said for link in links):
            said.update(links)
            by_cause.setdefault((each.cause, each.severity), []).append(each)
    ways = (way for same in by_cause.values() for way in _by_direction(same))
    return [finding_of(way, family, only=way[0].source.target) for way in ways]


def finding_of(missing: list[MissingChange], family: str, only: str) -> Finding:
    """`only` is what a waiver comment should name."""
    first = missing[0]
    lagging = list(dict.fromkeys(each.sibling.target for each in missing))
    unique: dict[tuple[str, int, str], Site] = {}
    for site in (site for each in missing for site in each.sites):
        unique.setdefault((site.path, site.line, site.anchor), site)
    origins = dict.fromkeys(site.origin for each in missing for site in each.sites if site.origin)
    explanations = dict.fromkeys(each.explanation for each in missing if each.explanation)
    how = _how_to_port({each.is_portable for each in missing})
    others = len({each.cause for each in missing}) - 1
    return Finding(
        rule="unported-change",
        severity=first.severity,
        message=headline(first.summary, others, list(origins), list(unique.values())),
        sites=tuple(unique.values()),
        related=tuple(origins),
        subject=f"{family} {first.cause} {first.severity}",
        target=lagging[0] if len(lagging) == 1 and family else None,
        details=tuple(explanations)[: 1 if first.severity == "error" else _MAX_DETAILS],
        impact=first.risk.impact if first.risk.rank or first.severity == "error" else "",
        risk=first.risk.rank,
        score=first.score,
        next_step=f"port it {how}, or comment it `lockstep: only {only} -- why`",
    )


def _how_to_port(portable: set[bool | None]) -> str:
    if portable == {False}:
        return "by hand"
    if portable == {True}:
        return "with `lockstep port`"
    is_mixed = portable >= {True, False}
    return (
        f"with `lockstep port` ({'part of it by hand' if is_mixed else 'by hand where it cannot'})"
    )


def _by_direction(missing: list[MissingChange]) -> list[list[MissingChange]]:
    """Members that lack one edit at different places each get a finding."""
    sources = list(dict.fromkeys(each.source.target for each in missing))
    if not any(each.sibling.target in sources for each in missing):
        return [missing]
    ways = ([each for each in missing if each.source.target == source] for source in sources)
    return [[m._replace(cause=f"{m.cause} {m.source.target}") for m in way] for way in ways]


def _place(edit: Edit, comparison: Comparison) -> tuple[Site, Site]:
    match, source, sibling = comparison.matches[edit], comparison.source, comparison.sibling.after
    theirs = (
        match.counterpart or match.after or match.before or next(iter(sibling.statements), None)
    )
    site = theirs.site(sibling.member.path) if theirs else Site(sibling.member.path, 1)
    return site, edit.statement.site(source.after.member.path)
