"""The tables about host code: `[host]`, `[proxy.*]`, `[dispatch.*]` and `[parity.*]`."""

from typing import Annotated

from msgspec import Meta

from lockstep.core.config.section import Section


class Host(Section, frozen=True):
    """The code that chooses and launches kernels."""

    sources: Annotated[
        tuple[str, ...],
        Meta(description="Paths of host code. Default: every Rust, Python, C and C++ file."),
    ] = ()


class Proxy(Section, frozen=True):
    """A name that is tested where a capability is meant."""

    field: Annotated[str, Meta(description="The field or parameter that holds the name.")]
    values: Annotated[
        tuple[str, ...], Meta(description="The names that stand in for the capability.")
    ]
    prefer: Annotated[str, Meta(description="The condition to test instead.")]
    table: Annotated[
        str | None,
        Meta(description="A `[table.*]` of models, to show who would change sides."),
    ] = None
    allow: Annotated[
        dict[str, str],
        Meta(description="Where the name is meant: `path` or `path::function` globs, to reasons."),
    ] = {}

    def __post_init__(self) -> None:
        if not self.field.isidentifier():
            raise ValueError(f"`field` is one name, such as `family`, not `{self.field}`")
        if not self.values or not all(self.values):
            raise ValueError("`values` needs at least one name, and no empty one")
        for place, reason in self.allow.items():
            if not reason.strip():
                raise ValueError(f"`allow` needs a reason for `{place}`")


class Dispatch(Section, frozen=True):
    """A gate that admits variants, and the function that has to handle them."""

    gate: Annotated[str, Meta(description="`path::function` that says whether a variant can run.")]
    arms: Annotated[str, Meta(description="`path::function` that runs each variant.")]

    def __post_init__(self) -> None:
        for key, place in (("gate", self.gate), ("arms", self.arms)):
            path, _, function = place.partition("::")
            if not path or not function:
                raise ValueError(f"`{key}` is `path::function`, not `{place}`")


class Parity(Section, frozen=True):
    """Tests that must not pass without comparing anything."""

    tests: Annotated[
        tuple[str, ...], Meta(description="`path` or `path::test`; both parts may be globs.")
    ]
    siblings: Annotated[
        tuple[str, ...],
        Meta(description="The functions or kernels compared. Some test must call each."),
    ] = ()

    def __post_init__(self) -> None:
        if not self.tests:
            raise ValueError("`tests` is empty")
