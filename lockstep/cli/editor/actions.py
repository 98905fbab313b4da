"""Port or waive a finding. Both are edits that the editor makes, and can undo."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from lsprotocol import types as lsp
from rapidfuzz.distance import Levenshtein

from lockstep.cli.editor.diagnostics import diagnostic
from lockstep.cli.editor.session import Buffers, Checked, Mark
from lockstep.core.errors import LockstepError
from lockstep.core.findings import some_of
from lockstep.core.text import decode, has_raw_bytes
from lockstep.engine.run.ports import wanted_ports
from lockstep.engine.waivers.suggested import comment_above, comments_for
from lockstep.output.terminal import clip
from lockstep.siblings.port.files import rewrites

PORT = "lockstep.port"

Edits = dict[str, list[lsp.TextEdit]]
"""By path."""


def actions_for(mark: Mark, checked: Checked) -> Iterator[lsp.CodeAction]:
    """An editor asks at each move of the cursor, so a port is worked out only once it is chosen."""
    finding, buffers = mark.finding, checked.buffers
    shown = [diagnostic(mark, buffers)]

    def action(title: str) -> lsp.CodeAction:
        return lsp.CodeAction(clip(title, None), lsp.CodeActionKind.QuickFix, diagnostics=shown)

    if "`lockstep port" in finding.next_step:
        paths = list(dict.fromkeys(site.path for site in mark.copies or [mark.site]))
        names = some_of([PurePosixPath(path).name for path in paths], 2)
        porting = action(f"Port {finding.feature or 'the missing changes'} to {names}")
        arguments = [finding.feature or "", *paths]
        porting.command = lsp.Command(porting.title, PORT, arguments=arguments)
        porting.is_preferred = True
        yield porting
    path, lines = mark.site.path, buffers.lines(mark.site.path)
    for comment in comments_for(finding):
        if placed := comment_above("\n".join(lines), path, mark.site.line, comment):
            number, line = placed
            edits = line_edits(buffers, path, [*lines[: number - 1], line, *lines[number - 1 :]])
            waiving = action(f"Waive it: {comment} -- why")
            waiving.edit = lsp.WorkspaceEdit({buffers.uri_of(path): edits})
            yield waiving


def port_edits(checked: Checked, feature: str, paths: Sequence[str]) -> tuple[Edits, list[str]]:
    """Of a feature, or else of the change; and what is left to port by hand, with the reasons."""
    if not checked.project:
        raise LockstepError(checked.problems[0])
    ports = wanted_ports(checked.project, [feature] if feature else [], None, ())
    files = rewrites(checked.project.facts, [port for port in ports if port.path in paths])
    edits = {
        file.path: line_edits(checked.buffers, file.path, decode(file.new, file.path).split("\n"))
        for file in files
        if file.old != file.new
    }
    for path, own in edits.items():
        # Only the editor knows which letters it shows for those bytes.
        if any(has_raw_bytes(edit.new_text) for edit in own):
            raise LockstepError(f"a line for {path} is not UTF-8; use `lockstep port --write`")
    blocked = (f"{p.path}: {p.port_blocker}" for f in files for p in f.ports if p.port_blocker)
    left = list(dict.fromkeys(blocked))
    return edits, left if left or edits else [f"{', '.join(paths)}: there is no hunk to write"]


def line_edits(buffers: Buffers, path: str, new: list[str]) -> list[lsp.TextEdit]:
    """They touch only the lines that differ, and write the file's own line ends."""
    old, line_end = buffers.lines(path), "\r\n" if b"\r" in buffers.tree.read(path) else "\n"
    # All lines but the last have their line end, which then needs no case of its own.
    before, after = ([*(line + line_end for line in side[:-1]), side[-1]] for side in (old, new))

    def position(line: int) -> lsp.Position:
        is_past = line == len(old)
        return buffers.position(path, line - is_past, len(old[-1]) if is_past else 0)

    edits, start, first = [], 0, 0
    for end, last, size in Levenshtein.editops(before, after).as_matching_blocks():
        if (start, first) != (end, last):
            replaced = lsp.Range(position(start), position(end))
            edits.append(lsp.TextEdit(replaced, "".join(after[first:last])))
        start, first = end + size, last + size
    return edits
