"""A source is a copy where it could be a link."""

import posixpath
import shlex
from collections import defaultdict

from lockstep.core.facts import Change, Facts
from lockstep.core.findings import Finding, Outcome, Site, count
from lockstep.semantics.targets.builds import builds_of
from lockstep.semantics.targets.units import built_files
from lockstep.source.imports import is_link

_IMPACT = "The next fix to one of them will miss the other."


def check(facts: Facts) -> Outcome:
    shadows = {s.path: s.overrides for b in builds_of(facts) for s in b.sources if s.overrides}
    files = built_files(facts) | dict.fromkeys(shadows.values())
    alike: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for path in filter(facts.exists, files):
        real = facts.route(path).real
        alike[posixpath.basename(real), facts.digest(real)][real] = None
    linked_to = {facts.route(path).real for path in files if facts.route(path).links}
    lenders = set(map(posixpath.dirname, linked_to))
    findings = []
    for reals in (reals for reals in alike.values() if len(reals) > 1):
        original, *copies = sorted(
            reals,
            key=lambda p: (p in shadows, p not in linked_to, posixpath.dirname(p) not in lenders),
        )
        is_idle = all(facts.route(shadows.get(copy, copy)).real == original for copy in copies)
        if facts.read(original).strip():
            findings.append(_duplicate(original, copies, is_idle, uses_links=bool(linked_to)))
    return Outcome(tuple(findings))


def check_change(change: Change) -> Outcome:
    before, after = change
    unlinked = [
        path
        for path in built_files(after)
        if is_link(before, path) and before.exists(path) and after.exists(path)
        if not is_link(after, path) and after.exists(before.route(path).real)
        if after.route(before.route(path).real).real != after.route(path).real
    ]
    present = check(after).findings if unlinked else ()
    reported = {site.path for f in present if f.severity != "note" for site in f.sites}
    return Outcome(tuple(_unlinked(p, before.route(p).real) for p in unlinked if p not in reported))


def _duplicate(original: str, copies: list[str], is_idle: bool, *, uses_links: bool) -> Finding:
    who = f"{count(len(copies), 'file')} are" if copies[1:] else f"{copies[0]} is"
    return Finding(
        rule="duplicate-source",
        # A project without links has chosen to keep copies.
        severity="warning" if uses_links or is_idle else "note",
        message=f"{who} identical to {original}",
        sites=tuple(Site(copy, 1) for copy in copies),
        related=(Site(original, 1),),
        subject=original,
        next_step="delete it: it overrides a file with the same text"
        if is_idle
        else f"replace it with a link: {_link_command(copies[0], original)}",
        impact=_IMPACT,
    )


def _unlinked(path: str, destination: str) -> Finding:
    return Finding(
        rule="duplicate-source",
        severity="warning",
        message=f"{path} was a link to {destination}, and is now a copy",
        sites=(Site(path, 1),),
        related=(Site(destination, 1),),
        subject=f"unlinked {path}",
        next_step="if it is meant as a fork, waive this; else move the edit to the original and run"
        f" {_link_command(path, destination)}",
        impact=_IMPACT,
    )


def _link_command(path: str, destination: str) -> str:
    relative = posixpath.relpath(f"/{destination}", f"/{posixpath.dirname(path)}")
    return f"`ln -sf {shlex.quote(relative)} {shlex.quote(path)}`"
