"""Calls: of built-ins, macros, closures, helpers, and of what lockstep cannot read."""

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates import vocabulary
from lockstep.semantics.gates.evaluator import library
from lockstep.semantics.gates.evaluator.control import join
from lockstep.semantics.gates.evaluator.functions import follow, run_closure, run_passed_closures
from lockstep.semantics.gates.evaluator.logic import Symbol
from lockstep.semantics.gates.evaluator.names import python_flag, read_field, run_macros
from lockstep.semantics.gates.evaluator.patterns import spoil
from lockstep.semantics.gates.evaluator.state import Departure, Invocation, State
from lockstep.semantics.gates.evaluator.values import Compound, Lambda, Tag, Value, just
from lockstep.semantics.gates.vocabulary import reads_into
from lockstep.source.languages import PYTHON, C

_STANDARD_MACROS = {
    *("format", "format_args", "write", "writeln", "vec", "anyhow", "concat", "env"),
    *("option_env", "stringify", "debug_assert", "debug_assert_eq", "debug_assert_ne"),
}


def run_call(state: State, node: m.HostCall) -> Value:
    name = m.called(node)
    if (value := state.intercept_early(node, name)) is not None:
        return value
    if vocabulary.is_abort(name) or vocabulary.is_fatal_log(node):
        return state.stop(node)
    if (value := _check(state, node, name)) is not None:
        return value
    if (value := _macro(state, node, name)) is not None:
        return value
    call = _evaluate_parts(state, node, name)
    start, ends = state.path, []
    for callee, guard in call.callee.items():
        state.path, state.node = state.logic.both(start, guard), node
        named = callee.path if isinstance(callee, Tag) and call.receiver is None else call.name
        if state.path:
            value = _invoke(state, call._replace(callee=just(callee), name=named))
            ends.append(Departure(state.path, value, node))
    if len(ends) == 1:
        state.path = ends[0].condition
        return ends[0].value
    return join(state, ends)


def _invoke(state: State, call: Invocation) -> Value:
    node, name, callee = call.node, call.name, next(iter(call.callee))
    if isinstance(callee, Lambda):
        return run_closure(state, callee, call.arguments, node)
    if callee is None:
        return state.stop(node)
    if flag := python_flag(state, m.last_part(name), node):
        return flag
    for meaning in (library.built_in, type(state).intercept, follow, library.accessor):
        if (value := meaning(state, call)) is not None:
            return value
    return _unread(state, call)


def _check(state: State, node: m.HostCall, name: str) -> Value | None:
    relation = vocabulary.checked_relation(name)
    if relation is None or len(node.arguments) < (1 if relation == "true" else 2):
        return None
    serial, first = state.serial, node.arguments[0]
    test = first if relation == "true" else m.Op(node.at, relation, node.arguments[:2])
    state.require(state.test(test), node)
    if isinstance(first, m.HostCall) and name.isupper():
        state.presume_success(serial)  # It may well be a status, of which zero is good.
    return just(None)


def _macro(state: State, node: m.HostCall, name: str) -> Value | None:
    is_c = node.language.has_preprocessor and isinstance(node.callee, m.Name)
    if not (is_c or node.kind == "macro") or vocabulary.is_log(name):
        return None
    name = m.last_part(name)
    if name in (state.active if is_c else _STANDARD_MACROS):
        return None
    macros = [d for d in state.program.macros(name, node.at) if d.parameters is not None]
    if not macros:
        return None
    serial = state.serial
    value = run_macros(state, macros, node, lambda: state.opaque(node))
    if vocabulary.is_bookkeeping(name) and not state.loops_run:
        state.presume_success(serial)
    return value


def _evaluate_parts(state: State, node: m.HostCall, name: str) -> Invocation:
    receiver, callee = None, node.callee
    if isinstance(callee, m.Field):
        receiver = state.value(callee.owner)
        tags = [leaf for leaf in receiver if isinstance(leaf, Tag)]
        is_module = callee.language is PYTHON and len(tags) == len(receiver) == 1
        if is_module and not state.is_enumerator(tags[0]) and callee.name not in library.MAP_READS:
            name, receiver = f"{tags[0].path}.{callee.name}", None
        value = just(Tag(name))
        if receiver and any((leaf, callee.name) in state.stored for leaf in receiver):
            value = read_field(state, receiver, callee.name, callee)
    elif isinstance(callee, m.Name) and not state.slot(name):
        source = node.at.source
        value = just(Tag(state.program.module(source.path).imports.get(name, name)))
        if source.language is PYTHON and not state.program.functions(name, source, "", False):
            value = state.value(callee)
    else:
        value = state.value(callee)
    arguments, keywords = [], {}
    for argument in node.arguments:
        if isinstance(argument, m.Pair) and isinstance(argument.key, m.Const):
            keywords[str(argument.key.value)] = state.value(argument.value)
        else:
            arguments.append(state.value(argument))
    return Invocation(node, name, value or just(Tag(name)), receiver, arguments, keywords)


def _unread(state: State, call: Invocation) -> Value:
    node = call.node
    if state.program.never_returns(call.name, node.at.source):
        return state.stop(node)
    run_passed_closures(state, call)
    is_mutable = any(isinstance(leaf, Compound | Symbol) for leaf in call.receiver or ())
    if isinstance(node.callee, m.Field) and is_mutable:
        spoil(state, node.callee.owner)
    if node.language is C and node.kind == "plain" and not vocabulary.is_log(call.name):
        for argument in node.arguments:
            # C++ may take it by reference.
            slot = state.slot(argument.path) if isinstance(argument, m.Name) else None
            if slot and slot.is_literal and not call.name.isupper() and reads_into(call.name):
                spoil(state, argument)
    name = m.last_part(call.name).removeprefix("get_") if not call.arguments else ""
    return state.unknown(node.at.brief(), "opaque", name=name)
