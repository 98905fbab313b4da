"""Gaps from end to end: compare each two siblings, and merge what many pairs show."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from lockstep.core.facts import Facts
from lockstep.core.findings import Site
from lockstep.core.groups import grouped
from lockstep.siblings.discover.name_relations import Targets
from lockstep.siblings.features.symbols import symbols_of
from lockstep.siblings.features.verdict import marks_of
from lockstep.siblings.gaps import ranking
from lockstep.siblings.gaps.audience import audiences
from lockstep.siblings.gaps.grouping import companions
from lockstep.siblings.gaps.missing import KernelNames, MissingName
from lockstep.siblings.gaps.model import MAX_SYMBOLS, Gap, Side
from lockstep.siblings.gaps.pairs import KernelPair, kernel_pairs
from lockstep.siblings.gaps.words import is_machinery, key_of, stem_of
from lockstep.source.families.sets import Member, SiblingSet

# An option with one guard passes this. A parameter that is only handed on does not.
_MIN_SCORE = 1.5
_OF_A_TUNING = 0.5
# Below this share of its leader's score, a namesake leads no gap, even if there is no room for it.
_LESSER = 0.7
# Only the pairs that show a gap best can tell that an option of another name belongs to it.
_CLEAREST_PAIRS = 2


class _Sighting(NamedTuple):
    """A name that could lead a gap, as one pair shows it."""

    score: float
    pair: KernelPair
    leader: MissingName
    scores: dict[str, float]
    """Those of all such names in this pair."""


def find_gaps(facts: Facts, sets: tuple[SiblingSet, ...], learnt: tuple[str, ...]) -> list[Gap]:
    """The best first. `learnt` are the tree's own words for targets."""
    ranked = sorted(_sightings(facts, sets, Targets(learnt)), key=lambda one: -one.score)
    by_key = grouped(ranked, lambda one: key_of(one.leader.name))
    declared = symbols_of(tuple(mark for f in facts.rules.feature.values() for mark in marks_of(f)))
    # For each kernel, the keys that a better gap has taken along. They lead no gap of their own.
    claimed: dict[KernelNames, set[str]] = defaultdict(set)
    found = []
    for key, sightings in sorted(by_key.items(), key=lambda item: -_total(item[1])):
        if left := [one for one in sightings if key not in claimed[one.pair.lacks]]:
            found.append(_gap(left, claimed))
    gaps: dict[str, Gap] = {}
    for gap in sorted(found, key=lambda gap: -gap.score):
        if not any(map(declared.matches, gap.symbols)):
            name = _unused(gap.name, {*gaps, *facts.rules.feature})
            gaps[name] = replace(gap, name=name)
    return list(gaps.values())


def _sightings(facts: Facts, sets: Sequence[SiblingSet], targets: Targets) -> Iterator[_Sighting]:
    pairs = list(kernel_pairs(facts, sets))
    leaders = [[m for m in pair.missing if m.name in pair.has.given] for pair in pairs]
    heard = audiences(facts, {m.name for own in leaders for m in own}, targets)
    for pair, own in zip(pairs, leaders, strict=True):
        weight = pair.weight(targets)
        scores = {m.name: weight * ranking.score(m, pair, heard[m.name]) for m in own}
        scores = {name: score for name, score in scores.items() if score >= _MIN_SCORE}
        yield from (_Sighting(scores[m.name], pair, m, scores) for m in own if m.name in scores)


def _total(sightings: Sequence[_Sighting]) -> float:
    """Each further set that shows the gap adds less."""
    best = {one.pair.siblings.name: one.score for one in reversed(sightings)}
    return sum(score / 4**place for place, score in enumerate(sorted(best.values(), reverse=True)))


