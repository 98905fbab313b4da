"""A quick run that only notes what a function compares with constants."""

from collections.abc import Callable, Hashable
from contextlib import suppress

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator.functions import is_pure
from lockstep.semantics.gates.evaluator.logic import (
    ALWAYS,
    Condition,
    Logic,
    Relation,
    Symbol,
    TooComplexError,
)
from lockstep.semantics.gates.evaluator.state import Departure, Invocation
from lockstep.semantics.gates.evaluator.values import Leaf, Tag, Value, show
from lockstep.semantics.gates.program import Program
from lockstep.semantics.gates.support import conventions
from lockstep.semantics.gates.support.following import Follower

_MAYBE = 2
_MAX_DEPTH = 5
_MANY_CASES = 40
"""No library has this many types in one `switch`, so they are operations whatever their names."""


class _ThreeValued(Logic):
    """Never, always or maybe. It costs nothing however many cases there are."""

    def test(self, symbol: Symbol, relation: Relation, constant: Hashable = None) -> Condition:
        return _MAYBE

    def choose(self, test: Condition, then: Condition, otherwise: Condition) -> Condition:
        if test <= ALWAYS or then == otherwise:
            return then if test else otherwise
        return _MAYBE

    def forget(self, condition: Condition, is_forgotten: Callable[[Symbol], bool]) -> Condition:
        return condition

    def symbols(self, condition: Condition) -> list[Symbol]:
        return []


class QuickRun(Follower):
    def __init__(
        self, program: Program, function: m.HostFunction, pins: dict[str, Leaf] | None = None
    ) -> None:
        super().__init__(program, {})
        self.logic, self.function, self.pinned = _ThreeValued(), function, pins or {}
        self.parameters: list[str] = []
        self.ends: list[Departure] = []
        self.offsets: dict[Symbol, list[int]] = {}
        """Where in the function each thing is compared with a name, or has a `case`."""
        self._has_operations = bool(pins)
        with suppress(TooComplexError):
            self.ends = self.run(function)

    def parameter(self, name: str) -> Value:
        self.parameters.append(name)
        return super().parameter(name) if conventions.is_run_time(name) else self.part((name,))

    def on_compare(self, symbol: Symbol, constant: Leaf) -> None:
        super().on_compare(symbol, constant)
        if self.node and constant is not None:
            outer = next((f.call for f in self.frames if f.function and f.call), self.node)
            if isinstance(constant, Tag | str) or isinstance(self.node, m.MatchArm):
                self.offsets.setdefault(symbol, []).append(outer.at.written.start)
            is_case = isinstance(self.node, m.MatchArm)
            self._has_operations |= is_case and self.holds_operations(symbol)

    def enter(self, call: Invocation, found: list[m.HostFunction]) -> Value | None:
        """What each operation then does is left to its own run."""
        is_accessor = all(is_pure(f) and not f.at.code.count("\n") > 8 for f in found)
        if not is_accessor and (self._has_operations or len(self.frames) > _MAX_DEPTH):
            return None
        return super().enter(call, found)

    def _definitions(self, call: Invocation) -> list[m.HostFunction]:
        """To look up every arm would make each operation depend on the files of all the others."""
        return [] if self._has_operations and not self.pinned else super()._definitions(call)

    def holds_operations(self, symbol: Symbol) -> bool:
        """Whether each of its values selects other code, rather than a variant of the same."""
        tested, says_so = self.tested.get(symbol, ()), conventions.names_operations
        names = [c.path if isinstance(c, Tag) else c for c in tested if isinstance(c, Tag | str)]
        is_named = says_so(names) or says_so([symbol.name])
        return len(names) > 1 and (is_named or len(names) > _MANY_CASES)

    def enum(self, symbol: Symbol) -> set[str]:
        """The names that it may be compared with, if it is compared with names at all."""
        named = [leaf for leaf in self.tested[symbol] if isinstance(leaf, Tag | str)]
        tags = (tag for tag in named[:1] if isinstance(tag, Tag))
        enums = (self.program.enum_of(tag.path, self.function.at.source) for tag in tags)
        return {*map(show, named), *(name for enum in enums if enum for name in enum[1])}

    def base(self, symbol: Symbol) -> tuple[Symbol, list[str]]:
        """What it is a field of a field of, and those fields."""
        about = self.about(symbol)
        if about.operation[:1] == "." and isinstance(about.operands[0], Symbol):
            base, fields = self.base(about.operands[0])
            return base, [*fields, about.operation]
        return symbol, []

    def parameters_in(self, leaf: Leaf) -> tuple[str, ...]:
        if isinstance(leaf, Symbol) and leaf.text in self.parameters:
            return (leaf.text,)
        return tuple({n: 0 for part in self.about(leaf).operands for n in self.parameters_in(part)})

    def roots_tested(self) -> list[str]:
        """The parameters that something is compared of. If there is none, all that are input."""
        parts = [part for symbol in self.tested for part in self.about(symbol).parts]
        found = [str(self.about(part).path[0]) for part in parts]
        found = found or [name for name in self.parameters if not conventions.is_run_time(name)]
        return sorted(found, key=lambda name: name in ("self", "cls"))

    def start(self, selector: Symbol | None) -> int:
        """Where it first tests a variant, or else where its largest `switch` of operations is."""
        if selector is None:
            inputs = (s for s in self.offsets if self.about(s).role == "input")
            return min((offset for s in inputs for offset in self.offsets[s]), default=0)
        offsets = self.offsets.get(selector, [0])
        switches = [node.at for node in self.function.code.find(m.Match)]
        held = {at.start: sum(at.start <= o < at.end for o in offsets) for at in switches}
        largest = max(held, key=held.__getitem__, default=0)
        return largest if 2 * held.get(largest, 0) > len(offsets) else min(offsets)
