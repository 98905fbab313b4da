"""Which code the compiler emits: what kernels call, less the branches that constants rule out."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from lockstep.targets.constants import Constants
from lockstep.targets.directives import NAME
from lockstep.targets.functions import Function, Functions
from lockstep.targets.translation import Translation

_CALL = re.compile(r"\b([A-Za-z_]\w*+)\s*+[(<]")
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


class Standing(NamedTuple):
    level: Level = Level.LIVE
    why: str = ""


_UNCALLED = Standing(Level.DORMANT, "no kernel is seen to call it")
_UNRESOLVED = Standing(Level.DORMANT, "whether it is called depends on types")
_DEPENDENT = Standing(Level.DORMANT, "it is in a branch that the compiler may discard")


class Reach:
    def __init__(
        self, translation: Translation, functions: Functions, constants: Constants
    ) -> None:
        self._translation, self._text = translation, translation.skeleton
        self._functions, self._constants = functions, constants
        self._branches: dict[int, list[tuple[int, int, Standing]]] = {}
        self._calls: dict[int, list[tuple[Function, Standing]]] = {}

    def of(self, function: Function, offset: int) -> Standing:
        own = self._root(function)
        return max(
            own if not own.level else self._reached.get(function.name_at, own),
            self.within(function, offset),
        )

    def within(self, function: Function, offset: int) -> Standing:
        """Given that the function is compiled."""
        if function.name_at not in self._branches:
            self._branches[function.name_at] = list(self._ruled_out(function))
        branches = self._branches[function.name_at]
        self._translation.spend(len(branches) // 4)
        around = [standing for start, end, standing in branches if start <= offset < end]
        return max([self._doubt(offset), *around])

    def surely_called(self, kernel: Function) -> list[Function]:
        """With the kernel itself."""
        found, pending = {kernel.name_at: kernel}, [kernel]
        while pending:
            for callee, standing in self._callees(pending.pop()):
                self._translation.spend(1)
                if not standing.level and callee.name_at not in found:
                    found[callee.name_at] = callee
                    pending.append(callee)
        return list(found.values())

    @cached_property
    def _reached(self) -> dict[int, Standing]:
        best = {function.name_at: self._root(function) for function in self._functions.all}
        pending = [f for f in self._functions.all if best[f.name_at].level < Level.DORMANT]
        while pending:
            caller = pending.pop()
            for callee, call in self._callees(caller):
                standing = max(best[caller.name_at], call)
                known = best[callee.name_at]
                if standing.level < known.level or (
                    known is _UNCALLED and standing.level == known.level
                ):
                    best[callee.name_at] = standing
                    pending.append(callee)
        return best

    def _root(self, function: Function) -> Standing:
        if function.is_kernel:
            if function.templates and not self._is_named_again(function):
                return Standing(Level.DORMANT, "it is a template that this source does not use")
            return self._doubt(function.name_at)
        is_exported = not (
            _INLINE.search(function.specifiers) or function.templates or function.owner
        )
        if is_exported and "__device__" in function.specifiers and not function.is_local:
            return Standing(Level.LIKELY, "no kernel here calls it, but another source can")
        return _UNCALLED

    def _is_named_again(self, function: Function) -> bool:
        self._translation.spend(len(self._text) // 2000)
        return bool(re.compile(rf"{function.name}\s*+[<(,)]").search(self._text, function.body[1]))

    def _doubt(self, offset: int) -> Standing:
        doubt = self._translation.doubt(offset, offset + 1)
        return Standing(Level.LIKELY, f"`{doubt}` cannot be decided") if doubt else Standing()

    @cached_property
    def _by_name(self) -> dict[str, list[Function]]:
        named = defaultdict(list)
        for function in self._functions.all:
            named[function.name].append(function)
        return dict(named)

    def _callees(self, caller: Function) -> list[tuple[Function, Standing]]:
        if caller.name_at not in self._calls:
            self._calls[caller.name_at] = list(self._find_callees(caller))
        return self._calls[caller.name_at]

    def _find_callees(self, caller: Function) -> Iterator[tuple[Function, Standing]]:
        best: dict[str, Standing] = {}
        for call in _CALL.finditer(self._text, *caller.body):
            if call[1] in self._by_name and best.get(call[1], _UNCALLED).level:
                standing = self.within(caller, call.start())
                best[call[1]] = min(standing, best.get(call[1], standing))
        for name, standing in best.items():
            candidates = self._by_name[name]
            self._translation.spend(len(candidates))
            if any(candidate.owner for candidate in candidates):
                named = {
                    None,
                    caller.owner,
                    *NAME.findall(self._text, caller.name_at, caller.body[1]),
                }
                self._translation.spend(len(named))
                fitting = [candidate for candidate in candidates if candidate.owner in named]
            else:
                fitting = candidates
            for candidate in candidates:
                is_the_one = len(fitting) == 1 and candidate is fitting[0]
                yield candidate, standing if is_the_one else max(standing, _UNRESOLVED)

    def _ruled_out(self, function: Function) -> Iterator[tuple[int, int, Standing]]:
        text, closer = self._text, self._translation.closer
        for found in _BY_TARGET.finditer(text, *function.body):
            yield found.end(), closer(found.end() - 1), _DEPENDENT
        parameters = set(NAME.findall(function.templates))
        for found in _IF.finditer(text, *function.body):
            if not (found[1] or parameters or _CONSTANT_LOOKING.match(text, found.end())):
                continue
            end = closer(found.end() - 1)
            condition = text[found.end() : end]
            value = self._constants.value(condition, found.start())
            if value is None and not found[1] and parameters.isdisjoint(NAME.findall(condition)):
                continue
            middle = self._statement_end(end + 1)
            arms = [(end, middle, not value)]
            if otherwise := _ELSE.match(text, middle):
                arms.append((middle, self._statement_end(otherwise.end(), chain=True), bool(value)))
            for start, stop, is_dead in arms:
                if value is None or is_dead:
                    yield start, stop, _DEPENDENT if value is None else Standing(Level.DEAD)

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
