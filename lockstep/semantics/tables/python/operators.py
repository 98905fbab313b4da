"""Operators, done by Python itself once their cost and their operands have been checked."""

import operator
import re
from collections.abc import Callable
from typing import Any

from lockstep.semantics.tables.python import mappings
from lockstep.semantics.tables.python import values as v
from lockstep.semantics.tables.python.entries import entries_of, kind_of
from lockstep.semantics.tables.python.iteration import (
    MAX_ITEMS,
    Stream,
    View,
    items,
    iterate,
    leaves,
)
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.objects import Instance, IntMember
from lockstep.semantics.tables.python.symbols import require_distinct
from lockstep.semantics.tables.python.values import External, UndecidedError, Unknown

MAX_BITS = 4096
_HASH_BITS = 64
BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "Add": operator.add,
    "Subtract": operator.sub,
    "Multiply": operator.mul,
    "Divide": operator.truediv,
    "FloorDivide": operator.floordiv,
    "Modulo": operator.mod,
    "Power": operator.pow,
    "LeftShift": operator.lshift,
    "RightShift": operator.rshift,
    "BitOr": operator.or_,
    "BitAnd": operator.and_,
    "BitXor": operator.xor,
    "MatrixMultiply": operator.matmul,
}
_ORDER: dict[str, Callable[[Any, Any], Any]] = {
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
    "Equal": operator.eq,
}
_NEGATIONS = {"NotEqual": "Equal", "NotIn": "In", "IsNot": "Is"}
_SHRINKING = frozenset({"Modulo", "FloorDivide", "BitAnd"})
_SEQUENCES = (str, bytes, tuple, list)
TOO_LARGE = "a value is too large"


def binary(m: Machine, name: str, left: Any, right: Any) -> Any:
    if type(left) is type(right) is int and right and name in _SHRINKING:
        return BINARY[name](left, right)
    kinds = {kind_of(left), kind_of(right)}
    if name == "Add" and kinds - {Unknown} in ({list}, {tuple}):
        joined = checked(m, entries_of(left) + entries_of(right))
        if isinstance(joined, Unknown):
            return joined.derive(left, right)
        return m.heap.collect(list if list in kinds else tuple, joined)
    if name == "BitOr" and kinds - {Unknown} == {dict}:
        return mappings.merged(m, left, right)
    result = m.attempt(lambda: _binary(m, name, left, right), left, right)
    if Instance in kinds and isinstance(result, Unknown):  # The operator is overloaded.
        m.escape(result, left, right)
    return checked(m, result)


def _binary(m: Machine, name: str, left: Any, right: Any) -> Any:
    left, right = (_as_set(m, side) for side in (left, right))
    for side in (left, right):
        if isinstance(side, Unknown | External):
            side.refuse()
    if isinstance(left, set | frozenset) and name != "BitOr":
        require_distinct(leaves(m, left), leaves(m, right))
    if name == "Modulo" and isinstance(left, str | bytes):
        require_small_format(m, left, right)
    elif _size(name, left, right) > 1:
        raise UndecidedError(TOO_LARGE)
    return BINARY[name](left, right)


def _as_set(m: Machine, value: Any) -> Any:
    if not isinstance(value, View):
        return value
    found = items(m, value)
    leaves(m, found)
    return set(found)


def _size(name: str, left: Any, right: Any) -> float:
    """The size of the result, as a share of the limit."""
    if isinstance(left, int) and isinstance(right, int):
        bits = {"Power": (abs(left) - 1).bit_length() * right, "LeftShift": right}.get(name, 0)
        return min(max(bits, 0), 2 * MAX_BITS) / MAX_BITS
    for sequence, times in ((left, right), (right, left)):
        if name == "Multiply" and isinstance(sequence, _SEQUENCES) and isinstance(times, int):
            return min(len(sequence) * max(times, 0), 2 * MAX_ITEMS) / MAX_ITEMS
    return 0


