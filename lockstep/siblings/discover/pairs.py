"""The pairs of files that are worth comparing: a bounded number for each file, never all."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from posixpath import basename, dirname, join

from lockstep.core.groups import gathered
from lockstep.siblings.discover.name_relations import NameWords, Targets
from lockstep.siblings.discover.sketch import Sketch
from lockstep.siblings.discover.vocabulary import is_dtype

Pair = tuple[int, int]

_BANDS, _BAND_BYTES = 24, 3
_CONTENT_NEIGHBOURS, _NAME_NEIGHBOURS = 6, 24


def by_content(sketches: Sequence[Sketch]) -> set[Pair]:
    """Sketches that agree in a few bins running, as those of similar code nearly always do."""
    found: set[Pair] = set()
    for start in range(0, _BANDS * _BAND_BYTES, _BAND_BYTES):
        bands = (sketch.bins[start : start + _BAND_BYTES] for sketch in sketches)
        found.update(_sharing((b if any(b) else None for b in bands), _CONTENT_NEIGHBOURS))
    return found


def by_name(names: Sequence[NameWords], targets: Targets) -> set[Pair]:
    """Names that are equal but for their targets, their folders or their dtypes."""
    keys = (
        (targets.without(name.words) for name in names),
        (targets.without(name.last) for name in names),
        (frozenset(word for word in name.words if not is_dtype(word)) for name in names),
    )
    return {pair for key in keys for pair in _sharing(key, _NAME_NEIGHBOURS)}


def forks(paths: Sequence[str], links: dict[str, str]) -> Iterator[Pair]:
    """A real file among symlinks, and its namesake in the folder that most of them lead to."""
    destinations: dict[str, Counter[str]] = defaultdict(Counter)
    for link, real in links.items():
        destinations[dirname(link)][dirname(real)] += 1
    positions = {path: position for position, path in enumerate(paths)}
    for position, path in enumerate(paths):
        if dirname(path) in destinations:
            [(folder, _)] = destinations[dirname(path)].most_common(1)
            original = positions.get(join(folder, basename(path)), position)
            if original != position:
                yield original, position


def _sharing(keys: Iterable[Hashable], neighbours: int) -> Iterator[Pair]:
    """The positions that have one key. In a crowd, each meets only its nearest."""
    holders = gathered((key, position) for position, key in enumerate(keys) if key is not None)
    for group in holders.values():
        for distance in range(1, min(len(group), neighbours + 1)):
            yield from zip(group, group[distance:], strict=False)
