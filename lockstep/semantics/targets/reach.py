"""Which code the compiler emits: what kernels call, less the branches that constants rule out."""

import re
from collections.abc import Container, Iterable, Iterator
from enum import IntEnum
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from lockstep.semantics.targets.arms import Arm, ArmReader
from lockstep.semantics.targets.calls import CallResolver, CallSite, bindings
from lockstep.semantics.targets.constants import Bindings, Constants
from lockstep.semantics.targets.deduction import Deduction
from lockstep.semantics.targets.functions import CompiledFunction, FunctionIndex
from lockstep.semantics.targets.host_code import HostCode
from lockstep.semantics.targets.translation import Translation

_MAX_INSTANCES = 8
"""Of one template. Further ones count as having unknown arguments."""
_MAX_LAUNCHERS = 4
"""Templates of host code through which a kernel's template arguments are followed."""
_MAX_USES = 64

Use = TypeVar("Use")

_USED = re.compile(r"\w++\s*+[<(,)]")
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
    call: int = -1
    """The offset of the call that leads to it."""


_Given = tuple[tuple[str, int | str], ...]
"""`Bindings`, as a key."""


UNCALLED = Reachability(Level.DORMANT, "no kernel is seen to call it")
_UNRESOLVED = Reachability(Level.DORMANT, "whether it is called depends on types")
_DEPENDENT = Reachability(Level.DORMANT, "it is in a branch that the compiler may discard")


