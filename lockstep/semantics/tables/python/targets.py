"""Assigning to names, attributes and items."""

from collections.abc import Callable
from functools import partial
from typing import Any

import libcst as cst

from lockstep.semantics.tables.python import attributes, mappings, operators
from lockstep.semantics.tables.python.entries import kind_of
from lockstep.semantics.tables.python.iteration import items
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.values import Env, External, Place, Unknown


def deciding_place(node: Any, scope: Env) -> Place:
    """The line that decides a value. For a parameter, that is a line of the caller."""
    if type(node.value) is cst.Name:
        for holder in scope.chain():
            if holder.kind == "function" and node.value.value in holder.names.places:
                return holder.names.places[node.value.value]
    return scope.source.place(node)


def index(m: Machine, node: cst.Subscript, scope: Env) -> Any:
    def one(part: Any) -> Any:
        if isinstance(part, cst.Index):
            return m.unknown("`*` in an index") if part.star else m.evaluate(part.value, scope)
        bounds = (part.lower, part.upper, part.step)
        return slice(*(bound and m.evaluate(bound, scope) for bound in bounds))

    parts = [one(element.slice) for element in node.slice]
    is_single = len(parts) == 1 and not isinstance(node.slice[0].comma, cst.Comma)
    return parts[0] if is_single else tuple(parts)


def assign(m: Machine, target: Any, value: Any, scope: Env, place: Place | None = None) -> None:
    if type(target) is cst.Name:
        name = target.value
        if scope.kind in ("function", "comprehension") and name not in scope.outer:
            m.heap.bind_local(scope.names, name, value)
        else:
            m.bind(scope, name, value, place)
    elif type(target) in (cst.Tuple, cst.List):
        _unpack(m, target.elements, value, scope)
    elif isinstance(target, cst.Attribute):
        attributes.store(m, m.evaluate(target.value, scope), target.attr.value, value, place)
    elif not isinstance(target, cst.Subscript):
        raise m.fail("SyntaxError")  # LibCST lets `*a = b` through.
    elif _is_globals(target.value):
        _store_global(m, target, value, scope)
    else:
        container = m.evaluate(target.value, scope)
        store_item(m, container, index(m, target, scope), value, place)


def access(m: Machine, target: Any, scope: Env) -> tuple[Any, Callable[[Any, Place], None]]:
    """The value of a target, and a way to replace it, with its parts evaluated only once."""
    if isinstance(target, cst.Name):
        return m.evaluate(target, scope), lambda new, place: assign(m, target, new, scope, place)
    if not isinstance(target, cst.Attribute | cst.Subscript):
        raise m.fail("SyntaxError")
    holder = m.evaluate(target.value, scope)
    if isinstance(target, cst.Attribute):
        name = target.attr.value
        return m.attribute(holder, name), partial(attributes.store, m, holder, name)
    key = index(m, target, scope)
    return operators.subscript(m, holder, key), partial(store_item, m, holder, key)


def _unpack(m: Machine, elements: Any, value: Any, scope: Env) -> None:
    parts = value if type(value) is tuple else m.attempt(partial(items, m, value), value)
    if isinstance(parts, Unknown):
        parts = [parts.derive(parts) for _ in elements]
    elif cst.StarredElement in map(type, elements) and len(parts) >= len(elements) - 1:
        star = list(map(type, elements)).index(cst.StarredElement)
        end = len(parts) - (len(elements) - star - 1)
        parts = [*parts[:star], m.heap.new(list(parts[star:end])), *parts[end:]]
    if len(parts) != len(elements):
        raise m.fail("ValueError")
    for position, element in enumerate(elements):
        assign(m, element.value, parts[position], scope)


def store_item(m: Machine, container: Any, key: Any, value: Any, place: Place | None) -> None:
    m.mutations += 1
    container = m.heap.current(container)
    if kind_of(container) is dict:
        mappings.store(m, container, (key, value), place)
    elif type(container) is list and type(key) is int:
        m.heap.touch(container)
        m.attempt(lambda: container.__setitem__(key, value))
    else:
        cause = key if isinstance(key, Unknown) else container
        if not isinstance(cause, Unknown):
            cause = m.unknown("this assignment is not followed")
        m.escape(cause, container, value)


def delete(m: Machine, target: Any, scope: Env) -> None:
    m.mutations += 1
    if isinstance(target, cst.Name):
        names = scope.outer.get(target.value, scope).names
        m.heap.bind(names, target.value, None)
        del names[target.value]
    elif isinstance(target, cst.Subscript):
        container, key = m.evaluate(target.value, scope), index(m, target, scope)
        if type(container) is list and type(key) is slice:
            m.heap.touch(container)
            if isinstance(failure := m.attempt(lambda: container.__delitem__(key)), Unknown):
                m.escape(failure, container)
        else:
            m.call(m.attribute(container, "pop"), key)
    elif isinstance(target, cst.Attribute):
        gone = m.unknown("the attribute was deleted")
        attributes.store(m, m.evaluate(target.value, scope), target.attr.value, gone, None)
    else:
        for element in getattr(target, "elements", ()):
            delete(m, element.value, scope)


def _is_globals(node: Any) -> bool:
    return isinstance(node, cst.Call) and getattr(node.func, "value", None) == "globals"


def _store_global(m: Machine, target: cst.Subscript, value: Any, scope: Env) -> None:
    """`globals()[name] = ...` is how packages pass on the names of a compiled module."""
    name = index(m, target, scope)
    if not isinstance(name, str):
        m.escape(m.unknown("a variable that is not known is set"), scope, value)
    elif isinstance(value, Unknown) and name not in scope.module.names:
        m.heap.bind(scope.module.names, name, External(f"{scope.module.name}.{name}"))
    else:
        m.heap.bind(scope.module.names, name, value)
