"""A source as directives and the chunks of code between them."""

import re
from collections.abc import Container, Iterator
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from lockstep.core.errors import UnreadableError
from lockstep.core.text import refuse_merge_markers
from lockstep.source import lexer
from lockstep.source.languages import C

NAME = re.compile(r"\b[A-Za-z_]\w*+")

_DIRECTIVE = re.compile(r"^[ \t\f]*+#[ \t]*+(\w*+)((?:[^\n\\]++|\\[ \t]*+\n|\\)*+)", re.M)
_CONTINUATION = re.compile(r"\\[ \t]*+\n")
_ONLY_WORDS = "".join(c if c.isalnum() or c == "_" else " " for c in map(chr, range(128)))
_FEW = 40
_BLOCK_COMMENT_LINES = re.compile(r"[^\n]")


class Directive(NamedTuple):
    word: str
    rest: str
    line: int


class CodeChunk:
    """Code without directives. Comments are spaces, and lines are where they were."""

    def __init__(self, code: str, masked_text: str, line: int) -> None:
        self.code = code
        self.masked_text = masked_text
        self.line = line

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


Piece = Directive | CodeChunk


def pieces_of(text: str, path: str) -> list[Piece]:
    refuse_merge_markers(text, path)
    pieces = _split(text)
    opened: list[int] = []
    for piece in pieces:
        if not isinstance(piece, Directive):
            continue
        if piece.word in ("if", "ifdef", "ifndef"):
            opened.append(piece.line)
        elif piece.word in ("elif", "elifdef", "elifndef", "else", "endif") and not opened:
            raise UnreadableError(f"{path}:{piece.line} has an #{piece.word} without #if")
        elif piece.word == "endif":
            opened.pop()
    if opened:
        raise UnreadableError(f"{path}:{opened[-1]} has an #if without #endif")
    return pieces


@lru_cache(maxsize=64)
def _split(text: str) -> list[Piece]:
    code, masked_text, comments = lexer.layers(text, C)
    # The lexer blanks the line ends in a comment, which is right for finding a directive's end.
    lined = _with_line_ends(code, [c for c in comments if "\n" in c.text])
    pieces: list[Piece] = []
    position, line = 0, 1
    for found in (*_DIRECTIVE.finditer(masked_text), None):
        start, end = found.span() if found else (len(text), len(text))
        if masked_text[position:start].strip():
            pieces.append(CodeChunk(lined[position:start], masked_text[position:start], line))
        if found:
            own_line = line + text.count("\n", position, found.start(1))
            rest = _CONTINUATION.sub("", code[found.start(2) : end]).strip()
            pieces.append(Directive(found[1], rest, own_line))
        line += text.count("\n", position, end)
        position = end
    return pieces


def _with_line_ends(code: str, comments: list[lexer.Token]) -> str:
    parts, position = list[str](), 0
    for comment in comments:
        parts += (code[position : comment.start], _BLOCK_COMMENT_LINES.sub(" ", comment.text))
        position = comment.end
    return "".join(parts) + code[position:]