def spread(uses: list[Use]) -> list[Use]:
    """A few from all over the list. Nested switches spell out thousands that are much alike."""
    return uses if len(uses) <= _MAX_USES else uses[:: len(uses) // _MAX_USES + 1] + uses[-1:]


class CallGraph:
    def __init__(
        self,
        translation: Translation,
        functions: FunctionIndex,
        constants: Constants,
        host: HostCode,
        is_header: bool,
    ) -> None:
        """`is_header`: a header that is listed as a source has its templates used elsewhere."""
        self._translation, self._text = translation, translation.masked_text
        self._functions, self._constants, self._is_header = functions, constants, is_header
        self.host = host
        self._calls = CallResolver(translation, functions)
        self._deduction = Deduction(translation, constants)
        self._arms = functions.memo.arms
        self._uses: dict[int, list[_Given]] = {}
        self._callers: dict[str, set[str]] = {}
        self._reached: dict[str, dict[int, dict[_Given, Reachability]]] = {}
        self._called: dict[
            tuple[int, _Given, str], list[tuple[CompiledFunction, _Given, Reachability]]
        ] = {}

    def of(self, function: CompiledFunction, offset: int, *, is_name: bool = False) -> Reachability:
        own = self.within(function, offset, is_name=is_name)
        if own.level == Level.DEAD or (function.is_kernel and not function.templates):
            return max(self._root(function), own)
        if own.level == Level.DORMANT and not function.templates:
            return own  # No call can make it any surer.
        if function.name not in self._reached:
            self._reached[function.name] = self._reach(function.name)
        instances = self._reached[function.name][function.name_at].items()
        each = (
            max(own, self.within(function, offset, given, is_name=is_name))._replace(call=own.call)
            for given, own in instances
        )
        return min(each)

    def within(
        self, function: CompiledFunction, offset: int, given: _Given = (), *, is_name: bool = False
    ) -> Reachability:
        """Whether the code at `offset` is compiled, given that the function is.

        `is_name`: the fault is a name that does not exist, which the optimizer cannot save.
        """
        if (key := function.name_at) not in self._arms:
            self._arms[key] = ArmReader(self._translation, function).arms()
        self._translation.spend(len(self._arms[key]) // 4)
        around = (arm for arm in self._arms[key] if arm.start <= offset < arm.end)
        taken = (self._taken(arm, given) for arm in around if not (is_name and arm.is_parsed))
        return max([self._undecided(offset), *taken])

    def surely_called(
        self, kernel: CompiledFunction, names: Container[str]
    ) -> Iterator[CompiledFunction]:
        """The kernel itself, and what it calls by way of functions with these names."""
        found, pending = {kernel.name_at}, [kernel]
        yield kernel
        while pending:
            for callee, _, reachability in self._callees(pending.pop(), (), names):
                self._translation.spend(1)
                if not reachability.level and callee.name_at not in found:
                    found.add(callee.name_at)
                    pending.append(callee)
                    yield callee

    def leading_to(self, names: Iterable[str]) -> set[str]:
        """These, and the names of all functions that may call one, directly or not."""
        found = set(pending := list(names))
        while pending:
            if (callee := pending.pop()) not in self._callers:
                mentions = self._translation.mentions({callee})
                around = (self._functions.around(at) for _, at in mentions)
                self._callers[callee] = {function.name for function in around if function}
                self._translation.spend(len(self._text) // 2000)
            self._translation.spend(len(self._callers[callee]))
            pending += self._callers[callee] - found
            found |= self._callers[callee]
        return found

    def instances(
        self, function: CompiledFunction, caller: CompiledFunction, outer: Bindings
    ) -> Iterator[Bindings]:
        """No template arguments, and then those of each live `function<...>` in the caller."""
        yield {}
        for at, explicit in spread(list(self._calls.spelled_out(function, *caller.body))):
            if (given := self._given_at(function, at, explicit, tuple(outer.items()))) is not None:
                yield dict(given)

    def _given_at(
        self, function: CompiledFunction, at: int, explicit: str, outer: _Given
    ) -> _Given | None:
        """None unless that use is surely compiled."""
        self._translation.spend(20)
        user = self._functions.around(at)
        if (self.within(user, at, outer) if user else self._undecided(at)).level:
            return None
        return tuple(bindings(function, explicit, at, self._constants.under(dict(outer))).items())

    def _given_later(self, function: CompiledFunction, depth: int, step: int) -> Iterator[_Given]:
        """By the rest of the source. A `step` of -1 starts at its end."""
        later = self._calls.spelled_out(function, function.body[1], len(self._text))
        for at, explicit in spread(list(later))[::step]:
            user = self._functions.around(at)
            is_open = user and user.templates and depth < _MAX_LAUNCHERS
            outer = self.uses_of(user, depth + 1) if user and is_open else [()]
            for given in outer[::step]:
                own = partial(self._given_at, function, at, explicit, given)
                if found := self._constants.under(dict(given)).recalled(
                    (at, function.name_at), own
                ):
                    yield found

    def every_use_of(self, function: CompiledFunction) -> list[_Given]:
        """No template arguments, and the distinct ones that the rest of the source gives it."""
        each = chain([()], self._given_later(function, 0, 1))
        return self.host.answer(function, "every use", lambda: list(dict.fromkeys(each)))

    def uses_of(self, function: CompiledFunction, depth: int = 0) -> list[_Given]:
        """The first few of `every_use_of`, and the last, which is often the largest."""
        if not function.templates:
            return [()]
        if function.name_at not in self._uses:
            self._uses[function.name_at] = [()]  # In case it uses itself.
            few = partial(self._few_uses, function, depth)
            self._uses[function.name_at] = self.host.answer(function, "few uses", few)
        return self._uses[function.name_at]

    def _few_uses(self, function: CompiledFunction, depth: int) -> list[_Given]:
        found: dict[_Given, None] = {(): None}
        for given in self._given_later(function, depth, 1):
            found[given] = None
            if len(found) == _MAX_INSTANCES - 1:
                others = (g for g in self._given_later(function, depth, -1) if g not in found)
                return [*found, *islice(others, 1)]
        return list(found)

    def _reach(self, name: str) -> dict[int, dict[_Given, Reachability]]:
        """Only calls that may lead to the name are worked out, as most do not."""
        best: dict[int, dict[_Given, Reachability]] = {}
        pending: list[tuple[CompiledFunction, _Given]] = []
        names = self.leading_to([name])
        leading = (function for caller in names for function in self._functions.named[caller])
        for function in sorted(leading, key=lambda function: function.name_at):
            self._translation.spend(4)
            root, own = self._root(function), self.uses_of(function) if function.is_kernel else [()]
            best[function.name_at] = dict.fromkeys(own, root)
            pending += ((function, given) for given in own if root.level < Level.DORMANT)
        while pending:
            caller, outer = pending.pop()
            for callee, bound, call in self._callees(caller, outer, names):
                reachability, known = max(best[caller.name_at][outer], call), best[callee.name_at]
                given = bound if bound in known or len(known) < _MAX_INSTANCES else ()
                earlier = known.get(given, UNCALLED)
                if reachability.level < earlier.level + (earlier is UNCALLED):
                    known[given] = reachability._replace(call=call.call)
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
            if self._translation.is_relocatable:
                return self._undecided(function.name_at)
            return Reachability(Level.LIKELY, "no kernel here calls it, but another source can")
        return UNCALLED

    def _is_named_again(self, function: CompiledFunction) -> bool:
        self._translation.spend(len(self._text) // 2000)
        later = (
            at for _, at in self._translation.mentions({function.name}) if at > function.body[1]
        )
        return any(_USED.match(self._text, at) for at in later)

    def _undecided(self, offset: int) -> Reachability:
        undecided = self._translation.undecided(offset, offset + 1)
        return (
            Reachability(Level.LIKELY, f"`{undecided}` cannot be decided")
            if undecided
            else Reachability()
        )

    def _callees(
        self, caller: CompiledFunction, given: _Given, names: Container[str]
    ) -> Iterator[tuple[CompiledFunction, _Given, Reachability]]:
        for name, calls in reversed(self._calls.made_by(caller).items()):
            self._translation.spend(1)
            if name not in names:
                continue
            if (key := (caller.name_at, given, name)) not in self._called:
                found = reversed(list(self._find_callees(caller, given, calls)))
                first = {(f.name_at, bound, how.level): (f, bound, how) for f, bound, how in found}
                self._called[key] = list(first.values())
            yield from self._called[key]

    def _find_callees(
        self, caller: CompiledFunction, given: _Given, calls: list[CallSite]
    ) -> Iterator[tuple[CompiledFunction, _Given, Reachability]]:
        constants = self._constants.under(dict(given))
        for call in calls:
            reachability = self.within(caller, call.at, given)
            self._translation.spend(4 * len(call.candidates))
            callee = None
            if reachability.level < Level.DORMANT:
                callee = self._calls.meant(call, constants)
                if not callee and call.fitting and not call.explicit:
                    callee = self._deduction.overload(call.fitting, call.at, caller, constants)
            if callee:
                bound = bindings(callee, call.explicit, call.at, constants)
                if not call.explicit:
                    bound = self._deduction.bindings(callee, call.at, caller, constants)
                yield callee, tuple(bound.items()), reachability._replace(call=call.at)
            else:
                yield from ((f, (), max(reachability, _UNRESOLVED)) for f in call.candidates)

    def _taken(self, arm: Arm, given: _Given) -> Reachability:
        if (value := self._constants.under(dict(given)).value(arm.condition, arm.at)) is None:
            return _DEPENDENT if arm.may_discard else Reachability()
        return Reachability() if bool(value) == arm.wants else Reachability(Level.DEAD)
