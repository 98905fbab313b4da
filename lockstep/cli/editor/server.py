"""When to check, and what to answer.

A check runs on the event loop. Messages wait meanwhile, so no answer rests on half an update.
"""

import asyncio
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from lockstep import __version__
from lockstep.cli.editor import actions
from lockstep.cli.editor.diagnostics import diagnostic, placed_problem
from lockstep.cli.editor.session import Buffers, Checked, KeptBases, marks_of
from lockstep.core.config.load import RULES_FILE
from lockstep.core.errors import LockstepError
from lockstep.core.snapshot.git import MissingObjectError
from lockstep.core.snapshot.locate import find_repository
from lockstep.engine.run.analysis import analyse
from lockstep.engine.run.project import Request, open_project
from lockstep.engine.run.selection import select
from lockstep.output.terminal import clip
from lockstep.siblings.search.references import copies_of

_QUIET_SECONDS = 0.02
"""Long enough to read the edits that came in during a check, of which only the last matters."""
_HEAD_SECONDS = 2
_FAILURES = (LockstepError, MissingObjectError, OSError)
_REASONS_TO_CHECK = (
    *(lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_CHANGE, lsp.TEXT_DOCUMENT_DID_SAVE),
    *(lsp.TEXT_DOCUMENT_DID_CLOSE, lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES),
)


