"""Branches, loops and exceptions."""

import builtins
from collections.abc import Callable
from functools import partial
from typing import Any

import libcst as cst

from lockstep.semantics.tables.python import operators, taint, targets
from lockstep.semantics.tables.python.flow import NEXT, Flow, branch, combine, repeat, then
from lockstep.semantics.tables.python.heap import Changes
from lockstep.semantics.tables.python.iteration import iterate
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.values import (
    Env,
    ExhaustedError,
    External,
    Maybe,
    RaisedError,
    Unknown,
    Variables,
)

MAX_ROUNDS = 20_000


def _choose(m: Machine, test: Any, yes: Callable[[], Flow], no: Callable[[], Flow]) -> Flow:
    truth = m.truth(test)
    if isinstance(truth, Unknown):
        return branch(m, truth, yes, no)
    return yes() if truth else no()


def _otherwise(m: Machine, clause: Any, scope: Env) -> Flow:
    if clause is None:
        return NEXT
    return m.run([clause] if isinstance(clause, cst.If) else clause.body, scope)


def conditional(m: Machine, node: cst.If, scope: Env) -> Flow:
    test, body = m.evaluate(node.test, scope), partial(m.run, node.body, scope)
    return _choose(m, test, body, partial(_otherwise, m, node.orelse, scope))


def _round(flow: Flow) -> Flow:
    """How one round of a loop ends, with `continue` as a normal end."""
    return flow._replace(falls=flow.falls or flow.continues, continues=False)


def _finish(m: Machine, flow: Flow, node: cst.For | cst.While, scope: Env) -> Flow:
    after = partial(_otherwise, m, node.orelse, scope)
    if not (flow.breaks and flow.falls and flow.cause is not None):
        return flow._replace(falls=True, breaks=False) if flow.breaks else then(m, flow, after)
    return branch(m, flow.cause, lambda: flow._replace(breaks=False), after)


def for_loop(m: Machine, node: cst.For, scope: Env) -> Flow:
    def body(item: Any) -> Flow:
        targets.assign(m, node.target, item, scope)
        return _round(m.run(node.body, scope))

    def step(entry: Any) -> Flow:
        if type(entry) is not Maybe:
            return body(entry)
        if entry.items:
            return branch(m, entry.cause, lambda: NEXT, partial(body, entry.items[0]))
        return repeat(m, entry.cause, partial(body, entry.cause.derive(entry.cause)))

    flow = NEXT
    for entry in iterate(m, m.evaluate(node.iter, scope)):
        flow = then(m, flow, partial(step, entry))
        if not flow.falls:
            break
    return _finish(m, flow, node, scope)


def while_loop(m: Machine, node: cst.While, scope: Env) -> Flow:
    def body() -> Flow:
        return _round(m.run(node.body, scope))

    def whole_round() -> Flow:
        return _choose(m, m.evaluate(node.test, scope), body, lambda: NEXT)

    for _ in range(MAX_ROUNDS):
        truth = m.truth(m.evaluate(node.test, scope))
        if truth is False:
            return _finish(m, NEXT, node, scope)
        if isinstance(truth, Unknown):
            flow = branch(m, truth, lambda: NEXT, body)
        elif not (flow := body()).falls:
            return _finish(m, flow, node, scope)
        if flow.cause is not None and (flow.may_leave or truth is not True):
            flow = combine(m, [flow, repeat(m, flow.cause, whole_round)], flow.cause)
            return _finish(m, flow, node, scope)
    raise ExhaustedError


def throw(m: Machine, node: cst.Raise, scope: Env) -> None:
    # The message is not evaluated: nothing that matters hangs on it.
    named = node.exc.func if isinstance(node.exc, cst.Call) else node.exc
    place = m.here
    raise RaisedError(m.evaluate(named, scope) if named else None, place)


def attempt(m: Machine, node: cst.Try, scope: Env) -> Flow:
    if node.finalbody is None:
        return _handled(m, node, scope)
    try:
        flow = _handled(m, node, scope)
    except RaisedError:
        last = m.run(node.finalbody.body, scope)
        if not last.may_leave:
            raise
        return last._replace(falls=False)
    last = m.run(node.finalbody.body, scope)
    if last.falls and last.cause is not None:
        return combine(m, [flow, last._replace(falls=False)], last.cause)
    return flow if last.falls else last


