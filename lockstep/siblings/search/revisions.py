"""The files that a search has to parse, each before the change and after."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from lockstep.core.errors import UnreadableError
from lockstep.core.findings import Site
from lockstep.siblings.changes.edits import Edit, Revision
from lockstep.siblings.changes.tidying import is_refactoring, is_tidying
from lockstep.siblings.search.hunks import EditedFile, Hunk
from lockstep.source.embedded import parse_embedded
from lockstep.source.families.sets import Member
from lockstep.source.families.units import Unit
from lockstep.source.model import Document, Statement
from lockstep.source.reader import parse_document


class Source(NamedTuple):
    """The edited end of a hit."""

    revision: Revision
    edits: list[Edit]
    in_strings: bool

    @property
    def substantial(self) -> list[Edit]:
        is_whole = self.revision.is_of_whole_function
        return [edit for edit in self.edits if not (is_tidying(edit) or is_whole(edit))]

    @property
    def only_tidies(self) -> bool:
        return not (edits := self.substantial) or is_refactoring(edits, self.revision)

    def site(self, hunk: Hunk) -> Site:
        """The hunk's own lines, as the origin of a place that lacks it."""
        path, numbers, statement = hunk.file.path, hunk.file.new.numbers, self.edits[-1].statement
        if not hunk.new:
            line = hunk.file.line_now(hunk.old.start)
            return Site(path, line, statement.symbol, "removed near here")
        first, last = numbers[hunk.new[0]], numbers[hunk.new[-1]]
        site = statement.site(path, "changed here" if hunk.old else "added here")
        return replace(site, line=first, end_line=last, column=None, end_column=None)


class Revisions:
    def __init__(
        self,
        text_of: Callable[[str], str],
        edited: Mapping[str, EditedFile],
        sources: Sequence[EditedFile],
    ) -> None:
        """`text_of` reads the searched tree, and `edited` has what the change did to its files."""
        self._text_of, self.edited, self._sources = text_of, edited, sources
        self._revision, self._edits_in = cache(_revision), cache(_edits_in)

    def source_of(self, hunk: Hunk) -> Source | None:
        """An edit inside a string of code is read as code, and not once more as a string."""
        file = hunk.file
        for in_strings in (True, False):
            source = self._revision(file.path, file.before, file.after, in_strings)
            if source and (edits := self._edits_in(hunk, source)):
                return Source(source, edits, in_strings)
        return None

    def mentioning(self, name: str) -> Iterator[Revision]:
        files = (file for file in self._sources if name in file.names)
        return filter(None, (self._revision(f.path, f.before, f.after, False) for f in files))

    def texts(self, path: str) -> tuple[str, str]:
        if file := self.edited.get(path):
            return file.before, file.after
        return (text := self._text_of(path)), text

    def copy_of(self, source: Source, path: str) -> Revision | None:
        """Code in a string may be a copy of code in a file of its own, and the reverse."""
        is_indented = source.revision.before.document.language.is_indented
        for view in (source.in_strings, not source.in_strings):
            copy = self._revision(path, *self.texts(path), view)
            if copy and copy.before.document.language.is_indented == is_indented:
                return copy
        return None


def _revision(path: str, before: str, after: str, in_strings: bool) -> Revision | None:
    parse: Callable[[str, str], Document | None] = parse_embedded if in_strings else parse_document
    try:
        old = parse(before, path)
        new = old and (old if after is before else parse(after, path))
    except UnreadableError:
        return None  # An edited file that cannot be read is named in the summary.
    member = Member(path, path)
    return Revision(Unit(member, old), Unit(member, new)) if old and new else None


def _edits_in(hunk: Hunk, revision: Revision) -> list[Edit]:
    sides = (hunk.file.old.numbers, hunk.old), (hunk.file.new.numbers, hunk.new)
    old, new = (
        range(lines[span[0]], lines[span[-1]] + 1) if span else None for lines, span in sides
    )

    def is_on(statement: Statement | None, lines: range | None) -> bool:
        return bool(
            statement
            and lines
            and statement.line < lines.stop
            and lines.start <= statement.end_line
        )

    return [edit for edit in revision.edits if is_on(edit.old, old) or is_on(edit.new, new)]
