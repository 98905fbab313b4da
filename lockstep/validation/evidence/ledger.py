"""`lockstep-evidence.toml`: every result that was ever recorded, one to a line.

One line each lets git's `union` driver merge two branches without mixing their entries.
"""

import re
from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from lockstep.core.config.load import parse_toml
from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts
from lockstep.core.text import as_letters, decode, refuse_merge_markers

EVIDENCE_FILE = "lockstep-evidence.toml"
VERSION = 1

# For each kind of run: a figure that it always has, and the one that counts its faults.
_KINDS = {
    "--junit": ("tests", "failed"),
    "--logprobs": ("max-move", "logprob-failures"),
    "--logprobs with --decode": ("max-decode-move", "decode-failures"),
}
_REPEATABLE = re.compile(r"version\s*=.*|[\w-]+\s*=\s*\{.*\}\s*(?:#.*)?")
_KEY = re.compile(r"[\s\[\"']*([\w-]+)")


class Attestation(
    Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True
):
    feature: str
    target: str
    verdict: Literal["passed", "failed"]
    date: Annotated[datetime, Meta(tz=True)]
    commit: str = ""
    dirty: bool = False
    """Whether the source differed from that commit."""
    reasons: tuple[str, ...] = ()
    """Why it failed."""
    note: str = ""
    figures: dict[str, int | float] = {}
    selection: tuple[str, ...] = ()
    """The patterns that narrowed the tests; `!` marks those that left tests out."""
    reports: str = ""
    """A digest of the files that the verdict came from."""
    code: Annotated[dict[str, str], Meta(min_length=1)]
    """The fingerprint: a digest for each file, or function, that was validated."""

    @property
    def day(self) -> str:
        return self.date.date().isoformat()

    @property
    def tried(self) -> set[str]:
        """The kinds of run behind it. A stated verdict speaks for all."""
        return {kind for kind, (ran, _) in _KINDS.items() if ran in self.figures} or set(_KINDS)

    @property
    def faulted(self) -> set[str]:
        """The kinds of run that found a fault. A skipped test found none."""
        return {kind for kind, (_, failed) in _KINDS.items() if self.figures.get(failed)}


class LedgerLine(Struct, frozen=True):
    entry: Attestation
    line: int


def read_ledger(facts: Facts) -> tuple[LedgerLine, ...]:
    route = facts.route(EVIDENCE_FILE)
    if route.problem == "missing" and not route.links:
        return ()
    return parse_ledger(facts.read(EVIDENCE_FILE))


def parse_ledger(data: bytes) -> tuple[LedgerLine, ...]:
    """Oldest first. After a merge, that is not the order of the lines."""
    text = as_letters(decode(data, EVIDENCE_FILE))
    try:
        refuse_merge_markers(text, EVIDENCE_FILE)
    except LockstepError as error:
        raise LockstepError(f"{error} by keeping the entries of both sides") from None
    lines = _without_repeats(text.split("\n"))
    raw = parse_toml("\n".join(lines).encode(), EVIDENCE_FILE)
    if raw:
        _require_version(raw.pop("version", None))
    starts = [(_KEY.match(line), number) for number, line in enumerate(lines, 1)]
    line_of = {key[1]: number for key, number in reversed(starts) if key}
    found = [_recorded(key, fields, line_of.get(key, 1)) for key, fields in raw.items()]
    return tuple(sorted(found, key=lambda recorded: recorded.entry.date))


def _without_repeats(lines: list[str]) -> list[str]:
    """A union merge can bring a line in from both sides. It counts once."""
    seen, kept = set[str](), list[str]()
    for position, line in enumerate(lines):
        if line.lstrip().startswith("["):
            return kept + lines[position:]  # Under tables, equal lines belong to different entries.
        kept.append("" if line in seen and _REPEATABLE.fullmatch(line) else line)
        seen.add(line)
    return kept


def _require_version(version: Any) -> None:
    if type(version) is not int or version < 1:
        raise LockstepError(f"{EVIDENCE_FILE} has to start with `version = {VERSION}`")
    if version > VERSION:
        raise LockstepError(
            f"{EVIDENCE_FILE} has format version {version}, and this lockstep reads {VERSION};"
            " upgrade lockstep to a newer release"
        )


def _recorded(key: str, fields: Any, line: int) -> LedgerLine:
    try:
        return LedgerLine(msgspec.convert(fields, Attestation), line)
    except (ValueError, OverflowError) as error:
        raise LockstepError(f"{EVIDENCE_FILE}:{line}: `{key}` is not an entry: {error}") from None
