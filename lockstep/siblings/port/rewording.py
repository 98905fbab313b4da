"""Carry the edit of one statement over to the sibling's version of that statement."""

import itertools

from lockstep.siblings.changes.edits import Edit
from lockstep.siblings.changes.token_edits import Projection, TokenEdit
from lockstep.siblings.port.plan import PortBlockedError, Replacement
from lockstep.siblings.port.transplant import (
    Transplanter,
    comments_start,
    ends_line,
    line_end,
    line_start,
    starts_line,
)
from lockstep.source.lexer import Token
from lockstep.source.model import Statement


def reword(
    edit: Edit,
    token_edits: tuple[TokenEdit, ...],
    theirs: Statement,
    projection: Projection,
    writer: Transplanter,
) -> list[Replacement]:
    """Token by token, so that the rest keeps the sibling's own names, layout and comments."""
    assert edit.old and edit.new
    if len(token_edits) == len(edit.token_edits) and _is_twin(edit.old, theirs, projection):
        text = writer.text(edit.new.start, edit.new.end).lstrip(" \t")
        return [Replacement(theirs.start, theirs.end, text)]
    return [
        _with_token_edits(edit, token_edit, theirs, projection, writer)
        for token_edit in token_edits
    ]


def carry_comments(edit: Edit, theirs: Statement, writer: Transplanter) -> list[Replacement]:
    """Comments that changed with the statement. A comment of the sibling's own stays."""
    assert edit.old and edit.new
    found, sides = [], (edit.old, edit.new, theirs)
    for span_of, is_clear in ((_lines_above, starts_line), (_rest_of_line, ends_line)):
        if not all(map(is_clear, sides)):
            continue
        spans = [span_of(side) for side in sides]
        was, now, there = (
            side.document.text[start:end].split()
            for side, (start, end) in zip(sides, spans, strict=True)
        )
        if now not in (was, there):
            start, end = spans[2]
            kept = there and there != was
            if not kept or span_of is _lines_above:
                found.append(Replacement(end if kept else start, end, writer.text(*spans[1])))
    return found


def _lines_above(statement: Statement) -> tuple[int, int]:
    return comments_start(statement), line_start(statement.document.text, statement.start)


def _rest_of_line(statement: Statement) -> tuple[int, int]:
    text = statement.document.text
    end = line_end(text, statement.end)
    return statement.end, end - (text[end - 1] == "\n")


def _is_twin(old: Statement, theirs: Statement, projection: Projection) -> bool:
    """Whether the two are the same token for token, with the same line breaks and comments."""
    if not len(projection.pairs) == len(old.spelled) == len(theirs.spelled):
        return False
    return _between_tokens(old) == _between_tokens(theirs)


def _between_tokens(statement: Statement) -> list[list[str]]:
    text, tokens = statement.document.text, statement.spelled
    between = (text[a.end : b.start] for a, b in itertools.pairwise(tokens))
    return [[line.strip() for line in gap.split("\n")] for gap in between]


def _with_token_edits(
    edit: Edit,
    token_edit: TokenEdit,
    theirs: Statement,
    projection: Projection,
    writer: Transplanter,
) -> Replacement:
    assert edit.new
    landed, tokens, new = projection.land(token_edit.old), theirs.spelled, edit.new.spelled
    if landed is None and (string := edit.in_string(token_edit, theirs, projection)):
        token = tokens[projection.facing[token_edit.old.start]]
        return Replacement(token.start, token.end, string)
    if landed is None:
        raise PortBlockedError("the statement is written differently there")
    if not token_edit.new:
        return _deletion(landed, tokens)
    start, end = new[token_edit.new.start].start, new[token_edit.new[-1]].end
    if landed:
        first, last = tokens[landed.start], tokens[landed[-1]]
        before = new[token_edit.new.start - 1].end if token_edit.new.start else start
        after = new[token_edit.new.stop].start if token_edit.new.stop < len(new) else end
        text = theirs.document.text
        # Two tokens that the source keeps apart must not run together.
        lead = " " * (before < start and not text[first.start - 1].isspace())
        tail = " " * (end < after and not text[last.end : last.end + 1].isspace())
        return Replacement(first.start, last.end, lead + _own_text(writer, start, end) + tail)
    if not (projection.is_certain(token_edit.old) or _goes_anywhere(edit, token_edit)):
        raise PortBlockedError("the statement has other arguments at that place")
    return _insertion(edit, token_edit, landed.start, theirs, writer)


