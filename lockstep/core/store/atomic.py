"""Replace a file whole or not at all."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lockstep.core.errors import LockstepError
from lockstep.core.snapshot.locate import find_repository


def write(file: Path, data: bytes, *, expected: bytes | None) -> None:
    """Write `data`, if the file still holds `expected`. `None` expects no file at all."""
    if file.is_symlink():
        raise LockstepError(f"{file} is a symlink; lockstep will not replace it with a file")
    if expected is None:
        _refuse_if_left_out(file)
    scratch = file.with_name(f".lockstep-{os.urandom(6).hex()}.tmp")
    try:
        with scratch.open("xb") as out:
            out.write(data)
            out.flush()
            os.fsync(out.fileno())
        with _locked(file.parent):
            _refuse_if_changed(file, expected)
            if expected is not None:
                scratch.chmod(stat.S_IMODE(file.stat().st_mode))
            scratch.replace(file)
    except OSError as error:
        raise LockstepError(f"{file} cannot be written: {error.strerror}") from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def _refuse_if_left_out(file: Path) -> None:
    """A new file would take the place of the committed one, which a sparse checkout hides."""
    try:
        repository = find_repository(file.parent.resolve(), from_top=True)
    except (LockstepError, OSError):
        return  # The folder is not there, or git cannot open it.
    if repository and not repository.bare:
        path = (file.parent.resolve() / file.name).relative_to(repository.root).as_posix()
        if any(entry.sparse for entry in repository.tracked([path]).values()):
            raise LockstepError(
                f"{path} is committed, but the sparse checkout leaves it out; nothing was written"
                " to it. Bring it in with `git sparse-checkout add`"
            )


def _refuse_if_changed(file: Path, expected: bytes | None) -> None:
    found = file.read_bytes() if file.exists() else None
    if found == expected:
        return
    if expected is None:
        cause = "already exists"
    elif found is None:
        cause = "is not on disk"
    else:
        cause = "changed while lockstep was running"
    raise LockstepError(f"{file} {cause}; nothing was written to it")


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keeps another lockstep from writing between the comparison and the replacement."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
