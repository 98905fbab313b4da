"""`lockstep waive`."""

from collections.abc import Iterator
from typing import Any

import click

from lockstep.cli import options
from lockstep.core.findings import count
from lockstep.engine.run.project import Request, open_project
from lockstep.engine.run.waiving import WaiveOptions, WaiveResult, waive
from lockstep.engine.waivers.file import WAIVER_FILE
from lockstep.output.terminal import printable

_MOST_LISTED = 20


@click.command("waive")
@click.argument("fingerprints", nargs=-1, metavar="[FINGERPRINT]...")
@click.option("--reason", default="", metavar="TEXT", help="Why this is on purpose.")
@click.option("--all", "everything", is_flag=True, help="Waive every error and warning.")
@click.option("--audit", is_flag=True, help="With --all: those of `audit` too, in all history.")
@click.option("--commit", metavar="REV", help="Look only at what `audit` finds of this commit.")
@click.option("--prune", is_flag=True, help="Remove the entries that waive nothing any more.")
@options.root
@options.config
@options.no_cache
@options.staged
@options.base
def command(
    fingerprints: tuple[str, ...],
    reason: str,
    everything: bool,
    audit: bool,
    commit: str | None,
    prune: bool,
    **request: Any,
) -> None:
    """Record findings as known, in lockstep-waivers.toml.

    Each needs a --reason. The first four characters of a fingerprint will do. For a finding about
    a change, give the same --staged or --base as to `check`. One that `audit` gave is looked up in
    history.
    """
    if not (fingerprints or everything or prune):
        raise click.UsageError("give fingerprints, --all or --prune")
    if fingerprints and everything:
        raise click.UsageError("give either fingerprints or --all")
    if (fingerprints or everything) and not reason.strip():
        raise click.UsageError("a waiver needs a --reason")
    if commit == "":
        raise click.UsageError("--commit is empty; is a variable unset?")
    project = open_project(Request(**request))
    result = waive(
        project, WaiveOptions(fingerprints, everything, reason.strip(), prune, audit, commit)
    )
    in_git = project.repository is not None
    for line in _lines(result, in_git=in_git):
        click.echo(printable(line))
    if everything and in_git and not (audit or result.is_written):
        click.echo("`check` finds nothing to waive. For what `audit` finds, add --audit.")


def _lines(result: WaiveResult, *, in_git: bool) -> Iterator[str]:
    listed = [
        *(f"waived {f.fingerprint} {f.rule}: {f.message}" for f in result.waived),
        *(f"already {f.excuse} {f.fingerprint} {f.rule}: {f.message}" for f in result.already),
        *(f"removed {e.fingerprint} {e.rule}: {e.finding}" for e in result.removed),
    ]
    yield from listed[:_MOST_LISTED]
    if listed[_MOST_LISTED:]:
        yield f"... and {len(listed) - _MOST_LISTED:,} more"
    if not result.is_written:
        yield f"Nothing to change in {WAIVER_FILE}."
        return
    done = {"added": len(result.waived), "removed": len(result.removed), "cut": result.trimmed}
    parts = ", ".join(f"{count(n, 'waiver')} {verb}" for verb, n in done.items() if n)
    yield f"Wrote {WAIVER_FILE}: {parts}." + (" Stage it with your change." if in_git else "")
