"""Run functions and closures with their arguments bound."""

from functools import lru_cache

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator.control import any_item, join
from lockstep.semantics.gates.evaluator.logic import ALWAYS, NEVER, TooComplexError
from lockstep.semantics.gates.evaluator.names import all_hold
from lockstep.semantics.gates.evaluator.patterns import assign, spoil
from lockstep.semantics.gates.evaluator.state import Departure, Frame, Invocation, State
from lockstep.semantics.gates.evaluator.values import Lambda, Slot, Value, just
from lockstep.semantics.gates.vocabulary import checked_relation, gives_up, only_logs

_MAX_DEPTH = 12
_MAX_HELPER_STEPS = 6_000
_MAX_HELPER_CHARACTERS = 8_000
_MAX_IMPURE_CHARACTERS = 1_500
_MAX_OVERLOADS = 4
_FOR_EACH_ITEM = ("map", "for_each", "filter", "try_for_each")


def run_function(state: State, function: m.HostFunction) -> list[Departure]:
    """Run it with free parameters. Gives its returns, the last being the end of its body."""
    state.source = function.at.source
    state.path = all_hold(state, state.program.conditions(function))
    with state.entering(Frame(function, None, [{}])) as frame:
        for name in filter(None, function.generics):
            state.declare(name, state.parameter(name))
        for parameter in function.code.parameters:
            assign(state, parameter.pattern, state.parameter(parameter.name.lstrip("*")))
        return _run_body(state, frame, function.code)


def candidates(state: State, call: Invocation) -> list[m.HostFunction]:
    """The definitions that a call may mean."""
    path, is_method = call.name.lstrip("."), call.receiver is not None
    if is_method:
        path = call.name if call.name.count(".") == 1 else f"_.{m.last_part(call.name)}"
    found = state.program.functions(path, call.node.at.source, state.owner, is_method)
    fitting = [function for function in found if _takes(function, call)]
    return fitting or (found[:1] if len(found) == 1 and not is_method else [])


def follow(state: State, call: Invocation) -> Value | None:
    """Run the function that is called. None if it is not known, or not worth running."""
    if not state.may_follow(m.last_part(call.name)):
        return None
    found = candidates(state, call)
    needed = [function for function in found if state.must_follow(function)]
    if len(state.frames) > _MAX_DEPTH or any(f.function in found for f in state.frames):
        return None
    if needed:
        return state.on_return(call, run_alternatives(state, call, needed[:1]))
    if not 0 < len(found) <= _MAX_OVERLOADS or not all(_is_worth(state, f) for f in found):
        return None
    if len(found) > 1 and not all(map(state.program.conditions, found)):
        return None
    path, raised, limit, serial = state.path, len(state.raised), state.step_limit, state.serial
    state.step_limit = min(limit, state.steps + _MAX_HELPER_STEPS)
    try:
        with state.logic.allowing(2 * _MAX_HELPER_STEPS):
            value = run_alternatives(state, call, found)
    except TooComplexError:
        if state.steps >= limit:
            raise
        state.path = path
        del state.raised[raised:]
        state.abandoned.update(found)
        return None
    finally:
        state.step_limit = limit
    if not all(map(is_pure, found)):
        state.impure_calls += 1
        state.presume_success(serial)
    return state.on_return(call, value)


def run_closure(state: State, closure: Lambda, arguments: list[Value], call: m.Node) -> Value:
    closure.has_run = True
    if len(state.frames) > _MAX_DEPTH:
        return state.opaque(call)
    with state.entering(Frame(None, call, [*closure.scopes, {}])) as frame:
        for position, parameter in enumerate(closure.code.parameters):
            value = arguments[position] if arguments[position:] else any_item(state, {}, parameter)
            assign(state, parameter.pattern, value)
        return join(state, _run_body(state, frame, closure.code))


def run_passed_closures(state: State, call: Invocation) -> None:
    """A function that lockstep did not read may call the closures that it is given."""
    over = call.receiver if m.last_part(call.name) in _FOR_EACH_ITEM else None
    for closure in (leaf for value in call.passed for leaf in value if isinstance(leaf, Lambda)):
        start, runs = state.path, ALWAYS if state.loops_run else state.maybe()
        state.path = state.logic.both(start, runs)
        items = [any_item(state, over, closure.code)] if over else []
        run_closure(state, closure, items, call.node)
        state.path = state.logic.choose(runs, state.path, start)


