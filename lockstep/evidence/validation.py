"""Where a feature stands on a target, by the evidence recorded for it."""

from typing import Literal

from msgspec import Struct

from lockstep.facts import Facts


class Validation(Struct, frozen=True):
    state: Literal["missing", "passed", "failed", "stale"]
    date: str | None = None


def validation(facts: Facts, feature: str, target: str) -> Validation:
    return Validation("missing")
