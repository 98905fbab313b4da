"""What a port would write, before any file is touched."""

from typing import NamedTuple

from lockstep.core.findings import Site


class Replacement(NamedTuple):
    """Offsets are those of the member's document, whose lines end in `\\n`."""

    start: int
    end: int
    text: str
    order: int = 0
    """Among insertions at one offset."""


class Port(NamedTuple):
    """Edits to one member that only make sense together: all are written, or none."""

    path: str
    target: str
    sites: tuple[Site, ...]
    """The sites of the finding that it settles."""
    replacements: tuple[Replacement, ...] = ()
    port_blocker: str | None = None
    """Why it has to be ported by hand."""


class PortBlockedError(Exception):
    """A port cannot be placed with confidence."""