def checked(m: Machine, result: Any) -> Any:
    """Pay for a new value, and refuse one that could be doubled without end."""
    if isinstance(result, (*_SEQUENCES, dict, set, frozenset)):
        m.spend(len(result) // 16)
        return m.unknown(TOO_LARGE, result) if len(result) > MAX_ITEMS else result
    number = result.stop - result.start if type(result) is range else result
    bits = number.bit_length() if isinstance(number, int) else 0
    if bits > _HASH_BITS:  # Many of these can share one hash, which makes a set quadratic.
        m.spend(500)
    is_large = bits > (_HASH_BITS if type(result) is range else MAX_BITS)
    return m.unknown(TOO_LARGE) if is_large or isinstance(result, complex) else result


def require_printable(m: Machine, value: Any) -> int:
    """Roughly the length of its text."""
    size = sum(len(x) if isinstance(x, str | bytes) else 8 for x in leaves(m, value))
    pending = [value]
    for item in pending:
        if isinstance(item, set | frozenset) and len(item) > 1:
            raise UndecidedError("the text of a set has no fixed order")
        if type(item) in (tuple, list, dict):
            pending += entries_of(item)
    if size > MAX_ITEMS:
        raise UndecidedError(TOO_LARGE)
    return size


def require_small_format(m: Machine, template: str | bytes, arguments: Any) -> None:
    text = template if isinstance(template, str) else template.decode("latin-1")
    fields = text.count("%") + text.count("{")
    widths = sum(10 ** min(len(digits), 9) for digits in re.findall(r"\d+", text))
    m.spend(len(text) // 16)
    if require_printable(m, arguments) * fields + widths > 10 * MAX_ITEMS or (
        "%" in text and "*" in text  # A width that is an argument.
    ):
        raise UndecidedError(TOO_LARGE)


def formatted(m: Machine, value: Any, spec: str = "") -> str:
    require_printable(m, value)
    if re.search(r"\d{4}", spec):
        raise UndecidedError(TOO_LARGE)
    return format(value, spec)


def compare(m: Machine, name: str, left: Any, right: Any) -> Any:
    if type(left) is type(right) and type(left) in (int, str) and name in _ORDER:
        return _ORDER[name](left, right)
    left = m.heap.current(left)
    if name in _NEGATIONS:
        result = compare(m, _NEGATIONS[name], left, right)
        return result if isinstance(result, Unknown) else not result
    if name == "Is":
        return m.attempt(lambda: _is(left, right))
    if name == "In":
        return m.attempt(lambda: _contains(m, right, left))
    return m.attempt(lambda: _compare(m, name, left, right))


def _compare(m: Machine, name: str, left: Any, right: Any) -> bool:
    if name != "Equal" or View in (type(left), type(right)):
        left, right = _as_set(m, left), _as_set(m, right)
    ones, others = leaves(m, left), leaves(m, right)
    result = bool(_ORDER[name](left, right))
    if not (name == "Equal" and result):
        require_distinct(ones, others)
    return result


def _is(left: Any, right: Any) -> bool:
    if right is None and not isinstance(left, Unknown | External):
        return left is None
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Unknown):
            if other is None and (one.truth or one.owner is not None):
                return False
            one.refuse()
    if isinstance(left, External) or isinstance(right, External):
        if isinstance(left, External) and left == right:
            return True
        require_distinct([left], [right])
        return False
    copied = (int, float, str, bytes, tuple, frozenset, Instance)
    if left is not right and type(left) is type(right) and type(left) in copied and left == right:
        raise UndecidedError("whether equal values are one object is not known")
    return left is right


def _contains(m: Machine, container: Any, item: Any) -> bool:
    if isinstance(container, str | bytes) or (type(container) is range and type(item) is int):
        if isinstance(item, Unknown):
            item.refuse()
        m.spend(0 if type(container) is range else len(container) // 64)
        return item in container
    if isinstance(item, IntMember) and isinstance(container, int):
        return item & container == item
    if isinstance(container, dict | set | frozenset):
        if not container:
            return False
        return mappings.has_key(m, container, item)
    doubt = None
    for entry in iterate(m, container):
        if type(entry) is v.Maybe:
            doubt = entry.cause
        elif entry is item or (equal := compare(m, "Equal", item, entry)) is True:
            return True
        elif isinstance(equal, Unknown):
            doubt = equal
    if doubt is not None:
        raise UndecidedError(doubt)
    return False


def subscript(m: Machine, value: Any, index: Any) -> Any:
    if kind_of(value) is dict:
        return mappings.lookup(m, value, index)
    if isinstance(value, v.Class):
        if value.members is None:
            return value
        return mappings.lookup(m, value.members, index)
    if isinstance(value, External) and value.name.startswith(("typing.", "builtins.")):
        return value
    if v.is_same_symbol(value, "sys.modules") and isinstance(index, str):
        module = m.modules.find(index, m.modules.importer(m.here[0]), 0)
        if module and module.started:
            return module
    if isinstance(value, Instance | Stream | External):
        return m.unknown(f"an item of {v.describe(value)} is not known", value)
    if isinstance(value, Unknown):
        return value.derive(value)
    result = m.attempt(lambda: value[index], *(value if type(value) in (list, tuple) else ()))
    return checked(m, result) if isinstance(index, slice) else result
