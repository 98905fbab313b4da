"""The instructions in inline assembly."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lockstep.semantics.targets.hardware import ptx
from lockstep.semantics.targets.hardware.measured import AMD, PTX

_STRING = re.compile(r'R"([^\s()\\"]{0,16})\((.*?)\)\1"|"((?:[^"\\]++|\\.)*+)"|(:)', re.S)
_COMMENT = re.compile(r"//[^\n]*+|/\*.*?(?:\*/|\Z)", re.S)
_ESCAPES = re.compile(r"\\[nrt]")
# Before the mnemonic there may be braces, a label and a predicate.
_MNEMONIC = re.compile(
    r"(?:^|[;\n])(?:[ \t{}]++|[\w$%=]++:(?!:)|@!?[\w%]++)*+([a-z][\w.:]*+)(?![ \t]*[|=])"
)
_LONGEST_OPERANDS = 400
"""Enough for every instruction whose operands matter."""
_GROUPED = re.compile(r"\[[^][]*+\]|\{[^{}]*+\}")
_SPECIAL_REGISTER = re.compile(r"%[a-z]\w++")
_AMD_WORD = re.compile(r"(?<![%\[\w])[a-zA-Z]\w++")
_CONSTRAINT = re.compile(r'"[=+&]*(\w)"\s*\(')


def template_of(arguments: str) -> str:
    """The text of an `asm`, from what stands between its parentheses."""
    parts = []
    for found in _STRING.finditer(arguments):
        if found[4]:
            break
        parts.append(found[2] or _ESCAPES.sub(_unescape, found[3] or ""))
    return "".join(parts)


@lru_cache(maxsize=4096)
def forms_in(template: str) -> tuple[str, ...]:
    """Each mnemonic, and whatever else in its operands only some chips have."""
    text = _COMMENT.sub(" ", template)
    found = list(_MNEMONIC.finditer(text))
    return tuple(dict.fromkeys(form for mnemonic in found for form in _forms(mnemonic, text)))


def _forms(found: re.Match[str], text: str) -> Iterator[str]:
    mnemonic = found[1]
    operands = text[found.end() : found.end() + _LONGEST_OPERANDS].partition(";")[0]
    if "." not in mnemonic:
        yield mnemonic
        modified = (f"{mnemonic} {word}" for word in _AMD_WORD.findall(operands.partition("\n")[0]))
        yield from filter(AMD.knows, modified)
        return
    listed = _GROUPED.sub("x", _GROUPED.sub("x", operands)).strip()
    counted = ptx.counted(mnemonic, listed.count(",") + bool(listed))
    yield counted if PTX.counts_operands(counted) else mnemonic
    yield from _SPECIAL_REGISTER.findall(operands)


def constraints(arguments: str) -> list[str]:
    return sorted(set(_CONSTRAINT.findall(arguments)))


def _unescape(escape: re.Match[str]) -> str:
    return " " if escape[0] == r"\t" else "\n"
