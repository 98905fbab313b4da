"""`unported-change` for the copies that no family declares."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts
from lockstep.core.facts.workers import in_background, parallel_map
from lockstep.core.findings import Finding, Outcome, PassedOver, Site, count
from lockstep.core.snapshot.base import Snapshot
from lockstep.siblings.search.edited import edited_sources

if TYPE_CHECKING:
    from lockstep.siblings.changes.findings import MissingChange
    from lockstep.siblings.search.hunks import EditedFile
    from lockstep.siblings.search.leftovers import Leftover
    from lockstep.siblings.search.search import ChangeSearch

_LESS_LIKELY = "less likely"
_Batch = tuple["list[MissingChange]", list[PassedOver]]


class OpenSearch(NamedTuple):
    search: "ChangeSearch | None"
    edits: int = 0
    not_searched: dict[str, str] = {}


class Found(NamedTuple):
    outcome: Outcome
    missing: "Sequence[MissingChange]" = ()
    leftovers: "Sequence[Leftover]" = ()
    less_likely: Sequence[Site] = ()


def open_search(facts: Facts, base: Snapshot) -> OpenSearch:
    if not facts.rules.changes.search:
        return OpenSearch(None)
    before, paths = edited_sources(base, facts.snapshot)
    if not paths:
        return OpenSearch(None)
    # Imported late: many commits edit no source.
    from lockstep.siblings.search.files import SearchedFiles
    from lockstep.siblings.search.search import ChangeSearch, Search, read_edited

    searched = (tree := facts.of(before)).once(SearchedFiles)
    files, not_searched = read_edited(searched, tree, facts, paths)
    if not (edits := sum(len(file.hunks) for file in files)):
        return OpenSearch(None, 0, not_searched)
    search = ChangeSearch(Search(tree, searched, files), files, facts, is_base=True)
    return OpenSearch(search, edits, not_searched)


def found_copies(facts: Facts, base: Snapshot) -> Found:
    try:
        search, edits, not_searched = open_search(facts, base)
    except LockstepError as error:
        return Found(Outcome(problems=(str(error),)))
    outcome = Outcome(checked={"searched edit": edits} if edits else {}, not_searched=not_searched)
    if not search:
        return Found(outcome)
    batches = _all_judged(search)
    passed = (*(copy for _, batch in batches for copy in batch), *search.passed_over())
    missing = [each for batch, _ in batches for each in batch]
    told = [site for each in missing for site in each.sites]
    leftovers = search.leftovers(told)
    told += [each.site for each in leftovers]
    further = search.less_likely(told) if told else []
    return Found(replace(outcome, passed_over=passed), missing, leftovers, further)


def without_declared(found: Found, declared: Sequence[Finding]) -> Outcome:
    """The places that families have reported are not reported again."""
    if not (found.missing or found.leftovers):
        return found.outcome
    from lockstep.siblings.search.findings import findings_of_copies
    from lockstep.siblings.search.leftovers import finding_of_leftovers
    from lockstep.siblings.search.less_likely import finding_of_less_likely

    told = {(site.path, site.line) for finding in declared for site in finding.sites}

    def untold(sites: Sequence[Site]) -> list[Site]:
        return [site for site in sites if (site.path, site.line) not in told]

    passed = found.outcome.passed_over
    likely = findings_of_copies(each._replace(sites=untold(each.sites)) for each in found.missing)
    findings = [_with_uncompared(finding, passed) for finding in likely]
    if leftovers := [each for each in found.leftovers if untold([each.site])]:
        findings.append(finding_of_leftovers(leftovers))
    if further := untold(found.less_likely):
        findings.append(finding_of_less_likely(further, _LESS_LIKELY))
        named = {(site.path, site.line) for site in further}
        passed = tuple(copy for copy in passed if (copy.site.path, copy.site.line) not in named)
    return replace(found.outcome, findings=tuple(findings), passed_over=passed)


def without_lone_hints(findings: Sequence[Finding]) -> list[Finding]:
    """Once the likely copies are waived, the less likely ones go quiet too."""
    loud = [f for f in findings if f.rule == "unported-change" and f.severity != "note"]
    are_alone = all(finding.subject.startswith(_LESS_LIKELY) for finding in loud)
    return [finding for finding in findings if not (are_alone and finding in loud)]


def _all_judged(search: "ChangeSearch") -> list[_Batch]:
    def work() -> list[_Batch]:
        return list(parallel_map(partial(_judged, search), list(search.candidates)))

    if len(search.candidates) != 1:
        return work()
    # The usual commit edits one file, which would leave the other cores idle.
    with in_background(work) as result:
        if result is not work:
            search.read_ahead()
        return result()


def _judged(search: "ChangeSearch", file: "EditedFile") -> _Batch:
    from lockstep.siblings.changes.findings import missing_in, passed_over_in
    from lockstep.siblings.port.change import portable_among

    judged, offered = list(search.judged(file)), Counter[str]()
    return (
        [missing for each in judged for missing in missing_in(each, portable_among, None, offered)],
        [*(copy for each in judged for copy in passed_over_in(each)), *search.not_compared()],
    )


def _with_uncompared(finding: Finding, passed: Sequence[PassedOver]) -> Finding:
    left = {
        copy.site
        for copy in passed
        if copy.reason == "not-compared"
        for origin in finding.related
        if origin.path == copy.origin.path and abs(origin.line - copy.origin.line) <= 1
    }
    more = f"{count(len(left), 'more place')} may lack it too; --verbose lists them"
    return replace(finding, details=(*finding.details, more)) if left else finding