def _gap(sightings: list[_Sighting], claimed: dict[KernelNames, set[str]]) -> Gap:
    # Where three siblings each lack a part, the one that shows the gap best counts as having it.
    sightings = [one for one in sightings if one.pair.lacks is not sightings[0].pair.has]
    others, lacked = _companions(sightings, claimed)
    lacking, first = {one.pair.lacks for one in sightings}, sightings[0].leader.name
    options = [name for name in others if not any(map(is_machinery, stem_of(name)))]
    common = (n for n in options if not any(k.has(n) for k in lacking - lacked[key_of(n)]))
    symbols = [first, *common][:MAX_SYMBOLS]
    for kernel in lacking:
        claimed[kernel].update(map(key_of, symbols))
    # An option whose other names are mostly about the chip is one of its tunings.
    is_tuning = len(others) - len(options) > max(len(options), 1)
    has, lacks = _sides([one.pair for one in sightings], symbols)
    return Gap(
        name=re.sub(r"[^a-z\d-]", "", "-".join(stem_of(first))) or "feature",
        symbols=tuple(symbols),
        has=has,
        lacks=lacks,
        score=round(_total(sightings) * (_OF_A_TUNING if is_tuning else 1), 2),
    )


def _companions(
    sightings: list[_Sighting], claimed: dict[KernelNames, set[str]]
) -> tuple[list[str], dict[str, set[KernelNames]]]:
    """The names that go with the leader, the best first; and by key, the kernels that lack each.

    A name has to go with it in half of the pairs that could show so: in one, that may be chance.
    """
    lacked: dict[str, set[KernelNames]] = defaultdict(set)
    weights: dict[str, tuple[float, int]] = {}
    votes: Counter[str] = Counter()
    lesser = []
    for place, (score, pair, leader, scores) in enumerate(sightings):
        free = [m for m in pair.missing if key_of(m.name) not in claimed[pair.lacks]]
        options = scores if place < _CLEAREST_PAIRS else ()
        namesakes, helpers = companions(leader, free, options, pair.has.threads)
        votes.subtract({key_of(m.name) for m in free})
        votes.update(dict.fromkeys((key_of(m.name) for m in namesakes + helpers), 2))
        for missing in namesakes + helpers:
            weight = scores.get(missing.name, 0), len(missing.thread.work)
            weights[missing.name] = max(weights.get(missing.name, weight), weight)
            lacked[key_of(missing.name)].add(pair.lacks)
        lesser += [
            (pair.lacks, m.name) for m in namesakes if scores.get(m.name, 0) < _LESSER * score
        ]
    for kernel, name in lesser:
        claimed[kernel].add(key_of(name))
    kept = (
        name for name in weights if votes[key_of(name)] >= 0 and name != sightings[0].leader.name
    )
    return sorted(kept, key=lambda name: (weights[name], name), reverse=True), lacked


def _sides(pairs: list[KernelPair], symbols: list[str]) -> tuple[tuple[Side, ...], ...]:
    has, lacks = dict[str, Side](), dict[str, Side]()
    for pair in pairs:
        group = pair.siblings.name
        has.setdefault(pair.source.location, _side(pair.source, group, pair.has, symbols))
        lacks.setdefault(pair.member.location, _side(pair.member, group, pair.lacks, symbols))
    # A third sibling may have it too, and be no match for the one that lacks it.
    for pair in {pair.siblings.name: pair for pair in pairs}.values():
        for member in pair.siblings.members:
            kernel = pair.kernels[member.location]
            if symbols[0] in kernel.given:
                has.setdefault(member.location, _side(member, pair.siblings.name, kernel, symbols))
    whole = (side for place, side in has.items() if side.sites and place not in lacks)
    return tuple(whole), tuple(lacks.values())


def _side(member: Member, group: str, kernel: KernelNames, symbols: list[str]) -> Side:
    """With each symbol's first test, or else its first use."""
    sites, threads = [], kernel.threads
    for name in symbols:
        if (thread := kernel.names.get(name)) and thread.work:
            at = thread.guards[0][0] if thread.guards else thread.work[0]
            line, function = threads.lines[at], threads.functions.get(at)
            sites.append(Site(member.path, line, function, f"uses {name}"))
    return Side(member, group, tuple(sites))


def _unused(name: str, taken: Container[str]) -> str:
    numbered = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(name for name in numbered if name not in taken)
