"""Which sources a chip is only guessed to be built from. What fails in them is no error."""

import re
from collections.abc import Iterable, Sequence, Set
from pathlib import PurePosixPath

from lockstep.core import globs
from lockstep.core.config.targets import Target
from lockstep.core.facts import Facts
from lockstep.semantics.targets.build_files import chips
from lockstep.semantics.targets.build_files.scripts import Mention

_FOR_A_CHIP = re.compile(r"(?i)(?<![a-z])(?:sm_?(\d{2,3})(?!\d)|hopper|blackwell)")
_WITHOUT_HEIRS = re.compile(r"sm_\d++[af]")
_GENERATIONS = {"hopper": "90", "blackwell": "100"}
_FIRST_WITHOUT_HEIRS = 90
"""From this generation on, code for one chip mostly does not run on the next."""


def other_chips_in(path: str, chip: str) -> list[str]:
    """The words of a path, such as `sm90` or `hopper`, that say it is not meant for the chip."""
    return [mark[0] for mark in _FOR_A_CHIP.finditer(path) if not _suits(mark, chip)]


def surely_built(
    paths: Iterable[str], chip: str, mentions: Sequence[Mention], names: Set[str]
) -> set[str]:
    """Those whose nearest scripts have one set of chips for all sources, with this chip in it.

    If scripts spell out `names` of sources, the source has to be among them.
    """
    own = [m for m in mentions if chips.is_amd(m.chip) == chips.is_amd(chip)]
    if chips.is_amd(chip) and len(own) < len(mentions):
        # A build for both vendors has its own macros for AMD, or does not give it these files.
        paths = [path for path in paths if not path.endswith(".cu")]
    building = [m for m in own if not m.starts_a_build] or own
    is_sure = {}
    for folder in sorted({m.folder for m in building}, key=len, reverse=True):
        settings = {m.setting for m in building if m.folder == folder}
        near = (m for m in own if m.folder == folder or m.starts_a_build)
        is_sure[folder] = any(m.chip == chip and settings == {m.setting} for m in near)
    patterns = [name for name in names if "*" in name]
    return {
        path
        for path in paths
        if next((is_sure[folder] for folder in is_sure if path.startswith(folder)), False)
        for name in [PurePosixPath(path).name]
        if not names or name in names or globs.name_matches(name, patterns)
    }


def surely_meant_for(facts: Facts, chip: str, targets: Sequence[Target]) -> set[str]:
    """For a chip that the build does not name: what the oldest has, or any that it succeeds."""
    targets = [target for target in targets if chips.is_amd(target.arch) == chips.is_amd(chip)]
    oldest = min((chips.order(target.arch)[1] for target in targets), default=0)
    number = chips.order(chip)[1]
    return {
        path
        for target in targets
        if (own := chips.order(target.arch)[1]) == oldest
        or (own <= number and not _WITHOUT_HEIRS.fullmatch(target.arch))
        for path in paths_of(facts, target)
        if not globs.matches_any(path, target.guessed)
    }


def paths_of(facts: Facts, target: Target) -> list[str]:
    paths = facts.glob(p.removeprefix("./") for p in (*target.sources, *target.layers))
    return [path for path in paths if not globs.matches_any(path, target.exclude)]


def all_but(sure: Set[str], paths: Iterable[str]) -> tuple[str, ...]:
    """The fewest globs for the paths that are not sure."""
    mixed = {folder for path in sure for folder in PurePosixPath(path).parents}
    found = set[str]()
    for path in (path for path in paths if path not in sure):
        whole = [folder for folder in PurePosixPath(path).parents if folder not in mixed]
        found.add(
            str(PurePosixPath(globs.escaped(str(whole[-1])), "**"))
            if whole
            else globs.escaped(path)
        )
    return tuple(sorted(found))


def _suits(mark: re.Match[str], chip: str) -> bool:
    meant, own = int(mark[1] or _GENERATIONS[mark[0].lower()]), chips.order(chip)[1]
    if chips.is_amd(chip) or meant > own:
        return False
    return meant < _FIRST_WITHOUT_HEIRS or (meant // 10 == own // 10 and chip[-1] in "af")
