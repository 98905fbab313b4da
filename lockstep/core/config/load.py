"""Find a rules file, and merge it over the packs and files that it extends."""

import os
import posixpath
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from lockstep.core.config.model import Config, Origin
from lockstep.core.config.validate import Key, refuse_other_version, validate
from lockstep.core.errors import LockstepError, UnreadableError, did_you_mean
from lockstep.core.snapshot.base import Route
from lockstep.core.snapshot.folder import Folder, read_file
from lockstep.core.text import as_letters, decode, refuse_merge_markers

RULES_FILE = "lockstep.toml"
_PYPROJECT = "pyproject.toml"
_MAX_FILES = 100
_MERGED_DEPTH = 4
_OF_A_KERNEL = ("deny", "opt-in")

_PACKAGE = Path(__file__).parents[2]
PACKS = _PACKAGE / "packs" if (_PACKAGE / "packs").is_dir() else _PACKAGE.parent / "rules"


class _Tree(Protocol):
    """A snapshot, or the facts of one."""

    def route(self, path: str) -> Route: ...

    def read(self, path: str) -> bytes: ...


class _RulesFile(NamedTuple):
    path: str
    read: Callable[[str], bytes]
    """Reads this file and its neighbours, so that a file in the tree cannot reach out of it."""
    pack: str | None = None

    @property
    def name(self) -> str:
        return f"pack {self.pack}" if self.pack else self.path


def pack_names() -> list[str]:
    return sorted(file.stem for file in PACKS.glob("*.toml"))


def load_named(file_or_pack: str, root: Path | None = None) -> Config:
    """The rules that `--config` names. A file under `root` is the tree's, and cannot leave it."""
    file = Path(file_or_pack)
    if not _is_file_name(file_or_pack) and (file_or_pack in pack_names() or not file.is_file()):
        return _load(_pack(file_or_pack, "--config"))
    if root and (inside := _path_under(root, file)):
        return _load(_RulesFile(inside, Folder(root).read))
    return _load(_RulesFile(file.as_posix(), lambda path: read_file(Path(path), path)))


def load_from_tree(tree: _Tree) -> Config | None:
    """The tree's own rules, if it has any."""
    if (route := tree.route(RULES_FILE)).links or not route.problem:
        return _load(_RulesFile(RULES_FILE, tree.read))
    if not tree.route(_PYPROJECT).problem and "lockstep" in decode(
        tree.read(_PYPROJECT), _PYPROJECT
    ):
        tools = parse_toml(tree.read(_PYPROJECT), _PYPROJECT).get("tool")
        if isinstance(tools, dict) and "lockstep" in tools:
            return _load(_RulesFile(_PYPROJECT, tree.read))
    return None


def parse_toml(data: bytes, name: str) -> dict[str, Any]:
    import tomllib  # A warm run reads no TOML, and importing this is a tenth of its time.

    text = as_letters(decode(data, name))
    refuse_merge_markers(text, name)
    try:
        return tomllib.loads(text)
    except ValueError as error:
        hint = _typing_hint(text, str(error))
        raise LockstepError(f"{name} is not valid TOML: {error}{hint}") from None
    except RecursionError:
        raise LockstepError(f"{name} is nested too deeply") from None


def _typing_hint(text: str, error: str) -> str:
    """Names what a word processor or a Windows path left on the line, as it is hard to see."""
    at = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(at[1]) - 1] if at else ""
    if odd := re.search("[\u2018\u2019\u201c\u201d\u00a0\u200b\ufeff]", line):
        return f"; the line has U+{ord(odd[0]):04X} where a plain quote or space may be meant"
    if line.startswith("```"):
        return "; remove the markdown fence"
    return "; write paths with `/`" if "\\" in line else ""


def _path_under(root: Path, file: Path) -> str | None:
    """Links are followed only as far as the root: those inside it are the tree's own."""
    written = Path(os.path.abspath(file))  # noqa: PTH100
    for parent in reversed(written.parents):
        if os.path.realpath(parent) == os.path.realpath(root):
            return written.relative_to(parent).as_posix()
    return None


