"""Which of the places that look like a hunk's have its edit, and which lack it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lockstep.siblings.search.hunks import EditedFile, Hunk
from lockstep.siblings.search.lookup import Hit, Lookup, overlap

_MIN_SHARE = 0.25
"""Of the lines around the hunk. No place with fewer was ever worth a finding."""
_MIN_SHARED = 2
_SHIFT = 3


class Sorted(NamedTuple):
    lacking: dict[Hunk, list[Hit]]
    having: list[Hit]
    along: dict[Hunk, list[Hit]]
    """Of those that have it, the ones that got it in the same change."""


def sort_hits(lookup: Lookup, hunks: Iterable[Hunk], edited: Mapping[str, EditedFile]) -> Sorted:
    """`edited` has what the same change did to the indexed files."""
    found = Sorted(defaultdict(list), [], defaultdict(list))
    for hunk in hunks:
        for hit in lookup.hits(hunk, is_indexed=hunk.file is edited.get(hunk.file.path)):
            if hit.shared < _MIN_SHARED if hit.has_all_old_lines else hit.share < _MIN_SHARE:
                continue
            if theirs := _edit_there(hit, edited.get(hit.path)):
                found.having.append(hit)
                found.along[hunk] += [hit] * _is_the_same_edit(hunk, theirs)
            elif _had_it_already(hit) or (not edited and _is_the_source(hit)):
                found.having.append(hit)
            else:
                found.lacking[hunk].append(hit)
    return found


def _edit_there(hit: Hit, file: EditedFile | None) -> Hunk | None:
    """With the same lines, or with as many of its own: either way someone has looked at it."""
    ours, gained = hit.hunk, hit.hunk.gained

    def answers(theirs: Hunk) -> bool:
        if ours.old and not theirs.old:  # New lines beside the old ones leave those as they were.
            return bool(gained) and gained <= set(theirs.added)
        return gained <= set(theirs.added) or len(theirs.new) >= len(ours.new)

    there = (h for h in (file.hunks if file else ()) if overlap(h.old, hit.at) and h is not ours)
    return next(filter(answers, there), None)


def _is_the_same_edit(ours: Hunk, theirs: Hunk) -> bool:
    """Up to names, which leave the numbers of lines alone."""
    sizes = len(ours.old) == len(theirs.old) and len(ours.new) == len(theirs.new)
    return ours.gained <= set(theirs.added) or (sizes and bool(ours.old))


def _had_it_already(hit: Hit) -> bool:
    there, gained = _lines_near(hit, 1), hit.hunk.gained
    return bool(gained) and gained <= there and hit.hunk.lost.isdisjoint(there)


def _is_the_source(hit: Hit) -> bool:
    """In a later tree than the base, the edited place itself may have been edited again."""
    is_home = hit.path == hit.hunk.file.path
    return is_home and not hit.hunk.gained.isdisjoint(_lines_near(hit, _SHIFT))


def _lines_near(hit: Hit, slack: int) -> set[int]:
    reach = len(hit.hunk.new) + slack
    return set(hit.lines.keys[max(hit.at.start - reach, 0) : hit.at.stop + reach])
