"""`[target.*]`."""

from typing import Annotated

from msgspec import Meta

from lockstep.core.config.section import Section


class Manifest(Section, frozen=True):
    """The project's own TOML file in each folder of sources. Keys are dotted paths into it."""

    file: Annotated[str, Meta(description="Its name.")]
    flags: Annotated[
        str | None, Meta(description="The key of a list of compiler flags: -D, -U and -I count.")
    ] = None
    modules: Annotated[
        str | None, Meta(description="The key of a table from file stems to module names.")
    ] = None
    exempt: Annotated[
        str | None,
        Meta(description="The key of a table from modules to the kernels that a copy may lack."),
    ] = None


class Target(Section, frozen=True):
    """One architecture and compiler, and the sources that are built for it."""

    arch: Annotated[str, Meta(description="Looked up in the hardware pack: `sm_90a`, `gfx942`.")]
    compiler: Annotated[
        str | None, Meta(description="`nvcc`, `hip` or `scale`. Default: the vendor's own.")
    ] = None
    toolkit: Annotated[
        str | None,
        Meta(description='The oldest CUDA or ROCm release that must build it, as in `"12.6"`.'),
    ] = None
    sources: Annotated[tuple[str, ...], Meta(description="The files that are compiled.")] = ()
    exclude: Annotated[
        tuple[str, ...], Meta(description="Files among them that this target does not build.")
    ] = ()
    guessed: Annotated[
        tuple[str, ...],
        Meta(description="Files among them that it may not build. Their errors are warnings."),
    ] = ()
    layers: Annotated[
        tuple[str, ...],
        Meta(
            description="More sources, each overriding a same-named file before it."
            " Each value of the `{names}` in the folders is one build."
        ),
    ] = ()
    origin: Annotated[
        str | None,
        Meta(description="The target whose files this one forks. Default: where links lead."),
    ] = None
    defines: Annotated[
        tuple[str, ...],
        Meta(description="`NAME`, `NAME=VALUE`, or `NAME=?` for a value that is not known."),
    ] = ()
    flags: Annotated[
        dict[str, tuple[str, ...]],
        Meta(description="For the sources that a glob matches: -D, -U, -I and -include flags."),
    ] = {}
    undefined: Annotated[
        tuple[str, ...], Meta(description="Macros that are known not to be defined, as globs.")
    ] = ()
    unknown: Annotated[
        tuple[str, ...], Meta(description="Macros that may or may not be defined, as globs.")
    ] = ()
    include_dirs: Annotated[
        tuple[str, ...] | None, Meta(description="The folders of the tree that -I names.")
    ] = None
    external_headers: Annotated[
        tuple[str, ...], Meta(description="Includes that are generated or installed, as globs.")
    ] = ()
    manifest: Annotated[
        Manifest | None, Meta(description="Where the project keeps flags and exemptions.")
    ] = None
    required_by: Annotated[
        tuple[str, ...],
        Meta(description="Host functions that look a kernel up by name and fail without it."),
    ] = ()
    cfg: Annotated[
        tuple[str, ...],
        Meta(description="Host flags that are set here, and unset on targets without them."),
    ] = ()
    deny: Annotated[
        dict[str, str], Meta(description="Kernels that must not run here, each with the reason.")
    ] = {}
    opt_in: Annotated[
        dict[str, str],
        Meta(description="Kernels that may run here only when an environment variable is set."),
    ] = {}
