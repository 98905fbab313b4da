"""Read a sibling again with a port in it, and know each old statement in the result."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from lockstep.core.errors import UnreadableError
from lockstep.siblings.port.damage import is_valid
from lockstep.siblings.port.plan import PortBlockedError, Replacement, in_order, rewritten
from lockstep.source.families.units import Unit
from lockstep.source.languages import language_of
from lockstep.source.model import Document, Function, Statement
from lockstep.source.pieces import TooDeepError
from lockstep.source.reader import parse_document, parse_excerpt


class Reread:
    """The bodies of the functions that the port leaves alone are cut out, so it is quick."""

    def __init__(
        self, unit: Unit, replacements: Sequence[Replacement], needs: Callable[[Function], bool]
    ) -> None:
        """`needs` says which other functions to keep."""
        self.old = old = unit.document
        cuts = [] if is_in_string(unit) else list(_cuts(old, replacements, needs))
        self._edits = in_order([*replacements, *cuts])
        self._ends = [edit.end for edit in self._edits]
        self._shifts = [0, *accumulate(len(e.text) - (e.end - e.start) for e in self._edits)]
        try:
            new = _read(rewritten(old.text, self._edits), unit)
        except (TooDeepError, UnreadableError):
            new = None
        if not new or not is_valid(new):
            raise PortBlockedError("the result would not parse")
        self.new = new
        self.statements = list(_outside(old.statements, cuts))
        """The old statements that were read again. Closing braces are mere punctuation."""

    def found(self, old: Statement) -> Statement | None:
        """The statement of the result that holds the start of an old one."""
        passed = bisect_right(self._ends, old.start)
        cut = self._edits[passed].start if passed < len(self._edits) else old.start
        at = min(old.start, cut) + self._shifts[passed]
        following = self._from(at)
        return following[0] if following else None

    def written(self, replacement: Replacement) -> list[Statement]:
        """The statements that start in its text."""
        position = next(at for at, edit in enumerate(self._edits) if edit[2:] == replacement[2:])
        start = self._edits[position].start + self._shifts[position]
        inside = range(start, start + len(replacement.text))
        return [s for s in self._from(start) if s.start in inside and s.kind != "close"]

    def _from(self, offset: int) -> list[Statement]:
        statements = self.new.statements
        return statements[bisect_right(statements, offset, key=lambda s: s.end) :]


def is_in_string(unit: Unit) -> bool:
    """Whether its code stands in the strings of a file in another language."""
    return unit.document.language is not language_of(unit.member.path, unit.document.text)


def _read(text: str, unit: Unit) -> Document | None:
    if not is_in_string(unit):
        return parse_excerpt(text, unit.document.language)
    from lockstep.source.embedded import parse_embedded

    path = unit.member.path
    return parse_embedded(text, path) if is_valid(parse_document(text, path)) else None


def _cuts(
    old: Document, replacements: Sequence[Replacement], needs: Callable[[Function], bool]
) -> Iterator[Replacement]:
    for function in old.functions:
        header, last = function.header, function.header.block_end
        if (header.parent and header.parent.function) or last is header or needs(function):
            continue
        if any(header.start < r.end and r.start <= _end_of(last) for r in replacements):
            continue
        if old.language.is_indented:
            yield Replacement(header.end, last.end, ' ""')
        elif last.opener is header and last.branch is header.branch:
            yield Replacement(header.end, last.start, "")


def _end_of(last: Statement) -> int:
    """Without a closing brace, text up to the next statement can still join a block."""
    if last.kind == "close":
        return last.start
    following = last.neighbour(1)
    return following.start if following else len(last.document.text)


def _outside(statements: list[Statement], cuts: list[Replacement]) -> Iterator[Statement]:
    position = 0
    for start, end in [*(cut[:2] for cut in cuts), (float("inf"), 0)]:
        stop = bisect_left(statements, start, key=lambda statement: statement.start)
        yield from (s for s in statements[position:stop] if s.kind != "close")
        position = bisect_left(statements, end, key=lambda statement: statement.start)
