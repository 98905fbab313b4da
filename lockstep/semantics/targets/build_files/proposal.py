"""The targets that `init` proposes, from the chips that the build's scripts name."""

import posixpath
from typing import NamedTuple

from lockstep.core import globs
from lockstep.core.config.targets import Target
from lockstep.core.facts import Facts
from lockstep.semantics.targets.build_files import chips, guesses, scripts
from lockstep.semantics.targets.build_files.scripts import Mention


class ProposedTarget(NamedTuple):
    target: Target
    found_at: str
    """`path:line` of the first place that names its chip."""
    reason_to_wait: str
    """Why it cannot be checked as it is, if it cannot."""


def proposed_targets(facts: Facts) -> list[ProposedTarget]:
    mentions = list(scripts.mentions(facts))
    names = scripts.source_names(facts) if mentions else set()
    is_by_module = any(mention.is_for_a_module for mention in mentions)
    proposed = []
    for chip in sorted({mention.chip for mention in mentions}, key=chips.order):
        own = [mention for mention in mentions if mention.chip == chip]
        paths = _sources(facts, chip, [m for m in own if not m.starts_a_build] or own)
        marks = {mark for path in paths for mark in guesses.other_chips_in(path, chip)}
        exclude = tuple(sorted(f"**{mark}**" for mark in marks))
        if not (left := [path for path in paths if not globs.matches_any(path, exclude)]):
            continue
        guessed = guesses.all_but(guesses.surely_built(left, chip, mentions, names), left)
        target = Target(arch=chip, sources=_patterns(paths), exclude=exclude, guessed=guessed)
        reason = ""
        if not chips.can_check(facts.config, target):
            reason = f"lockstep does not know this chip: it needs a table [arch.{chip}]"
        elif is_by_module and not any(m.is_listed and not m.starts_a_build for m in own):
            reason = "The build picks chips for each module: narrow `sources` to this chip's"
        elif guessed == ("**",) and all(mention.starts_a_build for mention in own):
            reason = (
                "Only a script that starts builds names this chip, in a list that may not count"
            )
        proposed.append(ProposedTarget(target, f"{own[0].script}:{own[0].line}", reason))
    return proposed


def gpu_sources(facts: Facts, chip: str) -> list[str]:
    """HIP's own files for AMD if there are any, and else CUDA's."""
    own = facts.glob(("**/*.hip", "**/*.hip.cpp")) if chips.is_amd(chip) else []
    return own or facts.glob("**/*.cu")


def _sources(facts: Facts, chip: str, mentions: list[Mention]) -> list[str]:
    """A script speaks for all of them if its own folder has none."""
    every = gpu_sources(facts, chip)
    paths = [path for path in every if not scripts.SIDE_FOLDERS.search(path)] or every
    below = ([p for p in paths if p.startswith(folder)] for folder in {m.folder for m in mentions})
    return sorted({path for own in below for path in own or paths})


def _patterns(paths: list[str]) -> tuple[str, ...]:
    by_top: dict[tuple[str, str], list[str]] = {}
    for path in paths:
        folder, name = posixpath.split(path)
        suffix = ".hip.cpp" if name.endswith(".hip.cpp") else posixpath.splitext(name)[1]
        by_top.setdefault((folder.partition("/")[0], suffix), []).append(folder)
    return tuple(
        f"{posixpath.commonpath(folders)}/**/*{suffix}" if top else f"*{suffix}"
        for (top, suffix), folders in by_top.items()
    )
