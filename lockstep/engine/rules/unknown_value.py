"""Unknown is not false: what could not be decided about a feature or its gate."""

from collections.abc import Iterator

from msgspec.structs import replace

from lockstep.core.config.section import as_tuple
from lockstep.core.errors import did_you_mean
from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Outcome, Severity, Site
from lockstep.semantics.tables.model import Offer
from lockstep.siblings.features import wording
from lockstep.siblings.features.status import KernelStatus, kernels, survey
from lockstep.siblings.features.verdict import marks_of


def check(facts: Facts) -> Outcome:
    findings = list(_about_gates(facts))
    for feature in facts.rules.feature:
        everywhere = kernels(facts, feature)
        findings += _about_the_rules(facts, feature, everywhere)
        findings += (_about_kernel(k) for k in everywhere if _matters(k))
    return Outcome(tuple(findings))


def _about_the_rules(facts: Facts, name: str, everywhere: list[KernelStatus]) -> Iterator[Finding]:
    feature, found = facts.rules.feature[name], facts.cached(survey)
    if found.problems or not marks_of(feature):
        return
    is_packed = facts.config.pack_of(f"feature.{name}") is not None
    targets = sorted({verdict.member.target for verdict in found.verdicts})
    if not any(kernel.verdict.applies for kernel in everywhere):
        why = "no family or row names a kernel"
        if targets:
            why = f"no kernel uses {', '.join(marks_of(feature))}"
            why += "" if is_packed else facts.cached(_near_names, name)
        finding = _rules_finding(facts, name, is_packed, "symbols", why)
        advice = "; `lockstep status` lists the names that one sibling has and another lacks"
        yield finding if is_packed else replace(finding, next_step=finding.next_step + advice)
    for target in as_tuple(feature.only):
        if targets and target not in targets:
            why = f"`only` names {target}, which is no member's target"
            yield _rules_finding(
                facts, name, is_packed, target, why + did_you_mean(target, targets)
            )


def _rules_finding(facts: Facts, name: str, is_packed: bool, subject: str, why: str) -> Finding:
    return Finding(
        rule="unknown-value",
        severity="note" if is_packed else "warning",
        message=f"{name} was not checked: {why}",
        sites=(),
        subject=subject,
        next_step="nothing, unless it has been renamed: a pack spans several releases"
        if is_packed
        else f"correct {facts.config.where(f'feature.{name}')}, or remove it",
        feature=name,
    )


def _near_names(facts: Facts, feature: str) -> str:
    from lockstep.siblings.gaps.near_names import near_names  # A warm run reads no code.

    return near_names(facts, feature)


def _about_gates(facts: Facts) -> Iterator[Finding]:
    """One finding for each row and reason, however many features it leaves undecided."""
    undecided: dict[tuple[str, str], dict[str, list[Offer]]] = {}
    matters = set()
    for feature, offers in facts.cached(survey).offers.items():
        verdicts = (kernel.verdict for kernel in kernels(facts, feature))
        ready = {verdict.member.path for verdict in verdicts if verdict.code == "implemented"}
        for offer in offers:
            if offer.offered is None or (offer.offered and offer.path is None):
                cause = offer.row, offer.why
                undecided.setdefault(cause, {}).setdefault(feature, []).append(offer)
                # A pack's unknown gate is harmless where every kernel has the feature.
                if offer.path not in ready or not facts.config.pack_of(f"feature.{feature}"):
                    matters.add(cause)
    for cause, by_feature in undecided.items():
        yield _about_gate(by_feature, "warning" if cause in matters else "note")


def _about_gate(by_feature: dict[str, list[Offer]], severity: Severity) -> Finding:
    feature, offers = next(iter(by_feature.items()))
    first, names = offers[0], ", ".join(by_feature)
    gate = Site(first.site.path, first.site.line, first.site.symbol, first.why, anchor="gate")
    row = first.row or "a row"
    message = f"cannot tell whether {row} offers {names}{wording.for_shapes(offers)}"
    step = "write the value so that it can be read without running code, or waive it"
    if first.offered:
        message = f"{row} advertises {names}, but its kernels cannot be worked out"
        step = "say in its [table.*] which kernels a row names, or waive it"
    return Finding(
        rule="unknown-value",
        severity=severity,
        message=message,
        sites=(gate,),
        subject=f"gate {first.shape} {first.path}",
        next_step=step,
        impact=f"The row was not checked against its kernels for {names}.",
        feature=feature,
        row=first.row or None,
        gate=gate,
    )


def _matters(kernel: KernelStatus) -> bool:
    verdict = kernel.verdict
    if verdict.code != "unknown":
        return False
    return bool(kernel.rows(True)) or (verdict.doubted and not kernel.rows(False))


def _about_kernel(kernel: KernelStatus) -> Finding:
    verdict = kernel.verdict
    feature, name = verdict.feature, wording.kernel_name(verdict)
    row, offers = next(iter(kernel.rows(True).items()), (None, []))
    gate = wording.gate_of(feature, offers) if offers else None
    promise = f", which {row} advertises" if row else ""
    return Finding(
        rule="unknown-value",
        severity="warning",
        message=f"cannot tell whether {name} implements {feature}{promise}",
        sites=wording.sites_of(verdict),
        related=(gate,) if gate else (),
        subject=verdict.member.location,
        details=(verdict.why,),
        next_step=f"if it does, add the names that it uses to `symbols` in [feature.{feature}]",
        feature=feature,
        target=verdict.member.target,
        row=row,
        gate=gate,
    )
