"""What an `#if` asks about the chip, directly or through the macros that earlier ones define."""

import re
from functools import lru_cache
from typing import NamedTuple

from lockstep.semantics.targets.conditions import MacroTable
from lockstep.semantics.targets.predefined import Predefined

_CHIP_MACRO = re.compile(r"__CUDA_ARCH(?!_LIST__)|__gfx|__GFX")
_VENDOR_MACRO = re.compile(r"__(?:HIP|AMD|NVCC|CUDACC__|SCALE)")
_ON_ANY_DEVICE = re.compile(r"\bdefined[\s(]++__CUDA_ARCH__\b")
_ONE_CHIP = re.compile(
    r"(?:\bdefined\s*+)?(\(\s*+)?\b(?:__(gfx\d++[a-f]?)__|__CUDA_ARCH_FEAT_SM(\d++)_ALL"
    r"|__CUDA_ARCH_HAS_FEATURE__\s*+\(\s*+SM(\d++)_ALL\s*+\)"
    r"|__CUDA_ARCH(_SPECIFIC)?__\s*+==\s*+(\d{2,3})0)(?!\w)(?(1)\s*+\))"
)


class ChipTest(NamedTuple):
    is_about_chip: bool = False
    is_about_vendor: bool = False
    on_host: bool | None = None
    """Whether it holds in the pass over host code, if that differs from the device's."""
    named: tuple[str, ...] = ()
    """The chips that it names one by one."""
    leaves_out: bool = False
    """It is false, but would not be if the target were among those."""


NO_CHIP_TEST = ChipTest()


_Answer = tuple[bool | None, ChipTest]
_MOST_REMEMBERED = 8


@lru_cache(maxsize=64)
def _remembered(
    _: Predefined,
) -> dict[tuple[str, str], list[tuple[frozenset[str], list[object], _Answer]]]:
    """Every source of a library asks the same few hundred questions in its headers."""
    return {}


class ChipTests:
    def __init__(self, table: MacroTable, predefined: Predefined) -> None:
        self._table, self._remembered = table, _remembered(predefined)
        self.of_chip: set[str] = set()
        """The macros that are defined, live or dead, under a test of the chip."""
        self.of_vendor = set(predefined.target_macros)
        self.device_only: set[str] = set()

    def take_over(self, other: "ChipTests") -> None:
        self.of_chip, self.of_vendor = set(other.of_chip), set(other.of_vendor)
        self.device_only = set(other.device_only)

    def decide(self, condition: str, undecided: str) -> _Answer:
        """Whether it holds, and what it asks."""
        earlier = self._remembered.setdefault((condition, undecided), [])
        for names, state, answer in earlier:
            if self._state_of(names) == state:
                return answer
        holds = self._table.holds(condition, undecided)
        names = self._table.names_behind(condition)
        answer = holds, self._read(condition, names, holds, undecided)
        earlier[_MOST_REMEMBERED - 1 :] = [(names, self._state_of(names), answer)]
        return answer

    def _state_of(self, names: frozenset[str]) -> list[object]:
        own = (
            self.of_chip.isdisjoint(names),
            self.of_vendor.isdisjoint(names),
            self.device_only & names,
        )
        return [own, *self._table.state_of(names)]

    def _read(
        self, condition: str, names: frozenset[str], holds: bool | None, undecided: str
    ) -> ChipTest:
        chip_macros, is_vendors = _built_in(names)
        is_vendors = is_vendors or not self.of_vendor.isdisjoint(names)
        is_derived = not self.of_chip.isdisjoint(names)
        if not (is_derived or (chip_macros and _tells_chips_apart(condition, chip_macros))):
            return ChipTest(is_about_vendor=True) if is_vendors else NO_CHIP_TEST
        absent = chip_macros | ((names & self.device_only) - self._table.in_dead_code)
        on_host = self._table.holds_without(absent, condition, undecided)
        # `!defined(__CUDA_ARCH__) || ...` lets the host in on purpose.
        is_meant = on_host and _ON_ANY_DEVICE.search(condition)
        differs = holds is not None and on_host != holds and not is_meant
        named, widened = _named(condition)
        leaves_out = bool(named and holds is False and self._table.holds(widened, undecided))
        return ChipTest(True, is_vendors, on_host if differs else None, named, leaves_out)


def _built_in(names: frozenset[str]) -> tuple[frozenset[str], bool]:
    return frozenset(filter(_CHIP_MACRO.match, names)), any(map(_VENDOR_MACRO.match, names))


def _tells_chips_apart(condition: str, chip_macros: frozenset[str]) -> bool:
    """As opposed to the host from any device."""
    only_asks = _ON_ANY_DEVICE.search(condition) and chip_macros == {"__CUDA_ARCH__"}
    return not only_asks or "__CUDA_ARCH__" in _ON_ANY_DEVICE.sub("", condition)


def _named(condition: str) -> tuple[tuple[str, ...], str]:
    """The chips, and the condition with each test for one of them true."""
    chips = (
        amd or (f"sm_{number}{'a' * bool(specific)}" if number else f"sm_{feature or asked}a")
        for _, amd, feature, asked, specific, number in _ONE_CHIP.findall(condition)
    )
    return tuple(chips), _ONE_CHIP.sub(" 1 ", condition)
