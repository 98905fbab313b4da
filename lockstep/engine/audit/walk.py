"""Walk the commits that edited source, and keep what their copies still lack."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import islice
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from lockstep.core.facts import Facts
from lockstep.core.facts.workers import parallel_map
from lockstep.core.findings import SEVERITIES, Finding, Provenance
from lockstep.core.snapshot.git import Repository
from lockstep.core.snapshot.history import Commit, read_history
from lockstep.core.snapshot.recent import CommitEdits, recent_edits
from lockstep.engine.audit.copies import CopyReplay
from lockstep.engine.audit.replay import Missed, Replay
from lockstep.siblings.changes.findings import findings_of, missing_in
from lockstep.siblings.changes.pairs import Judged
from lockstep.siblings.port.change import portable_among
from lockstep.siblings.search.files import SearchedFiles
from lockstep.siblings.search.findings import findings_of_copies
from lockstep.source.families.sets import SiblingSet, sibling_sets


class Job(NamedTuple):
    commit: Commit | CommitEdits
    siblings: SiblingSet | None
    """Without a set, the commit's edits are searched for."""


class Walk:
    def __init__(
        self,
        facts: Facts,
        repository: Repository,
        revisions: list[str],
        limit: int | None = None,
        only: str | None = None,
        most_hunks: float = inf,
    ) -> None:
        files = {
            siblings: {facts.route(member.path).real for member in siblings.members}
            for siblings in sibling_sets(facts)
        }
        history = read_history(repository, revisions, sorted(set().union(*files.values())))
        declared = [commit for commit in history.commits if only in (None, commit.id)]
        self._replay = Replay(facts, repository, history.names)
        # By set, so that a worker meets each version of a file twice in a row.
        self.jobs = [
            Job(commit, siblings)
            for siblings, paths in files.items()
            for commit in declared[:limit]
            if len(paths) > 1 and not paths.isdisjoint(commit.paths)
        ]
        recent: list[CommitEdits] = []
        self.commits = {commit.id for commit in declared[:limit]}
        self.too_large = 0
        """How many commits were not searched, for lack of time."""
        if facts.rules.changes.search:
            searched = SearchedFiles(facts)
            edits = recent_edits(repository, revisions, set(searched.paths).__contains__)
            wanted = (commit for commit in edits if only in (None, commit.id))
            recent = list(islice(wanted, 1 if only else limit and limit + 1))
            self._copies = CopyReplay(facts, repository, searched, recent[:limit], most_hunks)
            self.jobs += (Job(commit, None) for commit in recent if commit.id in self._copies.files)
            self.commits.update(self._copies.files)
            self.too_large = len(recent[:limit]) - len(self._copies.files)
        self.has_older = limit is not None and max(len(declared), len(recent)) > limit

    def batches(self) -> Iterator[list[Finding]]:
        """One for each job."""
        return parallel_map(lambda job: findings_in(job, self.missed(job)), self.jobs)

    def missed(self, job: Job) -> list[Missed]:
        if job.siblings and isinstance(job.commit, Commit):
            return list(self._replay.missed(job.commit, job.siblings))
        return list(self._copies.missed(job.commit.id))


def findings_in(job: Job, missed: Iterable[Missed]) -> list[Finding]:
    commit, missing = job.commit, []
    offered = None if job.siblings else Counter[str]()
    for each in missed:
        judged = Judged(each.comparison, each.current())
        missing += missing_in(judged, portable_among, each.since, offered)
    made = datetime.fromtimestamp(commit.time, UTC).date().isoformat()
    found = findings_of(missing, job.siblings.name) if job.siblings else findings_of_copies(missing)
    return [
        replace(
            finding,
            commit=Provenance(commit.id, made, commit.subject),
            next_step=finding.next_step.replace("port`", f"port --commit {commit.id[:10]}`"),
        )
        for finding in found
    ]


def riskiest_first(findings: list[Finding]) -> list[Finding]:
    """Of commits that made the same edit, as after a revert, the newest stands for all."""
    newest = sorted(findings, key=lambda f: f.commit.date if f.commit else "", reverse=True)
    unique: dict[object, Finding] = {}
    for finding in newest:
        unique.setdefault(frozenset((s.path, s.line, s.anchor) for s in finding.sites), finding)
    return sorted(unique.values(), key=lambda f: (SEVERITIES.index(f.severity), -f.risk, -f.score))
