"""`ungated-kernel` with no `deny`: a run-time test admits a chip that cannot run the kernel."""

import re
from collections.abc import Iterator

from lockstep.core import globs
from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Outcome
from lockstep.core.groups import grouped
from lockstep.semantics.gates.files import Files, Searched, host_files
from lockstep.semantics.gates.results import CPU_TESTS, GPU_TESTS, WeakGate
from lockstep.source.languages import language_of

_COMPILED = tuple(f"**/*.{suffix}" for suffix in ("rs", "c", "cc", "cpp", "cxx", "h", "hpp"))
_CAPABILITY = re.compile(r"sm_(\d{2,3})[af]?")


def check(facts: Facts) -> Outcome:
    files = Files(facts, facts.rules.host.sources or _COMPILED)
    gates = (
        files.cached(_cpu_gates, files.patterns) if any(files.search(CPU_TESTS).values()) else []
    )
    groups = grouped((*gates, *_gpu_gates(facts)), lambda g: (g.kernel, g.site.path, g.site.symbol))
    return Outcome(tuple(map(_finding, groups.values())))


def _cpu_gates(facts: Facts, key: str, patterns: tuple[str, ...]) -> Searched[list[WeakGate]]:
    from lockstep.semantics.gates.analyses.admission import weak_cpu_gates
    from lockstep.semantics.gates.program import Program

    program = Program(Files(facts, patterns))
    return Searched(list(weak_cpu_gates(program)), program.files.lookups)


def _gpu_gates(facts: Facts) -> Iterator[WeakGate]:
    matches = {name: _CAPABILITY.fullmatch(t.arch) for name, t in facts.rules.target.items()}
    numbers = {name: int(found[1]) for name, found in matches.items() if found}
    if not numbers:
        return
    from lockstep.semantics.targets.stubs import built_files_of, need_in, unable_to_run
    from lockstep.semantics.targets.units import GUESS, is_guessed

    if not (unable := unable_to_run(facts, numbers)):
        return
    files = host_files(facts)
    testing = {path for paths in files.search(GPU_TESTS).values() for path in paths}
    names = {path: set(facts.cached(_names, path)) for path in sorted(testing)}
    asked, paths, units = [], set[str](), built_files_of(facts)
    for kernel, jobs in unable.items():
        sources = {job.path for job in jobs.values()}
        # A wrapper in the kernel's own source may stand between the test and the launch.
        sought = {kernel}.union(*(facts.cached(_wrappers, path, kernel) for path in sources))
        if naming := [path for path in names if not sought.isdisjoint(names[path])]:
            asked.append((kernel, tuple((target, numbers[target]) for target in jobs)))
            paths.update(naming, *(units[path] for path in (*sources, *naming) if path in units))
    # Names are looked up in these alone: an index of a whole library would take seconds.
    near = Files(facts, tuple(sorted(map(globs.escaped, paths))))
    for gate in near.cached(_admitted, near.patterns, tuple(asked)) if asked else ():
        job = unable[gate.kernel][gate.chip]
        if need := need_in(facts, job, gate.kernel):
            yield gate._replace(need=need, is_target=True, doubt=GUESS * is_guessed(facts, job))


def _names(facts: Facts, path: str) -> list[str]:
    return sorted(set(re.findall(r"\b[A-Za-z_]\w{2,}+", facts.text(path))))


def _wrappers(facts: Facts, path: str, kernel: str) -> list[str]:
    from lockstep.source.skim import likely_functions

    text = "\n" + facts.text(path)
    functions = likely_functions(text, language_of(path)) if kernel in text else ()
    return [
        function.name for function in functions if kernel in text[function.start : function.end]
    ]


def _admitted(
    facts: Facts,
    key: str,
    patterns: tuple[str, ...],
    asked: tuple[tuple[str, tuple[tuple[str, int], ...]], ...],
) -> Searched[list[WeakGate]]:
    from lockstep.semantics.gates.analyses.admission import weak_gpu_gates
    from lockstep.semantics.gates.program import Program

    program = Program(Files(facts, patterns))
    found = [
        gate for kernel, chips in asked for gate in weak_gpu_gates(program, kernel, dict(chips))
    ]
    return Searched(found, program.files.lookups)


def _finding(gates: list[WeakGate]) -> Finding:
    first, chips = gates[0], list(dict.fromkeys(gate.chip for gate in gates))
    doubt = min(gate.doubt for gate in gates)
    if first.testing_caller:
        doubt = f"its caller {first.testing_caller} tests the hardware too"
    return Finding(
        rule="ungated-kernel",
        severity="warning" if doubt else "error",
        message=f"the gate of {first.kernel} lets in {' and '.join(chips)}, which cannot run it",
        sites=tuple(
            {(gate.site.line, gate.site.anchor): gate.site for gate in reversed(gates)}.values()
        ),
        related=tuple(dict.fromkeys(site for g in gates for site in (g.test, g.need) if site)),
        subject=f"weak gate {first.kernel} {first.site.path} {first.site.symbol}",
        target=chips[0] if first.is_target and not chips[1:] else None,
        details=(f"not certain: {doubt}",) if doubt else (),
        impact="There, the kernel traps, does nothing or fails to start.",
        next_step="test for all that the kernel needs, or give it a fallback",
    )
