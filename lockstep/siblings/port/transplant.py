"""Source text of one member, written as its sibling would write it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

from lockstep.siblings.changes.strings import interpolated
from lockstep.source.calls import calls
from lockstep.source.model import Document, Statement

Translate = Callable[[str], str]

# After a byte of a legacy encoding, what looks like a letter may be the rest of its character.
_NAME = re.compile(r"(?<![\w\udc80-\udcff])[^\W\d]\w*")
_MARGIN = re.compile(r"[ \t]*")
_WAIVER = re.compile(r"(?:#|//|/\*)[\s*/!]*lockstep:")
_TAB = 8


class Transplanter:
    """`ours` is a margin in the source, and `theirs` the sibling's margin at the same depth."""

    def __init__(
        self, source: Document, sibling: Document, translate: Translate, ours: str, theirs: str
    ) -> None:
        self._source, self._sibling, self._translate = source, sibling, translate
        self._ours, self._theirs = ours, theirs

    def text(self, start: int, end: int) -> str:
        """A range of the source, translated and indented anew, without its waiver comments."""
        source, lines = self._source, []
        for line_start, line_end in line_spans(source.text, start, end):
            line = self._translated(line_start, line_end)
            if line is None:
                continue
            is_whole = line_start == 0 or source.text[line_start - 1] == "\n"
            if is_whole and not continues_string(source, line_start):
                line = self._indented(line, is_last=line_end == end)
            lines.append(line)
        return "".join(lines)

    def statements(self, statements: Sequence[Statement]) -> str:
        """The whole lines of consecutive statements, with the comments just above them."""
        start = comments_start(statements[0])
        return self.text(start, line_end(self._source.text, statements[-1].end)).rstrip("\n") + "\n"

    def margin(self, ours: str) -> str:
        """The sibling's margin for a line of the source."""
        step, their_step = _width(indent_step(self._source)), indent_step(self._sibling)
        deeper = _width(ours) - _width(self._ours)
        if deeper < 0:
            levels, rest = divmod(-deeper, step)
            wanted = max(_width(self._theirs) - levels * _width(their_step) - rest, 0)
            tabs = wanted // _TAB if "\t" in self._theirs else 0
            return "\t" * tabs + " " * (wanted - tabs * _TAB)
        if their_step == indent_step(self._source) and ours.startswith(self._ours):
            return self._theirs + ours[len(self._ours) :]
        levels, rest = divmod(deeper, step)
        return self._theirs + their_step * levels + " " * rest

    def _indented(self, line: str, *, is_last: bool) -> str:
        body = line.lstrip(" \t")
        if body == "\n" or (line[:1] == "#" and self._source.language.has_preprocessor):
            return body
        if not line and is_last:
            return line
        return self.margin(line[: len(line) - len(body)]) + body

    def _translated(self, start: int, end: int) -> str | None:
        """One line or part of one; `None` if it holds nothing but a waiver."""
        source = self._source

        def swap(name: re.Match[str]) -> str:
            at = start + name.start()
            is_prose = source.masked_text[at : at + len(name[0])] != name[0]
            theirs = self._translate(name[0])
            is_prose = is_prose and not (theirs != name[0] and _is_interpolated(source, at))
            is_field = source.text[at - 1 : at] == "." or (
                theirs != name[0] and _is_keyword(source, at)
            )
            # A local's name may be an ordinary word in a comment, a field or a keyword.
            if (is_prose or is_field) and self._translate(f".{name[0]}") == f".{name[0]}":
                return theirs if is_prose and "_" in name[0] else name[0]
            return theirs

        line = source.text[start:end]
        waiver = _WAIVER.search(line)
        if waiver and not source.code[start + waiver.start() : end].strip():
            if not line[: waiver.start()].strip() and source.text[start - 1 : start] in "\n":
                return None
            line = line[: waiver.start()].rstrip() + "\n" * line.endswith("\n")
        return _NAME.sub(swap, line)


def _is_keyword(document: Document, offset: int) -> bool:
    """Whether the name at `offset` is that of a keyword argument in a call."""
    statement = document.statement_at(offset)
    if not document.language.has_keyword_arguments or not statement or statement.tokens[0] == "def":
        return False
    arguments = (argument for call in calls(statement) for argument in call.arguments)
    return any(argument.keyword and argument.tokens[0].start == offset for argument in arguments)


def _is_interpolated(document: Document, offset: int) -> bool:
    statement = document.statement_at(offset)
    tokens = statement.spelled if statement and document.language.has_formatted_strings else ()
    token = next((token for token in tokens if token.start <= offset < token.end), None)
    lead = document.text[token.start : offset] if token and interpolated(token.text) else ""
    return lead.replace("{{", "").rfind("{") > lead.replace("{{", "").rfind("}")


def margin_of(statement: Statement) -> str:
    return margin_at(statement.document.text, statement.start)


def margin_at(text: str, offset: int) -> str:
    found = _MARGIN.match(text, line_start(text, offset))
    return found[0] if found else ""


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    """Just after the line break."""
    return text.find("\n", offset) + 1 or len(text)


def line_spans(text: str, start: int, end: int) -> list[tuple[int, int]]:
    spans = []
    while start < end:
        spans.append((start, start := min(line_end(text, start), end)))
    return spans


def starts_line(statement: Statement) -> bool:
    text = statement.document.text
    return not text[line_start(text, statement.start) : statement.start].strip()


def ends_line(statement: Statement) -> bool:
    """Whether only comments follow it, and they end on that line."""
    document = statement.document
    end = line_end(document.text, statement.end)
    closed = end == len(document.text) or document.code[end - 1] == "\n"
    return closed and not document.code[statement.end : end].strip()


def comments_start(statement: Statement) -> int:
    """The start of its line, or of the comment lines directly above."""
    document = statement.document
    start = line_start(document.text, statement.start)
    while start:
        above = line_start(document.text, start - 1)
        inside_comment = document.code[start - 1] != "\n"
        if document.code[above:start].strip() or not (
            inside_comment or document.text[above:start].strip()
        ):
            break
        start = above
    return start


def continues_string(document: Document, offset: int) -> bool:
    """Whether the line at `offset` starts inside a string whose blanks count."""
    if not offset or document.code[offset - 1] != "\n" or document.masked_text[offset - 1] == "\n":
        return False
    statement = document.statement_at(offset)
    return statement is not None and offset < statement.end


@lru_cache(maxsize=8)
def indent_step(document: Document) -> str:
    """What the file adds to the margin for one level."""
    steps = Counter(
        margin_of(statement)[len(outer) :]
        for statement in document.statements
        if statement.parent and statement.index == statement.parent.index + 1
        if margin_of(statement).startswith(outer := margin_of(statement.parent))
    )
    del steps[""]
    return steps.most_common(1)[0][0] if steps else "    "


def _width(margin: str) -> int:
    return len(margin.expandtabs(_TAB))
