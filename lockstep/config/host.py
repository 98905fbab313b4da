"""The tables about host code: `[host]`, `[proxy.*]`, `[dispatch.*]` and `[parity.*]`."""

from lockstep.config.section import Section


class Host(Section, frozen=True):
    sources: tuple[str, ...] = ()


class Proxy(Section, frozen=True):
    field: str
    values: tuple[str, ...]
    prefer: str


class Dispatch(Section, frozen=True):
    gate: str
    arms: str


class Parity(Section, frozen=True):
    tests: tuple[str, ...]
