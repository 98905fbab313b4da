"""The `lockstep` command, and the one place where errors become exit codes."""

import gc
import os
import sys
from importlib import import_module
from typing import NoReturn

import click

from lockstep import __version__
from lockstep.errors import LockstepError

# Each is `command` in the module of that name, imported only when it is used.
COMMANDS = (
    *("check", "report", "port", "audit", "diff", "table", "targets", "discover", "init"),
    *("waive", "attest", "ppl", "explain", "schema"),
)
EXIT_FINDINGS, EXIT_FAILURE, EXIT_INTERRUPTED = 1, 2, 130


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"lockstep.cli.{cmd_name}").command
        return command


@click.group("lockstep", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="lockstep %(version)s")
def cli() -> None:
    """Find unported changes and ungated features in GPU kernel libraries."""


def main() -> NoReturn:
    gc.set_threshold(50_000, 20, 20)  # Documents are many small objects that all stay alive.
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    try:
        return int(cli.main(arguments, "lockstep", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
    except (click.Abort, KeyboardInterrupt):
        return EXIT_INTERRUPTED
    except LockstepError as error:
        click.echo(f"lockstep: {error}", err=True)
    except Exception as error:
        if os.environ.get("LOCKSTEP_DEBUG"):
            raise
        click.echo(
            f"lockstep: internal error: {error!r}. Please report it; LOCKSTEP_DEBUG=1 shows where.",
            err=True,
        )
    return EXIT_FAILURE
