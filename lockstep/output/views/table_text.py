"""Capability tables for people: a line for each row, or one row in full."""

import json
import posixpath
from collections import Counter
from collections.abc import Iterator
from typing import Any

from lockstep.core.findings import Site, count
from lockstep.output.terminal import clip, columns, paint, printable
from lockstep.semantics.tables.model import A_FUNCTION, Offer, Row, TableReading, why_unknown

_VALUE_WIDTH = 72
_MOST_ROWS = 200
_MOST_FIELDS = 4
_MOST_REASONS = 5
_WORDS = {True: "yes", False: "no", None: "?"}
_STYLES = {"yes": "green", "some": "green", "no": "dim", "?": "yellow"}


def overview(readings: dict[str, TableReading], colour: bool) -> str:
    parts = ["\n".join(_overview(name, found, colour)) for name, found in readings.items()]
    return "\n\n".join([*parts, "`lockstep table --row NAME` shows a row's fields and kernels."])


def details(readings: dict[str, TableReading], colour: bool) -> str:
    return "\n\n".join(
        "\n".join(_details(name, found, row, colour))
        for name, found in readings.items()
        for row in found.table.rows
    )


def _overview(name: str, found: TableReading, colour: bool) -> Iterator[str]:
    table, title = found.table, paint(printable(name), "bold", colour)
    if not table.files:
        yield f"{title}: not in this tree"
        return
    where = table.files[0] if len(table.files) == 1 else count(len(table.files), "file")
    yield f"{title}: {count(len(table.rows), 'row')} in {printable(where)}"
    fields = [] if found.offers else _telling_fields(table.rows)
    header = ["row", "line", *["kernels"] * bool(found.kernels), *found.offers]
    header += (field.rpartition(".")[2] for field in fields)
    lines = [header, *(_summary(found, row, fields) for row in table.rows[:_MOST_ROWS])]
    if table.rows:
        yield from _columns(lines, colour)
    if len(table.rows) > _MOST_ROWS:
        yield f"  ... and {len(table.rows) - _MOST_ROWS:,} more; --format json has them all"
    yield from (paint(f"  {clip(line, 200)}", "yellow", colour) for line in _doubts(found))


def _summary(found: TableReading, row: Row, fields: list[str]) -> list[str]:
    cells = [row.name, str(row.site.line)]
    if found.kernels:
        paths = {launch.path for launch in found.kernels[row.name]}
        cells.append("?" if None in paths else str(len(paths)))
    for offers in found.offers.values():
        words = {_WORDS[offer.offered] for offer in offers if offer.row == row.name}
        cells.append("?" if "?" in words else "some" if len(words) > 1 else "".join(words) or "-")
    return cells + ["?" if why_unknown(row.get(f)) else _spell(row.get(f)) for f in fields]


def _telling_fields(rows: tuple[Row, ...]) -> list[str]:
    """The first few short ones that differ between rows."""
    telling = []
    for field in dict(_flat(rows[0].fields)) if rows else ():
        values = [_spell(row.get(field)) for row in rows]
        is_name = values == [_spell(row.name) for row in rows]
        if (len(set(values)) > 1 or len(rows) == 1) and max(map(len, values)) < 25 and not is_name:
            telling.append(field)
    return telling[:_MOST_FIELDS]


def _doubts(found: TableReading) -> Iterator[str]:
    rows = found.table.rows
    lines = [f"there may be more rows: {gap.label} ({_place(gap)})" for gap in found.table.gaps]
    lines += [f"{row.name} may not exist: {row.doubt}" for row in rows if row.doubt]
    unknown = Counter(
        (field, why)
        for row in rows
        for field, value in _flat(row.fields)
        if "'unknown'" in repr(value)  # Far quicker than a walk through thousands of shapes.
        for why in dict.fromkeys(_reasons(value))
        if why != A_FUNCTION
    )
    lines += [
        f"{field} is unknown in {count(times, 'row')}: {why}"
        for (field, why), times in unknown.items()
    ]
    yield from lines[:_MOST_REASONS]
    if len(lines) > _MOST_REASONS:
        yield f"... and {count(len(lines) - _MOST_REASONS, 'more doubt')}"


def _details(name: str, found: TableReading, row: Row, colour: bool) -> Iterator[str]:
    where = f"{row.site.path}:{row.site.line}"
    yield f"{paint(printable(row.name), 'bold', colour)} of {printable(f'{name}, at {where}')}"
    if row.doubt:
        yield paint(printable(f"  it may not exist: {row.doubt}"), "yellow", colour)
    fields = [[f, _place(row.site_of(f)), _spell(value)] for f, value in _flat(row.fields)]
    yield from _columns([["field", "decided at", "value"], *fields], colour)
    kernels = [
        [launch.shape or "all", launch.path or f"unknown: {launch.why}"]
        for launch in found.kernels.get(row.name, ())
    ]
    if kernels:
        yield from ("", *_columns([["shape", "kernel"], *kernels], colour))
    gates = [line for feature, own in found.offers.items() for line in _gates(feature, own, row)]
    if gates:
        yield from ("", *_columns([["feature", "offered", "decided at", "for"], *gates], colour))


def _gates(feature: str, offers: tuple[Offer, ...], row: Row) -> Iterator[list[str]]:
    shapes: dict[tuple[str, str, str], dict[str, None]] = {}
    for offer in offers:
        if offer.row == row.name:
            why = offer.why if offer.path or offer.offered is None else ""
            verdict = _WORDS[offer.offered], _place(offer.site), why
            shapes.setdefault(verdict, {})[offer.shape or "others"] = None
    for (word, place, why), own in shapes.items():
        which = "all shapes" if len(shapes) == 1 else ", ".join(own)
        yield [feature, word, place, f"{which}: {why}" if why else which]


def _flat(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    if why_unknown(fields):
        yield prefix.rstrip(".") or "every field", fields
        return
    for name, value in fields.items():
        if isinstance(value, dict) and value:
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _reasons(value: Any) -> Iterator[str]:
    if why := why_unknown(value):
        yield why
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _reasons(item)


def _spell(value: Any) -> str:
    why = why_unknown(value)
    if why == A_FUNCTION:
        return "a function"
    if isinstance(value, list):
        value = value[:_VALUE_WIDTH]
    return f"unknown: {why}" if why else clip(json.dumps(value, ensure_ascii=False), _VALUE_WIDTH)


def _place(site: Site) -> str:
    return f"{posixpath.basename(site.path)}:{site.line}"


def _columns(lines: list[list[str]], colour: bool) -> Iterator[str]:
    return columns([[clip(cell, 200) for cell in line] for line in lines], _STYLES, colour)
