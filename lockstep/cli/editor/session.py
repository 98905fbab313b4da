"""One check of the tree as the editor has it, and the way from its sites to the editor's places."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types as lsp
from pygls.uris import to_fs_path
from pygls.workspace import Workspace

from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Site
from lockstep.core.snapshot.base import Snapshot
from lockstep.core.snapshot.folder import Folder
from lockstep.core.snapshot.stored import Stored
from lockstep.core.text import as_letters, decode
from lockstep.engine.run.project import Project


class Buffers:
    """The open documents that lie in the root, by their real paths from it."""

    def __init__(self, workspace: Workspace, root: Path) -> None:
        self._workspace, self._root = workspace, root
        self._uris = {path: uri for uri in workspace.text_documents if (path := self.path_of(uri))}
        documents = {path: workspace.text_documents[uri] for path, uri in self._uris.items()}
        self.texts = {path: document.source for path, document in documents.items()}
        self.versions = {path: document.version for path, document in documents.items()}
        self.tree: Snapshot = Folder(root, unsaved=self.texts)
        """Whose lines the sites count."""
        self._lines: dict[str, list[str]] = {}

    def path_of(self, uri: str) -> str | None:
        name, root = uri.startswith("file:") and to_fs_path(uri), self._root.resolve()
        file = Path(name).resolve() if name else None
        return file.relative_to(root).as_posix() if file and file.is_relative_to(root) else None

    def real(self, path: str) -> str:
        route = self.tree.route(path)
        return path if route.problem else route.real

    def uri_of(self, path: str) -> str:
        """As the editor spells it, if it has the file open."""
        real = self.real(path)
        return self._uris.get(real) or (self._root / real).as_uri()

    def lines(self, path: str) -> list[str]:
        """Not pygls's, which also end at a form feed."""
        if path not in self._lines:
            try:
                self._lines[path] = decode(self.tree.read(path), path).split("\n")
            except LockstepError:
                self._lines[path] = [""]
        return self._lines[path]

    def location(self, site: Site) -> lsp.Location:
        """A site without columns covers the text of its lines."""
        lines = self.lines(site.path)
        first, last = (min(max(n, 1), len(lines)) - 1 for n in (site.line, last_line(site)))
        margin = len(lines[first]) - len(lines[first].lstrip())
        start = site.column - 1 if site.column else margin
        end = site.end_column - 1 if site.end_column else len(lines[last].rstrip())
        ends = self.position(site.path, first, start), self.position(site.path, last, end)
        return lsp.Location(self.uri_of(site.path), lsp.Range(*ends))

    def position(self, path: str, line: int, characters: int) -> lsp.Position:
        """Both count from 0. The editor may count in UTF-8 or UTF-16."""
        before = as_letters(self.lines(path)[line][:characters])
        return lsp.Position(line, self._workspace.position_codec.client_num_units(before))


class KeptBases:
    """What checks have read of the commits that they compare with, which typing does not change."""

    def __init__(self) -> None:
        self._bases: list[Facts] = []

    def reuse(self, project: Project) -> Project:
        facts, bases = project.facts, []
        for earlier in self._bases:
            facts.keep(earlier)
        for base in project.bases:
            same = (old.snapshot for old in self._bases if _is_same_commit(old.snapshot, base))
            bases.append(facts.of(next(same, base)))
        self._bases = [base for base in bases if isinstance(base.snapshot, Stored)]
        for kept in self._bases:
            facts.keep(kept)
        return project._replace(bases=tuple(base.snapshot for base in bases))


def _is_same_commit(old: Snapshot, new: Snapshot) -> bool:
    if not (isinstance(old, Stored) and isinstance(new, Stored)):
        return False
    return (old.label, old.entries) == (new.label, new.entries)


class Mark(NamedTuple):
    """A place where the editor shows a finding."""

    finding: Finding
    site: Site
    copies: tuple[Site, ...] = ()
    """If `site` is an edit, the sites that lack it."""


class Checked(NamedTuple):
    buffers: Buffers
    project: Project | None
    """None if the check could not start."""
    marks: list[Mark]
    problems: tuple[str, ...]

    def marks_on(self, uri: str, first: int, last: int) -> Iterator[Mark]:
        """Lines count from 1."""
        path = self.buffers.path_of(uri)
        for mark in self.marks:
            is_on_lines = mark.site.line <= last and first <= last_line(mark.site)
            if is_on_lines and self.buffers.real(mark.site.path) == path:
                yield mark


def marks_of(finding: Finding) -> Iterator[Mark]:
    """At each site; and for a change, at the edit too, which is where its author is looking."""
    copies: dict[Site, list[Site]] = {}
    for site in finding.sites:
        yield Mark(finding, site)
        if site.origin and finding.rule == "unported-change":
            copies.setdefault(site.origin, []).append(site)
    yield from (Mark(finding, edit, tuple(sites)) for edit, sites in copies.items())


def last_line(site: Site) -> int:
    return site.end_line or site.line
