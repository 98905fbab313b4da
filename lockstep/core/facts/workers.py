"""Spread work over the cores.

`ProcessPoolExecutor` cannot stop a busy worker, leaves its workers behind when the parent is
killed, and needs semaphores, which some sandboxes lack. Forks and pipes have none of that.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_WORKERS = 8
_MIN_ITEMS = 3
_CHUNKS_PER_WORKER = 32
_DIED = "a worker died; LOCKSTEP_JOBS=1 runs without any"

_Batch = tuple[list[Any], Exception | None]
"""The results of one chunk, up to the error that ended it."""

_in_worker = False
_in_background: list[int] = []


class WorkerDiedError(Exception):
    """It is no `LockstepError`, which a check may handle: its answer would then be cached."""


def parallel_map(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Like `map`. Inside a worker, and where forking is unsafe or fails, it runs serially."""
    wanted = min(_worker_count(), len(items))
    if wanted < 2 or len(items) < _MIN_ITEMS or _in_worker:
        yield from map(function, items)
        return
    size = max(1, len(items) // (wanted * _CHUNKS_PER_WORKER))
    chunks = [items[start : start + size] for start in range(0, len(items), size)]
    workers: dict[Connection, int] = {}
    try:
        with suppress(OSError):
            for _ in range(wanted):
                _fork(workers, lambda number: _run_chunk(function, chunks[number]))
        if workers:
            yield from _in_order(list(workers), len(chunks))
        else:
            yield from map(function, items)
    finally:
        for connection, pid in workers.items():
            connection.close()
            _end(pid)


@contextmanager
def in_background(work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Gives a function to call once for the result. With no core free, that call does the work."""
    if _worker_count() < 2 + len(_in_background) or _in_worker:
        yield work
        return
    import pickle  # The pipes of `multiprocessing` take a twentieth of a hook's time to import.

    def result() -> Result:
        try:
            results, error = pickle.load(ours)
        except (EOFError, pickle.UnpicklingError):
            raise WorkerDiedError(_DIED) from None
        if error:
            raise error
        return results[0]  # type: ignore[no-any-return]

    def serve() -> None:
        ours.close()
        pickle.dump(_run_chunk(lambda _: work(), [None]), theirs)
        theirs.close()

    (reading, writing), pids = os.pipe(), list[int]()
    with os.fdopen(reading, "rb") as ours, os.fdopen(writing, "wb") as theirs:
        try:
            with suppress(OSError):
                _spawn(serve, pids.append)
            theirs.close()
            _in_background.extend(pids)
            yield result if pids else work
        finally:
            for pid in pids:
                with suppress(ValueError):
                    _in_background.remove(pid)
                _end(pid)


def _spawn(serve: Callable[[], None], note: Callable[[int], None]) -> None:
    """Ctrl-C is the parent's to handle, once it has noted the worker. There it stays blocked."""
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        if pid := os.fork():
            note(pid)
            return
        try:
            serve()
        finally:
            os._exit(0)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _end(pid: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def _worker_count() -> int:
    if sys.platform != "linux":
        return 1
    asked = os.environ.get("LOCKSTEP_JOBS", "")
    if asked.isdecimal():
        return int(asked)
    # A fork inherits the locks that other threads hold, and nothing would release them.
    return 1 if threading.active_count() > 1 else min(len(os.sched_getaffinity(0)), _MAX_WORKERS)


def _fork(workers: "dict[Connection, int]", work: Callable[[int], _Batch]) -> None:
    """The worker inherits the job, so only numbers and results cross between processes."""
    from multiprocessing.connection import Pipe

    ours, theirs = Pipe()
    with theirs:
        _spawn(lambda: _serve(theirs, [ours, *workers], work), partial(workers.__setitem__, ours))


def _serve(
    parent: "Connection", inherited: "list[Connection]", work: Callable[[int], _Batch]
) -> NoReturn:
    global _in_worker
    _in_worker = True
    for connection in inherited:
        connection.close()
    while True:
        parent.send(work(parent.recv()))


def _run_chunk(function: Callable[[Item], Result], chunk: Sequence[Item]) -> _Batch:
    results = []
    try:
        for item in chunk:
            results.append(function(item))
    except Exception as error:
        import traceback

        error.add_note(traceback.format_exc())  # A traceback does not survive the pipe.
        return results, error
    return results, None


def _in_order(workers: "list[Connection]", chunks: int) -> Iterator[Any]:
    from multiprocessing.connection import wait

    waiting = iter(range(chunks))
    busy: dict[Connection, int] = {}
    done: dict[int, _Batch] = {}

    def feed(worker: "Connection") -> None:
        if (number := next(waiting, None)) is not None:
            worker.send(number)
            busy[worker] = number

    for number in range(chunks):
        try:
            for worker in workers if number == 0 else ():
                feed(worker)
            while number not in done:
                ready = wait(list(busy))
                for worker in (worker for worker in workers if worker in ready):
                    done[busy.pop(worker)] = worker.recv()
                    feed(worker)
        except (EOFError, OSError):
            raise WorkerDiedError(_DIED) from None
        results, error = done.pop(number)
        yield from results
        if error:
            raise error
