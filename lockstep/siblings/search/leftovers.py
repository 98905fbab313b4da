"""A line that a change replaced all through a file, but for one place.

The lines around it need not be alike, so the search for copies does not find it.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from lockstep.core.findings import Finding, Site, count, short_hash
from lockstep.core.groups import gathered
from lockstep.siblings.search.hunks import EditedFile, Hunk
from lockstep.source.languages import language_of
from lockstep.source.lexer import distinct_names, words

if TYPE_CHECKING:
    from lockstep.siblings.search.revisions import Source

_MIN_ALIKE, _MIN_PLACES = 3, 4
"""Replaced in one way, or in any. With fewer, the last place was mostly left on purpose."""
_MAX_LINES = 6
"""A longer hunk rewrites its function, and says little of one line."""
_MIN_CHARACTERS = 10
"""A shorter line, such as `else:`, stands anywhere."""


class Leftover(NamedTuple):
    site: Site
    code: str
    replaced: int
    """At how many places."""


def leftovers_in(
    file: EditedFile, source_of: "Callable[[Hunk], Source | None]"
) -> Iterator[Leftover]:
    """`source_of` parses the file, so it is asked last."""
    small = (hunk for hunk in file.hunks if len(hunk.old) <= _MAX_LINES)
    for key, hunks in gathered((key, hunk) for hunk in small for key in hunk.lost).items():
        if len(hunks) < _MIN_ALIKE or file.new.keys.count(key) != 1:
            continue
        at = file.new.keys.index(key)
        code = " ".join(file.new_blocks.code(range(at, at + 1)).split())
        if len(code.replace(" ", "")) < _MIN_CHARACTERS or any(key in h.gained for h in file.hunks):
            continue
        sources = {
            hunk: source
            for hunk in hunks
            if not _only_wraps(hunk, code)
            and (source := source_of(hunk))
            and (not source.only_tidies or _renames_half(hunk, at, code))
        }
        if _are_enough(list(sources)):
            nearest = min(sources, key=lambda hunk: abs(hunk.new.start - at))
            if site := _site(nearest, sources[nearest], file.new.numbers[at], code):
                yield Leftover(site, code, len(sources))


def _only_wraps(hunk: Hunk, code: str) -> bool:
    """Among several old lines, the words beside it may be those of the next."""
    language = language_of(hunk.file.path)
    line, new = (
        f" {' '.join(word for word in words(text, language) if word != ',')} "
        for text in (code, hunk.file.new_blocks.code(hunk.new))
    )
    return line in new if len(hunk.old) > 1 else line == new


def _renames_half(hunk: Hunk, at: int, code: str) -> bool:
    """A rename is harmless, unless the line's own function has taken part in it."""
    file = hunk.file
    gone = distinct_names(code) - distinct_names(file.new_blocks.code(hunk.new))
    function = file.new_blocks.around(range(at, at + 1)).span
    beside = (other for other in file.hunks if other.new.start in function)
    return any(gone & distinct_names(file.old_blocks.code(other.old)) for other in beside)


def _are_enough(hunks: Sequence[Hunk]) -> bool:
    ways = Counter(tuple(hunk.added) for hunk in hunks)
    return len(hunks) >= _MIN_PLACES or max(ways.values(), default=0) >= _MIN_ALIKE


def _site(hunk: Hunk, source: "Source", line: int, code: str) -> Site | None:
    """None in a docstring or a comment."""
    # Imported late: most changes leave nothing over.
    from lockstep.siblings.search.regions import statement_on

    if not (theirs := statement_on(source.revision.after.document, line)):
        return None
    anchor, origin = short_hash(*code.split()), source.site(hunk)
    return Site(hunk.file.path, line, theirs.symbol, "the last one", anchor=anchor, origin=origin)


def finding_of_leftovers(leftovers: Sequence[Leftover]) -> Finding:
    from lockstep.siblings.changes.sites import quoted
    from lockstep.siblings.search.findings import HERE

    site, code, replaced = (ranked := sorted(leftovers, key=lambda each: -each.replaced))[0]
    left = f"in {site.symbol}" if site.symbol else f"at line {site.line}"
    more = f", like {count(len(ranked) - 1, 'more line')}" if ranked[1:] else ""
    name = site.path.rpartition("/")[2]
    return Finding(
        rule="unported-change",
        severity="warning",
        message=f"{quoted(code)} is gone from {replaced} places in {name}, but left {left}{more}",
        sites=tuple(each.site for each in ranked),
        related=tuple(dict.fromkeys(each.site.origin for each in ranked if each.site.origin)),
        subject=f"left over {site.path} {site.anchor}",
        next_step=f"port it by hand, or comment it `lockstep: only {HERE} -- why`",
    )
