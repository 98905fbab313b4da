"""The lines of a whole tree, and where given ones stand in it."""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, compress, count
from typing import Literal, NamedTuple
from zlib import crc32

from lockstep.core.facts import Facts
from lockstep.core.groups import grouped
from lockstep.siblings.discover.scope import says_generated
from lockstep.siblings.search.lines import Lines, lines_of

Places = Mapping[int, list[tuple[str, int]]]
"""For each key, its files and its positions among their lines."""

_FILES_PER_BATCH = 64
_MAX_SOUGHT_SINGLY = 24
"""Finding one key among bytes takes about a thirtieth of the time of looking at every key."""


class Batch(NamedTuple):
    """The lines of some files, end to end: a search then neither joins nor cuts them."""

    paths: Sequence[str]
    starts: list[int]
    """Of each file, and of the end."""
    numbers: bytes
    keys: bytes
    shapes: bytes


def batch_of(files: dict[str, Lines]) -> Batch:
    starts = [0, *accumulate(len(lines.keys) for lines in files.values())]
    parts = (
        b"".join(array("I", each) for each in part) for part in zip(*files.values(), strict=True)
    )
    return Batch(list(files), starts, *parts)


class Index:
    def __init__(self, batches: Sequence[Batch], left_out: Container[str] = ()) -> None:
        self._batches = batches
        self._homes = {
            path: (batch, at)
            for batch in batches
            for at, path in enumerate(batch.paths)
            if path not in left_out
        }
        self.paths = self._homes.keys()
        self.lines = cache(self._lines)

    def places(self, kind: Literal["keys", "shapes"], wanted: set[int]) -> Places:
        found = defaultdict(list)
        for batch in self._batches:
            keys = memoryview(packed := getattr(batch, kind)).cast("I")
            positions: Iterable[int] = compress(count(), map(wanted.__contains__, keys))
            if len(wanted) <= _MAX_SOUGHT_SINGLY:
                positions = [position for key in wanted for position in _positions(key, packed)]
            for position in positions:
                file = bisect_right(batch.starts, position) - 1
                if (path := batch.paths[file]) in self._homes:
                    found[keys[position]].append((path, position - batch.starts[file]))
        return {key: sorted(places) for key, places in found.items()}

    def _lines(self, path: str) -> Lines:
        batch, at = self._homes[path]
        start, stop = batch.starts[at : at + 2]
        parts = batch.numbers, batch.keys, batch.shapes
        return Lines(*(memoryview(part).cast("I")[start:stop] for part in parts))


def _positions(key: int, packed: bytes) -> Iterator[int]:
    sought, at = array("I", [key]).tobytes(), -1
    while (at := packed.find(sought, at + 1)) >= 0:
        if at % len(sought) == 0:
            yield at // len(sought)


def read_index(facts: Facts, paths: Iterable[str], is_handwritten: Callable[[str], bool]) -> Index:
    """Cached in batches. A file's batch follows from its path, so an edit redoes just one."""
    paths = sorted(paths)
    number = 1 << (len(paths) // _FILES_PER_BATCH).bit_length()
    batches = grouped(paths, lambda path: crc32(ascii(path).encode()) % number)
    read = facts.cached_each(_batch, [tuple(batch) for batch in batches.values()])
    generated = {path for _, found in read for path in found if not is_handwritten(path)}
    return Index([batch for batch, _ in read], generated)


def _batch(facts: Facts, paths: tuple[str, ...]) -> tuple[Batch, list[str]]:
    """With those that say that they are generated."""
    # A file that cannot be read is named when it is edited.
    texts = {path: facts.text_if_any(path) for path in paths}
    batch = batch_of({path: lines_of(text, path) for path, text in texts.items()})
    return batch, [path for path, text in texts.items() if says_generated(text)]
