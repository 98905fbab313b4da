"""A quoted include is not where the compiler looks for it."""

from collections import defaultdict
from typing import NamedTuple

from lockstep.core.facts import Facts
from lockstep.core.findings import SEVERITIES, Finding, Outcome, Severity, Site
from lockstep.semantics.targets.units import built_units, is_guessed
from lockstep.source.imports import beside
from lockstep.source.languages import is_evaluated, language_of


class _Miss(NamedTuple):
    site: Site
    name: str
    target: str
    beside_destination: str | None
    undecided: str


def check(facts: Facts) -> Outcome:
    misses: dict[tuple[str, Severity], list[_Miss]] = defaultdict(list)
    for job, unit in built_units(facts).items():
        knows_folders = facts.rules.target[job.target].include_dirs is not None
        for inclusion in unit.inclusions:
            if inclusion.found is not None or "__has_include" in inclusion.place.undecided:
                continue
            name, undecided = inclusion.name, inclusion.place.undecided
            site = unit.site(inclusion.place, None, "not found", name)
            if facts.route(beside(site.path, name)).problem == "outside":
                continue
            elsewhere = beside(facts.route(site.path).real, name)
            lost = elsewhere if facts.exists(elsewhere) else None
            library = None if lost else _library(facts, name)
            quieter = 0 if lost or knows_folders else 2 if library else 1
            quieter += is_guessed(facts, job)
            severity = SEVERITIES[min(quieter + bool(undecided), 2)]
            misses[library or name, severity].append(_Miss(site, name, job.target, lost, undecided))
    return Outcome(tuple(_finding(*key, found) for key, found in misses.items()))


def _library(facts: Facts, name: str) -> str | None:
    """`folder/*`, if no such folder holds C sources: its headers are missing for one reason."""
    folder, slash, _ = name.partition("/")
    if not slash or not folder.isidentifier():
        return None
    is_here = any(
        is_evaluated(p) and language_of(p).has_preprocessor for p in facts.glob(f"**/{folder}/*")
    )
    return None if is_here else f"{folder}/*"


def _finding(name: str, severity: Severity, misses: list[_Miss]) -> Finding:
    targets = list(dict.fromkeys(miss.target for miss in misses))
    lost = next((miss for miss in misses if miss.beside_destination), None)
    details = [
        f"not certain: `{miss.undecided}` cannot be decided" for miss in misses if miss.undecided
    ]
    if lost:
        details.append("an include is looked for beside a link, not beside its destination")
        next_step = f"link {beside(lost.site.path, name)} to {lost.beside_destination}"
    elif name != misses[0].name:
        next_step = f'if it is installed or a submodule, add "{name}" to `external-headers`'
    else:
        next_step = "add the header, or give the target `include-dirs` or `external-headers`"
    verb = "does" if severity == "error" else "may"
    return Finding(
        rule="missing-include",
        severity=severity,
        message=f'"{name}" cannot be found when building {" and ".join(targets)}',
        sites=tuple(dict.fromkeys(miss.site for miss in misses)),
        subject=f"{name} {severity}",
        next_step=next_step,
        impact=f"The file {verb} not compile for {' or '.join(targets)}.",
        details=tuple(dict.fromkeys(details)),
        target=targets[0] if len(targets) == 1 else None,
    )
