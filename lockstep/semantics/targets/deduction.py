"""What the types of a call's arguments tell: which overload it means, and what `T` is."""

import re

from lockstep.semantics.targets.constants import Bindings, Constants
from lockstep.semantics.targets.functions import CompiledFunction
from lockstep.semantics.targets.hardware.arguments import ArgumentTypes
from lockstep.semantics.targets.hardware.overloads import plain_type
from lockstep.semantics.targets.signatures import list_items, parameters_of
from lockstep.semantics.targets.translation import Translation

_OPENING = re.compile(r"\w++\s*+(?:<[^<>;]{1,400}+>\s*+)?\(")
_TYPE_PARAMETER = re.compile(r"\b(?:typename|class)\s++(\w++)")
_LONGEST_CALL = 1000


class Deduction:
    def __init__(self, translation: Translation, constants: Constants) -> None:
        self._translation, self._text = translation, translation.masked_text
        self._types = ArgumentTypes(translation, constants)
        self._arguments: dict[int, list[str]] = {}
        self._written: dict[tuple[int, int], str | None] = {}
        self._parameters: dict[int, list[str]] = {}

    def overload(
        self,
        fitting: list[CompiledFunction],
        at: int,
        caller: CompiledFunction,
        constants: Constants,
    ) -> CompiledFunction | None:
        """The one that fits exactly wherever they differ, which no conversion can beat."""
        self._translation.spend(10 * len(fitting))
        declared = [self._declared(function) for function in fitting]
        if any(len(own) != len(self._passed(at)) for own in declared):
            return None
        columns = list(zip(*declared, strict=True))
        telling = [n for n, column in enumerate(columns) if len(set(column)) > 1]
        passed = [self._type(at, n, caller, constants) for n in telling]
        if not telling or None in passed:
            return None
        exact = [
            function
            for function, own in zip(fitting, declared, strict=True)
            if [constants.under({}).type_of(own[n], function.body[0] + 1) for n in telling]
            == passed
        ]
        # A template may also have a condition on it that rules it out.
        return (
            exact[0]
            if len(exact) == 1 and not _TYPE_PARAMETER.search(exact[0].specifiers)
            else None
        )

    def bindings(
        self, callee: CompiledFunction, at: int, caller: CompiledFunction, constants: Constants
    ) -> Bindings:
        """The template's type parameters that a parameter `T`, `T*` or `T&` gives."""
        wanted, found = set(_TYPE_PARAMETER.findall(callee.specifiers)), Bindings()
        for position, declared in enumerate(self._declared(callee) if wanted else ()):
            name, stars = declared.rstrip("*"), declared.count("*")
            if name in wanted and name not in found and position < len(self._passed(at)):
                passed = self._type(at, position, caller, constants) or "*" * (stars + 1)
                if passed.count("*") == stars:
                    found[name] = passed.rstrip(" *")
        return found

    def _passed(self, at: int) -> list[str]:
        if at not in self._arguments:
            opening = _OPENING.match(self._text, at)
            start = opening.end() if opening else at
            written = self._text[start : self._translation.closer(start - 1)] if opening else ""
            is_plain = 0 < len(written.strip()) < _LONGEST_CALL
            self._arguments[at] = list(list_items(written)) if is_plain else []
        return self._arguments[at]

    def _type(
        self, at: int, position: int, caller: CompiledFunction, constants: Constants
    ) -> str | None:
        if (at, position) not in self._written:
            self._written[at, position] = self._types.written(
                self._passed(at)[position].strip(), at, caller
            )
        written = self._written[at, position]
        known = written and constants.type_of(written, at)
        return known and " ".join(word for word in known.split() if word != "const")

    def _declared(self, function: CompiledFunction) -> list[str]:
        if function.name_at not in self._parameters:
            written = self._text[slice(*function.parameters)]
            self._translation.spend(len(written))
            parameters = parameters_of(written, lambda name: name)
            self._parameters[function.name_at] = [plain_type(p.type) for p in parameters]
        return self._parameters[function.name_at]
