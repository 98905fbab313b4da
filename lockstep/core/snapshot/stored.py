"""Files in git's object store: the index, or a commit."""

import os
from collections.abc import Callable
from functools import cached_property

from lockstep.core.errors import UnreadableError
from lockstep.core.snapshot.base import Snapshot
from lockstep.core.snapshot.git import (
    LINK_MODE,
    SUBMODULE_MODE,
    UNMERGED_MODE,
    Repository,
    TreeEntry,
)


class Stored(Snapshot):
    """As on disk, a file of a submodule can be named, though no pattern matches it."""

    def __init__(self, repository: Repository, entries: dict[str, TreeEntry], label: str) -> None:
        super().__init__(label, repository.algorithm)
        self.entries = entries
        self._repository = repository
        self._opened: dict[str, Stored | None] = {}
        self._links: dict[str, str] = {}

    def candidates(self) -> list[str]:
        return [path for path, entry in self.entries.items() if entry.mode != SUBMODULE_MODE]

    def link(self, real: str) -> str | None:
        _, entry = self._find(real)
        if entry is None or entry.mode != LINK_MODE:
            return None
        if real not in self._links:
            self._links[real] = os.fsdecode(self.content(real))
        return self._links[real]

    def is_file(self, real: str) -> bool:
        _, entry = self._find(real)
        return entry is not None and entry.mode not in (LINK_MODE, SUBMODULE_MODE)

    def content(self, real: str) -> bytes:
        return self._find(real)[0].blob(self.content_id(real), real)

    def content_id(self, real: str) -> str:
        _, entry = self._find(real)
        assert entry
        if entry.mode == UNMERGED_MODE:
            raise UnreadableError(f"{real} has a merge conflict; resolve it, then `git add` it")
        return entry.oid

    def digest(self, path: str) -> str:
        entry = self.entries.get(path)
        # git lists no file below a link, so there is no route to follow.
        if entry and entry.mode.startswith("100") and "/." not in f"/{path}":
            return entry.oid
        return super().digest(path)

    def likely_id(self, real: str) -> str:
        entry = self.entries.get(real)
        return entry.oid if entry and entry.mode.startswith("100") else super().likely_id(real)

    def may_differ(self, other: Snapshot, is_wanted: Callable[[str], bool]) -> list[str]:
        if not isinstance(other, Stored):
            return super().may_differ(other, is_wanted)
        theirs = other.entries
        return [p for p, entry in self.entries.items() if entry != theirs.get(p) and is_wanted(p)]

    def _find(self, real: str) -> tuple[Repository, TreeEntry | None]:
        entry = self.entries.get(real)
        for path in () if entry else self._submodules:
            if real.startswith(f"{path}/") and (inner := self._open(path)):
                return inner._find(real[len(path) + 1 :])
        return self._repository, entry

    @cached_property
    def _submodules(self) -> list[str]:
        return [path for path, entry in self.entries.items() if entry.mode == SUBMODULE_MODE]

    def _open(self, path: str) -> "Stored | None":
        if path not in self._opened:
            inner, oid = self._repository.submodule(path), self.entries[path].oid
            self._opened[path] = commit(inner, oid) if inner and inner.commit_id(oid) else None
        return self._opened[path]


def index(repository: Repository) -> Stored:
    return Stored(repository, repository.index(), "the index")


def commit(repository: Repository, oid: str) -> Stored:
    return Stored(repository, repository.tree(oid), f"commit {oid[:10]}")
