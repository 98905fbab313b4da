"""`lockstep check`."""

from typing import Any

import click

from lockstep.cli import options
from lockstep.errors import LockstepError
from lockstep.output import json_format
from lockstep.run.analysis import analyse
from lockstep.run.project import Request, open_project


@click.command("check")
@options.change
@options.output_format("json")
def command(output_format: str, **request: Any) -> int:
    """Run every rule. Exits 1 if there is an error."""
    outcome = analyse(open_project(Request(**request))).outcome
    click.echo(json_format.render(outcome))
    if outcome.problems:
        raise LockstepError("\n".join(outcome.problems))
    return any(finding.severity == "error" for finding in outcome.findings)
