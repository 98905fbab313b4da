"""What two names say about their code, and how alike that code must then be."""

import posixpath
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from lockstep.siblings.discover import vocabulary
from lockstep.source.families.naming import words_of

Kind = Literal["target", "shadow", "renamed", "fork", "dtype", "extended", "copy", "variant"]

NEEDED: dict[Kind, float] = {
    "target": 0.5,
    "shadow": 0.55,
    "renamed": 0.7,
    "fork": 0.33,
    "dtype": 0.75,
    "extended": 0.68,
    "copy": 0.88,
    "variant": 0.92,
}
"""The less the names say, the more the code has to. Sets are formed in this order."""

ACROSS_TARGETS: tuple[Kind, ...] = ("target", "shadow", "renamed", "fork")

_MAX_OTHER_WORDS, _MAX_OTHER_FOLDERS = 3, 2
_TINY, _SHORT, _NEEDED_IF_SHORT = 30, 100, 0.7
_KERNEL_SUFFIXES = (".cu", ".hip", ".metal", ".cl")


class NameWords(NamedTuple):
    words: frozenset[str]
    """The words of the whole path, or of a function's name."""
    last: frozenset[str]
    """The words of the file's own name."""
    suffix: str = ""
    markers: frozenset[str] = frozenset()
    """The words that stand where a target would: in a folder, or at an end of the file's name."""


def file_name(path: str) -> NameWords:
    folder, last = posixpath.split(path)
    own = _words(last)
    outer = _words(f"::{folder}")
    markers = frozenset(outer + own[:1] + own[-1:])
    return NameWords(frozenset(outer + own), frozenset(own), posixpath.splitext(last)[1], markers)


def function_name(name: str) -> NameWords:
    words = frozenset(_words(f"::{name}"))
    return NameWords(words, words)


@lru_cache(maxsize=256)
def _words(location: str) -> tuple[str, ...]:
    return tuple(words_of(location.replace("x86_64", "x64")))


class Targets:
    """The words that name a target in one tree: the well-known ones, and its own."""

    def __init__(self, learnt: Iterable[str] = ()) -> None:
        self.learnt = frozenset(learnt)
        self.among = cache(self._among)

    def _among(self, words: frozenset[str]) -> frozenset[str]:
        return (words & self.learnt).union(filter(vocabulary.is_known_target, words))

    def without(self, words: frozenset[str]) -> frozenset[str]:
        return words - self.among(words)


def name_relation(first: NameWords, second: NameWords, targets: Targets) -> Kind | None:
    ours, theirs = targets.without(first.words), targets.without(second.words)
    other = ours ^ theirs
    same_target = targets.among(first.words) == targets.among(second.words)
    if not other:
        if same_target and first.suffix == second.suffix:
            return "copy" if first.suffix else "variant"
        return "target"
    if all(any(map(vocabulary.has_opposite, own)) for own in (ours - theirs, theirs - ours)):
        return None
    if _are_dtypes(other):
        return "dtype" if same_target else None
    our_last, their_last = targets.without(first.last), targets.without(second.last)
    if our_last == their_last:
        # A header with one name in two distant folders is more often an older generation.
        is_nearby = not same_target and len(other) <= _MAX_OTHER_FOLDERS
        overrides = first.suffix in _KERNEL_SUFFIXES or is_nearby
        return "shadow" if overrides and our_last - vocabulary.ROLES else "copy"
    margin = 2 * len(our_last & their_last) - max(len(our_last), len(their_last))
    if len(other) > _MAX_OTHER_WORDS or margin < 0:
        return None
    if same_target:
        return "extended" if ours < theirs or theirs < ours else "variant"
    return "renamed" if margin else None


def is_convincing(kind: Kind, similarity: float, length: int) -> bool:
    """Short code resembles other code by chance, so its name has to say more."""
    if length >= (_TINY if kind in ("target", "dtype") else _SHORT):
        return True
    return kind in ("target", "dtype", "shadow", "fork") and similarity >= _NEEDED_IF_SHORT


def _are_dtypes(words: frozenset[str]) -> bool:
    if len(words) == 2 and vocabulary.differ_in_precision(*words):
        return True
    return all(map(vocabulary.is_dtype, words))
