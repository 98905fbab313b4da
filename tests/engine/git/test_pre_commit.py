"""`.pre-commit-hooks.yaml`, run by the real pre-commit.

Installing the hook takes a while, so one test does it once and walks through every case.
"""

import shutil
import sys
from pathlib import Path

from tests.engine.git.library import BARRIER, FENCE, SPLIT_LOAD, A, B, attempt, drifted
from tests.support import Tree

PROJECT = Path(__file__).parents[3]
PRE_COMMIT = (sys.executable, "-m", "pre_commit")
CONFIG = """
repos:
  - repo: {repo}
    rev: {rev}
    hooks:
      - id: lockstep
"""


def published(folder):
    """The project as it is on disk, committed to a repository of its own."""
    for name in ("lockstep", "rules"):
        shutil.copytree(PROJECT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(PROJECT / name, folder)
    return Tree(folder).commit()


def test_the_hook(tree, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    hooks = published(tmp_path / "lockstep")
    config = CONFIG.format(repo=hooks.root, rev=hooks.git("rev-parse", "HEAD"))
    drifted(tree.write({".pre-commit-config.yaml": config}))

    def passes(*command):
        done = attempt(tree, *command)
        assert done.returncode == 0, done.stdout

    def fails(saying, *command):
        done = attempt(tree, *command)
        assert done.returncode != 0 and saying in done.stdout, done.stdout

    passes(*PRE_COMMIT, "install", "--install-hooks", "-t", "pre-commit", "-t", "pre-push")
    commit = ("git", "commit", "-m", "work")

    # A one-sided commit is refused, even with the port on disk; the old drift does not block.
    tree.edit(A, *BARRIER).edit(B, *BARRIER).git("add", A)
    fails("error[unported-change]", *commit)
    passes(*commit, "-a")

    # pre-commit passes no deletion to a hook.
    tree.git("rm", "-q", B)
    fails("no sibling", *commit)
    tree.git("reset", "-q", "--hard")

    # All files means old drift too, and the files as they are on disk.
    fails("error[unported-feature]", *PRE_COMMIT, "run", "--all-files")
    tree.edit(B, *SPLIT_LOAD)
    passes(*PRE_COMMIT, "run", "--all-files")
    passes(*commit, "-a")

    # A commit that got past the hook is caught in a range, and before a push.
    tree.git("init", "-q", "--bare", "../remote")
    tree.git("remote", "add", "origin", "../remote")
    tree.edit(A, *FENCE)
    passes("git", "push", "origin", "main")  # The first push, with an edit that is not in it.
    passes(*commit, "-a", "--no-verify")
    fails("error[unported-change]", *PRE_COMMIT, "run", "--from-ref=HEAD~1", "--to-ref=HEAD")
    fails("error[unported-change]", "git", "push", "origin", "main")
    fails("error[unported-change]", *PRE_COMMIT, "run", "--all-files")
    passes(*commit, "--amend")
    tree.edit(B, *FENCE)
    passes(*commit, "-a")
    passes("git", "push", "origin", "main")
