"""Where the build's scripts name chips and sources."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from lockstep.core.facts import Facts
from lockstep.core.text import as_letters
from lockstep.semantics.targets.build_files import chips

SIDE_FOLDERS = re.compile(
    r"(?:^|/)(?:tests?|examples?|bench\w*|docs?|third[_-]?party|3rd_?party|externals?|vendor)/"
)

_SCRIPTS = (
    *("CMakeLists.txt", "*.cmake", "CMakePresets.json", "[Mm]akefile*", "*.mk", "meson.build"),
    *("*.py", "pyproject.toml", "build.rs", "*.sh", "*Dockerfile*", "*.yml", "*.yaml", "*.bzl"),
    *("BUILD", "BUILD.bazel"),
)
_STARTS_A_BUILD = re.compile(r"\.(?:sh|ya?ml)$|Dockerfile|CMakePresets")
_HINTS = ("ARCH", "GPU_TARGETS", "arch=", "-arch", "amdgpu-target")
_LIST_NAME = (
    r"\w*(?:(?:CUDA|HIP|ROCM|GPU)_(?:SUPPORTED_)?ARCH(?:ITECTURES|_LIST|S)|ROCM_ARCH|GPU_TARGETS)\b"
)
_ITEMS = r"""((?:[\s"';,]|(?:sm_|compute_|gfx)?\d[\w.+:-]*+){1,200}+)"""
_LISTS = re.compile(
    rf"(?:\b(?i:set)\s*+\(|\bAPPEND|\bPROPERTIES|\bPROPERTY)\s*+({_LIST_NAME}|\w+_ARCHS\b){_ITEMS}"
    rf"""|\b({_LIST_NAME})["'\]]*+[ \t]*+(?::\w++=|[?:+]?=|:-?|,)[ \t]*+[\[(]?{_ITEMS}"""
)
_FOR_THE_WHOLE_BUILD = re.compile(r"CMAKE_|_LIST$|ROCM_ARCH$|GPU_TARGETS$")
_OF_A_CMAKE_TARGET = re.compile(r"(?:CUDA|HIP)_ARCHITECTURES")
_FILLED = re.compile(
    r"(?m)^[ \t]*+(?:(\w++)[ \t]*+(?:\+=|\.append\b|\.extend\b|([:?]?=))"
    r"|(?i:set\s*+\(|(?:list|string)\s*+\(\s*+APPEND)\s*+(\w++)|(\w++[ \t]*+\())"
)
_COMMENT = re.compile(r"(?m)(?:^|[ \t])(?:#|// ).*")
_CHIP_VARIABLE = re.compile(r"(?im)^\s*+(?:\w*_)?(?:sm_?\d{2}|gfx\d{3})\w*+\s*+=")
_SOURCE = re.compile(r"(?<![\w*.-])[\w*.-]+?\.(?:cu|hip|hip\.cpp)(?![\w.])")


class Mention(NamedTuple):
    chip: str
    script: str
    line: int
    setting: str
    """Equal for the chips of one list or one set of flags. Empty for a list of the whole build."""
    is_listed: bool = False
    is_for_a_module: bool = False
    """It is a flag in a variable that is named after its chip, such as `sm90_flags`."""

    @property
    def starts_a_build(self) -> bool:
        """As a CI job does, which leaves the choice of sources to the build."""
        return bool(_STARTS_A_BUILD.search(self.script))

    @property
    def folder(self) -> str:
        """A package's or a folder's own script speaks for the sources below it."""
        folder, name = posixpath.split(self.script)
        return f"{folder}/" if folder and name in ("setup.py", "CMakeLists.txt") else ""


def mentions(facts: Facts) -> Iterator[Mention]:
    for path, text in _scripts(facts, _HINTS):
        for found in _LISTS.finditer(text):
            line, name = text.count("\n", 0, found.start()) + 1, found[1] or found[3]
            named = chips.in_list(found[2] or found[4])
            setting = "" if _FOR_THE_WHOLE_BUILD.search(name) else name
            setting = f"{named}" if _OF_A_CMAKE_TARGET.fullmatch(name) else setting
            yield from (Mention(chip, path, line, setting, is_listed=True) for chip in named)
        yield from _in_flags(path, text.split("\n"))


def source_names(facts: Facts) -> set[str]:
    """The file names of GPU sources, and the globs for them, that any script spells out."""
    return {name for _, text in _scripts(facts, (".cu", ".hip")) for name in _SOURCE.findall(text)}


def _in_flags(path: str, lines: list[str]) -> Iterator[Mention]:
    """Flags belong together if they fill one variable, or are arguments of one call."""
    started: dict[str, int] = {}
    start = 0
    for line, written in enumerate(lines, start=1):
        if filled := _FILLED.match(written):
            name = filled[1] or filled[3]
            start = line if filled[2] or not name else started.get(name, line)
            started[name] = start
        for chip in chips.in_flags(written):
            is_named = _CHIP_VARIABLE.search("\n".join(lines[max(line - 2, 0) : line]))
            yield Mention(chip, path, line, f"{path}:{start}", is_for_a_module=bool(is_named))


def _scripts(facts: Facts, hints: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Without comments. A proposal can do without a file that cannot be read."""
    paths = [p for p in facts.glob(f"**/{name}" for name in _SCRIPTS) if facts.exists(p)]
    for path in sorted(paths, key=lambda path: ("cmake" not in path.lower(), path.count("/"))):
        text = "" if SIDE_FOLDERS.search(path) else facts.text_if_any(path)
        if any(hint in text for hint in hints):
            yield path, _COMMENT.sub("", as_letters(text))
