"""The places that only their lines speak for, as one last warning.

None is worth stopping anyone for. Whoever is told of a likelier copy goes through copies anyway,
and a change that missed one place often missed more.
"""

from collections.abc import Iterable, Sequence
from heapq import nlargest

from msgspec.structs import replace

from lockstep.core.findings import Finding, Site, short_hash
from lockstep.siblings.changes.edits import Edit, Revision
from lockstep.siblings.changes.headline import headline
from lockstep.siblings.changes.sites import quoted
from lockstep.siblings.changes.tidying import is_cosmetic, is_refactoring
from lockstep.siblings.search.copies import Comparer
from lockstep.siblings.search.findings import HERE
from lockstep.siblings.search.hunks import Hunk
from lockstep.siblings.search.regions import statement_on
from lockstep.siblings.search.resemblance import Candidate
from lockstep.siblings.search.revisions import Parsed
from lockstep.source.lexer import names_in

_MAX_PLACES, _MAX_TRIED = 40, 120
"""A longer list is not read, and each try may cost a parse."""
_NEAR = 2
_SETTLED = ("has-it", "catches-up", "supporting")


def less_likely_sites(
    candidates: Iterable[Candidate], comparer: Comparer, told: Sequence[Site]
) -> list[Site]:
    """The likeliest first. `told` has the sites of the likelier copies."""
    revisions = comparer.revisions
    taken = {(site.path, site.line + n) for site in told for n in range(-_NEAR, _NEAR + 1)}
    lines = ((each, each.hit.line(each.hit.at.start, revisions.edited)) for each in candidates)
    free = ((each, line) for each, line in lines if (each.hit.path, line) not in taken)
    said = set(map(_link, told))
    found: dict[tuple[str, int], Site] = {}
    for each, line in nlargest(_MAX_TRIED, free, key=lambda place: place[0].score):
        if len(found) < _MAX_PLACES and (each.hit.path, line) not in found:
            parsed = revisions.of(each.hit)
            site = parsed and _is_worth_naming(each, parsed, comparer) and _site(each, line, parsed)
            if site and _link(site) not in said:
                found[site.path, line] = site
    return list(found.values())


def _link(site: Site) -> object:
    """Equal for two sites that put one edit at different lines of a function."""
    return site.path, site.symbol, site.origin and (site.origin.path, site.origin.line)


def finding_of_less_likely(sites: Sequence[Site], subject: str) -> Finding:
    origins = list(dict.fromkeys(site.origin for site in sites if site.origin))
    return Finding(
        rule="unported-change",
        severity="warning",
        message=f"less likely: {headline('an edit', len(origins) - 1, origins, sites)}",
        sites=tuple(sites),
        related=tuple(origins),
        subject=subject,
        details=("only their lines are alike; this goes quiet with the likelier findings",),
        score=-1,
        next_step=f"port by hand what belongs there, or comment it `lockstep: only {HERE} -- why`",
    )


def _is_worth_naming(candidate: Candidate, parsed: Parsed, comparer: Comparer) -> bool:
    edits = [edit for edit in parsed.edits if not _only_supports(edit, parsed.source)]
    if not edits or is_refactoring(edits, parsed.source):
        return False
    # A verdict that the copy has the edit stands, but one on a long statement can miss a line.
    if candidate.score < 0 or any(_is_longer(edit, candidate.hit.hunk) for edit in edits):
        return True
    groups = (group for judged in comparer.compared([candidate]) for group in judged.groups)
    return any(g.reason not in _SETTLED and not g.roles.keys().isdisjoint(edits) for g in groups)


def _only_supports(edit: Edit, source: Revision) -> bool:
    is_tidying = edit.statement.is_closer or edit.only_renames or is_cosmetic(edit)
    return is_tidying or source.is_of_whole_function(edit)


def _is_longer(edit: Edit, hunk: Hunk) -> bool:
    return not edit.is_whole and edit.statement.end_line - edit.statement.line >= len(hunk.new)


def _site(candidate: Candidate, line: int, parsed: Parsed) -> Site | None:
    hit, hunk, document = candidate.hit, candidate.hit.hunk, parsed.copy.after.document
    old, new = hunk.file.old_blocks.code(hunk.old), hunk.file.new_blocks.code(hunk.new)
    had, has = set(names_in(old)), set(names_in(new))
    near = document.code.split("\n")[max(line - 1 - _NEAR, 0) : line + _NEAR + len(hit.at)]
    theirs = statement_on(document, line) or statement_on(document, max(line - 1, 1))
    is_outdated = hit.has_all_old_lines and had - has
    if not theirs or (not is_outdated and has - had and has - had <= set(names_in(" ".join(near)))):
        return None
    if "".join(old.split()).rstrip(",") == "".join(new.split()).rstrip(","):
        return None  # It was only wrapped anew.
    did = (
        f"{'writes' if old else 'adds'} {quoted(' '.join(new.split()))}" if new else "removes this"
    )
    site = theirs.site(hit.path, f"the edited place {did}{'' if old else ' before this'}")
    anchor = f"{site.anchor} {short_hash(*old.split(), '', *new.split())}"
    origin = _origin(hunk, parsed.edits[-1])
    return replace(site, line=line, column=None, end_column=None, anchor=anchor, origin=origin)


def _origin(hunk: Hunk, edit: Edit) -> Site:
    path, numbers = hunk.file.path, hunk.file.new.numbers
    if not hunk.new:
        line = hunk.file.line_now(hunk.old.start)
        return Site(path, line, edit.statement.symbol, "removed near here")
    first, last = numbers[hunk.new[0]], numbers[hunk.new[-1]]
    site = edit.statement.site(path, "changed here" if hunk.old else "added here")
    return replace(site, line=first, end_line=last, column=None, end_column=None)
