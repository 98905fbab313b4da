"""`lockstep table`."""

from fnmatch import fnmatchcase
from typing import Any

import click
from msgspec.structs import replace

from lockstep.cli import options
from lockstep.cli.printing import echo
from lockstep.core.errors import LockstepError, did_you_mean
from lockstep.engine.run.project import Request, open_project
from lockstep.output.terminal import use_colour
from lockstep.output.views import table_json, table_text
from lockstep.semantics.tables.model import TableReading
from lockstep.semantics.tables.rows import reading


@click.command("table")
@click.argument("name", metavar="[TABLE]", required=False)
@click.option("--row", metavar="NAME", help="Show every field of this row, or of a glob of rows.")
@options.tree
@options.output_format("text", "json")
def command(name: str | None, row: str | None, output_format: str, **request: Any) -> int:
    """Show the capability rows as lockstep reads them."""
    facts = open_project(Request(**request)).facts
    if not facts.rules.table:
        raise LockstepError(f"{facts.config.name} declares no [table.*]")
    names = [name] if name else list(facts.rules.table)
    readings = dict(zip(names, facts.cached_each(reading, names), strict=True))
    if not any(found.table.files for found in readings.values()):
        raise LockstepError(f"this tree has no table {' or '.join(f'`{n}`' for n in names)}")
    if row:
        readings = _narrowed(readings, row)
    if output_format == "json":
        echo(table_json.render(readings), for_people=False)
    else:
        render = table_text.details if row else table_text.overview
        echo(render(readings, use_colour()))
    return 0


def _narrowed(readings: dict[str, TableReading], wanted: str) -> dict[str, TableReading]:
    narrowed = {}
    for name, found in readings.items():
        rows = [r for r in found.table.rows if r.name == wanted or fnmatchcase(r.name, wanted)]
        if rows:
            narrowed[name] = replace(found, table=replace(found.table, rows=tuple(rows)))
    if not narrowed:
        known = [row.name for found in readings.values() for row in found.table.rows]
        raise LockstepError(f"--row: there is no row `{wanted}`{did_you_mean(wanted, known)}")
    return narrowed
