"""The commits that changed some files, followed back through moves."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from lockstep.core.snapshot import stored
from lockstep.core.snapshot.git import Repository, TreeEntry, literal
from lockstep.core.snapshot.moves import find_moves

_PATHS_PER_CALL = 500
_MAX_MOVES = 8
LOG = ("log", "--no-merges", "--no-follow", "--no-show-signature", "--encoding=UTF-8")
RAW = ("-z", "--raw", "--no-abbrev", "--no-color", "--relative", "--no-ext-diff", "--no-textconv")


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


def recent_edits(repository: Repository, tip: str, number: int) -> list[set[str]]:
    """For each of the last commits, the files that it modified. Moves are not followed."""
    options = (*RAW, "--no-renames", f"--max-count={number}", "--format=%H")
    edits: list[set[str]] = []
    records = iter(repository.records(*LOG, *options, tip, "--"))
    for record in records:
        if not record.lstrip("\n").startswith(":"):
            edits.append(set())
        elif (path := next(records)) and record.endswith("M"):
            edits[-1].add(path)
    return edits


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
        options = (*RAW, "--no-renames", "--full-history", "--format=%H%x00%P%x00%ct%x00%s")
        records = repository.records(*LOG, *options, *revisions, "--", *literal(batch))
        position = 0
        while position < len(records):
            oid, parent, time, subject = records[position : position + 4]
            position, statuses = position + 4, {}
            while position < len(records) and records[position].lstrip("\n").startswith(":"):
                statuses[records[position + 1]] = records[position][-1]
                position += 2
            modified, added = ({p for p in batch if statuses.get(p) == s} for s in "MA")
            if parent:
                yield Commit(oid.strip(), parent, int(time), subject, frozenset(modified)), added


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
