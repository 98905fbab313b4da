"""The commands, as click sees them."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from lockstep import __version__
from lockstep.cli.exits import EXIT_CLOSED_PIPE, UsageError

# Each is `command` in the module of that name, imported only when it is used.
COMMANDS = (
    *("status", "check", "report", "port", "audit", "diff", "table", "targets", "discover"),
    *("init", "waive", "attest", "ppl", "lsp", "explain", "schema"),
)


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

    Start with `lockstep status` and `lockstep audit`, which need no rules, then `lockstep init`.
    """


def invoke(arguments: list[str]) -> int:
    try:
        return int(cli.main(arguments, "lockstep", standalone_mode=False) or 0)
    except click.Abort:
        raise KeyboardInterrupt from None
    except click.ClickException as error:
        usage = io.StringIO()
        error.show(usage)
        raise UsageError(usage.getvalue().removesuffix("\n")) from None
