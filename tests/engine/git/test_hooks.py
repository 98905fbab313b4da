"""`check --staged`, run by git itself as a hook."""

import shlex

import pytest

from tests.engine.git.library import (
    BARRIER,
    FENCE,
    LOCKSTEP,
    SPLIT_LOAD,
    WARP_SYNC,
    A,
    B,
    attempt,
    drifted,
    library,
    places,
)
from tests.engine.git.library import FEATURE as FEATURE_RULES
from tests.engine.git.library import RULES as FAMILY_RULES
from tests.support import Tree


def install(tree, *options, name="pre-commit"):
    hook = tree.root / ".git/hooks" / name
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\nexec {shlex.join([*LOCKSTEP, 'check', '--staged', *options])}\n")
    hook.chmod(0o755)
    return tree


def commit(tree, *options):
    return attempt(tree, "git", "commit", "-m", "work", *options)


def assert_refused(done):
    assert done.returncode != 0
    assert "error[unported-change]" in done.stdout


def assert_accepted(done):
    assert done.returncode == 0, done.stdout
    assert "No errors or warnings" in done.stdout


def test_only_what_is_staged_counts(tree):
    library(tree).commit().edit(A, *BARRIER).git("add", A)
    tree.edit(B, *BARRIER)
    assert places(tree.loud("--staged")) == [(B, "load")]
    assert tree.loud() == []


def test_commit_all_is_read_from_its_temporary_index(tree):
    install(library(tree).commit()).edit(A, *BARRIER)
    assert_refused(commit(tree, "-a"))
    assert_accepted(commit(tree.edit(B, *BARRIER), "-a"))


def test_commit_of_one_path_leaves_out_the_staged_port(tree):
    install(library(tree).commit()).edit(A, *BARRIER).edit(B, *BARRIER).git("add", "-A")
    assert_refused(commit(tree, A))
    assert_accepted(commit(tree))


@pytest.mark.parametrize("how", [["-a"], [f"gpu/{A}"], []])
@pytest.mark.parametrize("linked", [False, True])
def test_a_root_below_the_top_level_sees_the_same_index(tree, tmp_path, how, linked):
    library(Tree(tree.root / "gpu"))
    install(tree.commit(), "--root", "gpu")
    if linked:
        tree.git("worktree", "add", "-q", tmp_path / "linked")
        tree = Tree(tmp_path / "linked")
    tree.edit(f"gpu/{A}", *BARRIER)
    if not how:
        tree.git("add", "-A")
    assert_refused(commit(tree, *how))
    assert_accepted(commit(tree.edit(f"gpu/{B}", *BARRIER), "-a"))


@pytest.mark.parametrize("root", [[], ["--root", "."], ["--root", "gpu"]])
def test_a_relative_index_file(tree, monkeypatch, root):
    inner = library(Tree(tree.root / "gpu") if "gpu" in root else tree)
    tree.commit()
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/other-index")
    tree.git("read-tree", "HEAD")
    inner.edit(A, *BARRIER)
    tree.git("add", "-A")
    assert places(tree.loud("--staged", *root)) == [(B, "load")]


@pytest.mark.parametrize("where", ["beside", "tree/nested"])
def test_the_variables_of_a_hook_do_not_reach_another_repository(
    tree, tmp_path, monkeypatch, where
):
    tree.write({"notes.txt": "x"}).commit()
    other = library(Tree(tmp_path / where)).commit()
    other.edit(A, *BARRIER).git("add", A)
    monkeypatch.setenv("GIT_DIR", str(tree.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tree.root / ".git/index"))
    assert places(tree.loud("--staged", "--root", other.root)) == [(B, "load")]


def test_a_git_folder_that_only_variables_name(tree, tmp_path, monkeypatch):
    library(Tree(tree.root / "gpu"))
    tree.commit().edit(f"gpu/{A}", *BARRIER)
    (tree.root / ".git").rename(tmp_path / "apart")
    monkeypatch.setenv("GIT_DIR", "../apart")
    monkeypatch.setenv("GIT_WORK_TREE", ".")
    assert places(tree.loud("--root", "gpu")) == [(B, "load")]


def test_amending_with_the_port_passes_and_with_another_edit_does_not(tree):
    install(library(tree).commit().edit(A, *BARRIER).commit())
    assert_accepted(commit(tree.edit(B, *BARRIER), "-a", "--amend"))
    assert_refused(commit(tree.edit(A, *FENCE), "-a", "--amend"))


def test_the_first_commit_reports_everything(tree):
    library(tree, FAMILY_RULES + FEATURE_RULES).edit(A, *SPLIT_LOAD).git("init", "-q")
    install(tree).git("add", "-A")
    refused = commit(tree)
    assert refused.returncode != 0
    assert "error[unported-feature]" in refused.stdout
    tree.edit(B, *SPLIT_LOAD).git("add", "-A")
    assert_accepted(commit(tree))


def test_with_nothing_staged_everything_is_reported(tree):
    assert places(drifted(tree).loud("--staged"), "unported-feature") == [(B, "load")]
    tree.write({"notes.txt": "x"}).git("add", "-A")
    assert tree.loud("--staged") == []


