"""The places that only their lines speak for, as one last warning.

None is worth stopping anyone for. Whoever is told of a likelier copy goes through copies anyway,
and a change that missed one place often missed more.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from lockstep.core.findings import Finding, Site, short_hash
from lockstep.siblings.changes.edits import Edit
from lockstep.siblings.changes.headline import headline
from lockstep.siblings.changes.sites import quoted
from lockstep.siblings.search.copies import Comparer
from lockstep.siblings.search.findings import HERE
from lockstep.siblings.search.hunks import EditedFile, Hunk
from lockstep.siblings.search.lines import without_comments
from lockstep.siblings.search.lookup import Hit
from lockstep.siblings.search.resemblance import Candidate
from lockstep.siblings.search.revisions import Source
from lockstep.source.languages import Language, language_of
from lockstep.source.lexer import names_in
from lockstep.source.model import unqualified
from lockstep.source.skim import likely_functions

_MAX_PLACES, _MAX_TRIED = 40, 120
"""A longer list is not read, and each try may cost reading a file."""
_NEAR = 2
_SETTLED = ("has-it", "catches-up", "supporting")


class _Skimmed:
    """Splitting every one of these files into statements would nearly double a hook's time."""

    def __init__(self, path: str, text: str, like: Language) -> None:
        own = language_of(path)
        # Where the two differ in kind, the copy stands in a string.
        language = own if own.is_indented == like.is_indented else like
        code = without_comments(text, path)
        self._rows = code.split("\n")
        self._functions = list(likely_functions(f"\n{code}", language))

    def code(self, first: int, last: int) -> str:
        return "\n".join(self._rows[max(first - 1, 0) : last])

    def function_on(self, line: int) -> str | None:
        end = sum(map(len, self._rows[:line])) + line
        return next((f.name for f in reversed(self._functions) if f.start <= end <= f.end), None)


class LessLikely:
    def __init__(self, candidates: Iterable[Candidate], comparer: Comparer) -> None:
        self._comparer, revisions = comparer, comparer.revisions
        self._source_of, edited = revisions.source_of, revisions.edited
        kept = (each for each in candidates if not _is_deleted(each.hit, edited))
        ranked = sorted(kept, key=lambda each: -each.score)
        self._places = [(each, each.hit.line(each.hit.at.start, edited)) for each in ranked]
        self._skimmed = cache(lambda path, like: _Skimmed(path, revisions.texts(path)[1], like))

    def read_ahead(self) -> None:
        for each, _ in self._places[:_MAX_PLACES]:
            if source := self._source_of(each.hit.hunk):
                self._copy(each, source)

    def sites(self, told: Sequence[Site]) -> list[Site]:
        """The likeliest first. `told` has the sites of the likelier copies."""
        taken = {(site.path, site.line + n) for site in told for n in range(-_NEAR, _NEAR + 1)}
        free = [(each, line) for each, line in self._places if (each.hit.path, line) not in taken]
        said = set(map(_link, told))
        found: dict[tuple[str, int], Site] = {}
        for each, line in free[:_MAX_TRIED]:
            is_wanted = len(found) < _MAX_PLACES and (each.hit.path, line) not in found
            source = is_wanted and self._source_of(each.hit.hunk)
            if source and _is_worth_naming(each, source, self._comparer):
                site = _site(each, line, source, self._copy(each, source))
                if site and _link(site) not in said:
                    found[site.path, line] = site
        return list(found.values())

    def _copy(self, candidate: Candidate, source: Source) -> _Skimmed:
        return self._skimmed(candidate.hit.path, source.revision.after.document.language)


def _is_deleted(hit: Hit, edited: Mapping[str, EditedFile]) -> bool:
    hunks = edited[hit.path].hunks if hit.path in edited else ()
    return any(hit.at.start in hunk.old and hit.at.stop - 1 in hunk.old for hunk in hunks)


def _link(site: Site) -> object:
    """Equal for two sites that put one edit at different lines of a function."""
    origin = site.origin and (site.origin.path, site.origin.line)
    return site.path, unqualified(site.symbol or ""), origin


def finding_of_less_likely(sites: Sequence[Site], subject: str) -> Finding:
    origins = list(dict.fromkeys(site.origin for site in sites if site.origin))
    return Finding(
        rule="unported-change",
        severity="warning",
        message=f"less likely: {headline('an edit', len(origins) - 1, origins, sites)}",
        sites=tuple(sites),
        related=tuple(origins),
        subject=f"{subject} {origins[0].path} {origins[0].symbol}",
        details=("only their lines are alike; this goes quiet with the likelier findings",),
        score=-1,
        next_step=f"port by hand what belongs there, or comment it `lockstep: only {HERE} -- why`",
    )


def _is_worth_naming(candidate: Candidate, source: Source, comparer: Comparer) -> bool:
    if source.only_tidies:
        return False
    edits = source.substantial
    # A verdict that the copy has the edit stands, but one on a long statement can miss a line.
    if candidate.score < 0 or any(_is_longer(edit, candidate.hit.hunk) for edit in edits):
        return True
    groups = (group for judged in comparer.compared([candidate]) for group in judged.groups)
    return any(g.reason not in _SETTLED and not g.roles.keys().isdisjoint(edits) for g in groups)


def _is_longer(edit: Edit, hunk: Hunk) -> bool:
    return not edit.is_whole and edit.statement.end_line - edit.statement.line >= len(hunk.new)


def _site(candidate: Candidate, line: int, source: Source, copy: _Skimmed) -> Site | None:
    hit, hunk = candidate.hit, candidate.hit.hunk
    old, new = hunk.file.old_blocks.code(hunk.old), hunk.file.new_blocks.code(hunk.new)
    had, has = set(names_in(old)), set(names_in(new))
    near = set(names_in(copy.code(line - _NEAR, line + _NEAR + len(hit.at))))
    is_outdated = hit.has_all_old_lines and had - has
    if not is_outdated and has - had and has - had <= near:
        return None
    if "".join(old.split()).rstrip(",") == "".join(new.split()).rstrip(","):
        return None  # It was only wrapped anew.
    did = (
        f"{'writes' if old else 'adds'} {quoted(' '.join(new.split()))}" if new else "removes this"
    )
    return Site(
        hit.path,
        line,
        copy.function_on(line),
        f"the edited place {did}{'' if old else ' before this'}",
        anchor=short_hash(
            "".join(copy.code(line - 1, line).split()), *old.split(), "", *new.split()
        ),
        origin=source.site(hunk),
    )
