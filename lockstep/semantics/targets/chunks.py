"""A source as directives and the chunks of code between them."""

import re
from collections.abc import Container, Iterator
from functools import cached_property, lru_cache
from itertools import chain

from lockstep.core.errors import UnreadableError
from lockstep.core.text import refuse_merge_markers
from lockstep.source import lexer
from lockstep.source.directives import CONTINUES, OPENS, Directive, directives_in
from lockstep.source.languages import C

NAME = re.compile(r"\b[A-Za-z_]\w*+")

_ONLY_WORDS = "".join(c if c.isalnum() or c == "_" else " " for c in map(chr, range(128)))
_FEW = 40
_BLOCK_COMMENT_LINES = re.compile(r"[^\n]")


class CodeChunk:
    """Code without directives. Comments are spaces, and lines are where they were."""

    def __init__(self, code: str, masked_text: str) -> None:
        self.code = code
        self.masked_text = masked_text

    def occurrences(self, names: Container[str]) -> list[re.Match[str]]:
        present = [word for word in self._words if word in names]
        if len(present) > _FEW or not self.masked_text.isascii():
            return [found for found in NAME.finditer(self.masked_text) if found[0] in names]
        # A search for each of a few names is several times quicker than a look at every name.
        return sorted(chain.from_iterable(map(self._search, present)), key=re.Match.start)

    def _search(self, name: str) -> Iterator[re.Match[str]]:
        start = self.masked_text.find(name)
        while start >= 0:
            if (found := NAME.match(self.masked_text, start)) and found[0] == name:
                yield found
            start = self.masked_text.find(name, start + len(name))

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(self.masked_text.translate(_ONLY_WORDS).split())

    @property
    def balance(self) -> int:
        return self.masked_text.count("{") - self.masked_text.count("}")


Segment = tuple[Directive | CodeChunk, int]
"""With its first line."""


def segments_of(text: str, path: str) -> list[Segment]:
    refuse_merge_markers(text, path)
    segments = _split(text)
    opened: list[int] = []
    for segment, line in segments:
        word = segment.word if isinstance(segment, Directive) else ""
        if word in OPENS:
            opened.append(line)
        elif (word in CONTINUES or word == "endif") and not opened:
            raise UnreadableError(f"{path}:{line} has an #{word} without #if")
        elif word == "endif":
            opened.pop()
    if opened:
        raise UnreadableError(f"{path}:{opened[-1]} has an #if without #endif")
    return segments


@lru_cache(maxsize=64)
def _split(text: str) -> list[Segment]:
    code, masked_text, comments = lexer.layers(text, C)
    # The lexer blanks the line ends in a comment, which is right for finding a directive's end.
    lined = _with_line_ends(code, [c for c in comments if "\n" in c.text])
    segments: list[Segment] = []
    position, line = 0, 1
    for directive in (*directives_in(code, masked_text), None):
        start, end = (directive.start, directive.end) if directive else (len(text), len(text))
        if masked_text[position:start].strip():
            segments.append((CodeChunk(lined[position:start], masked_text[position:start]), line))
        if directive:
            segments.append((directive, line + text.count("\n", position, start)))
        line += text.count("\n", position, end)
        position = end
    return segments


def _with_line_ends(code: str, comments: list[lexer.Token]) -> str:
    parts, position = list[str](), 0
    for comment in comments:
        parts += (code[position : comment.start], _BLOCK_COMMENT_LINES.sub(" ", comment.text))
        position = comment.end
    return "".join(parts) + code[position:]
