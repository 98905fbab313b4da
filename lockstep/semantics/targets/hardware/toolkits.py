"""What `[target.*] toolkit` settles."""

import re

from msgspec.structs import replace

from lockstep.core.config.hardware import Arch, Compiler
from lockstep.core.errors import LockstepError
from lockstep.semantics.targets.hardware.measured import PTX, number

_RELEASE = re.compile(r"[0-9]{1,2}\.[0-9]{1,2}(?:\.[0-9]+)?")


def refuse_unfit(toolkit: str, chip: str, compiler_name: str, where: str) -> None:
    if not _RELEASE.fullmatch(toolkit):
        raise LockstepError(f'{where}: expected a release such as "12.6", not "{toolkit}"')
    building = PTX.releases_for(chip) if compiler_name == "nvcc" else []
    # Of a release that is older or newer than all that were asked, nothing is known.
    if building and PTX.was_asked(toolkit) and number(toolkit) not in map(number, building):
        raise LockstepError(
            f"{where}: CUDA {toolkit} does not build for {chip}; {building[0]} to {building[-1]} do"
        )


def version_macros(toolkit: str, compiler: Compiler) -> list[str]:
    major, minor = map(str, number(toolkit))
    defines = compiler.toolkit_defines or ()
    return [define.replace("{major}", major).replace("{minor}", minor) for define in defines]


def without_newer_macros(toolkit: str, arch: Arch, compiler: Compiler) -> Arch:
    newer = [n for n, since in compiler.defined_since.items() if number(toolkit) < number(since)]
    defines = tuple(d for d in arch.defines or () if d.partition("=")[0] not in newer)
    return replace(arch, defines=defines)
