"""A change edits what siblings shared, in one of them only."""

from collections.abc import Iterator
from functools import partial

from lockstep.facts import Change
from lockstep.facts.workers import parallel_map
from lockstep.families.sets import SiblingSet, sibling_sets
from lockstep.findings import Finding, Outcome


def check_change(change: Change) -> Outcome:
    edited = edited_sets(change)
    # Families may overlap, as when one names two files and another two functions of them.
    unique = {(f.severity, f.sites): f for f in _findings(change, edited)} if edited else {}
    return Outcome(tuple(unique.values()), {"edited sibling set": len(edited)})


def edited_sets(change: Change) -> list[SiblingSet]:
    return [
        siblings
        for siblings in sibling_sets(change.after)
        if any(change.touches(m.path) and change.before.exists(m.path) for m in siblings.members)
    ]


def _findings(change: Change, edited: list[SiblingSet]) -> Iterator[Finding]:
    # Imported late: most commits edit no sibling.
    from lockstep.changes.findings import Gap, findings_of, gaps_in

    by_family: dict[str, list[Gap]] = {}
    for siblings, gaps in zip(edited, parallel_map(partial(gaps_in, change), edited), strict=True):
        by_family.setdefault(siblings.family, []).extend(gaps)
    for family, gaps in by_family.items():
        yield from findings_of(gaps, family)
