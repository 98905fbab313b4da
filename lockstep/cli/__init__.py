"""Thin click commands. Only this package prints or exits."""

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
