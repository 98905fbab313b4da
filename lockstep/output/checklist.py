"""The report's list of things to do. A feature is ported, then validated, then advertised."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lockstep.core.findings import Finding, some_of
from lockstep.output.excerpts import place
from lockstep.output.markup import code, prose
from lockstep.output.results import Results

_NEEDS_PORT = {"unported-feature", "ungated-feature"}
_MOST_GATES = 10
_FEATURE_RULES = _NEEDS_PORT | {"stale-gate", "unvalidated-feature"}


def items(findings: Sequence[Finding], results: Results) -> list[str]:
    by_task: dict[tuple[str, str, str] | int, list[Finding]] = defaultdict(list)
    for number, finding in enumerate(findings):
        if finding.rule in _FEATURE_RULES and finding.feature and finding.target:
            # A gate that may open today does not wait for the ports of other kernels.
            stage = "port" if finding.rule in _NEEDS_PORT else "validate"
            by_task[finding.feature, finding.target, stage].append(finding)
        else:
            by_task[number].append(finding)
    found: list[str] = []
    for task, group in by_task.items():
        if isinstance(task, int):
            found.append(f"[ ] {prose(group[0].message)}: {prose(group[0].next_step)}")
        else:
            found.append("\n  - ".join(_feature_steps(*task[:2], group, results)))
    return list(dict.fromkeys(found))


def _feature_steps(
    feature: str, target: str, findings: list[Finding], results: Results
) -> Iterator[str]:
    name, where = code(feature), prose(target)
    evidence = {
        cell.evidence
        for cell in results.outcome.cells
        if (cell.feature, cell.target) == (feature, target) and cell.evidence
    }
    tables = {
        finding.gate.path
        for finding in findings
        if finding.rule == "unvalidated-feature" and finding.gate
    }
    lacking = [finding for finding in findings if finding.rule in _NEEDS_PORT]
    yield f"{name} on {where}, where it is {'missing' if lacking else 'ported'}"
    open_gates = [f.gate for f in findings if f.gate and f.rule == "ungated-feature"]
    for gate in open_gates[:_MOST_GATES]:  # The label has its row: the line may serve others too.
        at = f"{code(place(gate))}, where {prose(gate.label)}"
        yield f"[ ] Until it is ported, close the gate at {at}"
    kernels = (
        site for f in findings for site in (f.related if f.rule == "stale-gate" else f.sites)
    )
    paths = list(dict.fromkeys(code(site.path) for site in kernels if site.path not in tables))
    yield f"[{' ' if lacking else 'x'}] Port it" + (f": {some_of(paths, 3)}" if paths else "")
    done = "x" if evidence == {"passed"} and not lacking else " "
    record = ", and record the result with `lockstep attest`" if evidence else ""
    yield f"[{done}] Validate it on {where} hardware{record}"
    gated = (f.gate for f in findings if f.gate and f.rule != "unvalidated-feature")
    if places := list(dict.fromkeys(code(place(gate)) for gate in gated)):
        yield f"[ ] Open the gate for these kernels: {some_of(places, 3)}"
