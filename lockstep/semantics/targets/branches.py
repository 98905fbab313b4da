"""Faults in the `#if`s themselves, which show only under one target's macros."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from lockstep.semantics.targets.chunks import NAME
from lockstep.semantics.targets.constant_calls import TEMPLATE
from lockstep.semantics.targets.functions import CompiledFunction, FunctionIndex
from lockstep.semantics.targets.preprocessor import Preprocessor, ReadBranch, SourceLine
from lockstep.semantics.targets.reach import CallGraph, Level
from lockstep.semantics.targets.translation import Translation

_MAY_RUN_ON_DEVICE = re.compile(r"__device__|__global__|constexpr|_\w*inline")
_OUTSIDE_MACRO = re.compile(r"\b[A-Z][A-Z\d_]{3,}\b")
_DEVICE_LAMBDA = re.compile(r"__device__|LAMBDA")
# A project defines these for the chips or releases whose toolkit lacks them.
_TOOLKIT_NAME = re.compile(r"_|cu|hip|roc|nv|atomic|make_|[a-z\d]++$")
_CALLED = re.compile(r"\w++\s*+[(<]")
_BEFORE_A_CALL = re.compile(r"(?:(\w++|>)\s*+(::)|(\.|->))\s*+$")
_NO_WORK = re.compile(r"(?:[\s;]|return\b|\(\s*+void\s*+\)[\s(]*+\w++[\s)]*+)*+")
_LOOK_BACK = 80


class BranchFault(Struct, frozen=True, array_like=True):
    kind: Literal["braces", "host", "callee", "list"]
    subject: str
    """The directive, or the function that is not defined."""
    function: str | None
    place: SourceLine
    level: Level
    why: str = ""
    detail: str = ""
    related: SourceLine | None = None


def written(branch: ReadBranch) -> str:
    return " ".join(f"#{branch.directive.word} {branch.directive.rest}".split())


class BranchReader:
    def __init__(
        self,
        read: Preprocessor,
        translation: Translation,
        functions: FunctionIndex,
        calls: CallGraph,
    ) -> None:
        self._read, self._translation, self._text = read, translation, translation.masked_text
        self._functions, self._calls = functions, calls

    def function_around(self, branch: ReadBranch) -> CompiledFunction | None:
        offset = self._translation.step_starts[branch.step]
        function = self._functions.around(offset)
        return function if function and function.body[0] < offset else None

    def fault(
        self, kind: Literal["braces", "host", "list"], branch: ReadBranch, level: Level, detail: str
    ) -> BranchFault:
        function, undecided = self.function_around(branch), branch.place.undecided
        why = undecided and f"`{undecided}` cannot be decided"
        name = function.name if function else None
        # Host code is wrong in every build that has it, whichever those are.
        level = Level(level + (bool(why) and kind != "host"))
        return BranchFault(kind, written(branch), name, branch.place, level, why, detail)

    def is_unconditional(self, branch: ReadBranch) -> bool:
        """Whether it stands directly in a function's body."""
        offset = self._translation.step_starts[branch.step]
        function = self._functions.around(offset)
        return bool(function and self._translation.block_around(offset)[0] == function.body[0])

    def is_empty(self, function: CompiledFunction) -> bool:
        return bool(_NO_WORK.fullmatch(self._text, function.body[0] + 1, function.body[1]))

    def kernels_that_run(self, function: CompiledFunction) -> Iterator[str]:
        """It, or the kernels that call it directly in every instantiation."""
        if function.is_kernel:
            yield function.name
        elif len(self._functions.named[function.name]) == 1:
            for _, at in self._translation.mentions({function.name}):
                caller = self._functions.around(at)
                if caller and caller.is_kernel and not self._calls.within(caller, at).level:
                    yield caller.name

    def unbalanced(self) -> Iterator[BranchFault]:
        """The branch that would set the count right, if it were taken or if it were not."""
        uneven = [branch for branch in self._read.branches if branch.text.balance]
        excess = self._translation.unclosed_braces if uneven else 0
        if not excess or any(branch.place.undecided for branch in uneven):
            return
        for branch in uneven:
            own = sum(other.text.balance for other in branch.group if other.is_live)
            others = (o.text.balance for o in branch.group if o is not branch)
            instead = [*others, 0] if branch.is_live else [branch.text.balance]
            if own - excess in instead and self._read.unclosed_in(branch.place.file) == excess:
                fault = self.fault("braces", branch, Level.LIVE, str(excess))
                end = SourceLine(branch.place.file, branch.text.end_line)
                yield replace(fault, place=end, level=Level.LIVE, why="", related=branch.place)
                return

    def chip_tests_in_host_code(self) -> Iterator[BranchFault]:
        for branch in self._read.branches:
            if branch.test.on_host is None or not any(b.text.chunks for b in branch.group):
                continue
            if self._is_host(
                self.function_around(branch), self._translation.step_starts[branch.step]
            ):
                yield self.fault(
                    "host", branch, Level.LIKELY, "true" if branch.test.on_host else "false"
                )

    def chip_macro_in_host_code(self) -> Iterator[BranchFault]:
        """Outside an `#if`, a name that the host's pass does not define is an error."""
        for at in self._translation.uses_of_macro("__CUDA_ARCH__"):
            function = self._functions.around(at)
            if not function or function.templates or not self._is_host(function, at):
                continue
            place = self._translation.place(at)
            self._translation.spend(len(self._read.branches))
            around = (
                b
                for b in self._read.branches
                if b.place.file == place.file and b.place.line < place.line < b.text.end_line
            )
            is_guarded = any(
                o.test.is_about_chip or "__CUDA_ARCH__" in o.directive.rest
                for b in around
                for o in b.group
            )
            if not is_guarded and not place.undecided:
                yield BranchFault("host", "__CUDA_ARCH__", function.name, place, Level.LIVE)

    def _is_host(self, function: CompiledFunction | None, offset: int) -> bool:
        if not function or _MAY_RUN_ON_DEVICE.search(function.specifiers):
            return False
        if _OUTSIDE_MACRO.search(TEMPLATE.sub("", function.specifiers)):
            return False
        self._translation.spend((offset - function.name_at) // 200)
        # A condition around the whole function hides no specifier.
        undecided = self._translation.undecided
        head = undecided(function.name_at - len(function.specifiers), function.name_at)
        head = "" if head == undecided(function.name_at, function.name_at + 1) else head
        # A member that is defined outside its class may be marked in its declaration.
        is_outside = function.specifiers.endswith("::")
        return not (
            head or is_outside or _DEVICE_LAMBDA.search(self._text, function.name_at, offset)
        )

    def undefined_callees(self) -> Iterator[BranchFault]:
        """Calls of a function whose every definition a test of the target has left out."""
        missing: dict[str, tuple[ReadBranch, int]] = {}
        for branch in self._read.branches:
            tests = [b.test for b in branch.group]
            if branch.is_live or not any(t.is_about_chip or t.is_about_vendor for t in tests):
                continue
            if not self.function_around(branch):
                for name, line in branch.text.functions.items():
                    if name not in self._functions.named and not _TOOLKIT_NAME.match(name):
                        missing.setdefault(name, (branch, line))
        mentions = list(self._translation.mentions(missing.keys())) if missing else []
        declared = {name for name, at in mentions if self._may_declare(at)}
        for name, at in mentions:
            if name not in declared and (caller := self._functions.around(at)):
                yield from self._call(name, at, caller, *missing[name])

    def _may_declare(self, at: int) -> bool:
        return not (self._functions.around(at) and _CALLED.match(self._text, at))

    def _call(
        self, name: str, at: int, caller: CompiledFunction, branch: ReadBranch, line: int
    ) -> Iterator[BranchFault]:
        before = _BEFORE_A_CALL.search(self._text, max(0, at - _LOOK_BACK), at)
        if before and (before[3] or not self._is_scope_of(before[1], branch)):
            return
        # Outside a template, a name is looked up whether or not the code is ever used.
        judge = self._calls.of if caller.templates else self._calls.within
        level, why, _ = judge(caller, at, is_name=True)
        if not level and not before and self._read.table.after_unread_header:
            level, why = Level.LIKELY, "a header outside the tree may define it"
        if level < Level.DEAD:
            place, definition = self._translation.place(at), SourceLine(branch.place.file, line)
            yield BranchFault(
                "callee", name, caller.name, place, level, why, written(branch.group[0]), definition
            )

    def _is_scope_of(self, qualifier: str, branch: ReadBranch) -> bool:
        opener = self._translation.block_around(self._translation.step_starts[branch.step])[0]
        around = NAME.findall(self._text, max(0, opener - _LOOK_BACK), max(0, opener))[-1:]
        return qualifier in around or any(qualifier in c.words for c, _ in branch.text.chunks)
