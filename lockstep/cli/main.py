"""The `lockstep` command, and the one place where errors become exit codes."""

import io
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

import click

from lockstep import __version__
from lockstep.core.errors import LockstepError
from lockstep.core.facts.workers import WorkerDiedError
from lockstep.core.snapshot.git import MissingObjectError

# Each is `command` in the module of that name, imported only when it is used.
COMMANDS = (
    *("check", "report", "port", "audit", "diff", "table", "targets", "discover", "init"),
    *("waive", "attest", "ppl", "explain", "schema"),
)
EXIT_FAILURE, EXIT_INTERRUPTED, EXIT_CLOSED_PIPE = 2, 130, 141


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"lockstep.cli.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except BrokenPipeError:
            ctx.exit(EXIT_CLOSED_PIPE)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            code = super().invoke(ctx)
            if sys.stdout:
                sys.stdout.flush()
        except BrokenPipeError:
            return EXIT_CLOSED_PIPE  # click would exit 1, which here means findings.
        return code


@click.group("lockstep", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="lockstep %(version)s")
def cli() -> None:
    """Find unported changes and ungated features in GPU kernel libraries.

    Start with `lockstep audit`, which needs no rules file, and then `lockstep init`.
    """


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A path need not fit the locale.
    code = run(sys.argv[1:])
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            stream.flush()
    # Freeing everything would only delay the exit, and Python would complain of a closed pipe.
    os._exit(code)


def run(arguments: list[str]) -> int:
    try:
        return int(cli.main(arguments, "lockstep", standalone_mode=False) or 0)
    except click.ClickException as error:
        usage = io.StringIO()
        error.show(usage)
        click.echo(_printable(usage.getvalue()), err=True, nl=False)
    except (click.Abort, KeyboardInterrupt):
        return EXIT_INTERRUPTED
    except (LockstepError, MissingObjectError, WorkerDiedError, OSError) as error:
        click.echo(f"lockstep: {_printable(str(error))}", err=True)
    except Exception as error:
        if os.environ.get("LOCKSTEP_DEBUG"):
            raise
        advice = "Please report it; LOCKSTEP_DEBUG=1 shows where."
        click.echo(f"lockstep: internal error: {_printable(repr(error))}. {advice}", err=True)
    return EXIT_FAILURE


def _printable(message: str) -> str:
    """Messages quote paths, keys and source text of a tree that may be hostile."""
    from lockstep.output.terminal import printable

    return "\n".join(map(printable, message.split("\n")))
