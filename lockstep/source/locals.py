"""The names that statements bind, told from their tokens."""

import keyword
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import compress, count, dropwhile, takewhile

from lockstep.source.brackets import depths
from lockstep.source.calls import parameter_macros, parameters
from lockstep.source.languages import Language
from lockstep.source.model import Function, Statement

_NOT_TYPES = frozenset({"return", "else", "goto", "case", "new", "delete", "throw", "in", "as"})
_SCALAR_TYPES = frozenset({"int", "float", "double", "char", "void", "half", "long"})
_AFTER_DECLARED = frozenset({"=", ";", ",", ")", "[", "(", "{", ":"})


def local_names(statements: Iterable[Statement]) -> set[str]:
    return set[str]().union(*map(_bound_names, statements))


@lru_cache(maxsize=64)
def locals_of(function: Function) -> frozenset[str]:
    """Those of its inner functions too."""
    return frozenset(local_names(function.statements))


def substituted(tokens: Sequence[str], names: Mapping[str, str], language: Language) -> list[str]:
    """With variables swapped. A field or a keyword argument of the same name is none."""
    has_keywords = language.has_keyword_arguments and tokens[0] not in ("def", "async")
    found, depth, counted = list(tokens), 0, 0
    for at in compress(count(), map(names.__contains__, tokens)):
        before = tokens[at - 1] if at else ""
        if has_keywords and before in ("(", ",") and "=" in tokens[at + 1 : at + 2]:
            passed, counted = tokens[counted:at], at
            if (depth := depth + passed.count("(") - passed.count(")")) > 0:
                continue
        if before not in (".", "->"):
            found[at] = names[tokens[at]]
    return found


def variables_among(names: set[str], statements: Iterable[Statement]) -> set[str]:
    found: set[str] = set()
    for statement in statements:
        if used := (names & statement.names) - found:
            tokens = statement.tokens
            hidden = substituted(tokens, dict.fromkeys(used, ""), statement.document.language)
            found.update(token for token, left in zip(tokens, hidden, strict=True) if not left)
    return found


def bound_names(statement: Statement) -> set[str]:
    """Parameters, declared variables and macros; in Python, whatever is assigned."""
    return set(_bound_names(statement))


@lru_cache(maxsize=1 << 14)
def _bound_names(statement: Statement) -> set[str]:
    tokens, function = statement.tokens, statement.function
    if tokens[:2] == ("#", "define"):
        return set(tokens[2:3])
    if statement.document.language.binds_by == "type":
        own = {function.short_name} if function and function.header is statement else set()
        if macros := parameter_macros(statement):
            tokens = tuple(token for token in tokens if token not in macros)
        return set() if statement.kind in ("directive", "import") else _declared(tokens) - own
    if function and function.header is statement:
        names = (
            [w for w in _after_attributes(item.words) if w.isidentifier() and w != "mut"]
            for item in parameters(function)
        )
        return {words[0] for words in names if words}
    if statement.kind == "import":
        start = tokens.index("import") if "import" in tokens else 0
        return {token for token in tokens[start + 1 :] if token.isidentifier()} - {"as"}
    return _assigned(tokens, statement.document.language)


def _after_attributes(words: tuple[str, ...]) -> tuple[str, ...]:
    """The `id: u32` of a shader's `@builtin(index) id: u32`."""
    return words[words.index(":") - 1 :] if words[0] == "@" and ":" in words else words


def _assigned(tokens: tuple[str, ...], language: Language) -> set[str]:
    found, needs_let = set(), language.binds_by == "keyword"
    binding = not needs_let
    pending: list[str] = []
    for before, token, after in zip(("", *tokens), tokens, (*tokens[1:], ""), strict=False):
        if token in language.binding_words:
            binding, pending = True, []
        elif (before == "as" and not needs_let) or after == ":=":
            found.add(token)
        elif binding and token in ("=", "in", ":"):
            found.update(pending if token != ":" or after else ())
            binding = False
        elif binding and token.isidentifier() and token != "mut":
            binding = not keyword.iskeyword(token) and after not in ("(", "[")
            if before != "." and after != ".":
                pending.append(token)
    return found


def _declared(tokens: tuple[str, ...]) -> set[str]:
    found = _unpacked(tokens) if "auto" in tokens else set()
    declaring_at = None
    for position, depth in enumerate(depths(tokens[:-2]), 1):
        before, token, after = tokens[position - 1 : position + 2]
        if not token.isidentifier() or after not in _AFTER_DECLARED:
            continue
        if _follows_type(tokens, position) or (
            before in (",", "*") and _listed(tokens, position) and declaring_at == depth
        ):
            found.add(token)
            declaring_at = depth
    return found


def _unpacked(tokens: tuple[str, ...]) -> set[str]:
    """The `row` and `column` of `auto [row, column] = tile`."""
    rest = list(dropwhile(("const", "&", "&&").__contains__, tokens[tokens.index("auto") + 1 :]))
    return set(takewhile("]".__ne__, rest[1:])) - {","} if rest[:1] == ["["] else set()


def _listed(tokens: tuple[str, ...], position: int) -> bool:
    """The `b` of `int a, *b`."""
    return "," in tokens[max(position - 2, 0) : position] and tokens[position + 1] != "("


def _follows_type(tokens: tuple[str, ...], position: int) -> bool:
    last = position - 1
    while last > 0 and tokens[last] in ("*", "&", "**"):
        last -= 1
    if tokens[last] == ">":
        return "<" in tokens[:last] and tokens[position + 1] != ")"
    if not tokens[last].isidentifier() or tokens[last] in _NOT_TYPES:
        return False
    # `a * b` is a declaration only where no expression can stand.
    return (
        last in (0, position - 1)
        or tokens[position + 1] == "="
        or (tokens[last - 1].isidentifier() and tokens[last - 1] != "return")
        or tokens[last] in _SCALAR_TYPES
        or tokens[last].endswith("_t")
    )
