"""`[table.*]`, and the `advertised` key of a feature."""

from lockstep.config.section import Section


class Table(Section, frozen=True):
    """A capability table."""

    source: str
    key: str = "name"


class Advertised(Section, frozen=True):
    """Where a table's rows offer a feature."""

    table: str
    field: str
    has: str | int | bool | None = None
