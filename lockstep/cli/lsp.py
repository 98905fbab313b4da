"""`lockstep lsp`."""

from importlib.util import find_spec
from typing import Any

import click

from lockstep.cli import options
from lockstep.core.errors import LockstepError
from lockstep.engine.run.project import Request


@click.command("lsp")
@options.root
@options.config
@options.base
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some clients add it.
def command(**request: Any) -> None:
    """Serve an editor, on standard input and output."""
    if not find_spec("pygls"):
        raise LockstepError("the language server needs pygls; install lockstep with `[lsp]`")
    from lockstep.cli.editor.server import EditorServer

    EditorServer(Request(**request)).start_io()
