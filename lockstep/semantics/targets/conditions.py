"""The macros at one point of a source, and whether an `#if` holds under them."""

import re
from collections.abc import Iterable
from functools import lru_cache

from lockstep.semantics.targets.arithmetic import evaluate
from lockstep.semantics.targets.chunks import NAME
from lockstep.semantics.targets.predefined import UNKNOWN_VALUE, Predefined
from lockstep.source.languages import C
from lockstep.source.lexer import words
from lockstep.source.macros import Expander, MacroDefinition

DEFINED = re.compile(r"\bdefined\s*+(?:\(\s*+(\w++)\s*+\)|(\w++))")

_ANSWERS = {True: " 1 ", False: " 0 ", None: f" {UNKNOWN_VALUE} "}


class MacroTable:
    """`undecided` is always the undecided condition, if any, that the caller stands under."""

    def __init__(self, predefined: Predefined, initial: dict[str, MacroDefinition]) -> None:
        self._predefined, self._macros = predefined, dict(initial)
        self.expander = Expander(self._macros)
        self.after_unread_header = False
        self.in_dead_code: set[str] = set()
        """Macros that the tree defines in a dead branch. No outside header would define them."""
        self._unsure: dict[str, str] = {}
        """Macros that were last defined or undefined under a condition that is undecided."""
        self._undefined: set[str] = set()
        self._last: list[str] = []

    def take_over(self, other: "MacroTable") -> None:
        """Become as the other is, which has the same predefined macros."""
        self._macros, self._unsure = dict(other._macros), dict(other._unsure)
        self.in_dead_code, self._undefined = set(other.in_dead_code), set(other._undefined)
        self.expander.macros, self.expander.budget = self._macros, other.expander.budget
        self.after_unread_header = other.after_unread_header

    def assign(self, name: str, macro: MacroDefinition | None, undecided: str) -> None:
        if macro:
            self._macros[name] = macro
        else:
            self._macros.pop(name, None)
            self._undefined.add(name)
        self._unsure.pop(name, None)
        if undecided:
            self._unsure[name] = undecided

    def is_new(self, name: str) -> bool:
        """An include guard or a default is not defined yet, even if its name is a reserved one."""
        is_new = name not in self._macros and name not in self._unsure
        return is_new and not self._predefined.is_declared_unknown(name)

    def holds(self, condition: str, undecided: str) -> bool | None:
        """A test of the toolkit is decided if all that build for the chip agree on it."""
        if (holds := self._holds(condition, undecided)) is not None:
            return holds
        releases = self._predefined.releases
        if not releases or releases[0].keys().isdisjoint((*self.expander.used, *self._last)):
            return None
        before = {name: self._macros[name] for name in releases[0] if name in self._macros}
        is_own = any(macro.text != UNKNOWN_VALUE for macro in before.values())
        if is_own or not self._undefined.isdisjoint(releases[0]):
            return None
        answers = set[bool | None]()
        for release in (releases[-1], *releases):
            self._macros.update(release)
            answers.add(self._holds(condition, undecided))
            if None in answers or len(answers) > 1:
                break
        for name in releases[0]:
            del self._macros[name]
        self._macros.update(before)
        return answers.pop() if len(answers) == 1 else None

    def _holds(self, condition: str, undecided: str) -> bool | None:
        expanded = self._expanded(condition, undecided)
        if self._unsure and any(self._is_unsure(name, undecided) for name in self.expander.used):
            sure = {n: m for n, m in self._macros.items() if not self._is_unsure(n, undecided)}
            self.expander.spend(len(self._macros))
            self.expander.macros = sure
            expanded = self._expanded(condition, undecided)
            self.expander.macros = self._macros
        if "defined" in expanded:
            expanded = words(self._without_defined(" ".join(expanded), undecided), C)
        self._last = expanded
        value = evaluate(expanded, lambda n: None if self._is_defined(n, undecided) is None else 0)
        return None if value is None else bool(value)

    def holds_without(self, names: Iterable[str], condition: str, undecided: str) -> bool | None:
        removed = {name: self._macros.pop(name) for name in names if name in self._macros}
        added = removed.keys() - self._undefined
        self._undefined |= added
        holds = self.holds(condition, undecided)
        self._macros.update(removed)
        self._undefined -= added
        return holds

    def names_behind(self, condition: str) -> frozenset[str]:
        """Its names, and all those that the last `holds` came across."""
        texts = (self._macros[name].text for name in self.expander.used if name in self._macros)
        return _names(condition).union(self.expander.used, self._last, *map(_names, texts))

    def state_of(self, names: frozenset[str]) -> list[object]:
        """All that `holds` can learn about these names."""
        unsure = [self._unsure.get(name) for name in names] if self._unsure else None
        dead = self.in_dead_code & names
        return [
            self.after_unread_header,
            unsure,
            self._undefined & names,
            dead,
            *map(self._macros.get, names),
        ]

    def _expanded(self, condition: str, undecided: str) -> list[str]:
        self.expander.used.clear()
        return self.expander.expand(words(self._without_defined(condition, undecided), C))

    def _without_defined(self, condition: str, undecided: str) -> str:
        return DEFINED.sub(lambda m: _ANSWERS[self._is_defined(m[1] or m[2], undecided)], condition)

    def _is_unsure(self, name: str, undecided: str) -> bool:
        return self._unsure.get(name, undecided) != undecided

    def _is_defined(self, name: str, undecided: str) -> bool | None:
        if self._is_unsure(name, undecided):
            return None
        if name in self._macros or name in self._undefined:
            return name in self._macros
        may_be_foreign = self.after_unread_header and name not in self.in_dead_code
        return self._predefined.is_defined(name, after_unread_header=may_be_foreign)


@lru_cache(maxsize=4096)
def _names(text: str) -> frozenset[str]:
    return frozenset(NAME.findall(text))
