"""A change adds a near-copy, and no family covers it."""

from lockstep import globs
from lockstep.discover.sources import source_paths
from lockstep.facts import Change, Facts
from lockstep.families.sets import resolve_families
from lockstep.findings import Finding, Outcome, Site
from lockstep.snapshot.moves import find_moves


def check(facts: Facts) -> Outcome:
    """Finds nothing: it lists the sources, so that adding one makes `check_change` run."""
    if not facts.config.discovered:
        source_paths(facts)
    return Outcome()


def check_change(change: Change) -> Outcome:
    facts = change.after
    new = [] if facts.config.discovered else _added_and_uncovered(change)
    if not new:
        return Outcome()
    from lockstep.discover.cover import how_to_cover
    from lockstep.discover.newcomers import first_function_line, near_copies

    sets = facts.ask(resolve_families).sets
    members = sorted({m.path for siblings in sets for m in siblings.members if not m.function})
    findings: dict[frozenset[str], Finding] = {}
    for path, original, similarity in near_copies(facts, new, members):
        finding = Finding(
            rule="uncovered-sibling",
            severity="warning",
            message=f"{path} is a near-copy of {original}, and no family covers it",
            sites=(Site(path, first_function_line(facts, path), label=f"{similarity:.0%} alike"),),
            related=(Site(original, first_function_line(facts, original), label="its sibling"),),
            subject=path,
            impact="A fix to one of the two can miss the other unnoticed.",
            next_step=how_to_cover(facts, path, original),
        )
        findings.setdefault(frozenset((path, original)), finding)  # Two new files, one cause.
    return Outcome(tuple(findings.values()))


def _added_and_uncovered(change: Change) -> list[str]:
    facts = change.after
    new = set(source_paths(facts)).difference(source_paths(change.before))
    if not new:
        return []
    families = facts.ask(resolve_families)
    new -= {member.path for found in families.sets + families.lone for member in found.members}
    excluded = [pattern for family in facts.rules.family.values() for pattern in family.exclude]
    new = {path for path in new if not globs.matches_any(path, excluded)}
    new -= find_moves(change.before.snapshot, facts.snapshot, new).keys()
    return sorted(new, key=lambda path: (-len(path), path))  # Of two, the longer name is the copy.
