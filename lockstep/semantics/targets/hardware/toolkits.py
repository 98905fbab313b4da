"""What `[target.*] toolkit` settles."""

import re

from msgspec.structs import replace

from lockstep.core.config.hardware import Arch, Compiler
from lockstep.core.errors import LockstepError
from lockstep.semantics.targets.hardware.measured import PTX, number

_RELEASE = re.compile(r"[0-9]{1,2}\.[0-9]{1,2}(?:\.[0-9]+)?")
_OLDEST_IN_USE = "9.0"
"""It has the `_sync` intrinsics, which every library now takes for granted."""


def refuse_unfit(toolkit: str, chip: str, compiler_name: str, where: str) -> None:
    if not _RELEASE.fullmatch(toolkit):
        raise LockstepError(f'{where}: expected a release such as "12.6", not "{toolkit}"')
    building = PTX.releases_for(chip) if compiler_name == "nvcc" else []
    # Of a release that is older or newer than all that were asked, nothing is known.
    if building and PTX.was_asked(toolkit) and number(toolkit) not in map(number, building):
        raise LockstepError(
            f"{where}: CUDA {toolkit} does not build for {chip}; {building[0]} to {building[-1]} do"
        )


def possible_releases(chip: str, compiler_name: str) -> list[str]:
    """Those that may build for the chip, if the target names none. Empty if that is not known."""
    if not (building := PTX.releases_for(chip) if compiler_name == "nvcc" else []):
        return []
    is_older = building[0] == PTX.oldest_release
    first = number(_OLDEST_IN_USE if is_older else building[0])
    majors = (*range(first[0], number(building[-1])[0] + 2), 99)
    every = ((major, minor) for major in majors for minor in range(10))
    return [f"{major}.{minor}" for major, minor in every if (major, minor) >= first]


def version_macros(toolkit: str, compiler: Compiler) -> list[str]:
    major, minor = map(str, number(toolkit))
    defines = compiler.toolkit_defines or ()
    return [define.replace("{major}", major).replace("{minor}", minor) for define in defines]


def without_newer_macros(toolkit: str, arch: Arch, compiler: Compiler) -> Arch:
    newer = [n for n, since in compiler.defined_since.items() if number(toolkit) < number(since)]
    defines = tuple(d for d in arch.defines or () if d.partition("=")[0] not in newer)
    return replace(arch, defines=defines)
