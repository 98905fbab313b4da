"""Conditions over symbols, as decision diagrams, and whether they can hold.

A condition is a number, and equivalent conditions get the same one. Each test compares one symbol
with a constant, and the tests of a symbol are adjacent, so one pass over a diagram decides it.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from itertools import pairwise
from typing import Literal, NamedTuple

from msgspec import Struct

Condition = int
NEVER, ALWAYS = 0, 1
Verdict = Literal["yes", "no", "unknown"]
Kind = Literal["free", "item", "opaque"]
Relation = Literal["true", "==", "<", "<="]

_MAX_STEPS = 400_000
FIRST = 1 << 30
_OTHER = object()


class TooComplexError(Exception):
    """A bound on time or memory was reached."""


class Symbol(Struct, eq=False):
    """A value that is not known. A loop's `item` is free too."""

    text: str
    kind: Kind
    serial: int
    name: str = ""
    """The field, parameter or kernel that it still stands for, whatever was done to it since."""
    is_variable: bool = False
    """Of the environment."""


class Test(NamedTuple):
    symbol: Symbol
    relation: Relation
    constant: Hashable

    def holds_for(self, value: object) -> bool:
        if self.relation == "true":
            return bool(value)
        if self.relation == "==":
            return value == self.constant
        if not isinstance(value, int | float) or not isinstance(self.constant, int | float):
            return False
        return value < self.constant if self.relation == "<" else value <= self.constant


