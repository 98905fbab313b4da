"""Python's built-in functions."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from lockstep.semantics.tables.python import displays, mappings, methods, operators
from lockstep.semantics.tables.python import values as v
from lockstep.semantics.tables.python.entries import kind_of
from lockstep.semantics.tables.python.iteration import Stream, View, certain, items, iterate
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.objects import Instance, IntMember, Object

_TYPES = (bool, int, float, str, bytes, tuple, list, dict, set, frozenset, range, object)
_TYPE_NAMES = {f"builtins.{kind.__name__}": kind for kind in _TYPES}


def _collection(kind: type, m: Machine, given: v.Arguments) -> Any:
    (source,) = given.values or ((),)
    if kind in (set, frozenset) and type(source) in (set, frozenset):
        m.spend(len(source) // 16)
        return m.heap.new(kind(source))
    return displays.collect(m, kind, iterate(m, source))


def _dict(m: Machine, given: v.Arguments) -> Any:
    result = m.heap.new({})
    methods.update(m, result, given)
    m.heap.places(result)[...] = m.here
    return result


def from_keys(m: Machine, given: v.Arguments) -> Any:
    keys, value = (*given.values, None)[:2]
    return mappings.merged(m, [(key, value) for key in items(m, keys)])


def _length(m: Machine, given: v.Arguments) -> int:
    (value,) = given.values
    return len(items(m, value) if isinstance(value, View | v.Class) else value)


def _bool(m: Machine, given: v.Arguments) -> Any:
    truth = m.truth(given.values[0]) if given.values else False
    return truth.derive() if isinstance(truth, v.Unknown) else truth


def _text(convert: Callable[[Any], str], m: Machine, given: v.Arguments) -> str:
    (value,) = given.values or ("",)
    operators.require_printable(m, value)
    return convert(value)


def _search(wanted: bool, m: Machine, given: v.Arguments) -> Any:
    """`any` looks for a true item, and `all` for a false one."""
    doubt = None
    for entry in iterate(m, given.values[0]):
        truth = entry.cause if type(entry) is v.Maybe else m.truth(entry)
        if truth is wanted:
            return wanted
        doubt = truth if isinstance(truth, v.Unknown) else doubt
    return not wanted if doubt is None else doubt.derive()


def _extreme(pick: Callable[..., int], m: Machine, given: v.Arguments) -> Any:
    values = given.values if len(given.values) > 1 else items(m, given.values[0])
    if not values and "default" in given.keywords:
        return given.keywords["default"]
    keys = methods.sort_keys(m, values, given)
    return values[pick(range(len(keys)), key=keys.__getitem__)]


def _sum(m: Machine, given: v.Arguments) -> Any:
    total = given.values[1] if len(given.values) > 1 else given.keywords.get("start", 0)
    for value in items(m, given.values[0]):
        total = m.heap.current(operators.binary(m, "Add", total, value))
    return total


def _round(_: Machine, given: v.Arguments) -> Any:
    number = given.values[0]
    digits = given.values[1] if len(given.values) > 1 else given.keywords.get("ndigits")
    if isinstance(number, v.Unknown) or (digits is not None and abs(digits) > 300):
        raise TypeError
    return round(number, digits)


def _lazily(m: Machine, make: Callable[..., Iterator[Any]], sources: Any, *holds: Any) -> Stream:
    """One of Python's iterators, which ends in a gap where one of its sources is in doubt."""
    made = make(*(certain(iterate(m, source)) for source in sources))

    def entries() -> Iterator[Any]:
        try:
            yield from made
        except v.UndecidedError as error:
            cause = m.unknown(error.cause) if isinstance(error.cause, str) else error.cause
            m.escape(cause, *holds)
            yield v.Maybe(cause.derive(*sources, *holds))

    return Stream(m, entries(), *sources, *holds)


def _enumerate(m: Machine, given: v.Arguments) -> Stream:
    source, start = (*given.values, given.keywords.get("start", 0))[:2]
    return _lazily(m, partial(enumerate, start=start), [source])


def _map(m: Machine, given: v.Arguments) -> Stream:
    function, *sources = given.values
    return _lazily(m, partial(map, partial(m.call, function)), sources, function)


def _reversed(m: Machine, given: v.Arguments) -> Stream:
    found = items(m, *given.values)
    return Stream(m, reversed(found), found)


