"""What lines and names can say of whether a place is a copy that an edit was meant for."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import log, log1p
from posixpath import dirname
from typing import NamedTuple

from lockstep.siblings.changes.other_copies import Resemblance
from lockstep.siblings.search.blocks import Blocks, starts_block
from lockstep.siblings.search.hunks import Hunk
from lockstep.siblings.search.lookup import CONTEXT, Hit
from lockstep.siblings.search.sorting import Sorted
from lockstep.siblings.search.weights import BASE, WEIGHTS

_AS_ALIKE = 3
_ENOUGH_SHARE = 0.55
"""Up to here the share tells a copy from a chance match. Beyond, it says little more."""
_MAX_RIVALS = 2
_RUN = 8
"""So many lines in step, through the edited place, are a copied block."""
_CLOSE_LINES, _CLOSE_SHARE, _SAME_SHARE = 6, 0.65, 0.9
_IMPORT = re.compile(r"\s*(?:#\s*include|import |from \S+ import|using )")

Signals = dict[str, float]
"""By the names in `weights.py`."""


class Candidate(NamedTuple):
    hit: Hit
    signals: Signals
    resemblance: Resemblance

    @property
    def score(self) -> float:
        return self.resemblance.score


class Scorer:
    """No signal falls with an edit in another hunk, so one cannot hide a copy."""

    def __init__(self, hunks: Sequence[Hunk], found: Sorted, text_of: Callable[[str], str]) -> None:
        self._hunks, self._found, self._text_of = hunks, found, text_of
        self._copies: dict[str, Blocks] = {}

    def candidates(self, hunk: Hunk, least: float) -> Iterator[Candidate]:
        """A copy's names only ever count against it, so one below `least` is not read."""
        hits, along = self._found.lacking[hunk], self._found.along.get(hunk, ())
        of_edit = self._of_edit(hunk) | {"copies-edited": log1p(len(along))}
        for hit in hits:
            signals = of_edit | _of_place(hit)
            rivals = sum(other.shared >= hit.shared - _AS_ALIKE for other in hits)
            is_distinctive = _is_distinctive(hit, rivals)
            edited, lacking = (sum(2 * h.shared >= hit.shared for h in of) for of in (along, hits))
            known = Resemblance(_score(signals), edited, lacking, is_distinctive)
            unread = Candidate(hit, signals, known)
            yield self.with_names(unread) if is_distinctive or known.score >= least else unread

    def with_names(self, candidate: Candidate) -> Candidate:
        """For one that `candidates` may have left unread."""
        signals = candidate.signals | self._of_names(candidate.hit)
        known = candidate.resemblance._replace(score=_score(signals))
        return Candidate(candidate.hit, signals, known)

    @cached_property
    def _spread(self) -> Counter[str]:
        """How many functions each name comes into."""
        arrivals = {(name, hunk.block) for hunk in self._hunks for name in hunk.names.fresh}
        return Counter(name for name, _ in arrivals)

    def _of_edit(self, hunk: Hunk) -> Signals:
        old, new = hunk.file.old_blocks.lines(hunk.old), hunk.file.new_blocks.lines(hunk.new)
        spread = max((self._spread[name] for name in hunk.names.fresh), default=1)
        return {
            "only-adds": not old,
            "only-removes": not new,
            "only-imports": all(map(_IMPORT.match, old + new)),
            "new-function": starts_block(new) and not starts_block(old),
            "new-name-elsewhere": log(spread),
        }

    def _of_names(self, hit: Hit) -> Signals:
        if hit.path not in self._copies:
            self._copies[hit.path] = Blocks(hit.path, self._text_of(hit.path), hit.lines)
        names, theirs = hit.hunk.names, self._copies[hit.path].around(hit.at)
        lacking = names.gained - names.fresh - theirs.names
        return {
            "lacks-locals": 0 if hit.is_renamed else log1p(len(lacking)),
            "had-new-names": len(names.fresh & theirs.names) / max(len(names.fresh), 1),
            "names-the-source": not names.words.isdisjoint(hit.hunk.block.title - theirs.title),
        }


def _of_place(hit: Hit) -> Signals:
    old, file = hit.hunk.old, hit.hunk.file
    # A short file is no less alike for the lines that it does not have.
    beyond = max(CONTEXT - old.start, 0) + max(old.stop + CONTEXT - len(file.old.keys), 0)
    return {
        "lines-shared": (hit.shared + hit.share * beyond) / 10,
        "share-of-lines": min(hit.share, _ENOUGH_SHARE),
        "longest-run": log1p(max(_runs(hit))),
        "has-all-old-lines": hit.has_all_old_lines,
        "renamed": hit.is_renamed,
        "common-line": log1p(hit.rivals),
        "same-folder": dirname(hit.path) == dirname(file.path),
    }


def _score(signals: Signals) -> float:
    return BASE + sum(WEIGHTS[name] * value for name, value in signals.items())


def _runs(hit: Hit) -> tuple[int, int]:
    """The lines in step, above the hunk and below."""
    old, around = hit.hunk.old, hit.around
    above = range(old.start - 1, around.start - 1, -1)
    return hit.run(above), hit.run(range(old.stop, around.stop))


def _is_distinctive(hit: Hit, rivals: int) -> bool:
    """`rivals` is how many places that lack the edit are about as alike, this one included."""
    if hit.has_all_old_lines and hit.rivals <= _MAX_RIVALS:
        return True
    body, is_few = hit.hunk.block.span[1:], rivals <= _MAX_RIVALS
    inside = [at in hit.pairs for at in hit.around if at in body and at not in hit.hunk.old]
    least = _CLOSE_SHARE if is_few and not hit.is_renamed else _SAME_SHARE
    is_close = sum(inside) >= max(_CLOSE_LINES, least * len(inside))
    if hit.is_renamed:
        return is_close and is_few  # Shapes that many share are boilerplate.
    return is_close or (is_few and min(runs := _runs(hit)) > 1 and sum(runs) >= _RUN)
