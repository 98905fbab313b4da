"""Gaps from end to end: compare each two siblings, and merge what many pairs show."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from lockstep.core.facts import Facts
from lockstep.core.findings import Site
from lockstep.siblings.discover.name_relations import Targets
from lockstep.siblings.features.symbols import symbols_of
from lockstep.siblings.features.verdict import marks_of
from lockstep.siblings.gaps import ranking
from lockstep.siblings.gaps.audience import audiences
from lockstep.siblings.gaps.grouping import grouped
from lockstep.siblings.gaps.missing import KernelNames, MissingName
from lockstep.siblings.gaps.model import MAX_SYMBOLS, Gap, Side
from lockstep.siblings.gaps.pairs import KernelPair, kernel_pairs
from lockstep.siblings.gaps.words import is_machinery, key_of, stem_of
from lockstep.source.families.sets import Member, SiblingSet

# An option with one guard passes this. A parameter that is only handed on twice does not.
_MIN_SCORE = 1.5


class _Shown(NamedTuple):
    """A gap as one pair shows it."""

    score: float
    pair: KernelPair
    names: list[MissingName]
    """The leader first."""


def find_gaps(facts: Facts, sets: tuple[SiblingSet, ...], learnt: tuple[str, ...]) -> list[Gap]:
    """The best first. `learnt` are the tree's own words for targets."""
    gaps: dict[str, Gap] = {}
    for shown in sorted(_by_feature(_shown(facts, sets, learnt)), key=_total, reverse=True):
        gap = _merged(shown, {*gaps, *facts.rules.feature})
        gaps[gap.name] = gap
    return list(gaps.values())


def _shown(facts: Facts, sets: Sequence[SiblingSet], learnt: tuple[str, ...]) -> Iterator[_Shown]:
    pairs, targets = list(kernel_pairs(facts, sets)), Targets(learnt)
    leaders = [{m.name for m in pair.missing}.intersection(pair.has.given) for pair in pairs]
    heard = audiences(facts, set().union(*leaders), targets)
    declared = symbols_of(tuple(mark for f in facts.rules.feature.values() for mark in marks_of(f)))
    for pair, own in zip(pairs, leaders, strict=True):
        weight = pair.weight(targets)
        scores = {
            m.name: score
            for m in pair.missing
            if m.name in own
            and (score := weight * ranking.score(m, pair, heard[m.name])) >= _MIN_SCORE
        }
        for names in grouped(pair, scores):
            if not any(declared.matches(m.name) for m in names if m.name in scores):
                options = [m for m in names[1:] if not any(map(is_machinery, stem_of(m.name)))]
                # An option whose other names are all about the chip is one of its tunings.
                is_tuning = len(names) - len(options) > max(2, len(names) / 2)
                yield _Shown(
                    scores[names[0].name] * (0.5 if is_tuning else 1), pair, [names[0], *options]
                )


def _by_feature(shown: Iterable[_Shown]) -> Iterable[list[_Shown]]:
    """By leader. A name that has come along with a better one for this kernel leads no other."""
    features: dict[str, list[_Shown]] = defaultdict(list)
    claimed: dict[tuple[KernelNames, str], str] = {}
    for one in sorted(shown, key=lambda one: -one.score):
        leader = key_of(one.names[0].name)
        feature = claimed.get((one.pair.lacks, leader), leader)
        features[feature].append(one)
        for missing in one.names:
            claimed.setdefault((one.pair.lacks, key_of(missing.name)), feature)
    return features.values()


def _total(shown: Sequence[_Shown]) -> float:
    """Each further set that shows the gap adds less."""
    best = {one.pair.siblings.name: one.score for one in reversed(shown)}
    return sum(score / 4**place for place, score in enumerate(sorted(best.values(), reverse=True)))


def _merged(shown: list[_Shown], taken: Container[str]) -> Gap:
    symbols = _symbols(shown)
    has, lacks = dict[str, Side](), dict[str, Side]()
    for pair in (one.pair for one in shown):
        for sides, member, kernel in (
            (has, pair.source, pair.has),
            (lacks, pair.member, pair.lacks),
        ):
            if member.location not in sides:
                sites = _sites(member, kernel, symbols)
                sides[member.location] = Side(member, pair.siblings.name, sites)
    return Gap(
        name=_name(symbols[0], taken),
        symbols=tuple(symbols),
        has=tuple(
            side
            for place, side in has.items()
            if side.sites and (place not in lacks or place == shown[0].pair.source.location)
        ),
        lacks=tuple(
            side for place, side in lacks.items() if place != shown[0].pair.source.location
        ),
        score=round(_total(shown), 2),
    )


def _symbols(shown: list[_Shown]) -> list[str]:
    """Each pair's leader, then each pair's next name, and so on; only what every kernel lacks."""
    lacking = {one.pair.lacks for one in shown}
    places: dict[str, int] = {}
    lacked: dict[str, set[KernelNames]] = defaultdict(set)
    for one in shown:
        for place, missing in enumerate(one.names):
            places[missing.name] = min(places.get(missing.name, place), place)
            lacked[key_of(missing.name)].add(one.pair.lacks)
    leader, *others = sorted(places, key=places.__getitem__)
    common = (n for n in others if not any(kernel.has(n) for kernel in lacking - lacked[key_of(n)]))
    return [leader, *common][:MAX_SYMBOLS]


def _sites(member: Member, kernel: KernelNames, symbols: list[str]) -> tuple[Site, ...]:
    """Each symbol's first test, or else its first use."""
    sites, threads = [], kernel.threads
    for name in symbols:
        if (thread := kernel.names.get(name)) and thread.work:
            at = thread.guards[0][0] if thread.guards else thread.work[0]
            sites.append(
                Site(member.path, threads.lines[at], threads.functions.get(at), f"uses {name}")
            )
    return tuple(sites)


def _name(symbol: str, taken: Container[str]) -> str:
    name = re.sub(r"[^a-z\d-]", "", "-".join(stem_of(symbol))) or "feature"
    numbered = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(name for name in numbered if name not in taken)
