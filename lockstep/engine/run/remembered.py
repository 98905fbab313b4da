"""Which commits gave `audit`'s findings, so that `waive` need not walk the history again.

This is only a hint: the commits are replayed before anything is waived.
"""

import os
from collections.abc import Iterable, Sequence

import msgspec

from lockstep.core.facts.cache import Record
from lockstep.core.findings import Finding, short_hash
from lockstep.engine.run.project import Project


def remember_commits(project: Project, findings: Iterable[Finding]) -> None:
    pairs = sorted({(f.fingerprint, f.commit.id) for f in findings if f.commit})
    if pairs and project.facts.cache:
        # The cache keeps a few records with different reads, so one audit does not erase the last.
        answer = memoryview(msgspec.msgpack.encode(pairs))
        record = Record({"audit": short_hash(repr(pairs))}, answer)
        project.facts.cache.save(_key(project), record)


def commits_that_gave(project: Project, prefixes: Sequence[str]) -> set[str]:
    records = project.facts.cache.load(_key(project)) if project.facts.cache else []
    pairs = (pair for record in records for pair in msgspec.msgpack.decode(record.answer))
    starts = tuple(map(str.lower, prefixes))
    return {commit for fingerprint, commit in pairs if fingerprint.startswith(starts)}


def _key(project: Project) -> bytes:
    return b"audit " + os.fsencode(project.root)
