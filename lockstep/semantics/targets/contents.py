"""What a translation holds that a target may object to."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from msgspec import Struct

from lockstep.semantics.targets.constants import Constants
from lockstep.semantics.targets.functions import Function, Functions
from lockstep.semantics.targets.instructions import constraints, mnemonics, template_of
from lockstep.semantics.targets.preprocessor import Place
from lockstep.semantics.targets.reach import Level, Reach
from lockstep.semantics.targets.shared_memory import SharedMemory, Variable
from lockstep.semantics.targets.signatures import Parameter, parameters_of
from lockstep.semantics.targets.translation import Translation

_ASM = re.compile(r"asm(?:(?<!\wasm)|(?<=\b__asm)(?:__)?)(?:\s++\w++){0,3}\s*+\(")
_BUILTIN = re.compile(r"__builtin_\w++")


class Kernel(Struct, frozen=True, array_like=True):
    name: str
    """With its namespaces."""
    place: Place
    parameters: tuple[Parameter, ...] | None
    """None if they hang on a condition that cannot be decided."""
    is_local: bool
    is_template: bool
    shared: tuple[Variable, ...]
    """The static shared variables that it surely has."""


class Use(Struct, frozen=True, array_like=True):
    """An instruction or a builtin in a function."""

    mnemonic: str
    function: str
    place: Place
    level: Level
    why: str
    constraints: tuple[str, ...] = ()
    """Empty in a template, whose constraints are looked at only when it is used."""
    macro: str | None = None
    macro_place: Place | None = None


class Contents(Struct, frozen=True, array_like=True):
    kernels: tuple[Kernel, ...] = ()
    uses: tuple[Use, ...] = ()


def contents_of(
    translation: Translation, matters: Callable[[str], bool], *, is_header: bool
) -> Contents:
    """Only instructions that matter are followed back to a kernel, as that is slow."""
    reader = _Reader(translation, is_header)
    best: dict[tuple[str, str, int], Use] = {}
    for use in reader.uses(matters):
        key = use.mnemonic, use.function, use.place.file
        if key not in best or use.level < best[key].level:
            best[key] = use
    return Contents(tuple(reader.kernels()), tuple(best.values()))


class _Reader:
    def __init__(self, translation: Translation, is_header: bool) -> None:
        self._translation, self._text = translation, translation.masked_text
        self._functions = Functions(translation)
        self._constants = Constants(translation, self._functions)
        self._reach = Reach(translation, self._functions, self._constants, is_header)
        self._shared = SharedMemory(translation, self._functions, self._constants, self._reach)

    def kernels(self) -> Iterator[Kernel]:
        for function in filter(lambda f: f.is_kernel, self._functions.all):
            start, end = function.parameters
            is_sure = not self._translation.doubt(start, end)
            resolved = partial(self._constants.without_aliases, at=function.body[0] + 1)
            yield Kernel(
                "::".join((*(s.name for s in function.scopes if s.name), function.name)),
                self._translation.place(function.name_at),
                parameters_of(self._translation.code[start:end], resolved) if is_sure else None,
                function.is_local,
                "template" in function.specifiers,
                tuple(self._shared.of(function)),
            )

    def uses(self, matters: Callable[[str], bool]) -> Iterator[Use]:
        for found in _ASM.finditer(self._text):
            if function := self._functions.around(found.start()):
                end = self._translation.closer(found.end() - 1)
                arguments = self._translation.code[found.end() : end]
                letters = () if function.templates else tuple(constraints(arguments))
                doubt = self._translation.doubt(found.end(), end)
                for mnemonic in filter(matters, mnemonics(template_of(arguments))):
                    yield from self._use(mnemonic, function, found.start(), letters, doubt)
        for found in _BUILTIN.finditer(self._text):
            if matters(found[0]) and (function := self._functions.around(found.start())):
                yield from self._use(found[0], function, found.start(), (), "")

    def _use(
        self, mnemonic: str, function: Function, offset: int, letters: tuple[str, ...], doubt: str
    ) -> Iterator[Use]:
        level, why = self._reach.of(function, offset)
        if doubt and not level:
            level, why = Level.LIKELY, f"`{doubt}` cannot be decided"
        if level == Level.DEAD:
            return
        macro, defined_at = None, None
        if expansion := self._translation.expansion_at(offset):
            self._translation.spend(len(expansion.macros))
            holders = [used for used in expansion.macros if mnemonic in used[0].text]
            macro, defined_at = (holders or expansion.macros)[0]
        place = self._translation.place(offset)
        is_device = "__device__" in function.specifiers or function.is_kernel
        letters = letters if is_device and not doubt and not place.doubt else ()
        name = macro.name if macro else None
        yield Use(mnemonic, function.name, place, level, why, letters, name, defined_at)
