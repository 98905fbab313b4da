"""The value of each kind of expression."""

import operator
import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

import libcst as cst

from lockstep.semantics.tables.python import calls, displays, operators, taint, targets
from lockstep.semantics.tables.python.iteration import iterate
from lockstep.semantics.tables.python.library import BUILTIN_NAMES
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.values import Env, External, Lazy, Maybe, Unknown

_CONSTANTS = {"True": True, "False": False, "None": None}
_UNARY: dict[type, Callable[[Any], Any]] = {
    cst.Minus: operator.neg,
    cst.Plus: operator.pos,
    cst.BitInvert: operator.invert,
}
_CONVERSIONS: dict[str, Callable[[Any], str]] = {"r": repr, "s": str, "a": ascii}


def unsupported(m: Machine, node: Any, scope: Env) -> Any:
    cause = m.unknown(f"this kind of expression ({type(node).__name__}) is not followed")
    taint.forget_statement(m, scope.source.text_of(node), scope, cause)
    return cause


def variable(m: Machine, name: str, scope: Env) -> Any:
    holder: Env | None = scope.outer.get(name, scope)
    while holder:  # `Env.chain`, without the cost of a generator.
        if name in holder.names and (holder is scope or holder.kind != "class"):
            value = holder.names[name]
            return m.modules.follow(value) if type(value) is Lazy else value
        holder = holder.parent
    if name in BUILTIN_NAMES:
        return External(f"builtins.{name}")
    if name in ("__name__", "__package__"):
        return scope.module.name if name == "__name__" else scope.module.package
    return m.unknown(f"`{name}` is not defined")


def _name(m: Machine, node: cst.Name, scope: Env) -> Any:
    name = node.value
    if name in scope.names and type(value := scope.names[name]) is not Lazy:
        return value
    return _CONSTANTS[name] if name in _CONSTANTS else variable(m, name, scope)


@lru_cache(maxsize=4096)
def _literal_value(text: str) -> Any:
    from ast import literal_eval

    with warnings.catch_warnings(action="ignore"):  # Such as one about `"\d"`.
        return literal_eval(text)


def _literal(m: Machine, node: Any, _: Env) -> Any:
    try:
        value = _literal_value(node.value)
        return value if len(node.value) < 100 else operators.checked(m, value)
    except (SyntaxError, ValueError):
        return m.unknown("this literal is not understood")


def _concatenated(m: Machine, node: cst.ConcatenatedString, scope: Env) -> Any:
    return _joined(m, [m.evaluate(node.left, scope), m.evaluate(node.right, scope)])


def _joined(m: Machine, parts: list[Any]) -> Any:
    for part in parts:
        if isinstance(part, Unknown):
            return part.derive(truth=any(m.truth(other) is True for other in parts) or None)
    return operators.checked(m, (parts[0][:0] if parts else "").join(parts))


def _formatted(m: Machine, node: cst.FormattedString, scope: Env) -> Any:
    return _joined(m, list(_parts(m, node.parts, node, scope)))


def _parts(m: Machine, parts: Any, string: cst.FormattedString, scope: Env) -> Iterator[Any]:
    for part in parts:
        if isinstance(part, cst.FormattedStringText):
            text = part.value.replace("{{", "{").replace("}}", "}")
            if "\\" in text and "r" not in string.prefix:
                quoted = f"{string.end}{text} {string.end}"
                text = m.attempt(lambda quoted=quoted: _escaped(quoted))  # type: ignore[misc]
            yield text
        else:
            value = m.evaluate(part.expression, scope)
            spec = _joined(m, list(_parts(m, part.format_spec or (), string, scope)))
            yield m.attempt(lambda: _shown(m, part, value, spec), value, spec)  # noqa: B023


def _escaped(quoted: str) -> Any:
    try:
        return _literal_value(quoted)[:-1]
    except (SyntaxError, ValueError):
        raise TypeError from None


def _shown(m: Machine, part: Any, value: Any, spec: Any) -> str:
    if part.equal:
        raise TypeError
    operators.require_printable(m, value)
    value = _CONVERSIONS[part.conversion](value) if part.conversion else value
    return operators.formatted(m, value, spec)


def _attribute(m: Machine, node: cst.Attribute, scope: Env) -> Any:
    return m.attribute(m.evaluate(node.value, scope), node.attr.value)


