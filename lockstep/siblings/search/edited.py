"""The source files that a change edited. Most runs end here, so this loads nothing heavy."""

from lockstep.core.errors import UnreadableError
from lockstep.core.snapshot.base import Snapshot
from lockstep.core.snapshot.moves import Moved, find_moves
from lockstep.source.languages import is_source


def edited_sources(before: Snapshot, after: Snapshot) -> tuple[Snapshot, list[str]]:
    """The base with moved files under their present paths, and the paths that differ from it."""
    differing = after.may_differ(before, is_source)
    files = [path for path in differing if after.is_file(path) and not after.link(path)]
    moves = find_moves(before, after, files, among=is_source)
    base = Moved(before, moves) if moves else before
    return base, sorted(
        path for path in files if base.is_file(path) and _differs(base, after, path)
    )


def _differs(before: Snapshot, after: Snapshot, path: str) -> bool:
    try:
        return before.content_id(path) != after.content_id(path)
    except UnreadableError:
        return True
