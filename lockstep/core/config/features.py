"""`[feature.*]`."""

import re
from typing import Annotated

from msgspec import Meta, field

from lockstep.core.config.section import Section, Strings, as_tuple
from lockstep.core.config.tables import Advertised

_MAX_STARS = 3
_SYMBOL = re.compile(r"[\w*?\[\]!-]+(?:(?:\.|::|->)[\w*?\[\]!-]+)*")


class Calls(Section, frozen=True):
    """Arguments that every call of some functions must pass."""

    to: Annotated[Strings, Meta(description="The functions, as globs.")]
    passes: Annotated[
        tuple[Strings, ...],
        Meta(
            description="The arguments, by keyword or by position, as globs."
            " An inner list holds alternatives for one argument."
        ),
    ] = field(name="pass")

    def __post_init__(self) -> None:
        _require_symbols("to", as_tuple(self.to))
        if not self.passes:
            raise ValueError("`pass` is empty")
        for alternatives in self.passes:
            _require_symbols("pass", as_tuple(alternatives))


class Feature(Section, frozen=True):
    """A capability, known by the symbols that implement it."""

    symbols: Annotated[
        tuple[str, ...],
        Meta(description="Names that the feature's code uses, as case-sensitive globs."),
    ] = ()
    calls: Annotated[
        Calls | None, Meta(description="What a kernel's calls must pass to implement it.")
    ] = None
    families: Annotated[
        tuple[str, ...],
        Meta(description="The families that it concerns. Default: each in which a member uses it."),
    ] = ()
    advertised: Annotated[
        Advertised | None, Meta(description="Where the rows of a table offer it.")
    ] = None
    evidence: Annotated[
        tuple[str, ...], Meta(description="The targets on which it needs a recorded validation.")
    ] = ()
    only: Annotated[
        Strings, Meta(description="The targets whose own it is. No other sibling owes a port.")
    ] = ()
    impact: Annotated[
        str, Meta(description="What breaks where it is missing, in a sentence, for the report.")
    ] = ""

    def concerns(self, family: str) -> bool:
        """A kernel that only a row names has no family, and is always concerned."""
        return not self.families or not family or family in self.families

    def __post_init__(self) -> None:
        if self.symbols:
            _require_symbols("symbols", self.symbols)


def _require_symbols(key: str, patterns: tuple[str, ...]) -> None:
    if not patterns:
        raise ValueError(f"`{key}` is empty")
    for pattern in patterns:
        if not _SYMBOL.fullmatch(pattern):
            raise ValueError(
                f"`{pattern}` in `{key}` is not a name, or a glob of names such as `SCHED_*`"
            )
        if pattern.count("*") > _MAX_STARS:
            raise ValueError(f"`{pattern}` in `{key}` has more than {_MAX_STARS} stars")
        if not re.search(r"\w", pattern):
            raise ValueError(f"`{pattern}` in `{key}` would match every name")
