"""Where a feature stands on a target, by the evidence recorded for it."""

from typing import Literal

from msgspec import Struct

from lockstep.core.facts import Facts
from lockstep.core.groups import grouped
from lockstep.siblings.features.status import FeatureStatus, statuses
from lockstep.source.imports import USUAL_ROOTS
from lockstep.validation.evidence.ledger import Attestation, LedgerLine, read_ledger

_FIRST_ROOTS = ("src", "python")
"""Evidence that was recorded before imports were looked for in `lib/` still counts."""


class Difference(Struct, frozen=True):
    path: str
    kind: Literal["changed", "new", "gone"]
    digest: str = ""
    """Of the file as it is now."""


class Validation(Struct, frozen=True):
    state: Literal["missing", "passed", "failed", "stale"]
    date: str | None = None
    recorded: LedgerLine | None = None
    """The entry that decides; if it is stale, the latest."""
    differences: tuple[Difference, ...] = ()
    """For stale evidence, how the code differs from what was tested."""


def validation(facts: Facts, feature: str, target: str) -> Validation:
    return facts.cached(_validation, feature, target)


def _validation(facts: Facts, feature: str, target: str) -> Validation:
    own = [
        recorded
        for recorded in facts.cached(read_ledger)
        if (recorded.entry.feature, recorded.entry.target) == (feature, target)
    ]
    if not own:
        return Validation("missing")
    code = facts.cached(present_code, feature, target)
    versions = [code]
    if facts.glob("lib/**/*.py"):
        versions.append(facts.cached(present_code, feature, target, _FIRST_ROOTS))
    if current := [one for one in own if any(not differences(one.entry.code, v) for v in versions)]:
        decisive = current[deciding([one.entry for one in current])]
        return Validation(decisive.entry.verdict, decisive.entry.day, decisive)
    return Validation("stale", own[-1].entry.day, own[-1], differences(own[-1].entry.code, code))


def deciding(entries: list[Attestation]) -> int:
    """The position of the latest, unless that passed and an earlier fault was never tried again."""
    retried = set[str]()
    for position in reversed(range(len(entries))):
        if entries[position].faulted - retried:
            return position
        if entries[-1].verdict == "failed":
            break
        retried |= entries[position].tried if entries[position].verdict == "passed" else set()
    return len(entries) - 1


def testable(facts: Facts, feature: str, target: str) -> list[FeatureStatus]:
    """The kernels that have the feature. Editing the others makes no evidence stale."""
    return [
        status
        for status in statuses(facts, feature)
        if status.target == target and status.code in ("implemented", "unknown")
    ]


def present_code(
    facts: Facts, feature: str, target: str, roots: tuple[str, ...] = USUAL_ROOTS
) -> dict[str, str]:
    from lockstep.validation.evidence.fingerprint import fingerprint  # A warm run does not need it.

    return fingerprint(facts, feature, testable(facts, feature, target), roots)


def differences(tested: dict[str, str], present: dict[str, str]) -> tuple[Difference, ...]:
    """A file that only moved is no difference."""
    left = grouped((path for path in tested if path not in present), tested.__getitem__)
    found = []
    for path, digest in present.items():
        if path in tested:
            found += [Difference(path, "changed", digest)] if tested[path] != digest else []
        elif left.get(digest):
            left[digest].pop()
        else:
            found.append(Difference(path, "new", digest))
    found += (Difference(path, "gone") for paths in left.values() for path in paths)
    return tuple(sorted(found, key=lambda one: (one.kind != "changed", one.kind == "gone")))
