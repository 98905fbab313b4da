"""The analysis behind `check` and `report`. A hook calls it without click."""

from pathlib import Path
from typing import Any

from lockstep.core.snapshot.locate import find_repository
from lockstep.engine.run.analysis import analyse
from lockstep.engine.run.project import Request, open_project
from lockstep.engine.run.selection import rule_names, select
from lockstep.output.results import Results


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
