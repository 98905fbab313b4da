"""A row withholds a feature that its kernels implement."""

import shlex

from msgspec.structs import replace

from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Outcome, Severity
from lockstep.core.groups import gathered
from lockstep.semantics.tables.model import Offer
from lockstep.siblings.features import wording
from lockstep.siblings.features.status import KernelStatus, kernels, survey

_Withheld = list[tuple[Offer, KernelStatus]]


def check(facts: Facts) -> Outcome:
    return Outcome(
        tuple(
            _finding(facts, feature, withheld)
            for feature in facts.rules.feature
            for withheld in _needlessly_withheld(facts, feature)
        )
    )


def _needlessly_withheld(facts: Facts, feature: str) -> list[_Withheld]:
    """By row and target. A shape needs its gate if any of its kernels may lack the feature."""
    everywhere = kernels(facts, feature)
    ready = {k.verdict.member.path for k in everywhere}
    ready -= {k.verdict.member.path for k in everywhere if not k.verdict.is_ready}
    offers = facts.cached(survey).offers.get(feature, ())
    needed = {(offer.row, offer.shape) for offer in offers if offer.path not in ready}
    found = gathered(
        ((offer.row, kernel.verdict.member.target, bool(kernel.rows(True))), (offer, kernel))
        for kernel in everywhere
        for offer in kernel.offers
        if offer.offered is False and (offer.row, offer.shape) not in needed
    )
    return list(found.values())


def _finding(facts: Facts, feature: str, withheld: _Withheld) -> Finding:
    offers = [offer for offer, _ in withheld]
    row, target = offers[0].row, withheld[0][1].verdict.member.target
    verdicts = list(dict.fromkeys(kernel.verdict for _, kernel in withheld))
    gate = wording.gate_of(feature, offers)
    who = wording.kernel_names(verdicts) + (" implement" if verdicts[1:] else " implements")
    severity, stage, next_step = _stage(facts, feature, target, withheld)
    sites = (
        replace(wording.gate_of(feature, [offer]), anchor=f"{feature} {offer.shape}")
        for offer in offers
    )
    return Finding(
        rule="stale-gate",
        severity=severity,
        message=f"{row} withholds {feature}{wording.for_shapes(offers)}, which {who}{stage}",
        sites=tuple(dict.fromkeys(sites)),
        related=tuple(site for verdict in verdicts for site in verdict.sites),
        subject="offered elsewhere" if withheld[0][1].rows(True) else "shut",
        next_step=next_step.replace("{gate}", wording.shut_gate(offers[0])),
        impact=f"Users of {row} go without {feature}, though the code is there.",
        feature=feature,
        target=target,
        row=row,
        gate=gate,
    )


def _stage(
    facts: Facts, feature: str, target: str, withheld: _Withheld
) -> tuple[Severity, str, str]:
    """How loud to be, the end of the message, and the next step."""
    if offering := list(withheld[0][1].rows(True)):
        where = "for other shapes" if withheld[0][0].row in offering else f"in {offering[0]}"
        return "note", f"; it is offered {where}", "nothing, unless it should be offered here too"
    if target in facts.rules.feature[feature].evidence:
        from lockstep.validation.evidence.validation import validation

        result = validation(facts, feature, target)
        if result.state == "passed":
            return "warning", f"; validated on {result.date}: open the gate", "open {gate}"
        last = {"failed": " (the last one failed)", "stale": " (the code has changed since)"}
        attest = f"lockstep attest {shlex.quote(feature)} --target {shlex.quote(target)}"
        step = f"run it on {target}, and record the result with `{attest}`"
        return "note", f"; waiting for validation{last.get(result.state, '')}", step
    step = f"validate it on {target} and open {{gate}}, or waive it with the reason"
    return "warning", "", step
