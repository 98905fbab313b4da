"""The static shared memory that a kernel surely has."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cached_property

from lockstep.semantics.targets.chunks import NAME
from lockstep.semantics.targets.constants import Bindings, Constants
from lockstep.semantics.targets.functions import CompiledFunction, FunctionIndex
from lockstep.semantics.targets.reach import CallGraph
from lockstep.semantics.targets.translation import Translation

Variable = tuple[str, int]
"""Its name, and the least bytes that it takes."""

_SHARED = re.compile(r"__shared__\b([^;{}]{0,2000}+);")
_LONGEST_SPECIFIERS = 80


class SharedMemory:
    def __init__(
        self,
        translation: Translation,
        functions: FunctionIndex,
        constants: Constants,
        reach: CallGraph,
    ) -> None:
        self._translation, self._text = translation, translation.masked_text
        self._functions, self._constants, self._reach = functions, constants, reach
        self._declared: dict[int | None, list[tuple[str, int, int]]] = defaultdict(list)
        """By function: the text of each declaration, and its start and end."""
        for _, at in translation.mentions({"__shared__"}):
            if found := _SHARED.match(self._text, at):
                self._note(found)
        helpers = (f.name for f in functions.all if f.name_at in self._declared and not f.is_kernel)
        self._leading = functions.named if None in self._declared else reach.leading_to(helpers)
        """The names of the functions that may use a variable which is not a kernel's own."""

    def of(self, kernel: CompiledFunction) -> list[Variable]:
        """For a template, of the largest instantiation that this source spells out."""
        if kernel.name not in self._leading and kernel.name_at not in self._declared:
            return []
        host = self._reach.host
        question = host.code_of([kernel]), self._helpers if kernel.name in self._leading else None
        return host.answer(kernel, question, lambda: max(self._instances(kernel), key=_total))

    @cached_property
    def _helpers(self) -> Hashable:
        leading = (f for f in self._functions.all if f.name in self._leading and not f.is_kernel)
        return self._reach.host.code_of(leading)

    def _instances(self, kernel: CompiledFunction) -> Iterator[list[Variable]]:
        """Of those that differ in a parameter which the sizes are seen to depend on."""
        (asked := self._constants.asked).clear()
        yield self._under(kernel, {})
        if not (telling := kernel.templates.intersection(asked)):
            return
        done: list[Bindings] = [{}]
        for given in map(dict, self._reach.every_use_of(kernel)):
            self._translation.spend(len(done))
            if all(any(given.get(n) != other.get(n) for n in telling) for other in done):
                asked.clear()
                yield self._under(kernel, given)
                telling |= kernel.templates.intersection(asked)
                done.append(given)

    def _note(self, found: re.Match[str]) -> None:
        at, function = found.start(), self._functions.around(found.start())
        before = self._text[max(0, at - _LONGEST_SPECIFIERS) : at]
        declaration = f"{before[max(map(before.rfind, ';{}')) + 1 :]} {found[1]}"
        if "extern" in declaration.split() or self._translation.undecided(at, found.end()):
            return
        self._declared[function.name_at if function else None].append(
            (declaration, at, found.end())
        )

    def _under(self, kernel: CompiledFunction, given: Bindings) -> list[Variable]:
        is_alone = kernel.name not in self._leading
        users = [kernel] if is_alone else list(self._reach.surely_called(kernel, self._leading))
        found = list(self._own(kernel, given))
        for callee in (user for user in users[1:] if user.name_at in self._declared):
            instances = self._reach.instances(callee, kernel, given)
            found += max((list(self._own(callee, own)) for own in instances), key=_total)
        local = dict(found)
        for declaration, at, _ in self._declared.get(None, ()):
            for name, size in self._constants.variables(declaration, at):
                if name not in local and any(self._mentions(name, *user.body) for user in users):
                    found.append((name, size))
        return found

    def _own(self, function: CompiledFunction, given: Bindings) -> Iterator[Variable]:
        constants = self._constants.under(given)
        for declaration, at, end in self._declared.get(function.name_at, ()):
            if self._reach.within(function, at, tuple(given.items())).level:
                continue
            for name, size in constants.variables(declaration, at):
                # The compiler drops a variable that nothing uses.
                if self._mentions(name, end - 1, function.body[1]):
                    yield name, size

    def _mentions(self, name: str, start: int, end: int) -> bool:
        self._translation.spend((end - start) // 1000 + 1)
        while (start := self._text.find(name, start + 1, end)) >= 0:
            word = NAME.match(self._text, start)
            if word and word[0] == name:
                return True
        return False


def _total(variables: list[Variable]) -> int:
    return sum(size for _, size in variables)
