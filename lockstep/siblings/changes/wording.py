"""The third step of a verdict: a reason as a sentence."""

from lockstep.siblings.changes.decide import Reason
from lockstep.siblings.changes.measure import Signals

_SENTENCES = {
    "beside-specific": "it stands beside edits that are {source}'s own",
    "declarations": "it only adds or removes declarations",
    "lacks-names": "it uses {names}, which {sibling} does not have",
    "partly-specific": "part of it is in code that only {source} has",
    "still-used": "{sibling} still uses {used}",
    "changed-otherwise": "{sibling} changed the same place in another way",
    "only-similar": "{sibling} is not quite the same at this place",
    "new-platform": "it may be about a platform that only one of them is built for",
    "little-in-common": "the two have little in common around it",
    "new-option": "it adds an option, which the sibling may do without",
    "amid-specific": "most of this change is {source}'s own",
}


def sentence(reason: Reason, signals: Signals) -> str:
    return _SENTENCES[reason.name].format(
        source=signals.comparison.source.after.member.target,
        sibling=signals.comparison.sibling.after.member.target,
        names=", ".join(signals.lacking_names[:3]),
        used=signals.still_used,
    )
