"""Where code uses CUDA's intrinsics, types and attributes, and with arguments of what types."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from lockstep.core.groups import gathered
from lockstep.semantics.targets.chunks import NAME
from lockstep.semantics.targets.constants import Constants
from lockstep.semantics.targets.functions import CompiledFunction, FunctionIndex
from lockstep.semantics.targets.hardware.arguments import ArgumentTypes
from lockstep.semantics.targets.hardware.measured import CUDA
from lockstep.semantics.targets.hardware.overloads import UNKNOWN_TYPE, call_form, plain_type
from lockstep.semantics.targets.translation import Translation
from lockstep.source.brackets import between_commas

_OPENING = re.compile(r"\s*+\(")
_TEMPLATE_ARGUMENTS = re.compile(r"\s*+<([^<>;{}]{1,400}+)>")
_LOOK_BACK = 80
_MEMBER = re.compile(r"(?:\.|->)\s*+$")
_QUALIFIER = re.compile(r"(\w++|>)\s*+::\s*+$")
_DECLARING = re.compile(r"\b(?:struct|class|using)\s++$|\btypedef\b[^;]*+$")


@cache
def _names_by_word() -> dict[str, list[tuple[str, str]]]:
    """Each with the namespace that has to qualify it."""
    split = ((name, name.partition("<")[0].rpartition("::")) for name in CUDA.by_name)
    return gathered((word, (scope, name)) for name, (scope, _, word) in split)


@cache
def _words() -> frozenset[str]:
    return frozenset(_names_by_word())


class Intrinsics:
    def __init__(
        self, translation: Translation, functions: FunctionIndex, constants: Constants
    ) -> None:
        self._translation, self._text = translation, translation.masked_text
        self._functions = functions
        self._types = ArgumentTypes(translation, constants)

    def uses(self, matters: Callable[[str], bool]) -> Iterator[tuple[str, int]]:
        """Each form that matters, with its offset. A name that the project defines is its own."""
        names = _names_by_word()
        wanted = {
            word
            for word in self._translation.among(_words())
            if any(matters(form) for _, name in names[word] for form in CUDA.by_name[name])
        }
        starts = self._translation.mentions(wanted)
        mentions = [found for _, at in starts if (found := NAME.match(self._text, at))]
        own = wanted & self._functions.named.keys() if wanted else set()
        own.update(found[0] for found in mentions if _DECLARING.search(self._before(found)))
        for found in mentions:
            for scope, name in () if found[0] in own else names[found[0]]:
                form = self._form(name, found) if self._is_in(scope, found) else None
                if form and matters(form):
                    yield form, found.start()

    def _before(self, found: re.Match[str]) -> str:
        self._translation.spend(_LOOK_BACK // 4)
        return self._text[max(0, found.start() - _LOOK_BACK) : found.start()]

    def _is_in(self, scope: str, found: re.Match[str]) -> bool:
        before = self._before(found)
        if not (qualifier := _QUALIFIER.search(before)):
            return not scope and not _MEMBER.search(before)
        written = qualifier[1].replace("cooperative_groups", "cg")
        return written == scope if scope else written in ("cg", "return")

    def _form(self, name: str, found: re.Match[str]) -> str | None:
        if "<" in name:
            given = _TEMPLATE_ARGUMENTS.match(self._text, found.end())
            types = map(plain_type, given[1].split(",")) if given else ()
            return name if name.partition("<")[2][:-1] in types else None
        if not CUDA.is_function(name):
            return name
        opening = _OPENING.match(self._text, found.end())
        function = self._functions.around(found.start())
        if not (opening and function):
            return None
        return self._call(name, opening.end(), function) if CUDA.by_name[name][1:] else name

    def _call(self, name: str, start: int, function: CompiledFunction) -> str:
        spans = between_commas(self._text, start, self._translation.closer(start - 1))
        types = [self._types.of(self._text[slice(*span)], start, function) for span in spans]
        return call_form(name, types) if set(types) != {UNKNOWN_TYPE} else name
