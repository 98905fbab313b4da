"""The directives of the C preprocessor, and how its conditionals nest."""

import re
from typing import NamedTuple

DIRECTIVE = re.compile(r"^[ \t\f]*+(#[ \t]*+(\w*+)((?:[^\n\\]++|\\[ \t]*+\n|\\)*+))", re.M)
"""Its groups are the text from `#` on, the word after `#`, and the rest."""
OPENS = frozenset({"if", "ifdef", "ifndef"})
CONTINUES = frozenset({"elif", "elifdef", "elifndef", "else"})

_CONTINUATION = re.compile(r"\\[ \t]*+\n")
_HEADER = re.compile(r'"([^"\n]+)"|<([^>\n]+)>')


class Directive(NamedTuple):
    word: str
    rest: str
    """On one line, without comments."""
    start: int
    rest_start: int
    end: int


class Header(NamedTuple):
    name: str
    is_quoted: bool


def directives_in(code: str, masked_text: str) -> list[Directive]:
    return [
        Directive(
            found[2],
            _CONTINUATION.sub("", code[slice(*found.span(3))]).strip(),
            found.start(1),
            *found.span(3),
        )
        for found in DIRECTIVE.finditer(masked_text)
    ]


def header_named(written: str) -> Header | None:
    """From what follows `#include`."""
    found = _HEADER.match(written.lstrip())
    return Header(found[1] or found[2], bool(found[1])) if found else None


def first_branches(masked_text: str) -> str:
    """The text with its directives, and all but the first branch of each `#if`, blanked."""
    parts, position, in_first = list[str](), 0, list[bool]()
    for directive in DIRECTIVE.finditer(masked_text):
        between = masked_text[position : directive.start()]
        parts += (between if all(in_first) else " " * len(between), " " * len(directive[0]))
        position, word = directive.end(), directive[2]
        if word in OPENS and len(in_first) < 200:
            in_first.append(True)
        elif word in CONTINUES and in_first:
            in_first[-1] = False
        elif word == "endif" and in_first:
            in_first.pop()
    return "".join(parts) + masked_text[position:]
