"""`lockstep report`."""

from typing import Any

import click

from lockstep.cli import options
from lockstep.cli.checking import checked
from lockstep.cli.printing import complain, echo
from lockstep.output.formats import markdown as markdown_format


@click.command("report")
@options.change
@options.selection
@click.option("--title", is_flag=True, help="Print only the title, as plain text.")
def command(title: bool, **request: Any) -> int:
    """Write the findings as markdown, ready to be an issue. Exits 0 on findings."""
    results = checked("markdown", **request)
    echo((markdown_format.title if title else markdown_format.render)(results), for_people=False)
    complain(results.outcome.problems)
    return 2 if results.outcome.problems else 0
