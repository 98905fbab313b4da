"""The copies of a place that nobody has edited."""

from lockstep.core.facts import Facts
from lockstep.core.findings import Site
from lockstep.siblings.search.files import SearchedFiles
from lockstep.siblings.search.hunks import EditedFile, Hunk
from lockstep.siblings.search.lookup import Lookup

_MIN_SHARE = 0.4


def copies_of(facts: Facts, path: str, line: int) -> list[Site]:
    """Where else the tree has that line, among some of the lines around it. The best come first."""
    text = facts.text(path)
    file = EditedFile(path, text, text)
    position = next((at for at, number in enumerate(file.old.numbers) if number >= line), None)
    if position is None:
        return []
    hunk = Hunk(file, range(position, position + 1), range(position, position + 1))
    lookup = Lookup(SearchedFiles(facts).index, [hunk])
    return [
        Site(hit.path, hit.lines.numbers[hit.at.start])
        for hit in lookup.hits(hunk, is_indexed=True)
        if hit.shared >= _MIN_SHARE * (len(hit.around) - 1)
    ]
