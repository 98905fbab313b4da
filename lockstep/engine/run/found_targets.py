"""Add to the rules the targets that nobody typed: the build's own, and those of `--arch`."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from lockstep.core.config.model import Config, Origin
from lockstep.core.config.targets import Target
from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts
from lockstep.core.facts.cache import Cache
from lockstep.core.snapshot.base import Snapshot
from lockstep.core.snapshot.folder import Folder, read_file

DATABASE = "compile_commands.json"

_MAX_DATABASE_BYTES = 512 * 2**20
_USUAL_PLACES = ("", "build/", "build*/", "build/*/", "cmake-build-*/", "out/build/*/")


class _BuildFiles(Folder):
    """A large project's database is many times the size that a source may have."""

    def content(self, real: str) -> bytes:
        return read_file(self.root / real, real, _MAX_DATABASE_BYTES)


def with_found_targets(
    config: Config, tree: Snapshot, root: Path, cache: Cache | None, archs: Sequence[str]
) -> Config:
    declared, named = config.rules.target, config.rules.compile_commands
    if isinstance(named, str):
        config = _with_database(config, Facts(tree, config, cache), root, named, cache)
        if not config.found_in:
            raise LockstepError(
                f"{named} has no command that compiles a file of this tree for a GPU"
            )
    elif named and not declared:
        tried = (
            _with_database(config, Facts(tree, config, cache), root, path, cache)
            for path in databases_in(root)
        )
        config = next((found for found in tried if found.found_in), config)
    for arch in archs:
        config = _with(config, _tried(Facts(tree, config, cache), arch), f"--arch {arch}")
    return replace(config, only_found_targets=not declared) if config.found_in else config


def databases_in(root: Path) -> list[str]:
    """On disk, as git mostly ignores them."""
    found = (file for place in _USUAL_PLACES for file in sorted(root.glob(place + DATABASE)))
    paths = dict.fromkeys(file.relative_to(root).as_posix() for file in found)
    return list(filter(_BuildFiles(root).exists, paths))


def _with_database(
    config: Config, tree: Facts, root: Path, path: str, cache: Cache | None
) -> Config:
    from lockstep.semantics.targets.build_files.database import compiled_files, targets_of

    disk, top = Facts(_BuildFiles(root), config, cache), root.resolve().as_posix()
    if problem := disk.route(path).problem:
        why = "does not exist; configure the build first"
        why = why if problem == "missing" else "is outside the root; copy it in"
        raise LockstepError(f"{config.name}: compile-commands: {path} {why}")
    known, unknown = tree.cached(
        targets_of, disk.cached(compiled_files, disk.route(path).real, top), top
    )
    less = f" (less {', '.join(unknown)}, which lockstep does not know)" if unknown else ""
    return _with(config, known, path + less) if known or unknown else config


def _tried(facts: Facts, arch: str) -> dict[str, Target]:
    """A copy of the nearest target for each set of sources, so that it has their flags."""
    from lockstep.semantics.targets.build_files import chips, guesses
    from lockstep.semantics.targets.hardware import platform_of

    rules, (is_amd, number, _) = facts.rules, chips.order(arch)
    alone = replace(facts.config, rules=replace(rules, target={arch: Target(arch=arch)}))
    try:
        platform_of(alone, arch)
    except LockstepError as error:
        raise LockstepError(f"--arch: {str(error).partition('.arch: ')[2] or error}") from None
    known = [(name, t) for name, t in rules.target.items() if t.sources or t.layers]
    known = [(name, t) for name, t in known if chips.is_amd(t.arch) == is_amd] or known
    if not known:
        return {arch: facts.cached(_on_all_sources, arch)}
    sure = guesses.surely_meant_for(facts, arch, [target for _, target in known])
    found, seen = dict[str, Target](), set[str]()
    for name, like in sorted(
        known, key=lambda t: (t[1].arch != arch, abs(chips.order(t[1].arch)[1] - number))
    ):
        sources = [path for path in like.sources if path not in seen]
        is_new = bool(sources) or not seen.issuperset(like.layers)
        seen.update(like.sources, like.layers)
        if like.arch != arch and is_new:
            copy = _like(facts, like, arch, sources)
            guessed = guesses.all_but(sure, guesses.paths_of(facts, copy))
            found[f"{arch} (as {name})" if found else arch] = replace(copy, guessed=guessed)
    return found


def _on_all_sources(facts: Facts, arch: str) -> Target:
    from lockstep.semantics.targets.build_files import guesses
    from lockstep.semantics.targets.build_files.proposal import gpu_sources, proposed_targets

    if not (paths := gpu_sources(facts, arch) or facts.glob("**/*.cuh")):
        raise LockstepError("--arch: the tree has no .cu, .cuh or .hip file")
    sure = {path for path in paths if not guesses.other_chips_in(path, arch)}
    if named := [proposed.target for proposed in proposed_targets(facts)]:
        sure = guesses.surely_meant_for(facts, arch, named)
    sources = tuple({f"**/*{Path(path).suffix}": 0 for path in paths})
    return Target(arch=arch, sources=sources, guessed=guesses.all_but(sure, paths))


def _like(facts: Facts, like: Target, arch: str, sources: list[str]) -> Target:
    from lockstep.semantics.targets.build_files.chips import can_check

    own = like.sources if like.layers else tuple(sources)
    copy = replace(like, arch=arch, sources=own, cfg=(), deny={}, opt_in={}, required_by=())
    return copy if can_check(facts.config, copy) else replace(copy, compiler=None, toolkit=None)


def _with(config: Config, targets: dict[str, Target], source: str) -> Config:
    taken = config.rules.target
    added = {f"{name} (found)" if name in taken else name: t for name, t in targets.items()}
    return replace(
        config,
        rules=replace(config.rules, target=taken | added),
        found_in=(*config.found_in, source),
        origins=config.origins | {f"target.{name}": Origin(source) for name in added},
    )
