"""A gate admits an input that its dispatch does not handle, or never admits one that it does."""

from collections.abc import Iterator

from msgspec.structs import replace

from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Outcome, Site, count, first_of, merge
from lockstep.core.groups import gathered
from lockstep.semantics.gates.files import unmatched
from lockstep.semantics.gates.results import OperationSupport, Refusal
from lockstep.semantics.gates.support.matrix import Support, support

RULE = "uncovered-variant"
_MAX_LISTED = 6
_MAX_OF_A_KIND = 2
_MAX_ANCHORS = 8
_IMPACT = "Work that passes the gate then fails, where it could have taken another path."
_VERBS = {
    "refused": "refuses",
    "likely": "may refuse",
    "idle": "does nothing for",
    "unknown": "refuses",
}


def check(facts: Facts) -> Outcome:
    outcomes, operations = [], list[OperationSupport]()
    for name in facts.rules.dispatch:
        try:
            found = support(facts, name)
        except LockstepError as error:
            outcomes.append(unmatched(facts, RULE, f"dispatch.{name}", error))
        else:
            outcomes.append(Outcome(tuple(_findings(name, found)), {"dispatch": 1}))
            operations += [each for each in found if each.name]
    given_up = sum(bool(each.unfollowed) for each in operations)
    counts = {
        "dispatch": sum(outcome.checked.get("dispatch", 0) for outcome in outcomes),
        "operation": len(operations) - given_up,
        "partly followed operation": given_up,
    }
    return merge([Outcome(checked={k: n for k, n in counts.items() if n}), *outcomes])


def _findings(name: str, found: Support) -> Iterator[Finding]:
    for each in found:
        if each.name and each.refusals:
            yield _of_operation(name, each)
        elif each.name and each.state == "implemented":
            yield _never_admitted(name, each)
    whole = (each for each in found if not each.name)
    for refused in gathered((r.kind, (each, r)) for each in whole for r in each.refusals).values():
        yield _of_variants(name, refused[0][0], [refusal for _, refusal in refused])
    if unfinished := [each for each in found if each.unfollowed]:
        yield _given_up(name, unfinished)
    elif all(each.is_idle and not each.name for each in found):
        yield _nothing_compared(name)


def _of_operation(name: str, operation: OperationSupport) -> Finding:
    """Its refusals come with the most certain first."""
    first, gate, arms = operation.refusals[0], operation.gate, operation.arm.symbol
    alike = [refusal for refusal in operation.refusals if refusal.kind == first.kind]
    of_variants = [refusal for refusal in alike if refusal.is_of_variants]
    of_others = [refusal for refusal in alike if not refusal.is_of_variants]
    shown = of_variants[:_MAX_OF_A_KIND] + of_others[:_MAX_OF_A_KIND]
    admitted = (
        operation.name + (" with " if first.text else "") + ", or ".join(r.text for r in shown)
    )
    if more := len(operation.refusals) - len(shown):
        admitted += f" (and {count(more, 'more case')})"
    # A site for each variant, so that one more is a new finding. A long list counts as one.
    anchors = (
        anchor
        for r in operation.refusals
        for anchor in (r.variants[:1] if r.variants[_MAX_ANCHORS:] else r.variants)
    )
    label = f"admits {operation.name}"
    finding = Finding(
        rule=RULE,
        severity="error",
        message=f"{gate.symbol} admits {admitted}, which {arms} {_VERBS[first.kind]}",
        sites=tuple(replace(gate, anchor=f"{operation.name} {a}", label=label) for a in anchors),
        related=tuple(map(_evidence, dict.fromkeys([*shown, *operation.refusals]))),
        subject=f"{name} {operation.name}",
        impact=_IMPACT,
        next_step=f"narrow that case of {gate.symbol}, or implement what is refused",
    )
    return _graded(finding, first, admitted, arms)


def _evidence(refusal: Refusal) -> Site:
    label = f"{_VERBS[refusal.kind]} {refusal.text or 'it'}"
    return replace(refusal.evidence, label=": ".join(filter(None, (label, refusal.evidence.label))))


def _of_variants(name: str, pair: OperationSupport, refusals: list[Refusal]) -> Finding:
    """For a dispatch that is about one operation."""
    first, gate, arms = refusals[0], pair.gate.symbol, pair.arm.symbol
    admitting = {
        variant or "its input": site
        for refusal in refusals
        for variant, site in zip(refusal.variants, refusal.sites, strict=True)
    }
    listed, verb = first_of(list(admitting), _MAX_LISTED), _VERBS[first.kind]
    sites = [replace(site, anchor=v, label=f"admits {v}") for v, site in admitting.items()]
    refusing = first.evidence if first.evidence.symbol == arms else pair.arm
    finding = Finding(
        rule=RULE,
        severity="error",
        message=f"{gate} admits {listed}, which {arms} {verb}",
        sites=(sites[0], replace(refusing, anchor=name, label=f"{verb} {listed}"), *sites[1:]),
        related=tuple(_evidence(r) for r in refusals if r.evidence != refusing or r.evidence.label),
        subject=f"{name} {verb}",
        impact=_IMPACT,
        next_step=f"port the missing arms to {arms}, or stop admitting them in {gate}",
    )
    return _graded(finding, first, listed, arms)


def _graded(finding: Finding, refusal: Refusal, admitted: str, arms: str | None) -> Finding:
    if refusal.kind != "unknown":
        return finding if refusal.kind == "refused" else replace(finding, severity="warning")
    hangs = ", ".join(f"`{text}`" for text in refusal.opaque[:3])
    gate = finding.sites[0].symbol
    message = f"whether {arms} handles {admitted} when {gate} admits it hangs on {hangs}"
    return replace(finding, rule="unknown-value", severity="warning", message=message)


def _never_admitted(name: str, operation: OperationSupport) -> Finding:
    gate, arm = operation.gate, operation.arm
    return Finding(
        rule="stale-gate",
        severity="warning",
        message=f"{gate.symbol} never admits {operation.name}, which {arm.symbol} implements",
        sites=(replace(gate, anchor=operation.name, label=f"says no to {operation.name}"),),
        related=(replace(arm, label=f"implements {operation.name}"),),
        subject=f"{name} {operation.name}",
        impact=f"{operation.name} runs on a slower path, though the code is there.",
        next_step=f"admit it in {gate.symbol}, or waive this with the reason that it is shut",
    )


def _given_up(name: str, operations: list[OperationSupport]) -> Finding:
    arms = operations[0].arm.symbol
    names = first_of([operation.name or "its variants" for operation in operations], _MAX_LISTED)
    places = dict.fromkeys(place for operation in operations for place in operation.unfollowed)
    return Finding(
        rule="unknown-value",
        severity="warning",
        message=f"{arms} was not followed to the end for {names}: {next(iter(places)).label}",
        sites=tuple(replace(o.gate, anchor=o.name or "its variants") for o in operations),
        related=tuple(places),
        subject=f"{name} unfollowed",
        impact="An overclaim beyond these places would not be found.",
        next_step="add any missing file to `[host] sources`, or else waive this",
    )


def _nothing_compared(name: str) -> Finding:
    return Finding(
        rule=RULE,
        severity="note",
        message=f"the arms of dispatch.{name} test no variant, so nothing was compared",
        sites=(),
        subject=name,
        next_step="if they should, point `arms` at the function that holds the `match` or `switch`",
    )
