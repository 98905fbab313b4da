"""`[family.*]`."""

from typing import Annotated

from msgspec import Meta

from lockstep.core.config.section import Section, Strings, as_tuple


class Family(Section, frozen=True):
    """Near-copies that should change together."""

    members: Annotated[
        tuple[str, ...] | dict[str, str],
        Meta(description="Two or more `path` or `path::function`; as a table, keyed by target."),
    ] = ()
    pattern: Annotated[
        Strings,
        Meta(description="Paths with `{target}`. Each value of the other `{names}` is one set."),
    ] = ()
    targets: Annotated[
        tuple[str, ...], Meta(description="The values that `{target}` may take. Default: any.")
    ] = ()
    exclude: Annotated[
        tuple[str, ...], Meta(description="Paths that match the pattern but are no members.")
    ] = ()
    differs: Annotated[
        tuple[str, ...],
        Meta(description="Arguments and names that always differ between the members, as globs."),
    ] = ()

    def __post_init__(self) -> None:
        if bool(self.members) == bool(self.pattern):
            raise ValueError("give either `members` or `pattern`")
        written = self.members.values() if isinstance(self.members, dict) else self.members
        if self.members and len(set(written)) < 2:
            raise ValueError("`members` needs two or more different files or functions")
        for pattern in as_tuple(self.pattern):
            if "{target}" not in pattern:
                raise ValueError(f"the pattern `{pattern}` has no `{{target}}`")
