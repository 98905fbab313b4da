"""`lockstep check`."""

from pathlib import Path
from typing import Any

import click

from lockstep.cli import options
from lockstep.cli.printing import show
from lockstep.core.snapshot.locate import find_repository
from lockstep.engine.run.analysis import analyse
from lockstep.engine.run.project import Request, open_project
from lockstep.engine.run.selection import rule_names, select
from lockstep.output.results import Results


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


def checked(
    output_format: str, only: tuple[str, ...], ignore: tuple[str, ...], strict: bool, **request: Any
) -> Results:
    """The analysis that the `change` and `selection` options ask for."""
    only, ignore = rule_names(only, "--select"), rule_names(ignore, "--ignore")
    project, outcome = analyse(open_project(Request(**request)))[:2]
    selected = select(outcome, project.facts.rules, only, ignore, strict)
    return Results(
        selected,
        project.facts,
        against=" and ".join(base.label for base in project.bases),
        before=project.facts.of(project.bases[0]) if project.bases else None,
        prefix=path_prefix(project.root) if output_format in ("sarif", "github") else "",
        left_out=len(outcome.findings) - len(selected.findings),
    )


def path_prefix(root: Path) -> str:
    """The way down to the root from the git top level, or else from the current folder."""
    root = root.resolve()
    repository = find_repository(root, from_top=True)
    top = repository.root if repository else Path.cwd()
    return f"{root.relative_to(top).as_posix()}/" if top in root.parents else ""
