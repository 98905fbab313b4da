"""Record waivers in the waiver file, and prune it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from lockstep.core.errors import LockstepError, did_you_mean
from lockstep.core.facts import Change
from lockstep.core.findings import Finding, Outcome
from lockstep.core.snapshot.folder import Folder, WorkTree
from lockstep.core.store import atomic
from lockstep.engine.audit.walk import riskiest_first
from lockstep.engine.run.analysis import judge
from lockstep.engine.run.audit import open_walk, walk_of_commit
from lockstep.engine.run.project import Project
from lockstep.engine.run.remembered import commits_that_gave
from lockstep.engine.run.selection import select
from lockstep.engine.waivers import file
from lockstep.engine.waivers.apply import Waivers, paths_of
from lockstep.engine.waivers.comments import find_comments
from lockstep.engine.waivers.file import WAIVER_FILE, WaiverEntry
from lockstep.engine.waivers.unused import UNUSED
from lockstep.source.languages import is_source

_MIN_PREFIX = 4
_RECENT_COMMITS = 200


class WaiveOptions(NamedTuple):
    fingerprints: Sequence[str] = ()
    everything: bool = False
    reason: str = ""
    prune: bool = False
    audit: bool = False
    """Whether the findings of `audit` count even if no fingerprint asks for one."""
    commit: str | None = None
    """The only commit whose findings are looked for in history."""


class WaiveResult(NamedTuple):
    waived: list[Finding]
    already: list[Finding]
    removed: list[WaiverEntry]
    trimmed: int
    """How many entries lost only some of their sites."""
    is_written: bool


def waive(project: Project, options: WaiveOptions) -> WaiveResult:
    """The entries are those on disk, whichever tree is checked: unstaged ones are not lost."""
    if project.repository and project.repository.bare:
        raise LockstepError(f"{project.root} is a bare repository, with no place for waivers")
    disk = Folder(project.root)
    if disk.link(WAIVER_FILE):
        raise LockstepError(f"{WAIVER_FILE} is a symlink; lockstep will not replace it with a file")
    before = disk.read(WAIVER_FILE) if disk.exists(WAIVER_FILE) else None
    entries = file.parse(before or b"")
    found, waivers = _candidates(project, options, entries)
    findings = select(Outcome(tuple(found)), project.facts.rules).findings
    chosen, already = _choose(findings, options)
    rests = waivers.pruned(*_of_work_tree(project, entries)) if options.prune else list(entries)
    added = waivers.entries_for(chosen, options.reason)
    is_changed = bool(added) or rests != list(entries)
    if is_changed:
        data = file.render(_joined([*filter(None, rests), *added]), like=before)
        atomic.write(project.root / WAIVER_FILE, data, expected=before)
    pairs = list(zip(entries, rests, strict=True))
    removed = [entry for entry, rest in pairs if rest is None]
    trimmed = sum(rest not in (None, entry) for entry, rest in pairs)
    return WaiveResult(chosen, already, removed, trimmed, is_changed)


def _candidates(
    project: Project, options: WaiveOptions, entries: Sequence[WaiverEntry]
) -> tuple[list[Finding], Waivers]:
    """The findings to choose from. Those of a known commit need no check, which may be slow."""
    known = _replayed(project, [options.commit]) if options.commit else []
    # An edit that is not committed yet may have the fingerprint of a past one.
    if not (options.commit or options.prune or project.excuses_old or _has_edits(project)):
        known = _remembered(project, options.fingerprints)
    if (known or options.commit) and not options.prune:
        waivers = Waivers(project.facts, find_comments(project.facts, paths_of(known)), entries)
        return waivers.apply_to_change(known), waivers
    outcome, waivers = _judged(project, entries)
    if options.commit:
        return waivers.apply_to_change(known), waivers
    past = _from_history(project, options, outcome.findings)
    return [*outcome.findings, *waivers.apply_to_change(past)], waivers


def _has_edits(project: Project) -> bool:
    changes = [Change(project.facts.of(base), project.facts) for base in project.bases]
    sources = filter(is_source, project.facts.snapshot.candidates())
    return any(change.touches(path) for path in sources for change in changes)


def _judged(project: Project, entries: Sequence[WaiverEntry]) -> tuple[Outcome, Waivers]:
    outcome, waivers = judge(project, entries)
    if outcome.problems:
        raise LockstepError("\n".join([*outcome.problems, f"{WAIVER_FILE} was left as it is"]))
    return outcome, waivers


def _of_work_tree(project: Project, entries: Sequence[WaiverEntry]) -> list[Waivers]:
    """The file on disk serves the work tree too, when the index is what is checked."""
    if not project.repository or isinstance(project.facts.snapshot, Folder):
        return []
    on_disk = project._replace(facts=project.facts.of(WorkTree(project.repository)))
    return [_judged(on_disk, entries)[1]]


def _from_history(
    project: Project, options: WaiveOptions, present: Sequence[Finding]
) -> list[Finding]:
    """What `audit` finds. That is slow, so history is read only as far back as the options need."""
    prefixes = [prefix for prefix in options.fingerprints if len(prefix) >= _MIN_PREFIX]
    sought = [prefix for prefix in prefixes if not _matching(prefix, present)]
    has_history = project.repository and project.repository.head()
    if not (options.audit or (sought and has_history and not project.excuses_old)):
        return []
    if sought and (found := _remembered(project, sought)):
        return found
    for limit in (None,) if options.everything else (_RECENT_COMMITS, None):
        walk = open_walk(project, None, None, limit)
        found = riskiest_first([finding for batch in walk.batches() for finding in batch])
        if not walk.has_older or all(_matching(prefix, found) for prefix in sought):
            break
    return found


def _remembered(project: Project, prefixes: Sequence[str]) -> list[Finding]:
    """The findings of the commits that `audit` named for these; none, unless it has them all."""
    if any(len(prefix) < _MIN_PREFIX for prefix in prefixes):
        return []
    try:
        found = _replayed(project, commits_that_gave(project, prefixes))
    except LockstepError:
        return []  # A remembered commit may be gone.
    return found if all(_matching(prefix, found) for prefix in prefixes) else []


def _replayed(project: Project, commits: Iterable[str]) -> list[Finding]:
    walks = (walk_of_commit(project, commit) for commit in sorted(commits))
    return riskiest_first([f for walk in walks for batch in walk.batches() for f in batch])


def _matching(prefix: str, findings: Iterable[Finding]) -> list[str]:
    return sorted({f.fingerprint for f in findings if f.fingerprint.startswith(prefix.lower())})


def _choose(
    findings: Sequence[Finding], options: WaiveOptions
) -> tuple[list[Finding], list[Finding]]:
    """What to waive, and what was asked for but is waived already."""
    if options.everything:
        return [f for f in findings if f.severity != "note" and f.rule != UNUSED], []
    chosen, already = list[Finding](), list[Finding]()
    for fingerprint in dict.fromkeys(_resolve(prefix, findings) for prefix in options.fingerprints):
        parts = [finding for finding in findings if finding.fingerprint == fingerprint]
        if parts[0].rule == UNUSED:
            raise LockstepError(f"{fingerprint} is about a waiver itself: {parts[0].next_step}")
        # Where a finding is split, its loud part is the one that the user has seen.
        loud = [part for part in parts if part.severity != "note"]
        wanted = loud or [part for part in parts if part.excuse in (None, "old")]
        chosen += wanted
        already += [] if wanted else parts[:1]
    return chosen, already


def _resolve(prefix: str, findings: Sequence[Finding]) -> str:
    known = sorted({finding.fingerprint for finding in findings})
    if len(prefix) < _MIN_PREFIX:
        raise LockstepError(f"`{prefix}`: give at least {_MIN_PREFIX} characters of a fingerprint")
    matching = _matching(prefix, findings)
    if len(matching) > 1:
        raise LockstepError(f"`{prefix}` starts several fingerprints: {', '.join(matching)}")
    if not matching:
        hint = did_you_mean(prefix, known) or "; give the same --staged or --base as to `check`"
        raise LockstepError(f"no finding has the fingerprint `{prefix}`{hint}")
    return matching[0]


def _joined(entries: Iterable[WaiverEntry]) -> list[WaiverEntry]:
    """One entry for each finding and reason."""
    joined: dict[tuple[str, str, bool], WaiverEntry] = {}
    for entry in entries:
        key = (entry.fingerprint, entry.reason, bool(entry.sites))
        sites = (*joined[key].sites, *entry.sites) if key in joined else entry.sites
        ordered = sorted(sites, key=lambda place: (place.path, place.symbol, place.code))
        joined[key] = replace(entry, sites=tuple(ordered))
    return list(joined.values())
