"""A change adds a near-copy, and no family covers it."""

from typing import TYPE_CHECKING

from lockstep.core import globs
from lockstep.core.facts import Change, Facts
from lockstep.core.findings import Finding, Outcome, Site
from lockstep.core.snapshot.moves import find_moves
from lockstep.source.families.sets import resolve_families
from lockstep.source.languages import is_source

if TYPE_CHECKING:
    from lockstep.siblings.discover.newcomers import Likeness

_FOR_MANY = "copy their families from `lockstep init --all --dry-run`, or `exclude` them"


def check_change(change: Change) -> Outcome:
    facts = change.after
    new = _added_and_uncovered(change)
    if not new:
        return Outcome()
    from lockstep.siblings.discover.newcomers import by_cause, near_copies

    sets = facts.cached(resolve_families).sets
    members = sorted({m.path for siblings in sets for m in siblings.members if not m.function})
    causes = by_cause(near_copies(facts, new, members))
    return Outcome(tuple(_finding(facts, cause, copies) for cause, copies in causes.items()))


def _finding(facts: Facts, cause: str, copies: "list[Likeness]") -> Finding:
    from lockstep.siblings.discover.cover import how_to_cover
    from lockstep.siblings.discover.newcomers import first_function_line

    def site(path: str, label: str) -> Site:
        return Site(path, first_function_line(facts, path), label=label)

    first = copies[0]
    message = f"{first.path} is a near-copy of {first.original}, and no family covers it"
    advice = {how_to_cover(facts, copy.path, copy.original) for copy in copies}
    return Finding(
        rule="uncovered-sibling",
        severity="warning",
        message=f"no family covers {len(copies):,} new near-copies ({cause})"
        if copies[1:]
        else message,
        sites=tuple(site(copy.path, f"{copy.similarity:.0%} alike") for copy in copies),
        related=tuple(
            site(path, "its sibling") for path in dict.fromkeys(c.original for c in copies)
        ),
        subject=cause,
        impact="A fix to one of the two can miss the other unnoticed.",
        next_step=advice.pop() if len(advice) == 1 else _FOR_MANY,
    )


def _added_and_uncovered(change: Change) -> list[str]:
    facts = change.after
    new = set(filter(is_source, change.added()))
    if not new:
        return []
    families = facts.cached(resolve_families)
    new -= {member.path for found in families.sets + families.lone for member in found.members}
    excluded = [pattern for family in facts.rules.family.values() for pattern in family.exclude]
    new = {path for path in new if not globs.matches_any(path, excluded)}
    new -= find_moves(change.before.snapshot, facts.snapshot, new).keys()
    return sorted(new, key=lambda path: (-len(path), path))  # Of two, the longer name is the copy.
