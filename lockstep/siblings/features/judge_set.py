"""The verdicts on one set of siblings. The judge is imported only when there is code to read."""

from lockstep.core.facts import Facts
from lockstep.siblings.features.symbols import symbols_of
from lockstep.siblings.features.verdict import Verdict, marks_of, unmarked
from lockstep.source.families.sets import SiblingSet


def judge_set(facts: Facts, siblings: SiblingSet) -> tuple[Verdict, ...]:
    """Every feature in every member. Nothing is parsed for a feature that no text names."""
    texts = [facts.text(member.path) for member in siblings.members]
    verdicts: list[Verdict] = []
    named = []
    for name, feature in facts.rules.feature.items():
        if not feature.concerns(siblings.family):
            continue
        if any(map(symbols_of(marks_of(feature)).may_occur, texts)):
            named.append(name)
        else:
            verdicts += (unmarked(name, feature, m, siblings.name) for m in siblings.members)
    if named:
        from lockstep.siblings.features.judge import FeatureJudge

        read = FeatureJudge(facts, siblings)
        verdicts += (judged.verdict for name in named for judged in read.judge(name))
    return tuple(verdicts)
