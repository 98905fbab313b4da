"""Find the few host files that can matter, by their bytes alone."""

import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from weakref import WeakKeyDictionary

from lockstep.errors import LockstepError, UnreadableError, did_you_mean
from lockstep.facts import Facts
from lockstep.findings import Finding, Outcome
from lockstep.syntax.lexer import Language, is_source, language_of

EVERYWHERE = ("**",)
_SHARDS = 16
_DEFINITIONS: dict[Language, str] = {
    "rust": r"(?:fn|const|static(?: mut)?|enum|macro_rules!)\s+(\w+)",
    "python": r"\n[ \t]*(?:(?:async )?def|class)\s+(\w+)",
}
_read: WeakKeyDictionary[Facts, dict[str, bytes]] = WeakKeyDictionary()


class MissingError(LockstepError):
    """The rules name a file or a function that is not there."""


class Files:
    """Answers are kept by shard, so that after an edit only one shard is read again."""

    def __init__(self, facts: Facts, patterns: tuple[str, ...]) -> None:
        self.facts = facts
        self.patterns = patterns
        self._mentions: dict[str, list[str]] = {}
        self._definitions: dict[Language, list[dict[str, list[str]]]] = {}

    @cached_property
    def paths(self) -> list[str]:
        return [path for path in self.facts.glob(self.patterns) if is_source(path)]

    def search(self, words: Iterable[str]) -> list[str]:
        """As `mentioning`, remembered across runs: for the words of the rules file."""
        wanted = tuple(sorted(set(words)))
        shards = (self.facts.ask(_search, shard, wanted) for shard in _shards(self.paths))
        return sorted(path for found in shards for path in found)

    def mentioning(self, word: str, language: Language | None = None) -> list[str]:
        if word not in self._mentions:
            self._mentions[word] = _search(self.facts, tuple(self.paths), (word,))
        return [path for path in self._mentions[word] if language in (None, language_of(path))]

    def defining(self, name: str, language: Language) -> list[str]:
        """Every file that may define a function, a constant, an enum or a macro of this name."""
        if language not in _DEFINITIONS:
            paths = self.mentioning(name, language)
            return [p for p in paths if _declares(_content(self.facts, p), name.encode())]
        if language not in self._definitions:
            paths = [path for path in self.paths if language_of(path) == language]
            self._definitions[language] = [self.facts.ask(_index, s) for s in _shards(paths)]
        return sorted(path for index in self._definitions[language] for path in index.get(name, ()))


def host_files(facts: Facts) -> Files:
    files = Files(facts, facts.rules.host.sources or EVERYWHERE)
    config = facts.config
    for pattern in facts.rules.host.sources:
        is_packs = config.pack_of("host.sources")
        if not (files.paths if is_packs else any(map(is_source, facts.glob(pattern)))):
            raise LockstepError(f"{config.where('host.sources')}: {no_such_file(facts, pattern)}")
    return files


def unmatched(facts: Facts, rule: str, key: str, error: MissingError) -> Outcome:
    """A table of the user's has to match. One of a pack may be for another release."""
    pack = facts.config.pack_of(key)
    if pack is None:
        return Outcome(problems=(f"{facts.config.where(key)}: {error}",))
    note = Finding(
        rule=rule,
        severity="note",
        message=f"{key} of the pack {pack} is not in this tree",
        sites=(),
        subject=key,
        details=(str(error),),
        next_step="nothing, unless its files have moved: a pack spans several releases",
    )
    return Outcome((note,))


def no_such_file(facts: Facts, pattern: str) -> str:
    known = Files(facts, EVERYWHERE).paths[:5000]
    return f"`{pattern}` matches no Rust, Python, C or C++ file{did_you_mean(pattern, known)}"


def _shards(paths: list[str]) -> list[tuple[str, ...]]:
    count = _SHARDS if len(paths) > 100 else 1
    shards: list[list[str]] = [[] for _ in range(count)]
    for path in paths:
        shards[zlib.crc32(path.encode(errors="replace")) % count].append(path)
    return [tuple(shard) for shard in shards]


def _search(facts: Facts, paths: tuple[str, ...], words: tuple[str, ...]) -> list[str]:
    needles = [word.encode() for word in words]
    whole = re.compile(b"|".join(rb"%b(?!\w)" % re.escape(needle) for needle in needles))
    contents = ((path, _content(facts, path)) for path in paths)
    return [p for p, data in contents if any(n in data for n in needles) and whole.search(data)]


def _index(facts: Facts, paths: tuple[str, ...]) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for path in paths:
        pattern = _DEFINITIONS[language_of(path)].encode()
        for name in dict.fromkeys(re.findall(pattern, b"\n" + _content(facts, path))):
            index.setdefault(name.decode(), []).append(path)
    return index


def _declares(data: bytes, name: bytes) -> bool:
    """Whether, in C, the name is ever followed by what follows a definition."""
    body = rb"\s*+(?:\([^;{}]*+\{|(?:\[\w*\]\s*+)?(?:=(?!=)|\{))"
    listed = rb"(?:define[ \t]++%b\b|\benum\b[^;]*\b%b\b)" % (name, name)
    return bool(re.search(name + body, data) or re.search(listed, data))


def _content(facts: Facts, path: str) -> bytes:
    """A link that leads nowhere holds no code; any other file that cannot be read is an error."""
    known = _read.setdefault(facts, {})
    facts.digest(path)
    if path not in known:
        known[path] = data = facts.read(path) if facts.snapshot.exists(path) else b""
        if b"\0" in data[:512]:
            with suppress(UnreadableError):
                known[path] = facts.text(path).encode()
    return known[path]
