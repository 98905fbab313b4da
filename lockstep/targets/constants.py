"""The values of constants and the sizes of types, where the text alone gives them."""

import re
from collections.abc import Iterator
from copy import copy

from lockstep.syntax.lexer import words
from lockstep.targets.arithmetic import evaluate
from lockstep.targets.directives import NAME
from lockstep.targets.functions import Functions
from lockstep.targets.translation import Translation

Bindings = dict[str, int]
"""A template's parameters: the values of some, and the sizes of those that are types."""

_MAX_DEPTH = 24
_REACH = 400
_SCALARS = {"char": 1, "short": 2, "int": 4, "long": 8, "longlong": 8, "float": 4, "double": 8}
_SIZES = {
    **_SCALARS,
    **dict.fromkeys(("bool", "byte"), 1),
    **dict.fromkeys(("half", "_Float16", "__bf16", "ushort", "half_t", "bfloat16_t"), 2),
    **dict.fromkeys(("unsigned", "signed", "uint"), 4),
    **dict.fromkeys(("size_t", "ptrdiff_t", "intptr_t", "uintptr_t"), 8),
}
_SIZED = re.compile(
    r"u?int(?P<bits>8|16|32|64)_t"
    rf"|u?(?P<lane>{'|'.join(_SCALARS)})(?P<lanes>[1-4])"
    r"|_*(?:nv_|hip_)?(?:(?P<half>half|bfloat16)(?P<pair>2)?|fp8(?:x(?P<bytes>[24]))?_\w+)"
)
_NOISE = re.compile(
    r"\b(?:__align__|alignas|__attribute__)\s*+\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
    r"|\b(?:__shared__|__device__|static|volatile|const|struct|union)\b|\b\w++\s*+::"
)
_DECLARATOR = re.compile(
    r"(?P<type>.*?)\b(?P<name>\w++)\s*+(?P<extents>(?:\[[^][]*+\]\s*+)*+)$", re.S
)
_SIZEOF = re.compile(r"\bsizeof\s*+\(([^()]*+)\)")
_CAST = re.compile(
    r"\(\s*+(?:int|unsigned|unsigned int|size_t|u?int\d+_t)\s*+\)|\bstatic_cast<[\w ]+>"
)
_VALUE = re.compile(r"\s*+=(?!=)([^;,}]{1,2000}+)")
_ALIAS = re.compile(r"\s*+=([^;]{1,400}+);")
_MEMBERS = re.compile(r"\s*+\{")


