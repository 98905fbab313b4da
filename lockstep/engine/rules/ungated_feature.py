"""A row advertises a feature that one of its kernels lacks."""

from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Outcome
from lockstep.semantics.tables.model import Offer
from lockstep.siblings.features import wording
from lockstep.siblings.features.status import kernels
from lockstep.siblings.features.verdict import Verdict


def check(facts: Facts) -> Outcome:
    findings = []
    for feature in facts.rules.feature:
        everywhere = kernels(facts, feature)
        is_known = any(kernel.verdict.code == "implemented" for kernel in everywhere)
        findings += [
            _finding(facts, kernel.verdict, offers, is_known)
            for kernel in everywhere
            if kernel.verdict.lacks
            for offers in kernel.rows(True).values()
        ]
    return Outcome(tuple(findings))


def _finding(facts: Facts, verdict: Verdict, offers: list[Offer], is_known: bool) -> Finding:
    """`is_known` says that the symbols do mark the feature in some kernel."""
    feature, name, row = verdict.feature, wording.kernel_name(verdict), offers[0].row
    gate = wording.gate_of(feature, offers)
    lack = f"{'lacks' if verdict.sure else 'may lack'} it{wording.extent(verdict)}"
    lack = "refuses it" if verdict.code == "refused" else lack
    impact = f"A request for {feature} is accepted, and reaches a kernel that cannot serve it."
    symbols = ", ".join(facts.rules.feature[feature].symbols)
    return Finding(
        rule="ungated-feature",
        severity="error" if verdict.sure and (verdict.sites or is_known) else "warning",
        message=f"{row} advertises {feature}{wording.for_shapes(offers)}, but {name} {lack}",
        sites=wording.sites_of(verdict),
        related=(*verdict.related, gate),
        subject=verdict.member.location,
        next_step=f"{wording.how_to_port(verdict)}, or gate it in {wording.place(gate)}",
        impact=wording.impact(facts, verdict, impact),
        details=() if verdict.sites else (f"the kernel does nothing with {symbols}",),
        feature=feature,
        target=verdict.member.target,
        row=row,
        gate=gate,
        risk=1,
    )
