"""What discovery finds."""

from typing import NamedTuple

from msgspec import Struct

from lockstep.siblings.discover.name_relations import Kind
from lockstep.source.families.naming import split_location


class Likely(NamedTuple):
    """Files or functions that are alike, before their set has a name."""

    names: tuple[str, ...]
    kind: Kind
    similarity: float
    length: int


class Siblings(Struct, frozen=True):
    name: str
    members: dict[str, str]
    """`path` or `path::function`, by target."""
    kind: Kind
    similarity: float
    """The similarity of the least similar two members."""
    weight: int
    """About how much code they share. It ranks sets, and has no unit."""

    @property
    def locations(self) -> list[str]:
        return list(self.members.values())

    @property
    def are_functions(self) -> bool:
        return bool(split_location(self.locations[0])[1])


class Discovery(Struct, frozen=True):
    sets: tuple[Siblings, ...]
    compared: int
    """How many files."""
    learnt: tuple[str, ...]
    """The tree's own names for targets."""
    links: dict[str, str]
    """The file that each symlinked source leads to. A link cannot drift, so it is no member."""
    left_out: dict[str, tuple[str, ...]]
    """Paths, by reason."""
