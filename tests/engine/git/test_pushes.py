"""Pushes and whole-tree runs, with the variables that pre-commit sets for them."""

import pytest

from tests.engine.git.library import BARRIER, FENCE, WARP_SYNC, A, B, library, places
from tests.support import Tree


def cloned(tree, *options):
    tree.git("clone", "-q", *options, tree.root.as_uri(), "../clone")
    return Tree(tree.root.with_name("clone"))


@pytest.fixture
def branch(tree):
    """It has been pushed, and since then a colleague has put a one-sided edit on main."""
    clone = cloned(library(tree).commit())
    clone.git("switch", "-qc", "topic")
    clone.edit(A, *WARP_SYNC).commit().git("push", "-q", "origin", "topic")
    tree.edit(A, *BARRIER).commit()
    clone.git("fetch", "-q")
    return clone


def blocking_a_push(clone, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_LOCAL_BRANCH", "refs/heads/topic")
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", clone.git("rev-parse", "origin/topic"))
    monkeypatch.setenv("PRE_COMMIT_TO_REF", clone.git("rev-parse", "topic"))
    return places(clone.loud("--staged"))


def test_after_a_merge_only_new_edits_block(branch, monkeypatch):
    branch.git("merge", "-q", "--no-edit", "origin/main")
    assert blocking_a_push(branch, monkeypatch) == []
    assert blocking_a_push(branch.edit(A, *FENCE).commit(), monkeypatch) == [(B, "store")]


def test_an_edit_from_before_the_merge_blocks_too(branch, monkeypatch):
    branch.edit(A, *FENCE).commit().git("merge", "-q", "--no-edit", "origin/main")
    assert blocking_a_push(branch, monkeypatch) == [(B, "store")]


def test_after_a_rebase_only_the_branch_blocks(branch, monkeypatch):
    branch.git("rebase", "-q", "origin/main")
    assert blocking_a_push(branch, monkeypatch) == [(B, "reduce")]


def test_main_may_come_from_another_remote(branch, monkeypatch):
    branch.git("update-ref", "refs/remotes/upstream/main", "origin/main")
    branch.git("update-ref", "refs/remotes/origin/main", "main")
    branch.git("merge", "-q", "--no-edit", "upstream/main")
    assert blocking_a_push(branch, monkeypatch) == []


def test_the_first_push_checks_the_commit_and_not_the_disk(tree, monkeypatch):
    library(tree).commit().edit(A, *BARRIER).git("add", "-A")
    monkeypatch.setenv("PRE_COMMIT_LOCAL_BRANCH", "refs/heads/main")
    assert tree.loud("--staged") == []


@pytest.fixture
def all_files(monkeypatch):
    monkeypatch.setenv("PRE_COMMIT", "1")
    return lambda tree: places(tree.loud("--staged"))


def test_all_files_on_a_branch_judges_the_whole_branch(branch, all_files):
    branch.edit(A, *FENCE).commit().git("merge", "-q", "--no-edit", "origin/main")
    assert all_files(branch) == [(B, "reduce"), (B, "store")]


def test_all_files_in_a_pull_request_goes_by_its_target(branch, all_files, monkeypatch):
    monkeypatch.setenv("GITHUB_BASE_REF", "topic")
    assert all_files(branch.edit(A, *FENCE).commit().commit()) == [(B, "store")]


def test_all_files_on_main_judges_the_last_commit(tree, all_files):
    assert all_files(library(tree).commit()) == []
    assert all_files(tree.edit(A, *BARRIER).commit()) == [(B, "load")]
    assert all_files(tree.edit(B, *BARRIER)) == []


def test_all_files_with_no_history_does_not_pass(tree, all_files):
    result = cloned(library(tree).commit().commit(), "--depth=1").run("check", "--staged")
    assert result.code == 2 and "fetch-depth: 0" in result.err
