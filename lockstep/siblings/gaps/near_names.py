"""For a declared feature that no kernel uses: the names near its own that kernels do work with."""

import re
from collections import Counter
from difflib import SequenceMatcher

from lockstep.core.facts import Facts
from lockstep.siblings.features.status import kernel_sets
from lockstep.siblings.features.symbols import symbols_of
from lockstep.siblings.features.verdict import marks_of
from lockstep.siblings.gaps.threads import threads_of
from lockstep.siblings.gaps.words import key_of, telling_roots

_MOST_NAMES = 4
# Spellings this alike differ by a slip: `softcapp`, `qh_pre_kh`. `q_scale` and `k_scale` do not.
_MISSPELT = 0.85


def near_names(facts: Facts, feature: str) -> str:
    """The end of a sentence, or nothing."""
    declared = facts.rules.feature[feature]
    sets = (siblings for siblings in kernel_sets(facts) if declared.concerns(siblings.family))
    members = list({m.location: m for siblings in sets for m in siblings.members}.values())
    uses: Counter[str] = Counter()
    for threads in facts.cached_each(threads_of, members):
        uses.update({name: len(thread.work) for name, thread in threads.names.items()})
    own = symbols_of(marks_of(declared))
    names = [name for name, number in uses.most_common() if number and not own.matches(name)]
    marks = [re.split(r"\.|::|->", mark)[-1].strip("*") for mark in marks_of(declared)]
    if slip := next((name for name in names for mark in marks if _is_slip(mark, name)), None):
        return f"; did you mean `{slip}`?"
    roots = frozenset().union(*map(telling_roots, marks))
    near = [name for name in names if roots & telling_roots(name)]
    bearers = Counter(root for name in near for root in telling_roots(name))
    near.sort(key=lambda name: -sum(1 / bearers[root] for root in roots & telling_roots(name)))
    return f"; near names that they use: {', '.join(near[:_MOST_NAMES])}" if near else ""


def _is_slip(written: str, name: str) -> bool:
    first, second = key_of(written), key_of(name)
    if first[:1] != second[:1]:
        return False
    return (
        sorted(first) == sorted(second) or SequenceMatcher(None, first, second).ratio() >= _MISSPELT
    )
