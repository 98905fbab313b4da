"""How each set's drift has moved, commit by commit."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

from msgspec.structs import replace

from lockstep.core.facts import Facts
from lockstep.core.facts.workers import parallel_map
from lockstep.core.snapshot.git import MissingObjectError, Repository
from lockstep.core.snapshot.history import Commit, History, files_at, read_history
from lockstep.engine.status.kernels import Library, member_sketch
from lockstep.engine.status.model import KernelSet
from lockstep.siblings.discover.sketch import Sketch, similarity
from lockstep.source.families.sets import Member, SiblingSet

RECENT_COMMITS = 20


class DriftStep(NamedTuple):
    commit: Commit
    before: float
    """At its parent, so that what other branches did is not laid at this commit's door."""
    after: float


class DriftHistory(NamedTuple):
    steps: dict[str, list[DriftStep]]
    """By set: the recent commits that edited a member, the oldest first."""
    caveat: str = ""
    """Why there is less history than one would expect."""


def drift_history(library: Library, sets: Sequence[KernelSet]) -> DriftHistory:
    repository, facts = library.project.repository, library.project.facts
    tip = repository and (library.commit or repository.head())
    if not (repository and tip):
        return DriftHistory({}, "This tree has no git history.")
    wanted = [_behind_links(facts, kernels.siblings) for kernels in sets]
    try:
        history = read_history(repository, [tip], (m.path for s in wanted for m in s.members))
        steps = list(parallel_map(partial(_steps, repository, facts, history), wanted))
    except MissingObjectError as error:
        return DriftHistory({}, str(error))
    caveat = "This clone is shallow; `git fetch --unshallow` brings the rest of its history."
    return DriftHistory(
        {siblings.name: own for siblings, own in zip(wanted, steps, strict=True)},
        caveat if repository.is_shallow() else "",
    )


def _behind_links(facts: Facts, siblings: SiblingSet) -> SiblingSet:
    members = tuple(replace(m, path=facts.route(m.path).real) for m in siblings.members)
    return replace(siblings, members=members)


def _steps(
    repository: Repository, facts: Facts, history: History, siblings: SiblingSet
) -> list[DriftStep]:
    paths = {member.path for member in siblings.members}
    names = sorted({name for path in paths for name in history.names[path]})
    known: dict[tuple[str, str | None], Sketch | None] = {}

    def sketches(commit: str) -> dict[Member, Sketch]:
        then, found = facts.of(files_at(repository, commit, names)), {}
        for member in siblings.members:
            if path := next(filter(then.exists, history.names[member.path]), None):
                key = then.digest(path), member.function
                if key not in known:
                    known[key] = member_sketch(then, replace(member, path=path))
                if sketch := known[key]:
                    found[member] = sketch
        return found

    steps = []
    for commit in (commit for commit in history.commits if commit.paths & paths):
        before, after = sketches(commit.parent), sketches(commit.id)
        both = [member for member in after if member in before]
        if len(after) < 2:
            break  # The set is younger than this.
        if len(both) > 1:
            drifts = (_drift([side[member] for member in both]) for side in (before, after))
            steps.append(DriftStep(commit, *drifts))
        if len(steps) == RECENT_COMMITS:
            break
    return steps[::-1]


def _drift(sketches: Sequence[Sketch]) -> float:
    return 1 - min(similarity(*pair) for pair in combinations(sketches, 2))
