"""The cache on disk. Whatever goes wrong with it counts as a miss."""

import hashlib
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec

from lockstep import __version__

MAX_BYTES = 256 * 2**20
_VARIANTS_PER_KEY = 6
_SHARDS = 64
_DISK_BLOCK = 4096
_TRIMS_PER_REFILL = 16
_OWN_FILE = re.compile(r"[0-9a-f]{38}(\.\d+)?")


class Record(msgspec.Struct, frozen=True, array_like=True):
    """One answer, and what the tree has to look like for it to hold."""

    reads: dict[str, str]
    answer: memoryview
    """A view, so that the variants that are passed over are not copied."""


class Cache:
    """Each key keeps its last few records, so that switching branches stays warm."""

    def __init__(self, folder: Path, max_bytes: int = MAX_BYTES) -> None:
        self._folder = folder
        self._shard_bytes = max_bytes // _SHARDS

    def load(self, key: bytes) -> list[Record]:
        with suppress(OSError, msgspec.DecodeError), self._file(key).open("rb", 0) as file:
            checksum, data = file.read(4), file.read()
            if checksum == _checksum(key, data):
                return msgspec.msgpack.decode(data, type=list[Record])
        return []

    def save(self, key: bytes, record: Record) -> None:
        records = [record, *(old for old in self.load(key) if old.reads != record.reads)]
        del records[_VARIANTS_PER_KEY:]
        while len(data := msgspec.msgpack.encode(records)) > self._shard_bytes // len(records):
            records.pop()
            if not records:
                return
        checksum = _checksum(key, data)
        with suppress(OSError):
            file = self._file(key)
            scratch = file.with_suffix(f".{os.getpid()}")
            file.parent.mkdir(parents=True, exist_ok=True)
            scratch.write_bytes(checksum + data)
            scratch.replace(file)
            # Listing a full shard costs more than a save, so the checksum picks a few that do it.
            share = max(len(data), _DISK_BLOCK) / self._shard_bytes
            if int.from_bytes(checksum) / 2**32 < share * _TRIMS_PER_REFILL:
                _trim(file.parent, self._shard_bytes)

    def _file(self, key: bytes) -> Path:
        digest = hashlib.sha256(self._code_stamp + key).digest()
        return self._folder / f"{digest[0] % _SHARDS:02x}" / digest[1:20].hex()

    @cached_property
    def _code_stamp(self) -> bytes:
        """Installs from git share a version number, so the installed files count too."""
        from lockstep.core.config.load import PACKS

        # Installing another version of any dependency touches the folder that holds them all.
        libraries = Path(msgspec.__file__).parent.parent.stat().st_mtime_ns
        stamp = hashlib.sha256(f"{__version__} {sys.version} {libraries}".encode())
        for top in dict.fromkeys((package := Path(__file__).parents[2], PACKS)):
            if package not in top.parents:
                stamp.update(ascii(sorted(_stamps(str(top), len(str(top))))).encode())
        return stamp.digest()


def _stamps(folder: str, cut: int) -> Iterator[tuple[str, int, int]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                status = entry.stat(follow_symlinks=False)
                yield entry.path[cut:], status.st_size, status.st_mtime_ns
            elif entry.name != "__pycache__":
                yield from _stamps(entry.path, cut)


def user_cache() -> Cache | None:
    if folder := os.environ.get("LOCKSTEP_CACHE_DIR"):
        return Cache(Path(folder))
    with suppress(RuntimeError):
        if (folder_of_user := _user_folder()).is_absolute():
            return Cache(folder_of_user)
    return None  # A user without a home, as in some containers.


def _user_folder() -> Path:
    if sys.platform == "linux":  # Importing platformdirs is a twentieth of a hook's time.
        return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "lockstep"
    import platformdirs

    return platformdirs.user_cache_path("lockstep", appauthor=False)


def _checksum(key: bytes, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key)).to_bytes(4)


def _trim(shard: Path, room: int) -> None:
    """Each shard keeps its newest files, so no run has to scan the whole cache."""
    with os.scandir(shard) as entries:
        files = [(e.stat(), e.name) for e in entries if _OWN_FILE.fullmatch(e.name)]
    for status, name in sorted(files, key=lambda file: -file[0].st_mtime_ns):
        room -= max(status.st_size, _DISK_BLOCK)
        if room < 0:
            (shard / name).unlink(missing_ok=True)
