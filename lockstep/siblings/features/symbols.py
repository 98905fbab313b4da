"""Globs of names, such as `SCHED_*` or `params.window`, and where code uses them."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from lockstep.source.lexer import Token
from lockstep.source.model import Document, Statement

_PART = re.compile(r"\*+|\?|\[!?[\w-]+\]|\.|::|->|\w+|.")
_ACCESS = r"\s*(?:\.|::|->)\s*"


class _Glob:
    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        words = [part for part in _PART.findall(pattern) if re.match(r"\w", part)]
        self.literal = max(words, key=len, default="")
        """Every match holds it."""

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(_translate(self._pattern))

    def find(self, text: str, start: int, end: int) -> Iterator[re.Match[str]]:
        # A leading wildcard is slow to search for, so only lines with the literal are searched.
        by_line = re.fullmatch(r"\*[\w*?]*", self._pattern)
        while start < end and (at := text.find(self.literal, start, end)) >= 0:
            first = max(text.rfind("\n", start, at), start) if by_line else start
            start = (text.find("\n", at, end) + 1 or end) if by_line else end
            yield from self.regex.finditer(text, first, start)


class Symbols:
    def __init__(self, patterns: tuple[str, ...]) -> None:
        self.patterns = patterns
        # Each is searched for alone: a pattern that starts with a literal is found far faster.
        self._each = list(map(_Glob, patterns))

    def matches(self, name: str) -> bool:
        return any(glob.literal in name and glob.regex.fullmatch(name) for glob in self._each)

    def may_occur(self, text: str) -> bool:
        """A quick test of raw text, in which comments and strings count too."""
        return any(any(glob.find(text, 0, len(text))) for glob in self._each)

    def find(self, masked_text: str, start: int = 0, end: int | None = None) -> list[Token]:
        """The uses in a document's masked text, in order. None is inside another."""
        found = sorted(
            (match.start(), -match.end())
            for glob in self._each
            for match in glob.find(masked_text, start, len(masked_text) if end is None else end)
            if _starts_a_name(masked_text, match.start())
        )
        uses: list[Token] = []
        for first, negated_end in found:
            if not uses or first >= uses[-1].end:
                name = "".join(masked_text[first:-negated_end].split())
                uses.append(Token(name, first, -negated_end))
        return uses

    def holders(
        self, document: Document, start: int = 0, end: int | None = None
    ) -> list[Statement]:
        """The statements that the uses are in, each once."""
        found = self.find(document.masked_text, start, end)
        return list(filter(None, dict.fromkeys(document.statement_at(use.start) for use in found)))


@cache
def symbols_of(patterns: tuple[str, ...]) -> Symbols:
    return Symbols(patterns)


def is_literal(pattern: str) -> bool:
    return not re.search(r"[*?\[]", pattern)


def _starts_a_name(masked_text: str, at: int) -> bool:
    before = masked_text[at - 1] if at else " "
    return not (before.isalnum() or before in "_\"'" or masked_text[at].isdigit())


def _translate(pattern: str) -> str:
    parts = [_translate_part(part) for part in _PART.findall(pattern)]
    start = "" if re.match(r"\w", pattern) else r"\b(?=\w)"
    return rf"{start}{''.join(parts)}(?!\w)"


def _translate_part(part: str) -> str:
    if part in (".", "::", "->"):
        return _ACCESS
    if part[0] == "*":
        return r"\w{0,200}"
    if part[0] == "[" and len(part) > 1:
        ranges = re.findall(r"(\w)(?:-(\w))?", part)
        inside = "".join("-".join(sorted((low, high or low))) for low, high in ranges)
        return rf"[^\W{inside}]" if part[1] == "!" else f"[{inside or '-'}]"
    return r"\w" if part == "?" else re.escape(part)
