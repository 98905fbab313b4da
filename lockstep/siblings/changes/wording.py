"""The third step of a verdict: a reason as a sentence."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lockstep.siblings.changes.decide import Reason
    from lockstep.siblings.changes.measure import Signals

SENTENCES = {
    "ported": "it has the edit",
    "now-broken": "{sibling} is now broken: {breakage}",
    "supports-specific": "the edit is to code that only {source} has",
    "declarations": "it only adds or removes declarations",
    "supporting": "the edit only tidies, or adds or removes whole functions or includes",
    "has-it": "it says the same already, in other words or elsewhere in the function",
    "target-specific": "most of the edit needs code or names that only {source} has",
    "catches-up": "the edit brings in what {sibling} had all along",
    "unlikely": "it has too little in common with the edited place",
    "unlike": "the two functions have too little in common",
    "lacks-names": "it uses {names}, which {sibling} does not have",
    "partly-specific": "part of it is in code that only {source} has",
    "still-used": "{sibling} still uses {used}",
    "changed-otherwise": "{sibling} changed the same place in another way",
    "only-similar": "{sibling} is not quite the same at this place",
    "new-platform": "it may be about a platform that only one of them is built for",
    "little-in-common": "the two have little in common around it",
    "placeholders": "it passes empty values for parameters that {sibling} may not have",
    "new-option": "it adds an option, which the sibling may do without",
    "amid-rewrite": "it is part of a rewrite that is mostly {source}'s own",
    "portable": "",
    "hazard": "the edit closes a hazard that is still open in {sibling}",
    "odd-one-out": "{copies} copies were alike, and only {sibling} did not get the edit",
    "alike": "",
}


def sentence(reason: "Reason", signals: "Signals") -> str:
    """Empty where the headline says it all."""
    comparison = signals.comparison
    details: dict[str, Callable[[], object]] = {
        "source": lambda: comparison.source.after.member.target,
        "sibling": lambda: comparison.sibling.after.member.target,
        "names": lambda: ", ".join(signals.lacking_names[:3]),
        "used": lambda: signals.still_used,
        "breakage": lambda: signals.breakage and signals.breakage[1],
        "copies": lambda: signals.resemblance.edited + 2,
    }
    text = SENTENCES[reason.name]
    return text.format_map({key: get() for key, get in details.items() if f"{{{key}}}" in text})
