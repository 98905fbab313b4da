"""Follow the directives of one source: which code is live, and under which macros."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.globs import name_matches
from lockstep.core.text import as_letters
from lockstep.semantics.targets.arithmetic import evaluate
from lockstep.semantics.targets.chunks import CodeChunk, Segment, segments_of
from lockstep.semantics.targets.includes import HeaderSearch
from lockstep.semantics.targets.predefined import UNKNOWN_VALUE, Predefined
from lockstep.source.directives import CONTINUES, OPENS, Directive, header_named
from lockstep.source.languages import C
from lockstep.source.lexer import words
from lockstep.source.macros import Expander, MacroDefinition, TooLargeError, parse_macro

MAX_INCLUDE_DEPTH = 64
MAX_SEGMENTS = 300_000

_HAS_INCLUDE = re.compile(r'__has_include\s*\(\s*("[^"\n]+"|<[^>\n]+>)\s*\)')
_DEFINED = re.compile(r"\bdefined\s*+(?:\(\s*+(\w++)\s*+\)|(\w++))")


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


class _Branch:
    def __init__(self, outer_is_dead: bool, outer_undecided: str) -> None:
        self.outer_undecided = outer_undecided
        self.is_taken = outer_is_dead
        """An earlier branch was taken, so no later one is."""
        self.is_dead = True
        self.earlier_undecided = ""
        self.undecided = outer_undecided
        self.balance = 0


class Preprocessor:
    def __init__(
        self,
        facts: Facts,
        predefined: Predefined,
        search: HeaderSearch,
        segments: dict[str, list[Segment]],
    ) -> None:
        """`segments` holds the files that have been read, by their real paths."""
        self.files: list[str] = []
        self.steps: list[Step] = []
        self.inclusions: list[Inclusion] = []
        self.errors: list[tuple[SourceLine, str]] = []
        parsed = (parse_macro(f"{name} {value}") for name, value in predefined.values.items())
        self.initial = {macro.name: macro for macro in parsed if macro}
        self._facts, self._predefined, self._search = facts, predefined, search
        self._macros = dict(self.initial)
        self._expander = Expander(self._macros)
        self._unsure: dict[str, str] = {}
        """Macros that were last defined or undefined under a condition that is undecided."""
        self._undefined: set[str] = set()
        self._own: set[str] = set()
        """Macros that the tree defines in a dead branch. No outside header would define them."""
        self._once: set[str] = set()
        self._segments = segments
        self._after_unread_header = False
        self._budget = MAX_SEGMENTS

    def read_source(self, path: str, forced: Iterable[str]) -> None:
        """`forced` are the headers of `-include`."""
        self._number(path)
        for header in filter(self._facts.exists, forced):
            self.read(header)
        self.read(path)

    def read(self, path: str, undecided: str = "", trail: tuple[str, ...] = ()) -> None:
        if (real := self._facts.route(path).real) not in self._segments:
            self._segments[real] = segments_of(as_letters(self._facts.text(path)), path)
        segments, file = self._segments[real], self._number(path)
        self._budget -= len(segments) + 1
        if self._budget < 0:
            raise TooLargeError(f"includes more than {MAX_SEGMENTS:,} directives")
        top = _Branch(False, undecided)
        top.is_dead = False
        branches = [top]
        for position, (segment, line) in enumerate(segments):
            branch = branches[-1]
            if isinstance(segment, CodeChunk):
                if not branch.is_dead:
                    self.steps.append(Step(segment, SourceLine(file, line, branch.undecided)))
                    branch.balance += segment.balance if branch.undecided else 0
            elif segment.word == "endif":
                branches.pop()
            elif segment.word in OPENS or segment.word in CONTINUES:
                if segment.word in OPENS:
                    branches.append(_Branch(branch.is_dead, branch.undecided))
                self._enter(branches[-1], segment, segments[position + 1][0], path)
            elif not branch.is_dead:
                self._obey(segment, SourceLine(file, line, branch.undecided), (*trail, path))
            elif segment.word == "define" and (macro := parse_macro(segment.rest)):
                self._own.add(macro.name)

    def _enter(
        self, branch: _Branch, arm: Directive, following: Directive | CodeChunk, path: str
    ) -> None:
        # If two undecided arms each opened a block, the braces would no longer pair up.
        if branch.is_taken or (branch.earlier_undecided and branch.balance):
            branch.is_dead = True
            return
        holds = self._holds(arm, following, path, branch.outer_undecided)
        branch.is_dead, branch.is_taken = holds is False, holds is True
        own_undecided = " ".join(f"#{arm.word} {arm.rest}".split()) if holds is None else ""
        inherited = branch.earlier_undecided and f"{branch.earlier_undecided} (a later arm)"
        branch.undecided = own_undecided or inherited or branch.outer_undecided
        branch.earlier_undecided = branch.earlier_undecided or own_undecided

    def _holds(
        self, arm: Directive, following: Directive | CodeChunk, path: str, undecided: str
    ) -> bool | None:
        if arm.word == "else":
            return True
        condition = arm.rest
        if arm.word.endswith("def"):
            condition = f"{'!' * arm.word.endswith('ndef')}defined {arm.rest}"
        guarded = _guarded_name(condition, following)
        if guarded and self._is_new(guarded):
            return True
        condition = _HAS_INCLUDE.sub(lambda found: self._has_include(found, path), condition)
        self._expander.used.clear()
        expanded = self._expander.expand(words(self._without_defined(condition, undecided), C))
        if any(self._unsure.get(name, undecided) != undecided for name in self._expander.used):
            return self._holds_without_unsure(condition, undecided)
        return self._truth(expanded, undecided)

    def _holds_without_unsure(self, condition: str, undecided: str) -> bool | None:
        sure = {
            n: m for n, m in self._macros.items() if self._unsure.get(n, undecided) == undecided
        }
        self._expander.spend(len(self._macros))
        self._expander.macros = sure
        expanded = self._expander.expand(words(self._without_defined(condition, undecided), C))
        self._expander.macros = self._macros
        return self._truth(expanded, undecided)

    def _truth(self, expanded: list[str], undecided: str) -> bool | None:
        if "defined" in expanded:
            expanded = words(self._without_defined(" ".join(expanded), undecided), C)
        value = evaluate(expanded, lambda n: None if self._is_defined(n, undecided) is None else 0)
        return None if value is None else bool(value)

    def _without_defined(self, condition: str, undecided: str) -> str:
        answers = {True: " 1 ", False: " 0 ", None: f" {UNKNOWN_VALUE} "}
        return _DEFINED.sub(lambda m: answers[self._is_defined(m[1] or m[2], undecided)], condition)

    def _is_defined(self, name: str, undecided: str) -> bool | None:
        if self._unsure.get(name, undecided) != undecided:
            return None
        if name in self._macros or name in self._undefined:
            return name in self._macros
        may_be_foreign = self._after_unread_header and name not in self._own
        return self._predefined.is_defined(name, after_unread_header=may_be_foreign)

    def _is_new(self, name: str) -> bool:
        """An include guard or a default is not defined yet, even if its name is a reserved one."""
        is_new = name not in self._macros and name not in self._unsure
        return is_new and not self._predefined.is_declared_unknown(name)

    def _has_include(self, found: re.Match[str], path: str) -> str:
        header = header_named(found[1])
        exists = header and self._search.find(self._facts, header, path)
        return "1" if exists else UNKNOWN_VALUE

    def _obey(self, directive: Directive, place: SourceLine, trail: tuple[str, ...]) -> None:
        if directive.word == "define" and (macro := parse_macro(directive.rest)):
            self._macros[macro.name] = macro
            self._changed(macro.name, macro, place)
        elif directive.word == "undef":
            self._macros.pop(directive.rest, None)
            self._undefined.add(directive.rest)
            self._changed(directive.rest, directive.rest, place)
        elif directive.word == "include":
            self._include(directive.rest, place, trail)
        elif directive.word == "error":
            self.errors.append((place, " ".join(directive.rest.split())))
        elif directive.word == "pragma" and directive.rest == "once":
            self._once.add(self._facts.route(trail[-1]).real)

    def _changed(self, name: str, what: MacroDefinition | str, place: SourceLine) -> None:
        self._unsure.pop(name, None)
        if place.undecided:
            self._unsure[name] = place.undecided
        self.steps.append(Step(what, place))

    def _include(self, written: str, place: SourceLine, trail: tuple[str, ...]) -> None:
        header = header_named(written)
        header = header or header_named("".join(self._expander.expand(words(written, C))))
        name, quoted = header or ("", False)
        path = header and self._search.find(self._facts, header, trail[-1])
        if not path and self._search.is_toolchain(name, quoted=quoted):
            return
        path = path or self._search.guess(self._facts, name, trail[-1])
        if path or (quoted and not name_matches(name, self._search.external)):
            self.inclusions.append(Inclusion(place, name, self._number(path) if path else None))
        if not path or not self._facts.exists(path):
            self._after_unread_header |= not place.undecided
        elif len(trail) >= MAX_INCLUDE_DEPTH:
            raise UnreadableError(
                f"{trail[-1]}:{place.line} nests includes more than {MAX_INCLUDE_DEPTH} deep;"
                " does a header lack its guard?"
            )
        elif self._facts.route(path).real not in self._once and not (
            place.undecided and path in trail
        ):
            self.read(path, place.undecided, trail)

    def _number(self, path: str) -> int:
        if path not in self.files:
            self.files.append(path)
        return self.files.index(path)


def _guarded_name(condition: str, following: Directive | CodeChunk) -> str | None:
    """The X of `#ifndef X` that is followed by `#define X`."""
    tested = _DEFINED.fullmatch(condition[1:].strip()) if condition.startswith("!") else None
    if not tested or not isinstance(following, Directive) or following.word != "define":
        return None
    macro = parse_macro(following.rest)
    return macro.name if macro and macro.name == (tested[1] or tested[2]) else None
