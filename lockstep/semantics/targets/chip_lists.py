"""What a chip gets when an `#if` leaves it out: from a list that forgets it, or as a stub."""

import re
from collections.abc import Callable, Iterator, Set
from functools import lru_cache

from msgspec import Struct

from lockstep.semantics.targets.branches import BranchFault, BranchReader
from lockstep.semantics.targets.chunks import BranchText
from lockstep.semantics.targets.hardware.assembly import forms_in, template_of
from lockstep.semantics.targets.preprocessor import ReadBranch, SourceLine
from lockstep.semantics.targets.reach import Level

_ASM = re.compile(r"\b(?:asm|__asm|__asm__)\b[\w\s]{0,40}\(")
_BUILTIN = re.compile(r"__builtin_amdgcn_\w++|__builtin_nvvm_\w++")
_STOPS = re.compile(
    r"(?i)trap|\bassert\s*+\(\s*+(?:false|0|!)|_assert\s*+\(\s*+\"|abort|brkpt|no_device_code"
    r"|unreachable|_error\b|invalid_|unsupported"
)
_WORKS = re.compile(r"\b(?:if|for|while)\b\s*+\(|[\w\]]\s*+[-+]?=(?!=)")
_MOST_CHUNKS = 3
_FAMILY = re.compile(r"(gfx(?:1\d\d|94))\w|(sm_1\d)\d[af]?")
"""Chips that run the same code. Earlier generations differ too much within themselves."""
_LONGEST_ASM = 4000


def left_out(
    reader: BranchReader,
    branches: list[ReadBranch],
    chip: str,
    lacks: Callable[[str], bool],
    unusable: Set[str],
) -> Iterator[BranchFault]:
    """`unusable` are the functions that hold something which the chip lacks."""
    named = {(b.place.file, _plain(listed)) for b in branches for listed in b.test.named}
    for branch in branches:
        listed = (_plain(name) for other in branch.group for name in other.test.named)
        if not branch.test.leaves_out or _plain(chip) in listed:
            continue
        taken = next((other for other in branch.group if other.is_live), None)
        if taken and (taken.directive.word != "else" or _forms(taken.text)):
            continue  # It has a branch of its own.
        forms = _forms(branch.text)
        if any(map(lacks, forms)) or any(
            not unusable.isdisjoint(c.words) for c, _ in branch.text.chunks
        ):
            continue
        fate = _fate(branch, taken)
        relative = next((c for c in branch.test.named if _is_family(c, chip)), None)
        # A file that names the chip elsewhere has not forgotten it.
        is_forgotten = (branch.place.file, _plain(chip)) not in named
        if forms:
            yield reader.fault("list", branch, Level.LIKELY, f"has `{forms[0]}`, but gets {fate}")
        elif relative and is_forgotten and fate != "the fallback":
            yield reader.fault(
                "list", branch, Level.LIKELY, f"is of {relative}'s family, but gets {fate}"
            )


def naming(branches: list[ReadBranch], chip: str, place: SourceLine) -> ReadBranch | None:
    """The live branch around a place whose `#if` lists this very chip."""
    listing = (
        b for b in branches if b.is_live and b.place.file == place.file and chip in b.test.named
    )
    return next((b for b in listing if b.place.line < place.line < b.text.end_line), None)


class KernelStub(Struct, frozen=True, array_like=True):
    """A test of the chip leaves a kernel with a trap, or with no code at all."""

    kernel: str
    place: SourceLine
    fate: str


def stubs(reader: BranchReader, branches: list[ReadBranch]) -> Iterator[KernelStub]:
    about_chip = {id(b.group): b.group[0] for b in branches if b.test.is_about_chip}
    for first in about_chip.values():
        if first.place.undecided:
            continue
        taken = next((branch for branch in first.group if branch.is_live), None)
        is_lost = any(not b.is_live and b.text.chunks and not _stops(b.text) for b in first.group)
        function = reader.function_around(first) if is_lost else None
        if not function or (taken and taken.place.undecided) or not reader.is_unconditional(first):
            continue
        if taken and _stops(taken.text):
            yield from (
                KernelStub(k, first.place, "a trap") for k in reader.kernels_that_run(function)
            )
        elif function.is_kernel and reader.is_empty(function):
            yield KernelStub(function.name, first.place, "no code")


@lru_cache(maxsize=4096)
def _stops(text: BranchText) -> bool:
    """It is short and has no branch, so that it is not real code with a check in it."""
    code = "".join(chunk.code for chunk, _ in text.chunks[:_MOST_CHUNKS])
    return (
        len(text.chunks) <= _MOST_CHUNKS and bool(_STOPS.search(code)) and not _WORKS.search(code)
    )


def _forms(text: BranchText) -> list[str]:
    found = []
    for chunk, _ in text.chunks:
        found += _BUILTIN.findall(chunk.masked_text)
        for asm in _ASM.finditer(chunk.masked_text):
            found += forms_in(template_of(chunk.code[asm.end() : asm.end() + _LONGEST_ASM]))
    return [form for form in found if form not in ("trap", "brkpt")]


def _fate(branch: ReadBranch, taken: ReadBranch | None) -> str:
    if not taken or not (taken.text.chunks or taken.text.directives):
        macro = min(branch.text.macros, default=None)
        return f"no `{macro}`" if macro and not branch.text.chunks else "no code"
    if any(directive.word == "error" for directive in taken.text.directives):
        return "an #error"
    return "a trap" if _stops(taken.text) else "the fallback"


def _plain(chip: str) -> str:
    """`sm_90a` is `sm_90`, but the last letter of `gfx90a` is a digit."""
    return chip.rstrip("af") if chip.startswith("sm_") else chip


def _is_family(listed: str, chip: str) -> bool:
    """Code for `sm_100a` may need what plain `sm_103` lacks."""
    first, second = _FAMILY.fullmatch(listed), _FAMILY.fullmatch(chip)
    is_plainer = listed.startswith("sm_") and listed[-1] == "a" and chip[-1].isdigit()
    return bool(first and second and first.groups() == second.groups() and not is_plainer)
