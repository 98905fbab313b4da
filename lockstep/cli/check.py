"""`lockstep check`."""

from typing import Any

import click

from lockstep.cli import options
from lockstep.cli.checking import checked
from lockstep.cli.printing import show


@click.command("check")
@options.change
@click.option(
    "--arch",
    "archs",
    multiple=True,
    metavar="CHIP,...",
    callback=lambda _context, _option, given: tuple(
        dict.fromkeys(",".join(given).split(",") if given else ())
    ),
    help="Try these chips too, such as sm_75 or gfx1100.",
)
@options.selection
@options.output_format("text", "json", "sarif", "github")
@options.detail
def command(output_format: str, verbose: bool, full: bool, **request: Any) -> int:
    """Run every rule. Exits 1 if there is an error."""
    return show(checked(output_format, **request), output_format, verbose, full)
