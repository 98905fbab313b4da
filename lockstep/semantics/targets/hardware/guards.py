"""The tests by which code asks clang what the chip has. They expand like macros, to 0 or 1."""

from collections.abc import Callable
from functools import partial

from lockstep.semantics.targets.hardware.measured import AMD
from lockstep.semantics.targets.hardware.platform import Platform
from lockstep.source.macros import MacroDefinition

_Test = Callable[[Platform, str], bool | None]


def guards_of(platform: Platform, unknown: str) -> list[MacroDefinition]:
    """`unknown` is what one expands to if the pack cannot tell."""

    def answer(test: _Test, asked: str) -> str:
        return {True: "1", False: "0", None: unknown}[test(platform, asked)]

    tests: dict[str, _Test] = {"__has_builtin": _has_builtin}
    if platform.compiler_name != "nvcc":
        tests["__builtin_amdgcn_is_invocable"] = _has_builtin
        tests["__builtin_amdgcn_processor_is"] = _is_processor
    return [MacroDefinition(name, "...", "", partial(answer, test)) for name, test in tests.items()]


def _has_builtin(platform: Platform, name: str) -> bool | None:
    release = AMD.judging(platform.arch_name, None) if platform.compiler_name == "hip" else None
    if not platform.lacks(name):
        return True if release and AMD.knows(name) else None
    # clang admits a few builtins, and then finds no instruction for them.
    admitted = f"__has_builtin({name})"
    return bool(
        release and AMD.knows(admitted) and AMD.accepts(admitted, platform.arch_name, release)
    )


def _is_processor(platform: Platform, quoted: str) -> bool | None:
    return None if "generic" in quoted + platform.arch_name else quoted == f'"{platform.arch_name}"'
