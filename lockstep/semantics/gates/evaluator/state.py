"""The state of one symbolic run, and the hooks by which a rule watches it.

A run takes every branch at once. `path` is the condition under which the present point is reached,
and a variable holds its alternatives, each under the condition of the assignment that made it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from msgspec import Struct

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator.algebra import Algebra
from lockstep.semantics.gates.evaluator.logic import ALWAYS, NEVER, Condition, Symbol
from lockstep.semantics.gates.evaluator.values import Lambda, Leaf, Scopes, Slot, Tag, Value
from lockstep.semantics.gates.program import Program
from lockstep.source.languages import PYTHON


class Departure(NamedTuple):
    condition: Condition
    value: Value
    node: m.Node


class BreakTarget(Struct, eq=False):
    """A loop, a `switch` or a labelled block: what `break` and `continue` leave."""

    node: m.Loop | m.Match | m.Block
    breaks: list[Departure] = []
    continues: Condition = NEVER


class Frame(Struct, eq=False):
    function: m.HostFunction | None
    """None for a closure, or the value of a constant."""
    call: m.Node | None
    scopes: Scopes
    returns: list[Departure] = []
    targets: list[BreakTarget] = []
    closures: list[Lambda] = []


class Invocation(NamedTuple):
    node: m.HostCall
    name: str
    """As written, with dots."""
    callee: Value
    receiver: Value | None
    arguments: list[Value]
    keywords: dict[str, Value]

    @property
    def operands(self) -> list[Value]:
        return self.arguments if self.receiver is None else [self.receiver, *self.arguments]

    @property
    def passed(self) -> tuple[Value, ...]:
        return *self.arguments, *self.keywords.values()


class State(Algebra):
    loops_run = False
    """Whether every loop, and every closure that is passed on, runs at least once."""
    counts_loops = False
    """Whether a short loop between known bounds runs round by round."""

    def __init__(self, program: Program) -> None:
        super().__init__()
        self.program = program
        self.build = program.build
        self.path: Condition = ALWAYS
        self.frames = [Frame(None, None, [{}])]
        self.raised: list[Departure] = []
        self.stored: dict[tuple[Leaf, str], Value] = {}
        """The fields that have been written."""
        self.globals: dict[m.Constant, Value] = {}
        self.expanded: set[tuple[m.Node, m.Macro]] = set()
        self.active: list[object] = []
        """The macros and constants being worked out, none of which may refer to itself."""
        self.settings: dict[str, str] = {}
        """The flags and environment variables read, with what is known of each, in words."""
        self.node: m.Node | None = None
        """The operator, call or pattern being applied."""
        self.source: m.Source | None = None
        self.impure_calls = 0
        self.abandoned: set[m.HostFunction] = set()
        """The helpers that were too complex once."""

    def value(self, node: m.Node) -> Value:
        raise NotImplementedError

    def intercept(self, call: Invocation) -> Value | None:
        """A hook for every call that is no built-in one. A value stands for the call's result."""
        return None

    def intercept_early(self, call: m.HostCall, name: str) -> Value | None:
        """As `intercept`, for every call, before anything about it has been evaluated."""
        return None

    def parameter(self, name: str) -> Value:
        """Of the function under study."""
        return self.unknown(name, "free", name=name)

    def may_follow(self, name: str) -> bool:
        """Whether to look for the definition of a called function at all."""
        return True

    def must_follow(self, function: m.HostFunction) -> bool | None:
        """Whether to run a called function. None leaves it to its size."""
        return None

    def on_return(self, call: Invocation, value: Value) -> Value:
        """A hook for what a followed function gave back."""
        return value

    def on_store(self, field: str, value: Value) -> None:
        """A value is put in a field."""

    def on_lost(self, node: m.Unread) -> None:
        """Code that could not be read is reached."""

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    @property
    def running(self) -> tuple[m.HostFunction, ...]:
        """Outermost first."""
        return tuple([frame.function for frame in self.frames if frame.function])

    @property
    def owner(self) -> str:
        return next((f.function.owner for f in reversed(self.frames) if f.function), "")

    def opaque(self, node: m.Node) -> Value:
        return self.unknown(node.at.brief(), "opaque")

    def is_enumerator(self, tag: Tag) -> bool:
        scope = m.last_part(tag.path.rpartition(".")[0])
        if scope[:1].isupper() and not tag.name.isupper() and not tag.name.islower():
            return self.source is not None and self.source.language is not PYTHON
        return bool(self.source and self.program.enum_of(tag.path, self.source))

    def test(self, node: m.Node) -> Condition:
        return self.truth(self.value(node))

    def narrow(self, value: Value) -> Value:
        """Without the alternatives that cannot be the case here."""
        if len(value) > 1:
            value = {leaf: g for leaf, g in value.items() if self.logic.both(g, self.path)}
        return dict.fromkeys(value, ALWAYS) if len(value) == 1 else value

    def slot(self, name: str) -> Slot | None:
        return next((scope[name] for scope in reversed(self.frame.scopes) if name in scope), None)

    def declare(self, name: str, value: Value) -> None:
        self.frame.scopes[-1][name] = Slot(value, self.path)

    def is_entered(self, loop: m.Loop) -> bool:
        """Whether its body is taken to run at least once."""
        return self.loops_run

    def overwrite(self, slot: Slot, value: Value) -> None:
        is_certain = self.path == slot.made_under
        slot.value = value if is_certain else self.select(self.path, value, slot.value)

    def stop(self, node: m.Node) -> Value:
        """Raise, panic or abort."""
        self.raised.append(Departure(self.path, {}, node))
        self.path = NEVER
        return {}

    def require(self, condition: Condition, node: m.Node) -> None:
        if failing := self.logic.without(self.path, condition):
            self.raised.append(Departure(failing, {}, node))
        self.path = self.logic.both(self.path, condition)

    def presume_success(self, since: int) -> None:
        """A call that does real work returns if it can: what it hides decides nothing."""

        def is_hidden(symbol: Symbol) -> bool:
            is_input = symbol.is_variable or (symbol.kind == "free" and symbol.text)
            return symbol.serial > since and not is_input

        if self.serial > since:
            self.path = self.logic.forget(self.path, is_hidden)

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Python has no block scope."""
        frame, outer = self.frame, self.frame.scopes
        if not self.source or self.source.language.binds_by != "assignment":
            frame.scopes = [*outer, {}]
        try:
            yield
        finally:
            frame.scopes = outer

    @contextmanager
    def working_out(self, macro_or_constant: object) -> Iterator[None]:
        self.active.append(macro_or_constant)
        try:
            yield
        finally:
            self.active.pop()

    @contextmanager
    def entering(self, frame: Frame) -> Iterator[Frame]:
        self.frames.append(frame)
        try:
            yield frame
        finally:
            self.frames.pop()
