"""What an expression can come to. Numbers, strings and containers are Python's own.

A value that Python's operators must not look into raises `UndecidedError` when they try.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from lockstep.semantics.tables.python.source import Place as Place
from lockstep.semantics.tables.python.source import PythonFile

SCALARS = frozenset({type(None), bool, int, float, str, bytes, range, slice, type(...)})
MUTABLE = (list, dict, set)


class UndecidedError(Exception):
    def __init__(self, cause: "Unknown | str") -> None:
        self.cause = cause


class RaisedError(Exception):
    """An exception of the evaluated program."""

    def __init__(self, kind: Any, place: Place) -> None:
        self.kind, self.place = kind, place


class ExhaustedError(Exception):
    """The steps have run out."""


class Opaque:
    """A value whose text or truth the evaluated program cannot be given."""

    def refuse(self, *_: object) -> NoReturn:
        raise UndecidedError(f"the value of {describe(self)} is not known")

    def __repr__(self) -> str:
        self.refuse()


class Unknown(Opaque):
    def __init__(
        self, why: str, place: Place, holds: tuple[Any, ...] = (), truth: bool | None = None
    ) -> None:
        self.why, self.place, self.truth = why, place, truth
        self.holds: tuple[Any, ...] = _distinct(holds) if holds else ()
        """What it may be, or be part of. Changing it may change them."""
        self.owner: Any = None
        """The list, dict or set that it stands for, whose content is in doubt."""

    def derive(self, *holds: Any, truth: bool | None = None) -> "Unknown":
        return Unknown(self.why, self.place, holds, truth)

    def refuse(self, *_: object) -> NoReturn:
        raise UndecidedError(self)

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = refuse
    __bool__ = __iter__ = __len__ = __index__ = __float__ = __contains__ = refuse


def _distinct(holds: tuple[Any, ...]) -> tuple[Any, ...]:
    """Each once, and without chains of unknown values, which would make every escape slow."""
    found = {}
    for value in holds:
        is_link = type(value) is Unknown and value.owner is None and len(value.holds) < 32
        for held in value.holds if is_link else (value,):
            if type(held) not in SCALARS:
                found[id(held)] = held
    return tuple(found.values())


class Maybe(NamedTuple):
    """An entry that may be there. Without `items`, any number of entries that are not known."""

    cause: Unknown
    items: tuple[Any, ...] = ()


class Partial(Unknown):
    """A list, tuple or dict of which some entries are known. A dict's are pairs."""

    def __init__(self, kind: type, entries: list[Any], holds: tuple[Any, ...] = ()) -> None:
        cause = next(entry.cause for entry in entries if type(entry) is Maybe)
        super().__init__(cause.why, cause.place, holds)
        self.kind, self.entries = kind, entries


