"""What a merge brings in from one parent is not this commit's doing."""

from collections.abc import Sequence

from msgspec.structs import replace

from lockstep.core.findings import Outcome, Site, merge
from lockstep.engine.waivers.split import with_sites

_HALF_MERGED = "each parent had these two in step: check which side the merge should have kept"


def in_all(changes: Sequence[Outcome]) -> Outcome:
    """The sites that the change has against every parent.

    They are compared by place: an edit is grouped with other neighbours against each parent.
    """
    if len(changes) < 2:
        return merge(changes)
    first, *others = changes
    kept = []
    for finding in first.findings:
        theirs = [
            [s for f in o.findings if f.rule == finding.rule for s in f.sites] for o in others
        ]
        sites = [s for s in finding.sites if all(_has(found, s) for found in theirs)]
        if any(_is_mirror(s, other) for s in sites for found in theirs for other in found):
            finding = replace(finding, details=(_HALF_MERGED, *finding.details))
        if sites:
            kept.append(with_sites(finding, sites))
    return replace(merge(changes), findings=tuple(kept))


def _has(found: Sequence[Site], site: Site) -> bool:
    return any(_same_edit(site, other) or _is_mirror(site, other) for other in found)


def _is_mirror(ours: Site, theirs: Site) -> bool:
    """One difference, seen from both parents.

    If a branch fixed two siblings and the merge kept one fix, then against one parent the first
    sibling gains the fix, and against the other the second loses it.
    """
    if not (ours.origin and theirs.origin):
        return False
    pairs = ((ours, theirs.origin), (theirs, ours.origin))
    return all(site.path == hunk.path for site, hunk in pairs) and any(
        hunk.line <= site.line <= (hunk.end_line or 0) for site, hunk in pairs
    )


def _same_edit(ours: Site, theirs: Site) -> bool:
    if ours.path != theirs.path:
        return False
    first, second = ours.origin, theirs.origin
    if first is None or second is None or first.path != second.path:
        return ours.anchor == theirs.anchor
    ends = (first.end_line or first.line, second.end_line or second.line)
    return max(first.line, second.line) <= min(ends)
