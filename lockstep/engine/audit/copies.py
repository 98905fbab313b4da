"""Past commits, whose old code is looked for in today's tree."""

from collections.abc import Iterator, Sequence
from functools import cache
from math import inf

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.facts.progress import tracker
from lockstep.core.snapshot.git import Repository
from lockstep.core.snapshot.recent import CommitEdits
from lockstep.core.text import decode
from lockstep.engine.audit.replay import Missed
from lockstep.siblings.changes.edits import Revision
from lockstep.siblings.search.files import SearchedFiles
from lockstep.siblings.search.hunks import EditedFile
from lockstep.siblings.search.lines import lines_of
from lockstep.siblings.search.search import ChangeSearch, Search
from lockstep.source.embedded import parse_embedded
from lockstep.source.families.units import Unit
from lockstep.source.reader import parse_document


class CopyReplay:
    def __init__(
        self,
        facts: Facts,
        repository: Repository,
        searched: SearchedFiles,
        commits: Sequence[CommitEdits],
        most_hunks: float = inf,
    ) -> None:
        """The commits with the fewest files come first, until they hold `most_hunks`."""
        self._facts, self._repository = facts, repository
        # What one commit leaves is what the next starts from.
        self._text, self._lines = cache(self._read), cache(lines_of)
        self.files: dict[str, list[EditedFile]] = {}
        ranked = sorted(commits, key=lambda c: len(c.blobs)) if most_hunks < inf else commits
        for commit in tracker.get()(ranked, len(ranked), "Reading history"):
            if most_hunks > 0:
                self.files[commit.id] = list(self._edited(commit))
                most_hunks -= sum(len(file.hunks) for file in self.files[commit.id])
        self._search = Search(facts, searched, (f for fs in self.files.values() for f in fs))

    def missed(self, commit: str) -> Iterator[Missed]:
        index = self._search.lookup.index
        files = [file for file in self.files[commit] if file.path in index.paths]
        for file in files:
            # What the source has undone or rewritten since is owed to nobody.
            today = set(index.lines(file.path).keys)
            file.hunks = [hunk for hunk in file.hunks if today.issuperset(hunk.added)]
        search, since = (
            ChangeSearch(self._search, files, self._facts, is_base=False),
            cache(self._since),
        )
        for judged in (each for file in list(search.candidates) for each in search.judged(file)):
            if judged.unported and (later := since(judged.comparison.source.whole)):
                yield Missed(judged.comparison, judged.unported, later)

    def _edited(self, commit: CommitEdits) -> Iterator[EditedFile]:
        for path, blobs in commit.blobs.items():
            try:
                before, after = (self._text(oid, path) for oid in blobs)
            except UnreadableError:
                continue
            yield EditedFile(path, before, after, self._lines)

    def _read(self, oid: str, path: str) -> str:
        return decode(self._repository.blob(oid, path), path)

    def _since(self, source: Revision) -> Revision | None:
        member, then = source.after.member, source.after.document
        text = self._facts.text(member.path)
        try:
            today = parse_document(text, member.path)
            now = today if today.language is then.language else parse_embedded(text, member.path)
        except UnreadableError:
            return None
        return Revision(source.after, Unit(member, now)) if now else None
