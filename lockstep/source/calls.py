"""The calls in a statement, and the parameters of a function."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from lockstep.source.brackets import CLOSERS, OPENERS, closing, outermost
from lockstep.source.lexer import Token
from lockstep.source.model import Function, Statement

_NOT_CALLED = {
    *("if", "elif", "else", "while", "for", "switch", "match", "with"),
    *("return", "yield", "assert", "in", "not", "and", "or", "is", "sizeof"),
}
_AFTER_A_PARAMETER = re.compile(
    r"[\w>][\s*&]++(?!(?:const|int|long|short|char|float|double|half|bool|\w+_t|__\w+)\b)"
    r"[a-z]\w*+\s++([A-Z][A-Z\d]*+_[A-Z\d_]++)\s*+[,)]"
)


class Argument(NamedTuple):
    """One item of an argument list or a parameter list."""

    tokens: list[Token]

    @property
    def keyword(self) -> str | None:
        named = len(self.tokens) > 2 and self.tokens[1].text == "="
        return self.tokens[0].text if named else None

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(token.text for token in self.tokens)


class Call(NamedTuple):
    name: Token
    """The last part of the callee."""
    callee: str
    """The whole of it, such as `nvvm.barrier` or `cute::copy`."""
    arguments: list[Argument]
    opener: Token


# Few, since each keeps its whole document in memory.
@lru_cache(maxsize=64)
def calls(statement: Statement) -> list[Call]:
    """In source order. A function's own header counts as a call with its parameters."""
    tokens = statement.spelled
    if macros := parameter_macros(statement):
        tokens = [token for token in tokens if token.text not in macros]
    words = [token.text for token in tokens]
    found = []
    for opener in (position for position, word in enumerate(words) if word == "(" and position):
        last = _before_type_arguments(words, _before_grid(words, opener - 1))
        if not words[last].isidentifier() or words[last] in _NOT_CALLED:
            continue
        first = last
        while (
            first >= 2 and words[first - 1] in (".", "::", "->") and words[first - 2].isidentifier()
        ):
            first -= 2
        arguments = list(_items(tokens[opener + 1 : closing(words, opener)], statement))
        found.append(
            Call(tokens[last], "".join(words[first : last + 1]), arguments, tokens[opener])
        )
    return found


def parameters(function: Function) -> list[Argument]:
    parts = function.statements[: function.header.index - function.first + 1]
    own = (call for part in reversed(parts) for call in calls(part))
    return next((call.arguments for call in own if call.name.text == function.short_name), [])


def parameter_macros(statement: Statement) -> set[str]:
    """The `MORE_PARAMS` of `void run(int n MORE_PARAMS)`, which the body never reads."""
    if not (statement.is_signature and statement.document.language.has_preprocessor):
        return set()
    found = set(_AFTER_A_PARAMETER.findall(statement.code))
    return {name for name in found if not any(name in s.names for s in statement.block)}


def _before_grid(words: list[str], last: int) -> int:
    """Step back over the subscript of Triton's `kernel[grid](...)`."""
    if words[last] != "]":
        return last
    backwards = words[last : max(last - 200, 0) : -1]
    return next((last - steps - 1 for steps, _ in outermost(backwards, ("]",), ("[",))), last)


def _before_type_arguments(words: list[str], last: int) -> int:
    """Step back over `<T>`, `<<<grid, block>>>`, Rust's `::<T>` and a macro's `!`."""
    depth = 0
    for position in range(last, max(last - 200, 0), -1):
        word = words[position]
        depth += (word == ">") - (len(word) if word in ("<", "<<<") else 0)
        if depth < 0 or word in ("&&", "||", ";", "and", "or"):
            break
        if depth == 0 and word not in ("<", "<<<", "::", "!"):
            return position
    return 0 if depth == 0 and words[0].isidentifier() and words[last] in ">!" else last


def _items(tokens: list[Token], statement: Statement) -> Iterator[Argument]:
    # Only in a signature is `<` sure to be a bracket.
    angles = statement.is_signature and not statement.document.language.is_indented
    pair = (OPENERS | {"<"}, CLOSERS | {">"}) if angles else (OPENERS, CLOSERS)
    start = 0
    for position, word in outermost([token.text for token in tokens], *pair):
        if word == ",":
            if start < position:
                yield Argument(tokens[start:position])
            start = position + 1
    if start < len(tokens):
        yield Argument(tokens[start:])
