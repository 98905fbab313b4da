import json

import pytest

from tests.siblings.changes.siblings import family

STORE = "  tile[col] = in[offset];\n"
BARRIER = (STORE, f"{STORE}  __syncthreads();\n")
CONSTANT = ("= 64", "= 128")


def audit(tree, *options):
    result = tree.run("audit", "--format", "json", *options)
    assert result.code in (0, 1), result.err
    return json.loads(result.out)["findings"]


def test_missed_ports_come_riskiest_first_at_todays_lines(tree, monkeypatch):
    source, sibling = family(tree, "cu")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-03-04T12:00:00Z")
    fix = tree.edit(source, *BARRIER).commit("Fix the race").git("rev-parse", "HEAD")
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    tree.edit(source, *CONSTANT).commit("Retune")
    for path in (source, sibling):
        tree.edit(path, "#include", "// Scales each row.\n\n#include").commit()
    first, second = audit(tree)
    assert first["commit"] == {"id": fix, "date": "2020-03-04", "subject": "Fix the race"}
    assert "years ago" in first["message"] and "today" in second["message"]
    assert (first["sites"][0]["line"], first["related"][0]["line"]) == (12, 13)
    assert tree.run("audit").code == 1
    assert "Fix the race" in tree.run("audit", "--format", "markdown").out


LATER = {
    "ported": ("sm100.cu", *BARRIER),
    "reverted": ("sm90.cu", *reversed(BARRIER)),
    "waived": ("sm90.cu", "__syncthreads();", "__syncthreads();  // lockstep: only sm90 -- why"),
}


@pytest.mark.parametrize("later", LATER.values(), ids=LATER)
def test_what_has_been_settled_since_is_not_listed(tree, later):
    source, _ = family(tree, "cu")
    tree.edit(source, *BARRIER).commit().edit(*later).commit()
    assert not [finding for finding in audit(tree) if finding["severity"] != "note"]


def test_a_value_that_changed_twice_is_still_listed_but_not_ported(tree):
    source, _ = family(tree, "cu")
    tree.edit(source, *CONSTANT).commit().edit(source, "= 128", "= 256").commit()
    assert len(audit(tree)) == 1
    assert "changed it again since" in tree.run("port", "--commit", "HEAD~").err


def test_members_are_followed_through_moves(tree):
    source, sibling = family(tree, "cu")
    tree.edit(source, *BARRIER).commit()
    for path in (source, sibling):
        tree.git("mv", path, f"scale [{path[:-3]}].cu")
    tree.write({"lockstep.toml": '[family.scale]\npattern = "scale ?{target}?.cu"\n'}).commit()
    assert [finding["sites"][0]["path"] for finding in audit(tree)] == ["scale [sm100].cu"]


def test_since_and_limit_bound_the_walk(tree):
    source, _ = family(tree, "cu")
    tree.edit(source, *BARRIER).commit().edit(source, *CONSTANT).commit()
    assert [len(audit(tree, *o)) for o in ([], ["--since", "HEAD~"], ["--limit", "1"])] == [2, 1, 1]
    assert "Older commits were not walked" in tree.run("audit", "--limit", "1").err


def test_port_commit_writes_that_commit_alone(tree):
    source, sibling = family(tree, "cu")
    wanted = tree.read(sibling).replace(*BARRIER)
    tree.edit(source, *BARRIER).commit().edit(source, *CONSTANT).commit()
    assert "lockstep port --commit " in audit(tree)[0]["next"]
    assert tree.run("port", "--commit", "HEAD~", "--write").code == 0
    assert (tree.read(sibling), len(audit(tree))) == (wanted, 1)


def test_no_history_and_no_such_commit_are_failures(tree):
    tree.write({"a.cu": "", "b.cu": "", "lockstep.toml": '[family.f]\nmembers = ["a.cu", "b.cu"]'})
    assert tree.run("audit")[::2] == (
        2,
        f"lockstep: {tree.root} has no history, as it is not in git; use --base DIR\n",
    )
    assert tree.commit().run("audit", "--since=--all").code == 2
