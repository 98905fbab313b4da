"""A quoted include is not where the compiler looks for it."""

import posixpath
from collections import defaultdict
from typing import NamedTuple

from lockstep.facts import Facts
from lockstep.findings import SEVERITIES, Finding, Outcome, Severity, Site
from lockstep.targets.units import built_units


class _Miss(NamedTuple):
    site: Site
    target: str
    beside_destination: str | None
    doubt: str


def check(facts: Facts) -> Outcome:
    misses: dict[tuple[str, Severity], list[_Miss]] = defaultdict(list)
    for job, unit in built_units(facts).items():
        knows_folders = facts.rules.target[job.target].include_dirs is not None
        for inclusion in unit.inclusions:
            if inclusion.found is not None or "__has_include" in inclusion.place.doubt:
                continue
            name, doubt = inclusion.name, inclusion.place.doubt
            site = unit.site(inclusion.place, None, "not found", name)
            if facts.route(_beside(site.path, name)).problem == "outside":
                continue
            elsewhere = _beside(facts.route(site.path).real, name)
            lost = elsewhere if facts.exists(elsewhere) else None
            severity = SEVERITIES[(not lost and not knows_folders) + bool(doubt)]
            misses[name, severity].append(_Miss(site, job.target, lost, doubt))
    return Outcome(tuple(_finding(*key, found) for key, found in misses.items()))


def _beside(path: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), name))


def _finding(name: str, severity: Severity, misses: list[_Miss]) -> Finding:
    targets = list(dict.fromkeys(miss.target for miss in misses))
    lost = next((miss for miss in misses if miss.beside_destination), None)
    details = [f"not certain: `{miss.doubt}` cannot be decided" for miss in misses if miss.doubt]
    if lost:
        details.append("an include is looked for beside a link, not beside its destination")
        next_step = f"link {_beside(lost.site.path, name)} to {lost.beside_destination}"
    else:
        next_step = "add the header, or give the target `include-dirs` or `external-headers`"
    return Finding(
        rule="missing-include",
        severity=severity,
        message=f'"{name}" cannot be found when building {" and ".join(targets)}',
        sites=tuple(dict.fromkeys(miss.site for miss in misses)),
        subject=f"{name} {severity}",
        next_step=next_step,
        impact=f"The file does not compile for {' or '.join(targets)}.",
        details=tuple(dict.fromkeys(details)),
        target=targets[0] if len(targets) == 1 else None,
    )
