"""`lockstep schema`."""

import click

from lockstep.cli.printing import echo
from lockstep.output.formats.json import dumps
from lockstep.output.views.schema import rules_schema


@click.command("schema")
def command() -> None:
    """Print the JSON Schema of lockstep.toml."""
    echo(dumps(rules_schema()), for_people=False)
