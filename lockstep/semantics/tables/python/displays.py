"""Tuples, lists, sets and dicts, written out or as comprehensions."""

from collections.abc import Callable, Iterator
from typing import Any

import libcst as cst

from lockstep.semantics.tables.python import mappings, targets
from lockstep.semantics.tables.python.entries import weaken
from lockstep.semantics.tables.python.flow import NEXT, Flow, repeat
from lockstep.semantics.tables.python.iteration import MAX_ITEMS, Stream, certain, iterate, leaves
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.values import Def, Env, Maybe, Unknown, Variables


def collect(m: Machine, kind: type, entries: Iterator[Any]) -> Any:
    found = []
    for entry in entries:
        found.append(entry)
        if len(found) > MAX_ITEMS:
            return m.unknown(f"there are more than {MAX_ITEMS:,} items", found)
    if kind in (list, tuple):
        return m.heap.collect(kind, found)

    def build() -> Any:
        leaves(m, list(certain(found)))
        return m.heap.new(kind(found))

    return m.attempt(build, tuple(found))


def _elements(m: Machine, node: Any, scope: Env) -> Iterator[Any]:
    for element in node.elements:
        value = m.evaluate(element.value, scope)
        yield from iterate(m, value) if type(element) is cst.StarredElement else (value,)


def _tuple(m: Machine, node: cst.Tuple, scope: Env) -> Any:
    if cst.StarredElement in map(type, node.elements):
        return collect(m, tuple, _elements(m, node, scope))
    return tuple([m.evaluate(element.value, scope) for element in node.elements])


def _set(m: Machine, node: cst.Set, scope: Env) -> Any:
    members = collect(m, set, _elements(m, node, scope))
    if type(members) is set and len(node.elements) > 2 and all(map(_is_constant, node.elements)):
        # CPython builds such a set from a frozen one, and that decides its order.
        return m.heap.new(set(frozenset(_elements(m, node, scope))))
    return members


def _is_constant(element: Any) -> bool:
    if isinstance(element.value, cst.Tuple):
        return all(map(_is_constant, element.value.elements))
    return isinstance(element, cst.Element) and isinstance(element.value, cst.Integer)


def _dict(m: Machine, node: cst.Dict, scope: Env) -> Any:
    result = m.heap.new_dict({}, {...: scope.source.place(node)})
    for element in node.elements:
        if isinstance(element, cst.DictElement):
            pair = m.evaluate(element.key, scope), m.evaluate(element.value, scope)
            mappings.store(m, result, pair, targets.deciding_place(element, scope))
        else:
            mappings.update(m, result, m.evaluate(element.value, scope))
    return result


def _produce(m: Machine, node: Any, scope: Env, make: Callable[[Env], Any]) -> Iterator[Any]:
    """The entries of a comprehension. As in Python, the first iterable is evaluated at once."""
    inner = Env(scope.source, scope.module, m.heap.new(Variables()), scope, "comprehension")
    return _loop(m, node.for_in, m.evaluate(node.for_in.iter, scope), inner, make)


def _loop(
    m: Machine, clause: Any, iterable: Any, scope: Env, make: Callable[[Env], Any]
) -> Iterator[Any]:
    def rest(position: int) -> Iterator[Any]:
        for passed, condition in enumerate(clause.ifs[position:], position + 1):
            truth = m.truth(m.evaluate(condition.test, scope))
            if isinstance(truth, Unknown):
                yield from _perhaps(m, truth, lambda passed=passed: rest(passed))  # type: ignore[misc]
            if truth is not True:
                return
        if following := clause.inner_for_in:
            yield from _loop(m, following, m.evaluate(following.iter, scope), scope, make)
        else:
            yield make(scope)

    for entry in iterate(m, iterable):
        if type(entry) is not Maybe:
            targets.assign(m, clause.target, entry, scope)
            yield from rest(0)
        elif entry.items:
            targets.assign(m, clause.target, entry.items[0], scope)
            yield from _perhaps(m, entry.cause, lambda: rest(0))
        else:
            targets.assign(m, clause.target, entry.cause.derive(entry.cause), scope)
            yield _any_number(m, entry.cause, lambda: rest(0))


def _perhaps(m: Machine, cause: Unknown, entries: Callable[[], Iterator[Any]]) -> list[Any]:
    either = m.either(cause, list, lambda: list(entries()))
    return [weaken(entry, cause) for outcome in either for entry in outcome]


def _any_number(m: Machine, cause: Unknown, entries: Callable[[], Iterator[Any]]) -> Maybe:
    made: list[Any] = []

    def one_round() -> Flow:
        made.extend(entries())
        return NEXT

    repeat(m, cause, one_round)
    return Maybe(cause.derive(tuple(made)))


def _element_stream(m: Machine, node: Any, scope: Env) -> Iterator[Any]:
    return _produce(m, node, scope, lambda inner: m.evaluate(node.elt, inner))


def _dict_comprehension(m: Machine, node: cst.DictComp, scope: Env) -> Any:
    def pair(inner: Env) -> tuple[Any, Any]:
        return m.evaluate(node.key, inner), m.evaluate(node.value, inner)

    result = m.heap.new({})
    for entry in list(_produce(m, node, scope, pair)):
        mappings.store(m, result, entry, scope.source.place(node.value))
    return result


def _generator(m: Machine, node: cst.GeneratorExp, scope: Env) -> Any:
    unrun = Def("<expression>", node, scope, {})  # For the sake of what it could change.
    return Stream(m, _element_stream(m, node, scope), unrun)


HANDLERS: dict[type, Callable[[Machine, Any, Env], Any]] = {
    cst.Tuple: _tuple,
    cst.List: lambda m, node, scope: collect(m, list, _elements(m, node, scope)),
    cst.Set: _set,
    cst.Dict: _dict,
    cst.ListComp: lambda m, node, scope: collect(m, list, _element_stream(m, node, scope)),
    cst.SetComp: lambda m, node, scope: collect(m, set, _element_stream(m, node, scope)),
    cst.DictComp: _dict_comprehension,
    cst.GeneratorExp: _generator,
}
