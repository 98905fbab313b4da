"""A change edits what siblings shared, in one of them only."""

from functools import partial

from lockstep.facts import Change
from lockstep.facts.workers import parallel_map
from lockstep.families.sets import SiblingSet, sibling_sets
from lockstep.findings import Finding, Outcome


def check_change(change: Change) -> Outcome:
    edited = edited_sets(change)
    batches = parallel_map(partial(findings_in, change), edited)
    # Families may overlap, as when one names two files and another two functions of them.
    unique = {(f.severity, f.sites): f for batch in batches for f in batch}
    return Outcome(tuple(unique.values()), {"edited sibling set": len(edited)})


def edited_sets(change: Change) -> list[SiblingSet]:
    return [
        siblings
        for siblings in sibling_sets(change.after)
        if any(change.touches(m.path) and change.before.exists(m.path) for m in siblings.members)
    ]


def findings_in(change: Change, siblings: SiblingSet) -> list[Finding]:
    # Imported late: most commits edit no sibling.
    from lockstep.changes.findings import findings_of, gap_of
    from lockstep.changes.pairs import unported

    compared = unported(change, siblings)
    return findings_of((gap_of(part, pair) for pair, parts in compared for part in parts), siblings)
