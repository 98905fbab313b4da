"""The targets that a `compile_commands.json` holds: one for each chip."""

import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from lockstep.core import globs
from lockstep.core.config.targets import Target
from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts
from lockstep.core.text import as_letters
from lockstep.semantics.targets.build_files import chips

_WITH_VALUE = {
    **dict.fromkeys(("-D", "--define-macro"), "-D"),
    **dict.fromkeys(("-U", "--undefine-macro"), "-U"),
    **dict.fromkeys(("-I", "--include-path", "-isystem", "--system-include", "-iquote"), "-I"),
    **dict.fromkeys(("-include", "--pre-include"), "-include"),
    **dict.fromkeys(("--options-file", "-optf", "@"), "@"),
}
_JOINED = re.compile(f"({'|'.join(sorted(_WITH_VALUE, key=len, reverse=True))})=?(.*)", re.S)
_FOR_THE_HOST = re.compile(r"(?:-Xcompiler|--compiler-options)(?:=(.*))?", re.S)
_MACRO_COMMA = re.compile(r",(?=[A-Za-z_]\w*(?:=|$))")
_RELOCATABLE = re.compile(r"-rdc=true|--relocatable-device-code=true|-dc|--device-c")
_MAY_NAME_A_CHIP = re.compile(r"sm_|compute_|gfx|@|-opt")
_DRIVE = re.compile(r"^[A-Za-z]:(?=[/\\])")


class _CompileCommand(Struct):
    file: str
    directory: str = "."
    arguments: list[str] | None = None
    command: str = ""


class CompiledFile(Struct, frozen=True, array_like=True):
    """Its paths are absolute, as they were on the machine that built it."""

    path: str
    chips: tuple[str, ...]
    flags: tuple[str, ...]


def compiled_files(facts: Facts, path: str, top: str) -> tuple[CompiledFile, ...]:
    """`facts` is of the files on disk under `top`, the root."""
    try:
        commands = msgspec.json.decode(as_letters(facts.text(path)), type=list[_CompileCommand])
    except msgspec.DecodeError as error:
        raise LockstepError(f"{path} is not a compilation database: {error}") from None
    found = []
    for command in commands:
        if not _MAY_NAME_A_CHIP.search(command.command or " ".join(command.arguments or ())):
            continue
        folder = _absolute(posixpath.join(top, posixpath.dirname(path)), command.directory)
        arguments = command.arguments or _split(command.command, path)
        arguments = list(_with_files_of_flags(facts, arguments, folder, top))
        if named := chips.in_flags(" ".join(arguments)):
            flags = tuple(dict.fromkeys(_flags(arguments, folder)))
            found.append(CompiledFile(_absolute(folder, command.file), tuple(named), flags))
    return tuple(found)


def targets_of(
    tree: Facts, files: tuple[CompiledFile, ...], root: str
) -> tuple[dict[str, Target], list[str]]:
    """By chip, and the chips that are not known. What lies outside the tree is left out."""
    root = _root_in(tree, files, root)
    by_chip: dict[str, dict[str, tuple[str, ...]]] = {}
    for file in files:
        if not (source := _inside(file.path, root)) or not tree.glob(globs.escaped(source)):
            continue
        flags = tuple(filter(None, (_from_root(flag, root) for flag in file.flags)))
        for chip in file.chips:
            by_chip.setdefault(chip, {}).setdefault(globs.escaped(source), flags)
    known = [
        c for c in sorted(by_chip, key=chips.order) if chips.can_check(tree.config, Target(arch=c))
    ]
    targets = {c: Target(arch=c, sources=tuple(by_chip[c]), flags=by_chip[c]) for c in known}
    return targets, [chip for chip in by_chip if chip not in known]


def _split(command: str, path: str) -> list[str]:
    if re.search(r"[A-Za-z]:\\\w", command):  # On Windows, a backslash is part of a path.
        command = re.sub(r'\\(?!")', "/", command)
    try:
        return shlex.split(command) if re.search(r"""["'\\]""", command) else command.split()
    except ValueError as error:
        raise LockstepError(f"{path}: {error} in `{command[:60]}`") from None


def _options(arguments: list[str]) -> Iterator[tuple[str, str]]:
    """Each with its value. The kind is empty for those that are not in `_WITH_VALUE`."""
    rest = iter(arguments)
    for argument in rest:
        found = _JOINED.fullmatch(argument)
        yield (_WITH_VALUE[found[1]], found[2] or next(rest, "")) if found else ("", argument)


def _with_host_flags(arguments: list[str]) -> list[str]:
    """nvcc has the host's compiler preprocess device code too, so its flags count."""
    flat, rest = list[str](), iter(arguments)
    for argument in rest:
        found = _FOR_THE_HOST.fullmatch(argument)
        flat += re.findall(r"""[^\s,'"]+""", found[1] or next(rest, "")) if found else [argument]
    return flat


def _with_files_of_flags(
    facts: Facts, arguments: list[str], folder: str, top: str
) -> Iterator[str]:
    """CMake keeps nvcc's include folders in such a file."""
    for kind, value in _options(_with_host_flags(arguments)):
        if kind != "@":
            yield kind + value
        elif (path := _inside(_absolute(folder, value), top)) and facts.exists(path):
            yield from _split(as_letters(facts.text(path)), path)


def _flags(arguments: list[str], folder: str) -> Iterator[str]:
    is_nvcc = any("nvcc" in argument for argument in arguments[:2])
    for kind, value in _options(arguments):
        if kind in ("-D", "-U"):
            is_list = is_nvcc and not re.search(r'["(]', value)
            yield from (kind + one for one in (_MACRO_COMMA.split(value) if is_list else [value]))
        elif kind in ("-I", "-include"):
            yield from (kind + _absolute(folder, one) for one in value.split(","))
        elif _RELOCATABLE.fullmatch(value):
            yield "-D__CUDACC_RDC__"


def _root_in(tree: Facts, files: tuple[CompiledFile, ...], root: str) -> str:
    """What the database calls the root, which differs if it was written in a container."""
    if any(tree.exists(_inside(file.path, root) or "/") for file in files):
        return root
    votes: Counter[str] = Counter()
    for file in files:
        starts = (slash.end() for slash in re.finditer("/", file.path))
        if start := next((at for at in starts if tree.exists(file.path[at:])), None):
            votes[file.path[: start - 1]] += 1
    return max(votes, key=votes.__getitem__, default=root)


def _from_root(flag: str, root: str) -> str | None:
    kind, slash, rest = flag.partition("/")
    if kind not in ("-I", "-include"):
        return flag
    path = _inside(slash + rest, root)
    return path and kind + path


def _absolute(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, _DRIVE.sub("", path).replace("\\", "/")))


def _inside(path: str, root: str) -> str | None:
    prefix = _DRIVE.sub("", root).rstrip("/") + "/"
    if path.startswith(prefix):
        return path.removeprefix(prefix)
    return "." if f"{path}/" == prefix else None
