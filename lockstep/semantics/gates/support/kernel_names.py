"""Kernels that are fetched by a name put together at run time, as Metal's are."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from lockstep.core.facts import Facts
from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator.logic import ALWAYS, NEVER, Condition, Symbol
from lockstep.semantics.gates.evaluator.state import Departure, Invocation
from lockstep.semantics.gates.evaluator.values import Compound, Leaf, Value, just
from lockstep.semantics.gates.program import Program
from lockstep.semantics.gates.support.following import Follower
from lockstep.semantics.gates.support.inputs import Domain
from lockstep.source import lexer
from lockstep.source.languages import C

_FETCHES = re.compile(r"\bnewFunction(?:WithName)?\b")
_PRINTS = {"snprintf": 2, "sprintf": 1}
"""The position of the format among the arguments."""
_CONVERSION = re.compile(r"%[-+ #0-9.lhz]*[a-zA-Z]")
_HOST_NAME = re.compile(r'\bhost_name\s*\(\s*(?:"([^"]*)"\s*)?(\)?)')
_KERNEL = re.compile(r"\bkernel\]{0,2}\s+void\s+(\w+)\s*(##)?")
_TEXT = "text"


class ShaderKernels(NamedTuple):
    names: tuple[str, ...]
    """Sorted."""
    prefixes: tuple[str, ...]
    """How the names start that a macro completes. Any name that starts so may exist."""


def kernel_names(facts: Facts) -> ShaderKernels:
    names, prefixes = set[str](), set[str]()
    for path in facts.glob("**/*.metal"):
        code = lexer.layers(facts.text(path), C)[0]
        for name, is_closed in _HOST_NAME.findall(code):
            (names if is_closed else prefixes).add(name)
        for name, is_pasted in _KERNEL.findall(code):
            (prefixes if is_pasted else names).add(name)
    return ShaderKernels(tuple(sorted(names)), tuple(sorted(prefixes)))


class KernelFollower(Follower):
    def __init__(self, program: Program, domains: dict[str, Domain]) -> None:
        super().__init__(program, domains)
        self.fetches: dict[m.Node, Value] = {}
        """The calls that fetch a kernel that may not exist, with its name."""
        self._missing: dict[int, Condition] = {}
        """By depth, when the function that is running asks for a kernel that does not exist."""

    def intercept(self, call: Invocation) -> Value | None:
        name, arguments = m.last_part(call.name), call.arguments
        if name in _PRINTS and len(arguments) > _PRINTS[name]:
            return self._print(call.node.arguments[0], arguments[_PRINTS[name] :])
        if name == "stringWithUTF8String" and arguments:
            return arguments[0]
        if name == "stringWithFormat" and arguments:
            return _formatted(self, arguments)
        text = next((value for value in arguments if any(map(_is_text, value))), None)
        if text and self.is_dispatch:
            bodies = (function.at.code for function in self._definitions(call))
            if any(map(_FETCHES.search, (name, *bodies))):
                return self._fetch(call, text)
        return super().intercept(call)

    def arithmetic(self, spelled: str, *operands: Leaf) -> Value:
        is_plain = all(isinstance(operand, str) for operand in operands)
        if spelled == "+" and any(map(_is_text, operands)) and not is_plain:
            return just(Compound(list(map(just, operands)), type=_TEXT))
        return super().arithmetic(spelled, *operands)

    def matters(self, leaf: Leaf) -> bool:
        return not _is_text(leaf) and super().matters(leaf)

    def leave(self) -> Condition:
        return self._missing.pop(len(self.frames) + 1, NEVER)

    def _print(self, buffer: m.Node, arguments: list[Value]) -> Value:
        name = next((node.path for node in buffer.find(m.Name)), "")
        if slot := self.slot(name):
            is_whole = isinstance(buffer, m.Name)
            unknown = self.unknown(name, "opaque")
            self.overwrite(slot, _formatted(self, arguments) if is_whole else unknown)
        return self.unknown("a length", "opaque")

    def _fetch(self, call: Invocation, text: Value) -> Value:
        kernels = self.program.files.facts.cached(kernel_names)
        if not kernels.names:
            self.unfollowed.setdefault("no .metal file defines a kernel", call.node.at)
        elif missing := self.logic.any(when for when, _ in self.missing(kernels, "", [text])):
            # A test such as `if (!cached)` does not help: the first call has to fetch it.
            reached = self.logic.forget(self.logic.both(self.survived, self.path), self.is_spent)
            missing, depth = self.logic.both(reached, missing), len(self.frames)
            self._missing[depth] = self.logic.either(self._missing.get(depth, NEVER), missing)
            self._note_home(call.node)
            self.raised.append(Departure(missing, {}, call.node))
            self.fetches[call.node] = text
        return self.opaque(call.node)

    def missing(
        self, kernels: ShaderKernels, start: str, parts: list[Value], when: Condition = ALWAYS
    ) -> Iterator[tuple[Condition, str]]:
        """The starts of a name that no kernel has, each with its condition."""
        self.spend()
        if start.startswith(kernels.prefixes):
            return
        following = kernels.names[bisect_left(kernels.names, start) :][:1] or ("\0",)
        may_exist = following[0].startswith(start) if parts else following[0] == start
        if not may_exist and not (parts and any(p.startswith(start) for p in kernels.prefixes)):
            yield when, start + "*" * bool(parts)
            return
        for leaf, guard in self._spelled(parts[0]).items() if parts else ():
            if (both := self.logic.both(when, guard)) and isinstance(leaf, Compound):
                yield from self.missing(kernels, start, [*leaf.values, *parts[1:]], both)
            elif both and isinstance(leaf, str | int):
                yield from self.missing(kernels, f"{start}{leaf:}", parts[1:], both)

    def _spelled(self, part: Value) -> Value:
        """With the entries of a table in the place of a symbol that stands for one of them."""

        def entries(leaf: Leaf) -> Value:
            if not isinstance(leaf, Symbol) or leaf not in self.columns:
                return just(int(leaf) if isinstance(leaf, bool) else leaf)
            variant, rows = self.columns[leaf]
            # In the enum's order, so that a finding's example is a common type.
            keys = [key for key in self.known_tags.values() if key in rows] or rows
            return self.merge((self.is_value(variant, key), rows[key]) for key in keys)

        return self.apply(entries, part)


def _formatted(run: Follower, arguments: list[Value]) -> Value:
    def filled(form: Leaf) -> Value:
        if not isinstance(form, str) or len(_CONVERSION.findall(form)) != len(arguments) - 1:
            return run.unknown("a text", "opaque")
        first, *between = _CONVERSION.split(form)
        pairs = zip(arguments[1:], map(just, between), strict=True)
        parts = [just(first), *(part for pair in pairs for part in pair)]
        return just(Compound([part for part in parts if part != just("")], type=_TEXT))

    return run.apply(filled, arguments[0])


def _is_text(leaf: Leaf) -> bool:
    return isinstance(leaf, str) or (isinstance(leaf, Compound) and leaf.type == _TEXT)
