"""Defining functions and calling them."""

import itertools
import operator
from collections.abc import Iterator
from typing import Any

import libcst as cst

from lockstep.semantics.tables.python import classes, library, methods, targets
from lockstep.semantics.tables.python import values as v
from lockstep.semantics.tables.python.attributes import Super
from lockstep.semantics.tables.python.flow import Flow
from lockstep.semantics.tables.python.iteration import Stream, iterate
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.objects import Object
from lockstep.source import lexer
from lockstep.source.python_tree import UnparsedError

MAX_DEPTH = 40
_SIMPLE = frozenset({int, str, bool, type(None)})
_VIEWERS = ("builtins.globals", "builtins.locals", "builtins.vars")


def define(m: Machine, node: Any, scope: v.Env) -> v.Def:
    listed = (*node.params.posonly_params, *node.params.params, *node.params.kwonly_params)
    defaults = {p.name.value: m.evaluate(p.default, scope) for p in listed if p.default}
    return v.Def(node.name.value if hasattr(node, "name") else "lambda", node, scope, defaults)


def call_expression(m: Machine, node: cst.Call, scope: v.Env) -> Any:
    function, given, doubt = m.evaluate(node.func, scope), v.Arguments(), None
    for argument in node.args:
        value = m.evaluate(argument.value, scope)
        if argument.star:
            spread = _spread(m, argument.star, value, given)
            doubt = doubt if spread is None else spread.derive(doubt, value)
            continue
        key = argument.keyword.value if argument.keyword else len(given.values)
        given.places[key] = targets.deciding_place(argument, scope)
        if isinstance(key, str):
            given.keywords[key] = value
        else:
            given.values.append(value)
    m.here = scope.source.place(node)
    if doubt is not None:
        return _not_followed(m, doubt, function, given)
    if isinstance(function, v.External):
        if function.name == "builtins.super":
            return _super(m, scope, given)
        if function.name in _VIEWERS and not node.args:
            return m.unknown(f"{v.describe(function)} is not followed", scope)
        if function.name in ("builtins.exec", "builtins.eval"):
            cause = m.unknown(f"{v.describe(function)} may change any variable")
            m.escape(cause, scope)
            return cause
    return m.apply(function, given)


def _spread(m: Machine, star: str, value: Any, given: v.Arguments) -> v.Unknown | None:
    """Add `*value` or `**value`, or say why that cannot be done."""
    if star == "*":
        entries = list(iterate(m, value))
        given.values += entries
        return next((entry.cause for entry in entries if type(entry) is v.Maybe), None)
    if type(value) is not dict:
        return value if isinstance(value, v.Unknown) else m.unknown("`**` is not given a dict")
    given.keywords.update(value)
    given.places.update({key: at for key, at in m.heap.places(value).items() if key in value})
    return None


def _super(m: Machine, scope: v.Env, given: v.Arguments) -> Any:
    function = scope.function
    if function and function.owner and not given.values and function.node.params.params:
        first = scope.names.get(function.node.params.params[0].name.value)
        if isinstance(first, Object | v.Class):
            return Super(function.owner, first)
    return m.unknown("this use of `super` is not followed", *scope.names.values())


def apply(m: Machine, function: Any, given: v.Arguments) -> Any:
    m.spend(4)
    if type(function) is v.Def:
        return _call_once(m, function, given)
    if isinstance(function, v.Bound):
        return m.apply(function.function, given.after(function.arguments))
    if isinstance(function, v.Native):
        return m.attempt(lambda: function.run(given), function, *given.everything())
    if isinstance(function, v.Class):
        return classes.instantiate(m, function, given)
    if isinstance(function, v.Wrapped) and function.kind == "cache":
        return _remembered(m, function, given)
    if isinstance(function, v.External):
        return library.call(m, function, given)
    if isinstance(function, Object) and function.cls.find("__call__"):
        return m.apply(m.attribute(function, "__call__"), given)
    if not isinstance(function, v.Unknown):
        function = m.unknown(f"{v.describe(function)} cannot be called", function)
    return _not_followed(m, function, function, given)


def _not_followed(m: Machine, cause: v.Unknown, function: Any, given: v.Arguments) -> v.Unknown:
    reached = cause, function, *given.everything()
    m.escape(cause, *reached)
    return cause.derive(*reached)


def _remembered(m: Machine, cached: v.Wrapped, given: v.Arguments) -> Any:
    """`functools.cache` shows where the result is changed later."""
    key = tuple(given.values), tuple(given.keywords.items())
    earlier = m.call(m.attribute(cached.memory, "get"), key, cached)
    if earlier is not cached and not isinstance(earlier, v.Unknown):
        return earlier
    result = m.apply(cached.function, given)
    if isinstance(earlier, v.Unknown):
        return result if type(result) in v.SCALARS else earlier.derive(earlier, result)
    targets.store_item(m, cached.memory, key, result, None)
    return result


