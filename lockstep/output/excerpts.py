"""The source lines that a site stands for."""

from functools import cache
from typing import NamedTuple

from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts
from lockstep.core.findings import Site
from lockstep.core.text import as_letters
from lockstep.output.terminal import clip

_FARTHEST_OPENING = 100
_COMMENTS = ("//", "/*", "# ")


class ShownLines(NamedTuple):
    lines: list[tuple[int | None, str]]
    """Printable, and without the indentation that all of them share. A gap has no number."""
    omitted: int = 0


class Excerpts:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._lines = cache(self._read)

    def of(
        self, site: Site, most_lines: int | None, width: int, framed: bool = False
    ) -> ShownLines:
        """Empty if the site has no text, as with a broken link.

        `framed` puts the line that opens a call above an argument that has a line to itself.
        """
        lines = self._lines(site.path)
        if not 1 <= site.line <= len(lines):
            return ShownLines([])
        if (site.line, site.end_line) == (1, None) and lines[0].startswith(_COMMENTS):
            return ShownLines([])  # The site is the whole file, and its licence says nothing.
        whole = lines[site.line - 1 : max(site.end_line or 0, site.line)]
        # To say that one line is left out takes a line too.
        kept = whole if most_lines is None or len(whole) <= most_lines + 1 else whole[:most_lines]
        shown = [*(_frame(lines, site.line) if framed else ()), *enumerate(kept, site.line)]
        indent = min((_indent(line) for _, line in shown if line), default=0)
        return ShownLines(
            [(n, clip(line[indent:], width)) for n, line in shown], len(whole) - len(kept)
        )

    def _read(self, path: str) -> list[str]:
        try:
            text = as_letters(self._facts.text(path)).removesuffix("\n").expandtabs(4)
        except LockstepError:
            return []
        return [line.rstrip() for line in text.split("\n")]


def place(site: Site) -> str:
    return f"{site.path}:{site.line}" if site.line > 0 else site.path


def same_place(one: Site, other: Site | None) -> bool:
    return other is not None and (one.path, one.line) == (other.path, other.line)


def _frame(lines: list[str], number: int) -> list[tuple[int | None, str]]:
    indent = _indent(lines[number - 1])
    for above in range(number - 1, max(number - _FARTHEST_OPENING, 0), -1):
        line = lines[above - 1]
        if line and _indent(line) < indent:
            gap = [(None, " " * indent + "...")] if above < number - 1 else []
            return [(above, line), *gap] if line.count("(") > line.count(")") else []
    return []


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
