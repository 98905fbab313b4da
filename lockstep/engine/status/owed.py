"""The ports that are owed, each with the age and author of the code that it would port."""

from collections.abc import Iterable

from lockstep.core.findings import Finding
from lockstep.core.snapshot.blame import blame
from lockstep.engine.status.kernels import Library
from lockstep.engine.status.model import Debt

_ABOUT_PORTS = ("unported-feature", "ungated-feature")


def debts(library: Library, findings: Iterable[Finding]) -> list[Debt]:
    """The oldest first. A feature that is gated off is owed still; one that is waived is not."""
    found = [
        _debt(library, finding)
        for finding in findings
        if finding.sites
        and (finding.excuse == "owed" or (finding.rule in _ABOUT_PORTS and not finding.excuse))
    ]
    return sorted(found, key=lambda debt: (not debt.since, debt.since and debt.since.date))


def _debt(library: Library, finding: Finding) -> Debt:
    origin = next((site.origin for site in finding.sites if site.origin), None)
    repository, since = library.project.repository, None
    if repository and origin:
        real = library.project.facts.route(origin.path).real
        since = blame(repository, library.commit, real, origin.line)
    return Debt(
        message=finding.message,
        site=finding.sites[0],
        origin=origin,
        since=since,
        next_step=finding.next_step,
    )
