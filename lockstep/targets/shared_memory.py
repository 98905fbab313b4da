"""The static shared memory that a kernel surely has."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lockstep.targets.constants import Bindings, Constants
from lockstep.targets.directives import NAME
from lockstep.targets.functions import Function, Functions
from lockstep.targets.reach import Reach
from lockstep.targets.signatures import list_items
from lockstep.targets.translation import Translation

Variable = tuple[str, int]
"""Its name, and the least bytes that it takes."""

_SHARED = re.compile(r"__shared__\b([^;{}]{0,2000}+);")
_TEMPLATE = re.compile(r"\btemplate\s*+<([^<>]*+)>")
_HEAD_REACH = 80


class SharedMemory:
    def __init__(
        self, translation: Translation, functions: Functions, constants: Constants, reach: Reach
    ) -> None:
        self._translation, self._text = translation, translation.skeleton
        self._functions, self._constants, self._reach = functions, constants, reach
        self._declared: dict[int | None, list[tuple[str, int, int]]] = defaultdict(list)
        """By function: the text of each declaration, and its start and end."""
        for found in _SHARED.finditer(self._text):
            self._note(found)
        kernels = {function.name_at for function in functions.all if function.is_kernel}
        self._only_in_kernels = self._declared.keys() <= kernels

    def of(self, kernel: Function) -> list[Variable]:
        """For a template, of the largest instantiation that this source spells out."""
        if not self._declared:
            return []
        after = (kernel.body[1], len(self._text))
        options = [self._under(kernel, given) for given in self._instances(kernel, after, {})]
        return max(options, key=_total)

    def _note(self, found: re.Match[str]) -> None:
        at, function = found.start(), self._functions.around(found.start())
        before = self._text[max(0, at - _HEAD_REACH) : at]
        declaration = f"{before[max(map(before.rfind, ';{}')) + 1 :]} {found[1]}"
        if "extern" in declaration.split() or self._translation.doubt(at, found.end()):
            return
        if not function or not self._reach.within(function, at).level:
            owner = function.name_at if function else None
            self._declared[owner].append((declaration, at, found.end()))

    def _under(self, kernel: Function, given: Bindings) -> list[Variable]:
        users = [kernel] if self._only_in_kernels else self._reach.surely_called(kernel)
        found = list(self._own(kernel, given))
        for callee in (user for user in users[1:] if user.name_at in self._declared):
            options = (
                list(self._own(callee, own)) for own in self._instances(callee, kernel.body, given)
            )
            found += max(options, key=_total)
        local = dict(found)
        for declaration, at, _ in self._declared.get(None, ()):
            for name, size in self._constants.variables(declaration, at):
                if name not in local and any(self._mentions(name, *user.body) for user in users):
                    found.append((name, size))
        return found

    def _own(self, function: Function, given: Bindings) -> Iterator[Variable]:
        constants = self._constants.under(given)
        for declaration, at, end in self._declared.get(function.name_at, ()):
            for name, size in constants.variables(declaration, at):
                # The compiler drops a variable that nothing uses.
                if self._mentions(name, end - 1, function.body[1]):
                    yield name, size

    def _instances(
        self, function: Function, span: tuple[int, int], outer: Bindings
    ) -> Iterator[Bindings]:
        """Nothing bound, and then the arguments of each `function<...>` in the span."""
        yield {}
        header = _TEMPLATE.search(function.specifiers)
        if not header:
            return
        self._translation.spend((span[1] - span[0]) // 2000 + 100)
        parameters = [item.partition("=") for item in list_items(header[1])]
        name, constants = re.escape(function.name), self._constants.under(outer)
        uses = re.compile(rf"{name}(?<!\w{name})\s*+<([^<>;]{{1,400}}+)>")
        for use in uses.finditer(self._text, *span):
            user = self._functions.around(use.start())
            if self._translation.doubt(*use.span()) or (
                user and self._reach.within(user, use.start()).level
            ):
                continue
            written = list(list_items(use[1]))
            written += (default for _, _, default in parameters[len(written) :])
            given = {}
            for (declared, _, _), argument in zip(parameters, written, strict=False):
                names = NAME.findall(declared) or [""]
                read = (
                    constants.exact_size if names[0] in ("typename", "class") else constants.value
                )
                if (number := read(argument, use.start())) is not None:
                    given[names[-1]] = number
            yield given

    def _mentions(self, name: str, start: int, end: int) -> bool:
        self._translation.spend((end - start) // 1000 + 1)
        while (start := self._text.find(name, start + 1, end)) >= 0:
            word = NAME.match(self._text, start)
            if word and word[0] == name:
                return True
        return False


def _total(variables: list[Variable]) -> int:
    return sum(size for _, size in variables)
