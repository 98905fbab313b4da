"""`lockstep targets`."""

import os
from pathlib import Path
from typing import Any

import click

from lockstep.cli import options
from lockstep.cli.printing import complain, echo
from lockstep.core.errors import LockstepError
from lockstep.engine.run.project import Request, open_project
from lockstep.output.views.targets import as_json, routes_text, targets_text
from lockstep.semantics.targets.overview import routes_to, target_views
from lockstep.semantics.targets.units import built_units


@click.command("targets")
@click.argument("file", required=False)
@options.tree
@options.output_format("text", "json")
def command(file: str | None, output_format: str, **request: Any) -> int:
    """Show what each target builds, or who builds FILE and how."""
    project = open_project(Request(**request))
    facts, as_text = project.facts, output_format == "text"
    if not facts.rules.target:
        raise LockstepError(
            "the rules have no [target.*] table, and no compile_commands.json names a GPU;"
            " see `lockstep schema` for its keys"
        )
    if file is None:
        views = target_views(facts)
        echo(targets_text(views) if as_text else as_json("targets", views), as_text)
        return 0
    path = _in_tree(file, project.root)
    routes = routes_to(facts, path)
    echo(routes_text(path, routes) if as_text else as_json("routes", routes), as_text)
    problems = tuple(dict.fromkeys(u.problem for u in built_units(facts).values() if u.problem))
    complain(problems)
    return 2 if problems else 0


def _in_tree(file: str, root: Path) -> str:
    """A path from the current folder if that leads into the tree, else one from the root."""
    given = Path(file)
    whole = given.parent.resolve() / given.name
    if os.path.lexists(whole) and whole.is_relative_to(root.resolve()):
        return whole.relative_to(root.resolve()).as_posix()
    return given.as_posix()