def _subscript(m: Machine, node: cst.Subscript, scope: Env) -> Any:
    value = m.evaluate(node.value, scope)
    return operators.subscript(m, value, targets.index(m, node, scope))


def _binary(m: Machine, node: cst.BinaryOperation, scope: Env) -> Any:
    left, right = m.evaluate(node.left, scope), m.evaluate(node.right, scope)
    return operators.binary(m, type(node.operator).__name__, m.heap.current(left), right)


def _unary(m: Machine, node: cst.UnaryOperation, scope: Env) -> Any:
    value = m.evaluate(node.expression, scope)
    if type(node.operator) is cst.Not:
        truth = m.truth(value)
        return truth.derive() if isinstance(truth, Unknown) else not truth
    if isinstance(node.operator, cst.BitInvert) and type(value) not in (int, bool, Unknown):
        return m.unknown("the complement of a flag is not known")
    return m.attempt(lambda: _UNARY[type(node.operator)](value), value)


def _boolean(m: Machine, node: cst.BooleanOperation, scope: Env) -> Any:
    left, stops_at = m.evaluate(node.left, scope), type(node.operator) is cst.Or
    truth = m.truth(left)
    if not isinstance(truth, Unknown):
        return left if truth is stops_at else m.evaluate(node.right, scope)
    stopped = truth.derive(left, truth=stops_at)
    either = m.either(truth, lambda: stopped, lambda: m.evaluate(node.right, scope))
    return m.heap.join_all(either, truth)


def _comparison(m: Machine, node: cst.Comparison, scope: Env) -> Any:
    return _chain(m, m.evaluate(node.left, scope), node.comparisons, scope)


def _chain(m: Machine, left: Any, links: Any, scope: Env) -> Any:
    right = m.evaluate(links[0].comparator, scope)
    result = operators.compare(m, type(links[0].operator).__name__, left, right)
    if result is False or len(links) == 1:
        return result
    if result is True:
        return _chain(m, right, links[1:], scope)
    either = m.either(result, lambda: False, partial(_chain, m, right, links[1:], scope))
    return False if all(outcome is False for outcome in either) else result


def _conditional(m: Machine, node: cst.IfExp, scope: Env) -> Any:
    truth = m.truth(m.evaluate(node.test, scope))
    if not isinstance(truth, Unknown):
        return m.evaluate(node.body if truth else node.orelse, scope)
    either = m.either(
        truth, lambda: m.evaluate(node.body, scope), lambda: m.evaluate(node.orelse, scope)
    )
    return m.heap.join_all(either, truth)


def _named(m: Machine, node: cst.NamedExpr, scope: Env) -> Any:
    value = m.evaluate(node.value, scope)
    home = next(holder for holder in scope.chain() if holder.kind != "comprehension")
    targets.assign(m, node.target, value, home)
    return value


def _yield(m: Machine, node: cst.Yield, scope: Env) -> Any:
    if scope.yielded is None:
        return unsupported(m, node, scope)
    if isinstance(node.value, cst.From):
        entries = list(iterate(m, m.evaluate(node.value.item, scope)))
    else:
        entries = [m.evaluate(node.value, scope) if node.value else None]
    calls.give(m, scope, entries)
    is_plain = not isinstance(node.value, cst.From) and type(entries[0]) is not Maybe
    return None if is_plain else m.unknown("the result of `yield from` is not followed")


HANDLERS: dict[type, Callable[[Machine, Any, Env], Any]] = {
    cst.Name: _name,
    cst.Integer: _literal,
    cst.Float: _literal,
    cst.SimpleString: _literal,
    cst.Ellipsis: lambda *_: ...,
    cst.ConcatenatedString: _concatenated,
    cst.FormattedString: _formatted,
    cst.Attribute: _attribute,
    cst.Subscript: _subscript,
    cst.BinaryOperation: _binary,
    cst.UnaryOperation: _unary,
    cst.BooleanOperation: _boolean,
    cst.Comparison: _comparison,
    cst.IfExp: _conditional,
    cst.NamedExpr: _named,
    cst.Yield: _yield,
    cst.Call: calls.call_expression,
    cst.Lambda: calls.define,
    **displays.HANDLERS,
}
