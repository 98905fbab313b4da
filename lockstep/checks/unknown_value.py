"""Unknown is not false: what could not be decided about a feature or its gate."""

from collections.abc import Iterator

from lockstep.config.section import as_tuple
from lockstep.errors import did_you_mean
from lockstep.facts import Facts
from lockstep.features import wording
from lockstep.features.standing import Kernel, kernel_sets, kernels, survey
from lockstep.features.verdict import marks_of
from lockstep.findings import Finding, Outcome, Severity, Site
from lockstep.tables.offers import Offer


def check(facts: Facts) -> Outcome:
    findings: list[Finding] = []
    for feature in facts.rules.feature:
        everywhere = kernels(facts, feature)
        findings += _about_the_rules(facts, feature, everywhere)
        findings += _about_gates(facts, feature, everywhere)
        findings += (_about_kernel(k) for k in everywhere if _matters(k))
    return Outcome(tuple(findings))


def _about_the_rules(facts: Facts, name: str, everywhere: list[Kernel]) -> Iterator[Finding]:
    feature, found = facts.rules.feature[name], facts.ask(survey)
    if found.problems or not marks_of(feature):
        return
    is_packed = facts.config.pack_of(f"feature.{name}") is not None
    targets = sorted({verdict.member.target for verdict in found.verdicts})
    if not any(kernel.verdict.applies for kernel in everywhere):
        hint = "" if is_packed else facts.ask(_near_miss, name)
        marks = ", ".join(marks_of(feature))
        why = f"no kernel uses {marks}{hint}" if targets else "no family or row names a kernel"
        yield _rules_finding(facts, name, is_packed, "symbols", why)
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


def _near_miss(facts: Facts, feature: str) -> str:
    from lockstep.syntax.lexer import names_in

    paths = {member.path for siblings in kernel_sets(facts) for member in siblings.members}
    names = {name.lower(): name for path in sorted(paths) for name in names_in(facts.text(path))}
    for pattern in marks_of(facts.rules.feature[feature]):
        word = pattern.strip("*")
        hint = did_you_mean(names.get(word.lower(), word), sorted(set(names.values()) - {word}))
        if hint:
            return hint
    return ""


def _about_gates(facts: Facts, feature: str, everywhere: list[Kernel]) -> Iterator[Finding]:
    """One finding for each row and reason."""
    ready = {k.verdict.member.path for k in everywhere if k.verdict.code == "implemented"}
    undecided: dict[tuple[str, str], list[Offer]] = {}
    for offer in facts.ask(survey).offers.get(feature, ()):
        if offer.offered is None or (offer.offered and offer.path is None):
            undecided.setdefault((offer.row, offer.why), []).append(offer)
    for (row, why), offers in undecided.items():
        # Nobody can act on a pack's doubt about a gate that has nothing to keep out.
        is_harmless = all(offer.path in ready for offer in offers)
        is_packed = facts.config.pack_of(f"feature.{feature}")
        yield _about_gate(
            feature, row, why, offers, "note" if is_harmless and is_packed else "warning"
        )


def _about_gate(feature: str, row: str, why: str, offers: list[Offer], level: Severity) -> Finding:
    site = offers[0].site
    gate = Site(site.path, site.line, site.symbol, why, anchor=f"{feature} gate")
    message = f"cannot tell whether {row or 'a row'} offers {feature}{wording.for_shapes(offers)}"
    step = "write the value so that it can be read without running code, or waive it"
    if offers[0].offered:
        message = f"{row} advertises {feature}, but its kernels cannot be worked out"
        step = "say in its [table.*] which kernels a row names, or waive it"
    return Finding(
        rule="unknown-value",
        severity=level,
        message=message,
        sites=(gate,),
        subject=f"gate {offers[0].shape}",
        next_step=step,
        impact=f"The row was not checked against its kernels for {feature}.",
        feature=feature,
        row=row or None,
        gate=gate,
    )


def _matters(kernel: Kernel) -> bool:
    verdict = kernel.verdict
    if verdict.code != "unknown":
        return False
    return bool(kernel.rows(True)) or (verdict.doubted and not kernel.rows(False))


def _about_kernel(kernel: Kernel) -> Finding:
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
