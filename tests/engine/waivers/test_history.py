"""Waiving what `audit` finds, and living with those waivers."""

import json

import pytest

from lockstep.engine.run import waiving
from tests.engine.git.library import BARRIER, FENCE, WARP_SYNC, A, B, library

FILE = "lockstep-waivers.toml"


def audited(tree):
    findings = json.loads(tree.run("audit", "--format", "json").out)["findings"]
    return [finding["fingerprint"] for finding in findings if finding["severity"] != "note"]


def two_missed_ports(tree):
    return library(tree).commit().edit(A, *BARRIER).commit().edit(A, *FENCE).commit()


@pytest.mark.parametrize("recent", [1, 200])
@pytest.mark.parametrize("which", [0, 1])
def test_a_fingerprint_of_audit(tree, monkeypatch, recent, which):
    monkeypatch.setattr(waiving, "_RECENT_COMMITS", recent)
    found = audited(two_missed_ports(tree))
    assert tree.run("waive", "--no-cache", found.pop(which)[:6], "--reason", "known").code == 0
    assert audited(tree) == found != []
    assert tree.loud() == []


def test_after_an_audit_only_the_commit_of_the_finding_is_replayed(tree, monkeypatch):
    first, second = audited(two_missed_ports(tree))
    monkeypatch.delattr(waiving, "open_walk")
    monkeypatch.delattr(waiving, "judge")
    assert tree.run("waive", first[:6], "--reason", "known").code == 0
    assert audited(tree) == [second]


def test_a_remembered_commit_is_used_beside_uncommitted_edits(tree, monkeypatch):
    first, second = audited(two_missed_ports(tree))
    (present,) = tree.edit(A, *WARP_SYNC).loud()
    monkeypatch.delattr(waiving, "open_walk")
    assert tree.run("waive", first, present["fingerprint"], "--reason", "known").code == 0
    assert (audited(tree), tree.loud()) == ([second], [])


def test_a_remembered_commit_that_is_gone(tree):
    first, second = audited(two_missed_ports(tree))
    tree.git("commit", "-q", "--amend", "-m", "reworded")
    tree.git("reflog", "expire", "--expire=now", "--all")
    tree.git("gc", "-q", "--prune=now")
    assert tree.run("waive", first, second, "--reason", "known").code == 0
    assert audited(tree) == []


def test_all_of_one_commit(tree):
    two_missed_ports(tree).edit(A, *WARP_SYNC)
    assert "1 waiver added" in tree.run("waive", "--all", "--commit=HEAD~", "--reason=known").out
    assert 'symbol = "load"' in tree.read(FILE)


def test_pruning_the_index_keeps_what_the_work_tree_needs(tree):
    library(tree).commit().edit(A, *BARRIER).run("waive", "--all", "--reason", "meant")
    assert "Nothing to change" in tree.run("waive", "--prune", "--staged").out
    tree.git("checkout", A)
    assert "1 waiver removed" in tree.run("waive", "--prune", "--staged").out


def test_all_takes_history_only_if_asked(tree):
    assert "--audit" in two_missed_ports(tree).run("waive", "--all", "--reason", "known").out
    assert len(audited(tree)) == 2
    assert "2 waivers added" in tree.run("waive", "--all", "--audit", "--reason", "known").out
    assert audited(tree) == tree.loud() == []
    assert [f["rule"] for f in tree.edit(B, *FENCE).commit().loud()] == ["unused-waiver"]
    assert "1 waiver removed" in tree.run("waive", "--prune").out


def test_a_fingerprint_that_history_lacks_too(tree):
    result = two_missed_ports(tree).run("waive", "00000000", "--reason", "known")
    assert (result.code, (tree.root / FILE).exists()) == (2, False)


def test_a_waiver_outlives_an_edit_to_both_statements(tree):
    library(tree).commit().edit(A, "(src, offset", "(src, int64(offset)")
    assert "1 waiver added" in tree.run("waive", "--all", "--reason", "known").out
    tree.commit().edit(A, "fetch(src,", "fetch(src, cache,").edit(
        B, "fetch(src,", "fetch(src, cache,"
    )
    assert tree.commit().loud() == []
    tree.edit(B, "cache, offset", "cache, int64(offset)")
    assert [finding["rule"] for finding in tree.commit().loud()] == ["unused-waiver"]


def test_a_comment_is_quoted_once(tree):
    old, new = BARRIER
    library(tree).commit().edit(A, old, new.replace("()", "()  # lockstep: todo sm107 -- later"))
    [owed] = tree.commit().findings()
    assert owed["details"] == [f"owed at {A}:4: later"]
    [mistake] = tree.edit(A, " -- later", "").loud()
    assert (mistake["rule"], mistake["details"]) == ("unused-waiver", [])
