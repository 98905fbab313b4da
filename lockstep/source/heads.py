"""Which function the head of a C or C++ block defines, as written or after preprocessing."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from lockstep.source.brackets import closing

_STATEMENTS = frozenset({"if", "else", "for", "while", "switch", "catch", "return"})
_NOT_NAMES = _STATEMENTS | {"defined", "constexpr"}
_TYPE_KEYS = frozenset({"class", "struct", "union", "enum", "namespace"})


class FunctionHead(NamedTuple):
    name: str
    """With its qualifiers."""
    opener: int
    """The position of the bracket before the parameters."""


def function_head(tokens: Sequence[str], not_functions: Container[str]) -> FunctionHead | None:
    """The last name that is applied to a parameter list: macros before it are annotations."""
    if not tokens or tokens[0] in _STATEMENTS:
        return None
    found, name, position = None, "", 0
    words_wanted = 0  # `struct Tile make(` is a function, and `struct ALIGNED(16) Tile` is not.
    while position < len(tokens):
        token = tokens[position]
        if token == "operator":
            return _operator(tokens, position, name if name.endswith("::") else "")
        # An `#if` may have cut off the start of a template's parameters, which have defaults.
        if token == "=" and tokens[0].isidentifier():
            return None
        if token == ":" or (found and token in ("->", "requires")):
            return found
        if token in ("(", "["):
            is_name = name and name not in _NOT_NAMES and name not in not_functions
            if token == "(" and is_name and words_wanted <= 0:
                found = FunctionHead(name, position)
            position, name = closing(tokens, position), ""
        elif token == "<":
            position = _end_of_type_arguments(tokens, position)
        elif token in _TYPE_KEYS:
            found, name, words_wanted = None, "", 2
        else:
            name = _extended(name, token)
            words_wanted -= token.isidentifier()
        position += 1
    return found


def _extended(name: str, token: str) -> str:
    """The qualified name that ends with this token, if any does."""
    if token == "::":
        return name + token
    if token != "~" and not token.isidentifier():
        return ""
    return name + token if name.endswith(("::", "~")) else token


def _operator(tokens: Sequence[str], at: int, qualifier: str) -> FunctionHead:
    """Waivers hold these spellings: outside its class an operator is whole, inside it is cut."""
    opener = tokens.index("(", at + 2) if "(" in tokens[at + 2 :] else at
    if qualifier and opener > at:
        return FunctionHead(qualifier + "".join(tokens[at:opener]), opener)
    return FunctionHead("".join(tokens[at : at + 2]).replace("(", "()"), opener)


def _end_of_type_arguments(tokens: Sequence[str], opener: int) -> int:
    """Where a `<` was a comparison, the list is taken to end at the last `>` that can end it."""
    depth, position, last = 0, opener, opener
    while position < len(tokens):
        token = tokens[position]
        if token == "(":
            position = closing(tokens, position)
        elif token == "<":
            depth += 1
        elif token == ">":
            depth, last = depth - 1, position
            if not depth:
                break
        position += 1
    return last if last > opener else position
