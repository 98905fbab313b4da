"""Tokens and comments, by regular expression, so that any text at all can be compared."""

import re
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from lockstep.core.text import has_raw_bytes
from lockstep.source.languages import Language
from lockstep.source.languages.templates import NO_CODE

_NUMBER = r"0[xX][\w.']*+(?:(?<=[pP])[+-]\d++)?|\.?\d(?:[eE][+-]|\w|\.(?!\.)|'(?=\d))*+"
# `>>` stays two tokens: whether templates close as `> >` or `>>` is formatting.
_OPERATORS = r"<<<|<<=?|\.\.\.|->|=>|::|&&|\|\||\+\+|--|\*\*=?|//=?|\#\#|[-+*/%&|^<>=!:@]="
_NAME = re.compile(r"[^\W\d]\w*")
_PLAIN_TAG = str.maketrans(dict.fromkeys(";#\"'\\", " "))
_WORD_BYTES = re.sub(rb"[^\w\x80-\xff]", b" ", bytes(range(256)))
_RAW_LETTERS = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}


class Token(NamedTuple):
    text: str
    start: int
    end: int


class Layers(NamedTuple):
    """Views of one text, all of its length, so that offsets carry over."""

    code: str
    """Comments are spaces."""
    masked_text: str
    """As `code`, with the insides of strings filled in too: every bracket left is a real one."""
    comments: list[Token]


def is_string(token: str) -> bool:
    return len(token) > 1 and token[-1] in "\"'#" and token != "##"


def names_in(text: str) -> list[str]:
    return _NAME.findall(text)


def distinct_names(text: str) -> frozenset[str]:
    """As `names_in`, and several times as fast on a whole file."""
    pieces = set(text.encode(errors="replace").translate(_WORD_BYTES).split())
    return frozenset(names_in(b" ".join(pieces).decode()))


def layers(text: str, language: Language) -> Layers:
    if language is NO_CODE:
        return Layers(" " * len(text), " " * len(text), [])
    code, masked_text, comments, position = list[str](), list[str](), list[Token](), 0
    # A name in Latin-1 has to stay one token.
    named = text.translate(_RAW_LETTERS) if has_raw_bytes(text) else text
    for match in _noise(language).finditer(text):
        start, end = match.span()
        found, between = match[0], named[position:start]
        if found[0] in "#/" or found.startswith("{#"):
            comments.append(Token(found, start, end))
            kept = filled = " " * len(found)
        elif found[0] in "{$@":
            kept, filled = found, found.translate(_PLAIN_TAG)
        else:
            quote = "'" if found[0] == "'" else '"'
            kept, filled = found, f"{quote}{'s' * (len(found) - 2)}{quote}"[: len(found)]
        code += (between, kept)
        masked_text += (between, filled)
        position = end
    rest = named[position:]
    return Layers("".join(code) + rest, "".join(masked_text) + rest, comments)


def unclosed(text: str, language: Language) -> int | None:
    """Where a comment or string starts that swallows the rest of the text."""
    longer = f"{text}\n\n"  # One that is closed, or ends with its line, would not take these in.
    found = () if language is NO_CODE else _noise(language).finditer(longer)
    return next((match.start() for match in found if match.end() == len(longer)), None)


def words(code: str, language: Language) -> list[str]:
    """The tokens of text that has no comments."""
    pattern = _token(language)
    found = pattern.findall(code)
    return list(filter(None, found if pattern.groups == 1 else map(itemgetter(0), found)))


def tokens(code: str, language: Language, start: int = 0, end: int | None = None) -> list[Token]:
    """As `words`, with offsets."""
    found = _token(language).finditer(code, start, len(code) if end is None else end)
    new = tuple.__new__  # A third of the time of `Token(...)`.
    return [new(Token, (m[1], m.start(1), m.end())) for m in found if m[1]]


@cache
def tags(language: Language) -> re.Pattern[str] | None:
    """Finds a template's tags, as the groups `control` and `value`."""
    control, value = language.control_tag, language.value_tag
    both = f"(?P<control>{control or '(?!)'})|(?P<value>{value or '(?!)'})"
    return re.compile(both) if control or value else None


@cache
def _noise(language: Language) -> re.Pattern[str]:
    parts = (language.comment, language.control_tag, language.value_tag, language.string)
    return re.compile("|".join(filter(None, parts)), re.S)


@cache
def _token(language: Language) -> re.Pattern[str]:
    string = f"{language.string_prefix}(?:{language.string})"
    plain_name = r"[^\W\d]\w*+(?![\"'#])"
    token = rf"{plain_name}|[(),\[\]]|{string}|{_NUMBER}|\w+|{_OPERATORS}|[^\s\\]"
    # Taking the blanks too saves trying every kind of token on each of them.
    return re.compile(rf"[\s\\]*+({token}|\Z)", re.S)
