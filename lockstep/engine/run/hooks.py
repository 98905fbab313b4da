"""What pre-commit means by a run. It calls `check --staged` for pushes and whole trees too."""

import os
from typing import NamedTuple

from lockstep.core.errors import LockstepError
from lockstep.core.snapshot.git import UNSHALLOW, Repository

_MAIN_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


class CommitRange(NamedTuple):
    start: str | None
    """`None` for a push that includes the first commit."""
    end: str
    is_push: bool


def named_range() -> CommitRange | None:
    """The commits of a push, or of `--from-ref` and `--to-ref`."""
    pushed = os.environ.get("PRE_COMMIT_LOCAL_BRANCH")
    end = os.environ.get("PRE_COMMIT_TO_REF") or pushed
    start = os.environ.get("PRE_COMMIT_FROM_REF") or None
    return CommitRange(start, end, is_push=bool(pushed)) if end and (start or pushed) else None


def is_manual_run() -> bool:
    """`pre-commit run`, as opposed to a commit, for which git names the index."""
    return "PRE_COMMIT" in os.environ and "GIT_INDEX_FILE" not in os.environ


def start_of_branch(repository: Repository, head: str) -> str:
    """Where the work at `head` left its target branch. On that branch, the commit before."""
    target = os.environ.get("GITHUB_BASE_REF")
    named = (target and f"origin/{target}", os.environ.get("CI_MERGE_REQUEST_DIFF_BASE_SHA"))
    tips = (repository.commit_id(name) for name in (*named, *_MAIN_BRANCHES) if name)
    tip = next(filter(None, tips), None)
    fork = tip and repository.merge_base(tip, head)
    if fork and fork != head:
        return fork
    if repository.lacks_parents(head):
        raise LockstepError(
            f"nothing is staged, and there is no earlier commit to compare with. {UNSHALLOW}"
        )
    return repository.commit_id(f"{head}^") or head
