"""Write a feature's hunk in the sibling's words and margins."""

from lockstep.siblings.align.alignment import Alignment
from lockstep.siblings.features.missing import MissingHunk, SiblingHunk
from lockstep.siblings.port.transplant import Transplanter
from lockstep.source.model import Statement


def hunk_of(gap: MissingHunk) -> SiblingHunk:
    assert gap.hunk, "a gap without a hunk blocks the port"
    return gap.hunk


def place_in_source(alignment: Alignment, statement: Statement) -> str:
    return f"line {statement.line} of {alignment.a.member.target}"


def writer(alignment: Alignment, statement: Statement, ours: str, theirs: str) -> Transplanter:
    """`ours` and `theirs` are the two members' margins at one depth."""
    translate = alignment.aligned(statement.function).translate
    return Transplanter(statement.document, alignment.b.document, translate, ours, theirs)
