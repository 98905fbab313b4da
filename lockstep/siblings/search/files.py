"""The files that a search looks at, and those of them that a change edited."""

from functools import cached_property

from lockstep.core import globs
from lockstep.core.facts import Facts
from lockstep.siblings.discover.scope import SourceFilter
from lockstep.siblings.search.index import Index, read_index
from lockstep.source.languages import is_source

_LEFT_OUT = ("vendored", "generated", "tests and examples")


class SearchedFiles:
    def __init__(self, facts: Facts) -> None:
        self._facts, self._scope = facts, SourceFilter(facts)

    @cached_property
    def paths(self) -> list[str]:
        """A link is no copy: what it leads to is searched under its own name."""
        tree = self._facts.snapshot
        sources = self._facts.cached(_in_scope, tuple(tree.candidates()))
        return [path for path in sources if tree.is_file(path) and not tree.link(path)]

    @cached_property
    def index(self) -> Index:
        return read_index(self._facts, self.paths, self.is_handwritten)

    def why_not(self, path: str) -> str | None:
        if globs.matches_any(path, self._facts.rules.exclude):
            return "excluded"
        reason = None if self.is_asked_for(path) else self._scope.why_not(path)
        return reason if reason in _LEFT_OUT else None

    def is_asked_for(self, path: str) -> bool:
        return globs.matches_any(path, self._facts.rules.changes.include)

    def is_handwritten(self, path: str) -> bool:
        """Whatever its header says."""
        return self.is_asked_for(path) or self._scope.is_handwritten(path)


def _in_scope(facts: Facts, paths: tuple[str, ...]) -> list[str]:
    searched = SearchedFiles(facts)
    return [path for path in paths if is_source(path) and not searched.why_not(path)]
