"""Follow the directives of one source: which code is live, and under which macros."""

import re
from typing import NamedTuple

from msgspec import Struct

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.globs import name_matches
from lockstep.semantics.targets.arithmetic import evaluate
from lockstep.semantics.targets.directives import CodeChunk, Directive, Piece, pieces_of
from lockstep.semantics.targets.expansion import Expander, Macro, TooLargeError, parse_macro
from lockstep.semantics.targets.includes import Search
from lockstep.semantics.targets.macros import UNKNOWN_VALUE, Predefined
from lockstep.source.languages import C
from lockstep.source.lexer import words

MAX_INCLUDE_DEPTH = 64
MAX_PIECES = 300_000

_CONDITIONALS = frozenset({"if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else"})
_HEADER = re.compile(r'"([^"\n]+)"|<([^>\n]+)>')
_HAS_INCLUDE = re.compile(r'__has_include\s*\(\s*(?:"([^"\n]+)"|<([^>\n]+)>)\s*\)')
_DEFINED = re.compile(r"\bdefined\s*+(?:\(\s*+(\w++)\s*+\)|(\w++))")


class Place(Struct, frozen=True, array_like=True):
    file: int
    """A position in the list of the files that were read."""
    line: int
    doubt: str = ""
    """The condition that could not be decided, if whether this is live hangs on one."""


class Inclusion(Struct, frozen=True, array_like=True):
    place: Place
    name: str
    found: int | None


class Step(NamedTuple):
    """Live code, a definition, or the name of a macro that is undefined."""

    what: CodeChunk | Macro | str
    place: Place


class _Branch:
    def __init__(self, outer_is_dead: bool, outer_doubt: str) -> None:
        self.outer_doubt = outer_doubt
        self.is_settled = outer_is_dead
        """No later arm can be live."""
        self.is_dead = True
        self.earlier_doubt = ""
        self.doubt = outer_doubt
        self.balance = 0


