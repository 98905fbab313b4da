"""Every call to git. Only plumbing is used, so no filter, hook or diff driver ever runs."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

from lockstep.errors import LockstepError, UnreadableError
from lockstep.text import MAX_FILE_BYTES, refuse_if_large

LINK_MODE = "120000"
_SUBMODULE_MODE = "160000"
_GIT = ("git", "-c", "core.fsmonitor=false")


class Entry(NamedTuple):
    mode: str
    oid: str


class Repository:
    """A repository as seen from `root`, which may be a folder inside it."""

    def __init__(self, root: Path, *, bare: bool) -> None:
        self.root = root
        self.bare = bare
        self._readers: dict[int, subprocess.Popen[bytes]] = {}

    def index(self) -> dict[str, Entry]:
        records = (record.partition("\t") for record in self.records("ls-files", "-z", "--stage"))
        return {
            path: Entry(*about.split()[:2])
            for about, _, path in records
            if not about.startswith(_SUBMODULE_MODE)
        }

    def untracked(self) -> list[str]:
        return self.records("ls-files", "-z", "--others", "--exclude-standard")

    def tree(self, commit: str) -> dict[str, Entry]:
        records = (record.partition("\t") for record in self.records("ls-tree", "-rz", commit))
        return {
            path: Entry(*about.split()[::2])
            for about, _, path in records
            if not about.startswith(_SUBMODULE_MODE)
        }

    def commit_id(self, revision: str) -> str | None:
        return self._answer(
            "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        )

    def merge_base(self, first: str, second: str) -> str | None:
        return self._answer("merge-base", first, second)

    def has_symlinks(self) -> bool:
        return self._answer("config", "--type=bool", "core.symlinks") != "false"

    def blob(self, oid: str, path: str) -> bytes:
        reader = self._reader()
        assert reader.stdin and reader.stdout
        reader.stdin.write(f"{oid}\n".encode())
        reader.stdin.flush()
        header = reader.stdout.readline().split()
        if len(header) != 3:
            raise UnreadableError(f"git does not have the content of {path} ({oid[:10]})")
        size = int(header[2])
        if size > MAX_FILE_BYTES:
            self.close()
            refuse_if_large(size, path)
        return reader.stdout.read(size + 1)[:-1]

    def close(self) -> None:
        if reader := self._readers.pop(os.getpid(), None):
            with reader:
                reader.kill()

    def records(self, *arguments: str) -> list[str]:
        """The NUL-separated output of a command that has to succeed."""
        done = _run(self.root, *arguments)
        if done.returncode:
            raise LockstepError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}")
        return os.fsdecode(done.stdout).split("\0")[:-1]

    def _answer(self, *arguments: str) -> str | None:
        done = _run(self.root, *arguments)
        return None if done.returncode else os.fsdecode(done.stdout).strip()

    def _reader(self) -> subprocess.Popen[bytes]:
        # One per process: a forked worker must not share its parent's pipe.
        if os.getpid() not in self._readers:
            self._readers[os.getpid()] = subprocess.Popen(
                [*_GIT, "cat-file", "--batch"],
                cwd=self.root,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        return self._readers[os.getpid()]


def find_repository(folder: Path, *, from_top: bool) -> Repository | None:
    """The repository that holds `folder`. A folder that git ignores is not part of one."""
    try:
        done = _run(folder, "rev-parse", "--is-inside-work-tree", "--show-cdup")
    except FileNotFoundError:
        return None
    if done.returncode:
        if b"not a git repository" in done.stderr:
            return None
        raise LockstepError(f"git cannot open {folder}: {os.fsdecode(done.stderr).strip()}")
    inside, _, up = os.fsdecode(done.stdout).strip().partition("\n")
    if inside != "true":
        return Repository(folder, bare=True)
    if up and not from_top:
        ignored = _run(folder, "check-ignore", "-q", ".").returncode == 0
        return None if ignored else Repository(folder, bare=False)
    return Repository((folder / up).resolve(), bare=False)


def _run(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        [*_GIT, *arguments],
        cwd=folder,
        env=os.environ | {"LC_ALL": "C"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
