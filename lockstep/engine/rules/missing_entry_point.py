"""A shadow or a fork lacks a kernel that the original has, or that the host has come to require."""

from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename

from lockstep.core.facts import Change, Facts
from lockstep.core.findings import Finding, Outcome, Site, count, first_of
from lockstep.core.groups import gathered
from lockstep.semantics.targets.builds import Build, builds_of
from lockstep.semantics.targets.copies import Copy, copies_of
from lockstep.semantics.targets.lookups import KernelLookup, lookups_in
from lockstep.semantics.targets.units import (
    Compilation,
    TranslationUnit,
    all_units,
    compilation,
    unit_of,
)

_Units = dict[Compilation, TranslationUnit]
_NAMED = 3


def check(facts: Facts) -> Outcome:
    units = all_units(facts)
    dropped: dict[tuple[str, str], dict[tuple[str, str], tuple[Copy, Site]]] = defaultdict(dict)
    seen = set()
    whole_files = ((copy, site) for copy in copies_of(facts) for site in _dropped_by(copy, units))
    every = (*whole_files, *_dropped_by_headers(facts, units))
    # Report the real file rather than a link to it.
    for copy, original in sorted(every, key=lambda pair: bool(facts.route(pair[0].path).links)):
        if (place := (copy.path, original.symbol or "")) not in seen:
            seen.add(place)
            dropped[facts.route(copy.path).real, copy.kind][place] = copy, original
    if any(target.required_by for target in facts.rules.target.values()):
        for path in facts.glob(facts.rules.host.sources):
            facts.digest(path)  # So that an edit to the host alone runs `check_change`.
    findings = (
        _dropped_finding(real, list(found.values())) for (real, _), found in dropped.items()
    )
    return Outcome(tuple(findings))


def check_change(change: Change) -> Outcome:
    facts = change.after
    callers = {name: target.required_by for name, target in facts.rules.target.items()}
    findings = []
    for functions in dict.fromkeys(filter(None, callers.values())):
        builds = [build for build in builds_of(facts) if callers[build.target] == functions]
        for lookup, site in _new_lookups(change, functions).items():
            lacking = _copies_without(lookup, builds, all_units(facts))
            if lacking and not _was_required(change.before, lookup, functions):
                findings.append(_required_finding(lookup, site, lacking))
    return Outcome(tuple(findings))


def _names(unit: TranslationUnit) -> set[str]:
    return {kernel.name for kernel in unit.contents.kernels}


def _dropped_by(copy: Copy, units: _Units) -> Iterator[Site]:
    """The original is read under the copy's macros, so a kernel that `#if` drops is not owed."""
    return _dropped(copy.build, copy.path, units[compilation(copy.build, copy.original)], units)


def _dropped_by_headers(facts: Facts, units: _Units) -> Iterator[tuple[Copy, Site]]:
    """A link takes its headers from beside itself, where one of them may be a fork."""
    jobs = {compilation(b, source.path): b for b in builds_of(facts) for source in b.sources}
    for job, build in jobs.items():
        real = facts.route(job.path).real
        forks = {basename(p): p for p in units[job].files[1:] if not facts.route(p).links}
        if real == job.path or not forks:
            continue
        for site in _dropped(build, job.path, unit_of(facts, job._replace(path=real)), units):
            yield Copy("fork", build, forks.get(basename(site.path), job.path), site.path), site


def _dropped(build: Build, path: str, original: TranslationUnit, units: _Units) -> Iterator[Site]:
    own = units[compilation(build, path)]
    if not own.is_whole:
        return
    excused = _names(own).union(build.settings.exempt.get(build.module_of(path), ()))
    missing = [k for k in original.contents.kernels if k.name not in excused and not k.is_local]
    if missing and not build.has_modules:
        excused = excused.union(*(_names(units[compilation(build, s.path)]) for s in build.sources))
    for kernel in missing:
        if kernel.name not in excused and not kernel.place.undecided:
            yield original.site(kernel.place, kernel.name, "the original has it", "")


def _dropped_finding(real: str, found: list[tuple[Copy, Site]]) -> Finding:
    copy = found[0][0]
    names = list(dict.fromkeys(original.symbol or "" for _, original in found))
    listed = first_of(names, _NAMED)
    manifest_hint = ", or list it as exempt in the manifest" if copy.build.has_modules else ""
    return Finding(
        rule="missing-entry-point",
        # A fork is for other hardware, and may never be asked for the kernel.
        severity="error" if copy.kind == "shadow" else "warning",
        message=f"a {copy.kind} of {copy.original} lacks {count(len(names), 'kernel')}",
        sites=tuple(
            Site(c.path, 1, label=f"lacks {listed}", anchor=o.symbol or "") for c, o in found
        ),
        related=tuple(dict.fromkeys(original for _, original in found)),
        subject=f"{real} {copy.kind}",
        next_step=f"add each kernel to the {copy.kind}{manifest_hint}",
        impact="The host fails, or falls back to a slower path, when it asks for one of them.",
        details=(f"{copy.path} is a link to {real}",) if copy.path != real else (),
        target=copy.build.target if len({c.build.target for c, _ in found}) == 1 else None,
    )


def _new_lookups(change: Change, functions: tuple[str, ...]) -> dict[KernelLookup, Site]:
    new: dict[KernelLookup, Site] = {}
    for path in filter(change.touches, change.after.glob(change.after.rules.host.sources)):
        earlier = lookups_in(change.before, path, functions)
        for lookup, line in lookups_in(change.after, path, functions).items():
            if lookup not in earlier:
                new.setdefault(lookup, Site(path, line, label="required here"))
    return new


def _was_required(before: Facts, lookup: KernelLookup, functions: tuple[str, ...]) -> bool:
    return any(
        lookup.kernel in before.text(path) and lookup in lookups_in(before, path, functions)
        for path in filter(before.exists, before.glob(before.rules.host.sources))
    )


def _copies_without(lookup: KernelLookup, builds: list[Build], units: _Units) -> list[str]:
    """No finding, unless another copy of the module has the kernel."""
    having, lacking = set[str](), defaultdict[str, list[str]](list)
    for build in builds:
        paths = (source.path for source in build.sources)
        modules = gathered((build.module_of(p), units[compilation(build, p)]) for p in paths)
        here = {m for m, own in modules.items() if any(lookup.kernel in _names(u) for u in own)}
        having |= here
        if here and not lookup.module:
            continue
        for module in modules.keys() - here:
            lacking[module] += (unit.files[0] for unit in modules[module] if unit.is_whole)
    wanted = having & {lookup.module} if lookup.module else having
    return sorted({path for module in wanted for path in lacking[module]})


def _required_finding(lookup: KernelLookup, required: Site, lacking: list[str]) -> Finding:
    name, verb = "::".join(filter(None, lookup)), "lacks" if len(lacking) == 1 else "lack"
    return Finding(
        rule="missing-entry-point",
        severity="warning",
        message=f"the host now requires {name}, which {count(len(lacking), 'copy')} {verb}",
        sites=tuple(
            Site(path, 1, label=f"lacks {lookup.kernel}", anchor=lookup.kernel) for path in lacking
        ),
        related=(required,),
        subject=f"required {name}",
        next_step="add the kernel to each copy, or make the lookup optional",
        impact="The lookup fails on the builds that use these copies.",
    )
