"""Instances of the classes of the evaluated program."""

from typing import Any

from lockstep.semantics.tables.python.values import Class, Opaque, Place, Unknown, Variables


class Object(Opaque):
    """An instance of a class of the program."""

    cls: Class
    names: Variables
    place: Place
    rest: Unknown | None = None
    """The value of any other attribute."""

    def start(self, cls: Class, place: Place) -> Any:
        self.cls, self.names, self.place = cls, Variables(), place
        return self

    def require_default(self, *methods: str) -> None:
        if self.rest is not None or any(map(self.cls.find, methods)):
            self.refuse()


class Instance(Object):
    def _compared(self) -> tuple[Any, ...]:
        return tuple(self.names.get(name) for name, f in self.cls.fields.items() if f.compare)

    def __eq__(self, other: object) -> bool:
        self.require_default("__eq__", "__ne__")
        if not isinstance(other, Instance) or other.cls is not self.cls:
            return NotImplemented
        return (
            self._compared() == other._compared() if self.cls.options.get("eq") else self is other
        )

    def __hash__(self) -> int:
        self.require_default("__eq__", "__hash__")
        return hash(self._compared()) if self.cls.options.get("eq") else id(self)

    def __bool__(self) -> bool:
        if self.cls.find("__bool__") or self.cls.find("__len__"):
            self.refuse()
        return True


class NamedTupleObject(Object, tuple[Any, ...]):
    """A named tuple."""


class IntMember(Object, int):
    def __str__(self) -> str:
        self.require_default("__str__", "__format__")
        return int.__repr__(self) if "enum.IntEnum" in self.cls.outside else self.refuse()

    def __format__(self, spec: str) -> str:
        return format(int(str(self)), spec)


class StrMember(Object, str):
    def __str__(self) -> str:
        self.require_default("__str__", "__format__")
        return str.__str__(self) if "enum.StrEnum" in self.cls.outside else self.refuse()

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)
