"""Old drift does not block new work."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from lockstep.core.errors import UnreadableError
from lockstep.core.findings import SEVERITIES, Finding, Site
from lockstep.core.groups import grouped
from lockstep.core.snapshot.base import Snapshot
from lockstep.core.text import decode
from lockstep.engine.waivers.split import Excuse, excuse_sites, excuse_whole

OLD = Excuse("old")

_MIN_SHARED_WORDS = 0.6
_NOWHERE = Site("", 0)


class BaseFindings(NamedTuple):
    """What one base has."""

    findings: Sequence[Finding]
    moves: Mapping[str, str] = {}
    """The earlier path of each file that has moved since."""


class _SiteKey(NamedTuple):
    """A site, without its line."""

    about: tuple[str | None, ...]
    subject: str
    path: str
    symbol: str | None
    anchor: str
    loudness: int
    is_moved: bool


class Baseline:
    """The sites that some base has too, at least as loudly.

    Both sides are given before waivers, so that a waived site still matches the base's.
    """

    def __init__(
        self, found: Iterable[Finding], bases: Iterable[BaseFindings], tree: Snapshot
    ) -> None:
        spots = Counter(spot for finding in found for spot in _site_keys(finding, {}))
        self._old: set[_SiteKey] = set()
        for base in bases:
            renamed = {earlier: path for path, earlier in base.moves.items()}
            then = Counter(
                spot for finding in base.findings for spot in _site_keys(finding, renamed)
            )
            # If a change repeats a site, there is no telling which is new: both stay loud.
            self._old |= spots.keys() - _new(spots, then, tree)

    def excuse(self, finding: Finding) -> list[Finding]:
        old = [at for at, spot in enumerate(_site_keys(finding, {})) if spot in self._old]
        if finding.severity == "note" or not old:
            return [finding]
        if not finding.sites:
            return [excuse_whole(finding, [OLD])]
        return excuse_sites(finding, dict.fromkeys(old, OLD))


def _site_keys(finding: Finding, renamed: Mapping[str, str]) -> list[_SiteKey]:
    about = (finding.rule, finding.feature, finding.row)
    subject = f"{finding.target} {finding.subject}"
    loudness = -SEVERITIES.index(finding.severity)
    return [
        _SiteKey(about, subject, path, site.symbol, site.anchor, loudness, path != site.path)
        for site in finding.sites or (_NOWHERE,)
        for path in [renamed.get(site.path, site.path)]
    ]


def _new(spots: Counter[_SiteKey], earlier: Counter[_SiteKey], now: Snapshot) -> list[_SiteKey]:
    """The sites that the base lacks. One that changed can match only a site that is gone."""
    left, gone = list((spots - earlier).elements()), list((earlier - spots).elements())
    subjects = {(spot.about, spot.subject) for spot in spots}

    def same_cause(new: _SiteKey, old: _SiteKey) -> bool:
        # A subject may hold a path or a function's name, and then changes with it.
        is_renamed = old.is_moved or old.symbol != new.symbol
        is_gone = (old.about, old.subject) not in subjects
        return new.subject == old.subject or (is_gone and (is_renamed or bool(new.anchor)))

    def function_renamed(new: _SiteKey, old: _SiteKey) -> bool:
        names = _words(old.symbol or "")
        return same_cause(new, old) and not all(_mentioned(now, new.path, names))

    def statement_edited(new: _SiteKey, old: _SiteKey) -> bool:
        ours, theirs = _words(new.anchor), _words(old.anchor)
        shared = 2 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)
        if new.subject != old.subject or not shared:
            return False
        # A name that the file no longer has was renamed.
        return shared >= _MIN_SHARED_WORDS or not any(_mentioned(now, new.path, theirs - ours))

    left = _match(left, gone, lambda spot: spot[:5], lambda new, old: True)
    left = _match(left, gone, lambda spot: (spot.about, *spot[2:5]), same_cause)
    left = _match(left, gone, lambda spot: (spot.about, spot.path, spot.anchor), function_renamed)
    return _match(left, gone, lambda spot: spot[:4], statement_edited)


def _match(
    left: list[_SiteKey],
    gone: list[_SiteKey],
    key: Callable[[_SiteKey], Hashable],
    agree: Callable[[_SiteKey, _SiteKey], bool],
) -> list[_SiteKey]:
    """Takes the matched sites out of `gone`, and returns those of `left` that found none."""
    by_key, unmatched = grouped(gone, key), []
    for new in left:
        candidates = by_key.get(key(new), [])
        fitting = (old for old in candidates if old.loudness >= new.loudness and agree(new, old))
        if found := next(fitting, None):
            candidates.remove(found)
        else:
            unmatched.append(new)
    gone[:] = (old for candidates in by_key.values() for old in candidates)
    return unmatched


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text))


def _mentioned(tree: Snapshot, path: str, words: Iterable[str]) -> list[bool]:
    try:
        text = decode(tree.read(path), path)
    except UnreadableError:
        return [True]
    return [bool(re.search(rf"\b{word}\b", text)) for word in words]
