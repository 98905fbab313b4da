"""What is remembered about each feature in each member."""

from typing import Literal

from msgspec import Struct

from lockstep.core.config.features import Feature
from lockstep.core.config.section import as_tuple
from lockstep.core.findings import Site
from lockstep.source.families.sets import Member

Code = Literal["implemented", "partial", "absent", "refused", "unknown"]


class Verdict(Struct, frozen=True, kw_only=True):
    feature: str
    member: Member
    group: str
    code: Code
    applies: bool = False
    """Whether some member of the set uses the feature, or makes the calls that it names."""
    owed: bool = False
    """Whether a sibling's hunks or the feature's `calls` show what is missing."""
    sure: bool = True
    """False if it may do what it lacks in another way, or refuse what it implements."""
    doubted: bool = False
    """Whether it is unknown, and would owe a port if it were known to be missing."""
    sites: tuple[Site, ...] = ()
    """Where something is missing or refused; otherwise, a place that shows the verdict."""
    related: tuple[Site, ...] = ()
    sources: tuple[str, ...] = ()
    """The targets that have the missing hunks."""
    why: str = ""
    """For an unknown feature, the reason."""

    @property
    def is_ready(self) -> bool:
        return self.code == "implemented" and self.sure

    @property
    def lacks(self) -> bool:
        return self.code in ("partial", "absent", "refused")


def marks_of(feature: Feature) -> tuple[str, ...]:
    """The globs that show that a kernel has to do with a feature."""
    return (*feature.symbols, *(as_tuple(feature.calls.to) if feature.calls else ()))


def unmarked(name: str, feature: Feature, member: Member, group: str) -> Verdict:
    """A kernel with no trace of a feature. It may make do without the calls in some other way."""
    if not feature.calls:
        return Verdict(feature=name, member=member, group=group, code="absent")
    why = f"it never calls {' or '.join(as_tuple(feature.calls.to))}"
    why += f", and uses none of {', '.join(feature.symbols)}" if feature.symbols else ""
    return Verdict(feature=name, member=member, group=group, code="unknown", why=why)
