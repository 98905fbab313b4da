"""The sets of siblings that `status` looks at: declared ones, discovered ones, or both."""

from itertools import combinations
from typing import NamedTuple

from msgspec.structs import replace

from lockstep.core.config.families import Family
from lockstep.core.config.model import Config, Rules
from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.facts.cache import user_cache
from lockstep.engine.run.project import Project, Request, find_root, open_tree, written_config
from lockstep.engine.status.model import KernelSet
from lockstep.siblings.discover.model import Discovery
from lockstep.siblings.discover.name_relations import ACROSS_TARGETS
from lockstep.siblings.discover.namesakes import survey_with_namesakes
from lockstep.siblings.discover.rules import without_rules
from lockstep.siblings.discover.sketch import (
    Sketch,
    plain_code,
    similarity,
    sketch_of,
    sketch_of_unit,
)
from lockstep.source.families.sets import Member, SiblingSet, sibling_sets
from lockstep.source.families.units import read_unit
from lockstep.source.languages import language_of


class Library(NamedTuple):
    project: Project
    """It has no base, and its rules have a family for each discovered set."""
    commit: str | None
    """The commit that is read, or None for the files on disk."""
    rules: str | None
    discovered: bool
    sets: list[KernelSet]
    learnt: tuple[str, ...]
    """Its own words for targets."""


def open_library(request: Request, *, with_rules: bool = True, discover: bool = False) -> Library:
    """Sets are discovered if the rules declare no family, or with `discover`."""
    root, repository = find_root(request.root)
    tree = open_tree(request, root, repository)
    cache = None if request.no_cache else user_cache()
    written = written_config(request, root, tree, repository, cache) if with_rules else None
    facts = Facts(tree, written or Config(Rules(), "discovered families"), cache)
    sets = _declared(facts)
    learnt = {m.target.lower() for kernels in sets for m in kernels.siblings.members}
    if discover := discover or not facts.rules.family:
        discovery = without_rules(tree, cache, facts.rules.exclude).cached(survey_with_namesakes)
        facts, more = _with_discovered(facts, discovery, sets)
        sets, learnt = sets + more, learnt.union(discovery.learnt)
    return Library(
        project=Project(root, repository, facts, bases=(), excuses_old=False),
        commit=repository.commit_id(request.rev) if repository and request.rev else None,
        rules=written.name if written else None,
        discovered=discover,
        sets=sets,
        learnt=tuple(sorted(learnt)),
    )


def _declared(facts: Facts) -> list[KernelSet]:
    sets = sibling_sets(facts)
    return [
        KernelSet(siblings=siblings, drift=drift, spans_targets=True, is_declared=True)
        for siblings, drift in zip(sets, facts.cached_each(drift_of, sets), strict=True)
    ]


def _with_discovered(
    facts: Facts, discovery: Discovery, declared: list[KernelSet]
) -> tuple[Facts, list[KernelSet]]:
    """Rules with a family for each set that no declared one holds; and those sets."""
    known = [{member.location for member in kernels.siblings.members} for kernels in declared]
    families, found = dict(facts.rules.family), {}
    for one in discovery.sets:
        if not any(members.issuperset(one.locations) for members in known):
            name = one.name
            while name in families:
                name += "_"
            families[name], found[name] = Family(members=one.members), one
    config = replace(facts.config, rules=replace(facts.rules, family=families))
    facts = Facts(facts.snapshot, config, facts.cache)
    return facts, [
        KernelSet(
            siblings=siblings,
            drift=round(1 - found[siblings.name].similarity, 2),
            spans_targets=found[siblings.name].kind in ACROSS_TARGETS,
        )
        for siblings in sibling_sets(facts)
        if siblings.name in found
    ]


def drift_of(facts: Facts, siblings: SiblingSet) -> float:
    sketches = filter(None, (member_sketch(facts, member) for member in siblings.members))
    return round(1 - min((similarity(*pair) for pair in combinations(sketches, 2)), default=1), 2)


def member_sketch(facts: Facts, member: Member) -> Sketch | None:
    try:
        if not member.function:
            return sketch_of(plain_code(facts.text(member.path), language_of(member.path)))
        return sketch_of_unit(read_unit(facts, member))
    except UnreadableError:
        return None  # The analysis names it as a problem.
