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
from lockstep.output.views import support, table_json, table_text
from lockstep.semantics.gates.support.matrix import Matrix, matrix
from lockstep.semantics.tables.model import TableReading
from lockstep.semantics.tables.rows import reading


@click.command("table")
@click.argument("name", metavar="[TABLE]", required=False)
@click.option("--row", metavar="NAME", help="Show every field of this row, or of a glob of rows.")
@options.tree
@options.output_format("text", "json")
def command(name: str | None, row: str | None, output_format: str, **request: Any) -> int:
    """Show the capability rows, and the operations of each back end, as lockstep reads them."""
    facts = open_project(Request(**request)).facts
    rules = facts.rules
    if not rules.table and not rules.dispatch:
        raise LockstepError(f"{facts.config.name} declares no [table.*] and no [dispatch.*]")
    is_dispatch = name in rules.dispatch and name not in rules.table
    names = [] if is_dispatch else [name] if name else list(rules.table)
    readings = dict(zip(names, facts.cached_each(reading, names), strict=True))
    operations = matrix(facts, name) if is_dispatch or not name else {}
    if not operations and not any(found.table.files for found in readings.values()):
        missing = (
            f"table {' or '.join(f'`{n}`' for n in names)}" if names else "switch of operations"
        )
        raise LockstepError(f"this tree has no {missing}")
    if row:
        readings, operations = _narrowed(readings, operations, row)
    if output_format == "json":
        echo(table_json.render(readings, operations), for_people=False)
        return 0
    of_rows = table_text.details if row else table_text.overview
    of_operations = support.details if row else support.text
    blocks = [of_rows(readings, use_colour())] if readings else []
    blocks += ["\n".join(of_operations(operations, use_colour()))] if operations else []
    echo("\n\n".join(blocks))
    return 0


def _narrowed(
    readings: dict[str, TableReading], operations: Matrix, wanted: str
) -> tuple[dict[str, TableReading], Matrix]:
    def is_wanted(name: str) -> bool:
        return name == wanted or fnmatchcase(name, wanted)

    narrowed = {
        name: replace(found, table=replace(found.table, rows=rows))
        for name, found in readings.items()
        if (rows := tuple(row for row in found.table.rows if is_wanted(row.name)))
    }
    chosen = {
        dispatch: own
        for dispatch, every in operations.items()
        if (own := {name: found for name, found in every.items() if is_wanted(name)})
    }
    if not narrowed and not chosen:
        known = [row.name for found in readings.values() for row in found.table.rows]
        known += (name for every in operations.values() for name in every)
        raise LockstepError(f"--row: there is no row `{wanted}`{did_you_mean(wanted, known)}")
    return narrowed, chosen
