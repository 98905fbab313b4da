"""A tree's own names for its targets, from the words that keep telling near-copies apart."""

from collections import defaultdict
from collections.abc import Iterable

from lockstep.discover import vocabulary
from lockstep.discover.kinship import Name, Targets

MIN_SIMILARITY = 0.5
_MIN_KERNELS = 3

_Words = frozenset[str]


def learn_targets(alike: Iterable[tuple[Name, Name]]) -> Targets:
    """Two words are targets if exchanging them turns several kernels into their near-copies.

    Where the files of every target share boilerplate, exchanging two kernels' names does that
    too. There are more kernels than targets, so the exchange that fits most files wins.
    """
    known = Targets()
    kernels: dict[_Words, set[_Words]] = defaultdict(set)
    files: dict[_Words, set[Name]] = defaultdict(set)
    for first, second in alike:
        ours, theirs = first.words - second.words, second.words - first.words
        if len(ours) == len(theirs) == 1 and all(map(_may_be_target, ours | theirs)):
            shared = known.without(first.last & second.last)
            kernels[ours | theirs].add(frozenset(filter(_is_telling, shared)))
            files[ours | theirs].update((first, second))
    best: dict[Name, int] = defaultdict(int)
    for exchange, names in files.items():
        for name in names:
            best[name] = max(best[name], len(kernels[exchange]))
    return Targets(
        word
        for exchange, fitted in kernels.items()
        if len(fitted) >= _MIN_KERNELS
        and 2 * sum(best[name] == len(fitted) for name in files[exchange]) >= len(files[exchange])
        for word in known.without(exchange)
    )


def _may_be_target(word: str) -> bool:
    return len(word) > 2 and _is_telling(word) and word not in vocabulary.NEVER_TARGETS


def _is_telling(word: str) -> bool:
    return not (word[0].isdigit() or vocabulary.is_dtype(word) or word in vocabulary.ROLES)
