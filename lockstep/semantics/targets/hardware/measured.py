"""The compilers' own verdicts, as scripts/hardware writes them into rules/hardware/*.json."""

import re
from abc import ABC, abstractmethod
from functools import cached_property

from msgspec import Struct, json

from lockstep.core.config.load import PACKS
from lockstep.core.groups import gathered, grouped
from lockstep.semantics.targets.hardware import overloads, ptx

Release = tuple[int, ...]

_ENCODING = re.compile(r"(?:_e32|_e64|_dpp|_sdwa)+$")


class FormGroup(Struct, omit_defaults=True):
    """Forms that the same releases accept for the same chips."""

    on: dict[str, str]
    """From a range of releases such as `12.8-13.1` to the chips, with spaces between them."""
    forms: list[str]
    undeclared: bool = False
    """Elsewhere they do not parse, so they fail even in a function that nothing calls."""

    def has(self, chip: str, release: str) -> bool:
        return any(
            chip in chips.split() and number(first) <= number(release) <= number(last)
            for span, chips in self.on.items()
            for first, last in [span.split("-")]
        )


class VerdictFile(Struct):
    version: int
    releases: dict[str, str]
    """Those that were asked, oldest first, each with the chips that it builds for."""
    groups: list[FormGroup]


def number(release: str) -> Release:
    return tuple(map(int, release.split(".")[:2]))


class Verdicts(ABC):
    """One file. A form that it does not know is accepted everywhere."""

    def __init__(self, name: str) -> None:
        self._path = PACKS / "hardware" / f"{name}.json"

    @cached_property
    def _file(self) -> VerdictFile:
        return json.decode(self._path.read_bytes(), type=VerdictFile)

    @cached_property
    def groups(self) -> dict[str, FormGroup]:
        return {form: group for group in self._file.groups for form in group.forms}

    def releases_for(self, chip: str) -> list[str]:
        return [release for release, chips in self._file.releases.items() if chip in chips.split()]

    @property
    def oldest_release(self) -> str:
        return min(self._file.releases, key=number)

    def was_asked(self, release: str) -> bool:
        return number(release) in map(number, self._file.releases)

    def judging(self, chip: str, toolkit: str | None) -> str | None:
        """Whose verdicts count: the toolkit or the next release that was asked, else the last."""
        releases = self.releases_for(chip)
        later = [own for own in releases if toolkit and number(own) >= number(toolkit)]
        return next(iter(later or releases[-1:]), None)

    @abstractmethod
    def accepts(self, form: str, chip: str, release: str) -> bool: ...

    @abstractmethod
    def cause(self, form: str) -> str:
        """What the forms of one finding have in common."""


class PtxVerdicts(Verdicts):
    @cached_property
    def _patterns(self) -> dict[str, list[tuple[list[str], FormGroup]]]:
        forms = ((written.split(), group) for written, group in self.groups.items())
        return gathered((opcode, (pattern, group)) for (opcode, *pattern), group in forms)

    def _fitting(self, form: str) -> list[tuple[list[str], FormGroup]]:
        opcode, traits = ptx.traits_of(form)
        return [entry for entry in self._patterns.get(opcode, ()) if ptx.fits(traits, entry[0])]

    def accepts(self, form: str, chip: str, release: str) -> bool:
        return all(group.has(chip, release) for _, group in self._fitting(form))

    def cause(self, form: str) -> str:
        return ptx.traits_of(form)[0]

    def counts_operands(self, form: str) -> bool:
        return any(trait[0] == "#" for pattern, _ in self._fitting(form) for trait in pattern)


class CudaVerdicts(Verdicts):
    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """A function's overloads, or `name(...)` if they all fare alike. Any other word is bare."""
        return grouped(self.groups, self.cause)

    def _meant(self, form: str) -> list[FormGroup]:
        forms = overloads.possible(form, self.by_name.get(self.cause(form), ()))
        return [self.groups[one] for one in forms]

    def accepts(self, form: str, chip: str, release: str) -> bool:
        meant = self._meant(form)
        return not meant or any(group.has(chip, release) for group in meant)

    def cause(self, form: str) -> str:
        return form.partition("(")[0]

    def is_function(self, name: str) -> bool:
        return self.by_name[name] != [name]

    def is_undeclared(self, form: str) -> bool:
        return {group.undeclared for group in self._meant(form)} == {True}


class AmdVerdicts(Verdicts):
    def accepts(self, form: str, chip: str, release: str) -> bool:
        keys = [self._key(form), *["v dst_sel"] * form.endswith("_sdwa")]
        return all(self.groups[key].has(chip, release) for key in keys if key in self.groups)

    def cause(self, form: str) -> str:
        """`v_mfma`, `__builtin_amdgcn_mfma`, or the modifier."""
        if " " in form:
            return form.partition(" ")[2]
        return "_".join(form.split("_")[: 5 if form.startswith("__builtin") else 2])

    def knows(self, form: str) -> bool:
        return self._key(form) in self.groups

    def _key(self, form: str) -> str:
        mnemonic, _, modifier = form.partition(" ")
        if modifier:
            return f"{mnemonic.partition('_')[0]} {modifier}"
        return form if form in self.groups else _ENCODING.sub("", form)


PTX, CUDA, AMD = PtxVerdicts("ptx"), CudaVerdicts("cuda"), AmdVerdicts("amd")
"""Each file is read when it is first asked."""

BY_COMPILER: dict[str, tuple[Verdicts, ...]] = {"nvcc": (PTX, CUDA), "hip": (AMD,)}
