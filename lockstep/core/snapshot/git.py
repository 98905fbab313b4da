"""Every call to git. Only plumbing is used, so no filter, hook or diff driver ever runs."""

import hashlib
import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lockstep.core.errors import LockstepError
from lockstep.core.text import MAX_FILE_BYTES, refuse_if_large

LINK_MODE = "120000"
SUBMODULE_MODE = "160000"
UNMERGED_MODE = "000000"

UNSHALLOW = (
    "This clone is shallow: run `git fetch --unshallow`, or set `fetch-depth: 0` in"
    " actions/checkout"
)

_GIT = ("git", "-c", "core.fsmonitor=false")
# An empty list of protocols stops a partial clone from fetching, where git lacks the other switch.
_SETTINGS = {"LC_ALL": "C", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
_TRACKED = ("ls-files", "-z", "-t", "--stage", "--")
_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard")
_STAMPS = ("ls-files", "-z", "--debug")
_OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_STAMP = r"([^\0]*)\0  ctime: (\d+):(\d+)\n  mtime: (\d+):(\d+)\n.*\n.*\n  size: (\d+).*\n"
_NEVER_FETCHES = (
    "lockstep never fetches. If this is a partial clone, run `git fetch --refetch --no-filter`"
)

LOCATING_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"),
)


class MissingObjectError(Exception):
    """git lacks an object that it lists.

    It is no `LockstepError`, which a check may handle: its answer would then be cached under the
    object's id, and outlive the fetch.
    """


class TreeEntry(NamedTuple):
    mode: str
    oid: str
    sparse: bool = False
    """A sparse checkout leaves it off the disk."""


