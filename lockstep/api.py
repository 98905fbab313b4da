"""`lockstep check` as a function. Its values mirror the JSON, field for field."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec

from lockstep.core.errors import LockstepError
from lockstep.core.facts.workers import WorkerDiedError
from lockstep.core.snapshot.git import MissingObjectError
from lockstep.engine.run.project import Request
from lockstep.output.formats import json, text
from lockstep.output.results import results_of

__all__ = ["CheckResult", "LockstepError", "ReportedFinding", "ReportedSite", "check"]


@dataclass(frozen=True, kw_only=True)
class ReportedSite:
    path: str
    """From the root, with `/`."""
    line: int
    end_line: int
    column: int | None
    end_column: int | None
    symbol: str | None
    label: str


@dataclass(frozen=True, kw_only=True)
class ReportedFinding:
    rule: str
    severity: Literal["error", "warning", "note"]
    message: str
    fingerprint: str
    feature: str | None
    target: str | None
    row: str | None
    sites: tuple[ReportedSite, ...]
    """Where something must change."""
    related: tuple[ReportedSite, ...]
    """The evidence."""
    gate: ReportedSite | None
    impact: str
    details: tuple[str, ...]
    next: str
    excuse: Literal["old", "waived", "owed"] | None


@dataclass(frozen=True, kw_only=True)
class CheckResult:
    findings: tuple[ReportedFinding, ...]
    """Errors, then warnings, then notes."""
    checked: Mapping[str, int]
    problems: tuple[str, ...]
    """What could not be checked."""
    not_searched: Mapping[str, str]
    """The edited files whose copies were not looked for, each with the cause."""
    text: str = field(repr=False, compare=False)
    """What `lockstep check` would print."""

    @property
    def ok(self) -> bool:
        """Whether `lockstep check` would exit 0: all was checked, and no finding is an error."""
        return not self.problems and all(f.severity != "error" for f in self.findings)

    def __bool__(self) -> bool:
        """As `ok`, so that `assert lockstep.check()` can fail."""
        return self.ok


def check(
    root: str | os.PathLike[str] | None = None,
    *,
    config: str | os.PathLike[str] | None = None,
    base: str | os.PathLike[str] | None = None,
    rev: str | None = None,
    staged: bool = False,
    arch: str | Iterable[str] = (),
    select: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    strict: bool = False,
    cache: bool = True,
) -> CheckResult:
    """Run every rule. Each argument means what the option of `lockstep check` does.

    Raises `LockstepError` if the check cannot start. It never prints or exits.
    """
    request = Request(
        root=None if root is None else Path(root),
        config=None if config is None else os.fspath(config),
        base=None if base is None else os.fspath(base),
        rev=rev,
        staged=staged,
        archs=_names(arch),
        no_cache=not cache,
    )
    try:
        results = results_of(request, _names(select), _names(ignore), strict)
        fields = {**json.document(results.outcome), "text": text.render(results)}
    except (MissingObjectError, WorkerDiedError, OSError) as error:
        raise LockstepError(str(error)) from error
    return msgspec.convert(fields, CheckResult)


def _names(given: str | Iterable[str]) -> tuple[str, ...]:
    items = [given] if isinstance(given, str) else given
    return tuple(name for item in items for name in item.split(","))
