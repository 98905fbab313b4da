"""Where a name is declared, and which declarations a use can see."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from lockstep.semantics.targets.translation import Translation

LONGEST_DECLARATION = 400
"""The length of the longest declaration that is read."""
NOISE = re.compile(
    r"\b(?:__align__|alignas|__attribute__)\s*+\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
    r"|\b(?:__shared__|__device__|static|volatile|const|struct|union)\b"
)

_IN = "__in__"
_QUALIFIED = re.compile(r"\b(?:(\w++)\s*+::\s*+)+(\w++)")
_SCOPE = re.compile(r"\b(?:namespace|struct|class)\s++([\w:]++)\s*+$")
_USING = re.compile(r"using\s++namespace\s++([\w:]++)")


class Declaration(NamedTuple):
    start: int
    end: int
    """Of the name."""
    head: str
    """The statement up to the name."""
    visible_until: int
    scope: str
    """The innermost namespace or class, if it has a name and is no template."""


def joined(text: str) -> str:
    """Each `scope::name` as one word, which `Declarations.visible` takes."""
    return _QUALIFIED.sub(rf"\2{_IN}\1", text) if "::" in text else text


def unqualified(word: str) -> str:
    return word.partition(_IN)[0]


class Declarations:
    def __init__(self, translation: Translation) -> None:
        self._translation, self._text = translation, translation.masked_text
        self._found: dict[str, list[Declaration]] = {}

    def visible(self, word: str, at: int) -> list[Declaration]:
        """What may declare `word` for use at `at`, nearest first."""
        name, _, scope = word.partition(_IN)
        if name not in self._found:
            self._found[name] = list(self._find(name))
        self._translation.spend(len(self._found[name]) // 2 + 10)
        earlier = [found for found in reversed(self._found[name]) if found.start < at]
        if scope:
            inside = [found for found in earlier if found.scope == scope]
            return [] if inside[1:] else inside
        is_needed = any(found.scope and found.visible_until < at for found in earlier)
        opened = self._open_scopes(at) if is_needed else set()
        seen = (found for found in earlier if at <= found.visible_until or found.scope in opened)
        return sorted(seen, key=lambda found: found.visible_until == len(self._text))

    def head(self, offset: int) -> str:
        """From the start of the statement."""
        before = self._text[max(0, offset - LONGEST_DECLARATION) : max(0, offset)]
        return before[max(map(before.rfind, ";{}")) + 1 :]

    def _find(self, name: str) -> Iterator[Declaration]:
        self._translation.spend(len(self._text) // 2000 + 100)
        block_around, written = self._translation.block_around, re.escape(name)
        for found in re.finditer(rf"{written}(?<!\w{written})\s*+[={{[;]", self._text):
            self._translation.spend(10)
            start = found.start()
            head, (opener, closer) = self.head(start), block_around(start)
            outer = self.head(opener).split()
            if "enum" in outer or outer in (["namespace"], ["extern", '"s"']):
                head, (opener, closer) = "enum" if "enum" in outer else head, block_around(opener)
            if "(" not in NOISE.sub(" ", head) and "template" not in head:
                yield Declaration(start, start + len(name), head, closer, self._scope_name(opener))

    def _scope_name(self, opener: int) -> str:
        head = self.head(opener)
        found = None if "template" in head else _SCOPE.search(head)
        return found[1].rpartition(":")[2] if found else ""

    def _open_scopes(self, at: int) -> set[str]:
        """A namespace can be opened again, or by `using namespace`."""
        self._translation.spend(len(self._used_namespaces))
        opened = {name for start, end, name in self._used_namespaces if start < at <= end}
        while (at := self._translation.block_around(at)[0]) > 0:
            self._translation.spend(10)
            opened.add(self._scope_name(at))
        return opened - {""}

    @cached_property
    def _used_namespaces(self) -> list[tuple[int, int, str]]:
        return [
            (used.start(), self._translation.block_around(used.start())[1], used[1].split(":")[-1])
            for used in _USING.finditer(self._text)
        ]
