"""Two aligned members as sections of rows, each row a pair of statements."""

from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from lockstep.core.config.features import Feature
from lockstep.core.config.section import as_tuple
from lockstep.siblings.align.alignment import Alignment, FunctionAlignment, Row
from lockstep.siblings.align.sequences import equal_pairs
from lockstep.siblings.features.symbols import Symbols, symbols_of
from lockstep.siblings.features.usage import extent
from lockstep.siblings.features.verdict import marks_of
from lockstep.source.calls import calls
from lockstep.source.families.units import Unit
from lockstep.source.lexer import Token
from lockstep.source.model import Function, Statement

State = Literal["same", "changed", "ours", "theirs"]


class DiffSide(NamedTuple):
    statement: Statement
    differing: frozenset[Token] = frozenset()
    """In a changed statement, the tokens that the other side lacks."""


class Line(NamedTuple):
    state: State
    ours: DiffSide | None
    theirs: DiffSide | None


class DiffSection(NamedTuple):
    """One function, or all that lies outside the functions."""

    title: str
    passages: list[list[Line]]
    """Differences with their context."""
    is_one_sided: bool


class MemberDiff(NamedTuple):
    a: Unit
    b: Unit
    sections: list[DiffSection]
    shared: int
    """How many statements are the same."""


def compare(
    alignment: Alignment, differs: tuple[str, ...], feature: Feature | None, context: int
) -> MemberDiff:
    """With a feature, only the differences in statements that have to do with it."""
    a, b = alignment.a, alignment.b
    wanted = _of_feature(feature, (a, b)) if feature else lambda _: True
    sections, shared = [], 0
    for title, lines, is_one_sided in _functions(alignment, symbols_of(differs)):
        shared += sum(line.state == "same" for line in lines)
        shown = [
            position
            for position, line in enumerate(lines)
            if line.state != "same" and any(side and wanted(side.statement) for side in line[1:])
        ]
        if shown:
            sections.append(DiffSection(title, _passages(lines, shown, context), is_one_sided))
    return MemberDiff(a, b, sections, shared)


def _functions(alignment: Alignment, differs: Symbols) -> Iterator[tuple[str, list[Line], bool]]:
    a, b = alignment.a, alignment.b
    for function in a.by_function:
        aligned = alignment.aligned(function)
        lines = [_line(row, aligned, differs) for row in aligned.rows()]
        partner = function and alignment.functions.get(function)
        yield _title(function, partner, a), lines, bool(function and not partner)
    for function in b.functions:
        if not alignment.function_origin(function):
            own = b.by_function.get(function, [])
            yield _title(function, None, b), [Line("theirs", None, DiffSide(s)) for s in own], True


def _title(function: Function | None, partner: Function | None, unit: Unit) -> str:
    if not function:
        return "outside functions"
    if not partner:
        return f"{function.name}, only in {unit.member.target}"
    return function.name if partner.name == function.name else f"{function.name} / {partner.name}"


def _line(row: Row, aligned: FunctionAlignment, differs: Symbols) -> Line:
    ours, theirs = row
    if not (ours and theirs):
        left, right = (DiffSide(statement) if statement else None for statement in row)
        return Line("ours" if ours else "theirs", left, right)
    if ours.parent and theirs.parent and _is_reindented(ours, theirs, aligned):
        return Line("changed", DiffSide(ours), DiffSide(theirs))
    if ours in aligned.equal:
        return Line("same", DiffSide(ours), DiffSide(theirs))
    a, b = _comparable(ours, differs), _comparable(theirs, differs)
    keys = aligned.renamed([t.text for t in a]), aligned.neutral([t.text for t in b])
    pairs = equal_pairs(*keys)
    own_a = frozenset(a) - {a[i] for i, _ in pairs}
    own_b = frozenset(b) - {b[j] for _, j in pairs}
    if not own_a and not own_b:
        return Line("same", DiffSide(ours), DiffSide(theirs))
    return Line("changed", DiffSide(ours, own_a), DiffSide(theirs, own_b))


def _is_reindented(ours: Statement, theirs: Statement, aligned: FunctionAlignment) -> bool:
    """Whether a Python statement stands in another of the blocks that both members have."""
    host = aligned.partners.get(ours.parent) if ours.parent else None
    is_shared = host is not None and theirs.parent in aligned.origins
    return ours.document.language.is_indented and is_shared and host is not theirs.parent


def _comparable(statement: Statement, differs: Symbols) -> list[Token]:
    """Without the arguments that always differ, and with keyword arguments in one order."""
    tokens = statement.spelled
    if not statement.document.language.has_keyword_arguments or statement.is_signature:
        return tokens
    named = [item for call in calls(statement) for item in call.arguments if item.keyword]
    keyword_of = {token: item.keyword or "" for item in named for token in item.tokens}
    # Their commas would stay behind as the arguments are put in order.
    commas = {a for a, b in pairwise(tokens) if a.text == "," and b in keyword_of}
    kept = (t for t in tokens if t not in commas and not differs.matches(keyword_of.get(t, "")))
    return sorted(kept, key=lambda token: keyword_of.get(token, ""))


def _of_feature(feature: Feature, units: tuple[Unit, Unit]) -> Callable[[Statement], bool]:
    passed = (
        [name for one in feature.calls.passes for name in as_tuple(one)] if feature.calls else []
    )
    marks, arguments = symbols_of(marks_of(feature)), symbols_of(tuple(passed))
    found: set[Statement] = set()
    for unit in units:
        document = unit.document
        for use in marks.find(document.masked_text):
            if statement := document.statement_at(use.start):
                found.update(extent(statement))
        own = {function.short_name for function in document.functions}
        for use in arguments.find(document.masked_text):
            statement = document.statement_at(use.start)
            if statement and any(call.name.text in own for call in calls(statement)):
                found.add(statement)
    return found.__contains__


def _passages(lines: list[Line], shown: list[int], context: int) -> list[list[Line]]:
    kept = set(shown)
    for position in shown:
        for step in (-1, 1):
            near = position + step
            while 0 <= near < len(lines) and abs(near - position) <= context:
                if lines[near].state != "same":
                    break
                kept.add(near)
                near += step
    runs = groupby(enumerate(sorted(kept)), key=lambda pair: pair[1] - pair[0])
    return [[lines[position] for _, position in run] for _, run in runs]
