"""Find the few host files that can matter, by their bytes alone."""

import re
import zlib
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cached_property
from typing import Generic, Literal, TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary

from msgspec import Struct

from lockstep.core.errors import LockstepError, UnreadableError, did_you_mean
from lockstep.core.facts import Facts
from lockstep.core.findings import Outcome, not_in_tree, short_hash
from lockstep.core.groups import gathered
from lockstep.core.snapshot.base import Snapshot
from lockstep.core.text import encode
from lockstep.source.languages import PYTHON, RUST, C, Language, base_language, is_evaluated

Answer = TypeVar("Answer")
Arguments = TypeVarTuple("Arguments")
Index = dict[str, list[str]]
Definition = Literal["function", "constant", "enum", "macro", "store"]
"""Python's classes count as enums. A `store` assigns a constant to some field."""

EVERYWHERE = ("**",)
_SHARDS = 16
_SEARCHES_BEFORE_INDEX = 6
_C_ARGUMENTS = rb"\((?:[^;{}()]++|\((?:[^;{}()]++|\([^;{}()]*+\))*+\)|\{\})*+\)"
_DEFINITIONS: dict[Language, tuple[tuple[Definition, bytes], ...]] = {
    # One keyword to a pattern: a literal start makes the scan several times faster.
    RUST: (
        ("function", rb"fn\s+(\w+)"),
        ("constant", rb"const\s+(\w+)"),
        ("constant", rb"static\s+(?:mut\s+)?(\w+)"),
        ("enum", rb"enum\s+(\w+)"),
        ("macro", rb"macro_rules!\s*(\w+)"),
    ),
    PYTHON: (("function", rb"def\s+(\w+)"), ("enum", rb"class\s+(\w+)")),
    C: (
        ("function", rb"\b(\w++)\s*+(?=%b[^;{}()]*+\{)" % _C_ARGUMENTS),
        ("function", rb"\n[-+] ?\([^()]*\)\s*(\w+)"),
        ("constant", rb"\b([A-Za-z_]\w*+)\s*+(?:\[\w*\]\s*+)?(?:=(?!=)|\{)"),
        ("enum", rb"enum\b[^;{()]*+\{([^;]*)"),
        ("macro", rb"define[ \t]++(\w+)"),
        ("store", rb"[.>]\w++\s*+=\s*+(?:\w++::)*+([A-Z]\w++)\s*+;"),
    ),
}
_held: WeakKeyDictionary[Snapshot, dict[str, dict[str, bool]]] = WeakKeyDictionary()
_read: WeakKeyDictionary[Snapshot, dict[str, bytes]] = WeakKeyDictionary()


class MissingError(LockstepError):
    """The rules name a file or a function that is not there."""


class Lookups(Struct):
    """Searches of all the files, by what was sought, and the paths that they found."""

    mentions: Index = {}
    definitions: Index = {}


class Searched(Struct, Generic[Answer]):
    """An answer that holds for as long as the searches behind it find the same files."""

    answer: Answer
    lookups: Lookups


class Files:
    def __init__(self, facts: Facts, patterns: tuple[str, ...]) -> None:
        self.facts = facts
        self.patterns = patterns
        self.lookups = Lookups()
        self._found = Lookups()
        """Every search so far, whichever question it was for."""
        self.searches_often = False
        """Whether to build the index of definitions at once, as it will be needed anyway."""
        self._counted: set[int] = set()

    @cached_property
    def paths(self) -> list[str]:
        return [path for path in self.facts.glob(self.patterns) if is_evaluated(path)]

    def search(self, words: Iterable[str]) -> Index:
        """The files that hold each word."""
        return self._by_shard(_search, words)

    def cached(
        self, function: Callable[[Facts, str, *Arguments], Searched[Answer]], *args: *Arguments
    ) -> Answer:
        """As `Facts.cached`, for a function that uses `mentioning` or `defining`.

        Those read every file, so an edit anywhere would void the answer. Instead it comes with
        its searches, which are made again here. If they differ, so does the next question's key.
        """
        key = ""
        while True:
            searched = self.facts.cached(function, key, *args)
            then = searched.lookups
            by_index = self.searches_often or len(then.definitions) > _SEARCHES_BEFORE_INDEX
            now = Lookups(
                self.search(then.mentions), self._definitions(then.definitions, by_index=by_index)
            )
            if now == then:
                return searched.answer
            key = short_hash(key, ascii(now))

    def start_question(self) -> None:
        """From here on, note reads and searches for another question."""
        self.lookups, self._counted = Lookups(), set()

    def remember(self, function: Callable[[*Arguments], Answer]) -> Callable[[*Arguments], Answer]:
        """As `functools.cache`, but each question that uses an answer depends on what it read."""
        known: dict[tuple[*Arguments], tuple[Answer, dict[str, str], Lookups]] = {}

        def recall(*args: *Arguments) -> Answer:
            if (entry := known.get(args)) is None:
                outer = self.lookups, self._counted
                self.start_question()
                try:
                    with self.facts.recording() as reads:
                        entry = known[args] = function(*args), reads, self.lookups
                finally:
                    self.lookups, self._counted = outer
            if id(entry) not in self._counted:
                self._counted.add(id(entry))
                self.facts.depend_on(entry[1])
                self.lookups.mentions |= entry[2].mentions
                self.lookups.definitions |= entry[2].definitions
            return entry[0]

        return recall

    def mentioning(self, word: str) -> list[str]:
        """For use under `cached`."""
        if word not in self._found.mentions:
            self._found.mentions[word] = _holding(self.facts, self._unwatched._contents, word)
        self.lookups.mentions[word] = self._found.mentions[word]
        return self.lookups.mentions[word]

    def defining(self, name: str, language: Language, kind: Definition) -> list[str]:
        """The files that may define a name. For use under `cached`."""
        known, key = self._found.definitions, f"{kind} {name}"
        if key not in known:
            is_few = not self.searches_often and len(known) < _SEARCHES_BEFORE_INDEX
            known |= self._unwatched._definitions([key], by_index=not is_few)
        self.lookups.definitions[key] = known[key]
        return [path for path in known[key] if base_language(path) is language]

    @cached_property
    def _unwatched(self) -> "Files":
        """The same files, read without the question at hand depending on them."""
        files = Files(self.facts.of(self.facts.snapshot), self.patterns)
        files.paths = self.paths
        return files

    @cached_property
    def _shards(self) -> list[tuple[str, ...]]:
        """After an edit, only one shard is read again."""
        shards: list[list[str]] = [[] for _ in range(_SHARDS if len(self.paths) > 100 else 1)]
        for path in self.paths:
            shards[zlib.crc32(path.encode(errors="replace")) % len(shards)].append(path)
        return [tuple(shard) for shard in shards]

    @cached_property
    def _contents(self) -> list[tuple[str, bytes]]:
        return [(path, _content(self.facts, path)) for path in self.paths]

    @cached_property
    def _indexes(self) -> list[Index]:
        return [self.facts.cached(_index, shard) for shard in self._shards]

    def _definitions(self, names: Collection[str], *, by_index: bool) -> Index:
        if by_index and names:
            return _joined(self._indexes, names)
        return self._by_shard(_search_definitions, names)

    def _by_shard(
        self,
        function: Callable[[Facts, tuple[str, ...], tuple[str, ...]], Index],
        words: Iterable[str],
    ) -> Index:
        wanted = tuple(sorted(set(words)))
        found = [self.facts.cached(function, shard, wanted) for shard in self._shards if wanted]
        return _joined(found, wanted)