class External(Opaque):
    """Something from outside the tree, known by its dotted name."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, External) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    __bool__ = __iter__ = __index__ = __lt__ = __gt__ = __le__ = __ge__ = Opaque.refuse


class Variables(dict[str, Any]):
    """Variables or attributes, and the lines that decide them."""

    def __init__(self) -> None:
        self.places: dict[str, Place] = {}


@dataclass(eq=False, repr=False)
class PyModule(Opaque):
    name: str
    stem: str
    """Its path without `.py` or `/__init__.py`."""
    path: str | None
    """None for a folder without `__init__.py`."""
    names: Variables = field(default_factory=Variables)
    started: bool = False
    is_open: bool = False
    """Whether it may have names that no statement shows."""
    scope: "Env | None" = None
    failure: Unknown | None = None
    imported: dict[str, Any] = field(default_factory=dict)
    """Its names as they were when it had just been imported."""

    @property
    def is_package(self) -> bool:
        return self.path is None or self.path.endswith("__init__.py")

    @property
    def package(self) -> str:
        return self.name if self.is_package else self.name.rpartition(".")[0]


@dataclass(eq=False)
class Env:
    source: PythonFile
    module: PyModule
    names: Variables
    parent: "Env | None" = None
    kind: str = "function"
    """Or `module`, `class` or `comprehension`."""
    outer: dict[str, "Env"] = field(default_factory=dict)
    """Names that are declared `global` or `nonlocal`."""
    function: "Def | None" = None
    annotations: dict[str, str] = field(default_factory=dict)
    yielded: list[Any] | None = None
    first_yield: int | None = None
    """What `Machine.mutations` was when it was made."""

    def chain(self) -> "Iterator[Env]":
        scope: Env | None = self
        while scope:
            if scope is self or scope.kind != "class":
                yield scope
            scope = scope.parent


@dataclass(eq=False)
class Lazy:
    """An import that is followed once its name is used."""

    module: PyModule
    attribute: str


@dataclass(eq=False, repr=False)
class Def(Opaque):
    name: str
    node: Any
    scope: Env
    defaults: dict[str, Any]
    owner: "Class | None" = None


@dataclass(eq=False, repr=False)
class Wrapped(Opaque):
    """A `property`, a `classmethod`, a `staticmethod` or a `cache`."""

    kind: str
    function: Any
    memory: dict[Any, Any] = field(default_factory=dict)


@dataclass
class Arguments:
    values: list[Any] = field(default_factory=list)
    keywords: dict[str, Any] = field(default_factory=dict)
    places: dict[Any, Place] = field(default_factory=dict)
    """By position or keyword."""

    def after(self, first: "Arguments") -> "Arguments":
        shift = len(first.values)
        moved = {k + shift if isinstance(k, int) else k: at for k, at in self.places.items()}
        keywords = first.keywords | self.keywords
        return Arguments(first.values + self.values, keywords, first.places | moved)

    def everything(self) -> list[Any]:
        return [*self.values, *self.keywords.values()]


@dataclass(eq=False, repr=False)
class Bound(Opaque):
    """A method with its object, or a `functools.partial`."""

    function: Any
    arguments: Arguments


@dataclass(eq=False, repr=False)
class Native(Opaque):
    """A function of lockstep's own."""

    name: str
    run: Callable[[Arguments], Any]
    holds: tuple[Any, ...] = ()


@dataclass(eq=False, repr=False)
class DataField(Opaque):
    """Of a dataclass or a named tuple. `default` has one item or none."""

    place: Place
    default: tuple[Any, ...] = ()
    factory: Any = None
    init: bool = True
    compare: bool = True
    kw_only: bool | None = None


@dataclass(eq=False, repr=False)
class Class(Opaque):
    name: str
    names: Variables
    ancestors: "list[Class]" = field(default_factory=list)
    outside: frozenset[str] = frozenset()
    """Its bases from the standard library."""
    fields: dict[str, DataField] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    """Those of `@dataclass`, if it or a base has that."""
    members: dict[str, Any] | None = None
    annotations: dict[str, str] = field(default_factory=dict)

    @property
    def is_flag(self) -> bool:
        return not self.outside.isdisjoint(("enum.Flag", "enum.IntFlag"))

    def find(self, name: str) -> "Class | None":
        return next((owner for owner in (self, *self.ancestors) if name in owner.names), None)


CALLABLE = (Def, Wrapped, Bound, Native)


def cell_of(value: Any) -> Any:
    """The list, dict or set behind a value whose content may be in doubt."""
    return value.owner if isinstance(value, Unknown) else value


def is_same_symbol(value: Any, name: str) -> bool:
    return isinstance(value, External) and value.name == name


def describe(value: Any) -> str:
    if isinstance(value, Opaque) and (cls := getattr(value, "cls", None)):
        return f"a `{cls.name}`"
    if isinstance(value, Bound):
        return describe(value.function)
    if isinstance(value, External | PyModule | Def | Native | Class):
        return f"`{value.name.removeprefix('builtins.')}`"
    return "a field" if isinstance(value, DataField) else f"a {type(value).__name__.lower()}"
