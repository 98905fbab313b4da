"""Pair the functions of two members: by name, then by what they contain."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable

from lockstep.siblings.align.target_names import Neutral
from lockstep.source.families.units import Unit
from lockstep.source.model import Function

_MIN_SIMILARITY = 0.5
_MAX_SHARERS = 32


def pair_functions(a: Unit, b: Unit, neutral: Neutral) -> dict[Function, Function]:
    pairs = dict(zip(a.roots, b.roots, strict=False))
    profiles: dict[Function, Counter[Hashable]] = {}

    def profile(function: Function) -> Counter[Hashable]:
        if function not in profiles:
            words = [neutral[t] for statement in function.statements for t in statement.tokens]
            profiles[function] = Counter(zip(words, words[1:], words[2:], strict=False))
        return profiles[function]

    def alike(ours: Function, theirs: Function) -> float:
        first, second = profile(ours), profile(theirs)
        return 2 * (first & second).total() / max(first.total() + second.total(), 1)

    def unpaired() -> tuple[list[Function], list[Function]]:
        taken = set(pairs.values())
        return [f for f in a.functions if f not in pairs], [
            f for f in b.functions if f not in taken
        ]

    repeats = Counter(f.name for f in a.functions) | Counter(f.name for f in b.functions)
    names: list[Callable[[Function], Hashable]] = [
        lambda function: (function.name, repeats[function.name] > 1 and function.header.tokens),
        lambda function: function.name,
        lambda function: neutral[function.name].replace("_", "").lower(),
        lambda function: neutral[function.short_name],
    ]
    for name in names:
        for ours, theirs in _groups(*unpaired(), name):
            # A kernel that is defined twice keeps its order from one revision to the next.
            is_in_step = len(ours) == len(theirs) and (len(ours) == 1 or a.member == b.member)
            if is_in_step or len(ours) * len(theirs) > _MAX_SHARERS**2:
                pairs.update(zip(ours, theirs, strict=False))
            else:
                _take_best([(alike(f, g), f, g) for f in ours for g in theirs], pairs)
    scored = [(alike(f, g), f, g) for f, g in _sharing(*unpaired(), profile)]
    _take_best([entry for entry in scored if entry[0] >= _MIN_SIMILARITY], pairs)
    return pairs


def _groups(
    ours: list[Function], theirs: list[Function], name: Callable[[Function], Hashable]
) -> list[tuple[list[Function], list[Function]]]:
    grouped: dict[Hashable, tuple[list[Function], list[Function]]] = defaultdict(lambda: ([], []))
    for side, functions in enumerate((ours, theirs)):
        for function in functions:
            grouped[name(function)][side].append(function)
    return [group for group in grouped.values() if all(group)]


def _sharing(
    ours: list[Function], theirs: list[Function], profile: Callable[[Function], Counter[Hashable]]
) -> list[tuple[Function, Function]]:
    """For each function, the few that share most with it, so that not all pairs are scored."""
    holders: dict[Hashable, list[Function]] = defaultdict(list)
    for function in theirs if ours else ():
        for run in profile(function):
            holders[run].append(function)
    candidates = []
    for function in ours if theirs else ():
        shared = (holders.get(run, ()) for run in profile(function))
        votes = Counter(other for group in shared if len(group) <= _MAX_SHARERS for other in group)
        candidates += [(function, other) for other, _ in votes.most_common(4)]
    return candidates


def _take_best(
    scored: list[tuple[float, Function, Function]], pairs: dict[Function, Function]
) -> None:
    taken = set()
    for _, ours, theirs in sorted(scored, key=lambda entry: -entry[0]):
        if ours not in pairs and theirs not in taken:
            pairs[ours] = theirs
            taken.add(theirs)
