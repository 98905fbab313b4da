"""`lockstep.check` gives what the command gives, and importing `lockstep` costs nothing."""

import dataclasses
import inspect
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import chdir

import pytest

import lockstep
from lockstep.core.facts.workers import parallel_map
from tests.output.samples import PROJECT

PAGE = (PROJECT / "docs/python.md").read_text(encoding="utf-8")
KERNEL = "tilekit/kernels/matmul_sm90.py"


@pytest.fixture
def example(tree):
    shutil.copytree(PROJECT / "examples", tree.root, dirs_exist_ok=True)
    return tree.commit()


def test_the_values_mirror_the_json(example, capfd):
    result = lockstep.check(example.root)
    assert capfd.readouterr() == ("", "")
    printed = json.loads(example.run("check", "--format=json").out)
    for finding in printed["findings"]:
        assert finding.pop("commit") is None
    values = json.loads(json.dumps(dataclasses.asdict(result)))
    assert values.pop("text") + "\n" == example.run("check").out
    assert {"version": 1, **values} == printed
    assert isinstance(result.findings[0].sites[0], lockstep.ReportedSite)
    assert not result.ok and not result


def test_the_arguments_mean_what_the_options_do(example):
    rules = {finding.rule for finding in lockstep.check(str(example.root)).findings}
    assert lockstep.check(example.root, ignore=rules).findings == ()
    assert lockstep.check(example.root, select="broken-link", cache=False).ok
    old = lockstep.check(example.root, base="HEAD", config=example.root / "lockstep.toml")
    assert old.ok and {finding.excuse for finding in old.findings} == {"old"}


def test_what_could_not_be_checked_is_never_ok(example):
    result = lockstep.check(example.write({KERNEL: b"\0\1\2"}).root, select="broken-link")
    assert result.findings == () and KERNEL in result.problems[0] and not result.ok
    assert lockstep.check(example.root, select="broken-link", rev="HEAD").ok


@pytest.mark.parametrize(
    ("arguments", "words"),
    [({"base": "nowhere"}, "no commit `nowhere`"), ({"select": ["stale"]}, "`stale-gate`")],
)
def test_a_check_that_cannot_start_raises(example, arguments, words):
    with pytest.raises(lockstep.LockstepError, match=words):
        lockstep.check(example.root, **arguments)


def test_the_import_loads_nothing_and_a_check_leaves_the_process_alone(example):
    script = """
import gc, sys, lockstep
assert [name for name in sys.modules if "lockstep" in name] == ["lockstep"]
before = gc.get_threshold(), sys.excepthook
assert lockstep.check(sys.argv[1]).findings
assert before == (gc.get_threshold(), sys.excepthook)
"""
    subprocess.run([sys.executable, "-c", script, example.root], check=True)


def test_a_process_with_threads_is_not_forked(monkeypatch):
    monkeypatch.delenv("LOCKSTEP_JOBS")
    pids = set()
    thread = threading.Thread(
        target=lambda: pids.update(parallel_map(lambda _: os.getpid(), range(8)))
    )
    thread.start()
    thread.join()
    assert pids == {os.getpid()}


def test_the_page_names_the_whole_surface():
    fields = [field.name for field in dataclasses.fields(lockstep.CheckResult)]
    names = [*lockstep.__all__, *inspect.signature(lockstep.check).parameters, *fields]
    assert [name for name in names if f"`{name}`" not in PAGE] == []
    assert all(hasattr(lockstep, name) for name in dir(lockstep))


def test_the_example_on_the_page_runs(example):
    names = {}
    exec(re.search("```python\n(.*?)```", PAGE, re.S)[1], names)
    with chdir(example.root):
        with pytest.raises(AssertionError, match=r"error\["):
            names["test_the_kernels_are_in_step"]()
        assert list(names["review_comments"]("HEAD")) == []
        assert next(names["review_comments"](None))[0].startswith("tilekit/")