class Constants:
    def __init__(self, translation: Translation, functions: Functions) -> None:
        self._translation, self._text, self._functions = (
            translation,
            translation.skeleton,
            functions,
        )
        self._declared: dict[str, list[tuple[int, str, int]]] = {}
        self._given: Bindings = {}

    def under(self, given: Bindings) -> "Constants":
        """With a template's parameters bound."""
        bound = copy(self)
        bound._given = given
        return bound

    def value(self, expression: str, at: int, depth: int = 0) -> int | None:
        if expression.strip().isdecimal() and len(expression) < 16 and expression.strip()[0] != "0":
            return int(expression) if expression.isascii() else None
        self._translation.spend(len(expression) + 50)
        plain = _SIZEOF.sub(lambda m: str(self.exact_size(m[1], at) or "sizeof()"), expression)
        tokens = words(_CAST.sub(" ", plain), "c")
        return evaluate(tokens, lambda name: self._constant(name, at, depth + 1))

    def variables(self, declaration: str, at: int, depth: int = 0) -> Iterator[tuple[str, int]]:
        """The name of each variable whose size is known, and the least bytes that it takes."""
        self._translation.spend(len(declaration) + 50)
        base = None
        for part in _NOISE.sub(" ", declaration).split(","):
            found = _DECLARATOR.match(part.strip()) if len(part) < _REACH else None
            if not found:
                return
            base = found["type"].replace("*", " ") if base is None else base
            size = 8 if "*" in found["type"] else self._size(base, at, depth)
            for extent in re.findall(r"\[([^]]*)\]", found["extents"]):
                size *= max(self.value(extent, at, depth) or 0, 0)
            if size:
                yield found["name"], min(size, 2**62)

    def _constant(self, name: str, at: int, depth: int) -> int | None:
        if self._is_parameter(name, at):
            return self._given.get(name)
        for start, end, head in self._mentions(name, at, depth):
            given = _VALUE.match(self._text, end)
            if given and re.search(r"\b(?:const|constexpr|enum)\b", head):
                is_sure = not self._translation.doubt(start, given.end())
                return self.value(given[1], start, depth) if is_sure else None
            if NAME.fullmatch((head.split() or [""])[-1]) and "return" not in head:
                return None  # A variable of that name hides any constant.
        return None

    def exact_size(self, written: str, at: int) -> int | None:
        """Of a built-in type, a pointer or a template's parameter."""
        names = NAME.findall(_NOISE.sub(" ", written))
        if "[" in written or "*" in written:
            return None if "[" in written else 8
        if len(names) == 1 and self._is_parameter(names[0], at):
            return self._given.get(names[0])
        return _built_in_size(names) or None

    def _is_parameter(self, name: str, at: int) -> bool:
        function = self._functions.around(at)
        is_named = function is not None and name in NAME.findall(function.templates)
        return is_named and not _built_in_size([name])

    def _size(self, written: str, at: int, depth: int) -> int:
        """At least this many bytes: padding is left out. Zero is unknown."""
        names = NAME.findall(written)
        if (size := _built_in_size(names)) or len(names) != 1:
            return size
        if self._is_parameter(names[0], at):
            return self._given.get(names[0], 0)
        for start, end, head in self._mentions(names[0], at, depth):
            keyword = (head.split() or [""])[0]
            if self._translation.doubt(start, end):
                return 0
            if keyword == "typedef":
                rest = self._text[end : end + _REACH].partition(";")[0]
                return self._total(f"{head.partition(keyword)[2]} it {rest}", start, depth)
            if keyword == "using" and (alias := _ALIAS.match(self._text, end)):
                return self._total(f"{alias[1]} it", start, depth)
            if keyword in ("struct", "union") and (brace := _MEMBERS.match(self._text, end)):
                return self._record_size(keyword, brace.end() - 1, depth)
        return 0

    def _record_size(self, keyword: str, opener: int, depth: int) -> int:
        closer = self._translation.closer(opener)
        members = self._text[opener + 1 : closer]
        if "{" in members or self._translation.doubt(opener, closer):
            return 0
        fields = [
            m for m in members.split(";") if not re.search(r"\b(?:static|using|typedef)\b", m)
        ]
        if keyword == "struct":
            return sum(self._total(field, closer, depth) for field in fields)
        sizes = (size for f in fields for _, size in self.variables(f, closer, depth + 1))
        return max(sizes, default=0)

    def _total(self, declaration: str, at: int, depth: int) -> int:
        return sum(size for _, size in self.variables(declaration, at, depth + 1))

    def _mentions(self, name: str, at: int, depth: int) -> Iterator[tuple[int, int, str]]:
        """Where `name` may be declared for use at `at`, nearest first, with the text before it."""
        if depth > _MAX_DEPTH:
            return
        if name not in self._declared:
            self._declared[name] = list(self._declarations(name))
        self._translation.spend(len(self._declared[name]) // 8)
        for start, head, visible_until in reversed(self._declared[name]):
            if start < at <= visible_until:
                yield start, start + len(name), head

    def _declarations(self, name: str) -> Iterator[tuple[int, str, int]]:
        self._translation.spend(len(self._text) // 2000 + 100)
        block_around, written = self._translation.block_around, re.escape(name)
        for found in re.finditer(rf"{written}(?<!\w{written})\s*+[={{[;]", self._text):
            self._translation.spend(10)
            head = self._head(found.start())
            opener, closer = block_around(found.start())
            outer = self._head(opener).split() if opener >= 0 else []
            if "enum" in outer or outer in (["namespace"], ["extern", '"s"']):
                head, closer = "enum" if "enum" in outer else head, block_around(opener)[1]
            if "(" not in _NOISE.sub(" ", head) and "template" not in head:
                yield found.start(), head, closer

    def _head(self, offset: int) -> str:
        """From the start of the statement."""
        before = self._text[max(0, offset - _REACH) : offset]
        return before[max(map(before.rfind, ";{}")) + 1 :]


def _built_in_size(names: list[str]) -> int:
    if len(names) > 1:
        names = [name for name in names if name not in ("unsigned", "signed", "int")] or ["int"]
    if len(set(names)) != 1:
        return 0
    found = _SIZED.fullmatch(names[0])
    if not found:
        return _SIZES.get(names[0], 0)
    if found["bits"]:
        return int(found["bits"]) // 8
    if found["lane"]:
        return _SCALARS[found["lane"]] * int(found["lanes"])
    return 2 * int(found["pair"] or 1) if found["half"] else int(found["bytes"] or 1)
