"""The name that the head of a C or C++ function defines."""

from collections.abc import Container, Sequence

from lockstep.source.brackets import closing

_STATEMENTS = frozenset({"if", "else", "for", "while", "switch", "catch", "return"})
_NOT_NAMES = _STATEMENTS | {"defined", "constexpr"}
_TYPE_KEYS = frozenset({"class", "struct", "union", "enum", "namespace"})


def defined_name(tokens: Sequence[str], not_functions: Container[str]) -> str | None:
    """The last name that is applied to a parameter list: macros before it are annotations."""
    if not tokens or tokens[0] in _STATEMENTS:
        return None
    found, name, position = None, "", 0
    words_wanted = 0  # `struct Tile make(` is a function, and `struct ALIGNED(16) Tile` is not.
    while position < len(tokens):
        token = tokens[position]
        if token == "operator":
            return _operator(tokens[position + 1 :], name if name.endswith("::") else "")
        # An `#if` may have cut off the start of a template's parameters, which have defaults.
        if token == "=" and tokens[0].isidentifier():
            return None
        if token == ":" or (found and token in ("->", "requires")):
            return found
        if token in ("(", "["):
            is_name = name and name not in _NOT_NAMES and name not in not_functions
            found = name if token == "(" and is_name and words_wanted <= 0 else found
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


def _operator(rest: Sequence[str], qualifier: str) -> str:
    """Waivers hold these spellings: outside its class an operator is whole, inside it is cut."""
    if qualifier and "(" in rest[1:]:
        return f"{qualifier}operator{''.join(rest[: rest.index('(', 1)])}"
    return "operator" + "".join(rest[:1]).replace("(", "()")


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
