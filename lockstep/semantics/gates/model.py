"""Host code in one form for all languages. As in Rust, every construct is an expression."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

from msgspec import Struct

from lockstep.core.findings import Site
from lockstep.semantics.gates.source import Source as Source
from lockstep.semantics.gates.source import Span as Span
from lockstep.source.languages import Language

Scalar = bool | int | float | str | None
Found = TypeVar("Found", bound="Node")


class Node(Struct, eq=False):
    at: Span

    @property
    def language(self) -> Language:
        return self.at.source.language

    def find(self, kind: type[Found]) -> list[Found]:
        return [node for node in self.walk() if isinstance(node, kind)]

    def children(self) -> Iterator["Node"]:
        for field in self.__struct_fields__[1:]:
            part = getattr(self, field)
            if isinstance(part, Node):
                yield part
            elif isinstance(part, list):
                yield from (item for item in part if isinstance(item, Node))

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in source order, each once: `x += 1` holds `x` twice."""
        pending, seen = list[Node]([self]), set[Node]()
        while pending:
            if (node := pending.pop()) not in seen:
                seen.add(node)
                yield node
                pending += reversed(list(node.children()))


class Const(Node):
    value: Scalar


class Name(Node):
    path: str
    """Qualified with dots in every language."""


class Flag(Node):
    """`cfg(name)`, `cfg(name = "value")` or `defined(name)`."""

    name: str
    value: str | None = None


class Field(Node):
    owner: Node
    name: str


class Pair(Node):
    """A keyword argument, a field of a literal or an entry of a map."""

    key: Node
    value: Node


class HostCall(Node):
    callee: Node
    arguments: list[Node]
    kind: Literal["plain", "macro", "launch"] = "plain"
    generics: list[Node] = []
    """The arguments of a C++ template."""


class Op(Node):
    """Operators are spelled as in Python. Also `index`, `range`, `?`, `&mut`, `*_` and `-_`."""

    operator: str
    operands: list[Node]


class Items(Node):
    """A tuple, list or set; with pairs, a map or a struct."""

    items: list[Node]
    type: str = ""


class Bind(Node):
    """In a pattern: matches what `inner` does, or anything, and names it."""

    name: str
    inner: Node | None = None


class Matches(Node):
    subject: Node
    pattern: Node


class Assign(Node):
    target: Node
    """A pattern of `Bind`s declares; a `Name` or `Field` is overwritten."""
    value: Node


class Block(Node):
    body: list[Node]
    scoped: bool = True
    has_value: bool = False
    label: str = ""


class If(Node):
    test: Node
    then: Node
    otherwise: Node | None = None
    is_compiled: bool = False
    """An `#if` or a `#[cfg]`: what it declares lives on after it."""


class MatchArm(Node):
    pattern: Node | None
    """None for the `default` of a `switch`."""
    guard: Node | None
    body: Node


class Match(Node):
    subject: Node
    arms: list[MatchArm]
    is_switch: bool = False


class Loop(Node):
    test: Node | None
    target: Node | None
    over: Node | None
    body: Node
    step: Node | None = None
    otherwise: Node | None = None
    label: str = ""


class Exit(Node):
    kind: Literal["return", "raise", "break", "continue"]
    value: Node | None = None
    label: str = ""


class Try(Node):
    body: Node
    handlers: list[Node]
    otherwise: Node | None = None
    final: Node | None = None


class Parameter(Node):
    name: str
    pattern: Node
    default: Node | None = None
    is_output: bool = False
    """A reference that the function may write through."""


class Closure(Node):
    parameters: list[Parameter]
    body: Node


class Unread(Node):
    """A construct that is not modelled. Its parts still run; its value is opaque."""

    parts: list[Node]
    is_lost: bool = False
    """The parts are missing or unreliable: a syntax error, or nesting over the limit."""


class HostFunction(Struct, eq=False, dict=True, kw_only=True):
    name: str
    """Empty for the top level of a Python module."""
    at: Span
    header: Span
    lower: Callable[[], Closure]
    owner: str = ""
    """The class or type that it is a method of."""
    scopes: tuple[str, ...] = ()
    conditions: tuple[Node, ...] = ()
    """What has to hold for it to be compiled."""
    marks: tuple[str, ...] = ()
    """Its attributes or decorators."""
    generics: tuple[str, ...] = ()
    """The parameters of a C++ template. A type's is empty."""
    is_test: bool = False
    is_private: bool = False

    @cached_property
    def code(self) -> Closure:
        """Lowered on first use: most functions of a file never matter."""
        return self.lower()

    @property
    def path(self) -> str:
        return self.at.source.path

    def site(self, label: str = "") -> Site:
        return self.header.site(self.symbol, label)

    @property
    def symbol(self) -> str | None:
        if self.is_test:
            return self.name
        separator = self.at.source.language.scope_separator
        return f"{self.owner}{separator}{self.name}" if self.owner else self.name or None


class Constant(NamedTuple):
    name: str
    at: Span
    lower: Callable[[], Node]
    conditions: tuple[Node, ...] = ()
    owner: str = ""
    is_mutable: bool = False


class Macro(NamedTuple):
    name: str
    at: Span
    parameters: str | None
    """None for a C macro that takes no arguments."""
    body: str
    conditions: tuple[Node, ...] = ()


class Undef(NamedTuple):
    name: str
    at: Span
    unless: Node
    """When it is not compiled, so that an earlier definition stands."""


class Module:
    """What one file defines."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.functions: list[HostFunction] = []
        self.constants: list[Constant] = []
        self.macros: list[Macro] = []
        self.enums: dict[str, list[str]] = {}
        self.properties: set[str] = set()
        """The Python methods that are read like fields."""
        self.imports: dict[str, str] = {}
        """Local names, to the dotted paths that they stand for."""
        self.submodules: dict[str, tuple[Node, ...]] = {}
        """For each Rust `mod name;`, its conditions."""
        self.dead: list[Span] = []
        """What an `#if` keeps from the target."""
        self.unread: list[Span] = []
        """Code that may be compiled but could not be parsed."""


def dotted(node: Node) -> str:
    """`a.b.c` for a chain of names and fields; of any other chain, the fields at its end."""
    parts = []
    while isinstance(node, Field):
        parts.append(node.name)
        node = node.owner
    return ".".join([node.path if isinstance(node, Name) else "", *reversed(parts)])


def called(node: Node | None) -> str:
    """The dotted name of what it calls. Empty if it is no call."""
    return dotted(node.callee) if isinstance(node, HostCall) else ""


def one_or_tuple(at: Span, parts: list[Node]) -> Node:
    return parts[0] if len(parts) == 1 else Items(at, parts)


def last_part(path: str) -> str:
    return path.rpartition(".")[2]


def last_name(node: Node) -> str:
    return last_part(dotted(node))


def statements(code: Node) -> Iterator[Node]:
    """All that is run for its effect alone, without any `?`."""
    for block in code.walk():
        if isinstance(block, Block):
            for statement in block.body[: -1 if block.has_value else None]:
                while isinstance(statement, Op) and statement.operator == "?":
                    statement = statement.operands[0]
                yield statement


def is_failure(departure: Exit) -> bool:
    return departure.kind == "raise" or called(departure.value) == "Err"
