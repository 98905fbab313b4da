"""Copies of an entry point take different parameters."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from msgspec.structs import replace

from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Outcome, Site, count
from lockstep.semantics.targets.builds import builds_of
from lockstep.semantics.targets.signatures import KernelParameter
from lockstep.semantics.targets.units import built_units, compilation, is_guessed

_MAX_ALIGNED = 256
_SCALAR = re.compile(r"u?int\d+_t|float|double|half|bfloat16|bool")


class _KernelCopy(NamedTuple):
    site: Site
    parameters: tuple[KernelParameter, ...]
    module: str
    """Empty where the project has no modules."""
    is_guessed: bool

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(parameter.meant for parameter in self.parameters)


class _Drift(NamedTuple):
    """The copies of one entry point."""

    name: str
    copies: list[_KernelCopy]
    model: _KernelCopy
    lacking: list[_KernelCopy]

    @property
    def sites(self) -> list[Site]:
        odd = self.lacking or sorted(self.copies, key=lambda copy: copy.types == self.model.types)
        return [
            replace(copy.site, label=_difference(copy, self.model), anchor=", ".join(copy.types))
            for copy in odd
        ]

    @property
    def is_certain(self) -> bool:
        """A host may well launch two modules differently, or pass a pointer to another type."""
        sure = (copy for copy in self.copies if not copy.is_guessed)
        shapes = {(copy.module, tuple(map(_as_passed, copy.types))) for copy in sure}
        return any(
            module == other_module and _clash(own, other)
            for (module, own), (other_module, other) in combinations(shapes, 2)
        )


def check(facts: Facts) -> Outcome:
    entry_points = _entry_points(facts)
    causes: dict[object, list[_Drift]] = defaultdict(list)
    for (name, _), copies in sorted(entry_points.items()):
        for drift in _drifts(name, copies):
            # The same parameters missing from the same files are one missed port.
            differences = frozenset((site.path, site.label) for site in drift.sites)
            causes[differences, drift.is_certain].append(drift)
    checked = {"entry point": len(entry_points)} if entry_points else {}
    return Outcome(tuple(map(_finding, causes.values())), checked)


def _drifts(name: str, copies: list[_KernelCopy]) -> Iterator[_Drift]:
    votes = Counter(copy.types for copy in copies)
    if len(votes) == 1:
        return
    model = max(copies, key=lambda copy: (len(copy.types), votes[copy.types]))
    lacking = [copy for copy in copies if len(copy.types) < len(model.types)]
    drift = _Drift(name, copies, model, lacking)
    # A name that stands for each target's own type is meant to differ, unless in how it is passed.
    if (
        lacking
        or drift.is_certain
        or any(map(_differ, zip(*(c.parameters for c in copies), strict=True)))
    ):
        yield drift
    # A copy that has long lacked a parameter must not hide a new mismatch among the others.
    rest = _Drift(name, [copy for copy in copies if len(copy.types) == len(model.types)], model, [])
    if lacking and rest.is_certain:
        yield rest


def _differ(parameters: tuple[KernelParameter, ...]) -> bool:
    return len({p.type for p in parameters}) > 1 and len({p.meant for p in parameters}) > 1


def _entry_points(facts: Facts) -> dict[tuple[str, str], list[_KernelCopy]]:
    """By name, and for a kernel that other sources cannot name, by its file's name too."""
    units, overloaded = built_units(facts), set()
    copies: dict[tuple[str, str], dict[_KernelCopy, None]] = defaultdict(dict)
    modules = {
        (compilation(build, source.path), build.module_of(source.path) * build.has_modules): None
        for build in builds_of(facts)
        for source in build.sources
    }
    # Real files come first, as they are the ones to edit.
    for job, module in sorted(modules, key=lambda pair: bool(facts.route(pair[0].path).links)):
        kernels = [kernel for kernel in units[job].contents.kernels if not kernel.place.undecided]
        times = Counter(kernel.name for kernel in kernels)
        for kernel in kernels:
            site = units[job].site(kernel.place, kernel.name, "", "")
            is_private = kernel.is_local or kernel.is_template
            key = kernel.name, posixpath.basename(site.path) if is_private else ""
            if times[kernel.name] > 1:
                overloaded.add(key)
            if kernel.parameters is not None:
                copy = _KernelCopy(site, kernel.parameters, module, is_guessed(facts, job))
                copies[key][copy] = None
    return {key: list(found) for key, found in copies.items() if key not in overloaded}


def _finding(drifts: list[_Drift]) -> Finding:
    first = drifts[0]
    names = first.name + (f" and {count(len(drifts) - 1, 'other kernel')}" if drifts[1:] else "")
    total, lacking = (len({c.site for c in copies}) for copies in (first.copies, first.lacking))
    if lacking:
        lacked = ", ".join(
            f"`{p.name or p.written}`" for p in _lacked(first.lacking[0], first.model)
        )
        verb = "lacks" if lacking == 1 else "lack"
        message = f"{lacking} of {count(total, 'copy')} of {names} {verb} {lacked}"
    else:
        message = f"the copies of {names} disagree on the types of their parameters"
    models = (drift.model for drift in drifts)
    modules = sorted({copy.module for copy in first.copies})
    return Finding(
        rule="signature-drift",
        severity="error" if first.is_certain else "warning",
        message=message,
        sites=tuple(dict.fromkeys(site for drift in drifts for site in drift.sites)),
        related=tuple(
            replace(m.site, label=f"takes {count(len(m.types), 'parameter')}") for m in models
        ),
        subject=f"{first.name} {posixpath.basename(first.model.site.path)} {bool(lacking)}",
        next_step="give every copy the same parameters, or give the odd one a name of its own",
        impact="A host that launches them alike passes some of them the wrong arguments.",
        details=(f"the copies are in the modules {', '.join(modules)}",) if modules[1:] else (),
        risk=1 if lacking else 0,
    )


def _as_passed(kind: str) -> str:
    """Pointers are all alike, as are integers of one width. Empty for a project's own type."""
    if "*" in kind:
        return "*"
    return kind.removeprefix("u") if _SCALAR.fullmatch(kind) else ""


def _clash(own: tuple[str, ...], other: tuple[str, ...]) -> bool:
    return len(own) != len(other) or any(
        a and b and a != b for a, b in zip(own, other, strict=True)
    )


def _lacked(copy: _KernelCopy, model: _KernelCopy) -> list[KernelParameter]:
    from difflib import SequenceMatcher

    # Names tell which of several parameters of one type is the missing one.
    own, other = ([p.name or p.type for p in c.parameters[:_MAX_ALIGNED]] for c in (copy, model))
    edits = SequenceMatcher(None, own, other, autojunk=False).get_opcodes()
    lacked = [p for _, a, b, c, d in edits for p in model.parameters[c + b - a : d]]
    return lacked or [model.parameters[-1]]


def _shown(parameter: KernelParameter) -> str:
    return f"`{parameter.written}`" + f" ({parameter.meant})" * (parameter.meant != parameter.type)


def _difference(copy: _KernelCopy, model: _KernelCopy) -> str:
    if len(copy.types) < len(model.types):
        return "lacks " + ", ".join(f"`{parameter.written}`" for parameter in _lacked(copy, model))
    pairs = zip(copy.parameters, model.parameters, strict=True)
    differences = [f"{_shown(a)} against {_shown(b)}" for a, b in pairs if a.meant != b.meant]
    return "".join(differences[:1]) + (
        f", and {len(differences) - 1} more" if differences[1:] else ""
    )
