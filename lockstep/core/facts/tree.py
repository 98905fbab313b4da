"""The tree as analyses see it. Every read is noted, so an answer knows what it depends on."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from typing import Any, NamedTuple, TypeVar, TypeVarTuple, get_type_hints

import msgspec

from lockstep.core import globs
from lockstep.core.config.model import Config
from lockstep.core.errors import LockstepError, UnreadableError
from lockstep.core.facts.cache import Cache, Record
from lockstep.core.facts.progress import tracker
from lockstep.core.facts.workers import parallel_map
from lockstep.core.snapshot.base import Route, Snapshot
from lockstep.core.text import decode

Answer = TypeVar("Answer")
Item = TypeVar("Item")
Arguments = TypeVarTuple("Arguments")

Question = tuple[Callable[..., Any], tuple[Any, ...]]
_Known = tuple[dict[str, str], Any]

_CONTENT, _ROUTE, _GLOB = "c", "r", "g"


class Facts:
    def __init__(self, snapshot: Snapshot, config: Config, cache: Cache | None = None) -> None:
        self.snapshot = snapshot
        self.config = config
        self.rules = config.rules
        self.cache = cache
        self._rules_digest = hashlib.sha256(msgspec.msgpack.encode(config)).digest()
        self._observed: dict[str, str] = {}
        self._globbed: dict[str, list[str]] = {}
        self._known: dict[bytes, _Known] = {}
        self._reads: dict[str, str] = {}
        self._kept: dict[Snapshot, Facts] = {}
        self._made: dict[Callable[[Facts], Any], Any] = {}

    def of(self, snapshot: Snapshot) -> "Facts":
        """Another tree, under the same rules."""
        return self._kept.get(snapshot) or Facts(snapshot, self.config, self.cache)

    def keep(self, earlier: "Facts") -> None:
        """Let `of` give what an earlier run learnt of a tree that cannot change."""
        if earlier._rules_digest == self._rules_digest:
            self._kept[earlier.snapshot] = earlier

    def once(self, make: Callable[["Facts"], Answer]) -> Answer:
        """`make(self)`, kept in memory. Its reads are noted once, so no `cached` answer uses it."""
        if make not in self._made:
            self._made[make] = make(self)
        return self._made[make]  # type: ignore[no-any-return]

    def glob(self, patterns: str | Iterable[str]) -> list[str]:
        """The sorted paths that match and are not excluded. Broken symlinks are among them."""
        found = set()
        for pattern in [patterns] if isinstance(patterns, str) else patterns:
            self._note(_GLOB + pattern)
            found.update(self._glob(pattern))
        return sorted(found)

    def route(self, path: str) -> Route:
        self._note(_ROUTE + path)
        return self.snapshot.route(path)

    def exists(self, path: str) -> bool:
        return self.route(path).problem is None

    def digest(self, path: str) -> str:
        return self._note(_CONTENT + path)

    def read(self, path: str) -> bytes:
        self._note(_CONTENT + path)
        return self.snapshot.read(path)

    def text(self, path: str) -> str:
        return decode(self.read(path), path)

    def text_if_any(self, path: str) -> str:
        """Empty for a file that cannot be read, where an answer can do without it."""
        try:
            return self.text(path)
        except UnreadableError:
            return ""

    def paths_read(self) -> list[str]:
        """The files read so far for the question that is being answered."""
        return sorted(p[1:] for p, seen in self._reads.items() if p[0] == _CONTENT and seen)

    @contextmanager
    def recording(self) -> Iterator[dict[str, str]]:
        """What is read inside, for work that several questions share. See `depend_on`."""
        outer, self._reads = self._reads, {}
        try:
            yield self._reads
        finally:
            outer |= self._reads
            self._reads = outer

    def depend_on(self, reads: dict[str, str]) -> None:
        self._reads |= reads

    def cached(
        self, function: Callable[["Facts", *Arguments], Answer], *args: *Arguments
    ) -> Answer:
        """`function(self, *args)`, remembered across runs until something that it read changes.

        The function is pure, is defined at module level, and reads the tree only through
        `Facts`. Its arguments and its annotated return type are ones that msgspec can store.
        """
        key = self._key((function, args))
        if not self._recall(key, function):
            try:
                self._known[key] = self._compute(key, (function, args))
            except _FailedQuestionError as failure:
                self._reads |= failure.reads
                raise failure.error from None
        reads, answer = self._known[key]
        self._reads |= reads
        return answer  # type: ignore[no-any-return]

    def cached_each(
        self, function: Callable[["Facts", Item], Answer], items: Sequence[Item]
    ) -> list[Answer]:
        """`cached` about each item, on all cores."""
        self.prepare([(function, (item,)) for item in items])
        return [self.cached(function, item) for item in items]

    def prepare(self, questions: Iterable[Question], label: str = "") -> None:
        """Work out on all cores what will be asked next. Put the slowest first.

        With a label, a terminal shows a progress bar.
        """
        keyed = {self._key(question): question for question in questions}
        missing = [(key, asked) for key, asked in keyed.items() if not self._recall(key, asked[0])]
        steps = parallel_map(self._attempt, missing)
        for learnt in tracker.get()(steps, len(missing), label) if label and missing else steps:
            self._known.update(learnt)

    def holds_in(self, other: "Facts") -> bool:
        """Whether all that has been read of this tree is the same in the other."""
        return all(other._observe(probe) == seen for probe, seen in self._reads.items())

    def _attempt(self, keyed: tuple[bytes, Question]) -> list[tuple[bytes, _Known]]:
        """Answer one question, and hand back the answers that it took too."""
        already = len(self._known)
        # `cached` meets an error again, where the caller can handle it.
        with suppress(_FailedQuestionError):
            if keyed[0] not in self._known:
                self._known[keyed[0]] = self._compute(*keyed)
        return list(islice(reversed(self._known.items()), len(self._known) - already))

    def _compute(self, key: bytes, question: Question) -> _Known:
        function, args = question
        outer, reads = self._reads, dict[str, str]()
        self._reads = reads
        try:
            answer = function(self, *args)
        except LockstepError as error:
            raise _FailedQuestionError(error, reads) from None
        finally:
            self._reads = outer
        if self.cache:
            try:
                self.cache.save(key, Record(reads, memoryview(msgspec.msgpack.encode(answer))))
            except (UnicodeEncodeError, OverflowError):
                return reads, answer  # Text that is not UTF-8, or a huge integer.
        return reads, answer

    def _recall(self, key: bytes, function: Callable[..., Any]) -> bool:
        if key not in self._known and self.cache:
            for record in self.cache.load(key):
                if all(self._observe(probe) == seen for probe, seen in record.reads.items()):
                    self._known[key] = record.reads, _decoder(function).decode(record.answer)
                    break
        return key in self._known

    def _key(self, question: Question) -> bytes:
        function, args = question
        name = f"{function.__module__}.{function.__qualname__}"
        return self._rules_digest + ascii((name, args)).encode()

    def _note(self, probe: str) -> str:
        self._reads[probe] = self._observe(probe)
        return self._reads[probe]

    def _observe(self, probe: str) -> str:
        if probe not in self._observed:
            kind, subject = probe[0], probe[1:]
            if kind == _CONTENT:
                seen = self.snapshot.digest(subject)
            elif kind == _ROUTE:
                route = self.snapshot.route(subject)
                seen = "\0".join((route.problem or "", route.real, *route.links))
            else:
                paths = self.snapshot.may_match(subject)
                seen = hashlib.sha256(os.fsencode("\0".join(paths))).hexdigest()
            self._observed[probe] = seen
        return self._observed[probe]

    def _glob(self, pattern: str) -> list[str]:
        if pattern not in self._globbed:
            excluded = self.rules.exclude
            found = self.snapshot.glob(pattern)
            self._globbed[pattern] = [p for p in found if not globs.matches_any(p, excluded)]
        return self._globbed[pattern]


class Change(NamedTuple):
    before: Facts
    after: Facts

    def touches(self, path: str) -> bool:
        return self.before.digest(path) != self.after.digest(path)

    def added(self) -> list[str]:
        """The files that are new, and not excluded."""
        new = set(self.after.snapshot.candidates()).difference(self.before.snapshot.candidates())
        kept = (path for path in new if not globs.matches_any(path, self.after.rules.exclude))
        return sorted(filter(self.after.snapshot.exists, kept))


class _FailedQuestionError(Exception):
    """A caller that handles the error still depends on what was read up to it."""

    def __init__(self, error: LockstepError, reads: dict[str, str]) -> None:
        self.error = error
        self.reads = reads


@cache
def _decoder(function: Callable[..., Any]) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(get_type_hints(function)["return"])
