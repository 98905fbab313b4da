"""`unported-change` for the copies that no family declares."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts
from lockstep.core.facts.workers import parallel_map
from lockstep.core.findings import Finding, Outcome, PassedOver, count
from lockstep.core.snapshot.base import Snapshot
from lockstep.siblings.search.edited import edited_sources

if TYPE_CHECKING:
    from lockstep.siblings.changes.findings import MissingChange
    from lockstep.siblings.search.hunks import EditedFile
    from lockstep.siblings.search.search import ChangeSearch


class OpenSearch(NamedTuple):
    search: "ChangeSearch | None"
    edits: int = 0
    not_searched: dict[str, str] = {}


def open_search(facts: Facts, base: Snapshot) -> OpenSearch:
    before, paths = (
        edited_sources(base, facts.snapshot) if facts.rules.changes.search else (base, [])
    )
    if not paths:
        return OpenSearch(None)
    # Imported late: many commits edit no source.
    from lockstep.siblings.search.files import Searched
    from lockstep.siblings.search.search import ChangeSearch, Search, read_edited

    searched = Searched(tree := facts.of(before))
    files, not_searched = read_edited(searched, tree, facts, paths)
    if not (edits := sum(len(file.hunks) for file in files)):
        return OpenSearch(None, 0, not_searched)
    search = ChangeSearch(Search(tree, searched, files), files, facts, is_base=True)
    return OpenSearch(search, edits, not_searched)


def search_change(facts: Facts, base: Snapshot, declared: Sequence[Finding]) -> Outcome:
    """`declared` has what the families gave. Their places are not reported again."""
    try:
        search, edits, not_searched = open_search(facts, base)
    except LockstepError as error:
        return Outcome(problems=(str(error),))
    outcome = Outcome(checked={"searched edit": edits} if edits else {}, not_searched=not_searched)
    if not search:
        return outcome
    from lockstep.siblings.search.findings import findings_of_copies

    batches = list(parallel_map(lambda file: _judged(search, file), list(search.candidates)))
    told = {(site.path, site.line) for finding in declared for site in finding.sites}
    missing = (
        each._replace(sites=[site for site in each.sites if (site.path, site.line) not in told])
        for batch, _ in batches
        for each in batch
    )
    passed = [*(copy for _, batch in batches for copy in batch), *search.passed_over()]
    findings = [_with_uncompared(finding, passed) for finding in findings_of_copies(missing)]
    return replace(outcome, findings=tuple(findings), passed_over=tuple(passed))


def _judged(
    search: "ChangeSearch", file: "EditedFile"
) -> tuple["list[MissingChange]", list[PassedOver]]:
    from lockstep.siblings.changes.findings import missing_in, passed_over_in
    from lockstep.siblings.port.change import is_portable

    judged = list(search.judged(file))
    return (
        [missing for each in judged for missing in missing_in(each, is_portable)],
        [*(copy for each in judged for copy in passed_over_in(each)), *search.not_compared()],
    )


def _with_uncompared(finding: Finding, passed: list[PassedOver]) -> Finding:
    left = {
        copy.site
        for copy in passed
        if copy.reason == "not-compared"
        for origin in finding.related
        if origin.path == copy.origin.path and abs(origin.line - copy.origin.line) <= 1
    }
    more = f"{count(len(left), 'more place')} may lack it too; --verbose lists them"
    return replace(finding, details=(*finding.details, more)) if left else finding
