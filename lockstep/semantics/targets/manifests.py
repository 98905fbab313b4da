"""The project's own settings for a folder of sources."""

import posixpath
import shlex
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from lockstep.core.config.load import parse_toml
from lockstep.core.config.targets import Manifest
from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts

_FLAGS = ("-D", "-U", "-I", "-include")


class FolderSettings(Struct, frozen=True):
    flags: tuple[str, ...] = ()
    """Each `-D`, `-U` and `-I`, joined to its value."""
    modules: dict[str, str] = {}
    exempt: dict[str, tuple[str, ...]] = {}

    def overlaid(self, later: "FolderSettings") -> "FolderSettings":
        modules = sorted({*self.exempt, *later.exempt})
        exempt = {m: (*self.exempt.get(m, ()), *later.exempt.get(m, ())) for m in modules}
        flags = (*(flag for flag in self.flags if flag not in later.flags), *later.flags)
        return FolderSettings(flags, self.modules | later.modules, exempt)


def read_settings(facts: Facts, manifest: Manifest, folder: str) -> FolderSettings:
    path = posixpath.join(folder, manifest.file)
    if not facts.exists(path):
        return FolderSettings()
    table = parse_toml(facts.read(path), path)
    flags = _typed(table, manifest.flags, list[str] | str, path) or []
    modules = _typed(table, manifest.modules, dict[str, str], path) or {}
    exempt = _typed(table, manifest.exempt, dict[str, tuple[str, ...]], path) or {}
    try:
        listed = shlex.split(flags) if isinstance(flags, str) else flags
    except ValueError as error:
        raise LockstepError(f"{path}: {manifest.flags}: {error}") from None
    return FolderSettings(joined_flags(listed), modules, exempt)


def joined_flags(listed: Sequence[str]) -> tuple[str, ...]:
    """Those that count, each joined to its value."""
    joined = (a + b if a in _FLAGS else a for a, b in zip(listed, (*listed[1:], ""), strict=False))
    return tuple(flag for flag in joined if flag.startswith(_FLAGS))


def _typed(table: Any, key: str | None, kind: Any, path: str) -> Any:
    for part in key.split(".") if key else [None]:
        table = table.get(part) if isinstance(table, dict) else None
    try:
        return None if table is None else msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise LockstepError(f"{path}: {key}: {error}") from None
