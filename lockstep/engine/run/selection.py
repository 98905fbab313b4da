"""Which rules' findings the user wants, and how loudly."""

from collections.abc import Collection, Iterable
from typing import get_args

from msgspec.structs import replace

from lockstep.core.config.model import RuleName, Rules
from lockstep.core.errors import LockstepError, did_you_mean
from lockstep.core.findings import SEVERITIES, Finding, Outcome

RULE_NAMES: tuple[str, ...] = get_args(RuleName)


def rule_names(written: Iterable[str], asked_by: str) -> tuple[str, ...]:
    """Each item is a rule's name, or several with commas between."""
    names = tuple(name.strip() for item in written for name in item.split(","))
    for name in names:
        if name not in RULE_NAMES:
            hint = did_you_mean(name, RULE_NAMES) or "; `lockstep explain` lists them"
            raise LockstepError(f"{asked_by}: there is no rule `{name}`{hint}")
    return names


def select(
    outcome: Outcome,
    rules: Rules,
    only: Collection[str] = (),
    ignore: Collection[str] = (),
    strict: bool = False,
) -> Outcome:
    """Notes stay notes, and problems stay whatever is selected.

    Naming a rule in `only` brings it back if the rules file has turned it off.
    """
    levels = {str(rule): level for rule, level in rules.severity.items()}
    kept = []
    for finding in outcome.findings:
        level = levels.get(finding.rule, finding.severity)
        if finding.rule not in ignore and (finding.rule in only if only else level != "off"):
            severity = finding.severity if finding.severity == "note" or level == "off" else level
            severity = "error" if strict and severity == "warning" else severity
            kept.append(replace(finding, severity=severity))
    return replace(outcome, findings=tuple(sorted(kept, key=_loudness)))


def _loudness(finding: Finding) -> int:
    return SEVERITIES.index(finding.severity)
