"""Half-written members, for the commands that do not show the findings of `check`."""

from lockstep.cli.printing import complain
from lockstep.core.facts import Facts
from lockstep.engine.rules import unmatched_family


def name_half_written(facts: Facts) -> None:
    findings = unmatched_family.check(facts).findings
    complain(tuple(finding.message for finding in findings if finding.severity == "warning"))
