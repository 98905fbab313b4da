"""Thin click commands. Only this package prints or exits."""

import gc
import sys
from types import TracebackType

_report = sys.excepthook


def _unless_interrupted(
    kind: type[BaseException], error: BaseException, traceback: TracebackType | None
) -> None:
    if not isinstance(error, KeyboardInterrupt):
        _report(kind, error, traceback)


# Much of a short run is spent on imports, before `main` can catch Ctrl-C.
sys.excepthook = _unless_interrupted

# Modules and documents are many small objects that all stay alive.
gc.set_threshold(200_000, 10, 10)
