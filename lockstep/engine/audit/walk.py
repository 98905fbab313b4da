"""Walk the commits that edited a member, and keep what is still missing."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from msgspec.structs import replace

from lockstep.core.facts import Facts
from lockstep.core.facts.workers import parallel_map
from lockstep.core.findings import SEVERITIES, Finding, Provenance
from lockstep.core.snapshot.git import Repository
from lockstep.core.snapshot.history import Commit, read_history
from lockstep.engine.audit.replay import Missed, Replay
from lockstep.siblings.changes.findings import findings_of, missing_change
from lockstep.source.families.sets import SiblingSet, sibling_sets

_Job = tuple[Commit, SiblingSet]


class Walk:
    def __init__(
        self,
        facts: Facts,
        repository: Repository,
        revisions: list[str],
        limit: int | None = None,
        only: str | None = None,
    ) -> None:
        files = {
            siblings: {facts.route(member.path).real for member in siblings.members}
            for siblings in sibling_sets(facts)
        }
        history = read_history(repository, revisions, sorted(set().union(*files.values())))
        self.commits = [commit for commit in history.commits if only in (None, commit.id)][:limit]
        self.older = len(history.commits) - len(self.commits)
        """How many more commits edited a member."""
        self.replay = Replay(facts, repository, history.names)
        # By set, so that a worker meets each version of a file twice in a row.
        self.jobs: list[_Job] = [
            (commit, siblings)
            for siblings, paths in files.items()
            for commit in self.commits
            if len(paths) > 1 and not paths.isdisjoint(commit.paths)
        ]

    def batches(self) -> Iterator[list[Finding]]:
        """One for each job."""
        return parallel_map(lambda job: findings_in(*job, self.replay.missed(*job)), self.jobs)


def findings_in(commit: Commit, siblings: SiblingSet, missed: Iterable[Missed]) -> list[Finding]:
    gaps = [missing_change(part, pair, since) for pair, parts, since in missed for part in parts]
    made = datetime.fromtimestamp(commit.time, UTC).date().isoformat()
    return [
        replace(
            finding,
            commit=Provenance(commit.id, made, commit.subject),
            next_step=finding.next_step.replace("port`", f"port --commit {commit.id[:10]}`"),
        )
        for finding in findings_of(gaps, siblings.name)
    ]


def riskiest_first(findings: list[Finding]) -> list[Finding]:
    """Of commits that made the same edit, as after a revert, the newest stands for all."""
    newest = sorted(findings, key=lambda f: f.commit.date if f.commit else "", reverse=True)
    unique: dict[object, Finding] = {}
    for finding in newest:
        unique.setdefault(frozenset((s.path, s.line, s.anchor) for s in finding.sites), finding)
    return sorted(unique.values(), key=lambda f: (SEVERITIES.index(f.severity), -f.risk))
