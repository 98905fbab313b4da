"""Whether the commit that an entry names is all of what was tested."""

from lockstep.core.errors import UnreadableError
from lockstep.core.snapshot.base import Snapshot
from lockstep.source.languages import is_source


def is_dirty(tested: Snapshot, commit: Snapshot, covered: list[str]) -> bool:
    """Only source counts: the reports of a run, and the evidence file itself, do not."""
    paths = {path for view in (tested, commit) for path in view.candidates() if is_source(path)}
    return any(_differs(tested, commit, path) for path in [*covered, *sorted(paths)])


def _differs(tested: Snapshot, commit: Snapshot, path: str) -> bool:
    if tested.digest(path) == commit.digest(path):
        return False
    if not (tested.exists(path) and commit.exists(path)):
        return True
    try:
        # git may have converted the line ends on checkout.
        return tested.read(path).splitlines() != commit.read(path).splitlines()
    except UnreadableError:
        return False  # Too large to be written by hand.
