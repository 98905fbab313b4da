"""The latest commits that edited files of some kind, wherever those are."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from lockstep.core.snapshot.git import Repository
from lockstep.core.snapshot.history import LOG, RAW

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
    skipped = 0
    while records := _log(repository, revisions, skipped):
        position, skipped = 0, skipped + _COMMITS_PER_CALL
        while position < len(records):
            oid, time, subject = records[position : position + 3]
            position, blobs, moves = position + 3, {}, {}
            while position < len(records) and records[position].lstrip("\n").startswith(":"):
                *_, old, new, status = records[position].split()
                paths = records[position + 1 : position + (3 if status[0] == "R" else 2)]
                position += 1 + len(paths)
                moves[paths[0]] = path = present.get(paths[-1], paths[-1])
                if status[0] in "MR" and old != new and is_wanted(path):
                    blobs[path] = old, new
            present |= moves
            if blobs:
                yield CommitEdits(oid.strip(), int(time), subject, blobs)


def _log(repository: Repository, revisions: list[str], skipped: int) -> list[str]:
    page = (f"--skip={skipped}", f"--max-count={_COMMITS_PER_CALL}")
    options = (*RAW, "--find-renames", "--format=%H%x00%ct%x00%s", *page)
    return repository.records(*LOG, *options, *revisions, "--")
