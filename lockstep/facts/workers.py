"""Spread work over the cores."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from lockstep.errors import LockstepError

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_WORKERS = 8
_MIN_ITEMS = 3

# Forked workers inherit the job, so only positions and results cross between processes.
_job: tuple[Callable[[Any], Any], Sequence[Any]] | None = None


def parallel_map(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Like `map`. Inside a worker, and where forking is unsafe, it runs serially."""
    global _job
    workers = min(_worker_count(), len(items))
    if workers < 2 or len(items) < _MIN_ITEMS or _job is not None:
        yield from map(function, items)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    _job = (function, items)
    pool = ProcessPoolExecutor(workers, get_context("fork"), _die_quietly_on_interrupt)
    try:
        chunk = max(1, len(items) // (workers * 32))
        yield from pool.map(_work, range(len(items)), chunksize=chunk)
    except BrokenProcessPool:
        raise LockstepError("a worker process died; LOCKSTEP_JOBS=1 runs without any") from None
    finally:
        _job = None
        pool.shutdown(cancel_futures=True)


def _worker_count() -> int:
    if sys.platform != "linux":
        return 1
    asked = os.environ.get("LOCKSTEP_JOBS", "")
    return int(asked) if asked.isdecimal() else min(len(os.sched_getaffinity(0)), _MAX_WORKERS)


def _die_quietly_on_interrupt() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _work(position: int) -> Any:
    assert _job is not None
    function, items = _job
    return function(items[position])
