"""Classes: plain ones, dataclasses, named tuples and enumerations."""

from dataclasses import replace
from typing import Any

import libcst as cst

from lockstep.semantics.tables.python import objects, operators
from lockstep.semantics.tables.python import values as v
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.objects import Instance, NamedTupleObject, Object

AUTO = v.External("enum.auto()")
_FLAGS = frozenset({"enum.Flag", "enum.IntFlag"})
_INT_ENUMS = _FLAGS | {"enum.IntEnum", "builtins.int"}
_STR_ENUMS = frozenset({"enum.StrEnum", "builtins.str"})
_ENUMS = _FLAGS | {"enum.Enum", "enum.IntEnum", "enum.StrEnum"}
_HARMLESS_BASES = frozenset(
    {"builtins.object", "abc.ABC", "abc.ABCMeta", "typing.Generic", "typing.Protocol"}
    | {"typing.NamedTuple", "typing.TypedDict"}
)
_HOOKS = ("__new__", "__setattr__", "__getattribute__", "_generate_next_value_", "_missing_")
_SHOWING = ("__repr__", "__str__", "__format__", "__slots__")


def define(m: Machine, node: cst.ClassDef, scope: v.Env) -> Any:
    place = m.here
    bases = [m.evaluate(base.value, scope) for base in node.bases]
    keywords = {k.keyword.value: m.evaluate(k.value, scope) for k in node.keywords if k.keyword}
    body = v.Env(scope.source, scope.module, m.heap.new(v.Variables()), scope, "class")
    m.run(node.body, body)
    m.here = place
    cls = _inheriting(m, node.name.value, body.names, bases)
    metaclass = [keywords["metaclass"]] if "metaclass" in keywords else []
    if why := _why_not_followed(cls, bases + metaclass):
        cause = m.unknown(f"class `{cls.name}` {why}", cls, *bases)
        # These are run as the class is made, and are how classes register themselves.
        hooked = [b for b in bases if isinstance(b, v.Class) and b.find("__init_subclass__")]
        m.escape(cause, keywords.get("metaclass"), *hooked)
        return cause
    cls.annotations = body.annotations
    for name, value in list(cls.names.items()):
        if isinstance(value, Object) and value.cls.find("__set_name__"):
            m.call(m.attribute(value, "__set_name__"), cls, name)
        function = value.function if isinstance(value, v.Wrapped) else value
        if isinstance(function, v.Def) and function.scope is body:
            function.owner = cls
    if any(v.is_same_symbol(base, "typing.NamedTuple") for base in bases):
        cls.fields = _own_fields(m, cls, False)
    if cls.outside & _ENUMS:
        return _enumeration(m, cls)
    if parent := next((base for base in cls.ancestors if "__init_subclass__" in base.names), None):
        m.apply(parent.names["__init_subclass__"], v.Arguments([cls], keywords))
    return cls


def _inheriting(m: Machine, name: str, names: v.Variables, bases: list[Any]) -> v.Class:
    parents = [base for base in bases if isinstance(base, v.Class)]
    ancestors = _linearized(m, [*([parent, *parent.ancestors] for parent in parents), [*parents]])
    outside = {base.name for base in bases if isinstance(base, v.External)}
    cls = v.Class(name, names, ancestors, frozenset(outside.union(*(p.outside for p in parents))))
    if model := next((owner for owner in ancestors if owner.fields), None):
        cls.fields, cls.options = model.fields, model.options
    return cls


def _linearized(m: Machine, lines: list[list[v.Class]]) -> list[v.Class]:
    """Python's order of ancestors: take the first head that nothing else has to come before."""
    order = []
    while lines := [line for line in lines if line]:
        m.spend(sum(map(len, lines)))
        later = {owner for line in lines for owner in line[1:]}
        if (head := next((line[0] for line in lines if line[0] not in later), None)) is None:
            raise m.fail("TypeError")
        order.append(head)
        lines = [line[1:] if line[0] is head else line for line in lines]
    return order


def _why_not_followed(cls: v.Class, bases: list[Any]) -> str:
    allowed = _HARMLESS_BASES | (
        _ENUMS | _INT_ENUMS | _STR_ENUMS if cls.outside & _ENUMS else set()
    )
    for position, base in enumerate(bases):
        if isinstance(base, v.External) and base.name not in allowed:
            return f"builds on {v.describe(base)}, which is not followed"
        is_metaclass = isinstance(base, v.Class) and base not in cls.ancestors
        if is_metaclass or not isinstance(base, v.Class | v.External):
            return f"has a base that is not known (number {position + 1})"
    hooks = [*_HOOKS, "__init__", "_ignore_"] if cls.outside & _ENUMS else [*_HOOKS]
    if cls.outside & (_INT_ENUMS | _STR_ENUMS | {"typing.NamedTuple"}):
        # Python's own operators would bypass the program's on such a class.
        special = (name for owner in (cls, *cls.ancestors) for name in owner.names)
        hooks += (name for name in special if name.startswith("__") and name not in _SHOWING)
    return next((f"defines `{hook}`" for hook in hooks if cls.find(hook)), "")


