"""The instructions in inline assembly."""

import re

_STRING = re.compile(r'R"([^\s()\\"]{0,16})\((.*?)\)\1"|"((?:[^"\\]++|\\.)*+)"|(:)', re.S)
_COMMENT = re.compile(r"//[^\n]*+|/\*.*?(?:\*/|\Z)", re.S)
_ESCAPES = re.compile(r"\\[nrt]")
# Before the mnemonic there may be braces, a label and a predicate.
_MNEMONIC = re.compile(
    r"(?:^|[;\n])(?:[ \t{}]++|[\w$%=]++:(?!:)|@!?[\w%]++)*+([a-z][\w.:]*+)(?![ \t]*[|=])"
)
_CONSTRAINT = re.compile(r'"[=+&]*(\w)"\s*\(')


def template_of(arguments: str) -> str:
    """The text of an `asm`, from what stands between its parentheses."""
    parts = []
    for found in _STRING.finditer(arguments):
        if found[4]:
            break
        parts.append(found[2] or _ESCAPES.sub(_unescape, found[3] or ""))
    return "".join(parts)


def mnemonics(template: str) -> list[str]:
    return list(dict.fromkeys(_MNEMONIC.findall(_COMMENT.sub(" ", template))))


def constraints(arguments: str) -> list[str]:
    return sorted(set(_CONSTRAINT.findall(arguments)))


def _unescape(escape: re.Match[str]) -> str:
    return " " if escape[0] == r"\t" else "\n"
