"""`lockstep check`."""

from typing import Any

import click

from lockstep.cli import options
from lockstep.cli.printing import show
from lockstep.output.results import Results
from lockstep.run.analysis import analyse
from lockstep.run.project import Request, open_project
from lockstep.run.selection import rule_names, select


@click.command("check")
@options.change
@options.selection
@options.output_format("text", "json", "sarif", "github")
@options.detail
def command(output_format: str, verbose: bool, full: bool, **request: Any) -> int:
    """Run every rule. Exits 1 if there is an error."""
    return show(checked(**request), output_format, verbose, full)


def checked(
    only: tuple[str, ...], ignore: tuple[str, ...], strict: bool, **request: Any
) -> Results:
    """The analysis that the `change` and `selection` options ask for."""
    only, ignore = rule_names(only, "--select"), rule_names(ignore, "--ignore")
    project, outcome = analyse(open_project(Request(**request)))[:2]
    selected = select(outcome, project.facts.rules, only, ignore, strict)
    against = " and ".join(base.label for base in project.bases)
    left_out = len(outcome.findings) - len(selected.findings)
    return Results(selected, project.facts, against, left_out=left_out)
