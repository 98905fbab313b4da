"""Find the place in a sibling for statements that a change added."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from lockstep.siblings.changes.edits import Edit, Revision
from lockstep.source.model import Statement


class Insertion(NamedTuple):
    """Between two of the sibling's statements. With neither, the sibling has no such place."""

    after: Statement | None = None
    before: Statement | None = None
    firm: bool = False
    """Whether a neighbour is the same in both members, not merely similar."""


class Placer:
    def __init__(
        self,
        source: Revision,
        sibling: Revision,
        in_sibling: Callable[[Statement], Statement | None],
        is_firm: Callable[[Statement | None], bool],
        additions: list[Edit],
    ) -> None:
        self._source, self._sibling = source, sibling
        self._in_sibling, self._is_firm = in_sibling, is_firm
        self._additions = {edit.statement: edit for edit in additions}

    def runs(self) -> Iterator[list[Edit]]:
        """Additions that go in together, at one place."""
        run: list[Edit] = []
        for statement, edit in self._additions.items():
            last = run[-1].statement if run else None
            if last and not self._continues(last, statement):
                yield run
                run = []
            run.append(edit)
        if run:
            yield run

    def place(self, run: list[Edit]) -> Insertion:
        first, host = run[0].statement, self._host(run[0].statement)
        previous, following = self._neighbour(first, -1), self._neighbour(run[-1].statement, 1)
        after = previous and self._end_of(previous, host)
        before = following and self._in_sibling(following)
        if not (after or before) and previous and previous.kind == "close" and previous.opener:
            # The sibling's block has no braces, so it ends with its last statement.
            previous = previous.opener
            header = self._in_sibling(previous)
            after = header and header.block_end
        theirs = self._sibling.after.statements
        if self._source.after.is_whole and theirs:
            before = before or (None if previous else theirs[0])
            after = after or (None if following or host else theirs[-1])
        if not (after or before) and self._source.is_of_whole_function(run[0]):
            after = self._earlier_in_block(first, host)
        firm = [self._is_firm(previous), self._is_firm(following)]
        # The end of a block is followed by code that says nothing about what the block holds.
        firm[1] &= following is not None and (following.parent is host or firm[0])
        around = [s for s in (host, first.branch) if s and self._source.after.holds(s)]
        inside = all(self._in_sibling(s) or s in self._additions for s in around)
        return Insertion(after, before, any(firm)) if inside or all(firm) else Insertion()

    def _continues(self, last: Statement, added: Statement) -> bool:
        """Braces carry a run out of a block with them; indentation does not."""
        has_braces = not added.document.language.is_indented
        same_block = has_braces or self._host(last) is self._host(added)
        return last.index + 1 == added.index and same_block

    def _host(self, added: Statement) -> Statement | None:
        return next((s for s in added.ancestors() if s not in self._additions), None)

    def _neighbour(self, added: Statement, step: int) -> Statement | None:
        found = added.neighbour(step)
        while found and found in self._additions:
            found = found.neighbour(step)
        return found if found and self._source.after.holds(found) else None

    def _end_of(self, previous: Statement, host: Statement | None) -> Statement | None:
        """Where the sibling is done with `previous`, and with the blocks that end with it."""
        if previous.kind != "close" and previous is not host:
            ended = next((s for s in previous.ancestors() if s.parent is host), None)
            if ended and ended not in self._additions:
                theirs = self._in_sibling(ended)
                return theirs and theirs.block_end
        return self._in_sibling(previous)

    def _earlier_in_block(self, added: Statement, host: Statement | None) -> Statement | None:
        for statement in reversed(added.document.statements[: added.index]):
            if statement.parent is host and (theirs := self._in_sibling(statement)):
                return theirs.block_end
        return None
