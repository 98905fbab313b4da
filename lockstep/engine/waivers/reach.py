"""Which code a comment covers."""

from bisect import bisect_left
from functools import lru_cache

from msgspec.structs import replace

from lockstep.engine.waivers.model import CoveredCode
from lockstep.source import brackets
from lockstep.source.lexer import Token, tokens
from lockstep.source.model import Document, Statement


def reach_of(document: Document, comment: Token) -> CoveredCode:
    before = document.statement_at(comment.start)
    after = before.neighbour(1) if before else next(iter(document.statements), None)
    margin = document.code[_line_start(document, comment.start) : comment.start]
    trails = bool(margin.strip())
    if before and comment.start < before.end:
        return _inside(before, comment, trails=trails)
    if before and trails and before.end_line == document.line_at(comment.start):
        return _of_line(document, before.end_line)
    if after and not _ends_block(before, after, column=len(margin)):
        reach = _whole([after])
    else:
        reach = _gap(document, before, comment)
    return replace(reach, heads_file=before is None)


def reach_of_run(document: Document, begin: Token, end: Token) -> CoveredCode:
    """All that lies between two comments, with the lines that they trail."""
    start = _line_start(document, begin.start)
    first = bisect_left(document.statements, start + 1, key=lambda statement: statement.end)
    last = bisect_left(document.statements, end.start, key=lambda statement: statement.start)
    if first >= last:
        return _gap(document, document.statement_at(begin.start), begin)
    statement = document.statements[first]
    lines = (document.line_at(begin.start), document.line_at(end.start))
    offsets = (max(start, statement.start), end.start)
    return CoveredCode(*lines, *offsets, _outer_line(statement), statement.symbol)


def _line_start(document: Document, offset: int) -> int:
    return document.line_starts[document.line_at(offset) - 1]


def _ends_block(before: Statement | None, after: Statement, column: int) -> bool:
    document = after.document
    if not document.language.is_indented:
        return after.opener is not None
    is_deeper = column > after.start - _line_start(document, after.start)
    return before is not None and before.depth > after.depth and is_deeper


def _gap(document: Document, before: Statement | None, comment: Token) -> CoveredCode:
    """At the end of a block, a comment stands where code was removed or is missing."""
    line = document.line_at(comment.start)
    if before is None:
        return CoveredCode(line, line, comment.start, comment.start)
    after = before.neighbour(1)
    last = after.line if after and after.function is before.function else line
    return CoveredCode(before.line, last, comment.start, comment.start, symbol=before.symbol)


def _of_line(document: Document, line: int) -> CoveredCode:
    statements = document.statements
    first = bisect_left(statements, line, key=lambda statement: statement.end_line)
    last = bisect_left(statements, line + 1, key=lambda statement: statement.line)
    opener = statements[first].opener if last == first + 1 else None
    return _whole([opener, statements[first]] if opener else statements[first:last])


def _whole(statements: list[Statement]) -> CoveredCode:
    document = statements[0].document
    first = document.statements[min(map(_first_index, statements))]
    last = document.statements[max(map(_last_index, statements))]
    lines = (first.line, last.end_line)
    return CoveredCode(*lines, first.start, last.end, _outer_line(first), statements[-1].symbol)


def _first_index(statement: Statement) -> int:
    function = statement.function
    return function.first if function and function.header is statement else statement.index


def _last_index(statement: Statement) -> int:
    """A decorator brings its function, a header its block, and an `#if` its branch."""
    function = statement.function
    if function and function.first <= statement.index < function.header.index:
        return function.header.last
    if _is_annotation(statement) and (following := _annotated(statement)):
        return following.last
    if statement.kind != "directive":
        return statement.last
    last = statement
    while (following := last.neighbour(1)) and _is_under(following, statement):
        last = following
    is_closed = last is not statement and following and following.tokens[-1] == "endif"
    return last.index + bool(is_closed)


def _is_annotation(statement: Statement) -> bool:
    return statement.code.startswith(("@", "#[")) or statement.tokens[1:3] == ("pragma", "unroll")


def _annotated(statement: Statement) -> Statement | None:
    following: Statement | None = statement
    while following and _is_annotation(following):
        following = following.neighbour(1)
    return following


def _is_under(statement: Statement, directive: Statement) -> bool:
    branch = statement.branch
    while branch and branch is not directive:
        branch = branch.branch
    return branch is directive


def _outer_line(statement: Statement) -> int:
    return statement.parent.line if statement.parent else 0


def _inside(statement: Statement, comment: Token, *, trails: bool) -> CoveredCode:
    """The arguments or items on the line that the comment trails or precedes."""
    document = statement.document
    words, depths = _words_and_depths(statement)
    following = bisect_left(words, comment.start, key=lambda word: word.start)
    nearest = words[max(0, following - 1) if trails else min(following, len(words) - 1)]
    line = document.line_at(nearest.start)
    first = bisect_left(words, line, key=lambda word: document.line_at(word.start))
    last = bisect_left(words, line + 1, key=lambda word: document.line_at(word.start)) - 1
    depth = min(depths[first : last + 1])
    if depth <= 0:
        whole = _whole([statement])
        return whole if trails else _item(statement, words[0], words[-1])

    def separates(position: int) -> bool:
        return depths[position] < depth or (depths[position], words[position].text) == (depth, ",")

    while first > 0 and not separates(first - 1):
        first -= 1
    while last < len(words) - 1 and not separates(last):
        last += 1
    return _item(statement, words[first], words[max(first, last - separates(last))])


def _item(statement: Statement, first: Token, last: Token) -> CoveredCode:
    line_at, outer = statement.document.line_at, _outer_line(statement)
    lines = (line_at(first.start), line_at(last.end - 1))
    return CoveredCode(*lines, first.start, last.end, outer, statement.symbol, statement.line)


@lru_cache(maxsize=1)  # A table is one statement, and each of its rows may have a comment.
def _words_and_depths(statement: Statement) -> tuple[list[Token], list[int]]:
    """A bracket is at the depth of what surrounds it."""
    document = statement.document
    words = tokens(document.masked_text, document.language, statement.start, statement.end)
    after = brackets.depths(word.text for word in words)
    return words, [
        depth - (w.text in brackets.OPENERS) for w, depth in zip(words, after, strict=True)
    ]
