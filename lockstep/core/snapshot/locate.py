"""Find the repository that holds a folder.

A hook inherits variables such as `GIT_DIR` and `GIT_INDEX_FILE`. They may be relative, and they
describe the repository of the current folder, which need not be the one that is checked.
"""

import os
from pathlib import Path
from typing import NamedTuple

from lockstep.core.errors import LockstepError
from lockstep.core.snapshot.git import LOCATING_VARIABLES, Repository, run_git


class _Location(NamedTuple):
    git_dir: Path
    top: Path | None
    """`None` without a work tree."""
    algorithm: str
    variables: dict[str, str]


def find_repository(folder: Path, *, from_top: bool) -> Repository | None:
    """The repository that holds `folder`. A folder that git ignores is not part of one."""
    try:
        found = _inherited() if folder == Path.cwd() else _choose(folder, _inherited())
        found = found or _locate(folder, {})
    except FileNotFoundError:
        if any((parent / ".git").exists() for parent in (folder, *folder.parents)):
            raise LockstepError(
                f"{folder} is in a git repository, but git is not on PATH. Install git:"
                " without it, lockstep cannot see what changed"
            ) from None
        return None
    if found is None:
        return None
    root = found.top if found.top and from_top else folder
    if found.top and root != found.top and _is_ignored(root, found):
        return None
    return Repository(
        root,
        bare=found.top is None,
        algorithm=found.algorithm,
        git_dir=found.git_dir,
        variables=found.variables,
    )


def _choose(folder: Path, inherited: _Location | None) -> _Location | None:
    """The inherited repository, unless `folder` lies outside it or in one nested in it."""
    if inherited is None:
        return None
    own = _locate(folder, {})
    if own and own.git_dir == inherited.git_dir and own.top and inherited.top:
        return inherited if folder.is_relative_to(inherited.top) else own
    top = inherited.top or inherited.git_dir
    nested = own and own.git_dir != inherited.git_dir and (own.top or folder).is_relative_to(top)
    return inherited if folder.is_relative_to(top) and not nested else own


def _inherited() -> _Location | None:
    """The repository that the environment names, with variables that hold from any folder."""
    given = {name: os.environ[name] for name in LOCATING_VARIABLES if os.environ.get(name)}
    found = _locate(Path.cwd(), given) if given else None
    if found is None:
        return None
    start = found.top or Path.cwd()  # git moves to the top level before it opens the index.
    variables = {name: str(start / value) for name, value in given.items()}
    variables["GIT_DIR"] = str(found.git_dir)
    if found.top:
        variables["GIT_WORK_TREE"] = str(found.top)
    return found._replace(variables=variables)


def _locate(folder: Path, variables: dict[str, str]) -> _Location | None:
    questions = ("--show-object-format", "--is-inside-work-tree", "--show-cdup", "--git-dir")
    done = run_git(folder, variables, "rev-parse", *questions)
    if done.returncode:
        if b"not a git repository (or any" in done.stderr:
            return None
        raise LockstepError(f"git cannot open {folder}: {os.fsdecode(done.stderr).strip()}")
    algorithm, inside, rest = os.fsdecode(done.stdout).removesuffix("\n").split("\n", 2)
    algorithm = "sha256" if algorithm == "sha256" else "sha1"  # Older git repeats the question.
    if inside != "true":
        return _Location((folder / rest.rpartition("\n")[2]).resolve(), None, algorithm, variables)
    up, _, git_dir = rest.partition("\n")
    return _Location((folder / git_dir).resolve(), (folder / up).resolve(), algorithm, variables)


def _is_ignored(folder: Path, location: _Location) -> bool:
    if run_git(folder, location.variables, "check-ignore", "-q", ".").returncode:
        return False
    return not run_git(folder, location.variables, "ls-files", "-z").stdout
