"""What two members shared before a change, even where they keep it in a different order."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from lockstep.core.groups import gathered
from lockstep.siblings.align.alignment import Alignment, FunctionAlignment, Key, all_names
from lockstep.siblings.align.sequences import equal_pairs
from lockstep.source.families.units import Unit
from lockstep.source.locals import local_names
from lockstep.source.model import Function, Statement

_MIN_MOVED_RUN = 3
_MIN_TOKENS = 6


class BaseAlignment(Alignment):
    def __init__(self, a: Unit, b: Unit) -> None:
        super().__init__(a, b, learn=all_names if a.is_copy else local_names)
        self._moved: dict[Function | None, dict[Statement, Statement]] = {}

    def partner(self, ours: Statement) -> Statement | None:
        return self._moved_in(ours.function).get(ours) or super().partner(ours)

    def is_shared(self, ours: Statement) -> bool:
        return super().is_shared(ours) or ours in self._moved_in(ours.function)

    def likeness(self, aligned: FunctionAlignment) -> float:
        """The share of a function's statements that its partner has too."""
        function = aligned.a[0].function if aligned.a else None
        shared = len(aligned.equal) + len(self._moved_in(function))
        return 2 * shared / max(len(aligned.a) + len(aligned.b), 1)

    def _moved_in(self, function: Function | None) -> dict[Statement, Statement]:
        if function not in self._moved:
            self._moved[function] = _moved(self.aligned(function))
        return self._moved[function]


def _moved(aligned: FunctionAlignment) -> dict[Statement, Statement]:
    runs = _moved_runs(aligned)
    taken = {*runs.values(), *(aligned.partners[ours] for ours in aligned.equal)}
    ours = _unique(
        (s for s in aligned.a if s not in aligned.equal and s not in runs), aligned.renamed
    )
    theirs = _unique((s for s in aligned.b if s not in taken), aligned.neutral)
    return runs | {statement: theirs[key] for key, statement in ours.items() if key in theirs}


def _unique(
    statements: Iterable[Statement], key_of: Callable[[Sequence[str]], Key]
) -> dict[Key, Statement]:
    """The statements that are long enough, and rare enough, to be known anywhere."""
    found = gathered((key_of(s.tokens), s) for s in statements if len(s.tokens) >= _MIN_TOKENS)
    return {key: same[0] for key, same in found.items() if len(same) == 1}


def _moved_runs(aligned: FunctionAlignment) -> dict[Statement, Statement]:
    ours = [s for s in aligned.a if s not in aligned.partners]
    theirs = [s for s in aligned.b if s not in aligned.origins]
    if min(len(ours), len(theirs)) < _MIN_MOVED_RUN:
        return {}
    pairs = equal_pairs(
        [aligned.renamed(s.tokens) for s in ours], [aligned.neutral(s.tokens) for s in theirs]
    )
    moved: dict[Statement, Statement] = {}
    numbered = enumerate((ours[i], theirs[j]) for i, j in pairs)
    for _, run in groupby(numbered, key=lambda n: (n[1][0].index - n[0], n[1][1].index - n[0])):
        found = dict(pair for _, pair in run)
        if sum(len(statement.tokens) > 3 for statement in found) >= _MIN_MOVED_RUN:
            moved |= found
    return moved
