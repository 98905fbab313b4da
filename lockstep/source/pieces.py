"""What a front end cuts a text into."""

from typing import Literal, NamedTuple

MAX_NESTING = 200

Kind = Literal["simple", "header", "close", "directive", "import"]


class Piece(NamedTuple):
    start: int
    end: int
    kind: Kind
    depth: int
    """A header's block is the deeper pieces after it, with its closing brace."""
    is_elif: bool = False
    """An `if` that is the whole of an `else`, which has been left out."""


class SyntaxProblem(NamedTuple):
    """A sign that the text is half-written."""

    offset: int
    cause: str


class TooDeepError(Exception):
    def __init__(self, offset: int) -> None:
        self.offset = offset
