"""`[changes]`."""

from typing import Annotated, Literal

from msgspec import Meta

from lockstep.core.config.section import Section


class Changes(Section, frozen=True):
    """Where the copies of an edit are looked for, and when a missed one is an error."""

    block: Annotated[
        Literal["portable", "proof"],
        Meta(description="In a family, block any plainly portable edit, or only on proof."),
    ] = "portable"
    search: Annotated[
        bool, Meta(description="Look for copies in the whole tree, besides the families.")
    ] = True
    include: Annotated[
        tuple[str, ...],
        Meta(description="Tests, vendored or generated code to search all the same."),
    ] = ()
