"""Replace several files of a tree, or none if one of them is not as it was read."""

from collections.abc import Iterable
from pathlib import Path

from lockstep.core.errors import LockstepError
from lockstep.core.snapshot.folder import Folder
from lockstep.core.store import atomic


def replace_files(root: Path, files: Iterable[tuple[str, bytes, bytes]]) -> None:
    """Each is a path, the content that was read, and the content to write."""
    disk, pending = Folder(root), []
    for path, old, new in files:
        # Read through the snapshot, which never follows a link out of the root.
        found = disk.read(path)
        if found not in (old, new):
            raise LockstepError(
                f"{path} has edits on disk that lockstep did not read; nothing was written."
                " Port the work tree instead, without --staged or --rev"
            )
        if found != new:
            pending.append((root / disk.route(path).real, old, new))
    for file, old, new in pending:
        atomic.write(file, new, expected=old)
