"""Tests of variants: two that are equal, and what a table says of each, such as a type's size."""

from collections.abc import Callable, Hashable
from functools import cache, partial
from typing import NamedTuple

from lockstep.semantics.gates.evaluator.logic import (
    ALWAYS,
    NEVER,
    Condition,
    Relation,
    Symbol,
    Test,
)
from lockstep.semantics.gates.evaluator.values import Leaf, Tag, Value, is_scalar, just, show
from lockstep.semantics.gates.program import Program
from lockstep.semantics.gates.support import conventions
from lockstep.semantics.gates.support.inputs import Derivation, Domain, InputEvaluator
from lockstep.source.languages import C

SOME_FUNCTION = Tag("a function")


class Column(NamedTuple):
    """A value that a table gives for each variant."""

    variant: Symbol
    entries: dict[Leaf, Value]


class VariantEvaluator(InputEvaluator):
    def __init__(self, program: Program, domains: dict[str, Domain]) -> None:
        super().__init__(program, domains)
        self.columns: dict[Symbol, Column] = {}
        self._shorthands: dict[Symbol, Callable[[], Condition]] = {}

    def derive(self, text: str, operation: str, *operands: Leaf, name: str = "") -> Value:
        value, owner = super().derive(text, operation, *operands, name=name), operands[0]
        if isinstance(owner, Symbol) and owner in self.columns and operation[0] == ".":
            for symbol in value:
                if isinstance(symbol, Symbol) and symbol not in self.columns:
                    self.columns[symbol] = self._field_of_rows(self.columns[owner], name)
        return value

    def _field_of_rows(self, rows: Column, name: str) -> Column:
        """A field that a row leaves out is zero."""
        entries = {}
        for variant, row in rows.entries.items():
            struct = next(iter(row), None)
            keys, values = getattr(struct, "keys", None) or [], getattr(struct, "values", [])
            unknown = just(0) if keys else self.unrelated(name, rows.variant)
            entries[variant] = values[keys.index(just(name))] if just(name) in keys else unknown
        return Column(rows.variant, entries)

    def _shorthand(self, key: Hashable, meaning: Callable[[], Condition]) -> Condition:
        """One test in the place of a long one, which would slow every step after it."""
        symbol = self.symbol("", "free", ("shorthand", key))
        self.derivations.setdefault(symbol, Derivation("input"))
        self._shorthands.setdefault(symbol, cache(meaning))
        return self.logic.test(symbol, "true")

    def spelled_out(self, condition: Condition) -> Condition:
        """Without shorthands."""
        logic = self.logic
        for symbol in logic.symbols(condition):
            if meaning := self._shorthands.get(symbol):
                outcomes = (logic.given(condition, {symbol: holds}) for holds in (True, False))
                condition = logic.choose(meaning(), *outcomes)
        return condition

    def _by_variant(self, column: Column, test: Test) -> Condition:
        def holds(entry: Leaf) -> Condition:
            if is_scalar(entry):
                return int(test.holds_for(entry))
            text = f"{test.symbol.text} {test.relation} {test.constant}"
            return self.truth(self.unrelated(text, column.variant))

        def meaning() -> Condition:
            return self.logic.any(
                self.logic.both(self.is_value(column.variant, variant), self.where(entry, holds))
                for variant, entry in column.entries.items()
            )

        return self._shorthand(test, meaning)

    def _truth(self, leaf: Leaf) -> Condition:
        if isinstance(leaf, Symbol) and leaf in self.columns:
            return self._by_variant(self.columns[leaf], Test(leaf, "true", None))
        return ALWAYS if self._is_function(leaf) else super()._truth(leaf)

    def _is_function(self, leaf: Leaf) -> bool:
        if not isinstance(leaf, Tag) or not self.source or self.source.language is not C:
            return False
        return leaf == SOME_FUNCTION or bool(
            self.program.functions(leaf.path, self.source, "", False)
        )

    def _tag_equals(self, tag: Tag, other: Leaf) -> Condition:
        return (
            NEVER if other is None and self._is_function(tag) else super()._tag_equals(tag, other)
        )

    def _bound(self, symbol: Symbol, relation: Relation, limit: float) -> Condition:
        if symbol in self.columns:
            return self._by_variant(self.columns[symbol], Test(symbol, relation, limit))
        if self._may_be_variant(symbol):
            return self.truth(self.unrelated(f"{symbol.text} {relation} {limit}", symbol))
        return super()._bound(symbol, relation, limit)

    def _less(self, left: Leaf, right: Leaf) -> Condition:
        if self._may_be_variant(left) or self._may_be_variant(right):
            return self.truth(self.unrelated(f"{show(left)} < {show(right)}", left, right))
        return super()._less(left, right)

    def _may_be_variant(self, leaf: Leaf) -> bool:
        """A type is one even before it has been compared with any of its values."""
        path = self.about(leaf).path
        return self.is_variant(leaf) or (bool(path) and conventions.is_element_type(str(path[-1])))

    def is_copied(self, leaf: Leaf) -> bool:
        return self._may_be_variant(leaf) or (isinstance(leaf, Symbol) and self.is_number(leaf))

    def _symbol_equals(self, symbol: Symbol, other: Leaf) -> Condition:
        if symbol in self.columns and isinstance(other, int | float | str):
            return self._by_variant(self.columns[symbol], Test(symbol, "==", other))
        if isinstance(other, Symbol) and self.is_variant(symbol) and self.is_variant(other):
            return self._shorthand(
                frozenset((symbol, other)), partial(self._same_variant, symbol, other)
            )
        is_number = isinstance(other, int) and symbol.name in self.domains
        is_unread = isinstance(other, Tag) and not self.is_named_value(other)
        if is_number or (is_unread and (self.is_number(symbol) or show(other).islower())):
            return self.truth(self.unrelated(f"{symbol.text} == {show(other)}", symbol))
        return super()._symbol_equals(symbol, other)

    def arithmetic(self, spelled: str, *operands: Leaf) -> Value:
        if any(map(self._may_be_variant, operands)):  # The numbers of an enum are not read.
            return self.unrelated(f" {spelled} ".join(map(show, operands)), *operands)
        product = self.about(operands[0])
        if spelled in ("%", "//") and product.operation == "*" and operands[1] in product.operands:
            return just(
                0 if spelled == "%" else product.operands[product.operands[0] == operands[1]]
            )
        value, first = super().arithmetic(spelled, *operands), operands[0]
        if isinstance(first, Symbol) and first in self.columns and isinstance(operands[-1], int):
            variant, entries = self.columns[first]
            compute = partial(super().arithmetic, spelled)
            rows = {key: self.apply(compute, e, just(operands[-1])) for key, e in entries.items()}
            self.columns |= {s: Column(variant, rows) for s in value if isinstance(s, Symbol)}
        return value

    def is_number(self, symbol: Symbol) -> bool:
        about = self.about(symbol)
        names = (step for step in about.path if isinstance(step, str))
        is_size = any(conventions.is_shape(n) or conventions.is_stride(n) for n in names)
        return is_size or about.operation in ("+", "-", "*", "//", "%")

    def _same_variant(self, first: Symbol, second: Symbol) -> Condition:
        logic, none = self.logic, Domain((), False)
        domain = self.domains.get(first.name) or self.domains.get(second.name, none)
        tests = [(self.is_value(first, v), self.is_value(second, v)) for v in domain.values]
        same = logic.any(logic.both(*both) for both in tests)
        if domain.is_whole:
            return same
        unnamed = self.truth(self.unrelated(f"{first.text} == {second.text}", first, second))
        return logic.choose(logic.any(test for both in tests for test in both), same, unnamed)
