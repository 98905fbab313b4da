"""The kernels of a translation, and its uses of what a target may lack."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from lockstep.semantics.targets.branches import BranchFault, BranchReader
from lockstep.semantics.targets.chip_lists import KernelStub, left_out, naming, stubs
from lockstep.semantics.targets.constants import Constants
from lockstep.semantics.targets.functions import CompiledFunction, FunctionIndex
from lockstep.semantics.targets.hardware.assembly import constraints, forms_in, template_of
from lockstep.semantics.targets.hardware.exemptions import is_exempt
from lockstep.semantics.targets.hardware.intrinsics import Intrinsics
from lockstep.semantics.targets.hardware.measured import CUDA
from lockstep.semantics.targets.host_code import HostCode
from lockstep.semantics.targets.launches import shared_requests
from lockstep.semantics.targets.preprocessor import Preprocessor, SourceLine
from lockstep.semantics.targets.reach import CallGraph, Level
from lockstep.semantics.targets.shared_memory import SharedMemory, Variable
from lockstep.semantics.targets.signatures import KernelParameter, parameters_of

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
    caller: str | None = None
    call: SourceLine | None = None


class SharedLaunch(Struct, frozen=True, array_like=True):
    """Host code asks for dynamic shared memory for a kernel."""

    kernel: str
    kernel_place: SourceLine
    static: int
    dynamic: int
    host: str
    place: SourceLine
    level: Level
    why: str
    has_opt_in: bool


class Contents(Struct, frozen=True, array_like=True):
    kernels: tuple[CompiledKernel, ...] = ()
    uses: tuple[HardwareUse, ...] = ()
    launches: tuple[SharedLaunch, ...] = ()
    faults: tuple[BranchFault, ...] = ()
    stubs: tuple[KernelStub, ...] = ()


class ContentsReader:
    """Targets under which a source comes to the same text share one."""

    def __init__(
        self, functions: FunctionIndex, is_header: bool, others: Iterable["ContentsReader"]
    ) -> None:
        """`others` read the same source for other targets."""
        translation = functions.translation
        self._translation, self._text = translation, translation.masked_text
        self._functions = functions
        self._constants = Constants(translation, self._functions)
        self.host: HostCode = HostCode(translation, functions, (other.host for other in others))
        self._reach = CallGraph(translation, self._functions, self._constants, self.host, is_header)
        self._shared = SharedMemory(translation, self._functions, self._constants, self._reach)
        self._kernels, self._launches = tuple(self.kernels()), tuple(self.launches())

    def on(self, chip: str, lacks: Callable[[str], bool], read: Preprocessor) -> Contents:
        """Only instructions that the chip lacks are followed back to a kernel, as that is slow."""
        best: dict[tuple[str, str, int], HardwareUse] = {}
        listing = [branch for branch in read.branches if branch.test.named]
        for use in self.uses(lacks):
            if use.level == Level.DORMANT and naming(listing, chip, use.place):
                use = replace(use, level=Level.LIKELY, why=f"its `#if` lists {chip}, but {use.why}")
            key = use.mnemonic, use.function, use.place.file
            if key not in best or use.level < best[key].level:
                best[key] = use
        branches = BranchReader(read, self._translation, self._functions, self._reach)
        faults = tuple(branches.unbalanced()) or (
            *branches.chip_tests_in_host_code(),
            *branches.chip_macro_in_host_code(),
            *branches.undefined_callees(),
            *left_out(
                branches, read.branches, chip, lacks, {use.function for use in best.values()}
            ),
        )
        return Contents(
            self._kernels,
            tuple(best.values()),
            self._launches,
            tuple(dict.fromkeys(faults)),
            tuple(stubs(branches, read.branches)),
        )

    def launches(self) -> Iterator[SharedLaunch]:
        place = self._translation.place
        for kernel, size, host, at, how, has_opt_in in shared_requests(
            self._translation, self._functions, self._constants, self._reach
        ):
            static = 0 if kernel.templates else sum(size for _, size in self._shared.of(kernel))
            yield SharedLaunch(
                kernel.name,
                place(kernel.name_at),
                static,
                size,
                host,
                place(at),
                how.level,
                how.why,
                has_opt_in,
            )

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
            level, why, _ = self._reach.of(function, function.body[0])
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
        is_name = CUDA.is_undeclared(mnemonic)
        judge = self._reach.within if is_name and not function.templates else self._reach.of
        level, why, call = judge(function, offset, is_name=is_name)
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
        caller = self._functions.around(call) if level < Level.DORMANT else None
        called = (caller.name, self._translation.place(call)) if caller else (None, None)
        yield HardwareUse(
            mnemonic, function.name, place, level, why, letters, name, defined_at, *called
        )
