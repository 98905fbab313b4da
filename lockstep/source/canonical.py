"""One spelling for each statement, so that what a formatter would change is invisible."""

import re
from contextlib import suppress
from functools import lru_cache
from itertools import groupby

from lockstep.source.brackets import CLOSERS, OPENERS
from lockstep.source.languages import Language
from lockstep.source.lexer import is_string, words
from lockstep.source.parentheses import without_idle_parentheses

_NOT_CALLEES = frozenset(
    {"if", "elif", "while", "return", "assert", "with", "yield"}
    | {"in", "not", "and", "or", "else", "is"}
)
_GROUPING = re.compile(
    r"(?:^|[^\w\s)\]]|\b(?:(?:el)?if|while|return|yield|assert|with|for|in|del|raise|except"
    r"|case|match|import|class\s+\w+))[\s\\]*\("
)
_SPELLED_NUMBER = re.compile(r"[\d.](?<![\w.].)(?:(?<=\d)\d*+[._a-zA-Z]|(?<=\.)\d)")
_NUMBER = re.compile(r"\.?\d")
_FIELD = re.compile(r"\{[^{}:]*")
_KEYWORD_ARGUMENTS = re.compile(r",\s*\w+\s*=(?!=)")
_TRAILING_COMMA = re.compile(r",\s*(?:[)\]}]|\Z)")


# Siblings, and a file before and after a change, share most of their statements.
@lru_cache(maxsize=1 << 15)
def canonical(code: str, language: Language) -> tuple[str, ...]:
    tokens = words(code, language)
    if optional := optional_commas(tokens, code):
        tokens = [token for position, token in enumerate(tokens) if position not in optional]
    if language.name == "python":
        if "'" in code or '"' in code:
            tokens = _join_strings(tokens)
        if _SPELLED_NUMBER.search(code):
            tokens = [_number(token) if _NUMBER.match(token) else token for token in tokens]
        if "(" in code and _GROUPING.search(code):
            tokens = without_idle_parentheses(tokens)
        if _KEYWORD_ARGUMENTS.search(code) and tokens[0] not in ("def", "async"):
            tokens = _sort_keywords(tokens)
    return tuple(tokens)


def optional_commas(tokens: list[str], code: str) -> set[int]:
    """The positions of trailing commas, but for the one that makes a tuple of one."""
    if not _TRAILING_COMMA.search(code):
        return set()
    optional = set()
    commas_needed: list[bool] = []
    for position, token in enumerate(tokens):
        if token in OPENERS:
            applied = position > 0 and _can_be_applied(tokens[position - 1])
            commas_needed.append(token == ("[" if applied else "("))
        elif token in CLOSERS and commas_needed:
            commas_needed.pop()
        elif token == ",":
            trailing = position + 1 == len(tokens) or tokens[position + 1] in CLOSERS
            if not trailing and commas_needed:
                commas_needed[-1] = False
            elif trailing and commas_needed and not commas_needed[-1]:
                optional.add(position)
    return optional


def canonical_string(token: str) -> str:
    """A Python string in double quotes. Any other token is left alone."""
    if not is_string(token) or not (opening := re.match(r"(\w*)('''|\"\"\"|'|\")", token)):
        return token
    body = token[opening.end() : -len(opening[2])].replace("'", '"').replace('\\"', '"')
    if "f" in opening[1].lower():
        body = _FIELD.sub(lambda field: "".join(field[0].split()), body)
    return f'{opening[1].lower().replace("u", "")}"{body}"'


def joined_strings(tokens: tuple[str, ...]) -> tuple[str, ...]:
    """Adjacent C strings as one. Not part of `canonical`: lines of assembly are aligned apart."""
    joined: list[str] = []
    for token in tokens:
        if token[0] == '"' and joined and joined[-1][0] == '"':
            joined[-1] = joined[-1][:-1] + token[1:]
        else:
            joined.append(token)
    return tuple(joined)


def _can_be_applied(token: str) -> bool:
    return token in (")", "]", ">", "!") or (token.isidentifier() and token not in _NOT_CALLEES)


def _join_strings(tokens: list[str]) -> list[str]:
    joined: list[str] = []
    for are_strings, run in groupby(tokens, is_string):
        if are_strings:
            strings = list(map(canonical_string, run))
            joined.append(strings[0] if len(strings) == 1 else _one_string(strings))
        else:
            joined += run
    return joined


def _one_string(run: list[str]) -> str:
    parts = [token[:-1].partition('"') for token in run]
    prefix = "".join(sorted({letter for part in parts for letter in part[0]}))
    return f'{prefix}"{"".join(part[2] for part in parts)}"'


def _number(token: str) -> str:
    if not token.replace("_", "").isdigit():
        with suppress(ValueError):
            return repr(float(token))
    return token.lower().replace("_", "")


def _sort_keywords(tokens: list[str]) -> list[str]:
    open_lists: list[list[list[str]]] = [[[]]]
    for token in tokens:
        if token in OPENERS:
            open_lists[-1][-1].append(token)
            open_lists.append([[]])
        elif token in CLOSERS and len(open_lists) > 1:
            items = open_lists.pop()
            items.sort(key=lambda item: item[0] if item[1:2] == ["="] else "")
            joined = open_lists[-1][-1]
            for item in items:
                joined += (*item, ",")
            joined[-1] = token
        elif token == "," and len(open_lists) > 1:
            open_lists[-1].append([])
        else:
            open_lists[-1][-1].append(token)
    return open_lists[0][0] if len(open_lists) == 1 else tokens
