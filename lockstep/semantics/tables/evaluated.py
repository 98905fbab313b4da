"""Read a table with the evaluator: its rows, if they are Python's, their kernels and offers."""

import sys
from typing import Any

from lockstep.core.findings import Site
from lockstep.semantics.tables.advertising import feature_offers
from lockstep.semantics.tables.gathering import Gathering, TableSource, as_fields
from lockstep.semantics.tables.launches import launches
from lockstep.semantics.tables.model import Row, TableReading
from lockstep.semantics.tables.python import values as v
from lockstep.semantics.tables.python.entries import entries_of, kind_of
from lockstep.semantics.tables.python.iteration import iterate
from lockstep.semantics.tables.python.objects import Object
from lockstep.semantics.tables.python.plain import fields_of, reason
from lockstep.semantics.tables.python.values import Maybe, Place, Unknown
from lockstep.semantics.tables.session import Session

MAX_ROWS = 10_000
_PYTHON_FRAMES = 4_000
_FRAME_SLOTS = 2**16


def evaluated_reading(gathering: Gathering, sources: list[TableSource]) -> TableReading:
    """On a deep stack, since one evaluated call takes a dozen real ones.

    CPython keeps frames in small chunks, and maps and unmaps one each time that a call crosses the
    end of a chunk. One oversized frame makes it allocate a chunk with room for all that follow.
    """

    def run() -> TableReading:
        return _reading(gathering, sources)

    run.__code__ = run.__code__.replace(co_stacksize=_FRAME_SLOTS)
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _PYTHON_FRAMES))
    try:
        return run()
    finally:
        sys.setrecursionlimit(limit)


def _reading(gathering: Gathering, sources: list[TableSource]) -> TableReading:
    session = Session(gathering)
    for source in sources:
        if source.path.endswith(".py"):
            _python_rows(session, source)
    table = gathering.finish()
    if not table.files or not gathering.needs_kernels:
        return TableReading(table)
    kernels = launches(session)
    offers = {
        name: feature_offers(session, name, advertised, kernels)
        for name, advertised in gathering.advertised.items()
    }
    by_row = zip(table.rows, kernels, strict=True)
    return TableReading(
        table, {row.name: tuple(k.launch for k in own) for row, own in by_row}, offers
    )


def _python_rows(session: Session, source: TableSource) -> None:
    m, gathering = session.machine, session.gathering
    module = m.modules.main(source.path)
    name, _, inner = source.inner.partition(".")
    if name not in module.names and not module.is_open:
        gathering.lacks(source, name, module.names)
        return
    gathering.files.append(source.path)
    m.here = place = module.names.places.get(name, (source.path, 1))
    entries = session.safely(lambda: _entries(session, module, name, inner))
    if isinstance(entries, Unknown):
        entries = [Maybe(entries)]
    for position, entry in enumerate(entries):
        if position == MAX_ROWS:
            _add_gap(session, Unknown(f"there are more than {MAX_ROWS:,} rows", place), place)
            break
        if type(entry) is not Maybe:
            _add_row(session, source, entry, place, None)
        elif entry.items:
            _add_row(session, source, entry.items[0], place, entry.cause)
        else:
            _add_gap(session, entry.cause, place)


def _entries(session: Session, module: v.PyModule, name: str, inner: str) -> list[Any]:
    """Each row with its key and that key's line, or a `Maybe` of the same."""
    m = session.machine
    table = session.field(m.attribute(module, name), inner, m.unknown(f"it has no `{inner}`"))
    if isinstance(table, v.Class) and table.members is not None:
        table = {key: member.names["value"] for key, member in table.members.items()}

    def keyed(item: Any) -> tuple[str, Place | None, Any]:
        if kind_of(table) is not dict:
            return "", None, item
        return session.text(item[0]), m.heap.places(table).get(item[0]), item[1]

    entries = [
        Maybe(entry.cause, tuple(map(keyed, entry.items))) if type(entry) is Maybe else keyed(entry)
        for entry in (entries_of(table) if kind_of(table) is dict else iterate(m, table))
    ]
    for function in m.registries.idle_changers(table):
        place = function.scope.source.place(function.node)
        entries.append(Maybe(Unknown(f"`{function.name}` may change the table later", place)))
    return entries


def _add_row(
    session: Session,
    source: TableSource,
    entry: tuple[str, Place | None, Any],
    place: Place,
    doubt: Unknown | None,
) -> None:
    m, (key, key_place, value) = session.machine, entry
    value = m.heap.current(value)
    parts = fields_of(m, value)
    if isinstance(value, v.External):
        value = Unknown(f"{v.describe(value)} is outside the tree", place)
    if isinstance(value, Unknown) and not parts and not key:
        _add_gap(session, value, place)
        return
    plain, places = session.flattener.row(value)
    own = value.place if isinstance(value, Object) else parts and parts[1].get(...)
    site = Site(*(key_place or own or place))
    why = "" if doubt is None else reason(doubt)
    session.gathering.add(Row(key, as_fields(plain), site, places, why), value, source.path)


def _add_gap(session: Session, cause: Unknown, table: Place) -> None:
    gaps = session.gathering.gaps
    path, line = cause.place if cause.place[0] else table
    gap = Site(path, line, label=cause.why, anchor=cause.why)
    if gap not in gaps:
        gaps.append(gap)
