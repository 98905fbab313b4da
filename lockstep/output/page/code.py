"""Source text with syntax colours. This is the only place that makes markup by hand."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup, escape
from pygments.lexers import get_lexer_by_name
from pygments.token import (
    Comment,
    Keyword,
    Name,
    Number,
    Operator,
    String,
    _TokenType,
    is_token_subtype,
)

from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts
from lockstep.core.findings import Site
from lockstep.output.markup import syntax_of
from lockstep.output.terminal import clip
from lockstep.source.languages import is_source
from lockstep.source.model import Document
from lockstep.source.reader import read_document

Span = tuple[int, int]

_LONGEST_LINE = 400
_MOST_COLOURED = 20_000
"""Characters at once. Some of Pygments' patterns take quadratic time."""
_lexer = cache(get_lexer_by_name)
_CONTEXT = 2
_MOST_LINES = 12
_CLASSES = (
    *((Comment.Preproc, "k"), (Comment, "c"), (String, "s"), (Number, "n"), (Keyword.Type, "t")),
    *((Keyword, "k"), (Operator.Word, "k"), (Name.Function, "f"), (Name.Class, "f")),
    *((Name.Decorator, "f"), (Name.Builtin, "t")),
)
# In characters: a side of a pair on a small screen, and the most of it that a margin may take.
_NARROWEST, _DEEPEST = 50, 24


class CodeLine(NamedTuple):
    number: int | None
    """None stands for lines that are left out."""
    html: Markup
    is_marked: bool = False

    @property
    def margin(self) -> int:
        """How far a line that is long enough to wrap is indented, so that its rest can be too."""
        text = re.sub(r"<[^>]*>", "", self.html)
        return min(len(text) - len(text.lstrip(" ")), _DEEPEST) if len(text) > _NARROWEST else 0


class Snippet(NamedTuple):
    site: Site
    lines: list[CodeLine]


class Snippets:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._document = cache(self._read)

    def of(self, site: Site, names: Sequence[str] = ()) -> Snippet:
        """The site with the lines around it. Its columns are marked, or else the names in it."""
        document = self._document(site.path)
        if not document or not 1 <= site.line <= len(document.line_starts):
            return Snippet(site, [])
        if (site.line, site.end_line, site.column) == (1, None, None):
            return Snippet(site, [])  # The site is the whole file.
        text, starts = document.text, [*document.line_starts, len(document.text) + 1]
        end_line = min(site.end_line or site.line, len(starts) - 1)
        first = max(site.line - _CONTEXT, 1)
        last = min(end_line + _CONTEXT, site.line + _MOST_LINES, len(starts) - 1)
        start, end = starts[first - 1], starts[last] - 1
        if site.column and site.end_column:
            ends = starts[site.line - 1] + site.column, starts[end_line - 1] + site.end_column
            marks = [(ends[0] - 1, ends[1] - 1)]
        else:
            words = re.compile(r"\w+").finditer(text, start, end)
            marks = [word.span() for word in words if word[0] in names]
        # A lexer has to begin outside any comment or string, as a statement does.
        earlier = document.statement_at(start) if is_source(site.path) else None
        lead = earlier.start if earlier else 0 if start < _MOST_COLOURED // 2 else start
        shown = text[start:end].rstrip().split("\n")
        indent = min((len(s) - len(s.lstrip()) for s in shown if s.strip()), default=0)
        rendered = coloured(text, (start, end), site.path, marks, lead=lead, indent=indent)
        lines = [
            CodeLine(number, html, site.line <= number <= end_line)
            for number, html in enumerate(rendered[: len(shown)], first)
        ]
        return Snippet(site, [*lines, CodeLine(None, Markup())] if last < end_line else lines)

    def _read(self, path: str) -> Document | None:
        try:
            return read_document(self._facts, path)
        except LockstepError:
            return None  # As with a broken link, which its finding explains.


def coloured(
    text: str,
    span: Span,
    path: str,
    marks: Iterable[Span] = (),
    *,
    lead: int | None = None,
    indent: int = 0,
) -> list[Markup]:
    """Each line of `span`, less up to `indent` blanks. The lexer starts at `lead`."""
    start, end = span
    lead = start if lead is None or end - lead > _MOST_COLOURED else lead
    styles = list(_styles(text[lead:end], syntax_of(path) or "text")[start - lead :])
    for low, high in marks:
        for position in range(max(low, start) - start, min(high, end) - start):
            styles[position] += " m"
    lines, position = [], 0
    for line in text[start:end].split("\n"):
        blanks = len(line) - len(line.lstrip())
        styles[position : position + blanks] = [""] * blanks
        cut = min(indent, blanks)
        lines.append(_html(line[cut:].rstrip(), styles[position + cut : position + len(line)]))
        position += len(line) + 1
    return lines


def _html(line: str, styles: Sequence[str]) -> Markup:
    parts, position = [], 0
    for style, run in groupby(styles[: min(len(line), _LONGEST_LINE)]):
        length = len(list(run))
        text = escape(clip(line[position : position + length], None))
        parts.append(f'<i class="{style.strip()}">{text}</i>' if style else text)
        position += length
    return Markup("".join(parts) + ("…" if line[position:] else ""))


@lru_cache(maxsize=16_384)
def _styles(text: str, language: str) -> tuple[str, ...]:
    """The class of each character. Siblings share most statements, so most are lexed once."""
    tokens = (
        _lexer(language).get_tokens_unprocessed(text + "\n") if len(text) <= _MOST_COLOURED else ()
    )
    # By lengths: the offsets that a lexer gives start again inside nested lexers.
    styles = [style for _, kind, word in tokens for style in [_class_of(kind)] * len(word)]
    return tuple((styles + [""] * len(text))[: len(text)])


@cache
def _class_of(kind: _TokenType) -> str:
    return next((style for parent, style in _CLASSES if is_token_subtype(kind, parent)), "")
