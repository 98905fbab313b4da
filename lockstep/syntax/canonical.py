"""One spelling for each statement, so that what a formatter would change is invisible."""

import re
from functools import lru_cache

from lockstep.syntax.lexer import Language, is_string, words

OPENERS = frozenset("([{")
CLOSERS = frozenset(")]}")

_TAKE_AN_EXPRESSION = frozenset({"if", "elif", "while", "return", "assert", "with", "yield"})
_NOT_CALLEES = _TAKE_AN_EXPRESSION | {"in", "not", "and", "or", "else", "is"}
_KEYWORD_ARGUMENTS = re.compile(r",\s*\w+\s*=(?!=)")
_TRAILING_COMMA = re.compile(r",\s*(?:[)\]}]|\Z)")


# Siblings, and a file before and after a change, share most of their statements.
@lru_cache(maxsize=1 << 15)
def canonical(code: str, language: Language) -> tuple[str, ...]:
    tokens = words(code, language)
    if _TRAILING_COMMA.search(code):
        optional = optional_commas(tokens)
        tokens = [token for position, token in enumerate(tokens) if position not in optional]
    if language == "python":
        if "'" in code or '"' in code:
            tokens = _join_strings([canonical_string(token) for token in tokens])
        tokens = _unwrap(tokens)
        if _KEYWORD_ARGUMENTS.search(code) and tokens[0] not in ("def", "async"):
            tokens = _sort_keywords(tokens)
    return tuple(tokens)


def optional_commas(tokens: list[str]) -> set[int]:
    """The positions of trailing commas, but for the one that makes a tuple of one."""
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
    return f'{opening[1].lower().replace("u", "")}"{body}"'


def closing(tokens: list[str] | tuple[str, ...], opener: int) -> int:
    """The position of the bracket that closes `opener`, else the number of tokens."""
    depth = 0
    for position in range(opener, len(tokens)):
        depth += (tokens[position] in OPENERS) - (tokens[position] in CLOSERS)
        if depth == 0:
            return position
    return len(tokens)


def _can_be_applied(token: str) -> bool:
    return token in (")", "]", ">", "!") or (token.isidentifier() and token not in _NOT_CALLEES)


def _join_strings(tokens: list[str]) -> list[str]:
    runs: list[list[str]] = []
    for token in tokens:
        if runs and is_string(token) and is_string(runs[-1][-1]):
            runs[-1].append(token)
        else:
            runs.append([token])
    return [run[0] if len(run) == 1 else _one_string(run) for run in runs]


def _one_string(run: list[str]) -> str:
    parts = [token[:-1].partition('"') for token in run]
    prefix = "".join(sorted({letter for part in parts for letter in part[0]}))
    return f'{prefix}"{"".join(part[2] for part in parts)}"'


def _unwrap(tokens: list[str]) -> list[str]:
    """Drop the parentheses that only let a whole expression span lines."""
    last = len(tokens) - 1 - (tokens[-1:] == [":"])
    if last < 2 or tokens[last] != ")":
        return tokens
    first = tokens.index("(")
    before = tokens[first - 1] if first else "="
    leads = before in _TAKE_AN_EXPRESSION or before in ("import", "in") or before.endswith("=")
    if not leads or first + 1 == last or closing(tokens, first) != last:
        return tokens
    return tokens[:first] + tokens[first + 1 : last] + tokens[last + 1 :]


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
