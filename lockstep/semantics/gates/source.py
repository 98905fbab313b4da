"""The text of host code, and places in it."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from lockstep.core.findings import Site
from lockstep.source import indented, lexer
from lockstep.source.languages import Language
from lockstep.source.lines import line_starts
from lockstep.source.pieces import MAX_NESTING, TooDeepError


class Source:
    """The text of a file, or of one expansion of a macro."""

    def __init__(self, path: str, text: str, language: Language) -> None:
        self.path, self.text, self.language = path, text, language
        self.code, self.masked_text, _ = lexer.layers(text, language)
        self.invocation: Span | None = None
        self.macro: tuple[str, Span] | None = None
        """The name and the definition of the macro that this is an expansion of."""

    @cached_property
    def line_starts(self) -> list[int]:
        return line_starts(self.text)


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def code(self) -> str:
        return self.source.code[self.start : self.end]

    @property
    def written(self) -> "Span":
        """Where this is in a file: for text from a macro, the invocation."""
        return self.source.invocation.written if self.source.invocation else self

    def brief(self, limit: int = 100) -> str:
        text = " ".join(self.code[: limit * 8].split())
        return text if len(text) <= limit else f"{text[: limit - 3]}..."

    def holds(self, other: "Span") -> bool:
        return self.source is other.source and self.start <= other.start and other.end <= self.end

    def site(self, symbol: str | None, label: str = "") -> Site:
        source, start, end = self.written
        words = lexer.words(source.code[start : min(end, start + 2000)], source.language)
        anchor = " ".join([word.replace("'", '"') for word in words if word != ","][:24])
        line = bisect_right(source.line_starts, start)
        return Site(source.path, line, symbol, label, anchor=anchor)


def is_too_deep(source: Source) -> bool:
    """tree-sitter crashes on deep input."""
    depth = 0
    for bracket in re.findall(r"[(\[{}\])]", source.masked_text):
        depth = depth + 1 if bracket in "([{" else max(depth - 1, 0)
        if depth > MAX_NESTING:
            return True
    if source.language.is_indented and re.search(rf"\n[ \t]{{{MAX_NESTING}}}", source.text):
        try:
            indented.split(source.masked_text, source.language)
        except TooDeepError:
            return True
    return False
