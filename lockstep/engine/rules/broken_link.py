"""A symlink among a target's sources leads nowhere."""

import posixpath
import re
from collections import defaultdict

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Outcome, Site
from lockstep.semantics.targets.units import watched_files
from lockstep.source.imports import is_link

_PROBLEMS = {
    "missing": "leads to {real}, which does not exist",
    "loop": "is a loop of symlinks",
    "outside": "leads outside the root, where lockstep does not read",
}
_BARE_PATH = re.compile(rb"[\w./+-]{1,255}\.\w+\s*")


def check(facts: Facts) -> Outcome:
    files = watched_files(facts)
    causes: dict[str, list[str]] = defaultdict(list)
    findings = []
    for path in files:
        route = facts.route(path)
        if route.problem and is_link(facts, path):
            # Links that fail at the same place have one cause.
            causes[min(route.links) if route.problem == "loop" else route.links[-1]].append(path)
        elif not route.links and (destination := _written_as_text(facts, path)):
            findings.append(_flattened(path, destination))
    findings += (_broken(facts, link, paths) for link, paths in causes.items())
    links = sum(bool(facts.route(path).links) for path in files)
    return Outcome(tuple(findings), {"link": links} if links else {})


def _written_as_text(facts: Facts, path: str) -> str | None:
    try:
        data = facts.read(path)
    except UnreadableError:
        return None  # The check that compiles it says so.
    if not _BARE_PATH.fullmatch(data):
        return None
    destination = data.decode().strip()
    return (
        destination if facts.exists(posixpath.join(posixpath.dirname(path), destination)) else None
    )


def _broken(facts: Facts, link: str, paths: list[str]) -> Finding:
    first = min(paths, key=lambda path: path != link)
    route = facts.route(first)
    return Finding(
        rule="broken-link",
        severity="error",
        message=f"{first} {_PROBLEMS[route.problem or ''].format(real=route.real)}",
        sites=tuple(Site(path, 1) for path in sorted(paths, key=lambda path: path != first)),
        subject=link,
        next_step="point the link at a file of this tree by a relative path, or remove it",
        impact="The build fails, or leaves the file out.",
        details=(" -> ".join(route.links),) if route.links[1:] else (),
    )


def _flattened(path: str, destination: str) -> Finding:
    return Finding(
        rule="broken-link",
        severity="error",
        message=f"{path} is a plain file that holds a path, not a symlink",
        sites=(Site(path, 1),),
        subject=path,
        next_step=f"make it a symlink to {destination} again",
        impact="The compiler reads the path as source.",
    )