def _enumeration(m: Machine, cls: v.Class) -> Any:
    cls.members, last = {}, 0
    for name, value in list(cls.names.items()):
        if name.startswith("_") or isinstance(value, v.Def | v.Wrapped):
            continue
        if value is AUTO:
            following = 1 << last.bit_length() if cls.is_flag else last + 1
            value = name.lower() if "enum.StrEnum" in cls.outside else following
        last = value if type(value) is int else last
        if cls.outside & _INT_ENUMS and type(value) is int:
            member = objects.IntMember(value).start(cls, m.here)
        elif cls.outside & _STR_ENUMS and type(value) is str:
            member = objects.StrMember(value).start(cls, m.here)
        elif cls.outside & (_INT_ENUMS | _STR_ENUMS) or isinstance(value, v.Unknown):
            return m.unknown(f"the value of `{cls.name}.{name}` is not known")
        else:
            member = Instance().start(cls, m.here)
        member.names.update(name=name, value=value)
        alias = _member(m, cls, value)
        cls.names[name] = cls.members[name] = member if alias is None else alias
    return cls


def _member(m: Machine, cls: v.Class, value: Any) -> Any:
    for member in (cls.members or {}).values():
        m.spend(1)
        if member is value or operators.compare(m, "Equal", member.names["value"], value) is True:
            return member
    return None


def dataclass(m: Machine, cls: Any, options: dict[str, Any]) -> Any:
    if not isinstance(cls, v.Class):
        return cls
    if any(type(option) is not bool for option in options.values()):
        return m.unknown(f"the options of dataclass `{cls.name}` are not known", cls)
    if "InitVar" in cls.annotations.values():
        return m.unknown(f"dataclass `{cls.name}` has an `InitVar`", cls)
    inherited = [item for owner in reversed(cls.ancestors) for item in owner.fields.items()]
    cls.fields = dict(inherited) | _own_fields(m, cls, options.get("kw_only", False))
    cls.options = {"eq": True, "init": True} | options | {"owner": cls}
    return cls


def _own_fields(m: Machine, cls: v.Class, kw_only: bool) -> dict[str, v.DataField]:
    fields = {}
    for name, annotation in cls.annotations.items():
        kw_only |= annotation == "KW_ONLY"
        if annotation in ("ClassVar", "KW_ONLY"):
            continue
        place, owner = cls.names.places.get(name, m.here), cls.find(name)
        default = (owner.names[name],) if owner else ()
        field = next(
            (d for d in default if isinstance(d, v.DataField)), v.DataField(place, default)
        )
        fields[name] = replace(field, kw_only=kw_only if field.kw_only is None else field.kw_only)
        if field.default:
            cls.names[name] = field.default[0]
        else:
            cls.names.pop(name, None)
    return fields


def instantiate(m: Machine, cls: v.Class, given: v.Arguments) -> Any:
    if cls.members is not None:
        found = _member(m, cls, given.values[0]) if given.values else None
        return m.unknown(f"this `{cls.name}` is not known") if found is None else found
    if "typing.TypedDict" in cls.outside:
        return m.apply(v.External("builtins.dict"), given)
    if "typing.NamedTuple" in cls.outside:
        names = _fill(m, cls, given)
        record = NamedTupleObject(names.values()).start(cls, m.here)
        record.names = names
        return record
    instance = Instance().start(cls, m.here)
    m.heap.new(instance.names)
    for owner in (cls, *cls.ancestors):
        if "__init__" in owner.names:
            m.apply(owner.names["__init__"], given.after(v.Arguments([instance])))
            break
        if owner.options.get("owner") is owner and owner.options["init"]:
            instance.names = m.heap.new(_fill(m, owner, given))
            if cls.find("__post_init__"):
                m.call(m.attribute(instance, "__post_init__"))
            break
    return instance


def _fill(m: Machine, cls: v.Class, given: v.Arguments) -> v.Variables:
    names, position, taken = v.Variables(), 0, 0
    m.spend(len(cls.fields) // 4)
    for name, field in cls.fields.items():
        key: int | str = name
        if field.init and not field.kw_only and position < len(given.values):
            names[name], key, position = given.values[position], position, position + 1
        elif field.init and name in given.keywords:
            names[name], taken = given.keywords[name], taken + 1
        elif field.default or field.factory is not None:
            names[name] = field.default[0] if field.default else m.call(field.factory)
            key = ""
        elif field.init:
            raise m.fail("TypeError")
        names.places[name] = given.places.get(key, m.here) if key != "" else field.place
    if position < len(given.values) or taken < len(given.keywords):
        raise m.fail("TypeError")
    return names


def replaced(m: Machine, given: v.Arguments) -> Any:
    """`dataclasses.replace`."""
    old = given.values[0]
    if not isinstance(old, Object) or not old.cls.fields:
        cause = (
            old if isinstance(old, v.Unknown) else m.unknown("`replace` is not given a dataclass")
        )
        return cause.derive(*given.everything())
    kept = {name: m.attribute(old, name) for name, field in old.cls.fields.items() if field.init}
    earlier = v.Arguments([], kept, {**old.names.places})
    return instantiate(m, old.cls, v.Arguments([], given.keywords, given.places).after(earlier))
