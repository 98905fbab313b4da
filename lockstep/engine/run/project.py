"""From the options of a command to the tree to check, its bases and its rules."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from lockstep.core.config import load
from lockstep.core.config.model import Config, Rules
from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts
from lockstep.core.facts.cache import Cache, user_cache
from lockstep.core.snapshot import stored
from lockstep.core.snapshot.base import Snapshot
from lockstep.core.snapshot.folder import Folder, WorkTree
from lockstep.core.snapshot.git import UNSHALLOW, Repository
from lockstep.core.snapshot.locate import find_repository
from lockstep.engine.run import hooks
from lockstep.engine.run.found_targets import with_found_targets
from lockstep.source.languages import is_source

NO_RULES = Config(Rules(), "a search for copies (no rules file)", is_default=True)


class Request(NamedTuple):
    root: Path | None = None
    config: str | None = None
    staged: bool = False
    base: str | None = None
    rev: str | None = None
    no_cache: bool = False
    archs: tuple[str, ...] = ()
    unsaved: Mapping[str, str] | None = None
    """An editor's text for some of the files on disk."""


class Project(NamedTuple):
    root: Path
    repository: Repository | None
    facts: Facts
    bases: tuple[Snapshot, ...]
    """What changes are measured from. A merge in progress has several, as may a push."""
    excuses_old: bool
    """Whether a finding that a base has too is only a note."""


def open_project(request: Request) -> Project:
    _refuse_empty_options(request)
    root, repository = find_root(request.root)
    checked, bases, excuses_old = _trees(request, root, repository)
    cache = None if request.no_cache else user_cache()
    config = written_config(request, root, checked, repository, cache)
    if config is None:
        config = NO_RULES
        if not any(map(is_source, checked.candidates())):
            raise LockstepError(
                f"{checked.label} has no source files and no lockstep.toml, so there is nothing"
                " to check; give --root or --config"
            )
    config = with_found_targets(config, checked, root, cache, request.archs)
    return Project(root, repository, Facts(checked, config, cache), bases, excuses_old)


def find_root(given: Path | None) -> tuple[Path, Repository | None]:
    if given and not given.is_dir():
        raise LockstepError(f"--root: {given} is not a folder")
    repository = find_repository((given or Path.cwd()).resolve(), from_top=given is None)
    return (repository.root if repository else given or Path.cwd()), repository


def open_tree(request: Request, root: Path, repository: Repository | None) -> Snapshot:
    _refuse_unknown_tree(request, root, repository)
    if repository is None:
        return Folder(root, unsaved=request.unsaved)
    if request.rev:
        return stored.commit(repository, commit_id(repository, request.rev, "--rev"))
    if request.staged:
        return stored.index(repository)
    return WorkTree(repository, unsaved=request.unsaved)


def _refuse_unknown_tree(request: Request, root: Path, repository: Repository | None) -> None:
    if request.staged and request.rev:
        raise LockstepError("--staged and --rev each name the tree to check; give one")
    if repository is None and (request.staged or request.rev):
        option = "--staged" if request.staged else "--rev"
        raise LockstepError(f"{option} needs a git repository, and {root} is not in one")
    if repository and repository.bare and not request.rev:
        raise LockstepError(f"{root} is a bare repository; name a commit with --rev")


def commit_id(repository: Repository, revision: str, option: str) -> str:
    if found := repository.commit_id(revision):
        return found
    remedy = UNSHALLOW if repository.is_shallow() else "It may need to be fetched"
    raise LockstepError(f"{option}: git knows no commit `{revision}`. {remedy}")


def _refuse_empty_options(request: Request) -> None:
    """An unset variable in a CI script must not quietly turn the comparison off."""
    for option in ("base", "rev", "config"):
        if getattr(request, option) == "":
            raise LockstepError(f"--{option} is empty; is a variable unset?")


def _trees(
    request: Request, root: Path, repository: Repository | None
) -> tuple[Snapshot, tuple[Snapshot, ...], bool]:
    """The tree to check, its bases, and whether they excuse old drift."""
    if repository and request.staged and not request.rev and (named := hooks.named_range()):
        if named.is_push and not request.base:
            return _push(repository, named)
        request = request._replace(staged=False, base=request.base or named.start, rev=named.end)
    _refuse_unknown_tree(request, root, repository)
    if repository and not request.rev:
        repository.list_ahead(staged=request.staged)
    bases = _bases(request, repository)
    checked = open_tree(request, root, repository)
    if request.base or (request.staged and _is_staged(checked, bases)):
        return checked, bases, True
    if request.staged and hooks.is_manual_run() and repository and (head := repository.head()):
        # `pre-commit run --all-files` means the files on disk. In CI they are those of HEAD.
        start = stored.commit(repository, hooks.start_of_branch(repository, head))
        return WorkTree(repository, with_untracked=False), (start,), False
    return checked, bases, False


def _push(
    repository: Repository, pushed: hooks.CommitRange
) -> tuple[Snapshot, tuple[Snapshot, ...], bool]:
    """What a merge or a rebase brought in from a remote is no part of the push."""
    tip = commit_id(repository, pushed.end, "the push")
    known = [commit_id(repository, pushed.start, "the push")] if pushed.start else []
    bases = tuple(stored.commit(repository, oid) for oid in repository.last_published(tip, *known))
    return stored.commit(repository, tip), bases, bool(bases)


def _bases(request: Request, repository: Repository | None) -> tuple[Snapshot, ...]:
    if request.base:
        return (_named_base(request, request.base, repository),)
    if repository is None or request.rev:
        return ()
    return tuple(stored.commit(repository, parent) for parent in _parents(repository))


def _parents(repository: Repository) -> list[str]:
    """The parents that the next commit will have."""
    head = repository.head()
    return [head, *repository.merging()] if head else []


def _is_staged(index: Snapshot, parents: tuple[Snapshot, ...]) -> bool:
    assert isinstance(index, stored.Stored)
    return any(isinstance(p, stored.Stored) and p.entries != index.entries for p in parents)


def _named_base(request: Request, base: str, repository: Repository | None) -> Snapshot:
    if os.path.isdir(base) and not (repository and repository.commit_id(base)):  # noqa: PTH112
        return Folder(Path(base), algorithm=repository.algorithm if repository else "sha1")
    if repository is None:
        raise LockstepError(f"--base: {base} is not a folder, and the root is not in git")
    other = commit_id(repository, base, "--base")
    tips = [commit_id(repository, request.rev, "--rev")] if request.rev else _parents(repository)
    fork = repository.merge_base(other, *tips) if tips else None
    if fork is None:
        remedy = UNSHALLOW if repository.is_shallow() else "Name an ancestor, or a folder"
        raise LockstepError(f"--base: `{base}` has no merge base with the checked commit. {remedy}")
    return stored.commit(repository, fork)


def written_config(
    request: Request,
    root: Path,
    checked: Snapshot,
    repository: Repository | None,
    cache: Cache | None,
) -> Config | None:
    if request.config:
        return load.load_named(request.config, root)
    config = Facts(checked, Config(Rules(), ""), cache).cached(load.load_from_tree)
    if not config and repository and not repository.bare and not isinstance(checked, Folder):
        # Rules that are not committed yet can be tried on the index or on an old commit.
        # What only git knows of the work tree is in the index, where it has been looked for.
        config = load.load_from_tree(Folder(root) if request.staged else WorkTree(repository))
    return config
