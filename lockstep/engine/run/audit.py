"""Set up a walk through a project's history, and apply the waivers to what it found."""

from math import inf

from lockstep.core.errors import LockstepError
from lockstep.core.findings import Finding, Outcome
from lockstep.core.snapshot.git import UNSHALLOW, Repository
from lockstep.engine.audit.walk import Walk, riskiest_first
from lockstep.engine.rules import unmatched_family
from lockstep.engine.run.project import Project, commit_id
from lockstep.engine.run.remembered import remember_commits
from lockstep.engine.run.selection import select
from lockstep.engine.waivers.apply import apply_waivers


def open_walk(
    project: Project, tip: str | None, since: str | None, limit: int | None, most_hunks: float = inf
) -> Walk:
    repository = _repository(project)
    if not tip and not repository.commit_id("HEAD"):
        raise LockstepError("there are no commits yet, so there is no history")
    if problems := unmatched_family.check(project.facts).problems:
        raise LockstepError("\n".join(problems))
    revisions = [commit_id(repository, tip or "HEAD", "--rev")]
    revisions += [f"^{commit_id(repository, since, '--since')}"] if since else []
    return Walk(project.facts, repository, revisions, limit, most_hunks=most_hunks)


def walk_of_commit(project: Project, revision: str) -> Walk:
    repository = _repository(project)
    oid = commit_id(repository, revision, "--commit")
    if repository.commit_id(f"{oid}^2"):
        raise LockstepError(
            f"--commit: `{revision}` is a merge; name the commit that made the edit"
        )
    if repository.lacks_parents(oid):
        raise LockstepError(f"--commit: git lacks the commit before `{revision}`. {UNSHALLOW}")
    # The whole walk, as members may have moved since.
    return Walk(
        project.facts, repository, [commit_id(repository, "HEAD", "--commit"), oid], only=oid
    )


def conclude(project: Project, walk: Walk, found: list[Finding]) -> Outcome:
    remember_commits(project, found)
    findings = apply_waivers(project.facts, riskiest_first(found))
    checked = unmatched_family.check(project.facts).checked | {"commit": len(walk.commits)}
    return select(Outcome(tuple(findings), checked), project.facts.rules, ["unported-change"])


def _repository(project: Project) -> Repository:
    if project.repository is None:
        raise LockstepError(f"{project.root} has no history, as it is not in git; use --base DIR")
    return project.repository