class Repository:
    """A repository as seen from `root`, which may be a folder inside it."""

    def __init__(
        self,
        root: Path,
        *,
        bare: bool,
        algorithm: str = "sha1",
        git_dir: Path | None = None,
        variables: Mapping[str, str] | None = None,
    ) -> None:
        self.root = root
        self.bare = bare
        self.algorithm = algorithm
        """The hash that names its objects: sha1 or sha256."""
        self._git_dir = git_dir or root / ".git"
        self._variables = variables or {}
        self._readers: dict[int, subprocess.Popen[bytes]] = {}
        self._ahead: dict[tuple[int, tuple[str, ...]], subprocess.Popen[bytes]] = {}

    def list_ahead(self, *, staged: bool) -> None:
        """Let git list the index or the work tree on another core, while the base is read."""
        for arguments in [self._of_index()] if staged else [_TRACKED, _UNTRACKED, _STAMPS]:
            if (key := (os.getpid(), arguments)) not in self._ahead:
                self._ahead[key] = _start(self.root, self._variables, arguments)

    def index(self) -> dict[str, TreeEntry]:
        """What a commit would hold. `ls-files` would list `git add -N` paths as empty files."""
        records = self.records(*self._of_index())
        listed = zip(map(str.split, records[::2]), records[1::2], strict=True)
        return {path: TreeEntry(mode, oid) for (_, mode, _, oid, _), path in listed}

    def _of_index(self) -> tuple[str, ...]:
        nothing = hashlib.new(self.algorithm, b"tree 0\0", usedforsecurity=False).hexdigest()
        options = ("--cached", "--ita-invisible-in-index", "--ignore-submodules=none", "--relative")
        return "diff-index", "-z", *options, nothing, "--"

    def tracked(self, paths: Iterable[str] = ()) -> dict[str, TreeEntry]:
        """Every path that the index knows, or only these."""
        entries = {}
        for record in self.records(*_TRACKED, *literal(paths)):
            about, _, path = record.partition("\t")
            tag, mode, oid, _ = about.split()
            entries[path] = TreeEntry(mode, oid, tag == "S")
        return entries

    def stamps(self) -> dict[str, tuple[int, int, int]]:
        """Each file's two times and its size, when git last read it.

        `diff-files` would compare them for us, but it may run a clean filter.
        """
        listed = os.fsdecode(self._run(_STAMPS).stdout)
        return {
            path: (int(c) * 10**9 + int(c_ns), int(m) * 10**9 + int(m_ns), int(size))
            for path, c, c_ns, m, m_ns, size in re.findall(_STAMP, listed)
        }

    def untracked(self) -> list[str]:
        return self.records(*_UNTRACKED)

    def tree(self, commit: str, paths: Iterable[str] = ()) -> dict[str, TreeEntry]:
        listed = self.records("ls-tree", "-rz", commit, "--", *literal(paths))
        records = (record.partition("\t") for record in listed)
        return {path: TreeEntry(about[:6], about.rpartition(" ")[2]) for about, _, path in records}

    def commit_id(self, revision: str) -> str | None:
        if not _OBJECT_ID.fullmatch(revision) and revision != "HEAD":
            # Resolved on its own first: `:/words` would take the suffix below as more words.
            revision = self._object_id(revision) or ""
        return self._object_id(f"{revision}^{{commit}}") if revision else None

    def head(self) -> str | None:
        """`None` before the first commit."""
        found = self.commit_id("HEAD")
        if found is None and self._object_id("HEAD"):
            raise LockstepError("git cannot read the commit at HEAD; see `git fsck`")
        return found

    def merge_base(self, first: str, *others: str) -> str | None:
        """Of commit ids. With several others, the merge base of `first` and a merge of them."""
        return self.answer("merge-base", first, *others)

    def last_published(self, tip: str, *others: str) -> list[str]:
        """The newest ancestors of `tip` that a remote, or one of the other commits, has."""
        lines = self._output("rev-list", "--boundary", tip, "--not", *others, "--remotes").split()
        found = [line[1:] for line in lines if line.startswith("-")] if lines else [tip]
        return self._output("merge-base", "--independent", *found).split() if found[1:] else found

    def merging(self) -> list[str]:
        """The commits that are being merged into `HEAD`."""
        try:
            heads = (self._git_dir / "MERGE_HEAD").read_text("ascii", "replace").split()
        except OSError:
            # git runs the pre-merge-commit hook before it writes that file.
            heads = sorted(name[8:] for name in os.environ if name.startswith("GITHEAD_"))
        return [head for head in heads if _OBJECT_ID.fullmatch(head) and self.commit_id(head)]

    def is_shallow(self) -> bool:
        return self.answer("rev-parse", "--is-shallow-repository") == "true"

    def lacks_parents(self, commit: str) -> bool:
        """Whether a shallow clone ends at this commit, which makes it look like the first."""
        if self.commit_id(f"{commit}^"):
            return False
        return "\nparent " in self._output("cat-file", "commit", commit).partition("\n\n")[0]

    def has_symlinks(self) -> bool:
        return self.answer("config", "--type=bool", "core.symlinks") != "false"

    def submodule(self, path: str) -> "Repository | None":
        """The repository at `path`, if it is checked out there."""
        folder = self.root / path
        if self.bare or folder.resolve() != folder or not (folder / ".git").exists():
            return None
        return Repository(folder, bare=False, algorithm=self.algorithm)

    def blob(self, oid: str, path: str) -> bytes:
        reader = self._reader()
        assert reader.stdin and reader.stdout
        with suppress(BrokenPipeError):
            os.write(reader.stdin.fileno(), f"{oid}\n".encode())
        header = reader.stdout.readline().split()
        size = int(header[2]) if len(header) == 3 else None
        if size is not None and size <= MAX_FILE_BYTES:
            data = reader.stdout.read(size + 1)
            if len(data) > size:
                return data[:-1]
        self.close()
        refuse_if_large(size or 0, path)
        raise MissingObjectError(f"git lacks the content of {path} ({oid[:10]}); {_NEVER_FETCHES}")

    def close(self) -> None:
        if reader := self._readers.pop(os.getpid(), None):
            with reader:
                reader.kill()

    def __del__(self) -> None:
        self.close()
        for (pid, _), unread in self._ahead.items():
            if pid == os.getpid():
                with unread:
                    unread.kill()

    def records(self, *arguments: str) -> list[str]:
        """The NUL-separated output of a command that has to succeed."""
        return self._output(*arguments).split("\0")[:-1]

    def _output(self, *arguments: str) -> str:
        done = self._run(arguments)
        if done.returncode:
            message = f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}"
            if self.answer("config", "--get-regexp", r"^remote\..*\.promisor$"):
                raise MissingObjectError(f"{message}\n{_NEVER_FETCHES}")
            raise LockstepError(message)
        return os.fsdecode(done.stdout)

    def _object_id(self, revision: str) -> str | None:
        if revision.startswith("-"):  # No revision does, and older git has no --end-of-options.
            return None
        found = self.answer("rev-parse", "-q", "--verify", revision)
        return found if found and _OBJECT_ID.fullmatch(found) else None

    def answer(self, *arguments: str) -> str | None:
        done = self._run(arguments)
        return None if done.returncode else os.fsdecode(done.stdout).strip()

    def _run(self, arguments: tuple[str, ...]) -> subprocess.CompletedProcess[bytes]:
        started = self._ahead.pop((os.getpid(), arguments), None)
        return _finish(started or _start(self.root, self._variables, arguments))

    def _reader(self) -> subprocess.Popen[bytes]:
        # One per process: a forked worker must not share its parent's pipe.
        if os.getpid() not in self._readers:
            self._readers[os.getpid()] = subprocess.Popen(
                [*_GIT, "cat-file", "--batch"],
                cwd=self.root,
                env=_environment(self._variables),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        return self._readers[os.getpid()]


def literal(paths: Iterable[str]) -> list[str]:
    return [f":(literal){path}" for path in paths]


def run_git(
    folder: Path, variables: Mapping[str, str], *arguments: str
) -> subprocess.CompletedProcess[bytes]:
    """Of the variables that say where a repository is, git sees only those given."""
    return _finish(_start(folder, variables, arguments))


def _start(
    folder: Path, variables: Mapping[str, str], arguments: tuple[str, ...]
) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [*_GIT, *arguments],
        cwd=folder,
        env=_environment(variables),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )


def _finish(git: subprocess.Popen[bytes]) -> subprocess.CompletedProcess[bytes]:
    with git:
        try:
            out, errors = git.communicate()
        finally:
            git.kill()  # After Ctrl-C.
    return subprocess.CompletedProcess(git.args, git.returncode, out, errors)


def _environment(variables: Mapping[str, str]) -> dict[str, str]:
    inherited = {
        name: value
        for name, value in os.environ.items()
        # Some editors change what a path means to git.
        if name not in LOCATING_VARIABLES and not name.endswith("_PATHSPECS")
    }
    return {**inherited, **variables, **_SETTINGS}
