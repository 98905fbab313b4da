"""Operators on values."""

import operator
from collections.abc import Callable, Hashable, Iterable
from itertools import product
from math import prod
from typing import Any

from lockstep.semantics.gates.evaluator.logic import (
    ALWAYS,
    NEVER,
    Condition,
    Kind,
    Logic,
    Relation,
    Symbol,
    TooComplexError,
)
from lockstep.semantics.gates.evaluator.values import (
    ERROR,
    Compound,
    Interval,
    Lambda,
    Leaf,
    Tag,
    Value,
    is_scalar,
    just,
    show,
)

_MAX_ALTERNATIVES = 300
_MAX_TEXT = 90
_MAX_STEPS = 100_000
ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    ">>": operator.rshift,
    "<<": lambda number, bits: number << min(bits, 200),
    "-_": operator.neg,
    "+_": operator.pos,
}


class Algebra:
    def __init__(self) -> None:
        self.logic = Logic()
        self.serial = self.steps = 0
        self.step_limit = _MAX_STEPS
        self.pinned: dict[str, Leaf] = {}
        """Values for symbols, by their text."""
        self._symbols: dict[Hashable, Symbol] = {}
        self._revisions: dict[Leaf, int] = {}
        self._tags: dict[str, Tag] = {}

    def on_compare(self, symbol: Symbol, constant: Leaf) -> None:
        """A symbol is being tested against a constant."""

    def spend(self) -> None:
        self.steps += 1
        if self.steps > self.step_limit:
            raise TooComplexError

    def is_enumerator(self, tag: Tag) -> bool:
        raise NotImplementedError

    def symbol(self, text: str, kind: Kind, key: Hashable = None, name: str = "") -> Symbol:
        """The same key gives the same symbol; no key gives a new one."""
        if key is None or key not in self._symbols:
            self.serial += 1
            text = text if len(text) <= _MAX_TEXT else f"{text[: _MAX_TEXT - 3]}..."
            self._symbols[key] = Symbol(text, kind, self.serial, name)
        return self._symbols[key]

    def unknown(self, text: str, kind: Kind, key: Hashable = None, name: str = "") -> Value:
        if text in self.pinned:
            return just(self.pinned[text])
        return just(self.symbol(text, kind, key, name))

    def maybe(self, text: str = "", kind: Kind = "free") -> Condition:
        return self.logic.test(self.symbol(text, kind), "true")

    def derive(self, text: str, operation: str, *operands: Leaf, name: str = "") -> Value:
        """The result of a pure operation: as free as its operands are."""
        kinds = {self._kind(operand) for operand in operands}
        kind: Kind = "opaque" if "opaque" in kinds else "item" if "item" in kinds else "free"
        revisions = tuple(self._revisions.get(operand, 0) for operand in operands)
        return self.unknown(
            text, kind if kinds != {None} else "opaque", (operation, operands, revisions), name
        )

    def canonical(self, leaf: Leaf) -> Leaf:
        """One spelling for an enumerator, however it is qualified."""
        return self._tags.setdefault(leaf.name, leaf) if isinstance(leaf, Tag) else leaf

    def is_copied(self, leaf: Leaf) -> bool:
        """Whether a variable holds a copy of it, so that a write leaves the original as it was."""
        return False

    def revise(self, leaf: Leaf) -> None:
        """It may have been changed in place, so what was derived from it no longer holds."""
        self._revisions[leaf] = self._revisions.get(leaf, 0) + 1

    def boolean(self, condition: Condition) -> Value:
        both: Value = {True: condition, False: self.logic.negate(condition)}
        return {leaf: guard for leaf, guard in both.items() if guard}

    def merge(self, cases: Iterable[tuple[Condition, Value]]) -> Value:
        merged: Value = {}
        for condition, value in cases:
            for leaf, guard in value.items():
                if both := self.logic.both(condition, guard):
                    merged[leaf] = self.logic.either(merged.get(leaf, NEVER), both)
        if len(merged) > _MAX_ALTERNATIVES:
            return self.unknown("a value with too many alternatives", "opaque")
        return merged

    def select(self, condition: Condition, then: Value, otherwise: Value) -> Value:
        return self.merge([(condition, then), (self.logic.negate(condition), otherwise)])

    def apply(self, function: Callable[..., Value], *values: Value) -> Value:
        """`function` of each combination of alternatives."""
        if prod(map(len, values)) > 4 * _MAX_ALTERNATIVES:
            return self.unknown("a value with too many alternatives", "opaque")
        cases = []
        for combination in product(*(value.items() for value in values)):
            if condition := self.logic.all([guard for _, guard in combination]):
                cases.append((condition, function(*(leaf for leaf, _ in combination))))
        return self.merge(cases)

    def where(self, value: Value, test: Callable[[Leaf], Condition]) -> Condition:
        return self.logic.any(self.logic.both(guard, test(leaf)) for leaf, guard in value.items())

    def truth(self, value: Value) -> Condition:
        return self.where(value, self._truth)

    def absent(self, value: Value) -> Condition:
        """Whether it is null, `None` or `Err`."""
        return self.where(value, lambda leaf: ALWAYS if leaf is ERROR else self._equal(leaf, None))

    def unwrap(self, value: Value) -> Value:
        def inside(leaf: Leaf) -> Value:
            if isinstance(leaf, Compound) and leaf.type == "Some":
                return leaf.values[0]
            if isinstance(leaf, Symbol) and not leaf.is_variable:
                return self.derive(leaf.text, "unwrap", leaf, name=leaf.name)
            return {} if leaf is None or leaf is ERROR else just(leaf)

        return self.apply(inside, value)

    def equal(self, left: Value, right: Value) -> Condition:
        return self.where(left, lambda a: self.where(right, lambda b: self._equal(a, b)))

    def less(self, left: Value, right: Value) -> Condition:
        return self.where(left, lambda a: self.where(right, lambda b: self._less(a, b)))

    def contains(self, container: Value, item: Value) -> Condition:
        return self.where(container, lambda leaf: self._contains(leaf, item))

    def arithmetic(self, spelled: str, *operands: Leaf) -> Value:
        if all(isinstance(operand, int | float) for operand in operands):
            try:
                result = ARITHMETIC[spelled](*operands)
                if abs(result) < 2**200:
                    return just(result)
            except (KeyError, ArithmeticError, TypeError, ValueError):
                return self.unknown(f" {spelled} ".join(map(show, operands)), "opaque")
        if len(operands) == 1:
            return self.derive(spelled[0] + show(operands[0]), spelled, *operands)
        left, right = operands
        if spelled in "&|^" and (isinstance(left, bool) or isinstance(right, bool)):
            a, b = self._truth(left), self._truth(right)
            then = {"&": b, "|": ALWAYS, "^": self.logic.negate(b)}[spelled]
            return self.boolean(self.logic.choose(a, then, NEVER if spelled == "&" else b))
        if isinstance(left, str) and isinstance(right, str) and spelled == "+":
            return just((left + right)[:1000])
        if isinstance(left, Compound) and isinstance(right, Compound) and spelled in "+|":
            keys = left.keys + right.keys if left.keys and right.keys else None
            if len(left.values) + len(right.values) <= _MAX_ALTERNATIVES:
                return just(Compound(left.values + right.values, keys))
        return self.derive(f"{show(left)} {spelled} {show(right)}", spelled, left, right)

    def _kind(self, leaf: Leaf) -> Kind | None:
        if isinstance(leaf, Symbol):
            return leaf.kind
        return "opaque" if isinstance(leaf, Tag) and not self.is_enumerator(leaf) else None

    def _truth(self, leaf: Leaf) -> Condition:
        if isinstance(leaf, Symbol):
            return self.logic.test(leaf, "true")
        if isinstance(leaf, Tag):
            return self.truth(self.unknown(leaf.path, "opaque", leaf))
        if isinstance(leaf, Compound):
            return int(bool(leaf.values or leaf.type))
        return int(bool(leaf))

    def _equal(self, left: Leaf, right: Leaf) -> Condition:
        self.spend()
        if isinstance(right, Symbol) and not isinstance(left, Symbol):
            left, right = right, left
        if left is right or (is_scalar(left) and is_scalar(right)):
            return int(left == right)
        if isinstance(left, Symbol):
            return self._symbol_equals(left, right)
        if isinstance(left, Tag):
            return self._tag_equals(left, right)
        if isinstance(right, Tag):
            return self._equal(right, left)
        if not isinstance(left, Compound) or not isinstance(right, Compound):
            return NEVER
        result = int(left.type == right.type and len(left.values) == len(right.values))
        for first, second in zip(left.values, right.values, strict=False):
            result = result and self.logic.both(result, self.equal(first, second))
        return result

    def _symbol_equals(self, symbol: Symbol, other: Leaf) -> Condition:
        if isinstance(other, bool):
            return self.logic.choose(self._truth(symbol), int(other), int(not other))
        if isinstance(other, Compound) and other.type == "Some":
            inside = self.equal(self.unwrap(just(symbol)), other.values[0])
            return self.logic.without(inside, self._equal(symbol, None))
        if isinstance(other, Symbol | Compound | Lambda | Interval):
            pair = sorted((symbol, other), key=lambda leaf: getattr(leaf, "serial", 0))
            return self.truth(self.derive(f"{show(symbol)} == {show(other)}", "==", *pair))
        other = self.canonical(other)
        self.on_compare(symbol, other)
        return self.logic.test(symbol, "==", other)

    def _tag_equals(self, tag: Tag, other: Leaf) -> Condition:
        if isinstance(other, Compound):
            return int(other.type == tag.name)
        if isinstance(other, Tag):
            same_kind = _family(tag) == _family(other) != ""
            if tag.name == other.name or same_kind:
                return int(tag.name == other.name)
            if self.is_enumerator(tag) and self.is_enumerator(other):
                return NEVER
            if self.is_enumerator(tag):
                tag, other = other, tag
        if other is None and self.is_enumerator(tag):
            return NEVER
        return self.equal(self.unknown(tag.path, "opaque", tag), just(other))

    def _less(self, left: Leaf, right: Leaf) -> Condition:
        if isinstance(left, int | float) and isinstance(right, int | float):
            return int(left < right)
        if isinstance(left, Symbol) and isinstance(right, int | float):
            return self._bound(left, "<", right)
        if isinstance(right, Symbol) and isinstance(left, int | float):
            return self.logic.negate(self._bound(right, "<=", left))
        return self.truth(self.derive(f"{show(left)} < {show(right)}", "<", left, right))

    def _bound(self, symbol: Symbol, relation: Relation, limit: float) -> Condition:
        self.on_compare(symbol, limit)
        return self.logic.test(symbol, relation, limit)

    def _contains(self, container: Leaf, item: Value) -> Condition:
        if isinstance(container, Compound):
            return self.logic.any(self.equal(item, m) for m in container.keys or container.values)
        if isinstance(container, Interval):
            low, high = container
            below = ALWAYS if high is None else self.less(item, just(high))
            return below if low is None else self.logic.without(below, self.less(item, just(low)))

        def inside(leaf: Leaf) -> Condition:
            if isinstance(container, str) and isinstance(leaf, str):
                return int(leaf in container)
            if isinstance(container, Symbol) and isinstance(leaf, str):
                self.on_compare(container, leaf)
            return self.truth(
                self.derive(f"{show(leaf)} in {show(container)}", "in", container, leaf)
            )

        return self.where(item, inside)


def _family(tag: Tag) -> str:
    """`torch.half` and `torch.float`, or `TYPE_F16` and `TYPE_F32`, are taken to differ."""
    return tag.path.rpartition(".")[0] or (tag.name.partition("_")[0] if "_" in tag.name else "")
