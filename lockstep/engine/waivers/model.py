"""Waivers as they stand in source comments."""

from msgspec import Struct

from lockstep.core.findings import Site


class CoveredCode(Struct, frozen=True):
    """The code that a comment covers."""

    line: int
    end_line: int
    start: int
    end: int
    """Offsets. They are equal where the comment covers only the gap that it stands in.

    The lines are then those of its neighbours, where a finding about missing code points.
    """
    outer_line: int = 0
    """The first line of the block which holds the code."""
    symbol: str | None = None
    statement_line: int | None = None
    """For part of a statement, such as one argument, where the statement starts."""
    heads_file: bool = False
    """It comes before all code, so it covers line 1, where findings about a whole file are."""

    def covers(self, place: Site) -> bool:
        """A hunk counts if one of its outermost statements is covered, not one deep inside it."""
        starts_here = self.line <= place.line <= self.end_line
        if place.end_line is None:
            is_of_file = self.heads_file and place.line == 1
            return starts_here or is_of_file or place.line == self.statement_line
        runs_into = self.outer_line < place.line < self.line <= place.end_line
        return self.start < self.end and (starts_here or runs_into)


class Comment(Struct, frozen=True):
    path: str
    """Of the real file, however many symlinks lead to it."""
    line: int
    verb: str
    names: tuple[str, ...]
    reason: str
    mistake: str
    """Why it waives nothing."""
    reach: CoveredCode

    @property
    def order(self) -> str:
        """What it says, without the reason."""
        names = ", ".join(self.names)
        return f"ignore[{names}]" if self.verb == "ignore" else f"{self.verb} {names}".strip()

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"
