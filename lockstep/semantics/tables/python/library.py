"""Calls of symbols: the part of the standard library that tables are built with."""

import builtins
import itertools
import math
import posixpath
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from lockstep.semantics.tables.python import attributes, builtin_functions, classes, mappings
from lockstep.semantics.tables.python import values as v
from lockstep.semantics.tables.python.iteration import Stream, items, iterate, leaves
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.objects import Instance, NamedTupleObject
from lockstep.semantics.tables.python.operators import TOO_LARGE, checked, subscript
from lockstep.semantics.tables.python.values import Arguments, External, UndecidedError, Unknown

Model = Callable[[Machine, Arguments], Any]
BUILTIN_NAMES = frozenset(name for name in vars(builtins) if name[0] != "_") | {"__import__"}
_HARMLESS = frozenset(
    {"dataclasses", "json", "logging", "math", "os", "pathlib", "pprint", "re", "typing"}
    | {"warnings"}
)
_READERS = frozenset(f"builtins.{name}" for name in ("print", "id", "hash", "callable", "open"))


def call(m: Machine, function: External, given: Arguments) -> Any:
    given.values = [m.heap.current(value) for value in given.values]
    if model := _MODELS.get(function.name):
        outcome = m.attempt(lambda: (model(m, given),), *given.everything())
        if not isinstance(outcome, Unknown):
            return outcome[0]
    else:
        outcome = m.unknown(f"{v.describe(function)} is outside the tree", *given.everything())
        if function.name not in _READERS and function.name.partition(".")[0] not in _HARMLESS:
            m.escape(outcome, outcome)
    # Even code that changes nothing itself may call what it is given.
    m.escape(outcome, *(x for x in given.everything() if isinstance(x, v.CALLABLE)))
    return outcome


def _on_numbers(function: Callable[..., Any]) -> Model:
    def run(m: Machine, given: Arguments) -> Any:
        for leaf in leaves(m, given.everything()):
            if not isinstance(leaf, int | float | str):
                raise UndecidedError(leaf if isinstance(leaf, Unknown) else "it is not a number")
        return checked(m, function(*given.values, **given.keywords))

    return run


def _first(_: Machine, given: Arguments) -> Any:
    return given.values[0]


def _dataclass(m: Machine, given: Arguments) -> Any:
    def decorate(inner: Arguments) -> Any:
        return classes.dataclass(m, inner.values[0], given.keywords)

    return decorate(given) if given.values else v.Native("dataclass", decorate)


def _field(m: Machine, given: Arguments) -> v.DataField:
    options = given.keywords
    flags = {key: bool(options[key]) for key in ("init", "compare", "kw_only") if key in options}
    default = (options["default"],) if "default" in options else ()
    return v.DataField(m.here, default, options.get("default_factory"), **flags)


def _as_dict(m: Machine, value: Any) -> Any:
    m.spend(1)
    value = m.heap.current(value)
    if isinstance(value, Instance) and value.cls.fields:
        fields = {name: _as_dict(m, m.attribute(value, name)) for name in value.cls.fields}
        return m.heap.new_dict(fields, value.names.places)
    if type(value) in (list, tuple):
        return type(value)(_as_dict(m, item) for item in items(m, value))
    if type(value) is dict:
        return m.heap.new({key: _as_dict(m, item) for key, item in value.items()})
    return _copy(m, value, {})


def _copy(m: Machine, value: Any, made: dict[int, Any] | None) -> Any:
    """`made` has the copies so far, so that what is shared stays so. Without it, it is shallow."""
    m.spend(1)
    value = m.heap.current(value)
    if made is not None and id(value) in made:
        return made[id(value)]

    def inner(item: Any) -> Any:
        return item if made is None else _copy(m, item, made)

    twin = value.derive(value) if isinstance(value, Unknown) else value
    if type(value) is dict:
        twin = mappings.merged(m, value)
        twin.update({key: inner(item) for key, item in value.items()})
    elif type(value) in (list, tuple, set):
        twin = m.heap.new(type(value)(map(inner, items(m, value))))
    elif isinstance(value, Instance | NamedTupleObject) and value.cls.members is None:
        value.require_default("__copy__", "__deepcopy__", "__reduce__")
        parts = {key: inner(item) for key, item in value.names.items()}
        twin = (
            NamedTupleObject(parts.values()) if isinstance(value, NamedTupleObject) else Instance()
        )
        twin.start(value.cls, value.place).names.update(parts)
        twin.names.places.update(value.names.places)
    if made is not None:
        made[id(value)] = twin
    return twin


