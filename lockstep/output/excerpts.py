"""The source lines that a site stands for."""

from typing import NamedTuple

from lockstep.errors import LockstepError
from lockstep.facts import Facts
from lockstep.findings import Site
from lockstep.output.terminal import clip


class Excerpt(NamedTuple):
    lines: list[tuple[int, str]]
    """Numbered, printable, and without the indentation that all of them share."""
    omitted: int = 0


class Excerpts:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._files: dict[str, list[str]] = {}

    def of(self, site: Site, most_lines: int | None, width: int) -> Excerpt:
        """Empty if the site has no text, as with a broken link."""
        if site.line < 1:
            return Excerpt([])
        whole = self._lines(site.path)[site.line - 1 : max(site.end_line or 0, site.line)]
        # To say that one line is left out takes a line too.
        shown = whole if most_lines is None or len(whole) <= most_lines + 1 else whole[:most_lines]
        shown = [line.expandtabs(4).rstrip() for line in shown]
        indent = min((len(line) - len(line.lstrip(" ")) for line in shown if line), default=0)
        lines = [clip(line[indent:], width) for line in shown]
        return Excerpt(list(enumerate(lines, site.line)), len(whole) - len(shown))

    def _lines(self, path: str) -> list[str]:
        if path not in self._files:
            try:
                self._files[path] = self._facts.text(path).removesuffix("\n").split("\n")
            except LockstepError:
                self._files[path] = []
        return self._files[path]


def place(site: Site) -> str:
    return f"{site.path}:{site.line}" if site.line > 0 else site.path


def same_place(one: Site, other: Site | None) -> bool:
    return other is not None and (one.path, one.line) == (other.path, other.line)
