"""Where a code host should show a finding.

A pull request shows only what is on a changed line, and nothing that is on a symlink. So a missed
port goes at the edit that was made, and every place goes by its real path.
"""

from functools import cache

from msgspec.structs import replace
from rapidfuzz.distance import Levenshtein

from lockstep.core.config.load import RULES_FILE
from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Site, some_of
from lockstep.output.excerpts import place
from lockstep.output.results import Results
from lockstep.output.terminal import clip

_MOST_PLACES, _MOST_DETAILS, _LONGEST_LINE = 10, 5, 600


class Anchors:
    def __init__(self, results: Results) -> None:
        self._results = results
        self._changes = cache(_changed_lines)

    def of(self, finding: Finding) -> Site:
        origins = [site.origin for site in finding.sites if site.origin]
        gates = [finding.gate] if finding.gate else []
        places = [*origins, *finding.sites, *gates, *finding.related]
        # An old finding keeps the place that it had, or its alert would close and open again.
        edited = filter(None, map(self._edited_line, places if finding.excuse != "old" else ()))
        # The edit of an unported change may be a deletion, or older than the base.
        usual = [*origins, *finding.related] if finding.rule == "unported-change" else []
        return next(edited, None) or [*usual, *finding.sites, *places, Site(RULES_FILE, 1)][0]

    def path(self, site: Site) -> str:
        """The real path, from the git top level. A broken symlink keeps its own path."""
        route = self._results.facts.route(site.path)
        return self._results.prefix + (site.path if route.problem else route.real)

    def comment(self, finding: Finding) -> list[str]:
        """The finding in printable lines that make sense wherever they are shown."""
        places = [
            self._results.prefix + place(site) + (f" in {site.symbol}" if site.symbol else "")
            for site in finding.sites
        ]
        lines = [finding.message, finding.impact]
        if places:
            lines.append(": ".join(filter(None, (f"At {places[0]}", finding.sites[0].label))))
        if places[1:]:
            lines.append(f"Also at {some_of(places[1:], _MOST_PLACES)}")
        if finding.gate:
            lines.append(f"Gate: {self._results.prefix}{place(finding.gate)}")
        lines += [*finding.details[:_MOST_DETAILS], f"Next: {finding.next_step}"]
        lines.append(f"Fingerprint: {finding.fingerprint}")
        return [clip(line, _LONGEST_LINE) for line in lines if line]

    def _edited_line(self, site: Site) -> Site | None:
        """Just one line: code scanning hides an alert unless all of its lines are in the diff."""
        facts, before = self._results.facts, self._results.before
        if before is None:
            return None
        changed = self._changes(before, facts, facts.route(site.path).real)
        lines = changed.intersection(range(site.line, (site.end_line or site.line) + 1))
        return replace(site, line=min(lines), end_line=None) if lines else None


def _changed_lines(before: Facts, after: Facts, path: str) -> frozenset[int]:
    if before.digest(path) == after.digest(path):
        return frozenset()
    edits = Levenshtein.editops(_lines(before, path), _lines(after, path), score_hint=32)
    return frozenset(edit.dest_pos + 1 for edit in edits if edit.tag != "delete")


def _lines(facts: Facts, path: str) -> list[str]:
    try:
        return facts.text(path).split("\n")
    except LockstepError:
        return []
