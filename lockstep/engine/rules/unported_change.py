"""A change edits what siblings shared, in one of them only."""

from collections.abc import Iterator
from functools import partial

from lockstep.core.facts import Change
from lockstep.core.facts.workers import parallel_map
from lockstep.core.findings import Finding, Outcome
from lockstep.source.families.sets import SiblingSet, sibling_sets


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
    from lockstep.siblings.changes.findings import MissingChange, findings_of, missing_in

    by_family: dict[str, list[MissingChange]] = {}
    for siblings, gaps in zip(
        edited, parallel_map(partial(missing_in, change), edited), strict=True
    ):
        by_family.setdefault(siblings.family, []).extend(gaps)
    for family, gaps in by_family.items():
        yield from findings_of(gaps, family)
