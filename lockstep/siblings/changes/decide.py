"""The second step of a verdict: the first row of the table that holds gives its reason."""

from collections.abc import Callable
from typing import NamedTuple

from lockstep.core.findings import Severity
from lockstep.siblings.changes.measure import Signals

_NEW_PER_SHARED = 20
_MANY_NEW = 100
_MANY_SHARED = 8
_MIN_LIKENESS = 0.35


class Reason(NamedTuple):
    name: str
    severity: Severity | None
    """`None` is silence."""
    holds: Callable[[Signals], object]


def decide(signals: Signals) -> Reason:
    return next(reason for reason in REASONS if reason.holds(signals))


def _is_mostly_specific(s: Signals) -> bool:
    shared, specific = s.tally["portable"] + s.tally["doubtful"] / 2, s.tally["target_specific"]
    # New kernels, and the few lines that dispatch to them.
    is_new_code = s.tally["supporting"] > max(_NEW_PER_SHARED * shared, _MANY_NEW)
    outweighs = specific and (s.likeness < _MIN_LIKENESS or specific >= shared < _MANY_SHARED)
    return bool((is_new_code or outweighs) and (s.lacking_names or not s.is_hazard))


def _is_unportable(s: Signals) -> bool:
    return bool(s.tally["target_specific"] or s.still_used or s.change_is_partly_specific)


_IN_DOUBT = (
    Reason("lacks-names", "warning", lambda s: s.lacking_names),
    Reason("partly-specific", "warning", lambda s: s.tally["target_specific"]),
    Reason("still-used", "warning", lambda s: s.still_used),
    Reason("changed-otherwise", "warning", lambda s: s.changed_otherwise),
    Reason("only-similar", "warning", lambda s: s.is_only_similar),
    Reason("new-platform", "warning", lambda s: s.only_adds and s.tests_new_platform),
    Reason("little-in-common", "warning", lambda s: s.only_adds and s.likeness < _MIN_LIKENESS),
)

REASONS = (
    Reason("beside-specific", "warning", lambda s: s.is_cut_out),
    Reason("supports-specific", None, lambda s: s.only_supports and _is_unportable(s)),
    Reason("declarations", "warning", lambda s: s.only_supports and s.change_only_declares),
    Reason("supporting", "note", lambda s: s.only_supports),
    Reason("target-specific", None, _is_mostly_specific),
    Reason(
        "catches-up",
        None,
        lambda s: any(r.holds(s) for r in _IN_DOUBT) and not s.is_hazard and s.catches_up,
    ),
    *_IN_DOUBT,
    Reason("new-option", "warning", lambda s: s.adds_option),
    Reason("amid-specific", "warning", lambda s: s.change_is_mostly_specific),
    Reason("portable", "error", lambda s: True),
)