def _handled(m: Machine, node: cst.Try, scope: Env) -> Flow:
    risks, place, raised, flow = m.risks, m.here, None, Flow()
    m.heap.open()
    m.trying += 1
    outer, written = m.heap.overwritten, dict[tuple[int, str], None]()
    m.heap.overwritten = written
    try:
        flow = m.run(node.body, scope)
    except RaisedError as error:
        raised = error
    finally:
        m.trying -= 1
        touched = m.heap.keep()
        m.heap.overwritten = outer
        if outer is not None:
            outer.update(written)

    def succeed() -> Flow:
        if raised:
            raise raised
        return then(m, flow, partial(_otherwise, m, node.orelse, scope))

    if m.risks == risks and raised is None:
        return succeed()
    cause = Unknown("it depends on whether an exception is raised", place)
    if m.risks == risks and raised:
        for handler in node.handlers:
            catches = _catches(m, handler, raised.kind, scope)
            if catches is None:
                break
            if catches:
                return _handle(m, handler, cause, scope)
        else:
            raise raised

    def recover(handler: Any) -> Flow:
        _forget_progress(m, touched, written, cause)
        return _handle(m, handler, cause, scope)

    return branch(m, cause, succeed, *(partial(recover, handler) for handler in node.handlers))


def _forget_progress(m: Machine, touched: Changes, written: Any, cause: Unknown) -> None:
    """The body may have stopped anywhere, so whatever it changed is in doubt."""
    cells = {key: state for key, state in touched.items() if not isinstance(state.cell, Variables)}
    m.heap.merge([cells, {}], cause)
    for key, name in written:
        if key in cells:
            taint.spoil(m, cells[key].cell, cause)
        elif key in touched:
            names, earlier, _ = touched[key]
            value = cause.derive(earlier.get(name), names.get(name))
            m.heap.bind(names, name, value, names.places.get(name))


def _handle(m: Machine, handler: Any, cause: Unknown, scope: Env) -> Flow:
    if handler.name:
        targets.assign(m, handler.name.name, cause, scope)
    return m.run(handler.body, scope)


def _catches(m: Machine, handler: Any, kind: Any, scope: Env) -> bool | None:
    if handler.type is None:
        return True
    wanted = m.evaluate(handler.type, scope)
    options = wanted if type(wanted) is tuple else (wanted,)
    real, *others = map(_builtin_class, (kind, *options))
    if any(option is kind for option in options) or (real is None and Exception in others):
        return True
    if real is None or None in others:
        return None
    return issubclass(real, tuple(filter(None, others)))


def _builtin_class(value: Any) -> type | None:
    is_builtin = isinstance(value, External) and value.name.startswith("builtins.")
    found = getattr(builtins, value.name.partition(".")[2], None) if is_builtin else None
    return found if isinstance(found, type) else None


def is_simple_pattern(pattern: Any) -> bool:
    if isinstance(pattern, cst.MatchOr):
        return all(is_simple_pattern(option.pattern) for option in pattern.patterns)
    if isinstance(pattern, cst.MatchAs):
        return pattern.pattern is None
    return isinstance(pattern, cst.MatchValue | cst.MatchSingleton)


def match(m: Machine, cases: list[cst.MatchCase], subject: Any, scope: Env) -> Flow:
    if not cases:
        return NEXT
    case, others = cases[0], partial(match, m, cases[1:], subject, scope)

    def guarded() -> Flow:
        test = m.evaluate(case.guard, scope) if case.guard else True
        return _choose(m, test, partial(m.run, case.body, scope), others)

    return _choose(m, _fits(m, case.pattern, subject, scope), guarded, others)


def _fits(m: Machine, pattern: Any, subject: Any, scope: Env) -> Any:
    if isinstance(pattern, cst.MatchOr):
        fits = [_fits(m, option.pattern, subject, scope) for option in pattern.patterns]
        unsure = (fit for fit in fits if fit is not False)
        return any(fit is True for fit in fits) or next(unsure, False)
    if isinstance(pattern, cst.MatchAs):
        if pattern.name:
            targets.assign(m, pattern.name, subject, scope)
        return True
    test = "Equal" if isinstance(pattern, cst.MatchValue) else "Is"
    return operators.compare(m, test, subject, m.evaluate(pattern.value, scope))
