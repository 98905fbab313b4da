"""Join each kernel's verdict on a feature with what the rows of its table offer."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec import Struct

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.facts.tree import Question
from lockstep.core.groups import gathered, grouped
from lockstep.semantics.tables.model import Offer
from lockstep.semantics.tables.rows import offers
from lockstep.siblings.features.judge_set import judge_set
from lockstep.siblings.features.verdict import Code, Verdict
from lockstep.source.families import naming
from lockstep.source.families.sets import Member, SiblingSet, resolve_families


class FeatureStatus(Struct, frozen=True, kw_only=True):
    """One kernel that a feature applies to, and one offer of that kernel."""

    feature: str
    target: str
    path: str
    function: str | None
    group: str
    code: Code
    offer: Offer | None


class KernelStatus(NamedTuple):
    verdict: Verdict
    offers: list[Offer]

    @property
    def offers_or_none(self) -> Sequence[Offer | None]:
        return self.offers if self.offers else (None,)

    def rows(self, offered: bool | None) -> dict[str, list[Offer]]:
        """The rows that offer the feature, withhold it, or (for None) may do either."""
        return gathered((offer.row, offer) for offer in self.offers if offer.offered is offered)


class Survey(Struct, frozen=True):
    verdicts: tuple[Verdict, ...]
    offers: dict[str, tuple[Offer, ...]]
    """By feature."""
    problems: tuple[str, ...]


def statuses(facts: Facts, feature: str) -> tuple[FeatureStatus, ...]:
    return tuple(
        FeatureStatus(
            feature=feature,
            target=verdict.member.target,
            path=verdict.member.path,
            function=verdict.member.function,
            group=verdict.group,
            code=verdict.code,
            offer=offer,
        )
        for kernel in kernels(facts, feature)
        for verdict in [kernel.verdict]
        for offer in kernel.offers_or_none
    )


def kernels(facts: Facts, feature: str) -> list[KernelStatus]:
    """Those that the feature applies to or that a row names, each once."""
    found = facts.cached(survey)
    by_path = grouped(found.offers.get(feature, ()), lambda offer: offer.path)
    verdicts: dict[str, Verdict] = {}
    for verdict in found.verdicts:
        if verdict.feature == feature and (verdict.applies or verdict.member.path in by_path):
            earlier = verdicts.get(verdict.member.location, verdict)
            verdicts[verdict.member.location] = max(earlier, verdict, key=_weight)
    functions = [verdict.member for verdict in verdicts.values() if verdict.member.function]
    return [
        KernelStatus(
            v, [o for o in by_path.get(v.member.path, ()) if _launches(o, v.member, functions)]
        )
        for v in verdicts.values()
    ]


def _launches(offer: Offer, member: Member, functions: list[Member]) -> bool:
    """A row names files. Among the functions of one, its own name may single some out."""
    if not member.function:
        return True
    named = [
        other
        for other in functions
        if other.path == member.path
        and re.search(rf"(?i)(?<![^\W_]){re.escape(other.target)}(?![^\W_])", offer.row)
    ]
    return not named or member in named


def questions(facts: Facts) -> Iterator[Question]:
    yield all_offers, ()
    yield from ((judge_set, (siblings,)) for siblings in _family_sets(facts))


def survey(facts: Facts) -> Survey:
    facts.prepare(questions(facts))
    offered = facts.cached(all_offers)
    sets = kernel_sets(facts)
    facts.prepare((judge_set, (siblings,)) for siblings in sets)
    verdicts: list[Verdict] = []
    problems = []
    for siblings in sets:
        try:
            verdicts += facts.cached(judge_set, siblings)
        except UnreadableError as error:
            problems.append(str(error))
    return Survey(tuple(verdicts), offered, tuple(problems))


def kernel_sets(facts: Facts) -> list[SiblingSet]:
    """The sets of siblings; then, each as a set of one, the kernels that have none."""
    sets = _family_sets(facts)
    named: set[str] = set()
    for name, own in facts.cached(all_offers).items():
        concerns = facts.rules.feature[name].concerns
        covered = {member.path for s in sets if concerns(s.family) for member in s.members}
        named |= {offer.path for offer in own if offer.path} - covered
    return sets + [SiblingSet("", "", (Member(path, _target_of(path)),)) for path in sorted(named)]


def _family_sets(facts: Facts) -> list[SiblingSet]:
    families, features = facts.cached(resolve_families), facts.rules.feature.values()
    found = (*families.sets, *families.lone)
    return [s for s in found if any(feature.concerns(s.family) for feature in features)]


def all_offers(facts: Facts) -> dict[str, tuple[Offer, ...]]:
    """Cached for all features at once, as they share the work of reading the tables."""
    features = facts.rules.feature
    return {name: offers(facts, name) for name in features if features[name].advertised}


def _weight(verdict: Verdict) -> tuple[bool, bool, bool]:
    return verdict.owed, verdict.code != "unknown" and verdict.applies, verdict.lacks


def _target_of(path: str) -> str:
    chips = [word for word in naming.words_of(path) if naming.ARCHITECTURE.fullmatch(word)]
    return chips[-1] if chips else PurePosixPath(path).stem
