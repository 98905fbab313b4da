"""Files on disk: a plain folder, or git's work tree."""

import os
import stat
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from lockstep.core.errors import UnreadableError
from lockstep.core.snapshot.base import Snapshot
from lockstep.core.snapshot.git import LINK_MODE, SUBMODULE_MODE, Repository, TreeEntry
from lockstep.core.text import MAX_FILE_BYTES, as_if_saved, refuse_if_large

_NEVER_SOURCE = {".git", ".hg", ".svn", "__pycache__", "node_modules"}


def read_file(file: Path, name: str, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError(f"{name} is not a regular file")
        refuse_if_large(status.st_size, name, limit)
        return file.read_bytes()
    except OSError as error:
        raise UnreadableError(f"{name} cannot be read: {error.strerror}") from None


class Folder(Snapshot):
    def __init__(
        self,
        root: Path,
        label: str | None = None,
        algorithm: str = "sha1",
        unsaved: Mapping[str, str] | None = None,
    ) -> None:
        """`unsaved` is an editor's text, by real path, which is read in place of the file's."""
        super().__init__(label or str(root), algorithm)
        self.root = root
        self._unsaved = unsaved or {}
        self._modes: dict[str, int] = {}
        self._contents: dict[str, bytes] = {}

    def candidates(self) -> list[str]:
        found, pending = [], [""]
        while pending:
            folder = pending.pop()
            try:
                with os.scandir(self.root / folder) as listing:
                    entries = [entry for entry in listing if entry.name not in _NEVER_SOURCE]
            except OSError as error:
                raise UnreadableError(f"{folder or '.'} cannot be read: {error.strerror}") from None
            if folder and any(entry.name == "pyvenv.cfg" for entry in entries):
                continue
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    pending.append(f"{folder}{entry.name}/")
                else:
                    found.append(folder + entry.name)
        return found

    def link(self, real: str) -> str | None:
        if not stat.S_ISLNK(self._mode(real)):
            return None
        return (self.root / real).readlink().as_posix()

    def is_file(self, real: str) -> bool:
        return stat.S_ISREG(self._mode(real))

    def content(self, real: str) -> bytes:
        # Kept, so that a file saved during the run cannot be cached under its earlier digest.
        if real not in self._contents:
            data = read_file(self.root / real, real)
            if real in self._unsaved:
                data = as_if_saved(self._unsaved[real], data, real)
            self._contents[real] = data
        return self._contents[real]

    def _mode(self, real: str) -> int:
        if real not in self._modes:
            self._modes[real] = status.st_mode if (status := self._status(real)) else 0
        return self._modes[real]

    def _status(self, real: str) -> os.stat_result | None:
        try:
            return os.lstat(f"{self.root}/{real}")
        except (OSError, ValueError):
            return None


class WorkTree(Folder):
    """The files that git tracks or would add, as they are on disk.

    What a sparse checkout leaves out is unchanged, so it is read from the index.
    """

    def __init__(
        self,
        repository: Repository,
        *,
        with_untracked: bool = True,
        unsaved: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(repository.root, "the work tree", repository.algorithm, unsaved)
        self._repository = repository
        self._with_untracked = with_untracked

    def candidates(self) -> list[str]:
        return [*self._tracked, *self._untracked]

    def link(self, real: str) -> str | None:
        entry = self._tracked.get(real)
        if entry and entry.mode == LINK_MODE:
            as_text = super().is_file(real) and self._links_are_text
            if as_text or self._left_out(real):
                return os.fsdecode(self.content(real))
        return super().link(real)

    def is_file(self, real: str) -> bool:
        if entry := self._left_out(real):
            return entry.mode not in (LINK_MODE, SUBMODULE_MODE)
        return super().is_file(real)

    def content(self, real: str) -> bytes:
        entry = self._left_out(real)
        return self._repository.blob(entry.oid, real) if entry else super().content(real)

    def content_id(self, real: str) -> str:
        entry = self._left_out(real)
        return entry.oid if entry else super().content_id(real)

    def likely_id(self, real: str) -> str:
        """A file that is as git last saw it need not be read."""
        entry, status = self._tracked.get(real), self._status(real)
        if entry and status and real not in self._unsaved:
            stamp = status.st_ctime_ns, status.st_mtime_ns, status.st_size
            if self._stamps.get(real) == stamp:
                return entry.oid if stat.S_ISREG(status.st_mode) else ""
        return super().likely_id(real)

    @cached_property
    def _stamps(self) -> dict[str, tuple[int, int, int]]:
        return self._repository.stamps()

    def _left_out(self, real: str) -> TreeEntry | None:
        entry = self._tracked.get(real)
        return entry if entry and entry.sparse and not self._mode(real) else None

    @cached_property
    def _untracked(self) -> list[str]:
        return self._repository.untracked() if self._with_untracked else []

    @cached_property
    def _tracked(self) -> dict[str, TreeEntry]:
        return self._repository.tracked()

    @cached_property
    def _links_are_text(self) -> bool:
        return not self._repository.has_symlinks()
