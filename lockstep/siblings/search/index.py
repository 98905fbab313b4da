"""The lines of a whole tree, and where given ones stand in it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import compress, count
from typing import Literal
from zlib import crc32

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.siblings.discover.scope import says_generated
from lockstep.siblings.search.lines import Lines, Packed, lines_of, unpacked

Places = Mapping[int, list[tuple[str, int]]]
"""For each key, its files and its positions among their lines."""

_FILES_PER_BATCH = 64


class Index:
    def __init__(self, files: dict[str, Lines]) -> None:
        self.files = files

    def places(self, kind: Literal["keys", "shapes"], wanted: set[int]) -> Places:
        """One pass over the tree, however many are wanted."""
        found = defaultdict(list)
        for path, lines in self.files.items():
            keys = getattr(lines, kind)
            if wanted.isdisjoint(keys):  # Twice as fast, and true of most files.
                continue
            for position in compress(count(), map(wanted.__contains__, keys)):
                found[keys[position]].append((path, position))
        return found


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
