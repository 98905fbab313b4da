"""What every view of a tree can do, whatever holds its files."""

import hashlib
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Literal

from msgspec import Struct

from lockstep.core import globs
from lockstep.core.errors import UnreadableError

_MAX_LINK_HOPS = 40
_LAST_CHARACTER = chr(0x10FFFF)
_PROBLEMS = {
    "missing": "does not exist",
    "loop": "is a loop of symlinks",
    "outside": "leads outside the root",
}


class Route(Struct, frozen=True):
    """Where a path leads."""

    real: str
    links: tuple[str, ...] = ()
    """The symlinks passed on the way, in order."""
    problem: Literal["missing", "loop", "outside"] | None = None


class Snapshot(ABC):
    """Paths are relative to the root, with `/`. No method reaches outside the root."""

    def __init__(self, label: str, algorithm: str = "sha1") -> None:
        self.label = label
        self.algorithm = algorithm
        """The hash behind `content_id`. Views that are compared have to share it."""
        self._routes: dict[str, Route] = {}
        self._plain_folders: set[str] = set()
        """Known to be reached without a symlink."""

    @abstractmethod
    def candidates(self) -> list[str]:
        """Every path that may be a file or a symlink."""

    @abstractmethod
    def link(self, real: str) -> str | None:
        """The destination as written, if `real` is a symlink."""

    @abstractmethod
    def is_file(self, real: str) -> bool: ...

    @abstractmethod
    def content(self, real: str) -> bytes: ...

    def content_id(self, real: str) -> str:
        """git's name for the content, so that views of all kinds can be compared."""
        data = self.content(real)
        hashed = hashlib.new(self.algorithm, b"blob %d\0" % len(data), usedforsecurity=False)
        hashed.update(data)
        return hashed.hexdigest()

    def likely_id(self, real: str) -> str:
        """As `content_id`, where that can be told without reading. Empty for all but a file."""
        try:
            return self.content_id(real) if self.is_file(real) else ""
        except UnreadableError as error:
            return str(error)

    def may_differ(self, other: "Snapshot", is_wanted: Callable[[str], bool]) -> list[str]:
        paths = filter(is_wanted, self.candidates())
        return [path for path in paths if self.likely_id(path) != other.likely_id(path)]

    def route(self, path: str) -> Route:
        if path not in self._routes:
            self._routes[path] = self._follow(path)
        return self._routes[path]

    def exists(self, path: str) -> bool:
        return self.route(path).problem is None

    def read(self, path: str) -> bytes:
        route = self.route(path)
        if route.problem:
            via = "is a broken symlink" if route.links and route.problem == "missing" else None
            raise UnreadableError(f"{path} {via or _PROBLEMS[route.problem]}")
        return self.content(route.real)

    def digest(self, path: str) -> str:
        """Equal for equal content; empty if there is no such file."""
        route = self.route(path)
        try:
            return "" if route.problem else self.content_id(route.real)
        except UnreadableError as error:
            return str(error)

    def glob(self, pattern: str) -> list[str]:
        """Files and symlinks, broken ones too. A linked folder counts before the first wildcard."""
        paths = self.may_match(pattern)
        return list(filter(globs.compiled(pattern).fullmatch, paths)) if paths else []

    def may_match(self, pattern: str) -> list[str]:
        """All that `glob` gives and a few more, without the cost of compiling the pattern."""
        prefix, needle = globs.literal_prefix(pattern), globs.longest_literal(pattern)
        folder, slash, start = prefix.rpartition("/")
        route = self.route(folder)
        if route.problem in ("loop", "outside"):
            return []
        written, real_folder = folder + slash, route.real and route.real + "/"
        real_prefix, cut = real_folder + start, len(real_folder)
        first = bisect_left(self._sorted, real_prefix)
        paths = self._sorted[first : bisect_left(self._sorted, real_prefix + _LAST_CHARACTER)]
        if needle and not real_prefix:
            paths = list(self._containing(needle))
        ending = globs.literal_suffix(pattern) if prefix != pattern else ""
        return [
            written + real[cut:]
            for real in paths
            if needle in real and real.endswith(ending) and self._is_entry(real)
        ]

    def _containing(self, needle: str) -> Iterator[str]:
        """A pack has dozens of patterns that start with `**/`: they must not visit every path."""
        text, end = self._joined, 0
        while (at := text.find(needle, end)) >= 0 and (end := text.find("\0", at + 1)) >= 0:
            yield text[text.rfind("\0", 0, at) + 1 : end]

    @cached_property
    def _joined(self) -> str:
        return "\0".join([*self._sorted, ""])

    def _is_entry(self, real: str) -> bool:
        return self.is_file(real) or self.link(real) is not None

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(set(self.candidates()))

    def _follow(self, path: str) -> Route:
        if path.startswith("/"):
            return Route(path, problem="outside")
        folder, _, name = path.rpartition("/")
        if folder in self._plain_folders and name[:1] not in "." and self.link(path) is None:
            return Route(path, (), None if self.is_file(path) else "missing")
        pending, done = path.split("/")[::-1], list[str]()
        links: tuple[str, ...] = ()
        while pending:
            part = pending.pop()
            if part.lower() == ".git":  # It may hold credentials, and is no part of the tree.
                return Route(path, links, "outside")
            if part == "..":
                if not done:
                    return Route(path, links, "outside")
                done.pop()
            elif part not in ("", "."):
                here = "/".join([*done, part])
                destination = self.link(here)
                if destination is None:
                    done.append(part)
                    continue
                links += (here,)
                if destination.startswith("/"):
                    return Route(path, links, "outside")
                if len(links) > _MAX_LINK_HOPS:
                    return Route(path, tuple(dict.fromkeys(links)), "loop")
                pending += destination.split("/")[::-1]
        real = "/".join(done)
        if folder and real == path and not links:
            self._plain_folders.add(folder)
        return Route(real, links, None if self.is_file(real) else "missing")
