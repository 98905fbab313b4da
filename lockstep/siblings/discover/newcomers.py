"""For files that a change adds, the near-copy that each has. The tree is not surveyed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.groups import gathered
from lockstep.siblings.discover.name_relations import (
    NEEDED,
    Kind,
    NameWords,
    Targets,
    file_name,
    is_convincing,
    name_relation,
)
from lockstep.siblings.discover.patterns import split_shared
from lockstep.siblings.discover.profiles import profile
from lockstep.siblings.discover.scope import SourceFilter
from lockstep.siblings.discover.sketch import similarity
from lockstep.siblings.discover.sources import source_paths
from lockstep.siblings.discover.survey import stamped_out
from lockstep.source.languages import language_of
from lockstep.source.reader import read_document

_MAX_NAMESAKES = 200
_MAX_COMPARED = 24
_KINDS = list(NEEDED)


class Likeness(NamedTuple):
    path: str
    original: str
    similarity: float


def near_copies(facts: Facts, new: Sequence[str], members: Sequence[str]) -> Iterator[Likeness]:
    scope = SourceFilter(facts)
    own = (path for path in new if not scope.why_not(path) and not facts.route(path).links)
    read = {path: found for path in own if not (found := facts.cached(profile, path)).unfit}
    generated = {path for path in stamped_out(read) if not scope.is_handwritten(path)}
    fit = [path for path in read if path not in generated]
    if not fit:
        return
    nearby = _Nearby([path for path in source_paths(facts) if not scope.why_not(path)], members)
    declared = (target for family in facts.rules.family.values() for target in family.targets)
    targets = Targets(target.lower().replace("_", "") for target in declared)
    for path in fit:
        ranked = [
            ((_KINDS.index(kind), original not in members, -score), Likeness(path, original, score))
            for other, kind in nearby.candidates(path, targets)
            if (original := facts.route(other).real) != path
            and (score := _similarity_if_enough(facts, path, other, kind))
        ]
        if ranked:
            yield min(ranked)[1]


def by_cause(copies: Iterable[Likeness]) -> dict[str, list[Likeness]]:
    """By what tells their paths from their originals': a new target brings many files at once."""
    pairs: dict[frozenset[str], Likeness] = {}
    for copy in copies:
        pairs.setdefault(frozenset((copy.path, copy.original)), copy)  # Both may be new.
    causes = defaultdict(list)
    for copy in sorted(pairs.values()):
        _, own, _ = split_shared([copy.path, copy.original])
        causes[" for ".join(f"`{part}`" if part else "nothing" for part in own)].append(copy)
    return causes


def first_function_line(facts: Facts, path: str) -> int:
    """A better line to show than the first, which is usually a licence."""
    try:
        document = read_document(facts, path)
    except UnreadableError:
        return 1
    for function in document.functions[:1]:
        header = function.header
        return document.line_at(header.start + max(header.code.find(function.short_name), 0))
    return 1


def _similarity_if_enough(facts: Facts, path: str, other: str, kind: Kind) -> float | None:
    ours, theirs = facts.cached(profile, path), facts.cached(profile, other)
    score = similarity(ours.sketch, theirs.sketch)
    enough = score >= NEEDED[kind] and is_convincing(kind, score, ours.sketch.length)
    return score if enough and not theirs.unfit else None


class _Nearby:
    """The few files that a new one may have been copied from."""

    def __init__(self, paths: Sequence[str], members: Sequence[str]) -> None:
        self._names: dict[str, NameWords] = {path: file_name(path) for path in paths}
        self._members = [path for path in members if path in self._names]
        self._by_word = gathered((w, path) for path in paths for w in self._names[path].last)

    def candidates(self, path: str, targets: Targets) -> list[tuple[str, Kind]]:
        """Files with a related name, and then members, whatever their name."""
        name = self._names[path]
        votes = Counter(other for word in sorted(name.last) for other in self._by_word[word])

        def distance(other: str) -> tuple[int, str]:
            return len(name.words ^ self._names[other].words), other

        namesakes = sorted(votes, key=distance)[:_MAX_NAMESAKES]
        kinds = {other: name_relation(name, self._names[other], targets) for other in namesakes}
        related = sorted(
            filter(kinds.get, kinds), key=lambda o: _KINDS.index(kinds[o] or "variant")
        )
        members = sorted(self._members, key=distance)
        return [
            (other, kinds.get(other) or "variant")
            for other in dict.fromkeys(related[:_MAX_COMPARED] + members[:_MAX_COMPARED])
            if other != path and language_of(other) == language_of(path)
        ]
