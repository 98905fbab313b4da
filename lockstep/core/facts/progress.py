"""How long work shows that it is getting on. Unless a command asks for it, nothing is shown."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any

Tracker = Callable[[Iterable[Any], int, str], Iterable[Any]]
"""Passes on the steps that it is given, and is told their number and what they are for."""

tracker: ContextVar[Tracker] = ContextVar("tracker", default=lambda steps, total, label: steps)
