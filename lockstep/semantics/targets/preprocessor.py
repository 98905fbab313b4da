"""Follow the directives of one source: which code is live, and under which macros."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.globs import name_matches
from lockstep.semantics.targets.chip_tests import NO_CHIP_TEST, ChipTest, ChipTests
from lockstep.semantics.targets.chunks import BranchText, CodeChunk, split_file
from lockstep.semantics.targets.conditions import DEFINED, MacroTable
from lockstep.semantics.targets.includes import HeaderSearch
from lockstep.semantics.targets.predefined import UNKNOWN_VALUE, Predefined
from lockstep.source.directives import OPENS, Directive, header_named
from lockstep.source.languages import C
from lockstep.source.lexer import words
from lockstep.source.macros import MacroDefinition, TooLargeError, parse_macro

MAX_INCLUDE_DEPTH = 64
MAX_SEGMENTS = 300_000
_MOST_FIRST_HEADERS = 16
"""For each target. A nested header ends first, so the one that all share is among them."""

_HAS_INCLUDE = re.compile(r'__has_include\s*\(\s*("[^"\n]+"|<[^>\n]+>)\s*\)')


class SourceLine(Struct, frozen=True, array_like=True):
    file: int
    """A position in the list of the files that were read."""
    line: int
    undecided: str = ""
    """The condition that could not be decided, if whether this is live hangs on one."""


class Inclusion(Struct, frozen=True, array_like=True):
    place: SourceLine
    name: str
    found: int | None


class Step(NamedTuple):
    """Live code, a definition, or the name of a macro that is undefined."""

    what: CodeChunk | MacroDefinition | str
    place: SourceLine


class ReadBranch(NamedTuple):
    """A branch, live or dead, of an `#if` that stands in live code."""

    directive: Directive
    place: SourceLine
    text: BranchText
    is_live: bool
    step: int
    """How many steps come before it."""
    test: ChipTest
    group: "list[ReadBranch]"


class _OpenIf:
    def __init__(self, outer: "_OpenIf | None", undecided: str) -> None:
        self.branches: list[ReadBranch] = []
        self.outer_undecided = self.undecided = undecided
        self.earlier_undecided = ""
        self.is_taken = False
        """An earlier branch was taken, so no later one is."""
        self.balance = 0
        self.is_about_chip: bool = bool(outer and outer.is_about_chip)
        self.is_about_vendor: bool = bool(outer and outer.is_about_vendor)
        self.is_inside_device_only: bool = bool(outer and outer.is_device_only)
        self.is_device_only: bool = self.is_inside_device_only


class _FirstHeader(NamedTuple):
    reader: "Preprocessor"
    """As it was at the header's end."""
    reals: set[str]
    reads: dict[str, str]


@lru_cache(maxsize=64)
def _first_headers(_: Predefined) -> dict[object, _FirstHeader]:
    return {}


