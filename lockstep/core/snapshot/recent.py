"""The latest commits that edited files of some kind, wherever those are."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

from lockstep.core.snapshot.git import Repository
from lockstep.core.snapshot.history import log

_COMMITS_PER_CALL = 300


class CommitEdits(NamedTuple):
    id: str
    time: int
    subject: str
    blobs: dict[str, tuple[str, str]]
    """Each edited file before and after, under the name that it has at the start of the walk."""


def recent_edits(
    repository: Repository, revisions: list[str], is_wanted: Callable[[str], bool]
) -> Iterator[CommitEdits]:
    """Newest first. History is read only as far as the caller goes."""
    present: dict[str, str] = {}
    for skipped in count(0, _COMMITS_PER_CALL):
        page = (f"--skip={skipped}", f"--max-count={_COMMITS_PER_CALL}")
        if not (commits := list(log(repository, "--find-renames", *page, *revisions, "--"))):
            return
        for commit, changes in commits:
            blobs, moves = {}, {}
            for status, (old, new), (earlier, later) in changes:
                moves[earlier] = path = present.get(later, later)
                if status in "MR" and old != new and is_wanted(path):
                    blobs[path] = old, new
            present |= moves
            if blobs:
                yield CommitEdits(commit.id, commit.time, commit.subject, blobs)
