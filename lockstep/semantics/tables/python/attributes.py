"""Reading and writing attributes."""

from typing import Any

from lockstep.semantics.tables.python import methods, taint
from lockstep.semantics.tables.python import values as v
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.objects import Object

ALWAYS_THERE = frozenset(
    ("builtins", "collections", "dataclasses", "enum", "functools", "itertools", "math", "typing")
)
"""Any other module, or name in one, may be missing on some system."""
_KNOWN = {"typing.TYPE_CHECKING": False, "math.inf": float("inf")}


class Super(v.Opaque):
    def __init__(self, owner: v.Class, value: Any) -> None:
        self.owner, self.value = owner, value


def outside(name: str) -> Any:
    name = name.replace("typing_extensions.", "typing.", 1)
    return _KNOWN[name] if name in _KNOWN else v.External(name)


def load(m: Machine, value: Any, name: str) -> Any:
    value = m.heap.current(value)
    if isinstance(value, v.External):
        m.risks += value.name.partition(".")[0] not in ALWAYS_THERE
        return outside(f"{value.name}.{name}") if len(value.name) < 500 else m.unknown("too long")
    if isinstance(value, v.PyModule):
        return m.modules.attribute(value, name)
    if isinstance(value, Object):
        return _of_object(m, value, name)
    if isinstance(value, v.Class):
        return _of_class(m, value, name)
    if isinstance(value, Super):
        return _of_super(m, value, name)
    if isinstance(value, v.Def) and name == "__name__":
        return value.name
    return methods.bound(m, value, name)


def _of_object(m: Machine, value: Object, name: str) -> Any:
    if name in value.names:
        return value.names[name]
    if name == "__class__":
        return value.cls
    owner = value.cls.find(name)
    if owner and (value.rest is None or isinstance(owner.names[name], v.Def | v.Wrapped)):
        return _described(m, owner, name, value, value.cls)
    if value.rest is not None:
        return value.rest.derive()
    if isinstance(value, tuple | str | int):
        return methods.bound(m, value, name)
    if name == "__dict__":
        cause = m.unknown("`__dict__` may change any attribute", value)
        taint.forget_attributes(m, value, value.names, cause)
        return cause
    if name.startswith("__") or value.cls.find("__getattr__"):
        return m.unknown(f"`{name}` of {v.describe(value)} is not followed", value)
    raise m.fail("AttributeError")


def _of_class(m: Machine, cls: v.Class, name: str) -> Any:
    if owner := cls.find(name):
        return _described(m, owner, name, None, cls)
    if name == "__name__":
        return cls.name
    if name == "__members__" and cls.members is not None:
        return dict(cls.members)
    if name == "_fields" and cls.fields:
        return tuple(cls.fields)
    return m.unknown(f"`{name}` of {v.describe(cls)} is not followed", cls)


def _of_super(m: Machine, proxy: Super, name: str) -> Any:
    is_class = isinstance(proxy.value, v.Class)
    cls = proxy.value if is_class else proxy.value.cls
    line = [cls, *cls.ancestors]
    for owner in line[line.index(proxy.owner) + 1 :] if proxy.owner in line else ():
        if name in owner.names:
            return _described(m, owner, name, None if is_class else proxy.value, cls)
    if name == "__init__":
        return v.Native(name, lambda _: None)
    return m.unknown(f"`super().{name}` is not followed", proxy.value)


def _described(m: Machine, owner: v.Class, name: str, instance: Object | None, cls: v.Class) -> Any:
    """A class's attribute, as an instance or the class itself sees it."""
    found = owner.names[name]
    kind = found.kind if isinstance(found, v.Wrapped) else ""
    if kind in ("staticmethod", "classmethod"):
        return v.Bound(found.function, v.Arguments([cls] * (kind == "classmethod")))
    if instance is None:
        return found
    if kind == "property":
        return m.call(found.function, instance)
    if kind == "cached_property":
        value = m.call(found.function, instance)
        m.heap.bind(instance.names, name, value)
        return value
    if isinstance(found, v.Def | v.Wrapped | v.Native):
        return v.Bound(found, v.Arguments([instance]))
    if isinstance(found, v.Unknown) or (isinstance(found, Object) and found.cls.find("__get__")):
        cause = found if isinstance(found, v.Unknown) else m.unknown("a descriptor is not followed")
        return cause.derive(found, instance)
    return found


def store(
    m: Machine, target: Any, name: str, value: Any, place: v.Place | None, force: bool = False
) -> None:
    """`force` is `object.__setattr__`, which frozen dataclasses allow."""
    m.mutations += 1
    if isinstance(target, v.PyModule):
        m.modules.load(target)
    if isinstance(target, Object):
        if target.cls.options.get("frozen") and not force:
            raise m.fail("AttributeError")
        owner = target.cls.find(name)
        is_managed = owner and isinstance(owner.names[name], v.Wrapped | v.Unknown)
        if is_managed and name not in target.cls.fields:
            m.escape(m.unknown(f"the setter of `{name}` is not followed"), target, value)
            return
    if isinstance(target, Object | v.Class | v.PyModule):
        m.heap.bind(target.names, name, value, place or m.here)
    elif isinstance(target, v.Unknown):
        _store_on_any(m, target, name, value)
    else:
        m.escape(m.unknown(f"`{name}` is set on {v.describe(target)}"), value)


def _store_on_any(m: Machine, target: v.Unknown, name: str, value: Any) -> None:
    m.escape(target, target, value)
    for held in target.holds:
        if isinstance(held, Object | v.Class | v.PyModule):
            m.heap.bind(held.names, name, target.derive(value))
