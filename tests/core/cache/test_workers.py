"""Workers, Ctrl-C and closed pipes."""

import os
import signal
import subprocess
import sys

import pytest

from lockstep.core.errors import LockstepError
from lockstep.core.facts.workers import WorkerDiedError, in_background, parallel_map
from tests.engine.git.library import LOCKSTEP, library

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux only")

# The real command, with a check that says when it has started and then never ends.
STUCK = """
import os, signal, time
from lockstep.engine.rules import unmatched_family
from lockstep.cli.main import main
from lockstep.core.facts.workers import parallel_map

def stuck(item):
    os.write(1, b"started\\n")
    time.sleep(600)

signal.signal(signal.SIGINT, signal.default_int_handler)
unmatched_family.check = lambda facts: list(parallel_map(stuck, range(9)))
main()
"""


@pytest.fixture(autouse=True)
def two_workers(isolated, monkeypatch):
    monkeypatch.setenv("LOCKSTEP_JOBS", "2")


def test_results_come_in_order_from_other_processes():
    results = list(parallel_map(lambda item: (item, os.getpid()), range(500)))
    assert [item for item, _ in results] == list(range(500))
    assert len({pid for _, pid in results} - {os.getpid()}) == 2


def test_the_first_error_is_the_one_raised():
    def fail(item):
        if item >= 3:
            raise LockstepError(f"item {item}")

    with pytest.raises(LockstepError) as raised:
        list(parallel_map(fail, range(9)))
    assert str(raised.value) == "item 3"


def test_a_worker_that_dies_is_reported():
    with pytest.raises(WorkerDiedError):
        list(parallel_map(lambda item: os._exit(9), range(9)))


def test_without_forks_the_work_is_still_done(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    assert list(parallel_map(str, range(4))) == ["0", "1", "2", "3"]


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_ctrl_c_is_quiet_and_leaves_no_worker(tree, monkeypatch, jobs, send):
    monkeypatch.setenv("LOCKSTEP_JOBS", str(jobs))
    run = subprocess.Popen(
        [sys.executable, "-c", STUCK, "check"],
        cwd=library(tree).root,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    assert [run.stdout.readline() for _ in range(jobs)] == [b"started\n"] * jobs
    send(run.pid, signal.SIGINT)
    # A worker that lived on would hold the pipes open.
    assert run.communicate(timeout=60)[1].strip() == b""
    assert run.returncode == 130


@pytest.mark.parametrize("command", ["check", "report", "schema", "waive --prune", "--version"])
def test_a_closed_pipe_is_quiet_and_is_no_finding(tree, command):
    reading, writing = os.pipe()
    os.close(reading)
    arguments = [*LOCKSTEP, *command.split()]
    done = subprocess.run(arguments, cwd=library(tree).root, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert done.stderr == b""
    assert done.returncode in (0, 141)


@pytest.mark.parametrize(
    ("jobs", "forked"), [(1, [False, False]), (2, [True, False]), (3, [True, True])]
)
def test_work_in_the_background_is_forked_only_with_a_core_for_it(monkeypatch, jobs, forked):
    monkeypatch.setenv("LOCKSTEP_JOBS", str(jobs))
    for _ in range(2):
        with in_background(os.getpid) as first, in_background(os.getpid) as second:
            assert [result() != os.getpid() for result in (first, second)] == forked


@pytest.mark.parametrize(
    ("work", "error"), [(lambda: int("x"), ValueError), (lambda: os._exit(9), WorkerDiedError)]
)
def test_a_failure_in_the_background_is_raised(work, error):
    with in_background(work) as result, pytest.raises(error):
        result()


def test_work_in_the_background_ends_when_nobody_waits_for_it():
    reading, writing = os.pipe()
    with in_background(signal.pause):
        os.close(writing)
    with os.fdopen(reading) as held_by_the_worker:
        assert held_by_the_worker.read() == ""
