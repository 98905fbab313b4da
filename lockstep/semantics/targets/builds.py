"""The builds of each target: their sources, what overrides what, and their flags."""

import posixpath
from collections import defaultdict
from functools import cached_property, reduce

from msgspec import Struct

from lockstep.core import globs
from lockstep.core.config.targets import Target
from lockstep.core.errors import LockstepError, did_you_mean
from lockstep.core.facts import Facts
from lockstep.semantics.targets.hardware import platform_of
from lockstep.semantics.targets.manifests import FolderSettings, joined_flags, read_settings

MAX_BUILDS = 2000

_Values = tuple[tuple[str, str], ...]


class BuildSource(Struct, frozen=True, array_like=True):
    path: str
    layer: int = 0
    """0 for the target's `sources`."""
    overrides: str | None = None
    flags: tuple[str, ...] = ()
    """Its own, which follow its build's."""

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)


class Build(Struct, frozen=True, dict=True):
    target: str
    variant: str
    """The values of the layers' placeholders."""
    sources: tuple[BuildSource, ...]
    settings: FolderSettings
    folders: tuple[str, ...]
    has_modules: bool
    """Each source is loaded by itself, so it cannot rely on another source's kernels."""

    @property
    def name(self) -> str:
        return f"{self.target}/{self.variant}" if self.variant else self.target

    def flags_of(self, path: str) -> tuple[str, ...]:
        return self.settings.flags + self._own_flags.get(path, ())

    @cached_property
    def _own_flags(self) -> dict[str, tuple[str, ...]]:
        return {source.path: source.flags for source in self.sources if source.flags}

    def module_of(self, path: str) -> str:
        stem = posixpath.splitext(posixpath.basename(path))[0]
        return self.settings.modules.get(stem, stem)


def builds_of(facts: Facts) -> tuple[Build, ...]:
    return facts.cached(_resolve)


def _resolve(facts: Facts) -> tuple[Build, ...]:
    config, builds = facts.config, list[Build]()
    for name, target in facts.rules.target.items():
        platform_of(config, name)
        if target.origin is not None and target.origin not in facts.rules.target:
            hint = did_you_mean(target.origin, facts.rules.target)
            where = config.where(f"target.{name}")
            raise LockstepError(f"{where}.origin: there is no target `{target.origin}`{hint}")
        builds += _builds(facts, name, target)
    for name, target in facts.rules.target.items():
        pack, patterns = config.pack_of(f"target.{name}"), (*target.sources, *target.layers)
        if patterns and not any(build.target == name for build in builds):
            if pack is None:
                written = " or ".join(f"`{pattern}`" for pattern in patterns)
                raise LockstepError(f"{config.where(f'target.{name}')}: {written} matches no file")
            if not any(config.pack_of(f"target.{build.target}") == pack for build in builds):
                raise LockstepError(
                    f"no target of the pack {pack} matches this tree; is the root right?"
                )
    return tuple(builds)


def _builds(facts: Facts, name: str, target: Target) -> list[Build]:
    base = facts.glob(pattern.removeprefix("./") for pattern in target.sources)
    base = [path for path in base if not globs.matches_any(path, target.exclude)]
    flags = _flags_by_path(facts, target)
    layers = [_layer(facts, pattern.removeprefix("./"), target) for pattern in target.layers]
    read: dict[str, FolderSettings] = {}
    has_modules = bool(target.manifest and target.manifest.modules)
    builds = []
    for values in _variants(layers, facts.config.where(f"target.{name}")):
        stack = [base]
        for layer in layers:
            stack.append(
                [p for own, paths in layer.items() if set(own) <= set(values) for p in paths]
            )
        folders = tuple(dict.fromkeys(posixpath.dirname(path) for paths in stack for path in paths))
        for folder in folders:
            if target.manifest and folder not in read:
                read[folder] = read_settings(facts, target.manifest, folder)
        settings = reduce(
            FolderSettings.overlaid, (read[f] for f in folders if f in read), FolderSettings()
        )
        if sources := _overlaid(stack, target, flags):
            variant = "/".join(value for _, value in values)
            builds.append(Build(name, variant, sources, settings, folders, has_modules))
    return builds


def _flags_by_path(facts: Facts, target: Target) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for pattern, flags in target.flags.items():
        for path in facts.glob(pattern):
            found[path] += joined_flags(flags)
    return found


def _layer(facts: Facts, pattern: str, target: Target) -> dict[_Values, list[str]]:
    """A folder with nothing but a manifest is a build too, so manifests are among these paths."""
    folder = posixpath.dirname(pattern)
    manifests = [posixpath.join(folder, target.manifest.file)] if target.manifest else []
    grouped = defaultdict(list)
    for path in facts.glob([pattern, *manifests]):
        if globs.matches_any(path, target.exclude):
            continue
        found = globs.compiled(f"{folder}/*" if folder else "*").fullmatch(path)
        grouped[tuple(found.groupdict().items()) if found else ()].append(path)
    return grouped


def _variants(layers: list[dict[_Values, list[str]]], where: str) -> list[_Values]:
    """Each combination of values that the layers agree on."""
    variants: list[_Values] = [()]
    for layer in layers:
        joined: dict[frozenset[tuple[str, str]], _Values] = {}
        unjoined = dict.fromkeys(layer)
        for known in variants:
            fitting = [own for own in layer if all(dict(known).get(k, v) == v for k, v in own)]
            for own in fitting or [()]:
                unjoined.pop(own, None)
                values = tuple(dict((*known, *own)).items())
                joined[frozenset(values)] = values
            if len(joined) > MAX_BUILDS:
                raise LockstepError(f"{where}.layers: more than {MAX_BUILDS:,} builds")
        variants = [*joined.values(), *unjoined]
    return variants


def _overlaid(
    stack: list[list[str]], target: Target, flags: dict[str, tuple[str, ...]]
) -> tuple[BuildSource, ...]:
    by_name: dict[str, list[BuildSource]] = {}
    seen: set[str] = set()
    for layer, paths in enumerate(stack):
        for path in paths:
            name = posixpath.basename(path)
            if path in seen or (target.manifest and name == target.manifest.file):
                continue
            seen.add(path)
            earlier = by_name.get(name, [])
            if earlier and earlier[0].layer < layer:
                by_name[name] = [BuildSource(path, layer, earlier[0].path, flags.get(path, ()))]
            else:
                by_name[name] = [*earlier, BuildSource(path, layer, None, flags.get(path, ()))]
    return tuple(source for _, sources in sorted(by_name.items()) for source in sources)
