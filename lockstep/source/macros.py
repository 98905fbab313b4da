"""C macros and their expansion. The work is bounded, whatever the source holds."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache

from lockstep.source.languages import C
from lockstep.source.lexer import words

MAX_STEPS = 16_000_000
"""For one source with its headers. A step is about the work of moving one token."""
MAX_NESTING = 100

_HEAD = re.compile(r"([^\W\d]\w*)(?:\(([^)]*)\))?")
_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|(?<!#)#\s*(\w+)|(\w+)')
_MAX_PASTED = 4096
_STEPS_PER_MACRO = 16


class TooLargeError(Exception):
    """The message completes "the file ..."."""


class MacroDefinition:
    def __init__(
        self,
        name: str,
        parameters: str | None,
        body: str,
        answer: Callable[[str], str] | None = None,
    ) -> None:
        """`answer` stands for a compiler's own test: it turns the arguments into one token."""
        self.name = name
        self.answer = answer
        self.text = body
        self.parameter_text = parameters
        self.pastes = "##" in body
        self.has_optional_parts = "__VA_OPT__" in body
        self.parameters: list[str] | None = None
        self.is_variadic = parameters is not None and parameters.rstrip().endswith("...")
        if parameters is not None:
            listed = parameters.split(",") if parameters.strip() else []
            self.parameters = [p.replace("...", "").strip() or "__VA_ARGS__" for p in listed]

    @cached_property
    def body(self) -> list[str]:
        return words(self.text, C)

    def written_out(self, arguments: list[str]) -> str:
        """The body with the arguments put in. It keeps its spacing, for messages that quote it."""
        names = self.parameters or []
        bound = dict(zip(names, [*arguments, *[""] * len(names)], strict=False))
        if self.is_variadic:
            bound[names[-1]] = ", ".join(arguments[len(names) - 1 :])

        def substitute(word: re.Match[str]) -> str:
            if word[1] in bound:
                return '"{}"'.format(re.sub(r'["\\\n]', " ", bound[word[1]]))
            return bound.get(word[2], word[0])

        return re.sub(r"\s*##\s*", "", _WORD.sub(substitute, self.text))


@lru_cache(maxsize=4096)
def parse_macro(definition: str) -> MacroDefinition | None:
    """From what follows `#define`."""
    head = _HEAD.match(definition)
    return MacroDefinition(head[1], head[2], definition[head.end() :].strip()) if head else None


class _Final(str):
    """A macro's name that came up in its own expansion, and is never expanded again."""

    __slots__ = ()


