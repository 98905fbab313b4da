"""Files in git's object store: the index, or a commit."""

import os

from lockstep.snapshot.base import Snapshot
from lockstep.snapshot.git import LINK_MODE, Entry, Repository


class Stored(Snapshot):
    def __init__(self, repository: Repository, entries: dict[str, Entry], label: str) -> None:
        super().__init__(label)
        self.entries = entries
        self._repository = repository

    def candidates(self) -> list[str]:
        return list(self.entries)

    def link(self, real: str) -> str | None:
        entry = self.entries.get(real)
        return os.fsdecode(self.content(real)) if entry and entry.mode == LINK_MODE else None

    def is_file(self, real: str) -> bool:
        return real in self.entries and self.entries[real].mode != LINK_MODE

    def content(self, real: str) -> bytes:
        return self._repository.blob(self.entries[real].oid, real)

    def content_id(self, real: str) -> str:
        return self.entries[real].oid


def index(repository: Repository) -> Stored:
    return Stored(repository, repository.index(), "the index")


def commit(repository: Repository, oid: str) -> Stored:
    return Stored(repository, repository.tree(oid), f"commit {oid[:10]}")
