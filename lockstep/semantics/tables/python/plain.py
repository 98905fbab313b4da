"""Evaluated values as plain ones."""

import math
import posixpath
from typing import Any

from lockstep.semantics.tables.gathering import spell
from lockstep.semantics.tables.model import A_FUNCTION
from lockstep.semantics.tables.python import values as v
from lockstep.semantics.tables.python.entries import by_key
from lockstep.semantics.tables.python.iteration import MAX_DEPTH, Stream, View, sort_key
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.objects import Object
from lockstep.semantics.tables.python.values import Partial, Place, Unknown

_INTEGERS = frozenset({int})
_MOST_VALUES = 2_000_000
_MOST_IN_A_NAME = 2_000
_MOST_IN_A_FIELD = 200_000


def reason(value: Unknown) -> str:
    path, line = value.place
    return f"{value.why} ({posixpath.basename(path)}:{line})" if path else value.why


def fields_of(m: Machine, value: Any) -> tuple[dict[Any, Any], dict[Any, Place]] | None:
    """The parts of a dict or an object, and the line that decides each."""
    value = m.heap.current(value)
    if isinstance(value, Object) and value.cls.members is None:
        return value.names, value.names.places
    if isinstance(value, v.Class) and value.members is None:
        line = (*reversed(value.ancestors), value)
        public = ((k, x) for c in line for k, x in c.names.items() if not k.startswith("__"))
        names = {k: x for k, x in public if not isinstance(x, v.Def | v.Wrapped)}
        return names, {k: at for c in line for k, at in c.names.places.items()}
    if isinstance(value, dict):
        return value, m.heap.places(value)
    if isinstance(value, Partial) and value.kind is dict:
        known, gaps = by_key(value.entries)
        if not gaps:
            parts = {k: held if doubt is None else doubt for k, (held, doubt) in known.items()}
            return parts, m.heap.places(value)
    return None


class Flattener:
    """Shared parts are written out each time, so the size of the result needs a bound too."""

    def __init__(self, machine: Machine) -> None:
        self._m, self._left, self._floor = machine, _MOST_VALUES, 0

    def row(self, value: Any) -> tuple[Any, dict[str, Place]]:
        places: dict[str, Place] = {}
        return self._flatten(value, 0, "", places), places

    def plain(self, value: Any) -> Any:
        self._left = max(self._left, _MOST_IN_A_NAME)
        self._floor = self._left - _MOST_IN_A_NAME
        return self._flatten(value, 1, None, {})

    def _flatten(self, value: Any, depth: int, field: str | None, places: dict[str, Place]) -> Any:
        self._left -= 1 + (len(value) // 64 if isinstance(value, str) else 0)
        if type(value) is int or value is None or type(value) is bool:
            return value
        if type(value) is tuple and len(value) < 9 and _INTEGERS.issuperset(map(type, value)):
            self._left -= len(value)  # A shape, of which a row may have thousands.
            return list(value)
        if field is not None:
            self._floor = max(self._left - _MOST_IN_A_FIELD, 0)
        if self._left < self._floor or depth > MAX_DEPTH:
            return {"unknown": "the value is too large"}
        value = self._m.heap.current(value)
        if isinstance(value, v.Class) and depth:
            return value.name
        if parts := fields_of(self._m, value):
            return self._fields(parts, depth, field, places)
        if not isinstance(value, tuple | list | set | frozenset | range):
            return _leaf(value)
        ordered = sorted(value, key=sort_key) if isinstance(value, set | frozenset) else value
        found = []
        for item in ordered:
            found.append(self._flatten(item, depth + 1 + (not depth), None, places))
            if self._left < self._floor:
                return {"unknown": "the value is too large"}
        return found

    def _fields(self, parts: Any, depth: int, field: str | None, places: dict[str, Place]) -> Any:
        result = {}
        for key, part in parts[0].items():
            name = (
                _leaf(key) if type(key) is str else spell(self._flatten(key, depth + 2, None, {}))
            )
            inner = None if field is None else f"{field}.{name}".lstrip(".")
            if inner and key in parts[1]:
                places[inner] = parts[1][key]
            result[name] = self._flatten(part, depth + 1, inner, places)
            if self._left < (self._floor if field is None else -_MOST_IN_A_FIELD):
                return {"unknown": "the value is too large"}
        return result


def _leaf(value: Any) -> Any:
    if isinstance(value, Unknown):
        return {"unknown": reason(value)}
    if isinstance(value, Object):
        is_constant = isinstance(value, int | str)
        return value.names["value"] if is_constant else f"{value.cls.name}.{value.names['name']}"
    if isinstance(value, v.External | v.PyModule):
        return value.name.removeprefix("builtins.")
    if isinstance(value, v.CALLABLE):
        return {"unknown": A_FUNCTION}
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value)
    if value is None or isinstance(value, int | float):
        return value
    kind = "an iterator" if isinstance(value, Stream | View) else v.describe(value)
    return {"unknown": f"it is {kind}"}
