"""What lines alone can say of whether a place is a copy that an edit was meant for."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import takewhile
from math import log1p
from posixpath import basename, dirname
from typing import NamedTuple

from lockstep.core.groups import grouped
from lockstep.siblings.changes.other_copies import Resemblance
from lockstep.siblings.search.hunks import EditedFile, Hunk
from lockstep.siblings.search.lookup import CONTEXT, Hit, Lookup, overlap
from lockstep.siblings.search.weights import BASE, WEIGHTS

_MIN_SHARE = 0.25
"""Of the lines around the hunk. No place with fewer was ever worth a finding."""
_MIN_SHARED = 2
_AS_ALIKE = 3
_DRIFT = 40
_MAX_RIVALS = 2
_RUN = 8
"""So many lines in step, through the edited place, are a copied block."""
_CLOSE_LINES, _CLOSE_SHARE, _SAME_SHARE = 6, 0.65, 0.9


class Candidate(NamedTuple):
    hit: Hit
    signals: dict[str, float]
    """By the names in `weights.py`."""
    resemblance: Resemblance

    @property
    def score(self) -> float:
        return self.resemblance.score


class Sorted(NamedTuple):
    lacking: list[Candidate]
    having: list[Hit]


def sort_hits(
    lookup: Lookup,
    hunks: Sequence[Hunk],
    edited: Mapping[str, EditedFile],
    is_sought: Callable[[Hunk], bool] = lambda hunk: True,
) -> Sorted:
    """`edited` has what the same change did to the indexed files."""
    lacking: dict[Hunk, list[Hit]] = defaultdict(list)
    along: dict[Hunk, list[Hit]] = defaultdict(list)
    having = []
    for hunk in filter(is_sought, hunks):
        for hit in lookup.hits(hunk, is_indexed=hunk.file is edited.get(hunk.file.path)):
            if hit.shared < (
                _MIN_SHARED
                if _has_all_old_lines(hit)
                else _MIN_SHARE * (len(hit.around) - len(hunk.old))
            ):
                continue
            if theirs := _edit_there(hit, edited.get(hit.path)):
                having.append(hit)
                along[hunk] += [hit] * _is_the_same_edit(hunk, theirs)
            elif _had_it_already(hit) or (not edited and _is_the_source(hit)):
                having.append(hit)
            else:
                lacking[hunk].append(hit)
    measure = _Measure(hunks, lacking, along)
    found = [measure.of(hit) for hits in lacking.values() for hit in hits]
    return Sorted(found, having)


def _edit_there(hit: Hit, file: EditedFile | None) -> Hunk | None:
    """With the same lines, or with as many of its own: either way someone has looked at it."""
    ours = hit.hunk
    there = (h for h in (file.hunks if file else ()) if h is not ours and overlap(h.old, hit.at))
    return next(
        (h for h in there if _gained(ours) <= set(h.added) or len(h.new) >= len(ours.new)), None
    )


def _is_the_same_edit(ours: Hunk, theirs: Hunk) -> bool:
    """Up to names, which leave the numbers of lines alone."""
    sizes = len(ours.old) == len(theirs.old) and len(ours.new) == len(theirs.new)
    return _gained(ours) <= set(theirs.added) or (sizes and bool(ours.old))


def _had_it_already(hit: Hit) -> bool:
    hunk, reach = hit.hunk, len(hit.hunk.new) + 1
    there = set(hit.lines.keys[max(hit.at.start - reach, 0) : hit.at.stop + reach])
    lost = set(hunk.removed).difference(hunk.added)
    return bool(gained := _gained(hunk)) and gained <= there and lost.isdisjoint(there)


def _is_the_source(hit: Hit) -> bool:
    """In a later tree than the base, the edited place itself may have been edited again."""
    reach = len(hit.hunk.new) + _AS_ALIKE
    there = hit.lines.keys[max(hit.at.start - reach, 0) : hit.at.stop + reach]
    return hit.path == hit.hunk.file.path and not _gained(hit.hunk).isdisjoint(there)


def _has_all_old_lines(hit: Hit) -> bool:
    return not hit.is_renamed and 0 < len(hit.hunk.old) == _run(hit.hunk.old, hit.pairs)


def _gained(hunk: Hunk) -> set[int]:
    return set(hunk.added).difference(hunk.removed)


class _Measure:
    def __init__(
        self, hunks: Sequence[Hunk], lacking: dict[Hunk, list[Hit]], along: dict[Hunk, list[Hit]]
    ) -> None:
        self._lacking, self._along, self._by_files = lacking, along, _by_files(lacking)
        self._added = Counter(key for hunk in hunks for key in _gained(hunk))
        self._removed = Counter(k for h in hunks for k in set(h.removed).difference(h.added))
        self._repeats = Counter(map(_content, hunks))
        self._files_alike = cache(self._compare_files)
        self._keys_of = lru_cache(maxsize=1)(lambda file: set(file.old.keys))
        self._lines = {hit.path: hit.lines for hits in lacking.values() for hit in hits}

    def of(self, hit: Hit) -> Candidate:
        hunk, old, pairs = hit.hunk, hit.hunk.old, hit.pairs
        ours, shared = hunk.file.path, hit.shared
        edited = sum(other.shared >= shared / 2 for other in self._along.get(hunk, ()))
        lacking = sum(other.shared >= shared - _AS_ALIKE for other in self._lacking[hunk])
        above = _run(range(old.start - 1, hit.around.start - 1, -1), pairs)
        below = _run(range(old.stop, hit.around.stop), pairs)
        share = shared / max(len(hit.around) - len(old), 1)
        # A short file is no less alike for the lines that it does not have.
        beyond = max(CONTEXT - old.start, 0) + max(old.stop + CONTEXT - len(hunk.file.old.keys), 0)
        signals = {
            "lines-shared": (shared + share * beyond) / 10,
            "share-of-lines": share,
            "longest-run": log1p(max(above, below)),
            "has-all-old-lines": bool(old) and _run(old, pairs) == len(old),
            "only-adds": not old,
            "only-removes": not hunk.new,
            "renamed": hit.is_renamed,
            "files-alike": self._files_alike(hunk.file, hit.path),
            "same-file": hit.path == ours,
            "same-folder": dirname(hit.path) == dirname(ours),
            "same-file-name": basename(hit.path) == basename(ours) and hit.path != ours,
            "copies-edited": log1p(edited),
            "copies-lacking": log1p(lacking),
            "hunks-lacking": log1p(_beside(hit, self._by_files)),
            "repeated": log1p(self._repeats[_content(hunk)] - 1),
            "moved-away": sum(key in self._added for key in hunk.removed) / max(len(old), 1),
            "moved-here": sum(key in self._removed for key in hunk.added) / max(len(hunk.new), 1),
        }
        score = BASE + sum(weight * signals[name] for name, weight in WEIGHTS.items())
        is_rare = _has_all_old_lines(hit) and hit.rivals <= _MAX_RIVALS
        block = hunk.block
        inside = [at in pairs for at in hit.around if at in block and at not in old]
        is_few = lacking <= _MAX_RIVALS
        least = _CLOSE_SHARE if is_few and not hit.is_renamed else _SAME_SHARE
        is_close = sum(inside) >= max(_CLOSE_LINES, least * len(inside))
        is_close &= is_few or not hit.is_renamed  # Shapes that many share are boilerplate.
        is_close |= (
            is_few and not hit.is_renamed and min(above, below) > 1 and above + below >= _RUN
        )
        others = sum(other.shared >= shared / 2 for other in self._lacking[hunk])
        return Candidate(hit, signals, Resemblance(score, edited, others, is_rare or is_close))

    def _compare_files(self, file: EditedFile, path: str) -> float:
        ours, theirs = self._keys_of(file), set(self._lines[path].keys)
        return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def _content(hunk: Hunk) -> tuple[int | None, ...]:
    return (*hunk.removed, None, *hunk.added)


def _run(positions: range, pairs: dict[int, int]) -> int:
    """For how many lines the two places keep in step."""
    if not positions or positions[0] not in pairs:
        return 0
    shift = pairs[positions[0]] - positions[0]
    return len(list(takewhile(lambda at: pairs.get(at) == at + shift, positions)))


def _by_files(hits: dict[Hunk, list[Hit]]) -> dict[tuple[str, str], list[Hit]]:
    every = (hit for of_hunk in hits.values() for hit in of_hunk)
    return grouped(every, lambda hit: (hit.hunk.file.path, hit.path))


def _beside(hit: Hit, by_files: dict[tuple[str, str], list[Hit]]) -> int:
    """How many other hunks land in the same copy, as far from this one as they are at home."""
    found = set()
    for other in by_files.get((hit.hunk.file.path, hit.path), ()):
        apart = other.hunk.old.start - hit.hunk.old.start
        if apart and abs(other.at.start - hit.at.start - apart) < _DRIFT + abs(apart) / 5:
            found.add(other.hunk)
    return len(found)
