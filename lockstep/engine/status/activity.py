"""How much a set of siblings has needed checking of late."""

from collections import Counter
from collections.abc import Sequence

from lockstep.core.snapshot.history import modified_lately
from lockstep.engine.status.kernels import Library
from lockstep.siblings.discover.model import Siblings
from lockstep.siblings.gaps.model import Gap
from lockstep.source.families.naming import split_location

_RECENT_COMMITS = 500
# Enough gaps to say that a set drifts. More mostly say that it is large.
_MOST_GAPS = 3


def activity_of(library: Library, sets: Sequence[Siblings], gaps: Sequence[Gap]) -> dict[str, int]:
    """By set: its recent commits, again those that left a member alone, and its gaps."""
    repository = library.project.repository
    tip = library.commit or (repository.head() if repository else None)
    commits = modified_lately(repository, tip, _RECENT_COMMITS) if repository and tip else []
    lacked = Counter(side.member.location for gap in gaps for side in gap.lacks)
    found = {}
    for siblings in sets:
        paths = {split_location(location)[0] for location in siblings.locations}
        # A commit to a file need not be one to its sibling functions.
        edits = [] if siblings.are_functions else [p & paths for p in commits if p & paths]
        own_gaps = min(sum(lacked[location] for location in siblings.locations), _MOST_GAPS)
        found[siblings.name] = len(edits) + sum(edit != paths for edit in edits) + own_gaps
    return found
