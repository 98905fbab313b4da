"""The methods of Python's own values."""

import re
from functools import partial
from typing import Any

from lockstep.semantics.tables.python import mappings
from lockstep.semantics.tables.python import values as v
from lockstep.semantics.tables.python.entries import entries_of, kind_of
from lockstep.semantics.tables.python.iteration import (
    MAX_ITEMS,
    Stream,
    View,
    items,
    iterate,
    leaves,
)
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.objects import NamedTupleObject
from lockstep.semantics.tables.python.operators import TOO_LARGE, checked, require_small_format
from lockstep.semantics.tables.python.symbols import require_distinct
from lockstep.semantics.tables.python.taint import MUTATORS

_TYPES = (str, bytes, int, float, tuple, list, dict, set, frozenset, range)
_READERS = frozenset(name for kind in _TYPES for name in dir(kind) if name[0] != "_") - MUTATORS
_UNBOUNDED = frozenset({"translate", "format_map", "expandtabs", "to_bytes", "fromkeys"})
_BLIND = frozenset({"insert", "reverse", "clear", "copy"})
"""The methods that compare no items."""
_PADDERS = frozenset({"ljust", "rjust", "center", "zfill"})


def bound(m: Machine, value: Any, name: str) -> Any:
    if isinstance(value, NamedTupleObject) and name in ("_replace", "_asdict", "_fields"):
        return _of_record(m, value, name)
    if isinstance(value, v.Unknown) and not (isinstance(value, v.Partial) and name in _OWN):
        if name not in _READERS:
            return value.derive(value)
        return v.Native(name, lambda given: value.derive(value, *given.everything()), (value,))
    if name in _READERS | MUTATORS and hasattr(kind_of(value), name) and name not in _UNBOUNDED:
        if not callable(getattr(kind_of(value), name)):
            return getattr(value, name)
        return v.Native(name, partial(_call, m, value, name), (value,))
    if value is None:
        raise m.fail("AttributeError")
    return m.unknown(f"`{name}` of {v.describe(value)} is not followed", value)


def _of_record(m: Machine, record: NamedTupleObject, name: str) -> Any:
    names = record.names
    if name == "_fields":
        return tuple(names)
    if name == "_asdict":
        return v.Native(name, lambda _: m.heap.new_dict(dict(names), names.places), (record,))
    return v.Bound(record.cls, v.Arguments([], dict(names), {**names.places}))


def _call(m: Machine, receiver: Any, name: str, given: v.Arguments) -> Any:
    receiver = m.heap.current(receiver)
    changes = name in MUTATORS
    m.mutations += changes
    if changes and isinstance(receiver, v.Unknown):
        m.escape(receiver, *receiver.holds)

    def run() -> Any:
        if own := _OWN.get(name, {}).get(kind_of(receiver)):
            return (own(m, receiver, given),)
        return (checked(m, _native(m, receiver, name, given)),)

    outcome = m.attempt(run, receiver, *given.everything())
    if isinstance(outcome, v.Unknown):
        if changes:
            m.escape(outcome, outcome)
        return outcome
    return outcome[0]


def _native(m: Machine, receiver: Any, name: str, given: v.Arguments) -> Any:
    if isinstance(receiver, v.Unknown):
        receiver.refuse()
    takes_many = name == "join" or (
        isinstance(receiver, set | frozenset) and name not in ("add", "remove", "discard")
    )
    values = [
        items(m, x) if isinstance(x, Stream | View) or (takes_many and _is_vague(name, x)) else x
        for x in given.values
    ]
    if isinstance(receiver, str | bytes):
        _require_small_text(m, receiver, name, values, given.keywords)
    elif name in ("add", "update", "union"):
        leaves(m, values)
    elif name not in _BLIND and (name, type(receiver)) != ("pop", list):
        held = items(m, receiver) if isinstance(receiver, dict | range) else receiver
        require_distinct(leaves(m, values[:1] if name == "pop" else values), leaves(m, held))
    if (name, type(receiver)) == ("pop", set) and len(receiver) > 1:
        raise v.UndecidedError("a set has no first item")
    if name in MUTATORS:
        m.heap.touch(receiver)
    return getattr(receiver, name)(*values, **given.keywords)


