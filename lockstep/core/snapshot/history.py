"""The commits that changed some files, followed back through moves."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from lockstep.core.snapshot import stored
from lockstep.core.snapshot.git import Repository, TreeEntry, literal
from lockstep.core.snapshot.moves import find_moves

_PATHS_PER_CALL = 500
_MAX_MOVES = 8
_LOG = ("log", "--no-merges", "--no-follow", "--no-show-signature", "--encoding=UTF-8")
_RAW = ("-z", "--raw", "--no-abbrev", "--no-color", "--relative", "--no-ext-diff", "--no-textconv")


class FileChange(NamedTuple):
    status: str
    """git's letter: `A`, `M`, `R` and so on."""
    blobs: tuple[str, str]
    paths: tuple[str, str]
    """Both are before and after."""


class Commit(NamedTuple):
    id: str
    parent: str
    time: int
    subject: str
    paths: frozenset[str]
    """The files that it changed, under the names that they have now."""


class History(NamedTuple):
    commits: list[Commit]
    """Newest first."""
    names: dict[str, list[str]]
    """For each path, the names that it has had, newest first."""


def read_history(repository: Repository, revisions: list[str], paths: Iterable[str]) -> History:
    """`revisions` are commit ids, of which those that start with `^` end the walk."""
    names = {path: [path] for path in paths}
    present = {path: path for path in names}
    commits: dict[str, Commit] = {}
    pending = list(names)
    for _ in range(_MAX_MOVES):
        earlier = []
        for commit, added in _log(repository, revisions, pending):
            moved = _moves(repository, commit, added) if added else {}
            for new in added & moved.keys():
                if moved[new] not in present:
                    present[moved[new]] = present[new]
                    names[present[new]].append(moved[new])
                    earlier.append(moved[new])
            edited = {present[path] for path in commit.paths | (added & moved.keys())}
            edited |= commits[commit.id].paths if commit.id in commits else set()
            commits[commit.id] = commit._replace(paths=frozenset(edited))
        pending = earlier
    return History(sorted((c for c in commits.values() if c.paths), key=lambda c: -c.time), names)


def modified_lately(repository: Repository, tip: str, number: int) -> list[set[str]]:
    """For each of the last commits, the files that it modified. Moves are not followed."""
    commits = log(repository, "--no-renames", f"--max-count={number}", tip, "--")
    return [_with_status("M", changes) for _, changes in commits]


def log(repository: Repository, *arguments: str) -> Iterator[tuple[Commit, list[FileChange]]]:
    """What `git log` lists for these arguments. No commit has its `paths` yet."""
    pending = deque(repository.records(*_LOG, *_RAW, "--format=%H%x00%P%x00%ct%x00%s", *arguments))
    while pending:
        oid, parent, time, subject = (pending.popleft() for _ in range(4))
        changes = []
        while pending and pending[0].lstrip("\n").startswith(":"):
            (*_, old, new, status), path = pending.popleft().split(), pending.popleft()
            moved = pending.popleft() if status[0] == "R" else path
            changes.append(FileChange(status[0], (old, new), (path, moved)))
        yield Commit(oid.strip(), parent, int(time), subject, frozenset()), changes


def _with_status(status: str, changes: list[FileChange]) -> set[str]:
    return {change.paths[1] for change in changes if change.status == status}


def files_at(repository: Repository, commit: str, paths: list[str]) -> stored.Stored:
    """A view of `commit` that holds only these files, which is quick in a large tree."""
    entries = repository.tree(commit, paths)
    return stored.Stored(repository, entries, f"commit {commit[:10]}")


def _log(
    repository: Repository, revisions: list[str], paths: list[str]
) -> Iterator[tuple[Commit, set[str]]]:
    """Each commit with a parent, with the paths that it modified; and those that it added."""
    remaining = iter(paths)
    while batch := list(islice(remaining, _PATHS_PER_CALL)):
        options = ("--no-renames", "--full-history", *revisions, "--", *literal(batch))
        for commit, changes in log(repository, *options):
            modified, added = (_with_status(status, changes).intersection(batch) for status in "MA")
            if commit.parent:
                yield commit._replace(paths=frozenset(modified)), added


def _moves(repository: Repository, commit: Commit, added: set[str]) -> dict[str, str]:
    """git's own search misses a move with a reformat, and one that leaves a forwarding header."""
    options = ("-r", "-z", "--no-renames", "--relative")
    records = repository.records("diff-tree", *options, commit.parent, commit.id, "--")
    before, after = dict[str, TreeEntry](), dict[str, TreeEntry]()
    for record, path in zip(records[::2], records[1::2], strict=True):
        old_mode, new_mode, old, new, status = record.removeprefix(":").split()
        if status != "A":
            before[path] = TreeEntry(old_mode, old)
        if status != "D":
            after[path] = TreeEntry(new_mode, new)
    then, now = (stored.Stored(repository, entries, "") for entries in (before, after))
    return find_moves(then, now, added)