def test_an_intent_to_add_is_not_staged(tree):
    drifted(tree).write({"notes.txt": "x", "kernels/scan_sm90.py": b"\0"}).git("add", "-N", ".")
    assert places(tree.loud("--staged"), "unported-feature") == [(B, "load")]


def test_an_empty_file_is_staged(tree):
    drifted(tree).write({"__init__.py": ""}).git("add", ".")
    assert tree.loud("--staged") == []


def test_the_range_that_pre_commit_names_is_not_checked_out(tree, monkeypatch):
    library(tree).commit().git("switch", "-qc", "topic")
    tree.edit(A, *BARRIER).commit().git("switch", "-q", "main")
    tree.edit(A, *FENCE).commit()
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "main")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "topic")
    assert places(tree.loud("--staged")) == [(B, "load")]
    assert tree.loud() == []


@pytest.fixture
def diverged(tree):
    """Each branch has a one-sided change of its own."""
    library(tree).write({"notes.txt": "first\n"}).commit().git("switch", "-qc", "topic")
    tree.edit(A, *BARRIER).write({"notes.txt": "topic\n"}).commit().git("switch", "-q", "main")
    return tree.edit(A, *FENCE).commit()


@pytest.fixture
def conflicted(diverged):
    diverged.write({"notes.txt": "main\n"}).commit()
    assert "CONFLICT" in attempt(diverged, "git", "merge", "topic").stdout
    return diverged


def test_a_merge_is_not_blamed_for_what_it_brings_in(conflicted):
    assert conflicted.loud("--staged") == conflicted.loud() == []
    assert_accepted(commit(install(conflicted).write({"notes.txt": "both\n"}), "-a"))


def test_a_merge_is_blamed_for_its_own_edit(conflicted):
    conflicted.write({"notes.txt": "both\n"}).edit(A, *WARP_SYNC).git("add", "-A")
    assert places(conflicted.loud("--staged")) == [(B, "reduce")]


def test_an_edit_beside_an_incoming_one_is_still_seen(conflicted):
    conflicted.edit(A, "    sync_threads()\n", "    sync_threads()\n    sync_warp()\n")
    assert places(conflicted.loud()) == [(B, "load")]


def test_a_base_during_a_merge_counts_what_is_being_merged(conflicted):
    assert places(conflicted.loud("--base", "topic")) == [(B, "store")]


def test_a_clean_merge_is_not_blamed_either(diverged):
    install(diverged, name="pre-merge-commit")
    assert_accepted(attempt(diverged, "git", "merge", "--no-edit", "topic"))


def test_drift_that_a_merge_brings_in_is_old(tree):
    library(tree, FAMILY_RULES + FEATURE_RULES).commit().git("switch", "-qc", "topic")
    tree.edit(A, *SPLIT_LOAD).commit().git("switch", "-q", "main")
    tree.edit(A, "spread(total, lanes)", "spread(total, lanes, split_kv)").commit()
    tree.git("merge", "--no-commit", "topic")
    found = tree.findings("--staged")
    assert places(found, "unported-feature") == [(B, "load"), (B, "reduce")]
    assert {finding["excuse"] for finding in found} == {"old"}


@pytest.mark.parametrize(("options", "cause"), [(["--staged"], "git add"), ([], "markers")])
def test_an_unresolved_member_is_named(tree, options, cause):
    library(tree).commit().git("switch", "-qc", "topic")
    tree.edit(A, "tile * stride", "tile * 2").commit().git("switch", "-q", "main")
    tree.edit(A, "tile * stride", "tile * 3").commit()
    assert "CONFLICT" in attempt(tree, "git", "merge", "topic").stdout
    result = tree.run("check", *options)
    assert result.code == 2
    assert A in result.err and cause in result.err


@pytest.mark.parametrize(
    ("start", "other", "side"), [("main", "fix", "ours"), ("fix", "main", "theirs")]
)
@pytest.mark.parametrize("fix", [BARRIER, ("tile * stride", "int64(tile) * stride")])
def test_a_merge_that_drops_a_fix_from_one_sibling(tree, start, other, side, fix):
    library(tree).commit().git("switch", "-qc", "fix")
    tree.edit(A, *fix).edit(B, *fix).commit().git("switch", "-q", "main")
    tree.edit(
        B,
        "stride\n    values = fetch(src, offset)",
        "stride  # a\n    values = fetch(src, offset)  # b",
    )
    tree.commit().git("switch", "-q", start)
    assert "CONFLICT" in attempt(tree, "git", "merge", other).stdout
    tree.git("checkout", f"--{side}", B)
    tree.git("add", "-A")
    (found,) = tree.loud("--staged")
    assert "each parent had these two in step" in found["details"][0]
    tree.edit(B, *fix).git("add", "-A")
    assert tree.loud("--staged") == []


@pytest.mark.parametrize(
    "edit", [FENCE, ("    values = fetch", "    sync_warp()\n    values = fetch")]
)
def test_a_merge_of_edits_to_different_siblings_is_not_blamed(tree, edit):
    library(tree).commit().git("switch", "-qc", "topic")
    tree.edit(A, *BARRIER).commit().git("switch", "-q", "main")
    tree.edit(B, *edit).commit().git("merge", "--no-commit", "topic")
    assert tree.loud("--staged") == []
