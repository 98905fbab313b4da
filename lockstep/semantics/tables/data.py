"""TOML and JSON files as values, with the line of each key."""

import json
import re
import tomllib
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lockstep.core.config.load import parse_toml
from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.text import as_letters, refuse_merge_markers
from lockstep.source.lines import line_starts

KeyPath = tuple[str | int, ...]
MAX_DEPTH = 40

_TOKEN = re.compile(
    r'#[^\n]*|"""(?:[^"\\]|\\.|"(?!""))*+"{3,5}|\'\'\'.*?\'{3,5}|"(?:[^"\\]|\\.)*+"|\'[^\']*\''
    r"""|[\[\]{},=:\n]|[^\s\[\]{},=:#"']+""",
    re.S,
)


def read_data(facts: Facts, path: str) -> tuple[Any, dict[KeyPath, int]]:
    """The file's value, and the line at which each key or item starts."""
    text = as_letters(facts.text(path))
    is_toml = path.endswith(".toml")
    value = parse_toml(facts.read(path), path) if is_toml else _parse_json(text, path)
    starts, offsets = line_starts(text), _Scanner(text, path, is_toml).offsets()
    return value, {key: bisect_right(starts, at) for key, at in offsets.items()}


def _parse_json(text: str, path: str) -> Any:
    refuse_merge_markers(text, path)
    try:
        return json.loads(text)
    except ValueError as error:
        raise UnreadableError(f"{path} is not valid JSON: {error}") from None
    except RecursionError:
        raise UnreadableError(f"{path} is nested too deeply") from None


class _Scanner:
    """Walks text that is known to be valid, since neither parser gives positions."""

    def __init__(self, text: str, path: str, is_toml: bool) -> None:
        self._path, self._is_toml = path, is_toml
        self._tokens: Iterator[re.Match[str]] = (
            token for token in _TOKEN.finditer(text) if token[0][0] != "#"
        )
        self._found: dict[KeyPath, int] = {}
        self._lengths: Counter[KeyPath] = Counter()
        self._word, self._at = "\n", 0

    def offsets(self) -> dict[KeyPath, int]:
        table: KeyPath = ()
        self._skip("\n")
        if not self._is_toml:
            self._value(())
        while self._word:
            if self._word == "[":
                table = self._header()
            else:
                self._pair(table)
            self._skip("\n")
        return self._found

    def _advance(self) -> None:
        token = next(self._tokens, None)
        self._word, self._at = (token[0], token.start()) if token else ("", self._at)

    def _skip(self, *words: str) -> int:
        skipped = 0
        while self._word in words:
            self._advance()
            skipped += 1
        return skipped

    def _note(self, key: KeyPath) -> KeyPath:
        if len(key) > MAX_DEPTH:
            raise UnreadableError(f"{self._path} is nested more than {MAX_DEPTH} deep")
        if key not in self._found or not self._is_toml:  # Of JSON's repeated keys, the last holds.
            self._found[key] = self._at
        return key

    def _header(self) -> KeyPath:
        is_list = self._skip("[") == 2
        key: KeyPath = ()
        parts = list(self._key())
        for position, part in enumerate(parts, 1):
            key = self._note((*key, part))
            self._lengths[key] += is_list and position == len(parts)
            if self._lengths[key]:
                key = self._note((*key, self._lengths[key] - 1))
        self._skip("]")
        return key

    def _key(self) -> Iterator[str]:
        while self._word not in ("", "=", ":", "]"):
            if self._word[0] in "\"'":
                yield self._unquoted()
            elif self._word != "\n":
                yield from filter(None, self._word.split("."))
            self._advance()

    def _unquoted(self) -> str:
        if "\\" in self._word:
            with suppress(ValueError):
                if self._is_toml:
                    return str(tomllib.loads(f"k={self._word}")["k"])
                return str(json.loads(self._word))
        return self._word[1:-1]

    def _pair(self, key: KeyPath) -> None:
        for part in self._key():
            key = self._note((*key, part))
        self._advance()
        self._skip("\n")
        self._value(key)

    def _value(self, key: KeyPath) -> None:
        opener, position = self._word, 0
        if opener not in ("[", "{"):
            while self._word not in ("", ",", "]", "}", "\n"):
                self._advance()
            return
        self._advance()
        self._skip("\n")
        while self._word not in ("", "]", "}"):
            if opener == "[":
                self._value(self._note((*key, position)))
            else:
                self._pair(key)
            position += 1
            self._skip("\n", ",")
        self._advance()