def _load(source: _RulesFile) -> Config:
    layers: dict[_RulesFile, dict[str, Any]] = {}
    _collect(source, (), layers)
    merged: dict[str, Any] = {}
    origins: dict[Key, Origin] = {}
    for layer, raw in layers.items():
        _merge(merged, raw, (), Origin(layer.name, layer.pack), origins)

    def file_of(key: Key) -> str:
        known = (key[:length] for length in range(len(key), 0, -1) if key[:length] in origins)
        return next((origins[prefix].file for prefix in known), source.name)

    tables = {
        ".".join(key): origin
        for key, origin in origins.items()
        if len(key) <= 2 or key[2] in _OF_A_KERNEL
    }
    return Config(validate(merged, file_of), source.name, tables)


def _collect(
    source: _RulesFile, trail: tuple[_RulesFile, ...], layers: dict[_RulesFile, Any]
) -> None:
    if source in trail:
        cycle = " -> ".join(step.path for step in (*trail, source))
        raise LockstepError(f"{trail[-1].name}: extends: the files form a cycle: {cycle}")
    if len(trail) + len(layers) > _MAX_FILES:
        raise LockstepError(f"{source.name}: extends: more than {_MAX_FILES} files")
    if source in layers:
        return
    try:
        raw = _parse(source)
    except UnreadableError as error:
        raise LockstepError(f"{trail[-1].name}: extends: {error}" if trail else error) from None
    refuse_other_version(raw, source.name)
    extends = raw.get("extends", [])
    if not isinstance(extends, list) or not all(isinstance(name, str) for name in extends):
        raise LockstepError(f"{source.name}: extends: expected a list of packs or files")
    for name in extends:
        if _is_file_name(name):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(source.path), name))
            _collect(source._replace(path=path), (*trail, source), layers)
        else:
            _collect(_pack(name, f"{source.name}: extends"), (*trail, source), layers)
    layers[source] = raw


def _parse(source: _RulesFile) -> dict[str, Any]:
    raw = parse_toml(source.read(source.path), source.name)
    if posixpath.basename(source.path) != _PYPROJECT:
        return raw
    tool = raw.get("tool")
    own = tool.get("lockstep") if isinstance(tool, dict) else None
    if not isinstance(own, dict):
        raise LockstepError(f"{source.name}: expected a table [tool.lockstep]")
    return own


def _merge(
    merged: dict[str, Any],
    raw: dict[str, Any],
    key: Key,
    origin: Origin,
    origins: dict[Key, Origin],
) -> None:
    for name, value in raw.items():
        here, earlier = (*key, name), merged.get(name)
        # A pack's table that the user only adjusts is still the pack's.
        if len(here) != 2 or here not in origins:
            origins[here] = origin
        if isinstance(value, dict) and len(here) < _MERGED_DEPTH:
            merged[name] = earlier if isinstance(earlier, dict) else {}
            _merge(merged[name], value, here, origin, origins)
        elif here == ("exclude",) and isinstance(earlier, list) and isinstance(value, list):
            merged[name] = earlier + value
        else:
            merged[name] = value
    if len(key) == 2 and key[0] == "family":
        # A family has one or the other, so either replaces both.
        for given, other in (("members", "pattern"), ("pattern", "members")):
            if given in raw and other not in raw:
                merged.pop(other, None)


def _is_file_name(name: str) -> bool:
    return name.endswith(".toml") or "/" in name


def _read_pack_file(path: str) -> bytes:
    return read_file(PACKS / path, path)


def _pack(name: str, asked_by: str) -> _RulesFile:
    known = pack_names()
    if name not in known:
        hint = did_you_mean(name, known) or f"; the packs are {', '.join(known)}"
        raise LockstepError(f"{asked_by}: there is no pack `{name}`{hint}")
    return _RulesFile(f"{name}.toml", _read_pack_file, name)
