"""`[feature.*]`."""

from lockstep.config.section import Section
from lockstep.config.tables import Advertised


class Feature(Section, frozen=True):
    """A capability, known by the symbols that implement it."""

    symbols: tuple[str, ...] = ()
    advertised: Advertised | None = None
    evidence: tuple[str, ...] = ()
