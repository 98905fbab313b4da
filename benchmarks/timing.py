"""Time the installed `lockstep` from outside, and hold figures against their targets."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple, NoReturn

LOCKSTEP = os.environ.get("LOCKSTEP", str(Path(sys.executable).with_name("lockstep")))
REPEATS = 5


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""


def cost(command: list[str | Path], cwd: Path | None = None, cache: str | None = None) -> Cost:
    environment = os.environ | ({"LOCKSTEP_CACHE_DIR": cache} if cache else {})
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=cwd, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1):
        sys.exit(f"{' '.join(map(str, command))} exited {child.returncode}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def cold(*arguments: str | Path, cwd: Path | None = None) -> Cost:
    """Each run starts with an empty cache, and pays for filling it."""
    costs = []
    for _ in range(REPEATS):
        with tempfile.TemporaryDirectory() as cache:
            costs.append(cost([LOCKSTEP, *arguments], cwd, cache))
    return median(costs)


def warm(*arguments: str | Path, cwd: Path | None = None) -> Cost:
    with tempfile.TemporaryDirectory() as cache:
        return median([cost([LOCKSTEP, *arguments], cwd, cache) for _ in range(REPEATS + 1)][1:])


def commit_all(folder: Path) -> None:
    settings = (
        "user.name=benchmark",
        "user.email=benchmark@example.invalid",
        "core.autocrlf=false",
    )
    git = ["git", *(word for setting in settings for word in ("-c", setting))]
    for arguments in (["init", "-q"], ["add", "-Af"], ["commit", "-qm", "base"]):
        subprocess.run([*git, *arguments], cwd=folder, check=True)


def conclude(figures: dict[str, tuple[float, float]]) -> NoReturn:
    """Print each `name: (measured, at most)`, and exit 1 if one is over."""
    for name, (measured, limit) in figures.items():
        print(f"{'ok  ' if measured <= limit else 'OVER'} {name}: {measured:.3f} (at most {limit})")
    sys.exit(any(measured > limit for measured, limit in figures.values()))
