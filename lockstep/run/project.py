"""From the options of a command to the tree to check, its bases and its rules."""

import os
from pathlib import Path
from typing import NamedTuple

from lockstep.config import load
from lockstep.config.model import Config
from lockstep.errors import LockstepError
from lockstep.facts import Facts
from lockstep.facts.cache import Cache, user_cache
from lockstep.snapshot import stored
from lockstep.snapshot.base import Snapshot
from lockstep.snapshot.folder import Folder, WorkTree
from lockstep.snapshot.git import Repository, find_repository


class Request(NamedTuple):
    root: Path | None = None
    config: str | None = None
    staged: bool = False
    base: str | None = None
    rev: str | None = None
    no_cache: bool = False


class Project(NamedTuple):
    root: Path
    repository: Repository | None
    facts: Facts
    bases: tuple[Snapshot, ...]
    """What changes are measured from. A merge in progress has several."""
    excuses_old: bool
    """Whether a finding that a base has too is only a note."""


def open_project(request: Request) -> Project:
    root, repository = find_root(request.root)
    checked = open_tree(request, root, repository)
    bases, excuses_old = _bases(request, repository, checked)
    cache = None if request.no_cache else user_cache()
    config = _config(request, checked, repository, cache)
    return Project(root, repository, Facts(checked, config, cache), bases, excuses_old)


def find_root(given: Path | None) -> tuple[Path, Repository | None]:
    if given and not given.is_dir():
        raise LockstepError(f"--root: {given} is not a folder")
    repository = find_repository((given or Path.cwd()).resolve(), from_top=given is None)
    return (repository.root if repository else given or Path.cwd()), repository


def open_tree(request: Request, root: Path, repository: Repository | None) -> Snapshot:
    if request.staged and request.rev:
        raise LockstepError("--staged and --rev each name the tree to check; give one")
    if repository is None:
        if request.staged or request.rev:
            option = "--staged" if request.staged else "--rev"
            raise LockstepError(f"{option} needs a git repository, and {root} is not in one")
        return Folder(root)
    if request.rev:
        return stored.commit(repository, commit_id(repository, request.rev, "--rev"))
    if repository.bare:
        raise LockstepError(f"{root} is a bare repository; name a commit with --rev")
    return stored.index(repository) if request.staged else WorkTree(repository)


def commit_id(repository: Repository, revision: str, option: str) -> str:
    if found := repository.commit_id(revision):
        return found
    raise LockstepError(f"{option}: git knows no commit `{revision}`; it may need to be fetched")


def _bases(
    request: Request, repository: Repository | None, checked: Snapshot
) -> tuple[tuple[Snapshot, ...], bool]:
    if request.base:
        return (_named_base(request, request.base, repository),), True
    head = repository and not request.rev and repository.commit_id("HEAD")
    if not repository or not head:
        return (), False
    base = stored.commit(repository, head)
    is_staged = isinstance(checked, stored.Stored) and checked.entries != base.entries
    return (base,), is_staged


def _named_base(request: Request, base: str, repository: Repository | None) -> Snapshot:
    if os.path.isdir(base) and not (repository and repository.commit_id(base)):  # noqa: PTH112
        return Folder(Path(base))
    if repository is None:
        raise LockstepError(f"--base: {base} is not a folder, and the root is not in git")
    tip = commit_id(repository, request.rev or "HEAD", "--base")
    fork = repository.merge_base(commit_id(repository, base, "--base"), tip)
    if fork is None:
        raise LockstepError(
            f"--base: `{base}` shares no history with the checked commit. If the clone is shallow,"
            " run `git fetch --unshallow`, or set `fetch-depth: 0` in actions/checkout"
        )
    return stored.commit(repository, fork)


def _config(
    request: Request, checked: Snapshot, repository: Repository | None, cache: Cache | None
) -> Config:
    if request.config:
        return load.load_named(request.config)
    config = load.load_from_tree(checked)
    if not config and repository and not repository.bare and not isinstance(checked, Folder):
        # Rules that are not committed yet can be tried on the index or on an old commit.
        config = load.load_from_tree(WorkTree(repository))
    if config:
        return config
    from lockstep.discover.rules import discovered_config

    return discovered_config(checked, cache)
