"""What a check hands back: findings, and what it looked at."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from lockstep.core.text import as_letters

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


class Site(Struct, frozen=True):
    path: str
    line: int
    symbol: str | None = None
    label: str = ""
    """Printed under the source line: what is wrong here, or what this place shows."""
    end_line: int | None = None
    """The last line, where the place is a hunk worth showing whole."""
    anchor: str = ""
    """Tells this site from others in its function. Made of tokens, so it survives reformatting."""
    hunk_anchor: str = ""
    """The anchor of the whole hunk, if this site is for a part. A waiver of that covers it."""
    origin: "Site | None" = None
    """The sibling's hunk that is missing here. A waiver at either place covers this site."""
    column: int | None = None
    """Counted in characters from 1, where the place is narrower than its lines."""
    end_column: int | None = None
    """Just past the place, on its last line."""


class Provenance(Struct, frozen=True):
    """The commit that a finding goes back to."""

    id: str
    date: str
    subject: str


class Finding(Struct, frozen=True, kw_only=True):
    rule: str
    severity: Severity
    message: str
    sites: tuple[Site, ...]
    """Where something must change."""
    related: tuple[Site, ...] = ()
    """The evidence."""
    subject: str
    """Tells this finding from others of its rule. Holds no line number and no list of sites."""
    next_step: str
    impact: str = ""
    """What breaks for users, in a sentence."""
    details: tuple[str, ...] = ()
    feature: str | None = None
    target: str | None = None
    row: str | None = None
    gate: Site | None = None
    """The line of the capability table that offers or withholds the feature."""
    risk: int = 0
    """Among findings of one severity, the higher comes first."""
    score: float = 0
    """Among those of one risk, the higher comes first."""
    excuse: Literal["old", "waived", "owed"] | None = None
    """Why a finding that would be louder is a note."""
    commit: Provenance | None = None

    @property
    def fingerprint(self) -> str:
        return short_hash(self.rule, self.feature, self.target, self.row, self.subject)


class Cell(Struct, frozen=True, kw_only=True):
    """Where one feature stands in one kernel: an entry of the report's matrix."""

    feature: str
    target: str
    path: str
    group: str = ""
    """The set of siblings that the kernel belongs to, if any."""
    code: Literal["implemented", "partial", "absent", "refused", "unknown"]
    row: str | None = None
    gate: Literal["advertised", "withheld", "unknown"] | None = None
    evidence: Literal["missing", "passed", "failed", "stale"] | None = None


class PassedOver(Struct, frozen=True):
    """A copy of edited code that is no finding."""

    site: Site
    origin: Site
    reason: str
    """A name from the table of reasons."""
    explanation: str


class Outcome(Struct, frozen=True):
    findings: tuple[Finding, ...] = ()
    checked: dict[str, int] = {}
    """How many of what were looked at, by singular noun: `{"sibling set": 3}`."""
    problems: tuple[str, ...] = ()
    """What could not be checked. Any of these on the checked side means exit code 2."""
    cells: tuple[Cell, ...] = ()
    passed_over: tuple[PassedOver, ...] = ()
    not_searched: dict[str, str] = {}
    """The edited source files whose copies were not looked for, each with the cause."""


def merge(outcomes: Iterable[Outcome]) -> Outcome:
    """Rules that count the same thing saw the same things, so their counts are not added."""
    parts = list(outcomes)
    checked: Counter[str] = Counter()
    for part in parts:
        checked |= Counter(part.checked)
    return Outcome(
        tuple(finding for part in parts for finding in part.findings),
        dict(checked),
        tuple(dict.fromkeys(problem for part in parts for problem in part.problems)),
        tuple(cell for part in parts for cell in part.cells),
        tuple(dict.fromkeys(copy for part in parts for copy in part.passed_over)),
        {path: cause for part in parts for path, cause in part.not_searched.items()},
    )


def not_in_tree(rule: str, what: str, subject: str, cause: str) -> Finding:
    """For a part of a pack."""
    return Finding(
        rule=rule,
        severity="note",
        message=f"{what} is not in this tree",
        sites=(),
        subject=subject,
        details=(cause,),
        next_step="nothing, unless its files have moved: a pack spans several releases",
    )


def short_hash(*parts: str | None) -> str:
    joined = as_letters("\0".join(part or "" for part in parts))
    return hashlib.sha256(joined.encode(errors="backslashreplace")).hexdigest()[:16]


def first_of(items: Sequence[str], most: int) -> str:
    """`a, b and 3 more`."""
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if items[most:] else "")


def some_of(items: Sequence[str], most: int | None) -> str:
    """As `first_of`, but one more is named, since that is no longer than counting it."""
    return first_of(items, len(items) if most is None or len(items) == most + 1 else most)


def count(number: int, noun: str) -> str:
    """`1 file`, `2 files`, `3 families`."""
    if number == 1:
        return f"1 {noun}"
    if noun.endswith("y") and noun[-2] not in "aeiou":
        return f"{number:,} {noun[:-1]}ies"
    return f"{number:,} {noun}{'es' if noun.endswith(('s', 'ch')) else 's'}"
