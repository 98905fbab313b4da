"""A line that a change replaced all through a file, but for one place.

The lines around it need not be alike, so the search for copies does not find it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lockstep.core.errors import UnreadableError
from lockstep.core.findings import Finding, Site, count, short_hash
from lockstep.core.groups import gathered
from lockstep.siblings.search.hunks import EditedFile, Hunk
from lockstep.source.languages import language_of
from lockstep.source.lexer import words
from lockstep.source.reader import parse_document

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


def leftovers_in(file: EditedFile) -> Iterator[Leftover]:
    small = (hunk for hunk in file.hunks if len(hunk.old) <= _MAX_LINES)
    for key, hunks in gathered((key, hunk) for hunk in small for key in hunk.lost).items():
        if len(hunks) < _MIN_ALIKE or file.new.keys.count(key) != 1:
            continue
        at = file.new.keys.index(key)
        code = " ".join(file.new_blocks.code(range(at, at + 1)).split())
        replacing = [hunk for hunk in hunks if not _only_wraps(hunk, code)]
        is_untouched = not any(at in hunk.new for hunk in file.hunks)
        if (
            is_untouched
            and len(code.replace(" ", "")) >= _MIN_CHARACTERS
            and _are_enough(replacing)
        ):
            yield from _leftover(file, at, code, replacing)


def _only_wraps(hunk: Hunk, code: str) -> bool:
    language = language_of(hunk.file.path)
    texts = code.rstrip(","), hunk.file.new_blocks.code(hunk.new)
    line, new = (f" {' '.join(words(text, language))} " for text in texts)
    return line in new


def _are_enough(hunks: Sequence[Hunk]) -> bool:
    ways = Counter(tuple(hunk.added) for hunk in hunks)
    return len(hunks) >= _MIN_PLACES or max(ways.values(), default=0) >= _MIN_ALIKE


def _leftover(file: EditedFile, at: int, code: str, hunks: Sequence[Hunk]) -> Iterator[Leftover]:
    """None in a docstring or a comment."""
    # Imported late: most changes leave nothing over.
    from lockstep.siblings.search.regions import statement_on

    try:
        document = parse_document(file.after, file.path)
    except UnreadableError:
        return
    line = file.new.numbers[at]
    if theirs := statement_on(document, line):
        nearest = min(hunks, key=lambda hunk: abs(hunk.new.start - at))
        there = file.new.numbers[min(nearest.new.start, len(file.new.numbers) - 1)]
        ours = statement_on(document, there)
        did = "replaced here" if nearest.new else "removed near here"
        origin = Site(file.path, there, ours.symbol if ours else None, did)
        anchor = short_hash(*code.split())
        site = Site(file.path, line, theirs.symbol, "the last one", anchor=anchor, origin=origin)
        yield Leftover(site, code, len(hunks))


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
        subject="left over",
        next_step=f"port it by hand, or comment it `lockstep: only {HERE} -- why`",
    )
