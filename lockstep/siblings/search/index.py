"""The lines of a whole tree, and where given ones stand in it."""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate, compress, count
from typing import Literal
from zlib import crc32

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.siblings.discover.scope import says_generated
from lockstep.siblings.search.lines import Lines, Packed, lines_of, unpacked

Places = Mapping[int, list[tuple[str, int]]]
"""For each key, its files and its positions among their lines."""

_FILES_PER_BATCH = 64
_MAX_SOUGHT_SINGLY = 24
"""Finding one key among bytes takes about a thirtieth of the time of looking at every key."""


class Index:
    def __init__(self, files: dict[str, Lines]) -> None:
        self.files = files

    def places(self, kind: Literal["keys", "shapes"], wanted: set[int]) -> Places:
        paths, parts = list(self.files), [getattr(lines, kind) for lines in self.files.values()]
        starts = [0, *accumulate(map(len, parts))]
        found = defaultdict(list)
        keys = memoryview(packed := b"".join(parts)).cast("I")
        positions: Iterable[int] = compress(count(), map(wanted.__contains__, keys))
        if len(wanted) <= _MAX_SOUGHT_SINGLY:
            positions = (position for key in wanted for position in _positions(key, packed))
        for position in positions:
            file = bisect_right(starts, position) - 1
            found[keys[position]].append((paths[file], position - starts[file]))
        return found


def _positions(key: int, packed: bytes) -> Iterator[int]:
    sought, at = array("I", [key]).tobytes(), -1
    while (at := packed.find(sought, at + 1)) >= 0:
        if at % len(sought) == 0:
            yield at // len(sought)


def read_index(facts: Facts, paths: Iterable[str], is_handwritten: Callable[[str], bool]) -> Index:
    """Cached in batches. A file's batch follows from its path, so an edit redoes just one."""
    paths = sorted(paths)
    number = 1 << (len(paths) // _FILES_PER_BATCH).bit_length()
    batches = defaultdict(list)
    for path in paths:
        batches[crc32(ascii(path).encode()) % number].append(path)
    asked = [tuple(batch) for batch in batches.values()]
    read = {
        path: unpacked(packed)
        for batch, answers in zip(asked, facts.cached_each(_batch, asked), strict=True)
        for path, (packed, is_generated) in zip(batch, answers, strict=True)
        if not is_generated or is_handwritten(path)
    }
    return Index({path: read[path] for path in paths if path in read})


def _batch(facts: Facts, paths: tuple[str, ...]) -> list[tuple[Packed, bool]]:
    texts = [_text(facts, path) for path in paths]
    return [
        (lines_of(text, path).packed(), says_generated(text))
        for path, text in zip(paths, texts, strict=True)
    ]


def _text(facts: Facts, path: str) -> str:
    try:
        return facts.text(path)
    except UnreadableError:
        return ""  # It is named when it is edited.
