"""Which code the compiler emits: what kernels call, less the branches that constants rule out."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from lockstep.semantics.targets.calls import CallResolver, bindings
from lockstep.semantics.targets.chunks import NAME
from lockstep.semantics.targets.constants import Bindings, Constants
from lockstep.semantics.targets.functions import CompiledFunction, FunctionIndex
from lockstep.semantics.targets.translation import Translation

_MAX_INSTANCES = 8
"""Of one template. Further ones count as having unknown arguments."""

_IF = re.compile(r"if(?<!\wif)\s*+(constexpr\s*+)?\(")
_BY_TARGET = re.compile(r"NV_(?:IF|IF_ELSE|DISPATCH)_TARGET\s*+\(")
_STATEMENT = re.compile(r"[({;]")
_ELSE = re.compile(r"\s*+else\b")
_CONSTANT_LOOKING = re.compile(r"[\s!(]*+(?:\d|true\b|false\b|k[A-Z]|[A-Z_]{4})")
_INLINE = re.compile(r"\b(?:inline|__inline__|__forceinline__|constexpr|static)\b")


class Level(IntEnum):
    LIVE = 0
    LIKELY = 1
    DORMANT = 2
    """Nothing shows that it is compiled."""
    DEAD = 3


class Reachability(NamedTuple):
    level: Level = Level.LIVE
    why: str = ""


_Given = tuple[tuple[str, int], ...]
"""`Bindings`, as a key."""

_UNCALLED = Reachability(Level.DORMANT, "no kernel is seen to call it")
_UNRESOLVED = Reachability(Level.DORMANT, "whether it is called depends on types")
_DEPENDENT = Reachability(Level.DORMANT, "it is in a branch that the compiler may discard")


class CallGraph:
    def __init__(
        self,
        translation: Translation,
        functions: FunctionIndex,
        constants: Constants,
        is_header: bool,
    ) -> None:
        """`is_header`: a header that is listed as a source has its templates used elsewhere."""
        self._translation, self._text = translation, translation.masked_text
        self._functions, self._constants, self._is_header = functions, constants, is_header
        self._calls = CallResolver(translation, functions)
        self._branches: dict[tuple[int, _Given], list[tuple[int, int, Reachability]]] = {}
        self._called: dict[
            tuple[int, _Given], list[tuple[CompiledFunction, _Given, Reachability]]
        ] = {}

    def of(self, function: CompiledFunction, offset: int) -> Reachability:
        if function.is_kernel and not function.templates:
            return max(self._root(function), self.within(function, offset))
        instances = self._reached[function.name_at].items()
        return min(max(own, self.within(function, offset, given)) for given, own in instances)

    def within(self, function: CompiledFunction, offset: int, given: _Given = ()) -> Reachability:
        """Whether the code at `offset` is compiled, given that the function is."""
        key = function.name_at, given
        if key not in self._branches:
            self._branches[key] = list(self._ruled_out(function, dict(given)))
        self._translation.spend(len(self._branches[key]) // 4)
        around = [
            reachability
            for start, end, reachability in self._branches[key]
            if start <= offset < end
        ]
        return max([self._undecided(offset), *around])

    def surely_called(self, kernel: CompiledFunction) -> list[CompiledFunction]:
        """With the kernel itself."""
        found, pending = {kernel.name_at: kernel}, [kernel]
        while pending:
            for callee, _, reachability in self._callees(pending.pop(), ()):
                self._translation.spend(1)
                if not reachability.level and callee.name_at not in found:
                    found[callee.name_at] = callee
                    pending.append(callee)
        return list(found.values())

    def instances(
        self, function: CompiledFunction, span: tuple[int, int], outer: Bindings
    ) -> Iterator[Bindings]:
        """No template arguments, and then those of each live `function<...>` in the span."""
        yield {}
        for at, explicit in self._calls.spelled_out(function, *span):
            self._translation.spend(20)
            user = self._functions.around(at)
            if not (
                self.within(user, at, tuple(outer.items())) if user else self._undecided(at)
            ).level:
                yield bindings(function, explicit, at, self._constants.under(outer))

    @cached_property
    def _reached(self) -> dict[int, dict[_Given, Reachability]]:
        best: dict[int, dict[_Given, Reachability]] = {}
        pending: list[tuple[CompiledFunction, _Given]] = []
        for function in self._functions.all:
            root, after = self._root(function), (function.body[1], len(self._text))
            found = self.instances(function, after, {}) if function.is_kernel else [{}]
            own = list(dict.fromkeys(tuple(given.items()) for given in found))[:_MAX_INSTANCES]
            best[function.name_at] = dict.fromkeys(own, root)
            pending += ((function, given) for given in own if root.level < Level.DORMANT)
        while pending:
            caller, outer = pending.pop()
            for callee, bound, call in self._callees(caller, outer):
                reachability, known = max(best[caller.name_at][outer], call), best[callee.name_at]
                given = bound if bound in known or len(known) < _MAX_INSTANCES else ()
                earlier = known.get(given, _UNCALLED)
                if reachability.level < earlier.level + (earlier is _UNCALLED):
                    known[given] = reachability
                    pending.append((callee, given))
        return best

    def _root(self, function: CompiledFunction) -> Reachability:
        if function.is_kernel:
            if function.templates and not self._is_named_again(function):
                if self._is_header:
                    return Reachability(
                        Level.LIKELY, "it is a template that another source has to use"
                    )
                return Reachability(Level.DORMANT, "it is a template that this source does not use")
            return self._undecided(function.name_at)
        is_exported = not (
            _INLINE.search(function.specifiers) or function.templates or function.owner
        )
        if is_exported and "__device__" in function.specifiers and not function.is_local:
            return Reachability(Level.LIKELY, "no kernel here calls it, but another source can")
        return _UNCALLED

    def _is_named_again(self, function: CompiledFunction) -> bool:
        self._translation.spend(len(self._text) // 2000)
        return bool(re.compile(rf"{function.name}\s*+[<(,)]").search(self._text, function.body[1]))

    def _undecided(self, offset: int) -> Reachability:
        undecided = self._translation.undecided(offset, offset + 1)
        return (
            Reachability(Level.LIKELY, f"`{undecided}` cannot be decided")
            if undecided
            else Reachability()
        )

    def _callees(
        self, caller: CompiledFunction, given: _Given
    ) -> list[tuple[CompiledFunction, _Given, Reachability]]:
        key = caller.name_at, given
        if key not in self._called:
            self._called[key] = list(dict.fromkeys(self._find_callees(caller, given)))
        return self._called[key]

    def _find_callees(
        self, caller: CompiledFunction, given: _Given
    ) -> Iterator[tuple[CompiledFunction, _Given, Reachability]]:
        constants = self._constants.under(dict(given))
        for call in self._calls.made_by(caller):
            reachability = self.within(caller, call.at, given)
            self._translation.spend(4 * len(call.candidates))
            if reachability.level < Level.DORMANT and (
                callee := self._calls.meant(call, constants)
            ):
                bound = bindings(callee, call.explicit, call.at, constants)
                yield callee, tuple(bound.items()), reachability
            else:
                yield from ((f, (), max(reachability, _UNRESOLVED)) for f in call.candidates)

    def _ruled_out(
        self, function: CompiledFunction, given: Bindings
    ) -> Iterator[tuple[int, int, Reachability]]:
        text, closer = self._text, self._translation.closer
        for found in _BY_TARGET.finditer(text, *function.body):
            yield found.end(), closer(found.end() - 1), _DEPENDENT
        parameters = function.templates
        for found in _IF.finditer(text, *function.body):
            if not (found[1] or parameters or _CONSTANT_LOOKING.match(text, found.end())):
                continue
            end = closer(found.end() - 1)
            condition = text[found.end() : end]
            value = self._constants.under(given).value(condition, found.start())
            if value is None and not found[1] and parameters.isdisjoint(NAME.findall(condition)):
                continue
            middle = self._statement_end(end + 1)
            arms = [(end, middle, not value)]
            if otherwise := _ELSE.match(text, middle):
                arms.append((middle, self._statement_end(otherwise.end(), chain=True), bool(value)))
            for start, stop, is_dead in arms:
                if value is None or is_dead:
                    yield start, stop, _DEPENDENT if value is None else Reachability(Level.DEAD)

    def _statement_end(self, position: int, *, chain: bool = False) -> int:
        """With `chain`, through every `else` that follows."""
        while found := _STATEMENT.search(self._text, position):
            self._translation.spend(1)
            position = (
                found.end() if found[0] == ";" else self._translation.closer(found.start()) + 1
            )
            if found[0] != "(" and not (chain and _ELSE.match(self._text, position)):
                return position
        return len(self._text)
