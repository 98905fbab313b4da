"""One place where a member lacks a hunk."""

from typing import Literal, NamedTuple

from lockstep.siblings.align.alignment import Alignment
from lockstep.source.calls import Argument, Call
from lockstep.source.model import Statement

Kind = Literal["parameter", "argument", "expression", "statement", "guard", "function"]


class SiblingHunk(NamedTuple):
    """The sibling's side of a gap."""

    alignment: Alignment
    """From the sibling to the member that lacks the hunk."""
    statements: list[Statement]
    call: Call | None = None
    argument: Argument | None = None
    """For a parameter or an argument, the item of `call`."""


class MissingHunk(NamedTuple):
    kind: Kind
    names: tuple[str, ...]
    """The symbols that are missing."""
    place: Statement | None
    """The statement that must change, or the one that the hunk would follow."""
    hunk: SiblingHunk | None = None
    """None if no sibling shows how."""
    call: Call | None = None
    """For a parameter or an argument, the list that lacks it."""
    sure: bool = True
    """False where the member may do the same in another way."""
