"""The ports that a project's findings call for."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TypeVar

from lockstep.core.errors import LockstepError, did_you_mean
from lockstep.core.facts import Change, Facts
from lockstep.core.facts.workers import parallel_map
from lockstep.core.findings import Finding, Site
from lockstep.engine.audit.walk import findings_in
from lockstep.engine.rules.unported_change import edited_sets
from lockstep.engine.run.analysis import analyse, base_with_moves
from lockstep.engine.run.audit import conclude, walk_of_commit
from lockstep.engine.run.project import Project
from lockstep.engine.run.search import open_search
from lockstep.engine.waivers.members import words_at
from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.pairs import Judged, judged_in
from lockstep.siblings.changes.sites import sites_of
from lockstep.siblings.changes.verdict import EditGroup
from lockstep.siblings.port.change import ports_of
from lockstep.siblings.port.plan import Port
from lockstep.source.families.sets import sibling_sets

_SiteId = tuple[str, int, str]
_Hunks = TypeVar("_Hunks", Port, EditGroup)


def wanted_ports(
    project: Project, features: Sequence[str], commit: str | None, to: Iterable[str]
) -> list[Port]:
    """The ports of the features, a past commit, or else the change, without waived hunks."""
    facts, outcome = project.facts, analyse(project).outcome
    if outcome.problems:
        raise LockstepError("\n".join(outcome.problems))
    if commit:
        ports = _of_commit(project, commit)
    elif features:
        waived = _waived(outcome.findings)
        found = (port for name in dict.fromkeys(features) for port in _of_feature(facts, name))
        ports = [port for each in found if (port := _unless_waived(each, each.sites, waived))]
    else:
        ports = _of_change(project, outcome.findings)
    names = {known for name in to for known in _members_named(facts, name, ports)}
    return [port for port in ports if not names or {port.path, port.target} & names]


def _of_change(project: Project, findings: Sequence[Finding]) -> list[Port]:
    if not project.bases:
        raise LockstepError("there is no change to port; give --base, or name a --feature")
    change = Change(base_with_moves(project.facts, project.bases[0]), project.facts)
    reported = _places(finding for finding in findings if finding.rule == "unported-change")
    ports_in = partial(_ports_in, reported, _waived(findings))
    batches = list(parallel_map(lambda s: ports_in(judged_in(change, s)), edited_sets(change)))
    if search := open_search(project.facts, project.bases[0]).search:
        batches += parallel_map(lambda file: ports_in(search.judged(file)), list(search.candidates))
    return [port for batch in batches for port in batch]


def _ports_in(reported: set[_SiteId], waived: set[_SiteId], judged: Iterable[Judged]) -> list[Port]:
    batches = (_of_groups(each.comparison, each.unported, waived, reported) for each in judged)
    return [port for batch in batches for port in batch]


def _of_commit(project: Project, revision: str) -> list[Port]:
    walk = walk_of_commit(project, revision)
    replayed = [(job, walk.missed(job)) for job in walk.jobs]
    found = [finding for job, missed in replayed for finding in findings_in(job, missed)]
    waived = _waived(conclude(project, walk, found).findings)
    every = (each for _, missed in replayed for each in missed)
    return [port for m in every for port in _of_groups(m.comparison, m.current(), waived)]


def _of_groups(
    comparison: Comparison,
    groups: list[EditGroup],
    waived: set[_SiteId],
    reported: set[_SiteId] | None = None,
) -> list[Port]:
    """What is left out goes first, since the rest has to be right without it."""
    wanted = []
    for group in groups:
        sites = sites_of(group.on_shared_code, comparison)
        if reported is None or not reported.isdisjoint(map(_place, sites)):
            wanted.append(_unless_waived(group, sites, waived))
    return ports_of(comparison, [group for group in wanted if group])


def _of_feature(facts: Facts, name: str) -> list[Port]:
    from lockstep.siblings.port.feature import feature_ports

    if name not in facts.rules.feature:
        hint = did_you_mean(name, facts.rules.feature)
        raise LockstepError(f"--feature: {facts.config.name} has no feature `{name}`{hint}")
    return feature_ports(facts, name)


def _members_named(facts: Facts, name: str, ports: list[Port]) -> set[str]:
    """A target's name stands for itself, and a member's location for its path."""
    members = [member for siblings in sibling_sets(facts) for member in siblings.members]
    known = {member.target: member.target for member in members}
    known |= {member.path: member.path for member in members}
    known |= {member.location: member.target for member in members if member.function}
    if (plain := name.removeprefix("./")) not in known:
        # A copy is known by its path, its function, or a word of either.
        copies = {p.path for p in ports if any(plain.lower() in words_at(s) for s in p.sites)}
        if facts.rules.changes.search and (copies or facts.exists(plain)):
            return copies or {plain}
        raise LockstepError(f"--to: no member is called `{name}`{did_you_mean(name, known)}")
    return {known[plain]}


def _unless_waived(hunks: _Hunks, sites: Iterable[Site], waived: set[_SiteId]) -> _Hunks | None:
    covered = [_place(site) in waived for site in sites]
    if not any(covered):
        return hunks
    return None if all(covered) else hunks._replace(port_blocker="part of it is waived")


def _waived(findings: Iterable[Finding]) -> set[_SiteId]:
    return _places(finding for finding in findings if finding.excuse == "waived")


def _places(findings: Iterable[Finding]) -> set[_SiteId]:
    return {_place(site) for finding in findings for site in finding.sites}


def _place(site: Site) -> _SiteId:
    return site.path, site.line, site.anchor
