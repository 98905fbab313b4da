"""The ports that a project's findings call for."""

from collections.abc import Iterable, Sequence
from functools import partial

from lockstep.core.errors import LockstepError, did_you_mean
from lockstep.core.facts import Change, Facts
from lockstep.core.facts.workers import parallel_map
from lockstep.core.findings import Finding, Site
from lockstep.engine.audit.walk import findings_in
from lockstep.engine.rules.unported_change import edited_sets
from lockstep.engine.run.analysis import analyse, base_with_moves
from lockstep.engine.run.audit import conclude, walk_of_commit
from lockstep.engine.run.project import Project
from lockstep.siblings.changes.edits import Revision
from lockstep.siblings.changes.pairs import unported
from lockstep.siblings.changes.verdict import EditGroup
from lockstep.siblings.port.change import ports_of
from lockstep.siblings.port.plan import Port
from lockstep.source.families.sets import SiblingSet, sibling_sets

_SiteId = tuple[str, int, str]


def wanted_ports(
    project: Project, features: Sequence[str], commit: str | None, to: Iterable[str]
) -> list[Port]:
    """The ports of the features, a past commit, or else the change, without waived hunks."""
    facts, outcome = project.facts, analyse(project).outcome
    if outcome.problems:
        raise LockstepError("\n".join(outcome.problems))
    paths = {path for name in to for path in _members_named(facts, name)}
    findings = outcome.findings
    if commit:
        ports, findings = _of_commit(project, commit)
    elif features:
        ports = [port for name in dict.fromkeys(features) for port in _of_feature(facts, name)]
    else:
        reported = _places(f for f in outcome.findings if f.rule == "unported-change")
        ports = [p for p in _of_change(project) if not reported.isdisjoint(map(_place, p.sites))]
    waived = _places(finding for finding in findings if finding.excuse == "waived")
    chosen = (port for port in ports if not paths or {port.path, port.target} & paths)
    return [port for port in (_unless_waived(port, waived) for port in chosen) if port]


def _of_change(project: Project) -> list[Port]:
    if not project.bases:
        raise LockstepError("there is no change to port; give --base, or name a --feature")
    change = Change(base_with_moves(project.facts, project.bases[0]), project.facts)
    batches = parallel_map(partial(_ports_in, change), edited_sets(change))
    return [port for batch in batches for port in batch]


def _ports_in(change: Change, siblings: SiblingSet) -> list[Port]:
    return [port for compared in unported(change, siblings) for port in ports_of(*compared)]


def _of_commit(project: Project, revision: str) -> tuple[list[Port], tuple[Finding, ...]]:
    walk = walk_of_commit(project, revision)
    replayed = {job: list(walk.replay.missed(*job)) for job in walk.jobs}
    ports = [
        port._replace(port_blocker=port.port_blocker or _rewritten_since(part, missed.since))
        for in_job in replayed.values()
        for missed in in_job
        for part, port in zip(missed.parts, ports_of(missed.comparison, missed.parts), strict=True)
    ]
    found = [finding for job, missed in replayed.items() for finding in findings_in(*job, missed)]
    return ports, conclude(project, walk, found).findings


def _rewritten_since(part: EditGroup, since: Revision) -> str | None:
    edited = {edit.old for edit in since.edits if edit.old}
    is_stale = any(edit.new in edited for edit in part.roles)
    return f"{since.after.member.target} has changed it again since" if is_stale else None


def _of_feature(facts: Facts, name: str) -> list[Port]:
    from lockstep.siblings.port.feature import feature_ports

    if name not in facts.rules.feature:
        hint = did_you_mean(name, facts.rules.feature)
        raise LockstepError(f"--feature: {facts.config.name} has no feature `{name}`{hint}")
    return feature_ports(facts, name)


def _members_named(facts: Facts, name: str) -> set[str]:
    """A target's name stands for itself, and a member's location for its path."""
    members = [member for siblings in sibling_sets(facts) for member in siblings.members]
    known = {member.target: member.target for member in members}
    known |= {member.path: member.path for member in members}
    known |= {member.location: member.target for member in members if member.function}
    if (plain := name.removeprefix("./")) not in known:
        raise LockstepError(f"--to: no member is called `{name}`{did_you_mean(name, known)}")
    return {known[plain]}


def _unless_waived(port: Port, waived: set[_SiteId]) -> Port | None:
    covered = [_place(site) in waived for site in port.sites]
    if not any(covered):
        return port
    return None if all(covered) else port._replace(port_blocker="part of it is waived")


def _places(findings: Iterable[Finding]) -> set[_SiteId]:
    return {_place(site) for finding in findings for site in finding.sites}


def _place(site: Site) -> _SiteId:
    return site.path, site.line, site.anchor
