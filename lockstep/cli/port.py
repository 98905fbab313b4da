"""`lockstep port`."""

import os
import stat
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from lockstep.cli import options
from lockstep.cli.members import name_half_written
from lockstep.core.errors import LockstepError
from lockstep.core.findings import Site, count
from lockstep.engine.run.project import Request, open_project
from lockstep.output.terminal import printable, would_be_obeyed

if TYPE_CHECKING:
    from lockstep.siblings.port.files import Rewrite


@click.command("port")
@options.change
@click.option(
    "--feature",
    "features",
    multiple=True,
    metavar="NAME",
    help="Port this declared feature instead of the change. Repeatable.",
)
@click.option("--commit", metavar="REV", help="Port what is still missing of this past commit.")
@click.option(
    "--to", multiple=True, metavar="TARGET|PATH", help="Port to this member only. Repeatable."
)
@click.option("--write", is_flag=True, help="Edit the files instead of printing a patch.")
def command(
    features: tuple[str, ...], commit: str | None, to: tuple[str, ...], write: bool, **request: Any
) -> int:
    """Print the missing hunks as a patch.

    The change is what is not yet committed, unless an option names another.
    Exits 1 if some hunks have to be ported by hand.
    """
    from lockstep.core.snapshot.folder import Folder
    from lockstep.core.store.rewrites import replace_files
    from lockstep.engine.run.ports import wanted_ports
    from lockstep.siblings.port.files import patch, rewrites

    if features and commit:
        raise LockstepError("--feature and --commit each say what to port; give one")
    project = open_project(Request(**request))
    if write and project.repository and project.repository.bare:
        raise LockstepError("--write: a bare repository has no files to edit")
    ports = wanted_ports(project, features, commit, to)
    files = rewrites(project.facts, ports, Folder(project.root) if write else None)
    name_half_written(project.facts)
    if write:
        replace_files(project.root, (file[:3] for file in files if file.old != file.new))
    else:
        _print_patch(b"".join(map(patch, files)))
    for line in _summary(files, written=write, with_steps=bool(features)):
        click.echo(printable(line), err=True)
    return any(port.port_blocker for file in files for port in file.ports)


def _print_patch(patch: bytes) -> None:
    """A patch cannot be escaped and still apply, and a pipe may lead to a CI log."""
    text = patch.decode(errors="replace")
    if sys.stdout.isatty():
        for line in text.splitlines():
            click.echo(printable(line))
    elif would_be_obeyed(text) and not _prints_to_a_file():
        raise LockstepError(
            "the patch holds text that a terminal or a CI runner would obey;"
            " redirect it to a file, or use --write"
        )
    else:
        click.echo(patch, nl=False)


def _prints_to_a_file() -> bool:
    with suppress(OSError, ValueError):
        return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    return False


def _summary(files: "list[Rewrite]", *, written: bool, with_steps: bool) -> list[str]:
    lines = []
    for file in files:
        if hunks := sum(len(port.sites) for port in file.ports if not port.port_blocker):
            verb = "ported" if written else "the patch ports"
            lines.append(f"{verb} {count(hunks, 'hunk')} to {file.path}")
    for port in (port for file in files for port in file.ports if port.port_blocker):
        place = f"{port.path}:{port.sites[0].line}" if port.sites else port.path
        more = f" and {len(port.sites) - 1} more" if port.sites[1:] else ""
        lines.append(f"left to port by hand: {place}{more}: {port.port_blocker}")
        lines += map(_step, port.sites if with_steps else ())
    return lines or ["nothing to port"]


def _step(site: Site) -> str:
    model = f"; see {site.origin.path}:{site.origin.line}" if site.origin else ""
    return f"  line {site.line}: {site.label}{model}"