def _is_vague(name: str, value: Any) -> bool:
    """Whether Python could not go through it, or not in a fixed order."""
    return name == "join" or not isinstance(value, set | frozenset | list | tuple | dict)


def _require_small_text(m: Machine, text: Any, name: str, values: Any, keywords: Any) -> None:
    parts = leaves(m, [values, keywords])
    size = sum(len(part) for part in parts if isinstance(part, str | bytes))
    m.spend((len(text) + size) // 64)
    if name == "format":
        if re.search(r"\{[^{}:]*[.\[]|\{[^{}]+\{", text):
            raise v.UndecidedError("this format is not followed")
        require_small_format(m, text, [values, keywords])
    elif name == "join":
        size += len(text) * len(parts)
    elif name == "replace" and len(values) > 1:
        size = text.count(values[0]) * len(values[1])
    elif name.endswith("strip"):
        m.spend(len(text) * size // 1024)
    elif name in _PADDERS:
        size = max((part for part in parts if isinstance(part, int)), default=0)
    elif name in ("encode", "decode") and parts not in ([], ["utf-8"], ["ascii"]):
        raise v.UndecidedError("this encoding is not followed")
    if size > 10 * MAX_ITEMS:
        raise v.UndecidedError(TOO_LARGE)


def extend(m: Machine, target: Any, entries: list[Any]) -> None:
    now = m.heap.current(target)
    cell = v.cell_of(now)
    if now is cell and not any(type(entry) is v.Maybe for entry in entries):
        m.heap.touch(cell, grows=True)
        cell += entries
    else:
        m.spend(len(whole := entries_of(now) + entries) // 16)
        m.heap.doubt(cell, v.Partial(list, whole, getattr(now, "holds", ())), grows=True)


def sort_keys(m: Machine, values: list[Any], given: v.Arguments) -> list[Any]:
    key = given.keywords.get("key")
    keys = values if key is None else [m.call(key, value) for value in values]
    leaves(m, keys)
    return keys


def sort(m: Machine, values: list[Any], given: v.Arguments) -> list[Any]:
    keys, backwards = sort_keys(m, values, given), bool(given.keywords.get("reverse"))
    return [values[at] for at in sorted(range(len(keys)), key=keys.__getitem__, reverse=backwards)]


def _sort(m: Machine, target: Any, given: v.Arguments) -> None:
    ordered = sort(m, items(m, target), given)
    m.heap.touch(target)
    target[:] = ordered


def update(m: Machine, target: Any, given: v.Arguments) -> None:
    for other in given.values:
        mappings.update(m, target, other)
    for key, value in given.keywords.items():
        mappings.store(m, target, (key, value), given.places.get(key))


def _get(m: Machine, mapping: Any, given: v.Arguments) -> Any:
    key, default = (*given.values, None)[:2]
    return mappings.lookup(m, mapping, key, (default,))


def _set_default(m: Machine, mapping: Any, given: v.Arguments) -> Any:
    value = _get(m, mapping, given)
    key = given.values[0]
    mappings.store(m, mapping, (key, value), m.heap.places(mapping).get(key))
    return value


# These also work on a list or a dict that is only partly known.
_OWN: dict[str, dict[type, Any]] = {
    "append": {list: lambda m, target, given: extend(m, target, [given.values[0]])},
    "extend": {list: lambda m, to, given: extend(m, to, list(iterate(m, given.values[0])))},
    "sort": {list: _sort},
    "copy": {
        list: lambda m, target, _: m.heap.collect(list, entries_of(target)),
        dict: lambda m, target, _: mappings.merged(m, target),
    },
    "update": {dict: update},
    "get": {dict: _get},
    "setdefault": {dict: _set_default},
    **{k: {dict: lambda m, of, _, kind=k: View(of, kind)} for k in ("keys", "values", "items")},
}
