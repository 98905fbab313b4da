"""Findings as annotated source, for a terminal, a hook or a CI log."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from lockstep.core.findings import Finding, PassedOver, Site, count, some_of
from lockstep.output import results as words
from lockstep.output.excerpts import Excerpts, ShownLines, place, same_place
from lockstep.output.results import Results
from lockstep.output.terminal import clip, paint, printable

_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}
_MARGIN_STYLE = "bold blue"


class _Folding(NamedTuple):
    """How much is shown. `None` is all of it."""

    annotated: int | None
    listed: int
    """After the annotated findings, this many get a line each."""
    hunk_lines: int | None
    names: int | None
    details: int | None
    prose: int | None
    source: int
    passed_over: int | None = None


_BRIEF = _Folding(
    annotated=6, listed=12, hunk_lines=4, names=6, details=5, prose=400, source=140, passed_over=30
)
_FULL = _Folding(None, 0, None, None, None, None, source=1000)


def render(results: Results) -> str:
    page = _Page(results)
    shown = [f for f in results.outcome.findings if results.verbose or f.severity != "note"]
    annotated = shown[: page.limits.annotated]
    blocks = [
        *(page.finding(finding) for finding in annotated),
        page.listing(shown[len(annotated) :]),
        page.passed_over(results.outcome.passed_over if results.verbose else ()),
        page.problems(results.outcome.problems),
        page.summary(results),
    ]
    return "\n\n".join(filter(None, map("\n".join, blocks)))


class _Page:
    def __init__(self, results: Results) -> None:
        self.limits = _FULL if results.full else _BRIEF
        self._excerpts = Excerpts(results.facts)
        self._paint = partial(paint, colour=results.colour)
        self._prose = partial(clip, width=self.limits.prose)
        self._margin = 0

    def finding(self, finding: Finding) -> Iterator[str]:
        sites = finding.sites if self.limits is _FULL else finding.sites[:1]
        evidence = words.evidence(finding)
        drawn = [*sites, *(site.origin for site in sites), finding.gate, *evidence]
        self._margin = max((len(str(s.end_line or s.line)) for s in drawn if s), default=2)
        yield self._heading(finding)
        for site in sites:
            yield from self._snippet("-->", site, "^", _STYLES[finding.severity])
            if site.origin:
                yield from self._hunk(site.origin)
        if finding.gate and not any(same_place(site, finding.gate) for site in sites):
            yield from self._snippet(":::", finding.gate, "-", _MARGIN_STYLE)
        cited = evidence if self.limits is _FULL else evidence[:1]
        for site in cited:
            yield from self._snippet(":::", site, "-", _MARGIN_STYLE)
        for remark in self._remarks(finding, finding.sites[len(sites) :], evidence[len(cited) :]):
            yield self._in_margin("=", self._prose(remark))

    def listing(self, findings: Sequence[Finding]) -> Iterator[str]:
        for finding in findings[: self.limits.listed]:
            unnamed = [
                place(site) for site in finding.sites[:1] if site.path not in finding.message
            ]
            yield self._heading(finding, "") + "".join(f" ({self._prose(p)})" for p in unnamed)
        if rest := findings[self.limits.listed :]:
            yield f"... and {len(rest):,} more: {words.tally(rest)}"
        if findings:
            yield "Add --full to see each in full, or --select RULE to see one kind."

    def passed_over(self, copies: Sequence[PassedOver]) -> Iterator[str]:
        # That a copy has the edit is the least worth knowing.
        ranked = sorted(copies, key=lambda copy: copy.reason == "ported")
        shown = ranked[: self.limits.passed_over]
        for copy in shown:
            where = f"{place(copy.site)}, a copy of {place(copy.origin)}"
            heading = self._paint(f"passed over[{copy.reason}]", _STYLES["note"])
            yield f"{heading}: {self._prose(f'{where}: {copy.explanation}')}"
        if rest := len(copies) - len(shown):
            yield f"... and {rest:,} more; add --full to see them."

    def problems(self, problems: Sequence[str]) -> Iterator[str]:
        shown = problems[: self.limits.annotated]
        for problem in shown:
            yield f"{self._paint('problem', _STYLES['error'])}: {printable(problem)}"
        if rest := len(problems) - len(shown):
            yield f"... and {rest:,} more; add --full to see them."

    def summary(self, results: Results) -> Iterator[str]:
        outcome, verbose = results.outcome, results.verbose
        found = {finding.severity for finding in outcome.findings}
        style = _STYLES["warning"] if "warning" in found else "bold green"
        style = _STYLES["error"] if outcome.problems or "error" in found else style
        rest = words.rest_of_verdict(results, " shown" if verbose else " hidden; see --verbose")
        yield " ".join([self._paint(words.verdict(results), style), *rest])
        yield printable(words.scope(results))

    def _heading(self, finding: Finding, message_style: str = "bold") -> str:
        kind = self._paint(f"{finding.severity}[{finding.rule}]", _STYLES[finding.severity])
        excuse = f" ({words.excuse_words(finding)})" if finding.excuse else ""
        return f"{kind}: {self._paint(self._prose(finding.message), message_style)}{excuse}"

    def _snippet(self, arrow: str, site: Site, mark: str, style: str) -> Iterator[str]:
        excerpt = self._excerpts.of(site, self.limits.hunk_lines, self.limits.source)
        yield self._location(arrow, site)
        if excerpt.lines and arrow == "-->":
            yield self._in_margin("|", "")
        yield from self._source(excerpt, "")
        if site.label:
            yield self._in_margin("|", self._paint(f"{mark} {self._prose(site.label)}", style))

    def _hunk(self, origin: Site) -> Iterator[str]:
        excerpt = self._excerpts.of(origin, self.limits.hunk_lines, self.limits.source, framed=True)
        yield self._location(":::", origin)
        yield from self._source(excerpt, "green")

    def _location(self, arrow: str, site: Site) -> str:
        where = place(site) + (f" in {site.symbol}" if site.symbol else "")
        return f"{' ' * self._margin}{self._paint(arrow, _MARGIN_STYLE)} {self._prose(where)}"

    def _source(self, excerpt: ShownLines, style: str) -> Iterator[str]:
        for number, line in excerpt.lines:
            yield self._in_margin("|", self._paint(line, style), str(number or ""))
        if excerpt.omitted:
            yield self._in_margin("|", f"... {count(excerpt.omitted, 'more line')}")

    def _remarks(
        self, finding: Finding, sites: Sequence[Site], evidence: Sequence[Site]
    ) -> Iterator[str]:
        if sites and (folded := _folded(finding.sites[0], sites, self.limits.names)):
            yield folded
        if evidence:
            yield f"see also {some_of(_places(evidence), 2)}"
        details = finding.details[: self.limits.details]
        yield from details
        if rest := len(finding.details) - len(details):
            yield f"... and {rest:,} more; add --full to see them"
        if finding.impact:
            yield f"impact: {finding.impact}"
        yield f"next: {finding.next_step}"
        if finding.severity != "note" or finding.excuse == "old":
            yield f"fingerprint: {finding.fingerprint} (for `lockstep waive`)"

    def _in_margin(self, bar: str, text: str, number: str = "") -> str:
        return f"{self._paint(f'{number:>{self._margin}} {bar}', _MARGIN_STYLE)} {text}".rstrip()


def _folded(first: Site, others: Sequence[Site], most: int | None) -> str:
    """The other functions and files, or else the other lines."""
    elsewhere = [site for site in others if (site.path, site.symbol) != (first.path, first.symbol)]
    names = list(dict.fromkeys(_name(site, first) for site in elsewhere))
    if len(names) == len(others):
        return f"also in {some_of(names, most)}"
    total = f"({len(others) + 1:,} places in all)"
    if names:
        return f"also in {some_of(names, most)} {total}"
    lines = list(dict.fromkeys(str(site.line) for site in others if site.line != first.line))
    if not lines:
        return f"{len(others) + 1:,} hunks belong here" if first.origin else ""
    return f"also at {'lines' if lines[1:] else 'line'} {some_of(lines, most)}"


def _name(site: Site, first: Site) -> str:
    if site.path == first.path:
        return site.symbol or "the top level"
    return place(site) if site.symbol in (None, first.symbol) else f"{site.path}::{site.symbol}"


def _places(sites: Sequence[Site]) -> list[str]:
    """A path that has just been given is not given again."""
    return [
        place(sites[0]),
        *(f"line {b.line}" if a.path == b.path else place(b) for a, b in pairwise(sites)),
    ]
