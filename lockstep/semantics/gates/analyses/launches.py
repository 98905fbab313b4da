"""One run that watches for the launches of one kernel."""

from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates import vocabulary
from lockstep.semantics.gates.evaluator.functions import candidates, run_passed_closures
from lockstep.semantics.gates.evaluator.logic import (
    ALWAYS,
    NEVER,
    Condition,
    Symbol,
    TooComplexError,
)
from lockstep.semantics.gates.evaluator.machine import Evaluator
from lockstep.semantics.gates.evaluator.patterns import assign
from lockstep.semantics.gates.evaluator.state import Invocation
from lockstep.semantics.gates.evaluator.values import Compound, Leaf, Tag, Value, name_of
from lockstep.semantics.gates.places import mentions, word_pattern
from lockstep.semantics.gates.program import Program
from lockstep.source.lexer import names_in

_FETCHED = "(fetched)"


class KernelHandles:
    """A kernel's name, and the other ways by which host code gets hold of it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.word = word_pattern([name])
        self.fields: dict[str, None] = {}
        """The fields in which its handle is kept."""
        self.providers: dict[m.HostFunction, None] = {}
        """The functions that return its name or its handle."""
        self.exported: set[m.HostFunction] = set()
        """The providers that nothing calls. What they fetch is as good as launched."""


class SeenLaunch(NamedTuple):
    calls: tuple[m.Span, ...]
    """One in each function of the chain. Fewer, if the last was not followed."""
    condition: Condition
    is_chosen: bool
    """Whether the call launches other kernels at other times."""


class LaunchWatch(Evaluator):
    """Runs the first function of a chain, in which each calls the next and the last launches."""

    def __init__(
        self,
        program: Program,
        kernel: KernelHandles,
        chain: tuple[m.HostFunction, ...],
        *,
        helpers: Collection[str] | None,
    ) -> None:
        """Only the `helpers` named are followed, or all for None. The others stay opaque."""
        super().__init__(program)
        self.kernel, self.chain, self.helpers = kernel, chain, helpers
        self.launches: list[SeenLaunch] = []
        self.lost: list[m.Span] = []
        self.is_conclusive = True

    def watch(self) -> None:
        for end in self.run(self.chain[0]):
            gives = self.logic.both(end.condition, self._is_kernel(end.value))
            if len(self.chain) == 1 and self._can_hold(gives):
                self.kernel.providers[self.chain[0]] = None
        if any(self.logic.verdict(launch.condition) != "no" for launch in self.launches):
            self.is_conclusive = False

    def may_follow(self, name: str) -> bool:
        needed = (*self.chain, *self.kernel.providers)
        if self.helpers is None or name in self.helpers or any(f.name == name for f in needed):
            return True
        return bool(self.helpers) and (
            not self._is_on_chain() or vocabulary.sounds_like_guard(name)
        )

    def _can_hold(self, condition: Condition) -> bool:
        verdict = self.logic.verdict(condition)
        if verdict == "unknown" and self.helpers is not None:
            self.is_conclusive = False
            return False
        return verdict != "no"

    def must_follow(self, function: m.HostFunction) -> bool | None:
        return (function is self._next() or function in self.kernel.providers) or None

    def on_store(self, field: str, value: Value) -> None:
        holds = self.logic.both(self.path, self._is_kernel(value))
        if field.isidentifier() and self._can_hold(holds):
            self.kernel.fields[field] = None

    def on_lost(self, node: m.Unread) -> None:
        following = self._next()
        sought = word_pattern([following.name]) if following else self.kernel.word
        is_dropped = not node.parts and self._is_on_chain() and mentions(node.at, sought)
        self.lost += [node.at] if is_dropped else []

    def intercept(self, call: Invocation) -> Value | None:
        if vocabulary.only_logs(call.node):
            return None
        passed = self.logic.any(map(self._is_kernel, call.passed))
        if passed and vocabulary.looks_up(call.name) and self._is_fetch(call):
            return self._fetch(call, passed)
        if following := self._next():
            self._watch_wrapper(call, following)
            return None
        launches = self.logic.either(
            NEVER if vocabulary.only_asks(call.name) else passed, self._runs(call)
        )
        if not self.logic.both(self.path, launches):
            # A builder's methods hand the kernel on.
            return call.receiver if _FETCHED in map(name_of, call.receiver or ()) else None
        self._record(call, launches)
        run_passed_closures(self, call)
        return self.opaque(call.node)

    def _runs(self, call: Invocation) -> Condition:
        """When what is called is the kernel, or a method that starts it."""
        callee, starts = name_of(next(iter(call.callee))), vocabulary.starts_work(call.name)
        if callee == _FETCHED or callee in self.kernel.fields:
            return ALWAYS
        if callee == self.kernel.name:
            return int(not self._calls_wrapper(call))
        if starts and call.node.kind == "macro":
            return int(mentions(call.node.at, self.kernel.word))
        return self._is_kernel(call.receiver) if call.receiver and starts else NEVER

    def _next(self) -> m.HostFunction | None:
        return next(iter(self.chain[len(self.running) :]), None) if self._is_on_chain() else None

    def _is_on_chain(self) -> bool:
        return self.running == self.chain[: len(self.running)]

    def _record(self, call: Invocation, when: Condition) -> None:
        if self._is_on_chain():
            outer = [frame.call.at for frame in self.frames if frame.function and frame.call]
            condition = self.logic.both(self.path, when)
            self.launches.append(
                SeenLaunch((*outer, call.node.at), condition, condition != self.path)
            )

    def _watch_wrapper(self, call: Invocation, wrapper: m.HostFunction) -> None:
        """A wrapper may be passed on, or be called from another language."""
        passed = (
            self.where(value, lambda leaf: int(isinstance(leaf, Tag) and leaf.name == wrapper.name))
            for value in call.passed
        )
        when = NEVER if vocabulary.only_asks(call.name) else self.logic.any(passed)
        is_named = m.last_part(call.name) == wrapper.name
        if is_named and vocabulary.is_distinctive(wrapper.name) and not candidates(self, call):
            when = ALWAYS
        if when:
            self._record(call, when)

    def _calls_wrapper(self, call: Invocation) -> bool:
        """A host function with the kernel's name is a wrapper if the launch is inside it."""
        if m.last_part(call.name) != self.kernel.name or call.node.kind == "launch":
            return False
        wrappers = (function for function in candidates(self, call) if function not in self.running)
        calls = (node for function in wrappers for node in function.code.find(m.HostCall))
        return any(not vocabulary.only_logs(c) and mentions(c.at, self.kernel.word) for c in calls)

    def _is_fetch(self, call: Invocation) -> bool:
        """The name comes last, and the result is kept."""
        if not call.arguments or not self._is_kernel(call.arguments[-1]):
            return False
        function = self.running[-1]
        if function in self.kernel.exported:
            return False
        return bool(_outputs(call)) or call.node not in m.statements(function.code)

    def _fetch(self, call: Invocation, when: Condition) -> Value:
        text = call.node.at.brief()
        value = self.select(
            when, self.unknown(text, "free", name=_FETCHED), self.unknown(text, "free")
        )
        for output in _outputs(call):
            assign(self, output, value)
        return value

    def _is_kernel(self, value: Value) -> Condition:
        return self.where(value, self._is_kernel_leaf)

    def _is_kernel_leaf(self, leaf: Leaf) -> Condition:
        if isinstance(leaf, Compound):
            return self._is_kernel(leaf.values[0]) if leaf.type == "Some" else NEVER
        name = name_of(leaf)
        if name == _FETCHED or (name in self.kernel.fields and not isinstance(leaf, str)):
            return ALWAYS
        is_namesake = (
            isinstance(leaf, Symbol) and leaf.kind != "opaque" and leaf.text.endswith(name)
        )
        return int(name == self.kernel.name and not is_namesake)


def watch_chain(
    program: Program, kernel: KernelHandles, chain: tuple[m.HostFunction, ...], *, is_thorough: bool
) -> LaunchWatch:
    """A first run follows no helper: it reads far less, and what it rules out stays ruled out."""
    first = LaunchWatch(program, kernel, chain, helpers=())
    first.watch()
    if first.is_conclusive:
        return first
    hanging = (s for launch in first.launches for s in first.logic.symbols(launch.condition))
    helpers = {n for symbol in hanging if symbol.kind == "opaque" for n in names_in(symbol.text)}
    for chosen in (None, {"", *helpers})[not is_thorough :]:
        with suppress(TooComplexError):
            watch = LaunchWatch(program, kernel, chain, helpers=chosen)
            watch.watch()
            return watch
    return first


def _outputs(call: Invocation) -> list[m.Node]:
    return [
        a.operands[0] for a in call.node.arguments if isinstance(a, m.Op) and a.operator == "&mut"
    ]
