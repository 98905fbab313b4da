"""What is wrong with one source on one target, in words. `unsupported-on-target` groups these."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from lockstep.core.findings import SEVERITIES, Severity, Site, count
from lockstep.core.globs import name_matches
from lockstep.semantics.targets.branches import BranchFault
from lockstep.semantics.targets.hardware import Platform
from lockstep.semantics.targets.hardware.platform import bare_name
from lockstep.semantics.targets.reach import UNCALLED, Level
from lockstep.semantics.targets.units import TranslationUnit

_SHOWN_VARIABLES = 4
_WITHOUT_OPT_IN = 49152


class Fault(NamedTuple):
    cause: str
    """Faults of one file with the same cause are one finding."""
    message: str
    """`{where}` stands for the targets, `{who}` for the functions, `{more}` for other `what`s."""
    severity: Severity
    site: Site
    next_step: str
    why: str = ""
    """What keeps it from being certain."""
    related: tuple[Site, ...] = ()
    what: str = ""
    impact: str = ""
    """If it is not that the file does not compile."""


def faults_of(
    unit: TranslationUnit, platform: Platform, lacks: Callable[[str], str | None]
) -> Iterator[Fault]:
    yield from _instructions(unit, platform, lacks)
    yield from _shared_memory(unit, platform)
    yield from _launches(unit, platform)
    yield from _errors(unit)
    yield from (_of_branch(unit, fault, platform) for fault in unit.contents.faults)


def _instructions(
    unit: TranslationUnit, platform: Platform, lacks: Callable[[str], str | None]
) -> Iterator[Fault]:
    rejected = set(platform.compiler.bad_constraints or ())
    for use in unit.contents.uses:
        if not (table := lacks(use.mnemonic)):
            continue
        level = Level.LIVE if rejected.intersection(use.constraints) else use.level
        through = f", through {use.macro}" if use.macro else ""
        label = f"{platform.label} has no `{use.mnemonic}`{through}"
        if hint := platform.toolkit_hint(use.mnemonic):
            label += f": {hint}"
            # The header's users can test for the chip, but this chip passes such a test.
            if unit.is_header and use.why == UNCALLED.why:
                level = min(level, Level.LIKELY)
        places = (
            (use.call, use.caller, "called here with no guard"),
            (use.macro_place, use.macro, "the macro"),
        )
        related = tuple(unit.site(place, name, text, "") for place, name, text in places if place)
        yield Fault(
            table,
            f"`{use.mnemonic}`{{more}} is not supported on {{where}}",
            SEVERITIES[level],
            unit.site(use.place, use.function, label, bare_name(use.mnemonic)),
            "put it behind an `#if` with a fallback, or stop building the file for this target",
            use.why if level else "",
            related,
            use.mnemonic,
        )


def _shared_memory(unit: TranslationUnit, platform: Platform) -> Iterator[Fault]:
    limit = platform.arch.shared_memory
    for kernel in unit.contents.kernels:
        total = sum(size for _, size in kernel.shared)
        if limit is None or total <= limit:
            continue
        largest = sorted(kernel.shared, key=lambda variable: -variable[1])[:_SHOWN_VARIABLES]
        parts = ", ".join(f"{name} {size:,}" for name, size in largest)
        label = f"{total:,} bytes ({parts}); {platform.label} allows {limit:,}"
        yield Fault(
            "shared memory",
            "static shared memory is over the limit of {where} in {who}",
            "warning" if kernel.place.undecided else "error",
            unit.site(kernel.place, kernel.name, label, "shared memory"),
            "use smaller tiles for this target, or put the kernel behind an `#if`",
            kernel.place.undecided and f"`{kernel.place.undecided}` cannot be decided",
        )


def _errors(unit: TranslationUnit) -> Iterator[Fault]:
    for place, text in unit.errors:
        yield Fault(
            f"#error {text}",
            f"`{f'#error {text}'.strip()}` is reached on {{where}}",
            # Most are checks of a toolchain's version, which the tree does not give.
            "note" if place.undecided else "error",
            unit.site(place, None, "the build stops here", f"#error {text}"),
            "handle this target, or list in its `defines` what the build passes",
            place.undecided and f"`{place.undecided}` cannot be decided",
        )


def _launches(unit: TranslationUnit, platform: Platform) -> Iterator[Fault]:
    limits, chip = platform.compiler.launch_shared_memory, platform.arch_name
    own = next((size for archs, size in limits.items() if name_matches(chip, [archs])), None)
    most = own if limits else platform.arch.shared_memory
    for launch in unit.contents.launches if most else ():
        total, limit = launch.static + launch.dynamic, most or 0
        label, next_step = f"{platform.label} allows {limit:,}", "ask for less on this target"
        if total <= limit and limits and not launch.has_opt_in and unit.is_whole:
            limit, label = _WITHOUT_OPT_IN, f"{_WITHOUT_OPT_IN:,} is the most without opting in"
            next_step = "raise cudaFuncAttributeMaxDynamicSharedMemorySize before the launch"
        if total > limit:
            yield Fault(
                "dynamic shared memory",
                "dynamic shared memory is over the limit of {where} in {who}",
                # Whatever calls the host function may keep this target away.
                SEVERITIES[max(launch.level, Level.LIKELY)],
                unit.site(
                    launch.kernel_place, launch.kernel, f"{total:,} bytes; {label}", "launch"
                ),
                next_step,
                launch.why,
                (unit.site(launch.place, launch.host, f"asks for {launch.dynamic:,} bytes", ""),),
                impact="The launch fails on {targets}.",
            )


def _of_branch(unit: TranslationUnit, fault: BranchFault, platform: Platform) -> Fault:
    subject, related_label, impact = fault.subject, "", ""
    cause = f"{fault.kind} {subject}"
    if fault.kind == "braces":
        excess = int(fault.detail)
        wrong = "never closed" if excess > 0 else "closed that was never opened"
        message = "the braces do not balance on {where}"
        label, related_label = f"{count(abs(excess), 'block')} {wrong}", "the branch"
        next_step = f"make each branch of `{subject}` open and close the same blocks"
    elif fault.kind == "host":
        cause, message = "host", "host code in {who} tests the chip with the preprocessor"
        label = f"always {fault.detail} in host code, even on {platform.arch_name}"
        next_step = "ask the device at run time, as with cudaDeviceGetAttribute"
        impact = "On {targets}, the host takes the branch that is meant for other chips."
        if not fault.detail:
            cause, message = "host value", f"host code in {{who}} uses `{subject}`"
            label, impact = f"{subject} is not defined in host code", ""
    elif fault.kind == "callee":
        cause, message = (
            f"callee {fault.detail}",
            f"`{subject}`{{more}} is not defined on {{where}}",
        )
        label, related_label = f"`{subject}` is not defined here", f"under `{fault.detail}`"
        next_step = "put the call under the same condition as the definition"
    else:
        message, label = (
            "a list of chips leaves out {where}",
            f"{platform.arch_name} {fault.detail}",
        )
        next_step = "add the chip to the list, or test for its family"
        impact = "On {targets}, the code in that branch is not used."
    site = unit.site(fault.place, fault.function, label, subject)
    related = (unit.site(fault.related, None, related_label, ""),) if fault.related else ()
    severity = SEVERITIES[fault.level]
    return Fault(cause, message, severity, site, next_step, fault.why, related, subject, impact)
