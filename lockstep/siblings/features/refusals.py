"""Code that names a feature and implements nothing: messages, checks and refusals."""

import re
from collections.abc import Sequence
from typing import Literal

from lockstep.siblings.features.conditions import ACCESS, OFF, when_on
from lockstep.source.lexer import Token, is_string
from lockstep.source.model import Statement

Remark = Literal["message", "check", "refusal"]

_STOPS = re.compile(
    r"(?i)(?:^|[_.:])(?:raise|throw|panic|unimplemented|unreachable|todo|bail|abort|fatal|fail"
    r"|trap|exit|unsupported|not_?implemented|compile_error)(?:$|_)|_ERROR$"
)
_FAILURE = re.compile(r"(?i)^Err$|error|unsupported|not_?supported|not_?implemented|invalid")
_PRINTS = re.compile(
    r"(?i)(?:^|[_.:])(?:[ef]?print(?:f|ln)?|f?puts|log(?:ger|ging)?|warn(?:ings?)?|cout|cerr"
    r"|debug|info|trace)(?:$|[_.:])"
)
_ASSERTS = re.compile(r"(?i)assert")
_REQUIRES = re.compile(r"(?i)require|ensure|check|enforce|expect")
_FAILS_IF = re.compile(r"(?i)(?:error|raise|fail|throw|abort)_if$")
_DISCARDS = re.compile(
    r"(?:del|\( void \)|(?:let )?_ =|std :: ignore =|(?:static_cast < void >|[A-Z_]*UNUSED\w*) \()"
    r"(?: (?:\w+|[),.&;]|->))+"
)
_PLACEHOLDERS = (("pass",), ("...",), (";",))
_NEVER = (("#", "if", "0"), ("if", "False", ":"))


def remark(statement: Statement, use: Token) -> Remark | None:
    """What a statement is, if it does no work with the symbol that it uses."""
    tokens = statement.tokens
    head = _head(tokens)
    has_text = any(map(is_string, tokens))
    if _only_stops(statement) or (has_text and _FAILS_IF.search(head)):
        return "refusal" if when_on(statement, use).value is True else "check"
    if _stops(tokens) or _only_tells(statement) or _is_hollow(statement, use):
        return "message"
    if _DISCARDS.fullmatch(" ".join(tokens)):
        return "message"
    if _otherwise_stops(statement) and when_on(statement, use).value is False:
        return "refusal"
    if _ASSERTS.search(head) or (has_text and _REQUIRES.search(head)):
        return "refusal" if when_on(statement, use).value is False else "check"
    return None


def is_dead(statement: Statement) -> bool:
    return any(s and s.tokens in _NEVER for s in (statement.branch, statement.parent))


def declines(guard: Statement, use: Token) -> bool:
    """Whether it answers any request for the feature by returning no result."""
    body = [inner for inner in guard.block if inner.kind != "close"] if guard.is_guard else []
    return len(body) == 1 and _gives_up(body[0].tokens) and when_on(guard, use) == (True, True)


def is_outright(refusal: Statement, use: Token) -> bool:
    """Whether it refuses the feature whatever else holds."""
    is_nested = refusal.branch or any(header.is_guard for header in refusal.ancestors())
    return not is_nested and when_on(refusal, use).is_decisive


def guarded(guard: Statement) -> list[Statement]:
    """What a header, a `case` label or an `#if` decides on."""
    if guard.kind == "header":
        return guard.block
    statements, end = guard.document.statements, guard.index + 1
    if is_conditional(guard):
        first = guard.opener or guard
        while end < len(statements) and statements[end].opener is not first:
            end += 1
    elif guard.tokens[0] == "case":
        while end < len(statements) and statements[end].depth >= guard.depth:
            if statements[end].parent is guard.parent and _ends_a_case(statements[end]):
                break
            end += 1
    return statements[guard.index + 1 : end]


def is_conditional(statement: Statement) -> bool:
    return statement.kind == "directive" and "".join(statement.tokens[1:2]).startswith(("if", "el"))


