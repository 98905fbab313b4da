"""The sets of siblings that `status` looks at: the declared ones, or else discovered ones."""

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


def open_library(request: Request, *, with_rules: bool = True) -> Library:
    root, repository = find_root(request.root)
    tree = open_tree(request, root, repository)
    cache = None if request.no_cache else user_cache()
    written = written_config(request, root, tree, repository, cache) if with_rules else None
    config = written or Config(Rules(), "discovered families")
    is_declared = bool(config.rules.family)
    if is_declared:
        facts = Facts(tree, config, cache)
        sets = _declared(facts)
        learnt = tuple(sorted({m.target.lower() for s in sets for m in s.siblings.members}))
    else:
        discovery = without_rules(tree, cache, config.rules.exclude).cached(survey_with_namesakes)
        found = {siblings.name: siblings for siblings in discovery.sets}
        families = {name: Family(members=siblings.members) for name, siblings in found.items()}
        facts = Facts(tree, replace(config, rules=replace(config.rules, family=families)), cache)
        sets = [
            KernelSet(
                siblings=siblings,
                drift=round(1 - found[siblings.name].similarity, 2),
                spans_targets=found[siblings.name].kind in ACROSS_TARGETS,
            )
            for siblings in sibling_sets(facts)
        ]
        learnt = discovery.learnt
    commit = repository.commit_id(request.rev) if repository and request.rev else None
    project = Project(root, repository, facts, bases=(), excuses_old=False)
    return Library(
        project, commit, written.name if written else None, not is_declared, sets, learnt
    )


def _declared(facts: Facts) -> list[KernelSet]:
    sets = sibling_sets(facts)
    return [
        KernelSet(siblings=siblings, drift=drift, spans_targets=True)
        for siblings, drift in zip(sets, facts.cached_each(drift_of, sets), strict=True)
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
