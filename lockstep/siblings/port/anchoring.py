"""Which neighbour added code stays with, where the sibling has its own code between the two."""

from collections.abc import Container

from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Edit
from lockstep.siblings.port.guards import is_annotation, opens_branch
from lockstep.siblings.port.lines import trivia
from lockstep.siblings.port.plan import PortBlockedError
from lockstep.siblings.port.transplant import Translate
from lockstep.source.locals import local_names
from lockstep.source.model import Statement


def goes_after(
    run: list[Edit], comparison: Comparison, removed: Container[Statement], translate: Translate
) -> bool:
    """Whether it goes just after the statement before it, or else just before the one after it."""
    match, first = comparison.matches[run[0]], run[0].statement
    after, before = match.after, match.before
    if not (after and before):
        return after is not None
    fits = _fits_after(first, after, comparison), _fits_before(first, before, comparison)
    if after.index >= before.index:
        return fits[0] or not fits[1]
    between = [statement for statement in match.between if statement not in removed]
    if not between or fits[0] != fits[1]:
        return not between or fits[0]
    if all(map(is_annotation, between)):
        return True
    is_code = first.function is not None and not comparison.source.is_of_whole_function(run[0])
    if is_code and (first.kind == "close" or run[-1].statement.kind == "header"):
        target = comparison.sibling.after.member.target
        raise PortBlockedError(f"{target} has code of its own there, and order matters")
    return _leans_back([edit.statement for edit in run], between, translate, is_code=is_code)


def _leans_back(
    ours: list[Statement], between: list[Statement], translate: Translate, *, is_code: bool
) -> bool:
    first, last = ours[0], ours[-1]
    # An `#if` and its `#endif` hug the code that they enclose.
    if first.opener:
        return True
    if opens_branch(last):
        return False
    uses = {translate(name) for statement in ours for name in statement.names}
    defining = (s for s in between if s.depth == between[0].depth and (is_code or "=" in s.tokens))
    if uses & local_names(s for s in defining if is_code or not s.function):
        return False
    following = last.neighbour(1)
    users = [following, *following.block] if following else []
    if is_code and any(local_names(ours) & user.names for user in users):
        return False  # A declaration stays with its first use.
    return "" not in trivia(first, above=True) or "" in trivia(last, above=False)


def _fits_after(first: Statement, anchor: Statement, comparison: Comparison) -> bool:
    """Whether the place after `anchor` is in the block and the branch that `first` is in."""
    hosts = [anchor] if anchor.kind == "header" else anchor.ancestors()[anchor.kind == "close" :]
    host = first.parent and comparison.in_sibling(first.parent)
    branch = anchor if opens_branch(anchor) else anchor.branch
    return (not host or host in hosts) and _same_branch(first, branch, comparison)


def _fits_before(first: Statement, anchor: Statement, comparison: Comparison) -> bool:
    host = first.parent and comparison.in_sibling(first.parent)
    branch = anchor.opener if anchor.kind == "directive" and anchor.opener else anchor.branch
    return (not host or host is anchor.parent) and _same_branch(first, branch, comparison)


def _same_branch(first: Statement, theirs: Statement | None, comparison: Comparison) -> bool:
    ours = first.branch
    while ours and not comparison.source.then(ours):
        ours = ours.branch  # The sibling is only about to get this one.
    return (ours is None) == (theirs is None)
