"""The names that one kernel works with and its sibling does not."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from lockstep.core.groups import gathered
from lockstep.siblings.gaps.threads import Thread, Threads
from lockstep.siblings.gaps.words import key_of, telling_roots
from lockstep.source.families.naming import ARCHITECTURE
from lockstep.source.model import unqualified

# A name that both kernels have is missing in part if it stops short of this many functions.
_MIN_FUNCTIONS_SHORT = 3
# Or if one kernel tests it this often, and the other hands it on once.
_MIN_GUARDS_SHORT = 4
_MIN_MAIN_CLASS = 100


class KernelNames:
    """A kernel's names, by what they are about."""

    def __init__(self, threads: Threads) -> None:
        self.threads, self.names = threads, threads.names
        self.working = [
            name
            for name, thread in self.names.items()
            if thread.work and not (thread.is_local and thread.work == [thread.defined_at])
        ]
        self.inherited: list[str] = []
        """The working names of the kernels that hold its base classes, and of its header."""

    @cached_property
    def keys(self) -> set[str]:
        return set(map(key_of, self.working + self.inherited))

    @cached_property
    def by_root(self) -> dict[str, list[str]]:
        names = {*self.working, *self.inherited}
        return gathered((root, name) for name in names for root in telling_roots(name))

    @cached_property
    def given(self) -> set[str]:
        """What it is told: its parameters, and the switches that it tests and does not work out."""
        return {
            name
            for name in self.working
            for thread in [self.names[name]]
            if not thread.is_called and (thread.takers or (thread.guards and not thread.is_local))
        }

    @cached_property
    def declined(self) -> set[str]:
        """The keys of what it takes or checks, and does nothing with."""
        named = (name for name, thread in self.names.items() if thread.takers or thread.is_checked)
        return set(map(key_of, named)) - self.keys

    @cached_property
    def functions(self) -> set[str]:
        return set(map(unqualified, set(self.threads.functions.values())))

    @cached_property
    def uses(self) -> Counter[str]:
        """By key, as a kernel may pass a constant where its sibling passes a parameter."""
        found: Counter[str] = Counter()
        for name in self.working:
            found[key_of(name)] += len(self.names[name].work)
        return found

    def has(self, name: str) -> bool:
        return key_of(name) in self.keys

    def users(self, name: str) -> set[str]:
        """The functions that work with a name."""
        return {unqualified(self.threads.functions.get(at, "")) for at in self.names[name].work}

    def is_from_outside(self, name: str) -> bool:
        """Whether its value comes from another file, rather than from a function of this one."""
        thread = self.names[name]
        if not thread.takers:
            return not (thread.is_local or thread.assignments)
        return any(
            taker not in self.names or not self.names[taker].work or taker[:2] == "__"
            for taker in thread.takers
        )

    def drives(self, other: "KernelNames") -> bool:
        """Whether it is a wrapper that makes the other's class, or chooses among chips."""
        if self._chooses_among_chips:
            return True
        name = other.main_class
        is_own = name in self.threads.classes or name in self.threads.bases
        return not is_own and name in self.names and bool(self.names[name].work)

    @cached_property
    def _chooses_among_chips(self) -> bool:
        """Whether a third of its functions are named for a chip, and not all for one."""
        chips = [found[0].lower() for found in map(ARCHITECTURE.search, self.functions) if found]
        return len(set(chips)) > 1 and 3 * len(chips) >= len(self.functions)

    @cached_property
    def main_class(self) -> str:
        """The class that holds most of its code, if one does."""
        owners = Counter(self.threads.functions.values())
        sizes: Counter[str] = Counter()
        for function, size in owners.items():
            sizes[function.replace("::", ".").partition(".")[0]] += size
        largest = (name for name, size in sizes.most_common(1) if size >= _MIN_MAIN_CLASS)
        return next((name for name in largest if name in self.threads.classes), "")


class MissingName(NamedTuple):
    name: str
    thread: Thread
    own_roots: frozenset[str]
    """Its telling words that the sibling has in no name."""
    is_partial: bool = False
    """The sibling has the name, and does not take it as far."""


def missing_names(ours: KernelNames, theirs: KernelNames) -> Iterator[MissingName]:
    for name in ours.working:
        thread, roots = ours.names[name], telling_roots(name)
        if thread.is_called or not roots:
            continue
        if not theirs.has(name):
            yield MissingName(name, thread, roots.difference(theirs.by_root))
        elif (len(thread.guards) >= _MIN_GUARDS_SHORT and _is_barely_used(name, theirs)) or (
            len(thread.takers) >= _MIN_FUNCTIONS_SHORT and _stops_short(name, ours, theirs)
        ):
            yield MissingName(name, thread, frozenset(), is_partial=True)


def shared_inputs(ours: KernelNames, theirs: KernelNames) -> float:
    """The share of one kernel's inputs that the other knows; or if more, of all their names."""
    of_names = len(ours.keys & theirs.keys) / max(len(ours.keys), len(theirs.keys), 1)
    return max(_share(ours.given, theirs), _share(theirs.given, ours), of_names)


def is_respelt(missing: MissingName, theirs: KernelNames) -> bool:
    """Whether the sibling has a name with all of its telling words."""
    if missing.own_roots or missing.is_partial:
        return False
    roots = telling_roots(missing.name)
    return len(roots) in Counter(n for root in roots for n in theirs.by_root[root]).values()


def _share(names: Iterable[str], kernel: KernelNames) -> float:
    known = list(map(kernel.has, names))
    return sum(known) / max(len(known), 1)


def _is_barely_used(name: str, theirs: KernelNames) -> bool:
    other = theirs.names.get(name)
    if other is None or len(other.work) != 1 or other.guards:
        return False
    roots = telling_roots(name)
    return all(theirs.by_root.get(root) == [name] for root in roots)


def _stops_short(name: str, ours: KernelNames, theirs: KernelNames) -> bool:
    thread, other = ours.names[name], theirs.names.get(name)
    if other is None or 2 * theirs.uses[key_of(name)] > ours.uses[key_of(name)]:
        return False
    reached = theirs.users(name).union(other.takers)
    short = set(thread.takers).intersection(ours.users(name), theirs.functions) - reached
    return len(short) >= _MIN_FUNCTIONS_SHORT
