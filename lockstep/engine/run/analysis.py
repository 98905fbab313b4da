"""Run the checks on a project."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from lockstep.core.errors import LockstepError
from lockstep.core.facts import Change, Facts
from lockstep.core.facts.workers import in_background
from lockstep.core.findings import SEVERITIES, Finding, Outcome, merge
from lockstep.core.snapshot.base import Snapshot
from lockstep.core.snapshot.folder import Folder
from lockstep.core.snapshot.moves import Moved, find_moves
from lockstep.engine.rules.registry import CHECKS, Check
from lockstep.engine.run.baseline import OLD, BaseFindings, Baseline
from lockstep.engine.run.losses import lost_members, uncompared_members, with_unread
from lockstep.engine.run.merges import in_all
from lockstep.engine.run.project import Project
from lockstep.engine.run.search import Found, found_copies, without_declared, without_lone_hints
from lockstep.engine.waivers.apply import Waivers, paths_of
from lockstep.engine.waivers.comments import Comments, find_comments
from lockstep.engine.waivers.file import WaiverEntry, read_entries
from lockstep.engine.waivers.split import excuse_whole
from lockstep.engine.waivers.unused import UNUSED
from lockstep.source.families.sets import sibling_sets
from lockstep.source.languages import is_source

_Begun = dict[Check, Callable[[], Outcome]]


class Analysis(NamedTuple):
    project: Project
    outcome: Outcome
    """Its findings are final: excused, waived and sorted."""


class _TreeResults(Struct, frozen=True):
    outcome: Outcome
    comments: Comments


class _ChangeViews(NamedTuple):
    """One change, with and without its moves undone."""

    plain: Change
    moved: Change
    """Its base has the members that moved under their present paths."""


def analyse(project: Project) -> Analysis:
    return Analysis(project, judge(project, read_entries(project.facts))[0])


def judge(project: Project, entries: Sequence[WaiverEntry]) -> tuple[Outcome, Waivers]:
    """The outcome under these entries of the waiver file, and what became of the waivers."""
    facts = project.facts
    with ExitStack() as running:
        begun = [_begin(facts, base, running) for base in project.bases]
        searching: list[Callable[[], Found]] = [
            partial(found_copies, facts, base) for base in project.bases
        ]
        if any(begun):  # Otherwise the tree's answer is likely cached, and a fork gains nothing.
            searching = [running.enter_context(in_background(search)) for search in searching]
        state = facts.cached(_tree_results)
        changes = [_change_from(facts, base) for base in project.bases]
        searches = [search() for search in searching]
        declared = [
            _check_change(*change, results) if change else Outcome()
            for change, results in zip(changes, begun, strict=True)
        ]
    changed = in_all([_with_search(facts, *side) for side in zip(searches, declared, strict=True)])
    outcome = merge([state.outcome, changed])
    comments = state.comments | find_comments(facts, paths_of(changed.findings))
    waivers = Waivers(facts, comments, entries)
    of_tree = waivers.apply(state.outcome.findings)
    of_change = without_lone_hints(waivers.apply_to_change(changed.findings))
    # After a problem, a waiver's finding may be among what was not checked.
    left_over = [] if outcome.problems else waivers.left_over()
    of_tree += left_over
    if project.excuses_old:
        of_tree = _excuse_old(of_tree, [*state.outcome.findings, *left_over], changes)
    return replace(outcome, findings=tuple(sorted([*of_tree, *of_change], key=_order))), waivers


def check_tree(facts: Facts, follows_moves: bool | None) -> Outcome:
    """The checks of one tree: all of them, or only those that do, or do not, follow moves."""
    modules = [
        check.load() for check in _checks(facts) if follows_moves in (None, check.follows_moves)
    ]
    outcomes = []
    if not any(check.applies(facts.rules) for check in CHECKS):
        advice = "declare a family, a feature or a target; `lockstep discover` finds families"
        outcomes.append(Outcome(problems=(f"{facts.config.name} has nothing to check: {advice}",)))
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
    moves = find_moves(base, facts.snapshot, _member_paths(facts))
    return facts.of(Moved(base, moves) if moves else base)


def _tree_results(facts: Facts) -> _TreeResults:
    outcome = facts.cached(check_tree, None)
    paths = {*facts.paths_read(), *paths_of(outcome.findings)}
    return _TreeResults(outcome, find_comments(facts, paths))


def _with_search(facts: Facts, found: Found, declared: Outcome) -> Outcome:
    searched = without_declared(found, declared.findings)
    if searched.not_searched:
        searched = with_unread(searched, set(_member_paths(facts)))
    return merge([declared, searched])


def _checks(facts: Facts) -> list[Check]:
    applying = (
        check
        for check in CHECKS
        if check.applies(facts.rules) or (check.needs_no_rules and facts.config.is_default)
    )
    return [
        c for c in applying if not (c.needs_declared_target and facts.config.only_found_targets)
    ]


def _member_paths(facts: Facts) -> list[str]:
    try:
        return [member.path for siblings in sibling_sets(facts) for member in siblings.members]
    except LockstepError:
        return []  # The checks report it.


def _shares_a_file(base: Snapshot, now: Snapshot) -> bool:
    paths = now.candidates()
    return any(map(base.exists, paths)) or bool(
        find_moves(base, now, filter(is_source, paths), among=is_source)
    )


def _change_from(facts: Facts, base: Snapshot) -> _ChangeViews | None:
    """`None` if the change touches nothing that was read, and adds no source."""
    before = facts.of(base)
    if isinstance(base, Folder) and not _shares_a_file(base, facts.snapshot):
        raise LockstepError(
            f"--base: {base.label} has no file in common with the root; is it the right folder?"
        )
    if facts.holds_in(before) and not any(map(is_source, Change(before, facts).added())):
        return None
    moved = base_with_moves(facts, base)
    return _ChangeViews(
        Change(before, facts), Change(before if moved.snapshot is base else moved, facts)
    )


def _begin(facts: Facts, base: Snapshot, running: ExitStack) -> _Begun:
    """Edited members are compared on another core, while this one checks the tree."""
    if not any(map(Change(facts.of(base), facts).touches, _member_paths(facts))):
        return {}

    def compared(check: Check) -> Outcome:
        return check.load().check_change(Change(base_with_moves(facts, base), facts))  # type: ignore[no-any-return]

    return {
        check: running.enter_context(in_background(partial(compared, check)))
        for check in _checks(facts)
        if check.stands_alone
    }


def _check_change(plain: Change, moved: Change, begun: _Begun) -> Outcome:
    outcomes = [Outcome((*lost_members(moved), *uncompared_members(moved)))]
    for check in _checks(plain.after):
        try:
            if check in begun:
                outcomes.append(begun[check]())
            elif check.of_changes:
                outcomes.append(check.load().check_change(moved if check.follows_moves else plain))
        except LockstepError as error:
            outcomes.append(Outcome(problems=(str(error),)))
    return merge(outcomes)


def _excuse_old(
    findings: list[Finding], unwaived: list[Finding], changes: Sequence[_ChangeViews | None]
) -> list[Finding]:
    loud = [finding for finding in findings if finding.severity != "note"]
    real = [change for change in changes if change]
    if not loud or not changes:
        return findings
    if len(real) < len(changes):
        return [f if f.severity == "note" else excuse_whole(f, [OLD]) for f in findings]
    bases = (_earlier(loud, *change) for change in real)
    baseline = Baseline(unwaived, bases, real[0].plain.after.snapshot)
    return [part for finding in findings for part in baseline.excuse(finding)]


def _earlier(loud: list[Finding], plain: Change, moved: Change) -> BaseFindings:
    before, now = plain
    if moved.before is before:
        found = before.cached(check_tree, None).findings
    else:
        found = (
            moved.before.cached(check_tree, True).findings
            + before.cached(check_tree, False).findings
        )
    moves = find_moves(before.snapshot, now.snapshot, paths_of(loud))
    if paths := paths_of(finding for finding in loud if finding.rule == UNUSED):
        paths = {path if moved.before.exists(path) else moves.get(path, path) for path in paths}
        found += _unused_in(moved.before, paths, found)
    return BaseFindings(found, moves)


def _unused_in(base: Facts, paths: set[str], findings: Sequence[Finding]) -> tuple[Finding, ...]:
    try:
        entries = read_entries(base)
    except LockstepError:
        entries = ()  # The change may be what repairs the file.
    waivers = Waivers(base, find_comments(base, paths), entries)
    waivers.apply(findings)
    return tuple(waivers.left_over())


def _order(finding: Finding) -> tuple[int, int, float, str, int, str, str]:
    path, line = (finding.sites[0].path, finding.sites[0].line) if finding.sites else ("", 0)
    return (
        SEVERITIES.index(finding.severity),
        -finding.risk,
        -finding.score,
        path,
        line,
        finding.rule,
        finding.fingerprint,
    )
