"""`lockstep report`."""

from typing import Any

import click

from lockstep.cli import options
from lockstep.cli.checking import checked
from lockstep.cli.printing import complain, echo
from lockstep.engine.run.project import Request
from lockstep.output.formats import markdown as markdown_format


@click.command("report")
@options.change
@options.selection
@options.output_format("markdown", "html")
@click.option("--all", "everything", is_flag=True, help="Leave nothing out of the HTML page.")
@click.option("--title", is_flag=True, help="Print only the title, as plain text.")
def command(
    output_format: str,
    everything: bool,
    title: bool,
    only: tuple[str, ...],
    ignore: tuple[str, ...],
    strict: bool,
    **request: Any,
) -> int:
    """Write the findings as markdown for an issue, or as a page. Exits 0 on findings."""
    results = checked(output_format, only, ignore, strict, **request)
    if title:
        text = markdown_format.title(results)
    elif output_format == "html":
        from lockstep.output.page.render import report_page

        text = report_page(Request(**request), results, everything=everything)
    else:
        text = markdown_format.render(results)
    echo(text, for_people=False)
    complain(results.outcome.problems)
    return 2 if results.outcome.problems else 0
