"""The hardware pack with the user's additions, and what it says about one target."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple, TypeVar

from msgspec.structs import asdict, replace

from lockstep.core.config.hardware import Arch, Compiler, Instruction
from lockstep.core.config.load import PACKS, load_named
from lockstep.core.config.model import Config, Rules
from lockstep.core.errors import LockstepError, did_you_mean
from lockstep.core.globs import name_matches
from lockstep.semantics.targets.hardware.measured import BY_COMPILER, Verdicts, number
from lockstep.semantics.targets.hardware.toolkits import (
    refuse_unfit,
    version_macros,
    without_newer_macros,
)

Table = TypeVar("Table", Arch, Compiler, Instruction)

_NUMBERED = re.compile(r"(\D+)(\d{1,9})[a-z]?")


class Platform(NamedTuple):
    """An architecture under a compiler."""

    arch_name: str
    compiler_name: str
    arch: Arch
    compiler: Compiler
    instructions: dict[str, Instruction]
    toolkit: str | None = None
    overruled: tuple[str, ...] = ()
    """The patterns on which the user's tables, and not the compilers' verdicts, decide."""

    @property
    def label(self) -> str:
        return f"{self.arch_name} with {self.compiler_name}"

    @property
    def version_macros(self) -> list[str]:
        return version_macros(self.toolkit, self.compiler) if self.toolkit else []

    def is_in_family(self, macro: str) -> bool | None:
        """None unless `macro` is a name that outside headers give to a family of chips."""
        archs = self.compiler.family_macros.get(macro)
        return None if archs is None else any(_is_among(self.arch_name, arch) for arch in archs)

    def lacks(self, form: str) -> str | None:
        """What rules `form` out here, if anything: an `[instruction.*]` table or a kind of form."""
        for name, instruction in self.instructions.items():
            archs = instruction.on.get(self.compiler_name)
            if archs is None or any(_is_among(self.arch_name, arch) for arch in archs):
                continue
            if _matches(form, instruction.match or ()):
                return name
        objector = self._objector(form)
        return objector[0].cause(form) if objector else None

    def toolkit_hint(self, form: str) -> str:
        """For a form that is lacked only because of the CUDA release: which releases have it."""
        if not (objector := self._objector(form)):
            return ""
        verdicts, release = objector
        releases = verdicts.releases_for(self.arch_name)
        having = [own for own in releases if verdicts.accepts(form, self.arch_name, own)]
        if later := [own for own in having if number(own) > number(release)]:
            return f"it needs CUDA {later[0]}, and the target's toolkit is {self.toolkit}"
        return f"CUDA {having[-1]} is the last release that accepts it" if having else ""

    def _objector(self, form: str) -> tuple[Verdicts, str] | None:
        for verdicts in BY_COMPILER.get(self.compiler_name, ()):
            release = verdicts.judging(self.arch_name, self.toolkit)
            if release and not verdicts.accepts(form, self.arch_name, release):
                return None if _matches(form, self.overruled) else (verdicts, release)
        return None


def platform_of(config: Config, target_name: str) -> Platform:
    rules, pack = config.rules, _pack()
    target, where = rules.target[target_name], config.where(f"target.{target_name}")
    archs, compilers = _merged(pack.arch, rules.arch), _merged(pack.compiler, rules.compiler)
    if target.arch not in archs:
        hint = did_you_mean(target.arch, archs) or "; they look like `sm_90a` or `gfx942`."
        raise LockstepError(
            f"{where}.arch: unknown architecture `{target.arch}`{hint}"
            f" A new one needs a table [arch.{target.arch or 'NAME'}]"
        )
    arch = archs[target.arch]
    fitting = [name for name, c in compilers.items() if name_matches(target.arch, c.archs or ["*"])]
    name = target.compiler or arch.compiler or next(iter(fitting), "")
    name = next((own for own, c in compilers.items() if name in (c.aliases or ())), name)
    if name not in fitting:
        choices = f"; {target.arch} is built by {' or '.join(fitting) or 'none that is known'}"
        if name in compilers:
            raise LockstepError(f"{where}.compiler: `{name}` does not fit{choices}")
        hint = did_you_mean(name, compilers) or choices
        raise LockstepError(f"{where}.compiler: unknown compiler `{name}`{hint}")
    instructions = _merged(pack.instruction, rules.instruction)
    for own in rules.instruction:
        _validate(instructions[own], config.where(f"instruction.{own}"), compilers)
    overruled = tuple(
        pattern
        for own in rules.instruction
        if name in instructions[own].on
        for table in (instructions[own], pack.instruction.get(own, Instruction()))
        for pattern in table.match or ()
    )
    compiler = compilers[name]
    if target.toolkit:
        refuse_unfit(target.toolkit, target.arch, name, f"{where}.toolkit")
        arch = without_newer_macros(target.toolkit, arch, compiler)
    return Platform(target.arch, name, arch, compiler, instructions, target.toolkit, overruled)


@cache
def _pack() -> Rules:
    return load_named(str(PACKS / "hardware.toml")).rules


def _merged(pack: Mapping[str, Table], own: Mapping[str, Table]) -> dict[str, Table]:
    merged = dict(pack)
    for name, table in own.items():
        earlier = merged.get(name, table)
        given = {
            key: getattr(earlier, key) | value if isinstance(value, dict) else value
            for key, value in asdict(table).items()
            if value is not None
        }
        merged[name] = replace(earlier, **given)
    return merged


def _validate(instruction: Instruction, where: str, compilers: Iterable[str]) -> None:
    if instruction.match is None:
        raise LockstepError(f"{where}: the hardware pack has no such table, so it needs `match`")
    for name in instruction.on:
        if name not in compilers:
            hint = did_you_mean(name, compilers)
            raise LockstepError(f"{where}.on: unknown compiler `{name}`{hint}")


def _is_among(arch: str, pattern: str) -> bool:
    if not pattern.endswith("+"):
        return fnmatchcase(arch, pattern)
    own, first = _NUMBERED.fullmatch(arch), _NUMBERED.fullmatch(pattern[:-1])
    return bool(own and first and own[1] == first[1] and int(own[2]) >= int(first[2]))


def bare_name(form: str) -> str:
    """Without its types, modifier or count of operands, which a newer pack may add or drop."""
    return re.split("[ (<]", form)[0]


def _matches(form: str, patterns: Iterable[str]) -> bool:
    opcode, *qualifiers = bare_name(form).split(".")
    return any(
        fnmatchcase(opcode, wanted_opcode)
        and all(any(fnmatchcase(qualifier, one) for qualifier in qualifiers) for one in wanted)
        for wanted_opcode, *wanted in (pattern.split(".") for pattern in patterns)
    )
