"""Which rows offer a feature, for which kernels."""

from msgspec import Struct

from lockstep.facts import Facts
from lockstep.findings import Site


class Offer(Struct, frozen=True, kw_only=True):
    row: str
    """Empty for rows that may exist, and could not be worked out."""
    path: str | None
    """One kernel file of the row; None if its kernels could not be worked out, and `why` says."""
    shape: str = ""
    offered: bool | None
    """After per-shape overrides and second gates. None is unknown."""
    why: str = ""
    site: Site
    """The line of the table that decides it."""


def offers(facts: Facts, feature: str) -> tuple[Offer, ...]:
    return ()
