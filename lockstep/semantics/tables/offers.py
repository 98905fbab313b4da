"""Which rows offer a feature, for which kernels."""

from lockstep.core.facts import Facts
from lockstep.semantics.tables.model import Offer
from lockstep.semantics.tables.rows import reading

__all__ = ["Offer", "offers"]


def offers(facts: Facts, feature: str) -> tuple[Offer, ...]:
    advertised = facts.rules.feature[feature].advertised
    return reading(facts, advertised.table).offers.get(feature, ()) if advertised else ()
