"""Files that were moved between two views of a tree."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial

from lockstep.core.errors import UnreadableError
from lockstep.core.snapshot.base import Snapshot

_MIN_SHARED_LINES = 0.5


def find_moves(before: Snapshot, after: Snapshot, paths: Iterable[str]) -> dict[str, str]:
    """For each of `paths` that `before` lacks, the vanished file that it came from, if any."""
    arrived = sorted({path for path in paths if after.exists(path) and not before.exists(path)})
    suffixes = set(map(_suffix, arrived))
    earlier = dict.fromkeys(before.candidates()) if arrived else {}
    vanished = [path for path in earlier if _suffix(path) in suffixes and not after.exists(path)]
    then, now = cache(partial(_lines, before)), cache(partial(_lines, after))

    def likeness(new: str, old: str) -> float:
        fewer, more = sorted((len(now(new)), len(then(old))))
        needed = _MIN_SHARED_LINES * max(more, 1)
        shared = len(now(new) & then(old)) if fewer >= needed else 0
        # Siblings are near-copies, so their paths say as much as their lines.
        return shared / more + _shared_words(new, old) if shared >= needed else 0

    # Most files keep their name, and a whole tree may move: those need not meet all the others.
    moves = _pair(arrived, vanished, posixpath.basename, likeness)
    taken = set(moves.values())
    rest = ([p for p in arrived if p not in moves], [p for p in vanished if p not in taken])
    return moves | _pair(*rest, _suffix, likeness)


def _pair(
    arrived: list[str],
    vanished: list[str],
    kind: Callable[[str], str],
    likeness: Callable[[str, str], float],
) -> dict[str, str]:
    by_kind = defaultdict(list)
    for old in vanished:
        by_kind[kind(old)].append(old)
    pairs = ((new, old) for new in arrived for old in by_kind[kind(new)])
    scored = sorted((-score, new, old) for new, old in pairs if (score := likeness(new, old)))
    moves: dict[str, str] = {}
    left = set(vanished)
    for _, new, old in scored:
        if new not in moves and old in left:
            moves[new] = old
            left.remove(old)
    return moves


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1]


def _shared_words(first: str, second: str) -> float:
    ours, theirs = (set(re.findall(r"[^\W_]+", path.lower())) for path in (first, second))
    return len(ours & theirs) / max(len(ours | theirs), 1)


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
