"""From a library to its status."""

from collections import Counter

from lockstep.core.findings import Outcome
from lockstep.engine.run.analysis import analyse
from lockstep.engine.status.kernels import Library
from lockstep.engine.status.matrix import feature_row, gap_row
from lockstep.engine.status.model import Status
from lockstep.engine.status.owed import debts
from lockstep.engine.waivers.comments import find_comments
from lockstep.semantics.gates.support.matrix import matrix
from lockstep.siblings.gaps.model import Gap
from lockstep.siblings.gaps.search import find_gaps
from lockstep.source.families.naming import natural_order


def status_of(library: Library) -> Status:
    facts, gaps = library.project.facts, gaps_of(library)
    outcome = _outcome(library)
    weights: Counter[str] = Counter()
    for gap in gaps:
        weights.update({side.group: round(gap.score) for side in gap.lacks})
    sets = sorted(library.sets, key=lambda s: (not s.spans_targets, -weights[s.siblings.name]))
    targets = {member.target for s in sets if s.spans_targets for member in s.siblings.members}
    features = () if outcome.problems else facts.rules.feature
    return Status(
        tree=facts.snapshot.label,
        rules=library.rules,
        discovered=library.discovered,
        targets=tuple(sorted(targets, key=natural_order)),
        sets=tuple(sets),
        gaps=tuple(gaps),
        matrix=(*(feature_row(facts, name) for name in features), *map(gap_row, gaps)),
        owed=tuple(debts(library, outcome.findings)),
        operations={} if outcome.problems else matrix(facts),
        problems=outcome.problems,
    )


def gaps_of(library: Library) -> list[Gap]:
    sets = tuple(kernels.siblings for kernels in library.sets)
    return library.project.facts.cached(find_gaps, sets, library.learnt)


def _outcome(library: Library) -> Outcome:
    """With no rules, only a comment can say that something is owed."""
    paths = (member.path for kernels in library.sets for member in kernels.siblings.members)
    if library.rules or find_comments(library.project.facts, paths):
        return analyse(library.project).outcome
    return Outcome()
