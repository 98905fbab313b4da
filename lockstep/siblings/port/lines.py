"""Add, remove and re-indent whole statements in a sibling."""

from collections.abc import Container

from lockstep.siblings.port.plan import Replacement
from lockstep.siblings.port.transplant import (
    Transplanter,
    comments_start,
    continues_string,
    ends_line,
    line_end,
    line_spans,
    line_start,
    margin_at,
    starts_line,
)
from lockstep.source.model import Document, Statement


def insertion(
    run: list[Statement],
    anchor: Statement,
    writer: Transplanter,
    kept: tuple[list[str], list[str]],
    *,
    after: bool,
) -> Replacement:
    """`kept` is the blank and comment lines that were above and below the place before."""
    source, first, last = run[0].document, run[0], run[-1]
    above, below = first.neighbour(-1), last.neighbour(1)
    is_in_macro = source.code[: line_start(source.text, first.start)].endswith("\\\n")
    has_room = ends_line(anchor) if after else starts_line(anchor)
    if is_in_macro or not (starts_line(first) and ends_line(last) and has_room):
        if after and above:
            return Replacement(anchor.end, anchor.end, writer.text(above.end, last.end))
        text = writer.text(first.start, below.start if below else last.end).lstrip(" \t")
        return Replacement(anchor.start, anchor.start, text)
    lead, trail = gap_above(first), gap_below(last)
    old_lead = _common(_stripped(source, lead), kept[0])
    spare = kept[1][old_lead:] if kept[0] is kept[1] else kept[1]
    old_trail = _common(_stripped(source, trail)[::-1], spare[::-1])
    start = lead[old_lead][0] if old_lead < len(lead) else line_start(source.text, first.start)
    end = trail[-old_trail - 1][1] if old_trail < len(trail) else line_end(source.text, last.end)
    text = writer.text(start, end)
    at = _point(
        anchor, _stripped(source, lead)[:old_lead], spare[len(spare) - old_trail :], after=after
    )
    if at and anchor.document.text[at - 1] != "\n":
        return Replacement(at, at, "\n" + text.removesuffix("\n"))
    return Replacement(at, at, text if text.endswith("\n") else text + "\n")


def removal(
    theirs: Statement, removed: Container[Statement], gone: set[str], *, drops_blank: bool
) -> Replacement:
    """`gone` is the comment lines that the source lost."""
    document, first, last = theirs.document, theirs, theirs
    while not starts_line(first) and (above := first.neighbour(-1)) and above in removed:
        first = above
    while not ends_line(last) and (below := last.neighbour(1)) and below in removed:
        last = below
    if not (starts_line(first) and ends_line(last)):
        above, below = theirs.neighbour(-1), theirs.neighbour(1)
        is_last = not starts_line(theirs) or not below or below.line != theirs.end_line
        if above and is_last and not document.text[above.end : theirs.start].strip(" \t\n\\"):
            return Replacement(above.end, theirs.end, "")
        rest = document.text[theirs.end : line_end(document.text, theirs.end)]
        return Replacement(theirs.start, theirs.end + len(rest) - len(rest.lstrip(" \t")), "")
    start, end = line_start(document.text, first.start), line_end(document.text, last.end)
    comments = line_spans(document.text, comments_start(first), start)
    if comments and gone.issuperset(_stripped(document, comments)):
        start = comments[0][0]
    if drops_blank:
        end += len(document.text[end:]) - len(document.text[end:].lstrip("\n"))
    return Replacement(start, end, "")


def reindentation(first: Statement, last: Statement, margin: str) -> list[Replacement]:
    """Shift statements and their comments together, so that the first stands at `margin`."""
    document, found = first.document, []
    old = margin_at(document.text, first.start)
    for start, end in line_spans(document.text, comments_start(first), last.end):
        line = document.text[start:end]
        is_fixed = (line[0] == "#" and document.language.has_preprocessor) or continues_string(
            document, start
        )
        if line.strip() and line.startswith(old) and not is_fixed:
            found.append(Replacement(start, start + len(old), margin))
    return found


def gap_above(statement: Statement) -> list[tuple[int, int]]:
    """The lines between it and the statement before."""
    text, above = statement.document.text, statement.neighbour(-1)
    start = line_end(text, above.end) if above else 0
    return line_spans(text, start, line_start(text, statement.start))


def gap_below(statement: Statement) -> list[tuple[int, int]]:
    text, below = statement.document.text, statement.neighbour(1)
    end = line_start(text, below.start) if below else len(text)
    return line_spans(text, line_end(text, statement.end), end)


def trivia(statement: Statement, *, above: bool) -> list[str]:
    return _stripped(statement.document, (gap_above if above else gap_below)(statement))


def _point(anchor: Statement, lead: list[str], trail: list[str], *, after: bool) -> int:
    """Beside the anchor, skipping the blank and comment lines that the source has too."""
    document = anchor.document
    gap = gap_below(anchor) if after else gap_above(anchor)
    lines = _stripped(document, gap)
    edge = line_end(document.text, anchor.end) if after else line_start(document.text, anchor.start)
    if after:
        passed = _common(lines, lead)
        if passed < len(lead) and not trail:
            passed = len(lines)  # Past the sibling's own wording of a docstring or a comment.
        return gap[passed - 1][1] if passed else edge
    passed = _common(lines[::-1], trail[::-1])
    if passed:
        return min(gap[-passed][0], comments_start(anchor))
    return edge if lead else comments_start(anchor)


def _stripped(document: Document, spans: list[tuple[int, int]]) -> list[str]:
    return [document.text[start:end].strip() for start, end in spans]


def _common(first: list[str], second: list[str]) -> int:
    differing = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))
