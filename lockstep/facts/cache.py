"""The cache on disk. Whatever goes wrong with it counts as a miss."""

import hashlib
import os
import zlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec

from lockstep import __version__

MAX_BYTES = 256 * 2**20
_VARIANTS_PER_KEY = 6
_SHARDS = 256
_DISK_BLOCK = 4096


class Record(msgspec.Struct, frozen=True, array_like=True):
    """One answer, and what the tree has to look like for it to hold."""

    reads: dict[str, str]
    answer: bytes


class Cache:
    """Each key keeps its last few records, so that switching branches stays warm."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load(self, key: bytes) -> list[Record]:
        try:
            data = self._file(key).read_bytes()
            if data[:4] == _checksum(key, data[4:]):
                return msgspec.msgpack.decode(data[4:], type=list[Record])
        except (OSError, msgspec.DecodeError):
            pass
        return []

    def save(self, key: bytes, record: Record) -> None:
        file = self._file(key)
        scratch = file.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            data = msgspec.msgpack.encode([record, *self.load(key)][:_VARIANTS_PER_KEY])
            file.parent.mkdir(parents=True, exist_ok=True)
            scratch.write_bytes(_checksum(key, data) + data)
            scratch.replace(file)
            _trim(file.parent, keep=file.name)

    def _file(self, key: bytes) -> Path:
        name = hashlib.sha256(self._code_stamp + key).hexdigest()
        return self._folder / name[:2] / name[2:40]

    @cached_property
    def _code_stamp(self) -> bytes:
        """Installs from git share a version number, so the installed files count too."""
        from lockstep.config.load import PACKS

        stamp = hashlib.sha256(__version__.encode())
        for top in (Path(__file__).parent.parent, PACKS):
            for folder, subfolders, names in os.walk(top):
                subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
                for name in sorted(names):
                    status = os.lstat(f"{folder}/{name}")
                    stamp.update(f"{name} {status.st_size} {status.st_mtime_ns}".encode())
        return stamp.digest()


def user_cache() -> Cache:
    if folder := os.environ.get("LOCKSTEP_CACHE_DIR"):
        return Cache(Path(folder))
    import platformdirs

    return Cache(platformdirs.user_cache_path("lockstep", appauthor=False))


def _checksum(key: bytes, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key)).to_bytes(4)


def _trim(shard: Path, keep: str) -> None:
    """Each shard keeps its newest files, so no run has to scan the whole cache."""
    with os.scandir(shard) as entries:
        files = sorted(((e.stat(), e.name) for e in entries), key=lambda f: -f[0].st_mtime_ns)
    room = MAX_BYTES // _SHARDS
    for status, name in files:
        room -= max(status.st_size, _DISK_BLOCK)
        if room < 0 and name != keep:
            (shard / name).unlink()
