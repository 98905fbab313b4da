"""What the search for gaps finds."""

from msgspec import Struct

from lockstep.core.findings import Site
from lockstep.source.families.sets import Member

MAX_SYMBOLS = 8


class Side(Struct, frozen=True):
    """One kernel that has a gap's feature, or lacks it."""

    member: Member
    group: str
    """The name of its set of siblings."""
    sites: tuple[Site, ...] = ()
    """Where it uses the symbols. One that lacks the feature may use a part of it."""


class Gap(Struct, frozen=True, kw_only=True):
    name: str
    """What a `[feature.*]` table would call it. No two gaps have the same."""
    symbols: tuple[str, ...]
    """The leading one first."""
    has: tuple[Side, ...]
    lacks: tuple[Side, ...]
    """In both, the pair that shows the gap best comes first."""
    score: float
    """It ranks gaps, and has no unit."""