def _call_once(m: Machine, function: v.Def, given: v.Arguments) -> Any:
    """Tables over a grid of shapes ask the same small questions many times."""
    kinds = tuple(map(type, given.values))
    if given.keywords or function.scope.kind != "module" or not _SIMPLE.issuperset(kinds):
        return _bounded_call(m, function, given)
    key, version = (function, kinds, *given.values), m.heap.version
    if (known := m.results.get(key)) and known[0] == version:
        return known[1]
    risks, outer, start = m.risks, m.oldest_stream, m.steps
    m.oldest_stream = start
    try:
        result = _bounded_call(m, function, given)
        is_pure = (m.risks, m.heap.version, m.oldest_stream) == (risks, version, start)
    finally:
        m.oldest_stream = min(outer, m.oldest_stream)
    if is_pure and type(result) in _SIMPLE:
        m.results[key] = version, result
    return result


def _bounded_call(m: Machine, function: v.Def, given: v.Arguments) -> Any:
    place = m.here

    def give_up(why: str) -> v.Unknown:
        m.here = place
        return _not_followed(m, m.unknown(f"`{function.name}` {why}"), function, given)

    def run() -> Any:
        m.depth += 1
        try:
            return _call(m, function, given)
        except UnparsedError as error:
            return give_up(error.why)
        finally:
            m.depth -= 1

    if m.depth >= MAX_DEPTH:
        return give_up(f"is more than {MAX_DEPTH} calls deep")
    result = m.bounded(run, give_up)
    m.here = place
    return result


def _call(m: Machine, function: v.Def, given: v.Arguments) -> Any:
    node, home = function.node, function.scope
    names = m.heap.new(_bind(m, function, given))
    scope = v.Env(home.source, home.module, names, home, function=function)
    m.called.add(node)
    if type(node) is cst.Lambda:
        return m.evaluate(node.body, scope)
    if node.asynchronous:
        raise UnparsedError("is a coroutine")
    body = home.source.body(node)
    if node in home.source.generators:
        return _generate(m, function, body, scope)
    return _result(m, m.run(body, scope))


def _result(m: Machine, flow: Flow) -> Any:
    if flow.falls and flow.returns and flow.cause is not None:
        return m.heap.join(flow.returns[0], None, flow.cause)
    return flow.returns[0] if flow.returns else None


def _generate(m: Machine, function: v.Def, body: list[Any], scope: v.Env) -> Any:
    """A generator runs to its end at once, which only shows if things change as it goes."""
    scope.yielded = m.heap.new([])
    given = list(scope.names.values())
    m.run(body, scope)
    if scope.first_yield not in (None, m.mutations):
        raise UnparsedError("changes values between its yields")
    words = lexer.names_in(scope.source.text_of(function.node))
    used = dict.fromkeys(word for word in words if word not in scope.names)

    def inputs() -> list[Any]:
        outer = [s.names[n] for s in function.scope.chain() for n in used if n in s.names]
        cells = [x for x in map(m.heap.current, given + outer) if type(x) in v.MUTABLE]
        inner = [item for x in cells for item in (x.values() if type(x) is dict else x)]
        m.spend(len(outer + inner) // 16)
        return [*map(m.heap.current, given + outer), *inner]

    def entries(seen: list[Any]) -> Iterator[Any]:
        for entry in itertools.chain(iterate(m, scope.yielded), [seen]):
            if len(now := inputs()) != len(seen) or any(map(operator.is_not, now, seen)):
                why = f"what `{function.name}` reads is changed between its yields"
                yield v.Maybe(m.unknown(why, scope.yielded))
                return
            if entry is not seen:
                yield entry

    return Stream(m, entries(inputs()), scope.yielded)


def give(m: Machine, scope: v.Env, entries: list[Any]) -> None:
    scope.first_yield = m.mutations if scope.first_yield is None else scope.first_yield
    methods.extend(m, scope.yielded, entries)


def _bind(m: Machine, function: v.Def, given: v.Arguments) -> v.Variables:
    parameters, names, left = function.node.params, v.Variables(), dict(given.keywords)
    by_position = (*parameters.posonly_params, *parameters.params)
    for position, parameter in enumerate((*by_position, *parameters.kwonly_params)):
        name = parameter.name.value
        place = None
        if position < min(len(by_position), len(given.values)):
            names[name], place = given.values[position], given.places.get(position)
        elif name in left and position >= len(parameters.posonly_params):
            names[name], place = left.pop(name), given.places.get(name)
        elif name in function.defaults:
            names[name], place = function.defaults[name], function.scope.source.place(parameter)
        else:
            raise m.fail("TypeError")
        if place:
            names.places[name] = place
    extra = tuple(given.values[len(by_position) :])
    takes_more = type(parameters.star_arg) is cst.Param
    if (extra and not takes_more) or (left and not parameters.star_kwarg):
        raise m.fail("TypeError")
    if takes_more:
        names[parameters.star_arg.name.value] = extra
    if parameters.star_kwarg:
        places = {key: at for key, at in given.places.items() if key in left}
        names[parameters.star_kwarg.name.value] = m.heap.new_dict(left, places)
    return names