class Logic:
    def __init__(self, limit: int = _MAX_STEPS) -> None:
        self._nodes: list[tuple[tuple[int, int], int, int]] = [((-1, 0), 0, 0), ((-1, 0), 1, 1)]
        self._numbers: dict[tuple[tuple[int, int], int, int], int] = {}
        self._choices: dict[tuple[int, int, int], int] = {}
        self._limit = limit
        self._ranks: dict[Symbol, int] = {}
        self._tests: dict[int, list[Test]] = {}
        self._unmatched: dict[int, Condition] = {}
        self._conditions: dict[Test, Condition] = {}

    @property
    def size(self) -> int:
        return len(self._choices)

    def test(self, symbol: Symbol, relation: Relation, constant: Hashable = None) -> Condition:
        """The `==` tests of a symbol exclude each other."""
        test = Test(symbol, relation, constant)
        if test not in self._conditions:
            picks = relation == "==" and constant is not None
            rank = self._ranks.setdefault(symbol, self._rank(test, len(self._ranks)))
            tests = self._tests.setdefault(rank, [])
            place, no_other = (rank, len(tests)), self._unmatched.get(rank, ALWAYS)
            self._conditions[test] = self._node(place, NEVER, no_other if picks else ALWAYS)
            self._unmatched[rank] = self._node(place, no_other, NEVER) if picks else no_other
            tests.append(test)
        return self._conditions[test]

    def choose(self, test: Condition, then: Condition, otherwise: Condition) -> Condition:
        if test <= ALWAYS or then == otherwise:
            return then if test else otherwise
        if then == ALWAYS and otherwise == NEVER:
            return test
        key = (test, then, otherwise)
        if key not in self._choices:
            if len(self._choices) > self._limit:
                raise TooComplexError
            a, b, c = self._nodes[test], self._nodes[then], self._nodes[otherwise]
            top = max(a[0], b[0], c[0])
            _, a0, a1 = a if a[0] == top else (top, test, test)
            _, b0, b1 = b if b[0] == top else (top, then, then)
            _, c0, c1 = c if c[0] == top else (top, otherwise, otherwise)
            self._choices[key] = self._node(top, self.choose(a0, b0, c0), self.choose(a1, b1, c1))
        return self._choices[key]

    @contextmanager
    def allowing(self, steps: int) -> Iterator[None]:
        """A bound of its own for one part of the work, so that the rest can go on without it."""
        outer, self._limit = self._limit, min(self._limit, len(self._choices) + steps)
        try:
            yield
        finally:
            self._limit = outer

    def both(self, first: Condition, second: Condition) -> Condition:
        return self.choose(first, second, NEVER)

    def either(self, first: Condition, second: Condition) -> Condition:
        return self.choose(first, ALWAYS, second)

    def negate(self, condition: Condition) -> Condition:
        return self.choose(condition, NEVER, ALWAYS)

    def without(self, condition: Condition, excluded: Condition) -> Condition:
        return self.choose(excluded, NEVER, condition)

    def any(self, conditions: Iterable[Condition]) -> Condition:
        return reduce(self.either, conditions, NEVER)

    def all(self, conditions: Iterable[Condition]) -> Condition:
        return reduce(self.both, conditions, ALWAYS)

    def of_outcomes(self, outcomes: Iterable[tuple[Test, bool]]) -> Condition:
        """When each test comes out as given."""
        tests = ((self.test(*test), holds) for test, holds in outcomes)
        return self.all(test if holds else self.negate(test) for test, holds in tests)

    def forget(self, condition: Condition, is_forgotten: Callable[[Symbol], bool]) -> Condition:
        """What is left of a condition if those symbols take whatever value suits it."""
        return self._eliminate(condition, is_forgotten, {})

    def given(self, condition: Condition, values: Mapping[Symbol, object]) -> Condition:
        """What is left of a condition if these symbols have these values."""
        return self._eliminate(condition, values.__contains__, values)

    def _eliminate(
        self, start: Condition, is_gone: Callable[[Symbol], bool], values: Mapping[Symbol, object]
    ) -> Condition:
        done: dict[int, int] = {NEVER: NEVER, ALWAYS: ALWAYS}

        def visit(number: int) -> int:
            if number not in done:
                place, low, high = self._nodes[number]
                if not is_gone(symbol := self._test_at(place).symbol):
                    done[number] = self._node(place, visit(low), visit(high))
                elif symbol in values:
                    done[number] = visit(self._follow(number, values[symbol])[0])
                else:
                    done[number] = self.either(visit(low), visit(high))
            return done[number]

        return visit(start)

    def verdict(self, condition: Condition) -> Verdict:
        """Yes if free values can make it hold whatever the opaque ones are."""
        if self.example(condition, against="opaque") is not None:
            return "yes"
        return "no" if self.example(condition) is None else "unknown"

    def example(
        self, condition: Condition, against: Kind | None = None
    ) -> list[tuple[Test, bool]] | None:
        """Tests under which it holds, for every value of the symbols of kind `against`."""
        done: dict[int, list[tuple[Test, bool]] | None] = {NEVER: None, ALWAYS: []}

        def visit(number: int) -> list[tuple[Test, bool]] | None:
            if number not in done:
                rank = self._nodes[number][0][0]
                ways = [self._follow(number, value) for value in self._values(rank)]
                rests = [(visit(end), taken) for end, taken in ways]
                found = [rest + taken for rest, taken in rests if rest is not None]
                is_blocked = self._tests[rank][0].symbol.kind == against and len(found) < len(ways)
                done[number] = None if is_blocked else min(found, key=len, default=None)
            return done[number]

        return visit(condition)

    def symbols(self, condition: Condition) -> list[Symbol]:
        """Those that it depends on."""
        seen, pending = {NEVER, ALWAYS}, [condition]
        while pending:
            if (number := pending.pop()) not in seen:
                seen.add(number)
                pending += self._nodes[number][1:]
        ranks = {self._nodes[number][0][0] for number in seen if number > ALWAYS}
        return [self._tests[rank][0].symbol for rank in sorted(ranks)]

    def tests(self, symbol: Symbol) -> list[Test]:
        """All that it has been compared with, in any condition."""
        return self._tests[self._ranks[symbol]] if symbol in self._ranks else []

    def _rank(self, test: Test, count: int) -> int:
        """The newest symbol is decided first, which keeps a long path cheap to extend.

        One that is compared with constants goes before them all. Otherwise the diagram of a
        `switch` would double with every case.
        """
        return count if test.constant is None else FIRST - count

    def _values(self, rank: int) -> list[object]:
        """One value from each class that the tests of a symbol tell apart."""
        tests = self._tests[rank]
        values: list[object] = [test.constant for test in tests if test.relation != "true"]
        if all(test.relation in ("true", "==") for test in tests):
            return [_OTHER, *values, "", 0, None]
        numbers = sorted({0, *(value for value in values if isinstance(value, int | float))})
        if any(isinstance(number, float) for number in numbers):
            values += [(low + high) / 2 for low, high in pairwise(numbers)]
        return [*values, *(number + step for number in numbers for step in (1, 0, -1))]

    def _follow(self, number: int, value: object) -> tuple[int, list[tuple[Test, bool]]]:
        rank, taken = self._nodes[number][0][0], []
        while (node := self._nodes[number])[0][0] == rank:
            test = self._test_at(node[0])
            holds = test.holds_for(value)
            taken.append((test, holds))
            number = node[2] if holds else node[1]
        exact = [step for step in taken if step[1] and step[0].relation == "=="]
        return number, exact or taken

    def _test_at(self, place: tuple[int, int]) -> Test:
        return self._tests[place[0]][place[1]]

    def _node(self, place: tuple[int, int], low: int, high: int) -> int:
        if low == high:
            return low
        node = (place, low, high)
        if node not in self._numbers:
            self._numbers[node] = len(self._nodes)
            self._nodes.append(node)
        return self._numbers[node]
