"""Copies of an entry point take different parameters."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from lockstep.facts import Facts
from lockstep.findings import Finding, Outcome, Site, count
from lockstep.targets.signatures import Parameter
from lockstep.targets.units import Unit, built_units

_Types = tuple[str, ...]


class _Copy(NamedTuple):
    site: Site
    parameters: tuple[Parameter, ...]

    @property
    def types(self) -> _Types:
        return tuple(parameter.type for parameter in self.parameters)


def check(facts: Facts) -> Outcome:
    copies = _copies(built_units(facts).values())
    findings = [
        _finding(name, scope, found)
        for (name, scope), found in copies.items()
        if len({copy.types for copy in found}) > 1
    ]
    return Outcome(tuple(findings), {"entry point": len(copies)} if copies else {})


def _copies(units: Iterable[Unit]) -> dict[tuple[str, str], list[_Copy]]:
    """By name, and for a kernel that other sources cannot see, by its file's name."""
    copies: dict[tuple[str, str], dict[_Copy, None]] = defaultdict(dict)
    overloaded = set()
    for unit in units:
        times = Counter(kernel.name for kernel in unit.contents.kernels)
        for kernel in unit.contents.kernels:
            site = unit.site(kernel.place, kernel.name, "", "")
            is_private = kernel.is_local or kernel.is_template
            key = kernel.name, posixpath.basename(site.path) if is_private else ""
            if times[kernel.name] > 1 and not kernel.place.doubt:
                overloaded.add(key)
            if kernel.parameters is not None and not kernel.place.doubt:
                copies[key][_Copy(site, kernel.parameters)] = None
    return {key: list(found) for key, found in copies.items() if key not in overloaded}


def _finding(name: str, scope: str, copies: list[_Copy]) -> Finding:
    votes = Counter(copy.types for copy in copies)
    model = max(copies, key=lambda copy: (len(copy.types), votes[copy.types]))
    lacking = [copy for copy in copies if len(copy.types) < len(model.types)]
    odd = lacking or sorted(copies, key=lambda copy: copy.types == model.types)
    sites = [replace(c.site, label=_difference(c, model), anchor=", ".join(c.types)) for c in odd]
    is_certain = len({tuple(map(_as_passed, types)) for types in votes}) > 1
    if lacking:
        verb = "lacks" if len(lacking) == 1 else "lack"
        message = f"{len(lacking)} of {count(len(copies), 'copy')} of {name} {verb} a parameter"
    else:
        message = f"the {count(len(copies), 'copy')} of {name} disagree on a parameter's type"
    label = f"takes {count(len(model.types), 'parameter')}"
    return Finding(
        rule="signature-drift",
        severity="error" if is_certain else "warning",
        message=message,
        sites=tuple(sites),
        related=(replace(model.site, label=label),),
        subject=f"{name} {scope}".strip(),
        next_step="give every copy the same parameters, or give the odd one a name of its own",
        impact="A host that launches them alike passes some of them the wrong arguments.",
        risk=bool(lacking),
    )


def _as_passed(kind: str) -> str:
    """What a launch cannot tell apart: any two pointers, or integers of one width."""
    return "*" if "*" in kind else kind.removeprefix("u")


def _difference(copy: _Copy, model: _Copy) -> str:
    if copy.types == model.types:
        return ""
    from difflib import SequenceMatcher

    # Names tell which of several parameters of one type is the missing one.
    own, other = ([(p.type, p.name) for p in c.parameters] for c in (copy, model))
    if len(own) < len(other):
        edits = SequenceMatcher(None, own[:256], other[:256], autojunk=False).get_opcodes()
        lacked = [p for _, a, b, c, d in edits for p in model.parameters[c + b - a : d]]
        return "lacks " + ", ".join(f"`{parameter.written}`" for parameter in lacked)
    pairs = zip(copy.parameters, model.parameters, strict=True)
    return "; ".join(f"`{a.written}` against `{b.written}`" for a, b in pairs if a.type != b.type)
