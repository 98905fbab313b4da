"""A change edits what siblings shared, in one of them only.

This is for declared families. `engine/run/search.py` reports the same of all other copies.
"""

from functools import partial
from typing import TYPE_CHECKING

from lockstep.core.facts import Change
from lockstep.core.facts.workers import parallel_map
from lockstep.core.findings import Outcome, PassedOver
from lockstep.source.families.sets import SiblingSet, sibling_sets

if TYPE_CHECKING:
    from lockstep.siblings.changes.findings import MissingChange


def check_change(change: Change) -> Outcome:
    if not (edited := edited_sets(change)):
        return Outcome(checked={"edited sibling set": 0} if change.after.rules.family else {})
    # Imported late: most commits edit no sibling.
    from lockstep.siblings.changes.findings import findings_of

    by_family: dict[str, list[MissingChange]] = {}
    passed_over: list[PassedOver] = []
    batches = parallel_map(partial(_judged, change), edited)
    for siblings, (missing, passed) in zip(edited, batches, strict=True):
        by_family.setdefault(siblings.family, []).extend(missing)
        passed_over += passed
    found = (f for family, missing in by_family.items() for f in findings_of(missing, family))
    # Families may overlap, as when one names two files and another two functions of them.
    unique = {(finding.severity, finding.sites): finding for finding in found}
    checked = {"edited sibling set": len(edited)}
    return Outcome(tuple(unique.values()), checked, passed_over=tuple(passed_over))


def edited_sets(change: Change) -> list[SiblingSet]:
    return [
        siblings
        for siblings in sibling_sets(change.after)
        if any(change.touches(m.path) and change.before.exists(m.path) for m in siblings.members)
    ]


def _judged(change: Change, siblings: SiblingSet) -> tuple["list[MissingChange]", list[PassedOver]]:
    from lockstep.siblings.changes.findings import missing_in, passed_over_in
    from lockstep.siblings.changes.pairs import judged_in
    from lockstep.siblings.port.change import portable_among

    judged = list(judged_in(change, siblings))
    missing = [missing for each in judged for missing in missing_in(each, portable_among)]
    return missing, [copy for each in judged for copy in passed_over_in(each)]
