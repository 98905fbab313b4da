"""A source as directives and the chunks of code between them."""

import re
from collections.abc import Iterator, Set
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple

from lockstep.core.errors import UnreadableError
from lockstep.core.text import as_letters, decode, refuse_merge_markers, spliced
from lockstep.source import lexer
from lockstep.source.directives import CONTINUES, OPENS, Directive, directives_in
from lockstep.source.languages import C
from lockstep.source.macros import parse_macro

NAME = re.compile(r"\b[A-Za-z_]\w*+")

_ONLY_WORDS = "".join(c if c.isalnum() or c == "_" else " " for c in map(chr, range(128)))
_FEW = 40
_DEFINITION = re.compile(
    r"[\w>*&](?<!\belse)[\s*&]++([A-Za-z_]\w*+)\s*+"
    r"\((?:[^;{}()]|\([^;{}()]*+\)){0,2000}+\)[\w\s]{0,20}+\{"
)
_MOST_FUNCTIONS = 500
_BLOCK_COMMENT_LINES = re.compile(r"[^\n]")


class CodeChunk:
    """Code without directives. Comments are spaces, and lines are where they were."""

    def __init__(self, code: str, masked_text: str) -> None:
        self.code = code
        self.masked_text = masked_text
        self.expanded: list[Any] = []
        """What it came to under other sources' macros. A library's headers are read many times."""

    @cached_property
    def words(self) -> frozenset[str]:
        return words_in(self.masked_text)

    @cached_property
    def balance(self) -> int:
        return self.masked_text.count("{") - self.masked_text.count("}")


Segment = tuple[Directive | CodeChunk, int]
"""With its first line."""


class BranchText:
    """What stands between an `#if`, `#elif` or `#else` and the next directive of its group."""

    def __init__(self, segments: list[Segment], start: int) -> None:
        self._segments, self._start = segments, start
        self.end = start
        """The position of that next directive."""
        self.balance = 0
        """Of the braces that are under no inner `#if`."""

    @property
    def end_line(self) -> int:
        return self._segments[self.end][1]

    @cached_property
    def chunks(self) -> list[tuple[CodeChunk, int]]:
        inside = self._segments[self._start : self.end]
        return [(segment, line) for segment, line in inside if isinstance(segment, CodeChunk)]

    @cached_property
    def directives(self) -> list[Directive]:
        inside = self._segments[self._start + 1 : self.end]
        return [segment for segment, _ in inside if isinstance(segment, Directive)]

    @cached_property
    def macros(self) -> frozenset[str]:
        found = (parse_macro(d.rest) for d in self.directives if d.word == "define")
        return frozenset(macro.name for macro in found if macro)

    @cached_property
    def functions(self) -> dict[str, int]:
        """The line of each name that looks defined as a function."""
        return {
            found[1]: line + chunk.code.count("\n", 0, found.start(1))
            for chunk, line in self.chunks
            for found in islice(_DEFINITION.finditer(chunk.masked_text), _MOST_FUNCTIONS)
        }


class SplitFile(NamedTuple):
    segments: list[Segment]
    branches: dict[int, BranchText]
    """By the position of the directive that starts each."""


def occurrences(masked_text: str, names: Set[str]) -> list[re.Match[str]]:
    if len(names) > _FEW:
        return [found for found in NAME.finditer(masked_text) if found[0] in names]
    # A search for each of a few names is several times quicker than a look at every name.
    each = (_search(masked_text, name) for name in names)
    return sorted(chain.from_iterable(each), key=re.Match.start)


def _search(masked_text: str, name: str) -> Iterator[re.Match[str]]:
    start = masked_text.find(name)
    while start >= 0:
        if (found := NAME.match(masked_text, start)) and found[0] == name:
            yield found
        start = masked_text.find(name, start + len(name))


def words_in(masked_text: str) -> frozenset[str]:
    if not masked_text.isascii():
        return frozenset(NAME.findall(masked_text))
    return frozenset(masked_text.translate(_ONLY_WORDS).split())


@lru_cache(maxsize=256)
def split_file(data: bytes, path: str) -> SplitFile:
    text = as_letters(decode(data, path))
    refuse_merge_markers(text, path)
    segments = _split(text)
    branches: dict[int, BranchText] = {}
    opened: list[tuple[BranchText, int]] = []
    for position, (segment, line) in enumerate(segments):
        if isinstance(segment, CodeChunk):
            if opened:
                opened[-1][0].balance += segment.balance
            continue
        first_line = line
        if segment.word in CONTINUES or segment.word == "endif":
            if not opened:
                raise UnreadableError(f"{path}:{line} has an #{segment.word} without #if")
            ended, first_line = opened.pop()
            ended.end = position
        if segment.word in CONTINUES or segment.word in OPENS:
            branches[position] = BranchText(segments, position)
            opened.append((branches[position], first_line))
    if opened:
        raise UnreadableError(f"{path}:{opened[-1][1]} has an #if without #endif")
    return SplitFile(segments, branches)


def _split(text: str) -> list[Segment]:
    code, masked_text, comments = lexer.layers(text, C)
    # The lexer blanks the line ends in a comment, which is right for finding a directive's end.
    long = (comment for comment in comments if "\n" in comment.text)
    lined = spliced(code, ((c.start, c.end, _BLOCK_COMMENT_LINES.sub(" ", c.text)) for c in long))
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
