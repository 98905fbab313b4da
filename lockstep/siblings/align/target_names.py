"""How two members say the same thing: each has its own name for its target."""

import re
from collections.abc import Sequence
from functools import lru_cache

from lockstep.source.families.naming import ARCHITECTURE, CODE_NAMES, mark_pattern
from lockstep.source.families.units import Unit


class Neutral(dict[str, str]):
    """Maps a token to itself without any of the given target names."""

    def __init__(self, marks: tuple[str, ...]) -> None:
        self._marks, self._has_marks = mark_pattern(marks), bool(marks)

    def of_all(self, tokens: Sequence[str]) -> tuple[str, ...]:
        return tuple(map(self.__getitem__, tokens) if self._has_marks else tokens)

    def __missing__(self, token: str) -> str:
        stripped, found = self._marks.subn("_", token)
        if found:
            stripped = re.sub(r"(?<=\w)_+|_+(?=\W|$)", "_", stripped)
            stripped = "_".join(filter(None, stripped.split("_"))) or "@"
        self[token] = stripped
        return stripped


# Many pairs differ in the same names.
_neutral = lru_cache(maxsize=64)(Neutral)


class TargetNames:
    """Spells a token of `source` as `sibling` would."""

    def __init__(self, source: Unit, sibling: Unit) -> None:
        self._source, self._sibling = source, sibling
        ours, theirs = source.member.marks, sibling.member.marks
        self._own = tuple(mark for mark in ours if mark not in theirs)
        self._counterparts = _counterparts(self._own, [m for m in theirs if m not in ours])
        self.neutral = _neutral(tuple(sorted(set(ours) ^ set(theirs))))

    def translate(self, token: str) -> str:
        if self.neutral[token] == token or not mark_pattern(self._own).search(token):
            return token
        known = self._sibling.document.names
        swapped = mark_pattern(self._own).sub(self._swap, token)
        if swapped in known or (token not in known and token not in self._source.document.names):
            return swapped
        if token in known:
            return token
        alike = [name for name in known if self.neutral[name] == self.neutral[token]]
        return alike[0] if len(alike) == 1 else swapped

    def _swap(self, found: re.Match[str]) -> str:
        spelled = found[0]
        word = self._counterparts.get(spelled.lower().replace("_", ""))
        if word is None:
            return spelled
        if "_" in spelled:
            word = re.sub(r"(?<=[a-z])(?=\d)", "_", word, count=1)
        if spelled.isupper():
            return word.upper()
        return word.capitalize() if spelled[0].isupper() else word


def _counterparts(ours: tuple[str, ...], theirs: list[str]) -> dict[str, str]:
    """Pair code names with code names, chips with chips, and other words in their order."""

    def kind(mark: str) -> int:
        return (mark in CODE_NAMES) + bool(ARCHITECTURE.fullmatch(mark))

    paired: dict[str, str] = {}
    for wanted in range(3):
        of_ours, of_theirs = ([m for m in side if kind(m) == wanted] for side in (ours, theirs))
        paired.update(zip(reversed(of_ours), reversed(of_theirs), strict=False))
    return paired
