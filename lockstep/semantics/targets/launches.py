"""The dynamic shared memory that host code asks for, where its size is a constant."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lockstep.semantics.targets.chunks import NAME
from lockstep.semantics.targets.constants import Constants
from lockstep.semantics.targets.functions import CompiledFunction, FunctionIndex
from lockstep.semantics.targets.reach import CallGraph, Level, Reachability, spread
from lockstep.semantics.targets.signatures import list_items
from lockstep.semantics.targets.translation import Translation

_OPT_IN = "MaxDynamicSharedMemorySize"
_LAUNCH = re.compile(r"<<<([^;{}]{1,1000}?)>>>")
_KERNEL_BEFORE = re.compile(r"(\w++)\s*+(?:<[^;{}]*>)?\s*+$")
_CALLS = {
    "cudaFuncSetAttribute": 2,
    "hipFuncSetAttribute": 2,
    "hipLaunchKernelGGL": 3,
    "cudaLaunchKernel": 4,
}
"""Which argument is the size. The first is the kernel."""
_ASKS_THE_DEVICE = re.compile(
    r"(?i)major|capab|\bcc\b|sm_?(?:ver|arch)|\barch\b|optin|GetAttribute|GetDevice|sharedMemPer"
)
_BRANCHES = re.compile(r"\b(?:if|switch)\b")
_LONGEST_PREAMBLE = 8000
_LOOK_BACK = 300


class SharedRequest(NamedTuple):
    kernel: CompiledFunction
    size: int
    host: str
    at: int
    reachability: Reachability
    has_opt_in: bool
    """Whether the source raises any kernel's limit above the default."""


def shared_requests(
    translation: Translation, functions: FunctionIndex, constants: Constants, calls: CallGraph
) -> Iterator[SharedRequest]:
    text = translation.masked_text
    alike = defaultdict(list)
    for written, size, at in _requests(translation):
        if size.strip() != "0":
            alike[written, size].append(at)
    for written, size, at in ((*key, at) for key in alike for at in spread(alike[key])):
        if not (host := functions.around(at)):
            continue
        start = max(host.body[0], at - _LONGEST_PREAMBLE)
        if not (kernel := _kernel_named(written, text[start:at], functions)):
            continue
        sizes = ((constants.under(dict(g)).at_least(size, at), g) for g in calls.uses_of(host))
        judged = ((size, calls.within(host, at, given)) for size, given in sizes if size)
        known = [(size, own) for size, own in judged if own.level < Level.DORMANT]
        # A kernel whose body is compiled out for this target is not meant to run on it.
        if not known or not any(
            "__shared__" in text[slice(*f.body)]
            for f in calls.surely_called(kernel, functions.named)
        ):
            continue
        largest, reachability = max(known)
        before = text[max(host.name_at, at - _LONGEST_PREAMBLE) : at]
        if _ASKS_THE_DEVICE.search(before) and _BRANCHES.search(before):
            reachability = Reachability(Level.DORMANT, "a test of the device may keep it away")
        yield SharedRequest(kernel, largest, host.name, at, reachability, _OPT_IN in text)


def _requests(translation: Translation) -> Iterator[tuple[str, str, int]]:
    """The text of the kernel and of the size, and the offset."""
    text = translation.masked_text
    for launch in _LAUNCH.finditer(text):
        # Template arguments may hold commas, but a `<` may also be a comparison or a shift.
        sizes, at = list(list_items(launch[1])), launch.start()
        sizes = sizes if sizes[2:] else list(list_items(launch[1], "([{"))
        before = text[max(0, at - _LOOK_BACK) : at] if sizes[2:] else ""
        if kernel := _KERNEL_BEFORE.search(before, max(map(before.rfind, ";{}")) + 1):
            yield kernel[1], sizes[2], at
    for name, at in translation.mentions(_CALLS.keys()):
        opener = text.find("(", at, at + _LOOK_BACK)
        arguments = (
            list(list_items(text[opener + 1 : translation.closer(opener)])) if opener > 0 else []
        )
        if len(arguments) > _CALLS[name] and ("Attribute" not in name or _OPT_IN in arguments[1]):
            yield arguments[0], arguments[_CALLS[name]], at


def _kernel_named(written: str, before: str, functions: FunctionIndex) -> CompiledFunction | None:
    """Also through `auto kernel = name<...>`."""
    names = NAME.findall(written)
    aliases = re.findall(
        rf"auto(?<!\wauto)[\s*&]++(?:{'|'.join(names)})\s*+=[\s&]*+([\w:]++)", before
    )
    names += (alias.rpartition(":")[2] for alias in aliases[-1:])
    kernels = [f for name in names for f in functions.named.get(name, ()) if f.is_kernel]
    return kernels[0] if len(kernels) == 1 else None
