"""The targets that `init` proposes, from the chips that the build's scripts name."""

import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lockstep.core import globs
from lockstep.core.config.targets import Target
from lockstep.core.facts import Facts
from lockstep.core.text import as_letters
from lockstep.semantics.targets.build_files import chips

_SCRIPTS = (
    *("CMakeLists.txt", "*.cmake", "CMakePresets.json", "[Mm]akefile*", "*.mk", "meson.build"),
    *("*.py", "pyproject.toml", "build.rs", "*.sh", "*Dockerfile*", "*.yml", "*.yaml", "*.bzl"),
    *("BUILD", "BUILD.bazel"),
)
_HINTS = ("ARCH", "GPU_TARGETS", "arch=", "-arch", "amdgpu-target")
_LIST_NAME = (
    r"\w*(?:(?:CUDA|HIP|ROCM|GPU)_(?:SUPPORTED_)?ARCH(?:ITECTURES|_LIST|S)|ROCM_ARCH|GPU_TARGETS)\b"
)
_ITEMS = r"""((?:[\s"';,]|(?:sm_|compute_|gfx)?\d[\w.+:-]*+){1,200}+)"""
_LISTS = re.compile(
    rf"(?:\b(?i:set)\s*+\(|\bAPPEND|\bPROPERTIES|\bPROPERTY)\s*+(?:{_LIST_NAME}|\w+_ARCHS\b){_ITEMS}"
    rf"""|\b{_LIST_NAME}["'\]]*+[ \t]*+(?::\w++=|[?:+]?=|:-?|,)[ \t]*+[\[(]?{_ITEMS}"""
)
_COMMENT = re.compile(r"(?:^|\s)(?:#|// ).*")
_SIDE_FOLDERS = re.compile(
    r"(?:^|/)(?:tests?|examples?|bench\w*|docs?|third[_-]?party|3rd_?party|externals?|vendor)/"
)
_FOR_A_CHIP = re.compile(r"(?i)(?<![a-z])(?:sm_?(\d{2,3})(?!\d)|hopper|blackwell)")
_CHIP_VARIABLE = re.compile(r"(?im)^\s*+(?:\w*_)?(?:sm_?\d{2}|gfx\d{3})\w*+\s*+=")
_GENERATIONS = {"hopper": "90", "blackwell": "100"}
_FIRST_WITHOUT_HEIRS = 90
"""From this generation on, code for one chip mostly does not run on the next."""


class ProposedTarget(NamedTuple):
    target: Target
    found_at: str
    """`path:line` of the first place that names its chip."""
    reason_to_wait: str
    """Why it cannot be checked as it is, if it cannot."""


class _Mention(NamedTuple):
    chip: str
    place: str
    kind: Literal["list", "flag", "module"]
    """`module` is a flag in a variable that is named after its chip, such as `sm90_flags`."""


def proposed_targets(facts: Facts) -> list[ProposedTarget]:
    mentions = list(_mentions(facts))
    is_by_module = any(mention.kind == "module" for mention in mentions)
    listed = {mention.chip for mention in mentions if mention.kind == "list"}
    places = {mention.chip: mention.place for mention in reversed(mentions)}
    proposed = []
    for chip in sorted(places, key=chips.order):
        scripts = {m.place.rpartition(":")[0] for m in mentions if m.chip == chip}
        target, reason = _target(facts, chip, scripts), ""
        if not chips.can_check(facts.config, target):
            reason = f"lockstep does not know this chip: it needs a table [arch.{chip}]"
        elif is_by_module and chip not in listed:
            reason = "The build picks chips for each module: narrow `sources` to this chip's"
        proposed += [ProposedTarget(target, places[chip], reason)] if target.sources else []
    return proposed


def gpu_sources(facts: Facts, chip: str) -> list[str]:
    """HIP's own files for AMD if there are any, and else CUDA's."""
    own = facts.glob(("**/*.hip", "**/*.hip.cpp")) if chips.is_amd(chip) else []
    return own or facts.glob("**/*.cu")


def _mentions(facts: Facts) -> Iterator[_Mention]:
    paths = [p for p in facts.glob(f"**/{name}" for name in _SCRIPTS) if facts.exists(p)]
    for path in sorted(paths, key=lambda path: ("cmake" not in path.lower(), path.count("/"))):
        if not (script := _script(facts, path)):
            continue
        lines = [_COMMENT.sub("", line) for line in script.split("\n")]
        text = "\n".join(lines)
        for found in _LISTS.finditer(text):
            line = text.count("\n", 0, found.start()) + 1
            yield from (
                _Mention(chip, f"{path}:{line}", "list")
                for chip in chips.in_list(found[1] or found[2])
            )
        for line, written in enumerate(lines, start=1):
            for chip in chips.in_flags(written):
                is_named = _CHIP_VARIABLE.search("\n".join(lines[max(line - 2, 0) : line]))
                yield _Mention(chip, f"{path}:{line}", "module" if is_named else "flag")


def _script(facts: Facts, path: str) -> str:
    """Empty unless it may name a chip. A proposal can do without a file that cannot be read."""
    text = "" if _SIDE_FOLDERS.search(path) else facts.text_if_any(path)
    return as_letters(text) if any(hint in text for hint in _HINTS) else ""


def _built_by(script: str, paths: list[str]) -> list[str]:
    """A package's or a folder's own script speaks for the sources below it, if it has any."""
    folder, name = posixpath.split(script)
    is_own = name in ("setup.py", "CMakeLists.txt")
    return [path for path in paths if is_own and path.startswith(f"{folder}/")] or paths


def _target(facts: Facts, chip: str, scripts: set[str]) -> Target:
    every = gpu_sources(facts, chip)
    paths = [path for path in every if not _SIDE_FOLDERS.search(path)] or every
    paths = sorted({path for script in scripts for path in _built_by(script, paths)})
    by_top: dict[tuple[str, str], list[str]] = {}
    for path in paths:
        folder, name = posixpath.split(path)
        suffix = ".hip.cpp" if name.endswith(".hip.cpp") else posixpath.splitext(name)[1]
        by_top.setdefault((folder.partition("/")[0], suffix), []).append(folder)
    sources = tuple(
        f"{posixpath.commonpath(folders)}/**/*{suffix}" if top else f"*{suffix}"
        for (top, suffix), folders in by_top.items()
    )
    marks = (m for path in paths for m in _FOR_A_CHIP.finditer(path) if not _suits(m, chip))
    exclude = tuple(sorted({f"**{mark[0]}**" for mark in marks}))
    is_left = any(not globs.matches_any(path, exclude) for path in paths)
    return Target(arch=chip, sources=sources if is_left else (), exclude=exclude)


def _suits(mark: re.Match[str], chip: str) -> bool:
    """Whether a file whose path says `sm90` or `hopper` is meant for the chip."""
    meant, own = int(mark[1] or _GENERATIONS[mark[0].lower()]), chips.order(chip)[1]
    if chips.is_amd(chip) or meant > own:
        return False
    return meant < _FIRST_WITHOUT_HEIRS or (meant // 10 == own // 10 and chip[-1] in "af")
