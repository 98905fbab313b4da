"""The macros that a target starts with."""

import re
from collections.abc import Iterable
from functools import cache, cached_property

from lockstep.core.facts import Facts
from lockstep.core.globs import name_matches
from lockstep.semantics.targets.hardware import platform_of
from lockstep.semantics.targets.hardware.guards import guards_of
from lockstep.semantics.targets.hardware.toolkits import possible_releases, version_macros
from lockstep.source.macros import MacroDefinition

UNKNOWN_VALUE = "__value_is_not_known__"
"""The body of a macro that is declared as `NAME=?`."""

_RESERVED = re.compile(
    r"_[_A-Z]|(?:(?:U?INT(?:\d+|PTR|MAX)?|U?L?LONG|U?SHRT|[SUW]?CHAR|S?SIZE|PTRDIFF|PATH|RAND)_M(?:AX|IN)"
    r"|(?:FLT|L?DBL)_\w+|CHAR_BIT|M_(?:PI\w*|E|LN\d+|LOG\d+E|SQRT\w+)|NAN|INFINITY|HUGE_VALF?"
    r"|NULL|EOF|assert|offsetof|PRI[diux]\w+|BYTE_ORDER|(?:BIG|LITTLE)_ENDIAN|linux|unix)$"
)
"""The compiler's names, and those of the C library's headers, which are not read."""


class Predefined:
    """What is known of macros before the first line of a source."""

    def __init__(self, facts: Facts, target_name: str, flags: Iterable[str] = ()) -> None:
        """`flags` are further `-DNAME=VALUE` and `-UNAME`."""
        target, platform = facts.rules.target[target_name], platform_of(facts.config, target_name)
        compiler = platform.compiler
        self._unknown = (*(compiler.unknown or ()), *target.unknown)
        self._declared_undefined = list(target.undefined)
        elsewhere = (d for other in facts.rules.target.values() for d in other.defines)
        self.target_macros = frozenset(_parse(elsewhere))
        self._undefined = (*(compiler.undefined or ()), *self.target_macros)
        self.is_defined = cache(self._is_defined)
        built_in = _parse((*(platform.arch.defines or ()), *(compiler.defines or ())))
        withdrawn = (*self._unknown, *target.undefined)
        self.values = {n: v for n, v in built_in.items() if not name_matches(n, withdrawn)}
        """By name. A function-like macro's name has its parameters."""
        self.values |= _parse((*platform.version_macros, *target.defines))
        self._compiler, self._chip = compiler, (platform.arch_name, platform.compiler_name)
        self._given = (*self.target_macros, *target.unknown)
        self.guards = guards_of(platform, UNKNOWN_VALUE)
        self._is_in_family = platform.is_in_family
        for flag in flags:
            if flag.startswith("-D"):
                self.values |= _parse([flag])
            elif flag.startswith("-U"):
                self.values.pop(flag[2:], None)
                self._declared_undefined.append(flag[2:])

    def _is_defined(self, name: str, *, after_unread_header: bool = False) -> bool | None:
        """None is unknown: the name is the toolchain's, or a header out of sight may define it."""
        if name in self.values:
            return True
        if name_matches(name, self._declared_undefined):
            return False
        if self.is_declared_unknown(name):
            return None
        if (is_member := self._is_in_family(name)) is not None:
            return is_member and after_unread_header
        if name_matches(name, self._undefined):
            return False
        return None if after_unread_header or _RESERVED.match(name) else False

    @cached_property
    def releases(self) -> list[dict[str, MacroDefinition]]:
        """The version macros that are still open, for each toolkit that may build for the chip."""
        each = (_parse(version_macros(r, self._compiler)) for r in possible_releases(*self._chip))
        return [
            {
                name: MacroDefinition(name, None, value)
                for name, value in release.items()
                if self.values.get(name, UNKNOWN_VALUE) == UNKNOWN_VALUE
                and not name_matches(name, (*self._given, *self._declared_undefined))
            }
            for release in each
        ]

    def is_declared_unknown(self, name: str) -> bool:
        return name_matches(name, self._unknown)


def predefined(facts: Facts, target_name: str) -> dict[str, str]:
    """The hardware's and the target's macros. For any other name, ask `Predefined.is_defined`."""
    return Predefined(facts, target_name).values


def _parse(defines: Iterable[str]) -> dict[str, str]:
    parts = (define.removeprefix("-D").partition("=") for define in defines)
    return {
        name.strip(): UNKNOWN_VALUE if value == "?" else value if equals else "1"
        for name, equals, value in parts
    }