class Preprocessor:
    def __init__(self, facts: Facts, predefined: Predefined, search: HeaderSearch) -> None:
        self.branches: list[ReadBranch] = []
        self.files: list[str] = []
        self.steps: list[Step] = []
        self.inclusions: list[Inclusion] = []
        self.errors: list[tuple[SourceLine, str]] = []
        parsed = (parse_macro(f"{name} {value}") for name, value in predefined.values.items())
        self.initial = {macro.name: macro for macro in (*predefined.guards, *parsed) if macro}
        self.table = MacroTable(predefined, self.initial)
        self._facts, self._predefined, self._search = facts, predefined, search
        self._tests = ChipTests(self.table, predefined)
        self._once: set[str] = set()
        self._budget = MAX_SEGMENTS

    def read_source(self, path: str, forced: Iterable[str]) -> None:
        """`forced` are the headers of `-include`."""
        self._number(path)
        for header in filter(self._facts.exists, forced):
            self.read(header)
        self.read(path)

    def read(self, path: str, undecided: str = "", trail: tuple[str, ...] = ()) -> None:
        (segments, texts), file = split_file(self._facts.read(path), path), self._number(path)
        self._budget -= len(segments) + 1
        if self._budget < 0:
            raise TooLargeError(f"includes more than {MAX_SEGMENTS:,} directives")
        opened, position, trail = [_OpenIf(None, undecided)], 0, (*trail, path)
        while position < len(segments):
            (segment, line), inner = segments[position], opened[-1]
            position += 1
            if isinstance(segment, CodeChunk):
                self.steps.append(Step(segment, SourceLine(file, line, inner.undecided)))
                inner.balance += segment.balance if inner.undecided else 0
            elif segment.word == "endif":
                opened.pop()
            elif text := texts.get(position - 1):
                if segment.word in OPENS:
                    opened.append(inner := _OpenIf(inner, inner.undecided))
                is_live, test = self._enter(inner, segment, segments[position][0], path)
                place = SourceLine(
                    file, line, inner.undecided if is_live else inner.outer_undecided
                )
                group = inner.branches
                group.append(
                    ReadBranch(segment, place, text, is_live, len(self.steps), test, group)
                )
                self.branches.append(group[-1])
                if not is_live:
                    self.table.in_dead_code |= text.macros
                    self._note_tests(text.macros, inner)
                    position = text.end
            else:
                self._obey(segment, SourceLine(file, line, inner.undecided), trail, inner)

    def unclosed_in(self, file: int) -> int:
        """The braces that a file's live code leaves open."""
        own = (what for what, place in self.steps if place.file == file)
        return sum(what.balance for what in own if isinstance(what, CodeChunk))

    def _enter(
        self, inner: _OpenIf, arm: Directive, following: Directive | CodeChunk, path: str
    ) -> tuple[bool, ChipTest]:
        # If two undecided arms each opened a block, the braces would no longer pair up.
        if inner.is_taken or (inner.earlier_undecided and inner.balance):
            return False, NO_CHIP_TEST
        holds, test = self._holds(arm, following, path, inner.outer_undecided)
        inner.is_taken = holds is True
        own_undecided = " ".join(f"#{arm.word} {arm.rest}".split()) if holds is None else ""
        inherited = inner.earlier_undecided and f"{inner.earlier_undecided} (a later arm)"
        inner.undecided = own_undecided or inherited or inner.outer_undecided
        inner.earlier_undecided = inner.earlier_undecided or own_undecided
        inner.is_about_chip |= test.is_about_chip
        inner.is_about_vendor |= test.is_about_vendor
        inner.is_device_only = inner.is_inside_device_only or test.on_host is False
        return holds is not False, test

    def _holds(
        self, arm: Directive, following: Directive | CodeChunk, path: str, undecided: str
    ) -> tuple[bool | None, ChipTest]:
        if arm.word == "else":
            return True, NO_CHIP_TEST
        condition = arm.rest
        if arm.word.endswith("def"):
            condition = f"{'!' * arm.word.endswith('ndef')}defined {arm.rest}"
        guarded = _guarded_name(condition, following)
        if guarded and self.table.is_new(guarded):
            return True, NO_CHIP_TEST
        if "__has_include" in condition:
            condition = _HAS_INCLUDE.sub(lambda found: self._has_include(found, path), condition)
        return self._tests.decide(condition, undecided)

    def _note_tests(self, macros: Iterable[str], inner: _OpenIf) -> None:
        if inner.is_about_chip:
            self._tests.of_chip.update(macros)
        if inner.is_about_vendor:
            self._tests.of_vendor.update(macros)

    def _has_include(self, found: re.Match[str], path: str) -> str:
        header = header_named(found[1])
        exists = header and self._search.find(self._facts, header, path)
        return "1" if exists else UNKNOWN_VALUE

    def _obey(
        self, directive: Directive, place: SourceLine, trail: tuple[str, ...], inner: _OpenIf
    ) -> None:
        if directive.word == "define" and (macro := parse_macro(directive.rest)):
            self.table.assign(macro.name, macro, place.undecided)
            self.steps.append(Step(macro, place))
            if inner.is_about_chip or inner.is_about_vendor:
                self._note_tests((macro.name,), inner)
            if inner.is_device_only:
                self._tests.device_only.add(macro.name)
        elif directive.word == "undef":
            self.table.assign(directive.rest, None, place.undecided)
            self.steps.append(Step(directive.rest, place))
        elif directive.word == "include":
            self._include(directive.rest, place, trail)
        elif directive.word == "error":
            self.errors.append((place, " ".join(directive.rest.split())))
        elif directive.word == "pragma" and directive.rest == "once":
            self._once.add(self._facts.route(trail[-1]).real)

    def _include(self, written: str, place: SourceLine, trail: tuple[str, ...]) -> None:
        header = header_named(written)
        header = header or header_named("".join(self.table.expander.expand(words(written, C))))
        name, quoted = header or ("", False)
        path = header and self._search.find(self._facts, header, trail[-1])
        if not path and self._search.is_toolchain(name, quoted=quoted):
            return
        path = path or self._search.guess(self._facts, name, trail[-1])
        if path or (quoted and not name_matches(name, self._search.external)):
            self.inclusions.append(Inclusion(place, name, self._number(path) if path else None))
        if not path or not self._facts.exists(path):
            self.table.after_unread_header |= not place.undecided
        elif len(trail) >= MAX_INCLUDE_DEPTH:
            raise UnreadableError(
                f"{trail[-1]}:{place.line} nests includes more than {MAX_INCLUDE_DEPTH} deep;"
                " does a header lack its guard?"
            )
        elif self._facts.route(path).real not in self._once and not (
            place.undecided and path in trail
        ):
            if self.steps or self.branches or self.errors or path != self.files[-1]:
                self.read(path, place.undecided, trail)
            else:
                self._read_first(path, trail)

    def _read_first(self, path: str, trail: tuple[str, ...]) -> None:
        """A header that comes before all code gives every source the same, so it is read once."""
        known, number = _first_headers(self._predefined), len(self.files) - 1
        key = path, number, len(trail), self._search, self.table.after_unread_header
        before = {self._facts.route(file).real for file in self.files[:number]}
        if key in known and before.isdisjoint(known[key].reals):
            self._facts.depend_on(known[key].reads)
            self._take_over(known[key].reader, number, 0)
            return
        included = len(self.inclusions)
        with self._facts.recording() as reads:
            self.read(path, "", trail)
        named = {i.found for i in self.inclusions[included:] if i.found is not None}
        reals = {self._facts.route(self.files[file]).real for file in (number, *named)}
        if before.isdisjoint(reals) and len(known) < _MOST_FIRST_HEADERS:
            kept = Preprocessor(self._facts, self._predefined, self._search)
            kept._take_over(self, 0, included)
            kept._once &= reals
            known[key] = _FirstHeader(kept, reals, dict(reads))

    def _take_over(self, other: "Preprocessor", first_file: int, first_inclusion: int) -> None:
        self.files[first_file:] = other.files[first_file:]
        self.inclusions += other.inclusions[first_inclusion:]
        self.steps, self.branches, self.errors = other.steps[:], other.branches[:], other.errors[:]
        self._once, self._budget = self._once | other._once, other._budget
        self.table.take_over(other.table)
        self._tests.take_over(other._tests)

    def _number(self, path: str) -> int:
        if path not in self.files:
            self.files.append(path)
        return self.files.index(path)


def _guarded_name(condition: str, following: Directive | CodeChunk) -> str | None:
    """The X of `#ifndef X` that is followed by `#define X`."""
    tested = DEFINED.fullmatch(condition[1:].strip()) if condition.startswith("!") else None
    if not tested or not isinstance(following, Directive) or following.word != "define":
        return None
    macro = parse_macro(following.rest)
    return macro.name if macro and macro.name == (tested[1] or tested[2]) else None
