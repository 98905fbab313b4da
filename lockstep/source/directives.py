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
