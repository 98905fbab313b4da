"""What a merge brings in from one parent is not this commit's doing."""

from collections.abc import Sequence

from msgspec.structs import replace

from lockstep.core.findings import Finding, Outcome, Site, merge
from lockstep.engine.waivers.split import with_sites


def in_all(changes: Sequence[Outcome]) -> Outcome:
    """The sites that the change has against every parent.

    They are compared by place: an edit is grouped with other neighbours against each parent.
    """
    if len(changes) < 2:
        return merge(changes)
    first, *others = changes
    kept = []
    for finding in first.findings:
        sites = [s for s in finding.sites if all(_has(other, finding, s) for other in others)]
        if sites:
            kept.append(with_sites(finding, sites))
    return replace(merge(changes), findings=tuple(kept))


def _has(outcome: Outcome, finding: Finding, site: Site) -> bool:
    return any(
        other.rule == finding.rule and theirs.path == site.path and _same_edit(site, theirs)
        for other in outcome.findings
        for theirs in other.sites
    )


def _same_edit(ours: Site, theirs: Site) -> bool:
    first, second = ours.origin, theirs.origin
    if first is None or second is None or first.path != second.path:
        return ours.anchor == theirs.anchor
    ends = (first.end_line or first.line, second.end_line or second.line)
    return max(first.line, second.line) <= min(ends)
