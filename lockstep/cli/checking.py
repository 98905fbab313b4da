"""The analysis behind `check` and `report`. A hook calls it without click."""

from pathlib import Path
from typing import Any

from lockstep.core.snapshot.locate import find_repository
from lockstep.engine.run.project import Request, find_root
from lockstep.output.results import Results, results_of


def checked(
    output_format: str, only: tuple[str, ...], ignore: tuple[str, ...], strict: bool, **request: Any
) -> Results:
    """The analysis that the `change` and `selection` options ask for."""
    asked = Request(**request)
    results = results_of(asked, only, ignore, strict)
    if output_format in ("sarif", "github"):
        return results._replace(prefix=path_prefix(find_root(asked.root)[0]))
    return results


def path_prefix(root: Path) -> str:
    """The way down to the root from the git top level, or else from the current folder."""
    root = root.resolve()
    repository = find_repository(root, from_top=True)
    top = repository.root if repository else Path.cwd()
    return f"{root.relative_to(top).as_posix()}/" if top in root.parents else ""
