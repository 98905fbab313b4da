import re
import subprocess
import sys
import tomllib

import pytest
import tomli_w

from lockstep.core.store import atomic
from lockstep.validation.evidence.ledger import read_ledger
from tests.validation.evidence.project import EVIDENCE, FAILING, attest, entries, project, state


def notes(tree):
    return sorted(recorded.entry.note for recorded in read_ledger(tree.facts()))


def redate(tree, note, date):
    [line] = [line for line in tree.read(EVIDENCE).splitlines() if f'note = "{note}"' in line]
    tree.edit(EVIDENCE, line, re.sub(r"date = [^,]+", f"date = {date}T00:00:00Z", line))


@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3"])
@pytest.mark.parametrize("shared", [[], ["base"]])
def test_branches_merge_without_loss(tree, style, shared):
    project(tree).commit().git("config", "merge.conflictStyle", style)
    for note in shared:
        attest(tree, "--note", note)
    tree.commit().git("branch", "side")
    attest(tree, "--note", "ours")
    tree.commit().git("switch", "-q", "side")
    attest(tree, "--note", "theirs")
    tree.commit().git("merge", "-q", "--no-edit", "main")
    assert notes(tree) == [*shared, "ours", "theirs"]
    attest(tree, "--note", "then")
    assert notes(tree) == [*shared, "ours", "theirs", "then"]


def test_the_date_decides_and_not_the_order_of_lines(tree):
    attest(project(tree), "--note", "bad", report=FAILING)
    attest(tree, "--note", "good")
    assert state(tree) == "passed"
    redate(tree, "good", "2001-01-01")
    assert state(tree) == "failed"


def test_a_slow_clock_cannot_hide_a_failure(tree):
    attest(project(tree), "--note", "good")
    redate(tree, "good", "2999-01-01")
    attest(tree, report=FAILING)
    assert state(tree) == "failed"


def test_a_line_from_both_sides_counts_once(tree):
    attest(project(tree), "--note", "one")
    assert notes(tree.write({EVIDENCE: tree.read(EVIDENCE) * 2})) == ["one"]


def test_the_users_attributes_are_kept(tree):
    project(tree).write({".gitattributes": b"*.cu diff=cpp\r\n*.py text"}).commit()
    assert "commit it too" in attest(tree).out
    written = (tree.root / ".gitattributes").read_bytes()
    assert written == b"*.cu diff=cpp\r\n*.py text\r\nlockstep-evidence.toml merge=union\r\n"
    attest(tree.write({".gitattributes": None}))
    assert not (tree.root / ".gitattributes").exists()


def test_concurrent_runs_lose_nothing(tree):
    command = [sys.executable, "-m", "lockstep", "attest", "swizzle", "--target", "sm100"]
    command += ["--verdict", "passed", "--note"]
    project(tree)
    runs = [subprocess.Popen([*command, note], cwd=tree.root) for note in "abcd"]
    assert [run.wait() for run in runs] == [0] * 4
    assert notes(tree) == list("abcd")


def test_a_run_that_loses_the_race_starts_again(tree, monkeypatch):
    write = atomic.write

    def overtaken(file, data, expected):
        monkeypatch.setattr(atomic, "write", write)
        attest(tree, "--note", "fast")
        write(file, data, expected=expected)

    monkeypatch.setattr(atomic, "write", overtaken)
    assert attest(project(tree), "--note", "slow").code == 0
    assert notes(tree) == ["fast", "slow"]


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_every_earlier_byte_stays(tree, codec, end):
    attest(project(tree), "--note", "first")
    before = f"# café\n{tree.read(EVIDENCE)}# no newline".replace("\n", end).encode(codec)
    note = 'second "世界"\\\nline'
    assert attest(tree.write({EVIDENCE: before}), "--note", note).code == 0
    after = (tree.root / EVIDENCE).read_bytes()
    assert after.startswith(before)
    assert re.findall(r"\r?\n", after.decode(codec)) == [end] * 7
    assert notes(tree) == ["first", note]


@pytest.mark.parametrize("text", ["", "# Ours.\n", "version = 1"])
def test_a_file_with_no_entries_yet(tree, text):
    assert attest(project(tree).write({EVIDENCE: text})).code == 0
    assert len(entries(tree)) == 1


def test_a_file_that_another_tool_rewrote(tree):
    attest(project(tree), "--note", "one")
    tree.write({EVIDENCE: tomli_w.dumps(tomllib.loads(tree.read(EVIDENCE)))})
    attest(tree, "--note", "two")
    attest(tree, "--note", "three")
    assert notes(tree) == ["one", "three", "two"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            "version = 1",
            "version = 1\n<<<<<<< a\n=======\n>>>>>>> b",
            "keeping the entries of both",
        ),
        ("version = 1", "version = 2\nnovelty = true", "format version 2"),
        ("version = 1", "", "has to start with `version = 1`"),
        ('" } }', "", "is not valid TOML"),
        ('"passed"', '"fine"', "toml:4: `"),
        ("verdict", "verdikt", "unknown field `verdikt`"),
        ("version = 1", "version = 1\nstray = 3", "`stray` is not an entry"),
    ],
)
def test_a_bad_file_stops_both_commands_and_is_left_alone(tree, old, new, cause):
    attest(project(tree))
    before = tree.edit(EVIDENCE, old, new).read(EVIDENCE)
    for result in (attest(tree), tree.run("check")):
        assert (result.code, cause in result.out + result.err) == (2, True), result
    assert tree.read(EVIDENCE) == before


def test_a_link_is_not_replaced(tree):
    project(tree).write({"kept.toml": "version = 1\n"}).link(EVIDENCE, "kept.toml")
    assert "is a symlink" in attest(tree).err
    assert tree.write({"kept.toml": None}).run("check").code == 2