def _joined(indexes: list[Index], words: Iterable[str]) -> Index:
    return {word: sorted(p for index in indexes for p in index.get(word, ())) for word in words}


def host_files(facts: Facts) -> Files:
    files = Files(facts, facts.rules.host.sources or EVERYWHERE)
    config = facts.config
    for pattern in facts.rules.host.sources:
        is_packs = config.pack_of("host.sources")
        if not (files.paths if is_packs else any(map(is_evaluated, facts.glob(pattern)))):
            raise LockstepError(f"{config.where('host.sources')}: {no_such_file(facts, pattern)}")
    return files


def unmatched(facts: Facts, rule: str, key: str, error: LockstepError) -> Outcome:
    """A table of the user's has to match. One of a pack may be for another release."""
    if not isinstance(error, MissingError):
        return Outcome(problems=(str(error),))
    pack = facts.config.pack_of(key)
    if pack is None:
        return Outcome(problems=(f"{facts.config.where(key)}: {error}",))
    return Outcome((not_in_tree(rule, f"{key} of the pack {pack}", key, str(error)),))


def no_such_file(facts: Facts, pattern: str) -> str:
    known = Files(facts, EVERYWHERE).paths[:5000]
    return f"`{pattern}` matches no Rust, Python, C or C++ file{did_you_mean(pattern, known)}"


def _search(facts: Facts, paths: tuple[str, ...], words: tuple[str, ...]) -> Index:
    contents = [(path, _content(facts, path)) for path in paths]
    return {word: _holding(facts, contents, word) for word in words}


def _search_definitions(facts: Facts, paths: tuple[str, ...], names: tuple[str, ...]) -> Index:
    """The entries of `_index` for a few names, at a fraction of its cost."""
    holding = _search(facts, paths, tuple(name.partition(" ")[2] for name in names)).values()
    index = _index(facts, tuple(path for path in paths if any(path in held for held in holding)))
    return {name: index.get(name, []) for name in names}


def _holding(facts: Facts, contents: list[tuple[str, bytes]], word: str) -> list[str]:
    needle, known = word.encode(), _held.setdefault(facts.snapshot, {}).setdefault(word, {})
    whole = re.compile(rb"%b(?!\w)" % re.escape(needle))
    for path, data in contents:
        if path not in known:
            known[path] = needle in data and bool(whole.search(data))
    return [path for path, _ in contents if known[path]]


def _index(facts: Facts, paths: tuple[str, ...]) -> Index:
    def keys(path: str) -> set[str]:
        return {
            f"{kind} {name.decode()}"
            for kind, pattern in _DEFINITIONS.get(base_language(path), ())
            for name in re.findall(rb"\w+", b" ".join(re.findall(pattern, _content(facts, path))))
        }

    return gathered((key, path) for path in paths for key in sorted(keys(path)))


def _content(facts: Facts, path: str) -> bytes:
    """A link that leads nowhere holds no code; any other file that cannot be read is an error."""
    known = _read.setdefault(facts.snapshot, {})
    facts.digest(path)
    if path not in known:
        known[path] = data = facts.read(path) if facts.snapshot.exists(path) else b""
        if b"\0" in data[:512]:
            with suppress(UnreadableError):
                known[path] = encode(facts.text(path))
    return known[path]
