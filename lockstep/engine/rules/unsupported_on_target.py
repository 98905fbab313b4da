"""Code that is live on a target uses what the target lacks."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from lockstep.core.facts import Facts
from lockstep.core.findings import SEVERITIES, Finding, Outcome, Severity, Site, count
from lockstep.semantics.targets.builds import builds_of
from lockstep.semantics.targets.hardware import Platform, platform_of
from lockstep.semantics.targets.reach import Level
from lockstep.semantics.targets.units import TranslationUnit, built_units

_SHOWN_VARIABLES = 4


class _Fault(NamedTuple):
    cause: str
    what: str
    """Follows the file's name in the message."""
    severity: Severity
    site: Site
    next_step: str
    why: str = ""
    """What keeps it from being an error."""
    related: Site | None = None


def check(facts: Facts) -> Outcome:
    units = built_units(facts)
    platforms = {name: platform_of(facts.config, name) for name in facts.rules.target}
    lacks = {name: cache(platform.lacks) for name, platform in platforms.items()}
    causes: dict[tuple[str, str, Severity], list[tuple[str, TranslationUnit, _Fault]]] = (
        defaultdict(list)
    )
    for job, unit in units.items():
        platform = platforms[job.target]
        for fault in (
            *_instructions(unit, platform, lacks[job.target]),
            *_shared_memory(unit, platform),
            *_errors(unit),
        ):
            real = facts.route(fault.site.path).real
            causes[real, fault.cause, fault.severity].append((job.target, unit, fault))
    builds = builds_of(facts)
    return Outcome(
        tuple(_finding(real, found, platforms) for (real, *_), found in causes.items()),
        {"build": len(builds), "source": len({job.path for job in units})} if builds else {},
        tuple(dict.fromkeys(unit.problem for unit in units.values() if unit.problem)),
    )


def _instructions(
    unit: TranslationUnit, platform: Platform, lacks: Callable[[str], str | None]
) -> Iterator[_Fault]:
    rejected = set(platform.compiler.bad_constraints or ())
    for use in unit.contents.uses:
        if not (table := lacks(use.mnemonic)):
            continue
        level = Level.LIVE if rejected.intersection(use.constraints) else use.level
        through = f", through {use.macro}" if use.macro else ""
        label = f"{platform.label} has no `{use.mnemonic}`{through}"
        if hint := platform.toolkit_hint(use.mnemonic):
            label += f": {hint}"
        defined = (
            unit.site(use.macro_place, use.macro, "the macro", "") if use.macro_place else None
        )
        yield _Fault(
            table,
            use.mnemonic,
            SEVERITIES[level],
            unit.site(use.place, use.function, label, use.mnemonic),
            "put it behind an `#if` with a fallback, or stop building the file for this target",
            use.why if level else "",
            defined,
        )


def _shared_memory(unit: TranslationUnit, platform: Platform) -> Iterator[_Fault]:
    limit = platform.arch.shared_memory
    for kernel in unit.contents.kernels:
        total = sum(size for _, size in kernel.shared)
        if limit is None or total <= limit:
            continue
        largest = sorted(kernel.shared, key=lambda variable: -variable[1])[:_SHOWN_VARIABLES]
        parts = ", ".join(f"{name} {size:,}" for name, size in largest)
        label = f"{total:,} bytes ({parts}); {platform.label} allows {limit:,}"
        yield _Fault(
            "shared memory",
            "",
            "warning" if kernel.place.undecided else "error",
            unit.site(kernel.place, kernel.name, label, "shared memory"),
            "use smaller tiles for this target, or put the kernel behind an `#if`",
            kernel.place.undecided and f"`{kernel.place.undecided}` cannot be decided",
        )


def _errors(unit: TranslationUnit) -> Iterator[_Fault]:
    for place, text in unit.errors:
        yield _Fault(
            f"#error {text}",
            "",
            # Most are checks of a toolchain's version, which the tree does not give.
            "note" if place.undecided else "error",
            unit.site(place, None, "the build stops here", f"#error {text}"),
            "handle this target, or list in its `defines` what the build passes",
            place.undecided and f"`{place.undecided}` cannot be decided",
        )


def _named(target: str, platform: Platform) -> str:
    return target if target == platform.arch_name else f"{target} ({platform.label})"


def _finding(
    real: str, found: list[tuple[str, TranslationUnit, _Fault]], platforms: dict[str, Platform]
) -> Finding:
    first = found[0][2]
    targets = list(dict.fromkeys(target for target, _, _ in found))
    where = " and ".join(_named(name, platforms[name]) for name in targets)
    sites = {(o.site.path, o.site.symbol, o.site.anchor): o.site for _, _, o in reversed(found)}
    mnemonics = list(dict.fromkeys(fault.what for _, _, fault in found))
    if first.what:
        others = f" (and {count(len(mnemonics) - 1, 'other')})" if mnemonics[1:] else ""
        message = f"`{first.what}`{others} is not supported on {where}"
    elif first.cause == "shared memory":
        kernels = {symbol for _, symbol, _ in sites}
        who = count(len(kernels), "kernel") if len(kernels) > 1 else first.site.symbol
        message = f"static shared memory is over the limit of {where} in {who}"
    else:
        message = f"`{first.cause.strip()}` is reached on {where}"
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
        related=tuple(dict.fromkeys(o.related for _, _, o in found if o.related)),
        subject=f"{real} {first.cause} {first.severity}",
        next_step=first.next_step + settle * first.why.startswith("`#"),
        impact=f"The file {'may' if first.why else 'does'} not compile for {' or '.join(targets)}.",
        details=(*details, *dict.fromkeys(f"not certain: {o.why}" for _, _, o in found if o.why)),
        target=targets[0] if len(targets) == 1 else None,
    )
