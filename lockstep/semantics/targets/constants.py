"""The values of constants and the sizes of types, where the text alone gives them."""

import re
from collections.abc import Iterator
from copy import copy

from lockstep.semantics.targets.arithmetic import evaluate
from lockstep.semantics.targets.chunks import NAME
from lockstep.semantics.targets.declarations import (
    LONGEST_DECLARATION,
    NOISE,
    Declaration,
    Declarations,
    joined,
    unqualified,
)
from lockstep.semantics.targets.functions import FunctionIndex
from lockstep.semantics.targets.translation import Translation
from lockstep.source.languages import C
from lockstep.source.lexer import words

Bindings = dict[str, int]
"""A template's parameters: the values of some, and the sizes of those that are types."""

_MAX_DEPTH = 24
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
_DECLARATOR = re.compile(
    r"(?P<type>.*?)\b(?P<name>\w++)\s*+(?P<extents>(?:\[[^][]*+\]\s*+)*+)$", re.S
)
_SIZEOF = re.compile(r"\bsizeof\s*+\(([^()]*+)\)")
_CAST = re.compile(
    r"\(\s*+(?:int|unsigned|unsigned int|size_t|u?int\d+_t)\s*+\)|\bstatic_cast<[\w ]+>"
    r"|\b(?:int|unsigned|size_t|u?int(?:32|64)_t)(?=\s*+\()"
)
_VALUE = re.compile(r"\s*+(?:=(?!=)|\{)([^;,}]{1,2000}+)")
_ALIAS = re.compile(r"\s*+=([^;]{1,400}+);")
_TYPEDEF_RECORD = re.compile(r"\s*+typedef\s++(struct|union)\b")
_PLAIN_NUMBER = re.compile(r"\s*+([1-9][0-9]{0,14})\s*+")
_MEMBERS = re.compile(r"\s*+\{")


