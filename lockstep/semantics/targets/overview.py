"""Who builds what, and by which route."""

import posixpath
from collections import defaultdict
from typing import Literal

from msgspec import Struct

from lockstep.core.errors import LockstepError, did_you_mean
from lockstep.core.facts import Facts
from lockstep.semantics.targets.builds import Build, builds_of
from lockstep.semantics.targets.copies import copies_of
from lockstep.semantics.targets.hardware import platform_of
from lockstep.semantics.targets.predefined import UNKNOWN_VALUE, predefined
from lockstep.semantics.targets.units import built_units, compilation

Role = Literal["source", "header", "overridden"]


class SourceView(Struct, frozen=True, kw_only=True):
    path: str
    real: str | None
    """None for a broken link."""
    shadows: str | None
    forks: str | None


class BuildView(Struct, frozen=True, kw_only=True):
    name: str
    flags: tuple[str, ...]
    sources: tuple[SourceView, ...]


class TargetView(Struct, frozen=True, kw_only=True):
    name: str
    arch: str
    compiler: str
    shared_memory: int | None
    macros: dict[str, str | None]
    """None is a value that is not known."""
    builds: tuple[BuildView, ...]


class RouteView(Struct, frozen=True, kw_only=True):
    """One way in which a target comes by a file."""

    target: str
    role: Role
    chain: tuple[str, ...]
    """From the path that the target names, over each link, to the real file."""
    builds: tuple[str, ...]
    by: tuple[str, ...]
    """The sources that include a header, or that override a source."""
    kernels: tuple[str, ...]
    """Those that the file defines there."""


class _Tally(Struct):
    builds: dict[str, None] = {}
    by: dict[str, None] = {}
    kernels: dict[str, None] = {}


def target_views(facts: Facts) -> list[TargetView]:
    builds = builds_of(facts)
    forks = {copy.path: copy.original for copy in copies_of(facts) if copy.kind == "fork"}
    views = []
    for name in facts.rules.target:
        platform, macros = platform_of(facts.config, name), predefined(facts, name)
        views.append(
            TargetView(
                name=name,
                arch=platform.arch_name,
                compiler=platform.compiler_name,
                shared_memory=platform.arch.shared_memory,
                macros={
                    n: None if value == UNKNOWN_VALUE else value for n, value in macros.items()
                },
                builds=tuple(_build_view(facts, b, forks) for b in builds if b.target == name),
            )
        )
    return views


def routes_to(facts: Facts, file: str) -> list[RouteView]:
    """For a link, the routes to its destination."""
    wanted, units = facts.route(file), built_units(facts)
    if wanted.problem and not wanted.links:
        known = {path for unit in units.values() for path in unit.files}
        namesakes = sorted(p for p in known if posixpath.basename(p) == posixpath.basename(file))
        hint = did_you_mean(file, namesakes or sorted(known))
        hint = hint or "".join(f"; did you mean `{path}`?" for path in namesakes[:1])
        raise LockstepError(f"{file} is not in the tree{hint}")
    tallies: dict[tuple[str, Role, str], _Tally] = defaultdict(_Tally)
    for build in builds_of(facts):
        for source in build.sources:
            unit = units[compilation(build, source.path)]
            for number, path in enumerate(unit.files):
                if facts.route(path).real == wanted.real:
                    tally = tallies[build.target, "header" if number else "source", path]
                    tally.builds[build.name] = None
                    tally.by |= {source.path: None} if number else {}
                    own = (k.name for k in unit.contents.kernels if number in (0, k.place.file))
                    tally.kernels |= dict.fromkeys(own)
            if source.overrides and facts.route(source.overrides).real == wanted.real:
                tally = tallies[build.target, "overridden", source.overrides]
                tally.builds[build.name] = tally.by[source.path] = None
    order = list(facts.rules.target)
    return [
        RouteView(
            target=target,
            role=role,
            chain=tuple(dict.fromkeys((path, *facts.route(path).links, wanted.real))),
            builds=tuple(tally.builds),
            by=tuple(tally.by),
            kernels=tuple(tally.kernels),
        )
        for (target, role, path), tally in sorted(
            tallies.items(), key=lambda item: (order.index(item[0][0]), item[0][1] == "overridden")
        )
    ]


def _build_view(facts: Facts, build: Build, forks: dict[str, str]) -> BuildView:
    sources = (
        SourceView(
            path=source.path,
            real=facts.route(source.path).real if facts.exists(source.path) else None,
            shadows=source.overrides,
            forks=forks.get(source.path),
        )
        for source in build.sources
    )
    return BuildView(name=build.name, flags=build.settings.flags, sources=tuple(sources))
