"""Whatever state the cache is in, the result is the same."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from lockstep.core.facts.cache import Cache, Record
from tests.engine.git.library import (
    BARRIER,
    FEATURE,
    FENCE,
    KERNEL,
    LOCKSTEP,
    RULES,
    SPLIT_LOAD,
    attempt,
)

CHECK = ("check", "--base", "HEAD", "--verbose", "--full")
NAMES = ("scan", "sort", "sum", "swap")


@pytest.fixture
def busy(tree):
    """With old drift, new changes and comments, in enough sets to start workers."""
    tree.write({"lockstep.toml": RULES + FEATURE})
    for name in NAMES:
        owed = KERNEL.replace(*FENCE).replace("fence()", "fence()  # lockstep: todo sm107 -- soon")
        tree.write({f"kernels/{name}_sm100.py": owed.replace(*SPLIT_LOAD)})
        tree.write({f"kernels/{name}_sm107.py": KERNEL})
    tree.commit()
    for name in NAMES:
        tree.edit(f"kernels/{name}_sm100.py", *BARRIER)
    return tree


def cached_files():
    return [file for file in Path(os.environ["LOCKSTEP_CACHE_DIR"]).rglob("*") if file.is_file()]


def test_cached_uncached_serial_and_parallel_runs_print_the_same(busy):
    uncached = attempt(busy, *LOCKSTEP, *CHECK, "--no-cache", PYTHONHASHSEED="0").stdout
    assert cached_files() == []
    assert all(word in uncached for word in ("error[", "(owed)", "(also in the base)"))
    for seed, jobs in enumerate(("3", "1"), 1):
        done = attempt(busy, *LOCKSTEP, *CHECK, LOCKSTEP_JOBS=jobs, PYTHONHASHSEED=str(seed))
        assert done.stdout == uncached
        assert cached_files()


def test_runs_may_share_it(busy):
    command = [*LOCKSTEP, *CHECK]
    runs = [subprocess.Popen(command, cwd=busy.root, stdout=subprocess.PIPE) for _ in range(3)]
    outputs = {run.communicate()[0].decode() for run in runs}
    assert outputs == {busy.run(*CHECK).out} == {busy.run(*CHECK, "--no-cache").out}


def flip_last_bit(file, other):
    data = file.read_bytes()
    file.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))


@pytest.mark.parametrize(
    "damage",
    [
        flip_last_bit,
        lambda file, other: file.write_bytes(b""),
        lambda file, other: file.write_bytes(file.read_bytes()[:-9]),
        lambda file, other: file.write_bytes(other),
        lambda file, other: (file.unlink(), file.mkdir()),
    ],
    ids=["flipped", "empty", "cut short", "another key's", "a folder"],
)
def test_it_may_be_corrupt(busy, damage):
    expected = busy.run(*CHECK)
    other = cached_files()[0].read_bytes()
    for file in cached_files():
        damage(file, other)
    assert busy.run(*CHECK) == busy.run(*CHECK) == expected


def test_it_may_be_impossible_to_write(busy, monkeypatch):
    expected = busy.run(*CHECK)
    # Permissions would not stop root; a file in the folder's place stops anyone.
    monkeypatch.setenv("LOCKSTEP_CACHE_DIR", str(busy.root / "lockstep.toml/cache"))
    assert busy.run(*CHECK) == expected


@pytest.mark.parametrize(
    "work",
    [
        lambda tree: tree.edit("kernels/sum_sm107.py", *FENCE),
        lambda tree: tree.edit("kernels/sum_sm100.py", "soon", "anon"),
        lambda tree: tree.write({"kernels/sum_sm120.py": KERNEL}),
        lambda tree: tree.write({"kernels/sum_sm107.py": None}),
        lambda tree: tree.write({"lockstep.toml": RULES}),
        lambda tree: tree.run("waive", "--all", "--reason", "known"),
    ],
    ids=["code", "comment", "new member", "lost member", "rules", "waivers"],
)
def test_it_is_never_stale(busy, work):
    earlier = busy.run(*CHECK)
    work(busy)
    assert earlier != busy.run(*CHECK) == busy.run(*CHECK, "--no-cache")


@pytest.mark.skipif(sys.platform != "linux", reason="the folder differs elsewhere")
def test_it_lives_in_the_users_cache_folder(busy, tmp_path, monkeypatch):
    monkeypatch.delenv("LOCKSTEP_CACHE_DIR")
    monkeypatch.setenv("HOME", str(tmp_path))
    for folder, variable in ((".cache", ""), ("other", str(tmp_path / "other"))):
        monkeypatch.setenv("XDG_CACHE_HOME", variable)
        busy.run("check")
        assert any((tmp_path / folder / "lockstep").iterdir())


def test_a_warm_run_loads_no_parser(busy):
    busy.commit().run("check", "--staged")
    imports = attempt(busy, *LOCKSTEP, "check", "--staged", PYTHONPROFILEIMPORTTIME="1").stdout
    assert "lockstep.engine.waivers" in imports
    assert not [name for name in ("tree_sitter", "libcst", "rapidfuzz") if name in imports]


def test_it_is_bounded_and_deletes_only_its_own(tmp_path):
    limit = 2**21
    (tmp_path / "0a").mkdir()
    (tmp_path / "0a/thesis.txt").write_text("mine")
    cache = Cache(tmp_path, limit)
    for number in range(600):
        cache.save(b"%d" % number, Record({}, bytes(10_000)))
    cache.save(b"huge", Record({}, bytes(limit)))
    assert sum(file.stat().st_size for file in tmp_path.glob("*/*")) <= limit
    assert cache.load(b"599") and not cache.load(b"0") and not cache.load(b"huge")
    assert (tmp_path / "0a/thesis.txt").exists()
