"""What every format is given, and the words with which a run sums itself up."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import NamedTuple

from lockstep.core.facts import Facts
from lockstep.core.findings import SEVERITIES, Finding, Outcome, Site, count
from lockstep.engine.run.analysis import analyse
from lockstep.engine.run.project import Request, open_project
from lockstep.engine.run.selection import rule_names, select

_EXCUSES = {"old": "also in the base", "waived": "waived", "owed": "owed", None: "other"}


class Results(NamedTuple):
    outcome: Outcome
    facts: Facts
    """The tree whose lines the sites count, and the rules that it was checked by."""
    against: str = ""
    """What the tree was compared with, in words that follow "against"."""
    before: Facts | None = None
    """That base, if there is one. CI puts a finding on a line that has changed since."""
    prefix: str = ""
    """The path from the git top level down to the root, ending in `/`. CI wants it on paths."""
    left_out: int = 0
    """How many findings the user's choice of rules dropped."""
    verbose: bool = False
    """Show the notes too, and the copies that were passed over."""
    full: bool = False
    """Fold nothing away."""
    colour: bool = False


def results_of(
    request: Request, only: Iterable[str] = (), ignore: Iterable[str] = (), strict: bool = False
) -> Results:
    only, ignore = rule_names(only, "--select"), rule_names(ignore, "--ignore")
    project, outcome = analyse(open_project(request))[:2]
    selected = select(outcome, project.facts.rules, only, ignore, strict)
    return Results(
        selected,
        project.facts,
        against=" and ".join(base.label for base in project.bases),
        before=project.facts.of(project.bases[0]) if project.bases else None,
        left_out=len(outcome.findings) - len(selected.findings),
    )


def scope(results: Results, *, for_others: bool = False) -> str:
    """One sentence on what was checked. `for_others` leaves out where it lies on this machine."""
    config = results.facts.config
    tree, base, rules = (
        Path(name).name if for_others and Path(name).is_absolute() else name
        for name in (results.facts.snapshot.label, results.against, config.name)
    )
    checked = results.outcome.checked.items()
    counts = [_counted(number, noun) for noun, number in checked if number]
    nothing = "no edit to look up" if results.before else "found nothing to check"
    if config.is_default and not results.against:
        nothing = "no change to look at; give --base, or run `lockstep audit` or `lockstep status`"
    rules = " and ".join((rules, *config.found_in))
    against = f" against {base}" if base else ""
    left_out = _not_searched(results.outcome.not_searched)
    return f"Checked {tree}{against}, by {rules}: {', '.join(counts) or nothing}.{left_out}"


def _counted(number: int, noun: str) -> str:
    return f"{count(number, 'edit')} looked up" if noun == "searched edit" else count(number, noun)


def _not_searched(causes: dict[str, str]) -> str:
    unread = [cause.partition(": ")[2] for cause in causes.values() if ": " in cause]
    left_out = Counter(cause for cause in causes.values() if ": " not in cause)
    kinds = ", ".join(f"{number:,} {cause}" for cause, number in left_out.items())
    said = f" Edited files left out: {kinds}." if kinds else ""
    return said + (f" Could not read: {'; '.join(unread)}." if unread else "")


def verdict(results: Results) -> str:
    """How many errors and warnings there are. A run that met a problem never reads as clean."""
    outcome = results.outcome
    found = Counter(finding.severity for finding in outcome.findings)
    parts = [count(found[severity], severity) for severity in SEVERITIES[:2] if found[severity]]
    if outcome.problems:
        return ", ".join([f"Incomplete: {count(len(outcome.problems), 'problem')}", *parts]) + "."
    return f"Found {' and '.join(parts)}." if parts else "No errors or warnings."


def rest_of_verdict(results: Results, about_notes: str = "") -> list[str]:
    """The sentences on notes, and on findings that the choice of rules dropped."""
    notes = notes_by_excuse(results.outcome.findings)
    left_out = f"{count(results.left_out, 'finding')} of other rules left out."
    return [f"{notes}{about_notes}."] * bool(notes) + [left_out] * bool(results.left_out)


def notes_by_excuse(findings: Iterable[Finding]) -> str:
    """`5 notes (3 waived, 2 other)`, or nothing."""
    found = Counter[str | None](f.excuse for f in findings if f.severity == "note")
    if not found:
        return ""
    kinds = [f"{found[excuse]:,} {words}" for excuse, words in _EXCUSES.items() if found[excuse]]
    return count(found.total(), "note") + ("" if set(found) == {None} else f" ({', '.join(kinds)})")


def excuse_words(finding: Finding) -> str:
    return _EXCUSES[finding.excuse] if finding.excuse else ""


def evidence(finding: Finding) -> list[Site]:
    """The related places that are not also a site, a site's origin or the gate."""
    told = [*finding.sites, *(site.origin for site in finding.sites), finding.gate]
    taken = {(site.path, site.line) for site in told if site}
    found: dict[tuple[str, int], Site] = {}
    for site in finding.related:
        found.setdefault((site.path, site.line), site)
    return [site for where, site in found.items() if where not in taken]


def tally(findings: Iterable[Finding]) -> str:
    """`12 stale-gate, 3 broken-link`."""
    rules = Counter(finding.rule for finding in findings)
    return ", ".join(f"{number:,} {rule}" for rule, number in rules.most_common())


def age(day: str) -> str:
    """`3 months ago`, for a day as in `2025-01-31`."""
    days = max((date.today() - date.fromisoformat(day)).days, 0)
    size, unit = (365, "year") if days >= 730 else (30, "month") if days >= 60 else (1, "day")
    return f"{count(days // size, unit)} ago" if days else "today"