class EditorServer(LanguageServer):
    def __init__(self, request: Request) -> None:
        # pygls miscounts the lines of a partial change in a file that has a form feed.
        super().__init__("lockstep", __version__, lsp.TextDocumentSyncKind.Full)
        self._request = request
        self._checked: Checked | None = None
        self._bases = KeptBases()
        self._due: asyncio.TimerHandle | None = None
        self._published: set[str] = set()
        self._told: list[str] = []
        self._head: str | None = None
        # pygls sets attributes on its handlers, which a method does not allow.
        for method in _REASONS_TO_CHECK:
            self.feature(method)(lambda _: self._check_soon())
        self.feature(lsp.INITIALIZED)(lambda _: self._watch_head())
        self.feature(lsp.TEXT_DOCUMENT_REFERENCES)(lambda asked: self._references(asked))
        fixes = lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix])
        self.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, fixes)(lambda asked: self._actions(asked))
        self.command(actions.PORT)(lambda *arguments: self._port(*arguments))

    @cached_property
    def _root(self) -> Path:
        """The editor's folder if it has rules of its own, and else its git top level."""
        folder = (self._request.root or Path(self.workspace.root_path or "")).absolute()
        if not (self._request.root or (folder / RULES_FILE).exists()):
            with suppress(*_FAILURES):  # The check meets it again, and says so.
                repository = find_repository(folder.resolve(), from_top=True)
                if repository and repository.root != folder.resolve():
                    return repository.root
        return folder

    def _check_soon(self) -> None:
        self._checked = None
        if self._due:
            self._due.cancel()
        self._due = asyncio.get_running_loop().call_later(_QUIET_SECONDS, self._current)

    def _watch_head(self) -> None:
        """A commit settles the findings about a change, and no editor tells of one."""
        asyncio.get_running_loop().call_later(_HEAD_SECONDS, self._watch_head)
        project = self._checked and self._checked.project
        with suppress(*_FAILURES):
            if project and project.repository and (head := project.repository.head()) != self._head:
                self._head = head
                self._check_soon()

    def _current(self) -> Checked:
        if not self._checked:
            self._checked = self._check()
            self._publish(self._checked)
        return self._checked

    def _check(self) -> Checked:
        buffers = Buffers(self.workspace, self._root)
        try:
            project = open_project(self._request._replace(root=self._root, unsaved=buffers.texts))
            project = self._bases.reuse(project)
            outcome = select(analyse(project).outcome, project.facts.rules)
        except _FAILURES as error:
            self._bases = KeptBases()  # Their git process may be what failed.
            return Checked(buffers, None, [], (str(error),))
        except Exception as error:  # Silence would read as clean.
            return Checked(buffers, None, [], (f"internal error: {error!r}. Please report it",))
        buffers.tree = project.facts.snapshot
        loud = (finding for finding in outcome.findings if finding.severity != "note")
        return Checked(buffers, project, [m for f in loud for m in marks_of(f)], outcome.problems)

    def _publish(self, checked: Checked) -> None:
        buffers, unplaced = checked.buffers, []
        by_uri: dict[str, list[lsp.Diagnostic]] = {uri: [] for uri in self._published}
        by_uri |= {buffers.uri_of(path): [] for path in buffers.texts}
        for mark in checked.marks:
            by_uri.setdefault(buffers.uri_of(mark.site.path), []).append(diagnostic(mark, buffers))
        for problem in checked.problems:
            if placed := placed_problem(problem, buffers):
                by_uri.setdefault(placed[0], []).append(placed[1])
            else:
                unplaced.append(problem)
        if unplaced and unplaced != self._told:
            self._tell(f"could not check: {'; '.join(unplaced)}", lsp.MessageType.Error)
        self._told = unplaced
        self._published = {uri for uri, found in by_uri.items() if found}
        # What is cleared goes first: a file that was opened since may have a new spelling.
        for uri, found in sorted(by_uri.items(), key=lambda entry: bool(entry[1])):
            version = buffers.versions.get(buffers.path_of(uri) or "")
            self.text_document_publish_diagnostics(
                lsp.PublishDiagnosticsParams(uri, found, version)
            )

    def _references(self, asked: lsp.ReferenceParams) -> list[lsp.Location]:
        """An edited line no longer looks like its copies, so its findings supply those."""
        checked, uri, line = self._current(), asked.text_document.uri, asked.position.line + 1
        path = checked.buffers.path_of(uri)
        if not (path and checked.project):
            return []
        marks = checked.marks_on(uri, line, line)
        sites = [site for m in marks for site in m.copies or [m.site.origin] if site]
        with suppress(*_FAILURES):  # A file that is not saved yet, or cannot be read.
            sites += copies_of(checked.project.facts, path, line)
        distinct = {(site.path, site.line): site for site in reversed(sites)}
        return [checked.buffers.location(site) for _, site in sorted(distinct.items())]

    def _actions(self, asked: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        checked, (start, end) = self._current(), (asked.range.start, asked.range.end)
        marks = checked.marks_on(asked.text_document.uri, start.line + 1, end.line + 1)
        return list({a.title: a for m in marks for a in actions.actions_for(m, checked)}.values())

    def _port(self, feature: str, *paths: str) -> None:
        self._checked = None  # A file that is not open may have changed on disk.
        checked = self._current()
        try:
            edits, left = actions.port_edits(checked, feature, paths)
        except _FAILURES as error:
            self._tell(f"nothing was ported: {error}", lsp.MessageType.Error)
            return
        if edits:
            self.workspace_apply_edit(lsp.ApplyWorkspaceEditParams(self._edit(edits), "Port"))
        if left:
            self._tell(f"left to port by hand: {'; '.join(left)}", lsp.MessageType.Warning)

    def _edit(self, edits: actions.Edits) -> lsp.WorkspaceEdit:
        """With versions where the editor takes them, so that it refuses text typed over since."""
        buffers, workspace = self._current().buffers, self.client_capabilities.workspace
        if not (
            workspace and workspace.workspace_edit and workspace.workspace_edit.document_changes
        ):
            return lsp.WorkspaceEdit({buffers.uri_of(path): own for path, own in edits.items()})
        named = lsp.OptionalVersionedTextDocumentIdentifier
        changes = [
            lsp.TextDocumentEdit(named(buffers.uri_of(path), buffers.versions.get(path)), own)
            for path, own in edits.items()
        ]
        return lsp.WorkspaceEdit(document_changes=changes)

    def _tell(self, message: str, kind: lsp.MessageType) -> None:
        self.window_show_message(lsp.ShowMessageParams(kind, f"lockstep: {clip(message, 1000)}"))
