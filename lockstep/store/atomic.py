"""Replace a file whole or not at all."""

import os
import stat
from pathlib import Path

from lockstep.errors import LockstepError


def write(file: Path, data: bytes, *, expected: bytes | None) -> None:
    """Write `data`, if the file still holds `expected`. `None` expects no file at all."""
    if file.is_symlink():
        raise LockstepError(f"{file} is a symlink; lockstep will not replace it with a file")
    scratch = file.with_name(f".{file.name}.{os.getpid()}.tmp")
    try:
        with scratch.open("xb") as out:
            out.write(data)
            out.flush()
            os.fsync(out.fileno())
        if (file.read_bytes() if file.exists() else None) != expected:
            cause = "already exists" if expected is None else "changed while lockstep was running"
            raise LockstepError(f"{file} {cause}; nothing was written to it")
        if expected is not None:
            scratch.chmod(stat.S_IMODE(file.stat().st_mode))
        scratch.replace(file)
    except OSError as error:
        raise LockstepError(f"{file} cannot be written: {error.strerror}") from None
    finally:
        scratch.unlink(missing_ok=True)
