"""The evaluator. A rule subclasses it to watch a run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import prod
from typing import Any

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator import control, names
from lockstep.semantics.gates.evaluator.calls import run_call
from lockstep.semantics.gates.evaluator.functions import run_function
from lockstep.semantics.gates.evaluator.library import subscript
from lockstep.semantics.gates.evaluator.logic import (
    ALWAYS,
    NEVER,
    Condition,
    Symbol,
    TooComplexError,
)
from lockstep.semantics.gates.evaluator.patterns import assign, matches, spoil
from lockstep.semantics.gates.evaluator.state import Departure, State
from lockstep.semantics.gates.evaluator.values import (
    END,
    ERROR,
    Compound,
    Interval,
    Lambda,
    Leaf,
    Value,
    just,
)
from lockstep.source.languages import PYTHON

_MAX_FORMULAS = 4
"""Beyond it, arithmetic on what is not known gives one symbol, not one for each alternative."""


class Evaluator(State):
    def run(self, function: m.HostFunction) -> list[Departure]:
        """Its returns, given free parameters. Raises `TooComplexError` at a limit."""
        with bounded():
            return run_function(self, function)

    def decide(self, test: m.Node) -> bool | None:
        try:
            with bounded():
                holds = self.test(test)
        except TooComplexError:
            return None
        return bool(holds) if holds in (ALWAYS, NEVER) else None

    def value(self, node: m.Node) -> Value:
        self.spend()
        self.source = node.at.source
        return _MEANINGS[type(node)](self, node)


class DirectiveEvaluator(Evaluator):
    """Decides an `#if` while its file is being read, when no function can be looked up."""

    def intercept_early(self, call: m.HostCall, name: str) -> Value | None:
        return self.opaque(call)


@contextmanager
def bounded() -> Iterator[None]:
    """The depth of the stack is one more limit."""
    try:
        yield
    except RecursionError:
        raise TooComplexError from None


def _name(state: State, node: m.Name) -> Value:
    return just(END) if node.path.endswith(".npos") else names.read_name(state, node)


def _field(state: State, node: m.Field) -> Value:
    source = node.at.source
    if source.language is PYTHON and node.name in state.program.module(source.path).properties:
        return run_call(state, m.HostCall(node.at, node, []))
    return names.read_field(state, state.value(node.owner), node.name, node)


def _items(state: State, node: m.Items) -> Value:
    pairs = [item for item in node.items if isinstance(item, m.Pair)]
    values = [state.value(item.value if isinstance(item, m.Pair) else item) for item in node.items]
    if any(isinstance(item, m.Op) and item.operator == "splat" for item in node.items):
        return state.opaque(node)
    keys = [state.value(pair.key) for pair in pairs] if len(pairs) == len(values) else None
    for key, value in zip(keys or (), values, strict=False):
        if node.type:
            state.on_store(str(next(iter(key))), value)
    return just(Compound(values, keys or None, m.last_part(node.type)))


def _assign(state: State, node: m.Assign) -> Value:
    value = state.value(node.value)
    assign(state, node.target, value)
    if isinstance(node.target, m.Bind) and (slot := state.slot(node.target.name)):
        slot.is_literal = isinstance(node.value, m.Const) and "const" not in node.at.code
    return value


def _matches(state: State, node: m.Matches) -> Value:
    subject = state.value(node.subject)
    state.node = node
    return state.boolean(matches(state, subject, node.pattern))


def _closure(state: State, node: m.Closure) -> Value:
    closure = Lambda(node, state.frame.scopes, state.path)
    state.frame.closures.append(closure)
    return just(closure)


def _unread(state: State, node: m.Node) -> Value:
    if isinstance(node, m.Unread) and node.is_lost:
        state.on_lost(node)
    for part in node.children():
        if state.path:
            state.value(part)
    return state.opaque(node)


def _operation(state: State, node: m.Op) -> Value:
    operator, first = node.operator, node.operands[0] if node.operands else None
    if first is None:
        return _unread(state, node)
    if operator in ("and", "or"):
        return _short_circuit(state, node)
    if operator == "?":
        return _propagate(state, node)
    if operator == "macro" and isinstance(first, m.Name):
        return names.read_directive_name(state, first)
    operands = [state.value(operand) for operand in node.operands]
    state.node = node
    if operator == "&mut":
        spoil(state, first)
    if operator in ("&mut", "*_", "splat"):
        return operands[0]
    if operator == "index":
        return subscript(state, operands[0], operands[-1], node)
    if operator == "range":
        return state.apply(lambda *ends: just(Interval(*ends)), *operands)
    if (holds := _relation(state, operator, operands[0], operands[-1])) is not None:
        return state.boolean(holds)
    return _arithmetic(state, node, operands)


def _arithmetic(state: State, node: m.Op, operands: list[Value]) -> Value:
    operator, leaves = node.operator, [leaf for value in operands for leaf in value]
    if operator == "/" and node.language is not PYTHON:
        operator = "/" if any(isinstance(leaf, float) for leaf in leaves) else "//"
    is_symbolic = any(all(isinstance(leaf, Symbol) for leaf in value) for value in operands)
    if is_symbolic and prod(map(len, operands)) > _MAX_FORMULAS and operator not in "&|^":
        return state.derive(node.at.brief(), f"{operator}{state.steps}", *leaves)
    return state.apply(lambda *parts: state.arithmetic(operator, *parts), *operands[:2])


def _relation(state: State, operator: str, left: Value, right: Value) -> Condition | None:
    if operator == "not":
        return state.logic.negate(state.truth(left))
    if operator in ("in", "not in") and names.ENVIRONMENT in right:
        unset = state.absent(state.apply(lambda name: names.variable(state, name), left))
        return state.logic.negate(unset) if operator == "in" else unset
    if operator in ("==", "!="):
        holds = state.equal(left, right)
    elif operator in ("in", "not in"):
        holds = state.contains(right, left)
    elif operator in ("<", ">=", ">", "<="):
        holds = state.less(left, right) if operator in ("<", ">=") else state.less(right, left)
    else:
        return None
    return state.logic.negate(holds) if operator in ("!=", "not in", ">=", "<=") else holds


def _short_circuit(state: State, node: m.Op) -> Value:
    """In Python the result is an operand; elsewhere it is true or false."""
    logic, start, is_or = state.logic, state.path, node.operator == "or"
    undecided, finished, cases = ALWAYS, NEVER, []
    for operand in node.operands:
        value = state.value(operand)
        holds = state.truth(value)
        stops = ALWAYS if operand is node.operands[-1] else holds if is_or else logic.negate(holds)
        is_plain = node.language is not PYTHON
        cases.append((logic.both(undecided, stops), state.boolean(holds) if is_plain else value))
        finished = logic.either(finished, logic.both(state.path, stops))
        undecided, state.path = logic.without(undecided, stops), logic.without(state.path, stops)
        if not state.path:
            break
    state.path = logic.both(start, finished)
    return state.narrow(state.merge(cases))


def _propagate(state: State, node: m.Op) -> Value:
    """`value?`. In the function under study, what is not known is presumed to succeed."""
    serial, impure_calls = state.serial, state.impure_calls
    value = state.value(node.operands[0])

    def fails(leaf: Leaf) -> Condition:
        if not isinstance(leaf, Symbol) or leaf.is_variable:
            return state.absent(just(leaf))
        return state.maybe() if len(state.frames) > 2 else NEVER

    failure = state.where(value, fails)
    if failing := state.logic.both(state.path, failure):
        state.frame.returns.append(Departure(failing, just(ERROR), node))
    state.path = state.logic.without(state.path, failure)
    if state.impure_calls > impure_calls:
        state.presume_success(serial)
    return state.narrow(state.unwrap(value))


_MEANINGS: dict[type[m.Node], Callable[[State, Any], Value]] = {
    m.Const: lambda state, node: just(node.value),
    m.Name: _name,
    m.Flag: lambda state, node: state.boolean(names.read_flag(state, node)),
    m.Field: _field,
    m.HostCall: run_call,
    m.Op: _operation,
    m.Items: _items,
    m.Matches: _matches,
    m.Assign: _assign,
    m.Block: control.run_block,
    m.If: control.run_if,
    m.Match: control.run_match,
    m.Loop: control.run_loop,
    m.Exit: control.run_exit,
    m.Try: control.run_try,
    m.Closure: _closure,
    **dict.fromkeys((m.Unread, m.Pair, m.Bind), _unread),
}
