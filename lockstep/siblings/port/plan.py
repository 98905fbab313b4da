"""What a port would write, before any file is touched."""

from collections.abc import Iterable
from typing import NamedTuple

from lockstep.core.findings import Site
from lockstep.core.text import spliced


class Replacement(NamedTuple):
    """Offsets are those of the member's document, whose lines end in `\\n`."""

    start: int
    end: int
    text: str
    order: float = 0
    """Among insertions at one offset."""

    @property
    def is_margin(self) -> bool:
        return self.text.isspace() and "\n" not in self.text


class Footprint(NamedTuple):
    """What a port does to one function, or at one place outside functions."""

    function: int | None
    """The offset of that function."""
    start: int
    end: int
    declared: frozenset[str]
    """The names whose declaration it adds or removes."""
    used: frozenset[str]

    def meets(self, other: "Footprint") -> bool:
        """Whether two ports that are right apart could be wrong together."""
        if self.function != other.function:
            return False
        if self.function is not None and max(self.start, other.start) <= min(self.end, other.end):
            return True
        overlaps = max(self.start, other.start) < min(self.end, other.end)
        return overlaps or bool(self.declared & other.used or other.declared & self.used)


class Port(NamedTuple):
    """Edits to one member that only make sense together: all are written, or none."""

    path: str
    target: str
    sites: tuple[Site, ...]
    """The sites of the finding that it settles."""
    replacements: tuple[Replacement, ...] = ()
    port_blocker: str | None = None
    """Why it has to be ported by hand."""
    batch: str = ""
    """The same for ports that were verified together, and so stand or fall together."""
    footprints: tuple[Footprint, ...] = ()


class PortBlockedError(Exception):
    """A port cannot be placed with confidence."""


def in_order(replacements: Iterable[Replacement]) -> list[Replacement]:
    """Without overlaps: a new margin for a line that is rewritten anyway is moot."""
    ordered, position = [], 0
    distinct = dict.fromkeys(replacements)
    for replacement in sorted(distinct, key=lambda r: (r.start, r.is_margin, r.end, r.order)):
        if replacement.start >= position:
            ordered.append(replacement)
            position = replacement.end
        elif not replacement.text and replacement.end > position:
            ordered.append(replacement._replace(start=position))
            position = replacement.end
        elif replacement.start == replacement.end and not replacement.is_margin:
            ordered.append(replacement._replace(start=position, end=position))
    return ordered


def rewritten(text: str, ordered: Iterable[Replacement]) -> str:
    return spliced(text, (replacement[:3] for replacement in ordered))
