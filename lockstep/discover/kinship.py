"""What two names say about their code, and how alike that code must then be."""

import posixpath
from collections.abc import Iterable
from typing import Literal, NamedTuple

from lockstep.discover import vocabulary
from lockstep.families.naming import words_of

Kind = Literal["target", "shadow", "renamed", "dtype", "variant"]

NEEDED: dict[Kind, float] = {
    "target": 0.4,
    "shadow": 0.5,
    "renamed": 0.55,
    "dtype": 0.6,
    "variant": 0.85,
}
"""The less the names say, the more the code has to. The strongest kind comes first."""

_MAX_OTHER_WORDS = 3


class Name(NamedTuple):
    words: frozenset[str]
    """Those of the whole path, or of a function's name."""
    last: frozenset[str]
    """Those of the file's own name."""
    folder: str = ""


def file_name(path: str) -> Name:
    folder, last = posixpath.split(path)
    return Name(_words(path), _words(last), folder)


def function_name(name: str) -> Name:
    words = _words(f"::{name}")
    return Name(words, words)


def _words(location: str) -> frozenset[str]:
    return frozenset(words_of(location.replace("x86_64", "x86")))


class Targets:
    """The words that name a target in one tree: the well-known ones, and its own."""

    def __init__(self, learnt: Iterable[str] = ()) -> None:
        self.learnt = frozenset(learnt)
        self._among: dict[frozenset[str], frozenset[str]] = {}

    def among(self, words: frozenset[str]) -> frozenset[str]:
        if words not in self._among:
            known = filter(vocabulary.is_known_target, words)
            self._among[words] = (words & self.learnt).union(known)
        return self._among[words]

    def without(self, words: frozenset[str]) -> frozenset[str]:
        return words - self.among(words)


def kinship(first: Name, second: Name, targets: Targets) -> Kind | None:
    ours, theirs = targets.without(first.words), targets.without(second.words)
    other = ours ^ theirs
    same_target = targets.among(first.words) == targets.among(second.words)
    if not other:
        return "variant" if same_target and first.folder == second.folder == "" else "target"
    our_last, their_last = targets.without(first.last), targets.without(second.last)
    if our_last == their_last and our_last - vocabulary.ROLES:
        return "shadow"
    if same_target and _are_dtypes(other):
        return "dtype"
    shared = our_last & their_last
    if len(other) > _MAX_OTHER_WORDS or 2 * len(shared) < max(len(our_last), len(their_last), 1):
        return None
    if same_target:
        return "variant"
    return None if _are_dtypes(other) or other & vocabulary.NEVER_TARGETS else "renamed"


def _are_dtypes(words: frozenset[str]) -> bool:
    if len(words) == 2 and vocabulary.differ_in_precision(*words):
        return True
    return all(map(vocabulary.is_dtype, words))
