"""The kernels of a translation, and its uses of what a target may lack."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from msgspec import Struct

from lockstep.semantics.targets.constants import Constants
from lockstep.semantics.targets.functions import CompiledFunction, FunctionIndex
from lockstep.semantics.targets.hardware.assembly import constraints, forms_in, template_of
from lockstep.semantics.targets.hardware.exemptions import is_exempt
from lockstep.semantics.targets.hardware.intrinsics import Intrinsics
from lockstep.semantics.targets.hardware.measured import CUDA
from lockstep.semantics.targets.preprocessor import SourceLine
from lockstep.semantics.targets.reach import CallGraph, Level
from lockstep.semantics.targets.shared_memory import SharedMemory, Variable
from lockstep.semantics.targets.signatures import KernelParameter, parameters_of
from lockstep.semantics.targets.translation import Translation

_ASM = re.compile(r"asm(?:(?<!\wasm)|(?<=\b__asm)(?:__)?)(?:\s++\w++){0,3}\s*+\(")
_ENDS_A_DECLARATION = re.compile(r"[;{}]")
_BUILTIN = re.compile(r"__builtin_\w++")


class CompiledKernel(Struct, frozen=True, array_like=True):
    name: str
    """With its namespaces."""
    place: SourceLine
    parameters: tuple[KernelParameter, ...] | None
    """None if they hang on a condition that cannot be decided."""
    is_local: bool
    is_template: bool
    shared: tuple[Variable, ...]
    """The static shared variables that it surely has."""


class HardwareUse(Struct, frozen=True, array_like=True):
    """An instruction or a builtin in a function."""

    mnemonic: str
    function: str
    place: SourceLine
    level: Level
    why: str
    constraints: tuple[str, ...] = ()
    """Empty in a template, whose constraints are looked at only when it is used."""
    macro: str | None = None
    macro_place: SourceLine | None = None


class Contents(Struct, frozen=True, array_like=True):
    kernels: tuple[CompiledKernel, ...] = ()
    uses: tuple[HardwareUse, ...] = ()


def contents_of(
    translation: Translation, matters: Callable[[str], bool], *, is_header: bool
) -> Contents:
    """Only instructions that matter are followed back to a kernel, as that is slow."""
    reader = _ContentsReader(translation, is_header)
    best: dict[tuple[str, str, int], HardwareUse] = {}
    for use in reader.uses(matters):
        key = use.mnemonic, use.function, use.place.file
        if key not in best or use.level < best[key].level:
            best[key] = use
    return Contents(tuple(reader.kernels()), tuple(best.values()))


class _ContentsReader:
    def __init__(self, translation: Translation, is_header: bool) -> None:
        self._translation, self._text = translation, translation.masked_text
        self._functions = FunctionIndex(translation)
        self._constants = Constants(translation, self._functions)
        self._reach = CallGraph(translation, self._functions, self._constants, is_header)
        self._shared = SharedMemory(translation, self._functions, self._constants, self._reach)

    def kernels(self) -> Iterator[CompiledKernel]:
        for function in filter(lambda f: f.is_kernel, self._functions.all):
            start, end = function.parameters
            is_sure = not self._translation.undecided(start, end)
            resolved = partial(self._constants.without_aliases, at=function.body[0] + 1)
            yield CompiledKernel(
                "::".join((*(s.name for s in function.scopes if s.name), function.name)),
                self._translation.place(function.name_at),
                parameters_of(self._translation.code[start:end], resolved) if is_sure else None,
                function.is_local,
                "template" in function.specifiers,
                tuple(self._shared.of(function)),
            )

    def uses(self, matters: Callable[[str], bool]) -> Iterator[HardwareUse]:
        for found in _ASM.finditer(self._text):
            if function := self._functions.around(found.start()):
                end = self._translation.closer(found.end() - 1)
                arguments = self._translation.code[found.end() : end]
                letters = () if function.templates else tuple(constraints(arguments))
                undecided = self._translation.undecided(found.end(), end)
                for mnemonic in filter(matters, forms_in(template_of(arguments))):
                    yield from self._use(mnemonic, function, found.start(), letters, undecided)
        for found in _BUILTIN.finditer(self._text):
            if matters(found[0]) and (function := self._functions.around(found.start())):
                yield from self._use(found[0], function, found.start(), (), "")
        intrinsics = Intrinsics(self._translation, self._functions, self._constants)
        for form, offset in intrinsics.uses(matters):
            if function := self._functions.around(offset):
                yield from self._use(form, function, offset, (), "")
            else:
                yield self._outside_a_body(form, offset)

    def _outside_a_body(self, word: str, offset: int) -> HardwareUse:
        """A type or an attribute, in a function's head or in a declaration."""
        place = self._translation.place(offset)
        later = (f for f in self._functions.all if f.body[0] > offset)
        function = next(later, None)
        if function and _ENDS_A_DECLARATION.search(self._text, offset, function.body[0]):
            function = None
        level, why = Level.LIVE, ""
        if place.undecided:
            level, why = Level.LIKELY, f"`{place.undecided}` cannot be decided"
        elif function and function.templates:
            level, why = self._reach.of(function, function.body[0])
        return HardwareUse(word, function.name if function else "", place, level, why)

    def _use(
        self,
        mnemonic: str,
        function: CompiledFunction,
        offset: int,
        letters: tuple[str, ...],
        undecided: str,
    ) -> Iterator[HardwareUse]:
        if is_exempt(self._translation, function, offset):
            return
        is_parsed = CUDA.is_undeclared(mnemonic) and not function.templates
        level, why = (self._reach.within if is_parsed else self._reach.of)(function, offset)
        if undecided and not level:
            level, why = Level.LIKELY, f"`{undecided}` cannot be decided"
        if level == Level.DEAD:
            return
        macro, defined_at = None, None
        if expansion := self._translation.expansion_at(offset):
            self._translation.spend(len(expansion.macros))
            holders = [used for used in expansion.macros if mnemonic in used[0].text]
            macro, defined_at = (holders or expansion.macros)[0]
        place = self._translation.place(offset)
        is_device = "__device__" in function.specifiers or function.is_kernel
        letters = letters if is_device and not undecided and not place.undecided else ()
        name = macro.name if macro else None
        yield HardwareUse(mnemonic, function.name, place, level, why, letters, name, defined_at)
