"""Run the checks on a project."""

from typing import NamedTuple

from msgspec.structs import replace

from lockstep.checks.registry import CHECKS, Check
from lockstep.errors import LockstepError
from lockstep.facts import Change, Facts
from lockstep.families.sets import sibling_sets
from lockstep.findings import SEVERITIES, Finding, Outcome, merge
from lockstep.run.baseline import excuse_old
from lockstep.run.project import Project
from lockstep.snapshot.base import Snapshot
from lockstep.snapshot.moves import Moved, find_moves


class Analysis(NamedTuple):
    project: Project
    outcome: Outcome
    """Its findings are final: excused, waived and sorted."""


def analyse(project: Project) -> Analysis:
    facts = project.facts
    state = facts.ask(check_tree, None)
    findings = list(state.findings)
    changes = []
    for base in project.bases:
        before = facts.of(base)
        if facts.holds_in(before):
            changes.append(Outcome())
            findings = excuse_old(findings, findings, {}) if project.excuses_old else findings
            continue
        moved = base_with_moves(facts, base)
        changes.append(_check_change(Change(before, facts), Change(moved, facts)))
        if project.excuses_old:
            findings = _excuse_old(findings, facts, before, moved)
    outcome = merge([replace(state, findings=tuple(findings)), _in_all(changes)])
    return Analysis(project, replace(outcome, findings=tuple(sorted(outcome.findings, key=_order))))


def check_tree(facts: Facts, follows_moves: bool | None) -> Outcome:
    """The checks of one tree: all of them, or those of one kind."""
    modules = [
        check.load() for check in _checks(facts) if follows_moves in (None, check.follows_moves)
    ]
    outcomes = []
    try:
        facts.prepare(q for m in modules if hasattr(m, "questions") for q in m.questions(facts))
    except LockstepError as error:
        outcomes.append(Outcome(problems=(str(error),)))
    for module in modules:
        try:
            outcomes += [module.check(facts)] if hasattr(module, "check") else []
        except LockstepError as error:
            outcomes.append(Outcome(problems=(str(error),)))
    return merge(outcomes)


def base_with_moves(facts: Facts, base: Snapshot) -> Facts:
    """The base, with each member that has moved since under its present path."""
    members = [member.path for siblings in sibling_sets(facts) for member in siblings.members]
    moves = find_moves(base, facts.snapshot, members)
    return facts.of(Moved(base, moves) if moves else base)


def _checks(facts: Facts) -> list[Check]:
    from importlib.util import find_spec

    built = [check for check in CHECKS if find_spec(f"lockstep.checks.{check.module}")]
    return [check for check in built if check.applies(facts.rules)]


def _check_change(plain: Change, moved: Change) -> Outcome:
    return merge(
        check.load().check_change(moved if check.follows_moves else plain)
        for check in _checks(plain.after)
        if hasattr(check.load(), "check_change")
    )


def _excuse_old(
    findings: list[Finding], facts: Facts, before: Facts, moved: Facts
) -> list[Finding]:
    paths = [site.path for finding in findings for site in finding.sites]
    if all(finding.severity == "note" for finding in findings):
        return findings
    if moved.snapshot is before.snapshot:
        old = before.ask(check_tree, None)
    else:
        old = merge([moved.ask(check_tree, True), before.ask(check_tree, False)])
    return excuse_old(findings, old.findings, find_moves(before.snapshot, facts.snapshot, paths))


def _in_all(changes: list[Outcome]) -> Outcome:
    """What a merge brings in from one parent is not this commit's doing."""
    if not changes:
        return Outcome()
    first, *others = changes
    elsewhere = [{finding.fingerprint for finding in other.findings} for other in others]
    kept = tuple(f for f in first.findings if all(f.fingerprint in seen for seen in elsewhere))
    return replace(first, findings=kept)


def _order(finding: Finding) -> tuple[int, int, str, int, str, str]:
    path, line = (finding.sites[0].path, finding.sites[0].line) if finding.sites else ("", 0)
    return (
        SEVERITIES.index(finding.severity),
        -finding.risk,
        path,
        line,
        finding.rule,
        finding.fingerprint,
    )
