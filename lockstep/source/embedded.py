"""Kernel code inside strings, as a second document over the same text."""

import re
from collections.abc import Iterator
from copy import copy
from functools import lru_cache

from lockstep.source import lexer
from lockstep.source.languages import C, Language, language_of
from lockstep.source.languages.templates import JINJA_VALUE, template_of
from lockstep.source.lexer import Layers, Token
from lockstep.source.model import Document
from lockstep.source.pieces import Piece
from lockstep.source.reader import assemble, readable, recent_layers

IN_STRING = copy(template_of(C))
"""C++ with the tags of templates and the fields of `format`."""
IN_STRING.value_tag += r"|\{[^\s{};/#][^{};\n]*+\}"

# One line that ends in a semicolon may be a message or a snippet. Two are code.
_MIN_STEPS = 2
# PTX and CSS end their lines with semicolons too, but neither calls nor assigns.
_STEP = re.compile(r"(?:\) *+[;{]|[^=!<>]=[^=][^;\n]{0,400}+;|^ *+#include.*+)[ \\]*+$", re.M)
_CODE_LINE = re.compile(r"(?:[;{}(),>\]\\]|^ *+[#$].*+) *+$", re.M)
_ASSEMBLY = re.compile(r"\b(?:__)?asm(?:__)?\b[\w\s]*+\(\s*+\Z")
_ALONE = re.compile(r"(?:\A|[^\s(\[{,=+\\] *+\n)\s*+[rRuU]?\Z")
_OPENING = re.compile(r"""(?P<prefix>\w*)(?P<quote>\#*"(?:"")?|'(?:'')?)""")
_ESCAPE = re.compile(r"\\(?:[nrt]|x20|(.))")
_DOUBLED_BLOCK = re.compile(r"\{\{(?:[ \t]*+\n|[^{}]{0,400};)")
_FORMAT = re.compile(r"\{\{|\}\}|\{[^{}\n]*+\}")
_UNDOUBLED = {"{{": "{ ", "}}": " }"}


def parse_embedded(text: str, path: str) -> Document | None:
    """All but the code in strings is blank, so offsets and lines are those of the file."""
    language = language_of(path, text)
    if not language.code_in_string or not re.search(language.code_in_string, text):
        return None
    with readable(text, path):
        return _parse(text, language)


@lru_cache(maxsize=8)
def _parse(text: str, language: Language) -> Document | None:
    code, masked_text, comments, position = list[str](), list[str](), list[Token](), 0
    spans: list[tuple[int, int]] = []
    for start, inside in _string_contents(text, language):
        views = lexer.layers(inside, IN_STRING)
        if not _is_code(views.masked_text):
            continue
        before, position = _blank(text[position:start]), start + len(inside)
        code += (before, views.code)
        masked_text += (before, views.masked_text)
        comments += (Token(c.text, start + c.start, start + c.end) for c in views.comments)
        spans.append((start, position))
    if not spans:
        return None
    from lockstep.source import braced  # Its patterns take a while to compile.

    rest = _blank(text[position:])
    views = Layers("".join(code) + rest, "".join(masked_text) + rest, comments)
    # Each string is split alone: it may be a fragment that leaves blocks open.
    pieces: list[Piece] = []
    for start, end in spans:
        pieces += braced.split(views.masked_text, IN_STRING, start, end)[0]
    return assemble(text, IN_STRING, views, pieces, None)


def _string_contents(text: str, language: Language) -> Iterator[tuple[int, str]]:
    """Adjacent literals make one string. Its content keeps their offsets."""
    code, masked_text, _ = recent_layers(text, language)
    for run in re.finditer(r"""["']s*+["'](?:[\s\\]*+\w{0,3}["']s*+["'])*+""", masked_text):
        start, end = run.span()
        if not _may_be_code(code[start:end]) or _is_passed_over(masked_text, start, language):
            continue
        while start and masked_text[start - 1].isalnum():
            start -= 1
        parts, position = list[str](), start
        for literal in lexer.tokens(code, language, start, end):
            parts += (_blank(code[position : literal.start]), _unquoted(literal.text))
            position = literal.end
        content = "".join(parts)
        is_format = _DOUBLED_BLOCK.search(re.sub(JINJA_VALUE, "", content))
        yield start, _undoubled(content) if is_format else content


def _may_be_code(literals: str) -> bool:
    """Passed by all that `_is_code` accepts. The patterns for that take a while to compile."""
    ends = sum(map(literals.count, (";", "{", "#include")))
    return ";" in literals and "\n" in literals and ends >= _MIN_STEPS


def _is_passed_over(masked_text: str, start: int, language: Language) -> bool:
    """Inline assembly, and docstrings, whose code is only an example."""
    before = masked_text[max(start - 300, 0) : start]
    if language.is_indented:
        return bool(_ALONE.search(before))
    return bool(_ASSEMBLY.search(before))


def _unquoted(literal: str) -> str:
    """Of the same length: spaces stand for the quotes, and for what escaping added."""
    if not (opening := _OPENING.match(literal)):
        return _blank(literal)
    prefix, start, closer = opening["prefix"], opening.end(), len(opening["quote"])
    if raw := re.match(r'\w*R"([^\s()\\"]*)\(', literal):
        start, closer = raw.end(), len(raw[1]) + 2
    inside = literal[start : max(len(literal) - closer, start)]
    if "r" not in prefix.lower():
        inside = _ESCAPE.sub(lambda escape: (escape[1] or "").rjust(len(escape[0])), inside)
    if "f" in prefix.lower():
        inside = _undoubled(inside)
    return (" " * start + inside).ljust(len(literal))


def _undoubled(content: str) -> str:
    return _FORMAT.sub(lambda part: _UNDOUBLED.get(part[0], part[0]), content)


def _is_code(masked_text: str) -> bool:
    lines = sum(1 for line in masked_text.split("\n") if line.strip())
    is_prose = 2 * len(_CODE_LINE.findall(masked_text)) < lines
    return not is_prose and len(_STEP.findall(masked_text)) >= _MIN_STEPS


def _blank(text: str) -> str:
    return "\n".join([" " * len(line) for line in text.split("\n")])
