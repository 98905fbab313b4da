"""Rows as plain values: what JSON can hold, and `{"unknown": why}`."""

from typing import Any

from msgspec import Struct

from lockstep.core.findings import Site

A_FUNCTION = "it is a function"
"""Why a field has no plain value, though nothing failed."""


class Row(Struct, frozen=True):
    name: str
    fields: dict[str, Any]
    site: Site
    places: dict[str, tuple[str, int]] = {}
    """The path and line that decide each field, by its dotted name."""
    doubt: str = ""
    """Why the table may not really have this row."""

    def get(self, field: str, default: Any = None) -> Any:
        """A dotted field. Whatever is inside an unknown value is unknown too."""
        value: Any = self.fields
        for part in field.split("."):
            if why_unknown(value):
                break
            if not isinstance(value, dict) or part not in value:
                return default
            value = value[part]
        return value

    def site_of(self, field: str) -> Site:
        known = field
        while known and known not in self.places:
            known = known.rpartition(".")[0]
        path, line = self.places.get(known, (self.site.path, self.site.line))
        return Site(path, line, anchor=f"{self.name} {field}")


class Offer(Struct, frozen=True, kw_only=True):
    row: str
    """Empty for rows that may exist, and could not be worked out."""
    path: str | None
    """One kernel file of the row; None if its kernels could not be worked out, and `why` says."""
    shape: str = ""
    offered: bool | None
    """After per-shape overrides and second gates. None is unknown."""
    why: str = ""
    site: Site
    """The line of the table that decides it."""


class Launch(Struct, frozen=True, array_like=True):
    """One kernel of a row, or why it is not known."""

    path: str | None
    shape: str = ""
    why: str = ""


class Rows(Struct, frozen=True):
    """One table. It has no `files` if it is a pack's, and this tree does not have it."""

    files: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()
    gaps: tuple[Site, ...] = ()
    """Where there may be rows that could not be worked out. The label says why."""


class TableReading(Struct, frozen=True):
    """A table, and all that the rules file asks of it."""

    table: Rows
    kernels: dict[str, tuple[Launch, ...]] = {}
    """By row."""
    offers: dict[str, tuple[Offer, ...]] = {}
    """By feature."""


def why_unknown(value: Any) -> str | None:
    """The reason, if this plain value stands for one that could not be worked out."""
    if isinstance(value, dict) and len(value) == 1 and isinstance(value.get("unknown"), str):
        return str(value["unknown"])
    return None
