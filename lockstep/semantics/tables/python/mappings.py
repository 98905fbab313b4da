"""Dicts, whose keys may be in doubt, and which know the line of each key."""

from typing import Any

from lockstep.semantics.tables.python.entries import by_key, entries_of, kind_of
from lockstep.semantics.tables.python.iteration import items, iterate, leaves
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.symbols import require_distinct
from lockstep.semantics.tables.python.values import (
    External,
    Maybe,
    Partial,
    Place,
    Unknown,
    cell_of,
)


def has_key(m: Machine, container: Any, key: Any) -> bool:
    parts = leaves(m, key)
    if key in container:
        return True
    if type(key) is not str or any(type(held) is External for held in container):
        require_distinct(parts, leaves(m, list(container)))
    m.spend(len(container) // 16)
    return False


def lookup(m: Machine, mapping: Any, key: Any, default: tuple[Any, ...] = ()) -> Any:
    known, gaps = by_key(mapping.entries) if isinstance(mapping, Partial) else (mapping, [])
    if isinstance(mapping, Partial):
        m.spend(len(known) // 4)
    found = m.attempt(lambda: has_key(m, known, key))
    if isinstance(found, Unknown):
        return found.derive(tuple(known.values()), *default)
    if found and isinstance(mapping, Partial):
        value, doubt = known[key]
        return value if doubt is None else doubt.derive(value, *default)
    if found:
        return known[key]
    if gaps:
        return gaps[0].cause.derive(mapping, *default)
    if not default:
        raise m.fail("KeyError")
    return default[0]


def store(m: Machine, mapping: Any, entry: Any, place: Place | None = None) -> None:
    """Add a pair, or a `Maybe` of one, to a dict or to what stands for one."""
    now = m.heap.current(mapping)
    cell = cell_of(now)
    doubt, pairs = entry if type(entry) is Maybe else (None, (entry,))
    key, value = pairs[0] if pairs else (doubt, doubt)
    hashed = m.attempt(lambda: (leaves(m, key), hash(key)))
    if not isinstance(hashed, Unknown):
        m.heap.places(cell)[key] = place or m.here
        if doubt is None and now is cell:
            m.heap.touch(cell, grows=key not in cell)
            cell[key] = value
            return
    known, gaps = by_key(entries_of(now))
    m.spend(len(known))
    grows = not isinstance(hashed, Unknown) and key not in known
    if isinstance(hashed, Unknown):  # It may be any key, or a new one.
        known = {k: (m.heap.join(held, value, hashed), d) for k, (held, d) in known.items()}
        gaps = [Maybe(hashed.derive(value))]
    elif doubt is None:
        known[key] = value, None
    elif key in known:
        known[key] = m.heap.join(known[key][0], value, doubt), known[key][1]
    else:
        known[key] = doubt.derive(value) if gaps else value, doubt
    entries = [(k, held) if d is None else Maybe(d, ((k, held),)) for k, (held, d) in known.items()]
    if gaps or any(d is not None for _, d in known.values()):
        m.heap.doubt(cell, Partial(dict, entries + gaps), grows)
    else:
        m.heap.touch(cell)
        m.heap.doubts.pop(id(cell), None)
        cell.clear()
        cell.update(entries)


def update(m: Machine, mapping: Any, other: Any) -> None:
    """As `dict.update`, from a dict or from pairs."""
    other = m.heap.current(other)
    if kind_of(other) is dict:
        places = m.heap.places(other)
        for entry in entries_of(other):
            m.spend(1)
            store(m, mapping, entry, None if type(entry) is Maybe else places.get(entry[0]))
        return
    for entry in iterate(m, other):
        if type(entry) is Maybe:
            store(m, mapping, Maybe(entry.cause.derive(entry)))
        else:
            store(m, mapping, _pair(m, entry))


def _pair(m: Machine, entry: Any) -> Any:
    pair = m.attempt(lambda: items(m, entry), entry)
    if isinstance(pair, Unknown):
        return Maybe(pair)
    if len(pair) != 2:
        raise m.fail("ValueError")
    return tuple(pair)


def merged(m: Machine, *parts: Any) -> Any:
    result = m.heap.new({})
    for part in parts:
        update(m, result, part)
    return result
