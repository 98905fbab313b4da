"""Code that is live on a target uses what the target lacks."""

import re
from collections import defaultdict
from functools import cache

from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Outcome, Severity, count
from lockstep.engine.rules.target_faults import Fault, faults_of
from lockstep.semantics.targets.builds import builds_of
from lockstep.semantics.targets.hardware import Platform, platform_of
from lockstep.semantics.targets.units import GUESS, TranslationUnit, built_units, is_guessed

_PLACEHOLDER = re.compile(r"\{(where|who|more|targets)\}")


def check(facts: Facts) -> Outcome:
    units = built_units(facts)
    platforms = {name: platform_of(facts.config, name) for name in facts.rules.target}
    lacks = {name: cache(platform.lacks) for name, platform in platforms.items()}
    causes: dict[tuple[str, str, Severity], list[tuple[str, TranslationUnit, Fault]]] = defaultdict(
        list
    )
    for job, unit in units.items():
        platform = platforms[job.target]
        for fault in faults_of(unit, platform, lacks[job.target]):
            if fault.severity == "error" and is_guessed(facts, job):
                fault = fault._replace(severity="warning", why=GUESS)
            real = facts.route(fault.site.path).real
            causes[real, fault.cause, fault.severity].append((job.target, unit, fault))
    builds = builds_of(facts)
    return Outcome(
        tuple(_finding(real, found, platforms) for (real, *_), found in causes.items()),
        {"build": len(builds), "source": len({job.path for job in units})} if builds else {},
        tuple(dict.fromkeys(unit.problem for unit in units.values() if unit.problem)),
    )


def _named(target: str, platform: Platform) -> str:
    return target if target == platform.arch_name else f"{target} ({platform.label})"


def _finding(
    real: str, found: list[tuple[str, TranslationUnit, Fault]], platforms: dict[str, Platform]
) -> Finding:
    first = found[0][2]
    targets = list(dict.fromkeys(target for target, _, _ in found))
    where = " and ".join(_named(name, platforms[name]) for name in targets)
    sites = {(o.site.path, o.site.symbol, o.site.anchor): o.site for _, _, o in reversed(found)}
    others = len({fault.what for _, _, fault in found}) - 1
    functions = {symbol for _, symbol, _ in sites}
    noun = "kernel" if "shared memory" in first.cause else "function"
    words = {
        "where": where,
        "who": count(len(functions), noun) if len(functions) > 1 else str(first.site.symbol),
        "more": f" (and {count(others, 'other')})" if others else "",
        "targets": " or ".join(targets),
    }
    impact = (
        first.impact or f"The file {'may' if first.why else 'does'} not compile for {{targets}}."
    )
    message, impact = (_PLACEHOLDER.sub(lambda m: words[m[1]], t) for t in (first.message, impact))
    sources = list(dict.fromkeys(u.files[0] for _, u, o in found if o.site.path != u.files[0]))
    details = [f"{first.site.path} is a link to {real}"] if first.site.path != real else []
    if sources:
        more = f" and {count(len(sources) - 1, 'other source')}" if sources[1:] else ""
        details.append(f"included by {sources[0]}{more}")
    settle = "; if it is guarded already, give the target that macro in `defines` or `undefined`"
    return Finding(
        rule="unsupported-on-target",
        severity=first.severity,
        message=message,
        sites=tuple(sorted(sites.values(), key=lambda s: (s != first.site, s.path, s.line))),
        related=tuple(dict.fromkeys(site for _, _, o in found for site in o.related)),
        subject=f"{real} {first.cause} {first.severity}",
        next_step=first.next_step + settle * first.why.startswith("`#"),
        impact=impact,
        details=(*details, *dict.fromkeys(f"not certain: {o.why}" for _, _, o in found if o.why)),
        target=targets[0] if len(targets) == 1 else None,
    )
