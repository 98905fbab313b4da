"""The dynamic shared memory that host code asks for, where its size is a constant."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from lockstep.semantics.targets.chunks import NAME, words_in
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
_QUERIES_THE_LIMIT = re.compile(r"[sS]haredMem(?:ory)?Per(?:Block|Multi)")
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
    has_opt_in = _OPT_IN in text
    alike, has_shared = defaultdict(list), dict[int, bool]()
    for written, size, at in _requests(translation):
        if size.strip() != "0":
            alike[written, size].append(at)
    for written, size, at in ((*key, at) for key in alike for at in spread(alike[key])):
        if not (host := functions.around(at)):
            continue
        start = max(host.body[0], at - _LONGEST_PREAMBLE)
        if not (kernel := _kernel_named(written, text[start:at], functions)):
            continue
        if kernel.name_at not in has_shared:
            called = calls.surely_called(kernel, functions.named)
            has_shared[kernel.name_at] = any("__shared__" in text[slice(*f.body)] for f in called)
        # A kernel whose body is compiled out for this target is not meant to run on it.
        if not has_shared[kernel.name_at]:
            continue
        sizes = partial(_sizes, size, at, host, constants, calls)
        if not (known := calls.host.answer(host, (size, at - host.name_at), sizes)):
            continue
        largest, reachability = max(known)
        if calls.host.answer(host, at - host.name_at, partial(_is_tested, at, host, functions)):
            reachability = Reachability(Level.DORMANT, "a test of the device may keep it away")
        yield SharedRequest(kernel, largest, host.name, at, reachability, has_opt_in)


def _is_tested(at: int, host: CompiledFunction, functions: FunctionIndex) -> bool:
    """Whether a test of the device comes before the launch, or before each call of its function."""
    if _follows_a_test(at, functions):
        return True
    calls = [at for _, at in functions.translation.mentions({host.name}) if at > host.body[1]]
    return bool(calls) and all(_follows_a_test(call, functions) for call in spread(calls))


def _follows_a_test(at: int, functions: FunctionIndex) -> bool:
    text, function = functions.translation.masked_text, functions.around(at)
    before = text[max(function.name_at, at - _LONGEST_PREAMBLE) : at] if function else ""
    functions.translation.spend(len(before) // 40)
    if not _BRANCHES.search(before):
        return False
    helpers = (f for name in words_in(before) for f in functions.named.get(name, ()))
    return bool(_ASKS_THE_DEVICE.search(before)) or any(
        _QUERIES_THE_LIMIT.search(text, *f.body) for f in helpers if f.body[1] < at
    )


def _sizes(
    size: str, at: int, host: CompiledFunction, constants: Constants, calls: CallGraph
) -> list[tuple[int, Reachability]]:
    sizes = ((constants.under(dict(g)).at_least(size, at), g) for g in calls.uses_of(host))
    judged = ((size, calls.within(host, at, given)) for size, given in sizes if size)
    return [(size, own) for size, own in judged if own.level < Level.DORMANT]


def _requests(translation: Translation) -> Iterator[tuple[str, str, int]]:
    """The text of the kernel and of the size, and the offset."""
    text = translation.masked_text
    for launch in _LAUNCH.finditer(text):
        size, at = _size_in(launch[1]), launch.start()
        before = text[max(0, at - _LOOK_BACK) : at] if size.strip() != "0" else ""
        if kernel := _KERNEL_BEFORE.search(before, max(map(before.rfind, ";{}")) + 1):
            yield kernel[1], size, at
    for name, at in translation.mentions(_CALLS.keys()):
        opener = text.find("(", at, at + _LOOK_BACK)
        arguments = (
            list(list_items(text[opener + 1 : translation.closer(opener)])) if opener > 0 else []
        )
        if len(arguments) > _CALLS[name] and ("Attribute" not in name or _OPT_IN in arguments[1]):
            yield arguments[0], arguments[_CALLS[name]], at


@lru_cache(maxsize=1024)
def _size_in(launch: str) -> str:
    # Template arguments may hold commas, but a `<` may also be a comparison or a shift.
    items = list(list_items(launch))
    return [*(items if items[2:] else list_items(launch, "([{")), "0", "0", "0"][2]


def _kernel_named(written: str, before: str, functions: FunctionIndex) -> CompiledFunction | None:
    """Also through `auto kernel = name<...>`."""
    names = NAME.findall(written)
    aliases = re.findall(
        rf"auto(?<!\wauto)[\s*&]++(?:{'|'.join(names)})\s*+=[\s&]*+([\w:]++)", before
    )
    names += (alias.rpartition(":")[2] for alias in aliases[-1:])
    kernels = [f for name in names for f in functions.named.get(name, ()) if f.is_kernel]
    return kernels[0] if len(kernels) == 1 else None
