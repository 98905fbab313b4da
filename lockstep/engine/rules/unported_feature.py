"""A sibling lacks a feature's hunks, and no row promises them."""

from collections.abc import Iterator
from typing import Literal

from lockstep.core.config.section import as_tuple
from lockstep.core.errors import did_you_mean
from lockstep.core.facts import Facts
from lockstep.core.findings import Cell, Finding, Outcome, Severity
from lockstep.siblings.features import wording
from lockstep.siblings.features.status import KernelStatus, kernels, questions, survey
from lockstep.siblings.features.verdict import Verdict

__all__ = ["cells_of", "check", "questions"]

_BEGUN = ("implemented", "partial")
_GATES: dict[bool | None, Literal["advertised", "withheld", "unknown"]] = {
    True: "advertised",
    False: "withheld",
    None: "unknown",
}


def check(facts: Facts) -> Outcome:
    everywhere = [kernel for name in facts.rules.feature for kernel in kernels(facts, name)]
    # A pack spans releases, and some are older than its features.
    unborn = {name for name in facts.rules.feature if facts.config.pack_of(f"feature.{name}")}
    unborn -= {k.verdict.feature for k in everywhere if k.verdict.code in _BEGUN}
    owing = (k for k in everywhere if k.verdict.owed and k.verdict.feature not in unborn)
    findings = [_finding(facts, kernel) for kernel in owing if not kernel.rows(True)]
    return Outcome(
        tuple(findings),
        {"feature": len(facts.rules.feature)},
        (*_mistakes(facts), *facts.cached(survey).problems),
        tuple(dict.fromkeys(cell for kernel in everywhere for cell in cells_of(facts, kernel))),
    )


def _mistakes(facts: Facts) -> Iterator[str]:
    known = facts.rules.family
    for name, feature in facts.rules.feature.items():
        where = facts.config.where(f"feature.{name}")
        if not feature.symbols and not feature.calls:
            yield f"{where}: give `symbols`, `calls` or both"
        for family in (family for family in feature.families if family not in known):
            yield f"{where}.families: there is no family `{family}`{did_you_mean(family, known)}"


def _finding(facts: Facts, kernel: KernelStatus) -> Finding:
    verdict = kernel.verdict
    name, feature = wording.kernel_name(verdict), verdict.feature
    unknown, withheld = kernel.rows(None), kernel.rows(False)
    row, offers = next(iter((unknown or withheld).items()), (None, []))
    gate = wording.gate_of(feature, offers) if offers else None
    message = f"{feature} {'is' if verdict.sure else 'may be'} missing from {name}"
    message += wording.extent(verdict)
    impact = f"Asked for {feature}, {name} does not do what its siblings do."
    severity: Severity = "error" if verdict.sure and not unknown else "warning"
    if verdict.code == "refused":
        message = f"{feature} is refused by {name}"
        if verdict.sources and (unknown or not withheld):
            message += f", and implemented by {', '.join(verdict.sources)}"
        severity, impact = "warning", f"Asking {name} for {feature} fails."
    impact = wording.impact(facts, verdict, impact)
    next_step = f"{wording.how_to_port(verdict)}, or {_otherwise(verdict)}"
    if gate and not unknown:
        severity, message = "note", f"{message}, and its row gates it off"
        impact = f"Nothing breaks, but {name} goes without {feature}."
        next_step = f"{wording.how_to_port(verdict)}, then open {wording.shut_gate(offers[0])}"
    return Finding(
        rule="unported-feature",
        severity=severity,
        message=message,
        sites=verdict.sites,
        related=verdict.related,
        subject=verdict.member.location,
        next_step=next_step,
        impact=impact,
        feature=feature,
        target=verdict.member.target,
        row=row,
        gate=gate,
    )


def _otherwise(verdict: Verdict) -> str:
    if not verdict.sources:
        return "waive it with a reason"
    targets = ", ".join(f'"{target}"' for target in verdict.sources)
    return f"set `only = [{targets}]` in [feature.{verdict.feature}] if that is on purpose"


def cells_of(facts: Facts, kernel: KernelStatus) -> list[Cell]:
    verdict, member = kernel.verdict, kernel.verdict.member
    own = as_tuple(facts.rules.feature[verdict.feature].only)
    if own and member.target not in own and verdict.lacks and not kernel.rows(True):
        return []  # It is not unported: nobody means to port it.
    evidence = None
    if member.target in facts.rules.feature[verdict.feature].evidence:
        from lockstep.validation.evidence.validation import validation

        evidence = validation(facts, verdict.feature, member.target).state
    return [
        Cell(
            feature=verdict.feature,
            target=member.target,
            path=member.path,
            group=verdict.group,
            code=verdict.code,
            row=offer.row if offer else None,
            gate=_GATES[offer.offered] if offer else None,
            evidence=evidence,
        )
        for offer in kernel.offers_or_none
    ]
