"""The type of an argument, where a cast or a declaration in the same function spells it out."""

import re

from lockstep.semantics.targets.constants import Constants
from lockstep.semantics.targets.functions import CompiledFunction
from lockstep.semantics.targets.hardware.overloads import UNKNOWN_TYPE, is_telling, plain_type
from lockstep.semantics.targets.translation import Translation

_LONGEST = 400
_DEEPEST = 12
"""Of parentheses and of `auto` variables that are set from one another."""
_TYPE = r"(?:\w++\s*+(?:::\s*+)?){1,6}(?:[*&]\s*+(?:(?:const|__restrict__|__restrict)\b\s*+)*+)*+"
_GROUP = r"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
_INDEX = r"\[(?:[^][]|\[[^][]*+\])*+\]"
_OPERAND = re.compile(
    rf"(?P<signs>[&*\s]*+)(?:\w+_cast\s*+<\s*+(?P<cast>{_TYPE})>\s*+{_GROUP}"
    rf"|\(\s*+(?P<plain_cast>{_TYPE})\)(?=\s*+[\w(&])(?:[\w\s&.]|->|{_GROUP}|{_INDEX})++"
    rf"|(?P<maker>\w++)\s*+{_GROUP}|(?P<inner>{_GROUP})|(?P<name>[A-Za-z_]\w*+))"
    rf"(?P<indexes>(?:\s*+{_INDEX})*+)\s*+(?P<offset>\+[^?<>=]*+)?"
)
_DECLARED = re.compile(r"(?:^|[;{}(,])\s*+(?P<type>[A-Za-z_][\w\s:*&]*[\s*&])$")
_LATER_DECLARATOR = re.compile(
    r"(?:^|[;{}])\s*+(?P<type>[A-Za-z_][\w\s:]*\s)"
    rf"(?:\w++\s*+(?:=(?:[^,;(){{}}]|{_GROUP})*+)?,\s*+)++$"
)
_EXTENTS = re.compile(rf"\s*+((?:{_INDEX}\s*+)*+)[=;,){{(:]")
_INITIALIZER = re.compile(rf"\s*+=([^;]{{1,{_LONGEST}}}+);")
_NOT_TYPES = re.compile(r"\b(?:return|else|case|goto|new|delete|do|sizeof)\b")
_STORAGE = re.compile(r"\b(?:__shared__|static|extern|constexpr|register)\b")
# CUDA's conversions are named after what they give.
_MADE = {
    re.compile(
        r"__(?:\w+2bfloat162|floats2bfloat162)(?:_r[nzud])?|make_bfloat162"
    ): "__nv_bfloat162",
    re.compile(r"__\w+(?:2|_as_)bfloat16(?:_r[nzud])?"): "__nv_bfloat16",
    re.compile(r"make_float2"): "float2",
    re.compile(r"make_float4"): "float4",
}


class ArgumentTypes:
    def __init__(self, translation: Translation, constants: Constants) -> None:
        self._translation, self._text = translation, translation.masked_text
        self._constants = constants

    def of(self, argument: str, at: int, function: CompiledFunction) -> str:
        """Unknown, too, where the type would not pick an overload."""
        found = self.written(argument.strip(), at, function) if len(argument) < _LONGEST else None
        return found if found and is_telling(found) else UNKNOWN_TYPE

    def written(
        self, expression: str, at: int, function: CompiledFunction, depth: int = 0
    ) -> str | None:
        """As declared, so it may be a template's parameter."""
        self._translation.spend(len(expression))
        if depth > _DEEPEST or not (found := _OPERAND.fullmatch(expression)):
            return None
        if found["inner"]:
            base = self.written(found["inner"][1:-1].strip(), at, function, depth + 1)
        elif found["name"]:
            base = self._declared(found["name"], at, function, depth)
        elif found["maker"]:
            base = next((t for maker, t in _MADE.items() if maker.fullmatch(found["maker"])), None)
        else:
            base = self._resolved(found["cast"] or found["plain_cast"], at)
        if base is None:
            return None
        signs, indexes = found["signs"], len(re.findall(_INDEX, found["indexes"]))
        stars = base.count("*") + signs.count("&") - signs.count("*") - indexes
        is_known = stars > 0 if found["offset"] else stars >= 0
        return base.rstrip("*") + "*" * stars if is_known else None

    def _declared(self, name: str, at: int, function: CompiledFunction, depth: int) -> str | None:
        """By the nearest declaration whose block is still open."""
        start = function.parameters[0] - 1
        self._translation.spend((at - start) // 200)
        mentions = re.compile(rf"{name}(?<![\w.]{name})\b").finditer(self._text, start, at)
        for found in reversed(list(mentions)):
            self._translation.spend(20)
            before = self._text[max(start, found.start() - _LONGEST // 2) : found.start()]
            declared = _DECLARED.search(before) or _LATER_DECLARATOR.search(before)
            extents = _EXTENTS.match(self._text, found.end())
            if not extents or _NOT_TYPES.search(declared["type"] if declared else ""):
                continue
            if self._translation.block_around(found.start())[1] < at:
                continue
            if not declared:
                if before.rstrip(" \n*&").endswith(">"):  # An instance of some template.
                    return None
            elif self._translation.undecided(found.start(), found.end()):
                return None
            elif plain_type(declared["type"]).rstrip("*") == "auto":
                given = _INITIALIZER.match(self._text, found.end())
                return (
                    self.written(given[1].strip(), found.start(), function, depth + 1)
                    if given
                    else None
                )
            else:
                base = self._resolved(_STORAGE.sub(" ", declared["type"]), at)
                return base and base + "*" * len(re.findall(_INDEX, extents[1]))
        return None

    def _resolved(self, written: str, at: int) -> str:
        stars = "*" * written.count("*")
        base = plain_type(written).rstrip("*")
        return plain_type(self._constants.without_aliases(base, at)) + stars
