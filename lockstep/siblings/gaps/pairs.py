"""The pairs of siblings that are compared, and how much a difference between two of them says."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import permutations
from posixpath import splitext

from lockstep.core.facts import Facts
from lockstep.core.groups import gathered
from lockstep.siblings.discover.name_relations import Targets, file_name
from lockstep.siblings.discover.sources import source_paths
from lockstep.siblings.discover.vocabulary import HELPERS, is_dtype
from lockstep.siblings.features.symbols import symbols_of
from lockstep.siblings.gaps.missing import KernelNames, MissingName, missing_names, shared_inputs
from lockstep.siblings.gaps.threads import threads_of
from lockstep.siblings.gaps.words import is_machinery, telling_roots
from lockstep.source.families.naming import words_of
from lockstep.source.families.sets import Member, SiblingSet
from lockstep.source.languages import language_of

# Below this share of inputs in common, two kernels have other words for nearly everything.
_MIN_SHARED = 0.3
_FULLY_SHARED = 0.7
_WITHIN_A_TARGET = 0.6
# A file that is named mostly as a helper, or for the chip, holds a part of a kernel at most.
# Two functions of one file mostly differ on purpose, and count as little.
_OF_HELPERS = 0.5


class KernelPair:
    """One direction: what `has` works with, and `lacks` does not."""

    def __init__(
        self, siblings: SiblingSet, members: tuple[Member, Member], kernels: dict[str, KernelNames]
    ) -> None:
        self.siblings, self.kernels = siblings, kernels
        self.source, self.member = members
        self.has, self.lacks = (kernels[member.location] for member in members)
        self.shared = shared_inputs(self.has, self.lacks)
        self._ours, self._theirs = (frozenset(words_of(member.location)) for member in members)

    @cached_property
    def missing(self) -> list[MissingName]:
        """What a kernel is named for is no gap: `scan.cu` need not do as `scan_varlen.cu` does."""
        purpose = {root for word in self._ours - self._theirs for root in telling_roots(word)}
        differs = symbols_of(self.siblings.differs)
        return [
            missing
            for missing in missing_names(self.has, self.lacks)
            if purpose.isdisjoint(telling_roots(missing.name)) and not differs.matches(missing.name)
        ]

    @cached_property
    def differs_in_dtype(self) -> bool:
        return any(map(is_dtype, self._ours ^ self._theirs))

    def weight(self, targets: Targets) -> float:
        subject = targets.without(file_name(self.member.path).last) - {"kernel"}
        subject = subject or frozenset(self.member.path.split("/")[-2:-1])
        parts = [word for word in subject if word in HELPERS or is_machinery(word)]
        is_helper = parts and 2 * len(parts) >= len(subject)
        return (
            min(self.shared / _FULLY_SHARED, 1)
            * (1 if targets.among(self._ours ^ self._theirs) else _WITHIN_A_TARGET)
            * (_OF_HELPERS if is_helper or self.member.function else 1)
        )


def kernel_pairs(facts: Facts, sets: Sequence[SiblingSet]) -> Iterator[KernelPair]:
    kernels = _read(facts, sets)
    for siblings in sets:
        for first, second in permutations(siblings.members, 2):
            pair = KernelPair(siblings, (first, second), kernels)
            is_wrapper = pair.has.drives(pair.lacks) or pair.lacks.drives(pair.has)
            if pair.shared >= _MIN_SHARED and not is_wrapper:
                yield pair


def _read(facts: Facts, sets: Sequence[SiblingSet]) -> dict[str, KernelNames]:
    members = list({m.location: m for siblings in sets for m in siblings.members}.values())
    read = zip(members, facts.cached_each(threads_of, members), strict=True)
    kernels = {member.location: KernelNames(threads) for member, threads in read}
    holders = gathered((name, k) for k in kernels.values() for name in k.threads.classes)
    for kernel in kernels.values():
        for base in sorted(kernel.threads.bases - kernel.threads.classes):
            kernel.inherited += (
                name for holder in holders.get(base, ()) for name in holder.working
            )
    for member, other in _other_halves(facts, members):
        half = KernelNames(facts.cached(threads_of, other))
        # A header's `#if` around a declaration implements nothing.
        kernels[member.location].inherited += (n for n in half.working if any(half.users(n)))
    return kernels


def _other_halves(facts: Facts, members: list[Member]) -> Iterator[tuple[Member, Member]]:
    """The files that differ from a kernel only in their suffix, unless they are kernels too."""
    by_stem, taken = defaultdict(list), {member.path for member in members}
    for path in source_paths(facts):
        if path not in taken:
            by_stem[splitext(path)[0], language_of(path)].append(path)
    for member in members:
        paths = by_stem[splitext(member.path)[0], language_of(member.path)]
        yield from ((member, Member(path, member.target)) for path in paths if not member.function)
