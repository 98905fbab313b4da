"""What an expression may come to: a few alternatives, each under its condition."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator.logic import ALWAYS, Condition, Symbol, Test


class Tag(Struct, frozen=True):
    """A global that holds no value that lockstep read: an enumerator, a function or a module."""

    path: str

    @property
    def name(self) -> str:
        return m.last_part(self.path)


class Compound(Struct, eq=False):
    """A sequence; with keys, a map or a struct; with a type, perhaps an enum's variant."""

    values: list["Value"]
    keys: list["Value"] | None = None
    type: str = ""


class Slot(Struct, eq=False):
    value: "Value"
    made_under: Condition
    is_literal: bool = False
    is_constant: bool = False


Scopes = list[dict[str, Slot]]


class Lambda(Struct, eq=False):
    code: m.Closure
    scopes: Scopes
    made_under: Condition
    has_run: bool = False


class Interval(NamedTuple):
    low: "Leaf"
    high: "Leaf"
    """Not included. Either end may be None."""


Leaf = m.Scalar | Symbol | Tag | Compound | Lambda | Interval
Value = dict[Leaf, Condition]

OPPOSITES = {"==": "!=", "<": ">=", "<=": ">"}
ERROR = Compound([], type="Err")
END = Compound([], type="end")
"""What a C++ search gives when it finds nothing."""


def just(leaf: Leaf) -> Value:
    return {leaf: ALWAYS}


def some(value: Value) -> Value:
    """`Some(value)` and `Ok(value)` alike."""
    return just(Compound([value], type="Some"))


def is_scalar(leaf: Leaf) -> bool:
    return leaf is None or isinstance(leaf, int | float | str)


def items_of(leaf: Leaf) -> list[Leaf]:
    """All that a collection may hold. Anything else stands for itself."""
    return [item for v in leaf.values for item in v] if isinstance(leaf, Compound) else [leaf]


def name_of(leaf: Leaf) -> str:
    """The kernel, field or function that a value names, if any."""
    if isinstance(leaf, str):
        return leaf.rpartition("::")[2]
    return leaf.name if isinstance(leaf, Symbol | Tag) else ""


def show(leaf: object) -> str:
    if isinstance(leaf, Symbol):
        return leaf.text
    if isinstance(leaf, Tag):
        return leaf.name
    if isinstance(leaf, str):
        return f'"{leaf}"'
    return ".." if isinstance(leaf, Compound | Lambda | Interval) else str(leaf)


def describe(example: Iterable[tuple[Test, bool]]) -> list[str]:
    """Tests and their outcomes in words. Symbols that have no text are left out."""
    return list(dict.fromkeys(_describe(*step) for step in example if step[0].symbol.text))


def _describe(test: Test, holds: bool) -> str:
    (symbol, relation, constant), is_variable = test, test.symbol.is_variable
    quoted = "{}" if is_variable else "`{}`"
    if relation == "true":
        words = ("is unset or empty", "is set") if is_variable else ("is false", "is true")
    elif constant is None:
        words = ("is set", "is unset") if is_variable else ("gives a value", "gives nothing")
    else:
        spelled = relation if holds else OPPOSITES[relation]
        return quoted.format(f"{symbol.text} {spelled} {show(constant)}")
    return f"{quoted.format(symbol.text)} {words[holds]}"