def _insertion(
    edit: Edit, token_edit: TokenEdit, at: int, theirs: Statement, writer: Transplanter
) -> Replacement:
    assert edit.new
    new, tokens = edit.new.spelled, theirs.spelled
    first, last, stop = token_edit.new.start, new[token_edit.new[-1]], token_edit.new.stop
    if not (first and at):
        end = new[stop].start if stop < len(new) else last.end
        return Replacement(
            tokens[at].start, tokens[at].start, _own_text(writer, new[first].start, end)
        )
    previous, text = tokens[at - 1], theirs.document.text
    source = edit.new.document
    is_item = new[first].text == "," and at < len(tokens) and first + 1 < stop
    if is_item and (item := _on_its_own_line(edit, token_edit, theirs, at, writer)):
        return item
    gap = source.code[new[first - 1].end : new[first].start]
    lead = gap and " "
    if (
        "\n" in gap
        and "\n" in theirs.code
        and not theirs.document.code[previous.end : line_end(text, previous.end)].strip()
    ):
        start = line_start(source.text, new[first].start)
        end = line_end(text, previous.end) - 1
        return Replacement(end, end, "\n" + writer.text(start, last.end))
    tail = " " * (
        stop < len(new)
        and last.end < new[stop].start
        and not text[previous.end : previous.end + 1].isspace()
    )
    return Replacement(
        previous.end, previous.end, lead + _own_text(writer, new[first].start, last.end) + tail
    )


def _on_its_own_line(
    edit: Edit, token_edit: TokenEdit, theirs: Statement, at: int, writer: Transplanter
) -> Replacement | None:
    """In a list with one item to a line, each ending in a comma, a new item gets a line too."""
    assert edit.new
    new, document, previous = edit.new.spelled, theirs.document, theirs.spelled[at - 1]
    end = line_end(document.text, previous.end)
    if document.code[previous.end : end].strip() != ",":
        return None
    source, first, last = edit.new.document, new[token_edit.new.start + 1], new[token_edit.new[-1]]
    start, stop = line_start(source.text, first.start), line_end(source.text, last.end)
    if not source.code[start : first.start].strip() and source.code[last.end : stop].strip() == ",":
        while not source.code[(above := line_start(source.text, start - 1)) : start].strip():
            start = above
        return Replacement(end, end, writer.text(start, stop))
    margin = document.text[line_start(document.text, previous.start) :]
    margin = margin[: len(margin) - len(margin.lstrip())]
    return Replacement(end, end, f"{margin}{_own_text(writer, first.start, last.end)},\n")


def _deletion(landed: range, tokens: list[Token]) -> Replacement:
    if landed.start and tokens[landed[-1]].text != ",":
        return Replacement(tokens[landed.start - 1].end, tokens[landed[-1]].end, "")
    end = tokens[landed.stop].start if landed.stop < len(tokens) else tokens[landed[-1]].end
    return Replacement(tokens[landed.start].start, end, "")


def _own_text(writer: Transplanter, start: int, end: int) -> str:
    return writer.text(start, end).lstrip(" \t")


def _goes_anywhere(edit: Edit, token_edit: TokenEdit) -> bool:
    """A keyword argument, or one more at the end of a list."""
    ends_list = edit.new_words[token_edit.new.stop : token_edit.new.stop + 1] == [")"]
    return edit.is_keyword(token_edit) or (
        ends_list and edit.new_words[token_edit.new.start] == ","
    )
