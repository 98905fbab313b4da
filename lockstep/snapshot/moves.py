"""Files that were moved between two views of a tree."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from lockstep.errors import UnreadableError
from lockstep.snapshot.base import Snapshot

_MIN_SHARED_LINES = 0.5


def find_moves(before: Snapshot, after: Snapshot, paths: Iterable[str]) -> dict[str, str]:
    """For each of `paths` that `before` lacks, the vanished file that it came from, if any."""
    arrived = sorted({path for path in paths if after.exists(path) and not before.exists(path)})
    if not arrived:
        return {}
    suffixes = {PurePosixPath(path).suffix for path in arrived}
    vanished = {
        path: _lines(before, path)
        for path in before.candidates()
        if PurePosixPath(path).suffix in suffixes and not after.exists(path)
    }
    scored = []
    for new in arrived if vanished else ():
        lines = _lines(after, new)
        for old, old_lines in vanished.items():
            shared = len(lines & old_lines) / max(len(lines), len(old_lines), 1)
            if shared >= _MIN_SHARED_LINES:
                renamed = PurePosixPath(new).name != PurePosixPath(old).name
                scored.append((-shared, renamed, new, old))
    moves: dict[str, str] = {}
    for *_, new, old in sorted(scored):
        if new not in moves and vanished.pop(old, None) is not None:
            moves[new] = old
    return moves


def _lines(snapshot: Snapshot, path: str) -> set[bytes]:
    try:
        return {line.strip() for line in snapshot.read(path).splitlines()}
    except UnreadableError:
        return set()


class Moved(Snapshot):
    """An earlier view, with moved files under the names that they have now."""

    def __init__(self, earlier: Snapshot, moves: dict[str, str]) -> None:
        super().__init__(earlier.label, earlier.algorithm)
        self._earlier = earlier
        self._moves = {new: earlier.route(old).real for new, old in moves.items()}
        self._left = set(moves.values())

    def candidates(self) -> list[str]:
        stayed = (path for path in self._earlier.candidates() if path not in self._left)
        return [*stayed, *self._moves]

    def link(self, real: str) -> str | None:
        return None if real in self._moves else self._earlier.link(real)

    def is_file(self, real: str) -> bool:
        return real in self._moves or self._earlier.is_file(real)

    def content(self, real: str) -> bytes:
        return self._earlier.content(self._moves.get(real, real))

    def content_id(self, real: str) -> str:
        return self._earlier.content_id(self._moves.get(real, real))