def _filter(m: Machine, given: v.Arguments) -> Stream:
    test, source = given.values

    def passing(values: list[Any]) -> Iterator[Any]:
        for value in values:
            truth = m.truth(value if test is None else m.call(test, value))
            if truth is not False:
                yield v.Maybe(truth, (value,)) if isinstance(truth, v.Unknown) else value

    return Stream(m, passing(items(m, source)), test, source)


def _next(m: Machine, given: v.Arguments) -> Any:
    stream, *default = given.values
    for entry in iterate(m, stream):
        return entry.cause.derive(entry, stream, *default) if type(entry) is v.Maybe else entry
    if not default:
        raise StopIteration
    return default[0]


def _is_instance(m: Machine, value: Any, kind: Any) -> bool:
    if type(kind) is tuple:
        return any(_is_instance(m, value, option) for option in kind)
    if isinstance(value, v.Unknown | v.External):
        value.refuse()
    if isinstance(kind, v.Class) and not kind.outside & {"typing.Protocol", "abc.ABC"}:
        return isinstance(value, Object) and kind in (value.cls, *value.cls.ancestors)
    is_flag = isinstance(value, IntMember) and "enum.Flag" in value.cls.outside
    if isinstance(kind, v.External) and kind.name in _TYPE_NAMES and not is_flag:
        return isinstance(value, _TYPE_NAMES[kind.name])
    raise v.UndecidedError(f"whether something is {v.describe(kind)} is not known")


def _type(_: Machine, given: v.Arguments) -> Any:
    (value,) = given.values
    if isinstance(value, Object):
        return value.cls
    if kind_of(value) not in _TYPES[:-1]:
        raise TypeError
    return v.External(f"builtins.{kind_of(value).__name__}")


def _get_attribute(m: Machine, given: v.Arguments) -> Any:
    value, name, *default = given.values
    if not isinstance(name, str):
        raise TypeError
    try:
        found = m.attribute(value, name)
    except v.RaisedError as error:
        if not default or not v.is_same_symbol(error.kind, "builtins.AttributeError"):
            raise
        return default[0]
    if default and isinstance(found, v.External) and name not in getattr(value, "names", ()):
        return m.unknown(f"whether {v.describe(found)} exists is not known", *default)
    return found.derive(found, *default) if default and type(found) is v.Unknown else found


def _has_attribute(m: Machine, given: v.Arguments) -> Any:
    found = _get_attribute(m, v.Arguments([*given.values, given]))
    return found.derive() if type(found) is v.Unknown else found is not given


def _vars(m: Machine, given: v.Arguments) -> Any:
    (value,) = given.values
    if type(value) is not Instance or not value.cls.options.get("frozen"):
        m.escape(cause := m.unknown("`vars` may change any attribute"), value)
        return cause
    return m.heap.new(dict(value.names))


def dotted_attribute(m: Machine, value: Any, path: Any) -> Any:
    if not isinstance(path, str):
        return m.unknown("the name of an attribute is not known", value)
    for name in path.split("."):
        value = m.attribute(value, name)
    return value


MODELS: dict[str, Callable[[Machine, v.Arguments], Any]] = {
    **{kind.__name__: partial(_collection, kind) for kind in (tuple, list, set, frozenset)},
    "all": partial(_search, False),
    "any": partial(_search, True),
    "bool": _bool,
    "dict": _dict,
    "enumerate": _enumerate,
    "filter": _filter,
    "format": lambda m, given: operators.formatted(m, *given.values),
    "getattr": _get_attribute,
    "hasattr": _has_attribute,
    "isinstance": lambda m, given: _is_instance(m, *given.values),
    "iter": lambda m, given: Stream(m, iterate(m, *given.values), *given.values),
    "len": _length,
    "map": _map,
    "max": partial(_extreme, max),
    "min": partial(_extreme, min),
    "next": _next,
    "object": lambda m, _: Instance().start(v.Class("object", v.Variables()), m.here),
    "repr": partial(_text, repr),
    "reversed": _reversed,
    "round": _round,
    "sorted": lambda m, given: m.heap.new(methods.sort(m, items(m, given.values[0]), given)),
    "str": partial(_text, str),
    "sum": _sum,
    "type": _type,
    "vars": _vars,
    "zip": lambda m, given: _lazily(m, partial(zip, **given.keywords), given.values),
}
