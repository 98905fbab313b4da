"""Whether each row offers a feature, shape by shape."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from lockstep.core.config.tables import Advertised
from lockstep.core.errors import LockstepError
from lockstep.semantics.tables.gathering import ABSENT
from lockstep.semantics.tables.launches import ShapedLaunch
from lockstep.semantics.tables.model import Offer, Row, why_unknown
from lockstep.semantics.tables.python import mappings, operators
from lockstep.semantics.tables.python import values as v
from lockstep.semantics.tables.python.entries import kind_of
from lockstep.semantics.tables.python.iteration import items
from lockstep.semantics.tables.python.objects import IntMember
from lockstep.semantics.tables.python.plain import reason
from lockstep.semantics.tables.python.values import Unknown
from lockstep.semantics.tables.session import Session

_COLLECTIONS = (tuple, list, set, frozenset, dict, range)


class _Gate(NamedTuple):
    is_open: bool | Unknown
    field: str
    why: str = ""


def feature_offers(
    session: Session, feature: str, advertised: Advertised, kernels: list[list[ShapedLaunch]]
) -> tuple[Offer, ...]:
    gathering = session.gathering
    if mistake := next(_mistakes(session, advertised), None):
        if gathering.facts.config.pack_of(f"feature.{feature}") is None:
            where = gathering.facts.config.where(f"feature.{feature}")
            raise LockstepError(f"{where}.advertised.{mistake[0]}: {mistake[1]}")
        if mistake[0] in ("field", "has"):  # This release's table does not speak of the feature.
            return ()
    rows = zip(gathering.rows, gathering.values, gathering.homes, kernels, strict=True)
    found = [
        offer
        for row, value, home, own in rows
        for offer in _RowOffers(session, advertised, row, value, home).offers(own)
    ]
    for gap in gathering.gaps:
        why = f"there may be more rows: {gap.label}"
        found.append(Offer(row="", path=None, offered=None, why=why, site=replace(gap, label="")))
    return tuple(dict.fromkeys(found))


def _mistakes(session: Session, advertised: Advertised) -> Iterator[tuple[str, str]]:
    gathering, has = session.gathering, advertised.has
    home = gathering.files[0]

    def lacking(*keys: str) -> Iterator[tuple[str, str]]:
        for key in keys:
            field = getattr(advertised, key)
            # A property is no field of the plain row.
            if field and not gathering.has_field(field) and not _has_property(session, field):
                yield key, gathering.no_such_field(field)

    yield from lacking("field")
    if isinstance(has, str) and home.endswith(".py") and _wanted(session, has, home) is has:
        held = [row.get(advertised.field) for row in gathering.rows]
        flat = [item for value in held for item in (value if isinstance(value, list) else [value])]
        known = [item for item in flat if item is not None and not why_unknown(item)]
        is_name = all(map(str.isidentifier, has.split("."))) and has not in known
        hint = session.hint(home, has) if is_name and has != has.lower() else ""
        if is_name and known and (hint or not any(isinstance(x, str | dict) for x in known)):
            yield "has", f"{home} does not define `{has}`{hint}"
    yield from lacking("override", "shapes")
    if advertised.when and session.own_function(home, advertised.when) is ABSENT:
        hint = session.hint(home, advertised.when)
        yield "when", f"the table's `python` does not define `{advertised.when}`{hint}"


def _has_property(session: Session, field: str) -> bool:
    values = session.gathering.values
    return any(session.safely(lambda: session.field(row, field)) is not ABSENT for row in values)  # noqa: B023


def _wanted(session: Session, has: Any, home: str) -> Any:
    """What a name stands for in the table's module. Any other text stands for itself."""
    if not isinstance(has, str):
        return has
    name, _, inner = has.partition(".")
    value = session.lookup(home, name)
    if value is not ABSENT:
        value = session.safely(lambda: session.field(value, inner))
    return has if value is ABSENT or isinstance(value, v.Def | v.PyModule | v.Class) else value


class _RowOffers:
    def __init__(
        self, session: Session, advertised: Advertised, row: Row, value: Any, home: str
    ) -> None:
        self._session, self._advertised = session, advertised
        self._row, self._value, self._home = row, value, home
        self._m = session.machine

    def offers(self, kernels: list[ShapedLaunch]) -> Iterator[Offer]:
        taken = [kernel.shape for kernel in kernels if kernel.shape is not None]
        overrides = self._session.safely(self._overrides)
        for shape, launch in kernels:
            shapes = [(shape, launch.shape)]
            if shape is None and type(overrides) is dict:
                shapes += [(s, self._session.text(s)) for s in overrides if s not in taken]
            for one, label in shapes:
                gate = self._session.safely(lambda: self._gate(one, overrides, taken))  # noqa: B023
                if isinstance(gate, Unknown):
                    gate = _Gate(gate, self._advertised.field)
                why = reason(gate.is_open) if isinstance(gate.is_open, Unknown) else ""
                why = why or (self._row.doubt and f"the row may not exist: {self._row.doubt}")
                yield Offer(
                    row=self._row.name,
                    path=launch.path,
                    shape=label,
                    offered=None if why else gate.is_open,
                    why=why or launch.why or gate.why,
                    site=self._row.site_of(gate.field),
                )

    def _field(self, field: str | None) -> Any:
        return self._session.field(self._value, field, None) if field else None

    def _overrides(self) -> Any:
        pairs = self._field(self._advertised.override)
        return {} if pairs is None else self._m.heap.current(mappings.merged(self._m, pairs))

    def _gate(self, shape: Any, overrides: Any, taken: list[Any]) -> _Gate:
        """The first gate that is shut, or else the first that may be."""
        gates = []
        for gate in self._gates(shape, overrides, taken):
            if gate.is_open is False:
                return gate
            gates.append(gate)
        return next((gate for gate in gates if gate.is_open is not True), gates[0])

    def _gates(self, shape: Any, overrides: Any, taken: list[Any]) -> Iterator[_Gate]:
        m, advertised = self._m, self._advertised
        value, field = self._field(advertised.field), advertised.field
        if isinstance(overrides, Unknown):
            value, field = overrides.derive(), advertised.override or field
        elif shape is not None and shape in overrides:
            value, field = m.heap.current(overrides[shape]), advertised.override or field
        yield _Gate(self._holds(value), field)
        if advertised.shapes and (only := self._field(advertised.shapes)) is not None:
            if shape is None:
                listed = m.attempt(lambda: any(s not in taken for s in items(m, only)))
            else:
                listed = operators.compare(m, "In", shape, only)
            yield _Gate(listed, advertised.shapes)
        if advertised.when:
            function = self._session.own_function(self._home, advertised.when)
            if function is ABSENT:
                function = m.unknown(f"`{advertised.when}` is not defined")
            is_open = m.truth(self._session.safely(lambda: m.call(function, self._value, shape)))
            yield _Gate(is_open, field, f"`{advertised.when}` refuses it" * (is_open is False))

    def _holds(self, value: Any) -> Any:
        m, has = self._m, self._advertised.has
        if has is None:
            return m.truth(value)
        if value is None:
            return False
        wanted = _wanted(self._session, has, self._home)
        is_flags = isinstance(wanted, IntMember) and wanted.cls.is_flag
        test = "In" if kind_of(value) in _COLLECTIONS or is_flags else "Equal"
        if kind_of(value) is dict:
            return m.truth(mappings.lookup(m, value, wanted, (False,)))
        return operators.compare(m, test, wanted, value)