class Preprocessor:
    def __init__(
        self, facts: Facts, predefined: Predefined, search: Search, pieces: dict[str, list[Piece]]
    ) -> None:
        """`pieces` holds the files that have been read, by their real paths."""
        self.files: list[str] = []
        self.steps: list[Step] = []
        self.inclusions: list[Inclusion] = []
        self.errors: list[tuple[Place, str]] = []
        parsed = (parse_macro(f"{name} {value}") for name, value in predefined.values.items())
        self.initial = {macro.name: macro for macro in parsed if macro}
        self._facts, self._predefined, self._search = facts, predefined, search
        self._macros = dict(self.initial)
        self._expander = Expander(self._macros)
        self._doubted: dict[str, str] = {}
        """Macros that were last defined or undefined under a condition that is undecided."""
        self._undefined: set[str] = set()
        self._own: set[str] = set()
        """Macros that the tree defines in dead arms, so that no unread header is their source."""
        self._once: set[str] = set()
        self._pieces = pieces
        self._after_unread_header = False
        self._budget = MAX_PIECES

    def read(self, path: str, doubt: str = "", trail: tuple[str, ...] = ()) -> None:
        if (real := self._facts.route(path).real) not in self._pieces:
            self._pieces[real] = pieces_of(self._facts.text(path), path)
        pieces, file = self._pieces[real], self._number(path)
        self._budget -= len(pieces) + 1
        if self._budget < 0:
            raise TooLargeError(f"includes more than {MAX_PIECES:,} directives")
        top = _Branch(False, doubt)
        top.is_dead = False
        branches = [top]
        for position, piece in enumerate(pieces):
            branch = branches[-1]
            if isinstance(piece, CodeChunk):
                if not branch.is_dead:
                    self.steps.append(Step(piece, Place(file, piece.line, branch.doubt)))
                    branch.balance += piece.balance if branch.doubt else 0
            elif piece.word == "endif":
                branches.pop()
            elif piece.word in _CONDITIONALS:
                if piece.word.startswith("if"):
                    branches.append(_Branch(branch.is_dead, branch.doubt))
                self._enter(branches[-1], piece, pieces[position + 1], path)
            elif not branch.is_dead:
                self._obey(piece, Place(file, piece.line, branch.doubt), (*trail, path))
            elif piece.word == "define" and (macro := parse_macro(piece.rest)):
                self._own.add(macro.name)

    def _enter(self, branch: _Branch, arm: Directive, following: Piece, path: str) -> None:
        # If two undecided arms each opened a block, the braces would no longer pair up.
        if branch.is_settled or (branch.earlier_doubt and branch.balance):
            branch.is_dead = True
            return
        holds = self._holds(arm, following, path, branch.outer_doubt)
        branch.is_dead, branch.is_settled = holds is False, holds is True
        own_doubt = " ".join(f"#{arm.word} {arm.rest}".split()) if holds is None else ""
        inherited = branch.earlier_doubt and f"{branch.earlier_doubt} (a later arm)"
        branch.doubt = own_doubt or inherited or branch.outer_doubt
        branch.earlier_doubt = branch.earlier_doubt or own_doubt

    def _holds(self, arm: Directive, following: Piece, path: str, doubt: str) -> bool | None:
        if arm.word == "else":
            return True
        condition = arm.rest
        if arm.word.endswith("def"):
            condition = f"{'!' * arm.word.endswith('ndef')}defined {arm.rest}"
        guarded = _guarded_name(condition, following)
        if guarded and self._is_own_to_define(guarded):
            return True
        condition = _HAS_INCLUDE.sub(lambda found: self._has_include(found, path), condition)
        self._expander.used.clear()
        expanded = self._expander.expand(words(self._without_defined(condition, doubt), C))
        if any(self._doubted.get(name, doubt) != doubt for name in self._expander.used):
            return self._holds_without_doubted(condition, doubt)
        return self._truth(expanded, doubt)

    def _holds_without_doubted(self, condition: str, doubt: str) -> bool | None:
        sure = {n: m for n, m in self._macros.items() if self._doubted.get(n, doubt) == doubt}
        self._expander.spend(len(self._macros))
        self._expander.macros = sure
        expanded = self._expander.expand(words(self._without_defined(condition, doubt), C))
        self._expander.macros = self._macros
        return self._truth(expanded, doubt)

    def _truth(self, expanded: list[str], doubt: str) -> bool | None:
        if "defined" in expanded:
            expanded = words(self._without_defined(" ".join(expanded), doubt), C)
        value = evaluate(expanded, lambda n: None if self._is_defined(n, doubt) is None else 0)
        return None if value is None else bool(value)

    def _without_defined(self, condition: str, doubt: str) -> str:
        answers = {True: " 1 ", False: " 0 ", None: f" {UNKNOWN_VALUE} "}
        return _DEFINED.sub(lambda m: answers[self._is_defined(m[1] or m[2], doubt)], condition)

    def _is_defined(self, name: str, doubt: str) -> bool | None:
        if self._doubted.get(name, doubt) != doubt:
            return None
        if name in self._macros or name in self._undefined:
            return name in self._macros
        may_be_foreign = self._after_unread_header and name not in self._own
        return self._predefined.is_defined(name, after_unread_header=may_be_foreign)

    def _is_own_to_define(self, name: str) -> bool:
        """An include guard or a default is the file's own, whatever its name looks like."""
        is_new = name not in self._macros and name not in self._doubted
        return is_new and not self._predefined.is_declared_unknown(name)

    def _has_include(self, found: re.Match[str], path: str) -> str:
        exists = self._search.find(self._facts, found[1] or found[2], path if found[1] else None)
        return "1" if exists else UNKNOWN_VALUE

    def _obey(self, directive: Directive, place: Place, trail: tuple[str, ...]) -> None:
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

    def _changed(self, name: str, what: Macro | str, place: Place) -> None:
        self._doubted.pop(name, None)
        if place.doubt:
            self._doubted[name] = place.doubt
        self.steps.append(Step(what, place))

    def _include(self, written: str, place: Place, trail: tuple[str, ...]) -> None:
        header = _HEADER.match(written)
        header = header or _HEADER.match("".join(self._expander.expand(words(written, C))))
        name, quoted = (header[1] or header[2], bool(header[1])) if header else ("", False)
        path = name and self._search.find(self._facts, name, trail[-1] if quoted else None)
        if not path and self._search.is_toolchain(name, quoted=quoted):
            return
        path = path or self._search.guess(self._facts, name, trail[-1])
        if path or (quoted and not name_matches(name, self._search.external)):
            self.inclusions.append(Inclusion(place, name, self._number(path) if path else None))
        if not path or not self._facts.exists(path):
            self._after_unread_header |= not place.doubt
        elif len(trail) >= MAX_INCLUDE_DEPTH:
            raise UnreadableError(
                f"{trail[-1]}:{place.line} nests includes more than {MAX_INCLUDE_DEPTH} deep;"
                " does a header lack its guard?"
            )
        elif self._facts.route(path).real not in self._once and not (place.doubt and path in trail):
            self.read(path, place.doubt, trail)

    def _number(self, path: str) -> int:
        if path not in self.files:
            self.files.append(path)
        return self.files.index(path)


def _guarded_name(condition: str, following: Piece) -> str | None:
    """The X of `#ifndef X` that is followed by `#define X`."""
    tested = _DEFINED.fullmatch(condition[1:].strip()) if condition.startswith("!") else None
    if not tested or not isinstance(following, Directive) or following.word != "define":
        return None
    macro = parse_macro(following.rest)
    return macro.name if macro and macro.name == (tested[1] or tested[2]) else None
