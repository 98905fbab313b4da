"""The report's list of things to do. A feature is ported, then validated, then advertised."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lockstep.findings import Finding
from lockstep.output.excerpts import place
from lockstep.output.markup import code, prose
from lockstep.output.results import Results, some_of

_NEEDS_PORT = {"unported-feature", "ungated-feature"}
_FEATURE_RULES = _NEEDS_PORT | {"stale-gate", "unvalidated-feature"}


def items(findings: Sequence[Finding], results: Results) -> list[str]:
    by_task: dict[tuple[str, str] | int, list[Finding]] = defaultdict(list)
    for number, finding in enumerate(findings):
        if finding.rule in _FEATURE_RULES and finding.feature and finding.target:
            by_task[finding.feature, finding.target].append(finding)
        else:
            by_task[number].append(finding)
    found: list[str] = []
    for task, group in by_task.items():
        if isinstance(task, int):
            found.append(f"[ ] {prose(group[0].message)}: {prose(group[0].next_step)}")
        else:
            found += _feature_steps(*task, group, results)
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
    if open_gates := _gates([f for f in findings if f.rule == "ungated-feature"]):
        yield f"[ ] Until it is ported, stop advertising {name} on {where}: {open_gates}"
    lacking = [finding for finding in findings if finding.rule in _NEEDS_PORT]
    paths = list(dict.fromkeys(code(site.path) for f in lacking for site in f.sites[:1]))
    port = f"Port {name} to {where}"
    yield f"[ ] {port}: {some_of(paths, 3)}" if lacking else f"[x] {port}"
    done = "x" if evidence == {"passed"} and not lacking else " "
    record = ", and record the result with `lockstep attest`" if evidence else ""
    yield f"[{done}] Validate {name} on {where} hardware{record}"
    if gates := _gates([f for f in findings if f.rule != "unvalidated-feature"]):
        yield f"[ ] Open the gate for {name} on {where}: {gates}"


def _gates(findings: list[Finding]) -> str:
    return some_of(list(dict.fromkeys(code(place(f.gate)) for f in findings if f.gate)), 3)
