"""Write a feature's hunk in the sibling's words and margins."""

from lockstep.align.alignment import Alignment
from lockstep.features.gap import Gap, Hunk
from lockstep.port.transplant import Transplanter
from lockstep.syntax.model import Statement


def hunk_of(gap: Gap) -> Hunk:
    assert gap.hunk, "gaps without a hunk are obstacles"
    return gap.hunk


def writer(alignment: Alignment, statement: Statement, ours: str, theirs: str) -> Transplanter:
    """`ours` and `theirs` are the two members' margins at one depth."""
    translate = alignment.stretch(statement.function).translate
    return Transplanter(statement.document, alignment.b.document, translate, ours, theirs)
