"""The effect of each kind of statement."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import libcst as cst

from lockstep.semantics.tables.python import (
    calls,
    classes,
    control,
    imports,
    operators,
    taint,
    targets,
)
from lockstep.semantics.tables.python.entries import kind_of
from lockstep.semantics.tables.python.flow import NEXT, Flow, then
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.values import Env, Maybe, Unknown

_IN_PLACE: dict[tuple[type, str], str] = {
    (list, "Add"): "extend",
    (dict, "BitOr"): "update",
    (set, "BitOr"): "update",
    (set, "BitAnd"): "intersection_update",
    (set, "Subtract"): "difference_update",
    (set, "BitXor"): "symmetric_difference_update",
}


def run_block(m: Machine, block: Any, scope: Env) -> Flow:
    """`block` is a list of statements, or a node that has one as its body."""
    nodes = getattr(block, "body", block)
    for position, node in enumerate(nodes):
        m.spend(1)
        m.here = scope.source.place(node)
        flow = _HANDLERS.get(type(node), unsupported)(m, node, scope)
        if flow is not None and (flow.may_leave or not flow.falls):
            return then(m, flow, partial(run_block, m, nodes[position + 1 :], scope))
    return NEXT


def unsupported(m: Machine, node: Any, scope: Env, why: str = "") -> Flow:
    text = scope.source.text_of(node)
    cause = m.unknown(why or f"`{text.split()[0]}` statements are not followed")
    taint.forget_statement(m, text, scope, cause)
    words = set(re.findall(r"\b(?:return|break|continue|yield)\b", text))
    if "yield" in words and scope.yielded is not None:
        calls.give(m, scope, [Maybe(cause)])
    returns = (cause,) if "return" in words else ()
    return Flow(True, returns, "break" in words, "continue" in words, cause)


def _loop(handler: Callable[..., Flow], m: Machine, node: Any, scope: Env) -> Flow:
    def give_up(why: str) -> Flow:
        m.here = scope.source.place(node)
        return unsupported(m, node, scope, f"this loop {why}")

    return m.bounded(lambda: handler(m, node, scope), give_up)


def _expression(m: Machine, node: cst.Expr, scope: Env) -> None:
    if not isinstance(node.value, cst.SimpleString):
        m.evaluate(node.value, scope)


def _assign(m: Machine, node: cst.Assign, scope: Env) -> None:
    value = m.evaluate(node.value, scope)
    for target in node.targets:
        targets.assign(m, target.target, value, scope, targets.deciding_place(node, scope))


def _annotated(m: Machine, node: cst.AnnAssign, scope: Env) -> None:
    if scope.kind == "class" and isinstance(node.target, cst.Name):
        scope.annotations[node.target.value] = _head(node.annotation.annotation)
        scope.names.places[node.target.value] = m.here
    if node.value:
        value = m.evaluate(node.value, scope)
        targets.assign(m, node.target, value, scope, targets.deciding_place(node, scope))


def _head(annotation: Any) -> str:
    """`ClassVar` of `typing.ClassVar[int]`."""
    if isinstance(annotation, cst.Subscript):
        annotation = annotation.value
    word = getattr(getattr(annotation, "attr", annotation), "value", "")
    return word.strip("\"'").partition("[")[0].rpartition(".")[2] if isinstance(word, str) else ""


def _augmented(m: Machine, node: cst.AugAssign, scope: Env) -> None:
    name, place = type(node.operator).__name__.removesuffix("Assign"), m.here
    old, put = targets.access(m, node.target, scope)
    operand = m.evaluate(node.value, scope)
    old = m.heap.current(old)
    if method := _IN_PLACE.get((kind_of(old), name)):
        m.call(m.attribute(old, method), operand)
        put(old, place)
        return
    new = operators.binary(m, name, old, operand)
    if kind_of(old) is list and not isinstance(new, Unknown):
        m.heap.touch(old)
        old[:], new = new, old
    elif isinstance(new, Unknown) and kind_of(old) is not tuple:
        m.escape(new, old)
    put(new, place)


def _declare(m: Machine, node: cst.Global | cst.Nonlocal, scope: Env) -> None:
    outer = list(scope.chain())[1:]
    for name in (item.name.value for item in node.names):
        if isinstance(node, cst.Global):
            holders = [holder for holder in outer if holder.kind == "module"]
        else:
            holders = [holder for holder in outer if name in holder.names] + outer
        if holders:
            scope.outer[name] = holders[0]


def _assert(m: Machine, node: cst.Assert, scope: Env) -> None:
    if m.truth(m.evaluate(node.test, scope)) is False:
        raise m.fail("AssertionError")


def _return(m: Machine, node: cst.Return, scope: Env) -> Flow:
    return Flow(returns=(m.evaluate(node.value, scope) if node.value else None,))


def _define(make: Callable[..., Any], m: Machine, node: Any, scope: Env) -> None:
    decorators = [m.evaluate(line.decorator, scope) for line in node.decorators]
    value = make(m, node, scope)
    for decorator in reversed(decorators):
        m.here = scope.source.place(node)
        value = m.call(decorator, value)
    targets.assign(m, node.name, value, scope)


def _match(m: Machine, node: cst.Match, scope: Env) -> Flow:
    if all(control.is_simple_pattern(case.pattern) for case in node.cases):
        return control.match(m, list(node.cases), m.evaluate(node.subject, scope), scope)
    return unsupported(m, node, scope, "this kind of pattern is not followed")


_HANDLERS: dict[type, Callable[[Machine, Any, Env], Flow | None]] = {
    cst.SimpleStatementLine: run_block,
    cst.Expr: _expression,
    cst.Assign: _assign,
    cst.AnnAssign: _annotated,
    cst.AugAssign: _augmented,
    cst.Del: lambda m, node, scope: targets.delete(m, node.target, scope),
    cst.Pass: lambda *_: None,
    cst.Global: _declare,
    cst.Nonlocal: _declare,
    cst.Assert: _assert,
    cst.Return: _return,
    cst.Break: lambda *_: Flow(breaks=True),
    cst.Continue: lambda *_: Flow(continues=True),
    cst.FunctionDef: partial(_define, calls.define),
    cst.ClassDef: partial(_define, classes.define),
    cst.Import: imports.whole_modules,
    cst.ImportFrom: imports.names_from,
    cst.If: control.conditional,
    cst.For: partial(_loop, control.for_loop),
    cst.While: partial(_loop, control.while_loop),
    cst.Try: control.attempt,
    cst.Raise: control.throw,
    cst.Match: _match,
}
