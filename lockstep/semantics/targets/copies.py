"""Shadows and forks: real files that stand in for another."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lockstep.core.facts import Facts
from lockstep.semantics.targets.builds import Build, BuildSource, builds_of

_Index = dict[tuple[str, str], dict[BuildSource, set[str]]]
"""By target and file name: the sources, and the variants that build each."""


class Copy(NamedTuple):
    kind: Literal["shadow", "fork"]
    build: Build
    path: str
    original: str


def copies_of(facts: Facts) -> list[Copy]:
    """One for each build that the copy is in."""
    builds = builds_of(facts)
    paths = dict.fromkeys(source.path for build in builds for source in build.sources)
    real = {path: facts.route(path).real for path in paths}
    shadows = [
        Copy("shadow", build, source.path, source.overrides)
        for build in builds
        for source in build.sources
        if source.overrides and facts.route(source.overrides).real != real[source.path]
    ]
    return [*shadows, *_forks(facts, builds, real)]


def _forks(facts: Facts, builds: tuple[Build, ...], real: dict[str, str]) -> Iterator[Copy]:
    """Without a declared origin, a target forks the targets that its links lead to."""
    owners = {s.path: b.target for b in builds for s in b.sources if real[s.path] == s.path}
    linked_targets: dict[str, dict[str, None]] = defaultdict(dict)
    destinations: dict[str, set[str]] = defaultdict(set)
    index: _Index = defaultdict(dict)
    for build in builds:
        for source in build.sources:
            index[build.target, source.name].setdefault(source, set()).add(build.variant)
            # A link may also lead to a folder that no target builds.
            if (owner := owners.get(destination := real[source.path])) != build.target:
                linked_targets[build.target] |= {owner: None} if owner else {}
                destinations[posixpath.basename(destination)].add(destination)
    for build in builds:
        declared = facts.rules.target[build.target].origin
        origins = [declared] if declared else list(linked_targets[build.target])
        for source in build.sources:
            if real[source.path] != source.path or (
                source.path in destinations[source.name] and not declared
            ):
                continue
            found = {path for o in origins for path in _counterparts(index, o, build, source)}
            if not (found or declared or source.layer):
                found = {
                    path for path in destinations[source.name] if owners.get(path) != build.target
                }
            originals = {facts.route(path).real: path for path in sorted(found)}
            if len(originals) == 1 and source.path not in originals:
                yield Copy("fork", build, source.path, *originals.values())


def _counterparts(index: _Index, origin: str, build: Build, source: BuildSource) -> list[str]:
    """The origin's file of that name in the same layer and build, or else among its `sources`."""
    namesakes = index[origin, source.name]
    alike = [
        s.path
        for s, builds in namesakes.items()
        if s.layer == source.layer > 0 and build.variant in builds
    ]
    return (
        alike
        or [s.path for s in namesakes if not s.layer]
        or [s.overrides for s in namesakes if s.overrides]
    )
