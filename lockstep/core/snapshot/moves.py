"""Files that were moved between two views of a tree."""

import posixpath
import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import pairwise

from lockstep.core.errors import UnreadableError
from lockstep.core.groups import grouped
from lockstep.core.snapshot.base import Snapshot
from lockstep.core.text import decode

_MIN_SHARED = 0.5


def find_moves(
    before: Snapshot, after: Snapshot, paths: Iterable[str], among: Callable[[str], bool] = bool
) -> dict[str, str]:
    """For each of `paths` that `before` lacks, the file that it came from, if any.

    That file is gone, or has lost most of its text, as a forwarding header has. `among` says
    which files to try: a partial clone may lack the content of large data.
    """
    arrived = sorted({path for path in paths if after.exists(path) and not before.exists(path)})
    if not arrived:
        return {}
    then = cache(lambda path: _phrases(_text(before, path)))
    now = cache(lambda path: _phrases(_text(after, path)))
    names = set[str]().union(*(_words(_stem(path)) for path in arrived))

    def is_hollowed(path: str) -> bool:
        # The name is tested first, as a work tree has to read a file to tell that it changed.
        if names.isdisjoint(_words(_stem(path))) or before.digest(path) == after.digest(path):
            return False
        return _has_lost_most(_text(before, path), _text(after, path))

    def likeness(new: str, old: str) -> float:
        if not (shared := _share(now(new), then(old))):
            return 0
        ours, theirs = _words(new), _words(old)
        # Siblings are near-copies, so their paths say as much as their text.
        return shared + len(ours & theirs) / max(len(ours | theirs), 1)

    earlier = dict.fromkeys(filter(among, before.candidates()))
    vanished = [path for path in earlier if not after.exists(path) or is_hollowed(path)]
    # Most files keep their name, and a whole tree may move: those need not meet all the others.
    moves = _pair(arrived, vanished, _stem, likeness)
    taken = set(moves.values())
    rest = ([p for p in arrived if p not in moves], [p for p in vanished if p not in taken])
    return moves | _pair(*rest, lambda _: "", likeness)


def _pair(
    arrived: list[str],
    vanished: list[str],
    kind: Callable[[str], str],
    likeness: Callable[[str, str], float],
) -> dict[str, str]:
    by_kind = grouped(vanished, kind)
    pairs = ((new, old) for new in arrived for old in by_kind.get(kind(new), ()))
    scored = sorted((-score, new, old) for new, old in pairs if (score := likeness(new, old)))
    moves: dict[str, str] = {}
    left = set(vanished)
    for _, new, old in scored:
        if new not in moves and old in left:
            moves[new] = old
            left.remove(old)
    return moves


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _words(path: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", path.lower()))


def _text(snapshot: Snapshot, path: str) -> str:
    try:
        return decode(snapshot.read(path), path)
    except UnreadableError:
        return ""


def _phrases(text: str) -> set[int]:
    """Each two words in a row. Unlike lines, these outlast a reformat."""
    return set(map(hash, pairwise(re.findall(r"\w+", text))))


# Several checks look for moves in one change.
@lru_cache(maxsize=1024)
def _has_lost_most(before: str, after: str) -> bool:
    then = _phrases(before)
    return len(then & _phrases(after)) < _MIN_SHARED * len(then)


def _share(first: set[int], second: set[int]) -> float:
    """Of the larger text; 0 if it is too little for a move."""
    fewer, more = sorted((len(first), len(second)))
    needed = _MIN_SHARED * max(more, 1)
    shared = len(first & second) if fewer >= needed else 0
    return shared / more if shared >= needed else 0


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
