"""The JSON form of capability tables."""

from typing import Any

from lockstep.output.formats.json import dumps
from lockstep.output.views import support
from lockstep.semantics.gates.support.matrix import Matrix
from lockstep.semantics.tables.model import TableReading

VERSION = 1


def render(readings: dict[str, TableReading], operations: Matrix) -> str:
    present = {name: found for name, found in readings.items() if found.table.files}
    document = {
        "version": VERSION,
        "tables": {
            name: {row.name: row.fields for row in found.table.rows}
            for name, found in present.items()
        },
        "doubts": {name: _doubts(found) for name, found in present.items()},
        "offers": {name: _offers(found) for name, found in present.items()},
        "operations": support.plain(operations),
    }
    return dumps(document, indent=None)


def _doubts(found: TableReading) -> list[dict[str, Any]]:
    """Rows that may not exist, and places where others may."""
    doubts = [(row.name, row.site, row.doubt) for row in found.table.rows if row.doubt]
    return [
        {"row": row, "path": site.path, "line": site.line, "why": why}
        for row, site, why in (*doubts, *((None, gap, gap.label) for gap in found.table.gaps))
    ]


def _offers(found: TableReading) -> list[dict[str, Any]]:
    shown = {row.name for row in found.table.rows}
    return [
        {
            "feature": feature,
            "row": offer.row,
            "shape": offer.shape or None,
            "kernel": offer.path,
            "offered": offer.offered,
            "why": offer.why or None,
            "path": offer.site.path,
            "line": offer.site.line,
        }
        for feature, offers in found.offers.items()
        for offer in offers
        if offer.row in shown
    ]
