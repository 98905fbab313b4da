"""Two siblings as rows of aligned statements, with what they share folded away."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from lockstep.core.facts import Facts
from lockstep.output.page.code import CodeLine, Span, coloured
from lockstep.output.page.pairs import Lack, ShownPair
from lockstep.output.views.diff_rows import DiffSide, Line, State, compare
from lockstep.siblings.align.alignment import Alignment
from lockstep.source.families.sets import Member
from lockstep.source.families.units import read_unit

_CONTEXT = 1
_SHORTEST_FOLD = 3
_UNPAIRED = 20
"""Of a function that only one sibling has, this many statements tell what it is for."""
_LONG_STATEMENT = 8
"""In lines. A longer one that has a partner keeps its ends and its differences."""


class AlignedRow(NamedTuple):
    state: State
    left: list[CodeLine]
    right: list[CodeLine]
    missing_left: list[str]
    missing_right: list[str]
    """The names of what that side is missing here."""


class RowRun(NamedTuple):
    is_folded: bool
    rows: list[AlignedRow]


class AlignedFunction(NamedTuple):
    title: str
    runs: list[RowRun]
    differences: int
    missing: Counter[str]
    left_out: int


class SideBySide(NamedTuple):
    functions: list[AlignedFunction]
    """Those that differ."""
    shared: int
    missing: Counter[str]
    """By name, how many statements are marked."""


def side_by_side(facts: Facts, pair: ShownPair) -> SideBySide:
    alignment = Alignment(read_unit(facts, pair.left), read_unit(facts, pair.right))
    differences = compare(alignment, pair.kernels.siblings.differs, None, context=sys.maxsize)
    functions = []
    for section in differences.sections:
        lines = [line for passage in section.passages for line in passage]
        rows = [_row(line, pair) for line in lines[: _UNPAIRED if section.is_one_sided else None]]
        missing = Counter(name for row in rows for name in (*row.missing_left, *row.missing_right))
        differing, left_out = sum(line.state != "same" for line in lines), len(lines) - len(rows)
        functions.append(AlignedFunction(section.title, _runs(rows), differing, missing, left_out))
    return SideBySide(functions, differences.shared, sum((f.missing for f in functions), Counter()))


def _row(line: Line, pair: ShownPair) -> AlignedRow:
    lacks = pair.lacks if line.state != "same" else ()
    heights = [side.statement.end_line - side.statement.line + 1 for side in line[1:] if side]
    shorten = len(heights) == 2 and max(heights) > _LONG_STATEMENT
    return AlignedRow(
        line.state,
        _lines(line.ours, pair.left, shorten),
        _lines(line.theirs, pair.right, shorten),
        _missing(line.theirs, line.ours, [lack for lack in lacks if lack.lacks == pair.left]),
        _missing(line.ours, line.theirs, [lack for lack in lacks if lack.lacks == pair.right]),
    )


def _missing(has: DiffSide | None, other: DiffSide | None, lacks: Sequence[Lack]) -> list[str]:
    if not has or not lacks:
        return []
    statement = has.statement
    own = statement.names - other.statement.names if other else statement.names

    def is_here(lack: Lack) -> bool:
        if hunk := lack.hunk:
            last = hunk.end_line or hunk.line
            return hunk.line <= statement.end_line and statement.line <= last
        return not own.isdisjoint(lack.symbols)

    return list(dict.fromkeys(lack.name for lack in lacks if is_here(lack)))


def _lines(side: DiffSide | None, member: Member, shorten: bool) -> list[CodeLine]:
    if not side:
        return []
    statement, document = side.statement, side.statement.document
    head = statement.function.header if statement.function else None
    outer = document.column_at(head.start) - 1 if head else 0
    before = document.text[document.line_starts[statement.line - 1] : statement.start]
    margin = before[outer : len(before) - len(before.lstrip())]
    span, marks = (statement.start, statement.end), list(_joined(side))
    rendered = coloured(document.text, span, member.path, marks, indent=outer)
    rendered[0] = " " * len(margin.expandtabs(4)) + rendered[0]
    lines = [CodeLine(number, html) for number, html in enumerate(rendered, statement.line)]
    if not shorten:
        return lines
    marked = {n for a, b in marks for n in range(document.line_at(a), document.line_at(b) + 1)}
    kept = {statement.line, statement.end_line, *(n + step for n in marked for step in (-1, 0, 1))}
    shown = []
    for is_kept, group in groupby(lines, key=lambda line: line.number in kept):
        run = list(group)
        shown += run if is_kept or len(run) < _SHORTEST_FOLD else [CodeLine(None, Markup())]
    return shown


def _joined(side: DiffSide) -> Iterator[Span]:
    """The spans of the differing tokens, of which neighbours make one."""
    for differs, run in groupby(side.statement.spelled, key=side.differing.__contains__):
        tokens = list(run)
        if differs:
            yield tokens[0].start, tokens[-1].end


def _runs(rows: list[AlignedRow]) -> list[RowRun]:
    differing = [position for position, row in enumerate(rows) if row.state != "same"]
    near = {position + step for position in differing for step in range(-_CONTEXT, _CONTEXT + 1)}
    runs = []
    for is_near, group in groupby(enumerate(rows), key=lambda entry: entry[0] in near):
        run = [row for _, row in group]
        runs.append(RowRun(not is_near and len(run) >= _SHORTEST_FOLD, run))
    return runs
