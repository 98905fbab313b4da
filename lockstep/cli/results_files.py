"""Files of results that the user names: test reports, texts and captures."""

from pathlib import Path

from lockstep.core.errors import LockstepError

_MAX_BYTES = 512 * 2**20


def read_named(file: Path) -> bytes:
    """These lie anywhere, may be pipes, and can be far larger than source."""
    try:
        with file.open("rb") as stream:
            data = stream.read(_MAX_BYTES + 1)
    except OSError as error:
        raise LockstepError(f"{file} cannot be read: {error.strerror}") from None
    if len(data) > _MAX_BYTES:
        raise LockstepError(f"{file} is over the limit of {_MAX_BYTES // 2**20} MiB")
    return data