class Constants:
    def __init__(self, translation: Translation, functions: FunctionIndex) -> None:
        self._translation, self._text, self._functions = (
            translation,
            translation.masked_text,
            functions,
        )
        self._declarations = Declarations(translation)
        self._given: Bindings = {}

    def under(self, given: Bindings) -> "Constants":
        """With a template's parameters bound."""
        bound = copy(self)
        bound._given = given
        return bound

    def value(self, expression: str, at: int, depth: int = 0) -> int | None:
        if number := _PLAIN_NUMBER.fullmatch(expression):
            return int(number[1])
        self._translation.spend(len(expression) + 50)
        plain = _SIZEOF.sub(lambda m: str(self.exact_size(m[1], at) or "sizeof()"), expression)
        tokens = words(joined(_CAST.sub(" ", plain)), C)
        return evaluate(tokens, lambda name: self._constant(name, at, depth + 1))

    def variables(self, declaration: str, at: int, depth: int = 0) -> Iterator[tuple[str, int]]:
        """The name of each variable whose size is known, and the least bytes that it takes."""
        self._translation.spend(len(declaration) + 50)
        base = None
        for part in joined(NOISE.sub(" ", declaration)).split(","):
            found = _DECLARATOR.match(part.strip()) if len(part) < LONGEST_DECLARATION else None
            if not found:
                return
            if "(" in found["type"]:  # The parameters of a function.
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
        for start, end, head, *_ in self._mentions(name, at, depth):
            given = _VALUE.match(self._text, end)
            if given and re.search(r"\b(?:const|constexpr|enum)\b", head):
                is_sure = not self._translation.undecided(start, given.end())
                return self.value(given[1], start, depth) if is_sure else None
            if NAME.fullmatch((head.split() or [""])[-1]) and "return" not in head:
                return None  # A variable of that name hides any constant.
        return None

    def without_aliases(self, written: str, at: int) -> str:
        """A type, with what its `typedef` or `using` stands for in place of that name."""
        for depth in range(_MAX_DEPTH):
            names = NAME.findall(joined(NOISE.sub(" ", written)))
            if len(names) != 1 or _built_in_size(names) or self._is_parameter(names[0], at):
                break
            found = next(iter(self._mentions(names[0], at, depth)), None)
            if not found or not (meant := self._aliased(found)) or "[" in meant or "(" in meant:
                break
            before, _, after = joined(written).partition(names[0])
            written, at = f"{before} {meant} {after}", found.start
        return written

    def exact_size(self, written: str, at: int) -> int | None:
        """Of a built-in type, a pointer or a template's parameter."""
        written = self.without_aliases(written, at)
        names = NAME.findall(joined(NOISE.sub(" ", written)))
        if "[" in written or "*" in written:
            return None if "[" in written else 8
        if len(names) == 1 and self._is_parameter(names[0], at):
            return self._given.get(names[0])
        return _built_in_size(names) or None

    def _is_parameter(self, name: str, at: int) -> bool:
        function = self._functions.around(at)
        is_named = function is not None and name in function.templates
        return is_named and not _built_in_size([name])

    def _size(self, written: str, at: int, depth: int) -> int:
        """At least this many bytes: padding is left out. Zero is unknown."""
        names = NAME.findall(written)
        if (size := _built_in_size(names)) or len(names) != 1:
            return size
        if self._is_parameter(names[0], at):
            return self._given.get(names[0], 0)
        for found in self._mentions(names[0], at, depth):
            if self._translation.undecided(found.start, found.end):
                return 0
            if meant := self._aliased(found):
                kind, bracket, extents = meant.partition("[")
                return self._total(f"{kind} it{bracket}{extents}", found.start, depth)
            if record := self._record(found):
                return self._record_size(*record, depth)
        return 0

    def _aliased(self, found: Declaration) -> str | None:
        keyword, *kind = found.head.split() or [""]
        if self._translation.undecided(found.start, found.end):
            return None
        if keyword == "typedef":
            return (
                " ".join(kind)
                + self._text[found.end : found.end + LONGEST_DECLARATION].partition(";")[0]
            )
        alias = _ALIAS.match(self._text, found.end) if keyword == "using" else None
        return alias[1] if alias else None

    def _record(self, found: Declaration) -> tuple[str, int] | None:
        """Its keyword and its opening brace."""
        keyword = (found.head.split() or [""])[0]
        if keyword in ("struct", "union") and (brace := _MEMBERS.match(self._text, found.end)):
            return keyword, brace.end() - 1
        closer = found.start - len(found.head) - 1
        if keyword or self._text[closer] != "}":
            return None
        opener = self._translation.block_around(closer)[0]
        typedef = _TYPEDEF_RECORD.match(self._declarations.head(opener))
        return (typedef[1], opener) if typedef else None

    def _record_size(self, keyword: str, opener: int, depth: int) -> int:
        closer = self._translation.closer(opener)
        if self._translation.undecided(opener, closer):
            return 0
        self._translation.spend((closer - opener) // 8)
        members, position = list[str](), opener + 1
        while (inner := self._text.find("{", position, closer)) >= 0:
            members += self._text[position:inner].split(";")
            position = self._translation.closer(inner) + 1
        members += self._text[position:closer].split(";")
        fields = [m for m in members if not re.search(r"\b(?:static|using|typedef|enum)\b", m)]
        if keyword == "struct":
            return sum(self._total(field, closer, depth) for field in fields)
        sizes = (size for f in fields for _, size in self.variables(f, closer, depth + 1))
        return max(sizes, default=0)

    def _total(self, declaration: str, at: int, depth: int) -> int:
        return sum(size for _, size in self.variables(declaration, at, depth + 1))

    def _mentions(self, name: str, at: int, depth: int) -> list[Declaration]:
        return self._declarations.visible(name, at) if depth <= _MAX_DEPTH else []


def _built_in_size(names: list[str]) -> int:
    names = list(map(unqualified, names))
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
