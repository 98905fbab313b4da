"""`[arch.*]`, `[compiler.*]` and `[instruction.*]`: the tables of the hardware pack.

Every key is optional, as a rules file gives only those that it adds or overrides.
"""

from typing import Annotated

from msgspec import Meta

from lockstep.core.config.section import Section


class Arch(Section, frozen=True):
    """A GPU architecture."""

    compiler: Annotated[str | None, Meta(description="The vendor's own compiler.")] = None
    defines: Annotated[
        tuple[str, ...] | None, Meta(description="The macros that it predefines.")
    ] = None
    shared_memory: Annotated[
        Annotated[int, Meta(ge=0)] | None,
        Meta(description="The most static shared memory that a kernel may have, in bytes."),
    ] = None


class Compiler(Section, frozen=True):
    """A compiler, in its pass over device code."""

    aliases: Annotated[tuple[str, ...] | None, Meta(description="Its other names.")] = None
    archs: Annotated[
        tuple[str, ...] | None, Meta(description="The architectures that it builds for, as globs.")
    ] = None
    defines: Annotated[
        tuple[str, ...] | None,
        Meta(description="The macros that it predefines. `NAME=?` has a value that is not known."),
    ] = None
    undefined: Annotated[
        tuple[str, ...] | None,
        Meta(description="Reserved macros that are undefined unless predefined, as globs."),
    ] = None
    unknown: Annotated[
        tuple[str, ...] | None,
        Meta(description="Macros that it or its headers may define, as globs."),
    ] = None
    toolkit_defines: Annotated[
        tuple[str, ...] | None,
        Meta(description="The macros that a target's `toolkit` gives, in `{major}` and `{minor}`."),
    ] = None
    defined_since: Annotated[
        dict[str, str],
        Meta(description="Macros of an architecture that only a newer toolkit defines."),
    ] = {}
    family_macros: Annotated[
        dict[str, tuple[str, ...]],
        Meta(description="Macros that an outside header defines, each with its architectures."),
    ] = {}
    launch_shared_memory: Annotated[
        dict[str, int],
        Meta(
            description="By architecture, as globs: the most shared memory that a launch may have."
        ),
    ] = {}
    headers: Annotated[
        tuple[str, ...] | None, Meta(description="The headers that come with it, as globs.")
    ] = None
    bad_constraints: Annotated[
        tuple[str, ...] | None,
        Meta(description="`asm` constraints that it rejects even in a function that is unused."),
    ] = None


class Instruction(Section, frozen=True):
    """Instructions or builtins that only some targets have."""

    match: Annotated[
        tuple[str, ...] | None,
        Meta(description="`opcode.qualifier...`, as globs. Qualifiers match in any order."),
    ] = None
    on: Annotated[
        dict[str, tuple[str, ...]],
        Meta(
            description="By compiler, the architectures that have it: globs, or `sm_80+`."
            " Of a compiler that is not listed, nothing is claimed."
        ),
    ] = {}
