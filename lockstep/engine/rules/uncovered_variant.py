"""A gate admits a variant that its dispatch does not handle."""

from msgspec.structs import replace

from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Outcome, merge
from lockstep.semantics.gates.files import MissingError, Searched, host_files, unmatched
from lockstep.semantics.gates.results import Coverage, UncoveredVariant

RULE = "uncovered-variant"
_MAX_LISTED = 6


def check(facts: Facts) -> Outcome:
    counted = Outcome(checked={"dispatch": len(facts.rules.dispatch)})
    return merge([counted, *(_check_dispatch(facts, name) for name in facts.rules.dispatch)])


def _check_dispatch(facts: Facts, name: str) -> Outcome:
    try:
        coverage = host_files(facts).cached(_coverage, name)
    except MissingError as error:
        return unmatched(facts, RULE, f"dispatch.{name}", error)
    except LockstepError as error:
        return Outcome(problems=(str(error),))
    kinds: dict[tuple[bool, bool], list[UncoveredVariant]] = {}
    for gap in coverage.gaps:
        kinds.setdefault((bool(gap.opaque), gap.is_refused), []).append(gap)
    findings = tuple(_finding(name, gaps) for gaps in kinds.values())
    return Outcome(findings if findings or coverage.variants else (_nothing_compared(name),))


def _coverage(facts: Facts, key: str, name: str) -> Searched[Coverage]:
    from lockstep.semantics.gates.analyses.variants import coverage
    from lockstep.semantics.gates.places import functions_at
    from lockstep.semantics.gates.program import Program

    dispatch, program = facts.rules.dispatch[name], Program(host_files(facts))
    gates, arms = functions_at(program, dispatch.gate), functions_at(program, dispatch.arms)
    found = [c for gate in gates for arm in arms if (c := coverage(program, gate, arm))]
    gaps = tuple(gap for each in found for gap in each.gaps)
    return Searched(Coverage(gaps, sum(each.variants for each in found)), program.files.lookups)


def _finding(name: str, gaps: list[UncoveredVariant]) -> Finding:
    first, variants = gaps[0], list(dict.fromkeys(gap.variant for gap in gaps))
    listed = ", ".join(variants[:_MAX_LISTED])
    listed += f" and {len(variants) - _MAX_LISTED} more" if len(variants) > _MAX_LISTED else ""
    gate, arms = first.gate.symbol, first.arms.symbol
    verb = "refuses" if first.is_refused else "does nothing for"
    # A site for each variant at the gate, so that one more uncovered variant is a new finding.
    sites = [replace(gap.gate, anchor=gap.variant, label=f"admits {gap.variant}") for gap in gaps]
    finding = Finding(
        rule=RULE,
        severity="error" if first.is_refused else "warning",
        message=f"{gate} admits {listed}, which {arms} {verb}",
        sites=(sites[0], replace(first.arms, anchor=name, label=f"{verb} {listed}"), *sites[1:]),
        subject=f"{name} {verb}",
        impact="Work that passes the gate then fails, where it could have taken another path.",
        next_step=f"port the missing arms to {arms}, or stop admitting them in {gate}",
    )
    if not first.opaque:
        return finding
    hangs = ", ".join(f"`{text}`" for text in first.opaque[:3])
    message = f"whether {arms} handles {listed} when {gate} admits it hangs on {hangs}"
    return replace(finding, rule="unknown-value", severity="warning", message=message)


def _nothing_compared(name: str) -> Finding:
    return Finding(
        rule=RULE,
        severity="note",
        message=f"the arms of dispatch.{name} test no variant, so nothing was compared",
        sites=(),
        subject=name,
        next_step="if they should, point `arms` at the function that holds the `match` or `switch`",
    )
