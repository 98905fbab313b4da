"""Everything that can change, so that each side of an unknown condition can be tried and undone."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, NamedTuple

from lockstep.semantics.tables.python.entries import (
    by_key,
    entries_of,
    join_entries,
    kind_of,
    outline,
    same,
)
from lockstep.semantics.tables.python.objects import Instance
from lockstep.semantics.tables.python.values import (
    MUTABLE,
    SCALARS,
    Maybe,
    Partial,
    Place,
    Unknown,
    Variables,
)

_UNKNOWNS = frozenset({Unknown, Partial})


class CellState(NamedTuple):
    cell: Any
    content: Any
    doubt: Unknown | None


Changes = dict[int, CellState]


class _Journal(NamedTuple):
    before: Changes
    born: dict[int, Any]


class Heap:
    """A cell is a list, a dict, a set or `Variables`. Call `touch` before changing one."""

    def __init__(self, spend: Callable[[int], None]) -> None:
        self._spend = spend
        self.journals: list[_Journal] = []
        self.doubts: dict[int, Unknown] = {}
        self._places: dict[int, tuple[Any, dict[Any, Place]]] = {}
        self.overwritten: dict[tuple[int, str], None] | None = None
        """Within `try`: the variables that were set, and the cells that did more than grow."""
        self.version = 0
        """Goes up with each change to anything but a local variable."""
        self.losses = 0
        """How often a merge has made something less known."""

    def current(self, value: Any) -> Any:
        """The value, or what stands for it if its content is in doubt."""
        if type(value) in _UNKNOWNS and value.owner is not None:
            value = value.owner
        return self.doubts.get(id(value), value)

    def places(self, mapping: Any) -> dict[Any, Place]:
        """The line that decides each key of a dict."""
        if isinstance(mapping, Unknown) and mapping.owner is not None:
            mapping = mapping.owner
        return self._places.setdefault(id(mapping), (mapping, {}))[1]

    def new(self, cell: Any) -> Any:
        if self.journals:
            self.journals[-1].born[id(cell)] = cell
        return cell

    def new_dict(self, content: dict[Any, Any], places: dict[Any, Place]) -> Any:
        self.places(content).update(places)
        return self.new(content)

    def touch(self, cell: Any, is_local: bool = False, grows: bool = False) -> None:
        self.version += not is_local
        if self.overwritten is not None and not grows and type(cell) is not Variables:
            self.overwritten[id(cell), ""] = None
        if self.journals:
            before, born = self.journals[-1]
            if id(cell) not in before and id(cell) not in born:
                before[id(cell)] = self._state(cell)

    def bind_local(self, names: Variables, name: str, value: Any) -> None:
        """As `bind`, but quick, and with the `version` unchanged."""
        if self.overwritten is not None:
            self.overwritten[id(names), name] = None
        if self.journals and id(names) not in self.journals[-1].born:
            self.touch(names, is_local=True)
        names[name] = value
        if names.places:
            names.places.pop(name, None)

    def bind(self, names: Variables, name: str, value: Any, place: Place | None = None) -> None:
        self.touch(names)
        self.bind_local(names, name, value)
        if place:
            names.places[name] = place

    def doubt(self, cell: Any, stand_in: Unknown, grows: bool = False) -> Unknown:
        self.touch(cell, grows=grows)
        stand_in.owner = cell
        self.doubts[id(cell)] = stand_in
        return stand_in

    def collect(self, kind: type, entries: list[Any], holds: tuple[Any, ...] = ()) -> Any:
        """A new list or tuple of entries, some of which may be in doubt."""
        if not any(type(entry) is Maybe for entry in entries):
            return self.new(entries) if kind is list else tuple(entries)
        partial = Partial(kind, entries, holds)
        return partial if kind is tuple else self.doubt(self.new(kind()), partial)

    def open(self) -> None:
        self.journals.append(_Journal({}, {}))

    def keep(self, for_good: bool = False) -> Changes:
        """End a journal, and give the earlier states. What is made `for_good` is never undone."""
        before, born = self.journals.pop()
        if self.journals:
            outer = self.journals[-1]
            for key, state in before.items():
                if key not in outer.born:
                    outer.before.setdefault(key, state)
            if not for_good:
                outer.born.update(born)
        return before

    def undo(self) -> Changes:
        """End a journal, put its cells back, and give the states that they had reached."""
        before, born = self.journals.pop()
        reached = {key: self._state(state.cell) for key, state in before.items()}
        for state in before.values():
            self._restore(state)
        if self.journals:
            self.journals[-1].born.update(born)
        return reached

    def merge(self, outcomes: list[Changes], cause: Unknown, widen: bool = False) -> None:
        """Leave each cell as one of the outcomes did. `widen` stops lists from growing."""
        cells = {key: state.cell for outcome in outcomes for key, state in outcome.items()}
        for key, cell in cells.items():
            now = self._state(cell)
            first, *others = [outcome.get(key, now) for outcome in outcomes]
            for other in others:
                first = self._join_states(first, other, cause, widen)
            self.touch(cell, grows=True)
            self._restore(first)

    def join_all(self, values: Iterable[Any], cause: Unknown) -> Any:
        return reduce(lambda one, other: self.join(one, other, cause), values)

    def join(self, one: Any, other: Any, cause: Unknown, depth: int = 0) -> Any:
        """A value that stands for either."""
        self._spend(1)
        if same(one, other):
            return one
        vague = type(one) is Unknown
        self.losses += not vague or one.truth not in (None, _lasting_truth(other))
        if _are_frozen_twins(one, other) and depth < 4:
            both = Instance().start(one.cls, one.place)
            both.names.places = dict(one.names.places)
            both.names.update(
                {k: self.join(v, other.names[k], cause, depth + 1) for k, v in one.names.items()}
            )
            return both
        truth = _lasting_truth(one) if _lasting_truth(one) is _lasting_truth(other) else None
        one, other = self.current(one), self.current(other)
        if (kind := kind_of(one)) is kind_of(other) and kind in (list, tuple):
            left, right = entries_of(one), entries_of(other)
            if kind is list:  # Either may yet change under its other name.
                left, right = [Maybe(cause), *left], right
            joined = join_entries(left, right, cause)
            self._spend(len(joined))
            return self.collect(kind, joined, (one, other))
        return (one if vague else cause).derive(one, other, truth=truth)

    def _state(self, cell: Any) -> CellState:
        self._spend(len(cell) // 16)
        return CellState(cell, cell.copy(), self.doubts.get(id(cell)))

    def _restore(self, state: CellState) -> None:
        cell, content, doubt = state
        self.version += 1
        cell.clear()
        (cell.extend if isinstance(cell, list) else cell.update)(content)
        self.doubts.pop(id(cell), None)
        if doubt is not None:
            doubt.owner = cell
            self.doubts[id(cell)] = doubt

    def _join_states(
        self, one: CellState, other: CellState, cause: Unknown, widen: bool
    ) -> CellState:
        cell = one.cell
        if isinstance(cell, Variables):
            return CellState(cell, self._join_names(one.content, other.content, cause, widen), None)
        left, right = (s.content if s.doubt is None else s.doubt for s in (one, other))
        holds = tuple(held for s in (one, other) if s.doubt is not None for held in s.doubt.holds)
        if left is right:
            return one
        if isinstance(cell, set):
            if one.doubt is None and other.doubt is None and left == right:
                return one
            self.losses += one.doubt is None
            return CellState(cell, one.content, cause.derive(*holds))
        left, right = entries_of(left), entries_of(right)
        self._spend(len(left) + len(right))
        if isinstance(cell, dict):
            entries = self._join_pairs(left, right, cause)
        else:
            entries = join_entries(left, right, cause, widen)
            self.losses += outline(entries) != outline(left)
        if any(type(entry) is Maybe for entry in entries):
            return CellState(cell, one.content, Partial(type(cell), entries, holds))
        return CellState(cell, type(cell)(entries), None)

    def _join_names(self, one: Any, other: Any, cause: Unknown, widen: bool) -> Any:
        joined = one | other
        for name, value in joined.items():
            if name not in one or name not in other:
                self.losses += name not in one
                joined[name] = cause.derive(value)
            elif widen and not same(old := one[name], value):
                self.losses += type(old) is not Unknown or old.truth is not None
                joined[name] = (old if type(old) is Unknown else cause).derive(old, value)
            elif one[name] is not value:
                joined[name] = self.join(one[name], value, cause)
        return joined

    def _join_pairs(self, left: list[Any], right: list[Any], cause: Unknown) -> list[Any]:
        (ones, one_gap), (others, other_gap) = by_key(left), by_key(right)
        entries: list[Any] = []
        for key in ones | others:
            found = [side[key] for side in (ones, others) if key in side]
            values = [value for value, _ in found]
            if len(found) == 1 and (other_gap if key in ones else one_gap):
                values.append(cause)
            pair = key, self.join_all(values, cause)
            doubts = [doubt for _, doubt in found if doubt is not None] + [cause] * (2 - len(found))
            self.losses += key not in ones or (bool(doubts) and ones[key][1] is None)
            entries.append(Maybe(doubts[0], (pair,)) if doubts else pair)
        return entries + (one_gap or other_gap)


def _are_frozen_twins(one: Any, other: Any) -> bool:
    if type(one) is not Instance or type(other) is not Instance or one.cls is not other.cls:
        return False
    return bool(one.cls.options.get("frozen")) and one.names.keys() == other.names.keys()


def _lasting_truth(value: Any) -> bool | None:
    if isinstance(value, Unknown):
        return value.truth
    if type(value) in MUTABLE or type(value) not in (*SCALARS, tuple, frozenset):
        return None
    return bool(value)
