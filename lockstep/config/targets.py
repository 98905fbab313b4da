"""`[target.*]`."""

from lockstep.config.section import Section


class Target(Section, frozen=True):
    """One build of the kernels."""

    arch: str
    compiler: str | None = None
    sources: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    cfg: tuple[str, ...] = ()
    deny: dict[str, str] = {}
    opt_in: dict[str, str] = {}
