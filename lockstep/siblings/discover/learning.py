"""A tree's own names for its targets, from the words that keep telling near-copies apart."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from lockstep.siblings.discover import vocabulary
from lockstep.siblings.discover.name_relations import NameWords, Targets
from lockstep.siblings.discover.vocabulary import shared_start

MIN_SIMILARITY = 0.65
_MIN_KERNELS = 3
_MIN_SHARE = 0.25

_Words = frozenset[str]


def learn_targets(
    names: Sequence[NameWords], alike: Iterable[tuple[NameWords, NameWords]]
) -> Targets:
    """Two words are targets if exchanging them turns several kernels into their near-copies.

    Where files share boilerplate, exchanging two kernels' names does that too. But a kernel's
    name can stand alone as a file's, and a tree has more kernels than targets.
    """
    known = Targets()
    subjects = {name: frozenset(filter(_is_telling, known.without(name.last))) for name in names}
    alone = {word for subject in subjects.values() if len(subject) == 1 for word in subject}
    kernels: dict[_Words, set[_Words]] = defaultdict(set)
    files: dict[_Words, set[NameWords]] = defaultdict(set)
    for first, second in alike:
        exchange, kernel = first.words ^ second.words, subjects[first] & subjects[second]
        if kernel and _swaps_markers(first, second):
            kernels[exchange].add(frozenset(word for word in kernel if word.isalpha()) or kernel)
            files[exchange].update((first, second))
    bearers = Counter(word for name in names for word in name.words)
    fits = {exchange: len(fitted) for exchange, fitted in kernels.items()}
    best: dict[NameWords, int] = defaultdict(int)
    for exchange, fitted in files.items():
        for name in fitted:
            best[name] = max(best[name], fits[exchange])

    def names_targets(exchange: _Words) -> bool:
        if known.among(exchange):
            return True
        if exchange & alone:
            return False
        is_widespread = len(files[exchange]) >= _MIN_SHARE * sum(bearers[w] for w in exchange)
        return is_widespread and any(best[name] == fits[exchange] for name in files[exchange])

    learnt = (e for e in fits if fits[e] >= _MIN_KERNELS and names_targets(e))
    return Targets(word for exchange in learnt for word in known.without(exchange))


def _swaps_markers(first: NameWords, second: NameWords) -> bool:
    ours, theirs = first.words - second.words, second.words - first.words
    is_swap = len(ours) == len(theirs) == 1 and ours <= first.markers and theirs <= second.markers
    return is_swap and _may_be_targets(*ours, *theirs)


def _may_be_targets(first: str, second: str) -> bool:
    if not all(_is_telling(word) and not vocabulary.has_opposite(word) for word in (first, second)):
        return False
    # Words that are spelled nearly alike name sizes or modes, as `split2` and `split4` do.
    same = shared_start([first, second]) + shared_start([first[::-1], second[::-1]])
    return same < 3 and first.rstrip("0123456789") != second.rstrip("0123456789")


def _is_telling(word: str) -> bool:
    is_plain = len(word) > 2 and not word[0].isdigit()
    return is_plain and not vocabulary.is_dtype(word) and word not in vocabulary.ROLES
