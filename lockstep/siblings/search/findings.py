"""The copies that lack an edit, as a few findings with the best first."""

from collections import defaultdict
from collections.abc import Iterable

from lockstep.core.findings import Finding
from lockstep.siblings.changes.findings import MissingChange, finding_of

HERE = "here"
MAX_WARNINGS = 3
"""More are not read. The rest of a change's warnings go into the last."""


def findings_of_copies(missing: Iterable[MissingChange]) -> list[Finding]:
    ranked = sorted((m for m in missing if m.sites), key=lambda m: (-m.risk.rank, -m.score))
    errors = _grouped([m for m in ranked if m.severity == "error"])
    warnings = _grouped([m for m in ranked if m.severity != "error"])
    last = [each for group in warnings[MAX_WARNINGS - 1 :] for each in group]
    groups = filter(None, (*errors, *warnings[: MAX_WARNINGS - 1], last))
    return [finding_of(group, "", only=HERE) for group in groups]


def _grouped(ranked: list[MissingChange]) -> list[list[MissingChange]]:
    """The same edit is one finding wherever it was made. So are the warnings about one function,
    its errors about one kind of hazard, and the other errors at one place."""
    groups: dict[object, list[MissingChange]] = defaultdict(list)
    homes: dict[str, object] = {}
    for each in ranked:
        origin = (site := each.sites[0]).origin
        kind = "warning" if each.severity != "error" else each.risk.rank and each.risk
        home = (origin.path, origin.symbol, kind) if kind and origin else (site.path, site.line)
        groups[homes.setdefault(each.cause, home)].append(each)
    return list(groups.values())
