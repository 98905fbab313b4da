"""The second step of a verdict: the first row of the table that holds gives its reason."""

from collections.abc import Callable
from typing import NamedTuple

from lockstep.core.findings import Severity
from lockstep.siblings.changes.measure import Signals

_NEW_PER_SHARED = 20
_MANY_NEW = 100
_MANY_SHARED = 8
_UNLIKE, _MIN_LIKENESS, _HALF_ALIKE = 0.3, 0.35, 0.5
_REWRITTEN_FUNCTION, _REWRITTEN_FILE = 2, 20
_MANY_EDITED = 3
_SURE = 1.5
_PLAUSIBLE = -1
"""A small fix is reported from lower still, but then its place may be a chance match."""
_MAX_PROVEN = 6


class Reason(NamedTuple):
    name: str
    severity: Severity | None
    """`None` is silence."""
    holds: Callable[[Signals], object]
    blocks_port: bool = False


def decide(signals: Signals) -> Reason:
    return next(reason for reason in REASONS if reason.holds(signals))


def _is_mostly_specific(s: Signals) -> bool:
    shared, specific = s.tally["portable"] + s.tally["doubtful"] / 2, s.tally["target_specific"]
    # New kernels, and the few lines that dispatch to them.
    is_new_code = s.tally["supporting"] > max(_NEW_PER_SHARED * shared, _MANY_NEW)
    outweighs = specific and (s.likeness < _MIN_LIKENESS or specific >= shared < _MANY_SHARED)
    return bool((is_new_code or outweighs) and (s.lacking_names or not s.is_hazard))


def _is_odd_one_out(s: Signals) -> bool:
    """It has to be more alike if few copies got the edit, or if that brings in new names."""
    score, edited, lacking, _ = s.resemblance
    if not (s.setting.needs_proof and edited and lacking == 1) or s.changed_otherwise:
        return False
    if len(s.roles) > _MAX_PROVEN or s.names_architecture:
        return False
    if s.adds_parameter or s.adds_option:
        return False  # A feature may be for all copies but one. If it breaks that, it is proven.
    if s.is_only_similar and edited < _MANY_EDITED:
        return False
    return score >= (_SURE if edited == 1 or s.fresh_names else 0)


def _is_unlikely(s: Signals) -> bool:
    return s.setting.is_searched and s.resemblance.score < 0 and not s.is_small_fix


def _is_unlike(s: Signals) -> bool:
    return not (s.setting.is_searched or s.is_hazard) and s.likeness < _UNLIKE


def _has_little_in_common(s: Signals) -> bool:
    if s.is_hazard:
        return s.only_adds and s.likeness < _MIN_LIKENESS
    return s.likeness < _HALF_ALIKE and not s.setting.is_searched


def _is_amid_rewrite(s: Signals) -> bool:
    """The one row that other edits bear on. Without it, a quarter of one-target commits block."""
    is_rewritten = len(s.specific_edits) > max(s.portable_edits, _REWRITTEN_FILE)
    return not s.is_hazard and (is_rewritten or s.specific_in_function > _REWRITTEN_FUNCTION)


def _closes_hazard(s: Signals) -> bool:
    is_likely = s.resemblance.score >= (_PLAUSIBLE if s.is_small_fix else 0)
    is_proven = s.is_hazard and len(s.roles) <= _MAX_PROVEN and is_likely
    return is_proven and s.is_hazard_open and not (s.needed_elsewhere or s.is_commented_out)


_NOT_PORTABLE = (
    Reason("lacks-names", "warning", lambda s: s.lacking_names, blocks_port=True),
    Reason("partly-specific", "warning", lambda s: s.tally["target_specific"], blocks_port=True),
    Reason("still-used", "warning", lambda s: s.still_used, blocks_port=True),
)
_IN_DOUBT = (
    Reason("changed-otherwise", "warning", lambda s: s.changed_otherwise),
    Reason("only-similar", "warning", lambda s: s.is_only_similar),
    Reason("new-platform", "warning", lambda s: s.only_adds and s.tests_new_platform),
    Reason("little-in-common", "warning", _has_little_in_common),
)

REASONS = (
    Reason("ported", None, lambda s: not s.roles),
    Reason("now-broken", "error", lambda s: s.breakage),
    Reason(
        "supports-specific",
        None,
        lambda s: s.only_supports and (s.tally["target_specific"] or s.still_used),
    ),
    Reason(
        "declarations",
        "warning",
        lambda s: s.only_supports and not s.setting.is_searched and s.only_declares,
    ),
    Reason("supporting", "note", lambda s: s.only_supports),
    Reason("has-it", None, lambda s: s.has_it_already),
    Reason("unlikely", None, _is_unlikely),
    Reason("target-specific", None, lambda s: not s.setting.is_searched and _is_mostly_specific(s)),
    Reason("unlike", None, _is_unlike),
    Reason(
        "catches-up",
        None,
        lambda s: (
            any(r.holds(s) for r in (*_NOT_PORTABLE, *_IN_DOUBT))
            and not s.is_hazard
            and s.catches_up
        ),
    ),
    *_NOT_PORTABLE,
    Reason("odd-one-out", "error", _is_odd_one_out),
    *_IN_DOUBT,
    Reason("placeholders", "warning", lambda s: s.passes_placeholders, blocks_port=True),
    Reason("new-option", "warning", lambda s: s.adds_option),
    Reason("amid-rewrite", "warning", _is_amid_rewrite),
    Reason("portable", "error", lambda s: not s.setting.needs_proof),
    Reason("hazard", "error", _closes_hazard),
    Reason("alike", "warning", lambda s: True),
)