def _wrapped(kind: str) -> Model:
    return lambda _, given: v.Wrapped(kind, given.values[0])


def _cache(m: Machine, given: Arguments) -> Any:
    if given.values and not isinstance(given.values[0], int | None):
        return v.Wrapped("cache", given.values[0])
    return v.Native("lru_cache", partial(_cache, m))


def _partial(_: Machine, given: Arguments) -> v.Bound:
    named = {key: at for key, at in given.places.items() if isinstance(key, str)}
    return v.Bound(given.values[0], Arguments(given.values[1:], given.keywords, {**named}))


def _reduce(m: Machine, given: Arguments) -> Any:
    function, iterable, *start = given.values
    first, *rest = *start, *items(m, iterable)
    return reduce(partial(m.call, function), rest, first)


def _chain(m: Machine, iterables: list[Any]) -> Stream:
    return Stream(m, (entry for part in iterables for entry in iterate(m, part)), *iterables)


def _combinatoric(function: Callable[..., Any]) -> Model:
    def run(m: Machine, given: Arguments) -> Stream:
        def paid(made: Iterator[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
            for item in made:
                m.spend(len(item) // 4)
                yield item

        values = [x if type(x) is int else items(m, x) for x in given.values]
        counts = [x for x in (*values, *given.keywords.values()) if type(x) is int]
        if max(counts, default=0) > 64:
            raise UndecidedError(TOO_LARGE)
        return Stream(m, paid(function(*values, **given.keywords)), *values)

    return run


def _named_tuple(m: Machine, given: Arguments) -> v.Class:
    name, listed = given.values
    fields = listed.replace(",", " ").split() if isinstance(listed, str) else items(m, listed)
    names = [field[0] if type(field) is tuple else field for field in fields]
    if any(type(word) is not str for word in (name, *names)):
        raise UndecidedError("the names of a named tuple are not known")
    defaults = dict(
        zip(names[::-1], items(m, given.keywords.get("defaults") or ())[::-1], strict=False)
    )
    cls = v.Class(name, v.Variables(), outside=frozenset({"typing.NamedTuple"}))
    cls.fields = {n: v.DataField(m.here, (defaults[n],) if n in defaults else ()) for n in names}
    return cls


def namespace(m: Machine, given: Arguments) -> Any:
    instance = Instance().start(_NAMESPACE, m.here)
    for name, value in given.keywords.items():
        m.heap.bind(m.heap.new(instance.names), name, value, given.places.get(name))
    return instance


def _force_attribute(m: Machine, given: Arguments) -> None:
    target, name, value = given.values
    if isinstance(name, str):
        attributes.store(m, target, name, value, m.here, force=True)
    else:
        m.escape(cause := m.unknown("an attribute that is not known is set"), target, value)
        for known in list(getattr(target, "names", ())):
            attributes.store(m, target, known, cause, None, force=True)


def _getter(get: Callable[[Machine, Any, Any], Any]) -> Model:
    def make(m: Machine, keys: Arguments) -> v.Native:
        def run(given: Arguments) -> Any:
            found = tuple(get(m, given.values[0], key) for key in keys.values)
            return found[0] if len(found) == 1 else found

        return v.Native("getter", run)

    return make


def _import_module(m: Machine, given: Arguments) -> Any:
    name, package = (*given.values, given.keywords.get("package"))[:2]
    if isinstance(name, str) and isinstance(package, str) and name.startswith("."):
        name = package + name
    if not isinstance(name, str) or not all(map(str.isidentifier, name.split("."))):
        return _unseen_import(m, given)
    m.risks += 1
    module = m.modules.find(name, importer := m.modules.importer(m.here[0]), 0)
    if module:
        if importer in m.registries.watched:
            m.registries.watched.add(module)
        m.modules.load(module)
    return module or External(name)


def _unseen_import(m: Machine, _: Arguments) -> Unknown:
    cause = m.unknown("this import is not followed")
    m.registries.note_unseen_import(m.modules.importer(m.here[0]), cause)
    return cause


def _wraps(_: Machine, outer: Arguments) -> v.Native:
    def rename(given: Arguments) -> Any:
        wrapped, wrapper = outer.values[0], given.values[0]
        if not isinstance(wrapped, v.Def) or not isinstance(wrapper, v.Def):
            raise UndecidedError("this use of `wraps` is not followed")
        return replace(wrapper, name=wrapped.name)

    return v.Native("wraps", rename)


# Namespaces are compared by their attributes, which is not followed.
_NAMESPACE = v.Class("SimpleNamespace", v.Variables())
_NAMESPACE.names["__eq__"] = None
_MATH = ("ceil", "floor", "sqrt", "log", "log2", "gcd", "isqrt")
_MODELS: dict[str, Model] = {
    **{f"builtins.{name}": model for name, model in builtin_functions.MODELS.items()},
    **{f"builtins.{f.__name__}": _on_numbers(f) for f in (abs, divmod, float, int, range)},
    **{f"builtins.{f.__name__}": _on_numbers(f) for f in (bin, chr, hex, oct, ord)},
    **{f"builtins.{kind}": _wrapped(kind) for kind in ("property", "classmethod", "staticmethod")},
    **{f"math.{name}": _on_numbers(getattr(math, name)) for name in _MATH},
    **{f"os.path.{n}": _on_numbers(getattr(posixpath, n)) for n in ("join", "dirname", "basename")},
    **dict.fromkeys(("typing.final", "enum.unique", "abc.abstractmethod"), _first),
    **dict.fromkeys(("types.MappingProxyType", "typing.runtime_checkable"), _first),
    **dict.fromkeys(("functools.cache", "functools.lru_cache"), _cache),
    **dict.fromkeys(("builtins.object.__setattr__", "builtins.setattr"), _force_attribute),
    **dict.fromkeys(("collections.namedtuple", "typing.NamedTuple"), _named_tuple),
    "builtins.__import__": _unseen_import,
    "builtins.dict.fromkeys": builtin_functions.from_keys,
    "collections.OrderedDict": builtin_functions.MODELS["dict"],
    "copy.copy": lambda m, given: _copy(m, given.values[0], None),
    "copy.deepcopy": lambda m, given: _copy(m, given.values[0], {}),
    "dataclasses.asdict": lambda m, given: _as_dict(m, given.values[0]),
    "dataclasses.dataclass": _dataclass,
    "dataclasses.field": _field,
    "dataclasses.replace": classes.replaced,
    "enum.auto": lambda *_: classes.AUTO,
    "functools.cached_property": _wrapped("cached_property"),
    "functools.partial": _partial,
    "functools.reduce": _reduce,
    "functools.wraps": _wraps,
    "importlib.import_module": _import_module,
    "itertools.chain": lambda m, given: _chain(m, given.values),
    "itertools.chain.from_iterable": lambda m, given: _chain(m, items(m, given.values[0])),
    "itertools.combinations": _combinatoric(itertools.combinations),
    "itertools.permutations": _combinatoric(itertools.permutations),
    "itertools.product": _combinatoric(itertools.product),
    "operator.attrgetter": _getter(builtin_functions.dotted_attribute),
    "operator.itemgetter": _getter(lambda m, of, key: subscript(m, m.heap.current(of), key)),
    "types.SimpleNamespace": namespace,
    "typing.cast": lambda _, given: given.values[1],
}
