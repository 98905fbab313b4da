"""Rows as plain values: what JSON can hold, and `{"unknown": why}`."""

from typing import Any

from msgspec import Struct

from lockstep.findings import Site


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


class Rows(Struct, frozen=True):
    """One table. It has no `files` if it is a pack's, and this tree does not have it."""

    files: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()
    gaps: tuple[Site, ...] = ()
    """Where there may be rows that could not be worked out. The label says why."""


def why_unknown(value: Any) -> str | None:
    """The reason, if this plain value stands for one that could not be worked out."""
    if isinstance(value, dict) and len(value) == 1 and isinstance(value.get("unknown"), str):
        return str(value["unknown"])
    return None
