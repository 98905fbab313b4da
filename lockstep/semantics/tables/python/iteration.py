"""Going through a value. An entry is an item, or a `Maybe`."""

from collections.abc import Iterable, Iterator
from typing import Any

from lockstep.semantics.tables.python import values as v
from lockstep.semantics.tables.python.entries import entries_of
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.objects import Instance, Object
from lockstep.semantics.tables.python.values import Maybe, Partial, UndecidedError, Unknown

MAX_ITEMS = 100_000
MAX_DEPTH = 40
_CONTAINERS = (tuple, list, set, frozenset)


class Stream(v.Opaque):
    """An iterator. Taking from it cannot be undone, so an uncertain branch makes it unknown."""

    def __init__(self, m: Machine, entries: Iterator[Any], *holds: Any) -> None:
        self.entries, self.holds = entries, holds
        self.journal = m.heap.journals[-1] if m.heap.journals else None
        self.made_at = m.steps
        self.spoilt: Unknown | None = None


class View(v.Opaque):
    """The `keys`, `values` or `items` of a dict."""

    def __init__(self, mapping: Any, kind: str) -> None:
        self.holds, self.kind = (mapping,), kind

    __eq__ = __bool__ = __hash__ = v.Opaque.refuse


def iterate(m: Machine, value: Any) -> Iterator[Any]:
    is_simple = type(value) in (tuple, range)
    for count, entry in enumerate(value if is_simple else _entries(m, m.heap.current(value))):
        m.spend(1)
        if count == MAX_ITEMS:
            yield Maybe(m.unknown(f"there are more than {MAX_ITEMS:,} items", value))
            return
        yield entry if type(entry) in v.SCALARS else m.heap.current(entry)


def certain(entries: Iterable[Any]) -> Iterator[Any]:
    for entry in entries:
        if type(entry) is Maybe:
            raise UndecidedError(entry.cause)
        yield entry


def items(m: Machine, value: Any) -> list[Any]:
    """All the items of a value, or `UndecidedError`. An iterator is used up either way."""
    return list(certain(list(iterate(m, value))))


def _entries(m: Machine, value: Any) -> Iterator[Any]:
    if isinstance(value, View):
        yield from _viewed(m, m.heap.current(value.holds[0]), value.kind)
    elif isinstance(value, dict) or (isinstance(value, Partial) and value.kind is dict):
        yield from _viewed(m, value, "keys")
    elif isinstance(value, Unknown):
        yield from entries_of(value)
    elif isinstance(value, list):
        for item in value:
            yield item
            if isinstance(now := m.heap.current(value), Unknown):
                yield Maybe(now)
                return
    elif isinstance(value, set | frozenset):
        yield from in_order(value)
    elif isinstance(value, tuple | str | bytes | range):
        yield from value
    elif isinstance(value, Stream):
        yield from _streamed(m, value)
    elif isinstance(value, v.Class) and value.members is not None:
        members = {id(member): member for member in value.members.values()}.values()
        yield from (member for member in members if not value.is_flag or member.bit_count() == 1)
    else:
        yield Maybe(m.unknown(f"the items of {v.describe(value)} are not known", value))


def _viewed(m: Machine, mapping: Any, kind: str) -> Iterator[Any]:
    def part(pair: Any) -> Any:
        return pair if kind == "items" else pair[kind == "values"]

    for entry in entries_of(mapping):
        if type(mapping) is dict:  # The loop may have changed a value since.
            doubt = m.heap.doubts.get(id(mapping))
            entry = entry[0], mapping.get(entry[0]) if doubt is None else doubt.derive(doubt)
        is_sure = type(entry) is not Maybe
        yield part(entry) if is_sure else Maybe(entry.cause, tuple(map(part, entry.items)))


def _streamed(m: Machine, stream: Stream) -> Iterator[Any]:
    m.oldest_stream = min(m.oldest_stream, stream.made_at)
    if stream.spoilt is not None:
        yield Maybe(stream.spoilt.derive(stream))
        return
    if stream.journal is not (m.heap.journals[-1] if m.heap.journals else None):
        stream.spoilt = m.unknown("an iterator may have been used up")
    try:
        for entry in stream.entries:
            if type(entry) is Maybe:
                stream.spoilt = entry.cause
            yield entry
    except ValueError:  # It takes from itself, or is a strict `zip` of unequal lengths.
        raise m.fail("ValueError") from None
    except (v.ExhaustedError, RecursionError):
        stream.spoilt = m.unknown("an iterator takes too many steps")
        raise


def in_order(members: Any) -> list[Any]:
    """Python's own order where that is the same in every run, and else a sorted one."""
    return list(members) if all(map(_is_numeric, members)) else sorted(members, key=sort_key)


def _is_numeric(value: Any) -> bool:
    if isinstance(value, (int, float)):
        return True
    return isinstance(value, (tuple, frozenset)) and all(map(_is_numeric, value))


def sort_key(value: Any) -> tuple[Any, ...]:
    if isinstance(value, int | float):
        return 0, value
    if isinstance(value, str):
        return 1, str.__str__(value)
    if isinstance(value, tuple):
        return 2, [(0, item) if type(item) is int else sort_key(item) for item in value]
    if isinstance(value, frozenset):
        return 3, sorted(map(sort_key, value))
    if isinstance(value, Object):
        return 4, value.cls.name, [repr(x) for x in value.names.values() if type(x) in v.SCALARS]
    return 5, repr(value) if type(value) in v.SCALARS else getattr(value, "name", "")


def leaves(m: Machine, value: Any) -> list[Any]:
    """All that Python's operators could reach in a value, once that is known to be safe."""
    if type(value) in v.SCALARS:
        return [value]
    found, level = [], [value]
    for _ in range(MAX_DEPTH):
        below: list[Any] = []
        for item in level:
            if type(item) in v.SCALARS:
                found.append(item)
                continue
            if id(item) in m.heap.doubts:
                raise UndecidedError(m.heap.doubts[id(item)])
            if isinstance(item, _CONTAINERS):
                below += item
            elif isinstance(item, dict):
                below += (*item, *item.values())
            elif type(item) is Instance and item.cls.options.get("eq"):
                below += item.names.values()
            else:
                found.append(item)
            if len(below) > MAX_ITEMS:
                raise UndecidedError("a value is too large")
        m.spend(len(below) // 4)
        if not (level := below):
            return found
    raise UndecidedError("a value is nested too deeply")