class Expander:
    def __init__(self, macros: dict[str, MacroDefinition]) -> None:
        self.macros = macros
        self.used: dict[str, None] = {}
        """The macros expanded since this was last cleared, in order."""
        self._active: set[str] = set()
        self.budget = MAX_STEPS

    def spend(self, steps: int) -> None:
        self.budget -= steps
        if self.budget < 0:
            raise TooLargeError(f"takes more than {MAX_STEPS:,} steps to expand and read")

    def expand(
        self, tokens: list[str], more: Callable[[], list[str]] = list, depth: int = 0
    ) -> list[str]:
        """`more` gives the argument list that follows `tokens`, if one does."""
        if depth > MAX_NESTING:
            raise TooLargeError(f"nests macro arguments more than {MAX_NESTING} deep")
        macros, active, result = self.macros, self._active, list[str]()
        # A macro on this stack marks the end of its expansion.
        pending: list[str | MacroDefinition] = list(reversed(tokens))
        while pending:
            token = pending.pop()
            if isinstance(token, MacroDefinition):
                active.discard(token.name)
            elif token not in macros:
                result.append(token)
            elif token in active or type(token) is _Final:
                result.append(_Final(token))
            elif (body := self._replacement(macros[token], pending, more, depth)) is None:
                result.append(token)
            else:
                self.used[token] = None
                active.add(token)
                pending.append(macros[token])
                pending += reversed(body)
        return result

    def _replacement(
        self,
        macro: MacroDefinition,
        pending: list[str | MacroDefinition],
        more: Callable[[], list[str]],
        depth: int,
    ) -> list[str] | None:
        if macro.parameters is None:
            self.spend(len(macro.body) + _STEPS_PER_MACRO)
            return self._substitute(macro, {}, depth) if macro.pastes else macro.body
        while pending and isinstance(ended := pending[-1], MacroDefinition):
            self._active.discard(ended.name)
            pending.pop()
        if not pending:
            pending += reversed(more())
        if not pending or pending[-1] != "(":
            return None
        limit = len(macro.parameters) if macro.is_variadic else None
        if (given := self._arguments(pending, limit)) is None:
            return None
        if macro.answer:
            return [macro.answer("".join(self.expand(given[0], depth=depth + 1)))]
        given += [[] for _ in range(len(macro.parameters) - len(given))]
        return self._substitute(macro, dict(zip(macro.parameters, given, strict=False)), depth)

    def _arguments(
        self, pending: list[str | MacroDefinition], limit: int | None
    ) -> list[list[str]] | None:
        """None if the list is never closed. It is then left unexpanded, so that no loop starts."""
        pending.pop()
        arguments: list[list[str]] = [[]]
        depth, before = 0, len(pending)
        while pending:
            token = pending.pop()
            if isinstance(token, MacroDefinition):
                self._active.discard(token.name)
            elif token == ")" and not depth:
                self.spend(before - len(pending))
                return arguments
            elif token == "," and not depth and len(arguments) != limit:
                arguments.append([])
            else:
                depth += (token == "(") - (token == ")")
                arguments[-1].append(_Final(token) if token in self._active else token)
        self.spend(before)
        written = [token for argument in arguments for token in (",", *argument)]
        pending += map(_Final, reversed(["(", *written[1:]]))
        return None

    def _substitute(
        self, macro: MacroDefinition, given: dict[str, list[str]], depth: int
    ) -> list[str]:
        body = macro.body
        if macro.has_optional_parts:
            body = _with_optional_parts(body, bool(given.get("__VA_ARGS__")))
        self.spend(2 * len(body) + _STEPS_PER_MACRO)
        result: list[str] = []
        expanded: dict[str, list[str]] = {}
        for before, token, after in zip(("", *body), body, (*body[1:], ""), strict=False):
            if token == "##" or (token == "#" and after in given):
                continue
            if token not in given and before != "##":
                result.append(token)
                continue
            if before == "#":
                value = [_stringized(given[token])]
            elif "##" in (before, after):
                value = given.get(token, [token]) or [""]
            elif (value := expanded.get(token)) is None:  # type: ignore[assignment]
                value = expanded[token] = self.expand(given[token], depth=depth + 1)
            self.spend(len(value) // 2 + sum(map(len, value)) // 32)
            if before == "##" and result:
                value = _pasted(result.pop(), value)
            result += value
        return [token for token in result if token] if macro.pastes else result


def _pasted(left: str, right: list[str]) -> list[str]:
    if left == ",":  # `, ## __VA_ARGS__` drops the comma before nothing.
        return [left, *right] if right[0] else []
    return [(left + right[0])[:_MAX_PASTED], *right[1:]]


def _stringized(tokens: Iterable[str]) -> str:
    """Tokens have lost their spacing, so only words are kept apart: `ld.global.u32 %0`."""
    text = ""
    for token in tokens:
        apart = text[-1:].isalnum() and (token[0].isalnum() or token[0] in "%_[{")
        text = (text + " " * apart + token)[:_MAX_PASTED]
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _with_optional_parts(body: list[str], keep: bool) -> list[str]:
    result, depth = [], 0
    for before, token in zip(("", *body), body, strict=False):
        if before == "__VA_OPT__" and not depth:
            depth = 1
        elif depth:
            depth += (token == "(") - (token == ")")
            result += [token] if keep and depth else []
        elif token != "__VA_OPT__":
            result.append(token)
    return result
