"""The functions of a translation."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache
from typing import NamedTuple

from lockstep.semantics.targets.chunks import NAME
from lockstep.semantics.targets.memo import Memo
from lockstep.semantics.targets.translation import Translation
from lockstep.source import lexer
from lockstep.source.brackets import closer, marks
from lockstep.source.heads import function_head
from lockstep.source.languages import C

_REVERSED_NAME = re.compile(r"\s*+(\w++)")
_SCOPE = re.compile(r"\b(namespace|struct|class|union)\b(?:\s++\w++\s*+\(.*?\))?\s*+([\w:]*+)")
_CLASS = re.compile(r"(?:struct|class)\s++(\w++)")
_TEMPLATE = re.compile(r"\btemplate\s*+<(?!\s*>)")
_ACCESS = re.compile(r"\A(?:\s*+(?:public|protected|private)\s*+:)++")
# A library's macro for `__global__` stays as it is where the library is not in the tree.
_KERNEL = re.compile(r"_GLOBAL\b(?<=[A-Z]_GLOBAL)")
_LONGEST_NAME = 1000
_LONGEST_HEADER = 4000


class EnclosingScope(NamedTuple):
    name: str
    is_class: bool
    templates: frozenset[str]


class CompiledFunction(NamedTuple):
    name: str
    name_at: int
    parameters: tuple[int, int]
    """Between the parentheses."""
    body: tuple[int, int]
    specifiers: str
    """What stands before the name."""
    scopes: tuple[EnclosingScope, ...]
    templates: frozenset[str]
    """Every name in its `template <...>` head and its classes'. Empty if it is no template."""
    start: int
    """Of its specifiers."""

    @property
    def is_kernel(self) -> bool:
        return "__global__" in self.specifiers or bool(_KERNEL.search(self.specifiers))

    @property
    def owner(self) -> str | None:
        """Its class, or whatever qualifies its name."""
        if self.scopes and self.scopes[-1].is_class:
            return self.scopes[-1].name
        head = self.specifiers.rstrip()
        name = _name_before(head, 0, len(head) - 2) if head.endswith("::") else None
        return name[0] if name else None

    @property
    def scope_names(self) -> list[str]:
        return [*"::".join(scope.name for scope in self.scopes).split("::"), self.owner or ""]

    @property
    def is_local(self) -> bool:
        is_hidden = any(not scope.name for scope in self.scopes)
        return is_hidden or "static" in self.specifiers.split()


class FunctionIndex:
    def __init__(self, translation: Translation, earlier: "FunctionIndex | None" = None) -> None:
        """`earlier` is of the translation whose start this one has taken over."""
        self.translation = translation
        self.all: list[CompiledFunction] = []
        self._open: list[tuple[EnclosingScope | None, ...]] = []
        """The blocks around each function."""
        if earlier:
            same = bisect_left(earlier.all, translation.taken_over, key=lambda f: f.body[1])
            self.all, self._open = earlier.all[:same], earlier._open[:same]
        end = self.all[-1].body[1] if self.all else 0
        _scan(translation, self.all, self._open)
        self.memo: Memo = Memo()
        if earlier and end:
            self.memo = earlier.memo.before(end, self._defined(end) | earlier._defined(end))
        self._starts = [function.body[0] for function in self.all]

    def _defined(self, start: int) -> set[str]:
        """The functions and classes from there on."""
        later = self.all[bisect_right(self.all, start, key=lambda f: f.body[0]) :]
        return {*(f.name for f in later), *_CLASS.findall(self.translation.masked_text, start)}

    @cached_property
    def named(self) -> dict[str, list[CompiledFunction]]:
        named: dict[str, list[CompiledFunction]] = {}
        for function in self.all:
            named.setdefault(function.name, []).append(function)
        return named

    def around(self, offset: int) -> CompiledFunction | None:
        position = bisect_right(self._starts, offset) - 1
        found = self.all[position] if position >= 0 else None
        return found if found and offset < found.body[1] else None


class _Head(NamedTuple):
    """Its offsets count from the start of the head."""

    name: str
    name_at: int
    opener: int
    closer: int
    specifiers: str
    templates: frozenset[str]


def _scan(
    translation: Translation,
    found: list[CompiledFunction],
    around: list[tuple[EnclosingScope | None, ...]],
) -> None:
    """Goes on after the last of `found`."""
    text, depth = translation.masked_text, 0
    scopes = list(around[-1]) if around else []
    """None is `extern "C"`, or any other block that has no name to give."""
    named, inherited = _named(scopes)
    start = position = found[-1].body[1] + 1 if found else 0
    while (at := translation.next_brace(position)) >= 0:
        if not depth:
            start = position = max(text.rfind(";", position, at) + 1, position)
        depth = max(depth + text.count("(", position, at) - text.count(")", position, at), 0)
        position = at + 1
        if depth:
            continue
        if text[at] == "}":
            del scopes[-1:]
            named, inherited = _named(scopes)
        elif text[start:at].rstrip().endswith("="):  # A table of values.
            position = translation.closer(at) + 1
        elif head := _head(text[start:at]):
            name, name_at, opener, end, specifiers, templates = head
            body, parameters = (at, translation.closer(at)), (start + opener + 1, start + end)
            translation.spend(len(scopes) + len(inherited) * bool(templates))
            templates = templates | inherited if templates and inherited else templates or inherited
            found.append(
                CompiledFunction(
                    name, start + name_at, parameters, body, specifiers, named, templates, start
                )
            )
            around.append(tuple(scopes))
            position = body[1] + 1
        else:
            scopes.append(_scope(text[start:at]))
            named, inherited = _named(scopes)
            translation.spend(2 * (len(scopes) + len(inherited)))
        start = position


def _named(
    scopes: list[EnclosingScope | None],
) -> tuple[tuple[EnclosingScope, ...], frozenset[str]]:
    """Those that have a name, and the names in their template heads."""
    named = tuple(filter(None, scopes))
    return named, frozenset[str]().union(*(scope.templates for scope in named))


@lru_cache(maxsize=16384)
def _head(text: str) -> _Head | None:
    tokens = lexer.words(_ACCESS.sub("", text), C) if "(" in text else []
    if not (head := function_head(tokens, C.not_functions)) or tokens[head.opener] != "(":
        return None
    opener = len(text) - len(text.split("(", tokens[: head.opener + 1].count("("))[-1]) - 1
    if not (end := closer(text, opener)) or not (name := _name_before(text, 0, opener)):
        return None
    word, name_at = name
    specifiers = " ".join(text[:name_at].split())[-_LONGEST_HEADER:]
    return _Head(word, name_at, opener, end, specifiers, _templates(text[:name_at]))


def _templates(header: str) -> frozenset[str]:
    return frozenset(NAME.findall(header) if _TEMPLATE.search(header) else ())


def _name_before(text: str, start: int, opener: int) -> tuple[str, int] | None:
    backwards = text[max(start, opener - _LONGEST_NAME) : opener][::-1]
    skipped = 0
    if backwards.lstrip().startswith(">"):  # The arguments of a specialization.
        found = marks(backwards, brackets="<")
        skipped = next((mark.end() for mark, depth in found if not depth), 0)
    if name := _REVERSED_NAME.match(backwards, skipped):
        return name[1][::-1], opener - name.end()
    return ("operator", opener) if "operator"[::-1] in backwards[:16] else None


@lru_cache(maxsize=4096)
def _scope(header: str) -> EnclosingScope | None:
    # A template's own parameters may say `class` too.
    *_, found = (None, *_SCOPE.finditer(header[-1000:]))
    return EnclosingScope(found[2], found[1] != "namespace", _templates(header)) if found else None
