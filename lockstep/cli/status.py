"""`lockstep status`."""

from typing import Any

import click

from lockstep.cli import options
from lockstep.cli.printing import complain, echo
from lockstep.core.errors import LockstepError
from lockstep.engine.run.project import Request
from lockstep.output.terminal import use_colour


@click.command("status")
@options.tree
@options.output_format("text", "json", "markdown", "html")
@click.option("--all", "everything", is_flag=True, help="Show everything, as JSON always does.")
@click.option("--gap", metavar="NAME", help="Print the rules that would enforce this gap.")
@click.option("--discover", is_flag=True, help="Also compare kernels outside the families.")
def command(
    output_format: str, everything: bool, gap: str | None, discover: bool, **request: Any
) -> int:
    """Show the kernels by target, their gaps and what is owed.

    It needs no rules, and exits 0 on gaps.
    """
    from lockstep.engine.status.gap_rules import named_rule
    from lockstep.engine.status.kernels import open_library
    from lockstep.engine.status.survey import status_of
    from lockstep.output.views import gap_rule, status_json, status_markdown, status_text

    if gap is not None and output_format != "text":
        raise LockstepError("--gap prints TOML for the rules file, so it takes no --format")
    library = open_library(Request(**request), discover=discover)
    if gap is not None:
        echo(gap_rule.render(named_rule(library, gap)), for_people=False)
        return 0
    status = status_of(library)
    if output_format == "html":
        from lockstep.output.page.render import status_page

        text = status_page(Request(**request), library, status, everything=everything)
    elif output_format == "json":
        text = status_json.render(status)
    elif output_format == "markdown":
        text = status_markdown.render(status, everything=everything)
    else:
        text = status_text.render(status, everything=everything, colour=use_colour())
    echo(text, for_people=output_format == "text")
    complain(status.problems)
    return 2 if status.problems else 0
