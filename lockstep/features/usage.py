"""How one member uses a feature's symbols."""

from typing import Literal, NamedTuple

from lockstep.families.units import Unit
from lockstep.features import refusals
from lockstep.features.symbols import Symbols
from lockstep.syntax.calls import calls
from lockstep.syntax.lexer import Token
from lockstep.syntax.model import Function, Statement

Role = Literal["declaration", "work", "check", "refusal"]


class Use(NamedTuple):
    statement: Statement
    symbols: list[Token]
    role: Role

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(symbol.text for symbol in self.symbols))

    @property
    def is_binding(self) -> bool:
        """A constant or a macro, as against a prototype or a field."""
        return "=" in self.statement.tokens or self.statement.kind == "directive"

    @property
    def is_parameter_list(self) -> bool:
        """A signature or a prototype."""
        is_prototype = self.role == "declaration" and not self.is_binding
        return is_prototype or is_signature(self.statement)

    @property
    def is_outright(self) -> bool:
        return refusals.is_outright(self.statement, self.symbols[0])


class Usage:
    """Imports and messages are left out, as are names that always differ."""

    def __init__(self, unit: Unit, symbols: Symbols, differs: Symbols) -> None:
        self.unit, self.symbols = unit, symbols
        document = unit.document
        found: dict[Statement, list[Token]] = {}
        for symbol in symbols.find(document.skeleton):
            statement = document.statement_at(symbol.start)
            is_code = statement and symbol.start < statement.end and statement.kind != "import"
            if statement and is_code and unit.holds(statement) and not differs.matches(symbol.text):
                found.setdefault(statement, []).append(symbol)
        self.uses = {
            statement: Use(statement, used, role)
            for statement, used in found.items()
            if (role := _role(statement, used))
        }
        self.hunks = [use for use in self.uses.values() if use.role in ("declaration", "work")]
        self.refusals = [use for use in self.uses.values() if use.role == "refusal"]
        self.work = [use for use in self.hunks if use.role == "work"]
        self.by_function: dict[Function | None, list[Use]] = {}
        for use in self.hunks:
            self.by_function.setdefault(use.statement.function, []).append(use)

    @property
    def refuses(self) -> bool:
        """Whether no request for the feature can get past a refusal to code that serves it."""
        if not self.refusals:
            return False
        work = [use for use in self.work if not self._only_forwards(use)]
        scopes = [use.statement.function for use in self.refusals if use.is_outright]
        return None in scopes or all(use.statement.function in scopes for use in work)

    @property
    def may_refuse(self) -> bool:
        """Whether the file stops on the word of a function to which it hands the symbol."""
        checks = (u for u in self.uses.values() if u.role == "check" and not u.statement.function)
        return any(
            len(call.arguments) > 1 and any(use.symbols[0] in a.tokens for a in call.arguments)
            for use in checks
            if use.statement.is_guard
            for call in calls(use.statement)
        )

    def _only_forwards(self, use: Use) -> bool:
        own = {function.short_name for function in self.unit.functions}
        forwarded = [
            argument.tokens
            for call in calls(use.statement)
            if call.name.text in own
            for argument in call.arguments
            if len(argument.tokens) <= 5
        ]
        return all(
            any(tokens[0].start <= symbol.start < tokens[-1].end for tokens in forwarded)
            for symbol in use.symbols
        )


def is_signature(statement: Statement) -> bool:
    return statement.function is not None and statement.function.header is statement


def _role(statement: Statement, symbols: list[Token]) -> Role | None:
    if is_signature(statement):
        return "declaration"
    remark = refusals.remark(statement, symbols[0])
    if remark:
        return None if remark == "message" else remark
    return "declaration" if _declares(statement, symbols[0]) else "work"


def _declares(statement: Statement, symbol: Token) -> bool:
    """A constant, a field, a macro or a prototype that is, or takes, the symbol."""
    if statement.tokens[:2] == ("#", "define"):
        return True
    if statement.kind != "simple":
        return False
    skeleton = statement.document.skeleton
    before = skeleton[statement.start : symbol.start]
    after = skeleton[symbol.end : statement.end].lstrip()
    if any(mark in before for mark in "(=[") or before.startswith("return"):
        is_outside = statement.document.language == "c" and not statement.function
        return is_outside and "=" not in before and len(before.partition("(")[0].split()) > 1
    if not statement.function and after[:1] in (";", ",", ":"):
        return True
    return after.startswith(("=", ":")) and not after.startswith(("==", "=>", "::"))
