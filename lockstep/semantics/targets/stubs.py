"""The kernels that a target cannot run, although its build succeeds."""

from collections import defaultdict
from collections.abc import Mapping

from lockstep.core.facts import Facts
from lockstep.core.findings import Site
from lockstep.semantics.targets.units import Compilation, built_units, unit_of


def unable_to_run(facts: Facts, numbers: Mapping[str, int]) -> dict[str, dict[str, Compilation]]:
    """By kernel, the targets that may not, each with the compilation that `need_in` looks at.

    Those are the ones on which it is a stub, and the ones older than all that build it.
    """
    built: dict[str, dict[str, Compilation]] = defaultdict(dict)
    unable: dict[str, dict[str, Compilation]] = defaultdict(dict)
    able = set[tuple[str, str]]()
    for job, unit in built_units(facts).items():
        stubs = {stub.kernel for stub in unit.contents.stubs}
        for kernel in unit.contents.kernels if job.target in numbers else ():
            name = kernel.name.rpartition("::")[2]
            built[name].setdefault(job.target, job)
            if name in stubs:
                unable[name].setdefault(job.target, job)
            else:
                able.add((name, job.target))  # Perhaps a namesake, which a launch may mean.
    for name, jobs in built.items():
        oldest = min(jobs, key=numbers.__getitem__)
        for target in (target for target in numbers if numbers[target] < numbers[oldest]):
            unable[name][target] = jobs[oldest]._replace(target=target)
    left = {
        name: {t: job for t, job in jobs.items() if (name, t) not in able}
        for name, jobs in unable.items()
    }
    return {name: jobs for name, jobs in left.items() if jobs}


def built_files_of(facts: Facts) -> dict[str, tuple[str, ...]]:
    """Each source, with itself and its headers."""
    return {job.path: unit.files for job, unit in built_units(facts).items()}


def need_in(facts: Facts, job: Compilation, kernel: str) -> Site | None:
    """What keeps the kernel from running on the job's target."""
    unit = unit_of(facts, job)
    for stub in unit.contents.stubs:
        if stub.kernel == kernel:
            return unit.site(stub.place, kernel, f"{job.target} gets {stub.fate} here", "")
    for use in unit.contents.uses:
        if kernel in (use.function, use.caller) and not use.level:
            return unit.site(use.place, use.function, f"{job.target} has no `{use.mnemonic}`", "")
    return None