def _ends_a_case(statement: Statement) -> bool:
    return statement.kind == "close" or statement.tokens[0] in ("case", "default")


def _only_tells(statement: Statement) -> bool:
    """It prints a message, or makes one."""
    tokens = statement.tokens
    if not any(map(is_string, tokens)):
        return tokens[:2] == ("print", "(")
    is_made = len(tokens) > 3 and tokens[1] == "=" and is_string(tokens[2])
    return (is_made and tokens[3] in (".", "%")) or bool(_PRINTS.search(_head(tokens)))


def _is_hollow(guard: Statement, use: Token) -> bool:
    """A branch that is empty, or that only warns and switches the feature off."""
    if not guard.is_guard or _following_branch(guard):
        return False
    body = [s for s in guard.block if s.kind != "close" and s.tokens not in _PLACEHOLDERS]
    rest = [inner.tokens for inner in body if not _only_tells(inner)]
    resets = all(tokens[:2] == (use.text, "=") and _is_nothing(tokens[2:]) for tokens in rest)
    return not body or (len(rest) < len(body) and resets)


def _following_branch(guard: Statement) -> Statement | None:
    after = guard.block_end.neighbour(1)
    return after if after and after.tokens[0] in ("else", "elif") and after.is_guard else None


def _otherwise_stops(guard: Statement) -> bool:
    branch = _following_branch(guard) if guard.is_guard else None
    return bool(branch and branch.tokens[0] == "else" and _only_stops(branch))


def _only_stops(statement: Statement) -> bool:
    tokens = statement.tokens
    if statement.kind == "simple" and "=>" in tokens:
        return _stops(tokens[tokens.index("=>") + 1 :])
    decides = statement.is_guard or tokens[0] == "case" or "=>" in tokens
    if not decides and not is_conditional(statement):
        return False
    stops = False
    for inner in guarded(statement):
        if inner.kind == "close" or inner.is_guard or inner.tokens[0] == "break":
            continue
        is_message = any(map(is_string, inner.tokens))
        if _stops(inner.tokens) or (stops and inner.tokens[0] == "return"):
            stops = True
        elif is_message and _PRINTS.search(_head(inner.tokens)):
            stops |= _bails_out(inner)
        elif not (is_message and inner.tokens[1:2] == ("=",)):
            return False
    return stops


def _bails_out(message: Statement) -> bool:
    """A message, and then a return with no result."""
    after = message.neighbour(1)
    return after is not None and _gives_up(after.tokens)


def _gives_up(tokens: Sequence[str]) -> bool:
    return tokens[0] == "return" and _is_nothing(tokens[1:])


def _is_nothing(value: Sequence[str]) -> bool:
    text = "".join(value).removesuffix(";")
    return text in OFF or text in ("", "-1", "{}", "std::nullopt")


def _stops(tokens: Sequence[str]) -> bool:
    if not tokens or tuple(tokens[:2]) == ("#", "error"):
        return bool(tokens)
    if tokens[0] == "return":
        return bool(_FAILURE.search(_path(tokens[1:])))
    head = _head(tokens)
    operand = [token for token in tokens[1:4] if token not in ("(", "!")][:1]
    always_fails = _REQUIRES.search(head) or _ASSERTS.search(head)
    if always_fails and operand and operand[0] in OFF:
        return True
    return head == "Err" or bool(_STOPS.search(head) and not _FAILS_IF.search(head))


def _head(tokens: Sequence[str]) -> str:
    """The keyword or the callee that a statement starts with."""
    if tokens[0] in ("raise", "throw", "assert"):
        return tokens[0]
    path = _path(tokens)
    after = tokens[2 * len(re.findall(r"\w+", path)) - 1 :][:1] if path else ()
    return path if after and after[0] in ("(", "!", "<<") else ""


def _path(tokens: Sequence[str]) -> str:
    end = 1
    while end + 1 < len(tokens) and tokens[end] in ACCESS:
        end += 2
    return "".join(tokens[:end]) if tokens and tokens[0].isidentifier() else ""
