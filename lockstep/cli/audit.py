"""`lockstep audit`."""

import sys
from typing import Any

import click
from msgspec.structs import replace

from lockstep.cli import options
from lockstep.cli.checking import path_prefix
from lockstep.cli.members import name_half_written
from lockstep.cli.printing import show
from lockstep.core.findings import Finding, count
from lockstep.engine.run.project import Request, open_project
from lockstep.output.results import Results, age

_DEFAULT_LIMIT = 200
_DEFAULT_HUNKS = 900
"""A first look takes seconds, where 200 commits of a busy library take minutes."""


@click.command("audit")
@options.tree
@click.option("--since", metavar="REV", help="Walk every commit after this one.")
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    metavar="N",
    help=f"Walk the last N commits that edit source; 0 for all. Default: {_DEFAULT_LIMIT}.",
)
@options.output_format("text", "json", "markdown", "sarif", "github")
@options.detail
def command(
    since: str | None,
    limit: int | None,
    output_format: str,
    verbose: bool,
    full: bool,
    **request: Any,
) -> int:
    """List past one-sided changes that are still unported.

    The riskiest come first. Exits 1 if one of them is an error.
    """
    from lockstep.engine.run.audit import conclude, open_walk

    project = open_project(Request(**request))
    if limit is None and not since:
        walk = open_walk(project, request["rev"], None, _DEFAULT_LIMIT, _DEFAULT_HUNKS)
    else:
        walk = open_walk(project, request["rev"], since, limit or None)
    with click.progressbar(
        walk.batches(),
        len(walk.jobs),
        "Comparing copies",
        file=sys.stderr,
        hidden=not sys.stderr.isatty(),
    ) as batches:
        outcome = conclude(project, walk, [finding for batch in batches for finding in batch])
    name_half_written(project.facts)
    results = Results(
        replace(outcome, findings=tuple(map(_with_age, outcome.findings))),
        project.facts,
        against="its history",
        prefix=path_prefix(project.root) if output_format in ("sarif", "github") else "",
    )
    code = show(results, output_format, verbose, full)
    if walk.too_large:
        skipped = f"the {count(walk.too_large, 'commit')} with the most files"
        click.echo(f"Not searched: {skipped}; --limit {_DEFAULT_LIMIT} takes them too.", err=True)
    if walk.has_older:
        click.echo("Older commits were not walked; --limit 0 walks all.", err=True)
    elif not since and project.repository and project.repository.is_shallow():
        click.echo("This clone is shallow; `git fetch --unshallow` gets older commits.", err=True)
    return code


def _with_age(finding: Finding) -> Finding:
    if not finding.commit:
        return finding
    made = f"{finding.commit.id[:10]}, {age(finding.commit.date)}"
    details = (f"commit {finding.commit.id[:10]}: {finding.commit.subject}", *finding.details)
    return replace(finding, message=f"{finding.message} ({made})", details=details)
