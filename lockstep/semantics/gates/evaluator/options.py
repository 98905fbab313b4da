"""The methods of `Option`, `Result` and `std::optional`."""

from collections.abc import Callable

from lockstep.semantics.gates.evaluator.control import join
from lockstep.semantics.gates.evaluator.functions import run_closure
from lockstep.semantics.gates.evaluator.logic import Condition
from lockstep.semantics.gates.evaluator.state import Departure, Invocation, State
from lockstep.semantics.gates.evaluator.values import Lambda, Leaf, Value, just, show, some
from lockstep.source.languages import PYTHON

_PRESENCE = {"is_some": True, "is_ok": True, "has_value": True, "is_none": False, "is_err": False}


def method(state: State, call: Invocation, name: str, operands: list[Value]) -> Value | None:
    if call.receiver is None or call.node.language is PYTHON:
        return None
    option, last = operands[0], operands[-1]
    if name in _PRESENCE:
        absent = state.absent(option)
        return state.boolean(state.logic.negate(absent) if _PRESENCE[name] else absent)
    if name in ("unwrap", "expect", "value"):
        state.require(state.logic.negate(_known_absent(state, option)), call.node)
        return state.unwrap(option)
    if name == "parse":
        return state.apply(lambda text: _parsed(state, text), option)
    if name in ("to_str", "into_string"):
        return some(option)

    def applied(function: Value = last) -> Value:
        return _call(state, call, function, [state.unwrap(option)])

    def fallback() -> Value:
        return _call(state, call, operands[1], [])

    def inside() -> Value:
        return state.unwrap(option)

    outcomes: dict[str, tuple[Callable[[], Value], Callable[[], Value]]] = {
        "unwrap_or": (inside, lambda: last),
        "value_or": (inside, lambda: last),
        "unwrap_or_else": (inside, fallback),
        "unwrap_or_default": (inside, lambda: just(0 if ".parse" in call.node.at.code else "")),
        "is_some_and": (applied, lambda: just(False)),
        "is_ok_and": (applied, lambda: just(False)),
        "is_none_or": (applied, lambda: just(True)),
        "map_or": (applied, lambda: operands[1]),
        "map_or_else": (applied, fallback),
        "and_then": (applied, lambda: option),
        "or": (lambda: option, lambda: last),
        "or_else": (lambda: option, fallback),
    }
    if not _is_iterator(call):
        outcomes["map"] = (lambda: some(applied()), lambda: option)
        outcomes["filter"] = (
            lambda: state.select(state.truth(applied()), option, just(None)),
            lambda: option,
        )
    if name in outcomes and (len(operands) > 1 or name == "unwrap_or_default"):
        return _branch(state, call, state.logic.negate(state.absent(option)), *outcomes[name])
    if name in ("then", "then_some") and len(operands) == 2:
        result = fallback if name == "then" else lambda: last
        return _branch(state, call, state.truth(option), lambda: some(result()), lambda: just(None))
    return None


def _is_iterator(call: Invocation) -> bool:
    marks = ("iter(", "chunks(", "zip(", "enumerate(", "..")
    return any(mark in call.node.callee.at.code for mark in marks)


def _known_absent(state: State, option: Value) -> Condition:
    """What is not known is presumed to unwrap."""
    return state.absent(
        {leaf: guard for leaf, guard in option.items() if not hasattr(leaf, "kind")}
    )


def _parsed(state: State, text: Leaf) -> Value:
    if not isinstance(text, str):
        return state.derive(f"{show(text)}.parse()", "parse", text)
    if text in ("true", "false"):
        return some(just(text == "true"))
    return some(just(int(text))) if text.isdecimal() and len(text) < 40 else just(None)


def _call(state: State, call: Invocation, function: Value, arguments: list[Value]) -> Value:
    closure = next(iter(function), None)
    if isinstance(closure, Lambda) and len(function) == 1:
        return run_closure(state, closure, arguments, call.node)
    return state.opaque(call.node)


def _branch(
    state: State,
    call: Invocation,
    test: Condition,
    then: Callable[[], Value],
    otherwise: Callable[[], Value],
) -> Value:
    start, ends = state.path, []
    for closure in (leaf for argument in call.arguments for leaf in argument):
        if isinstance(closure, Lambda):
            closure.has_run = True  # Here or nowhere: it does not escape.
    for condition, outcome in ((test, then), (state.logic.negate(test), otherwise)):
        state.path = state.logic.both(start, condition)
        value = outcome() if state.path else {}
        ends.append(Departure(state.path, value, call.node))
    return join(state, ends)