@lru_cache(maxsize=1024)
def is_pure(function: m.HostFunction) -> bool:
    """Whether it does nothing but compute, log and refuse."""
    calls = (s for s in m.statements(function.code) if isinstance(s, m.HostCall))
    return all(only_logs(c) or gives_up(c) or checked_relation(m.called(c)) for c in calls)


def _is_worth(state: State, function: m.HostFunction) -> bool:
    size = function.at.end - function.at.start
    if function in state.abandoned or size > _MAX_HELPER_CHARACTERS:
        return False
    if state.must_follow(function) is False:
        return False
    if "__global__" in function.marks or function.code.body.at == function.at:
        return False
    is_near = sum(not is_pure(frame.function) for frame in state.frames[2:] if frame.function) < 1
    return is_pure(function) or (size <= _MAX_IMPURE_CHARACTERS and is_near)


def _takes(function: m.HostFunction, call: Invocation) -> bool:
    parameters = function.code.parameters[_skips_receiver(function, call) :]
    if any(p.name.startswith("*") or p.at.code == "..." for p in parameters) or _splats(call):
        return True
    is_declared_elsewhere = function.code.language.has_preprocessor  # A header has its defaults.
    required = 0 if is_declared_elsewhere else sum(p.default is None for p in parameters)
    return required <= len(call.passed) <= len(parameters)


def _splats(call: Invocation) -> bool:
    return any(isinstance(a, m.Op) and a.operator == "splat" for a in call.node.arguments)


def _skips_receiver(function: m.HostFunction, call: Invocation) -> bool:
    first = function.code.parameters[0].name if function.code.parameters else ""
    return first == "cls" or (first == "self" and call.receiver is not None)


def run_alternatives(state: State, call: Invocation, functions: list[m.HostFunction]) -> Value:
    """Several are definitions under different conditions of compilation."""
    logic, rest, ends, source = state.logic, state.path, [], state.source
    for function in functions:
        holds = all_hold(state, state.program.conditions(function))
        state.path, rest = logic.both(rest, holds), logic.without(rest, holds)
        if state.path:
            given = zip(function.generics, call.node.generics, strict=False)
            scope = {name: Slot(state.value(node), state.path) for name, node in given if name}
            with state.entering(Frame(function, call.node, [scope])) as frame:
                _bind(state, function, call)
                ends += _run_body(state, frame, function.code)
    state.source = source
    unread = state.opaque(call.node) if rest else {}
    value = join(state, [*ends, Departure(rest, unread, call.node)])
    for parameter, argument in zip(functions[0].code.parameters, call.node.arguments, strict=False):
        if parameter.is_output:
            spoil(state, argument)
    return value


def _bind(state: State, function: m.HostFunction, call: Invocation) -> None:
    passed, parameters = list(call.arguments), function.code.parameters
    if _skips_receiver(function, call):
        passed.insert(0, call.receiver or state.unknown("cls", "free"))
    elif call.receiver is not None:
        state.declare("self", call.receiver)
    elif function.owner and (this := state.frames[-2].scopes[0].get("self")):
        state.declare("self", this.value)
    for position, parameter in enumerate(parameters):
        if parameter.name in call.keywords:
            value = call.keywords[parameter.name]
        elif parameter.name.startswith("*") or _splats(call):
            value = state.unknown(parameter.name, "free")
        elif position < len(passed):
            value = passed[position]
        elif parameter.default:
            value = state.value(parameter.default)
        else:
            value = state.unknown(parameter.name, "opaque")
        assign(state, parameter.pattern, value)


def _run_body(state: State, frame: Frame, code: m.Closure) -> list[Departure]:
    value = state.value(code.body)
    ends = [*frame.returns, Departure(state.path, value or just(None), code.body)]
    # A closure that is returned or stored may be called by anyone.
    if len(state.frames) == 2 and not state.loops_run:
        for closure in frame.closures:
            if not closure.has_run:
                state.path = closure.made_under
                run_closure(state, closure, [], closure.code)
    state.path = NEVER
    return [end for end in ends if end.condition]
