"""How one member uses a feature's symbols."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec.structs import replace

from lockstep.core.groups import grouped
from lockstep.siblings.features import refusals
from lockstep.siblings.features.symbols import Symbols
from lockstep.source import lexer
from lockstep.source.calls import calls
from lockstep.source.families.units import Unit
from lockstep.source.lexer import Token
from lockstep.source.locals import bound_names
from lockstep.source.model import Statement

Role = Literal["declaration", "work", "check", "refusal"]

_IS_OFF = re.compile(r"\s*=\s*(?:None|False|0)\s*[,)]")
_OWN_ATTRIBUTE = ("self.", "this->")
_ASSIGNED = re.compile(r"\s*(?::[\w. \[\]]+)?[|&^+]?=(?!=)(.*)", re.S)


class SymbolUse(NamedTuple):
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
        return is_prototype or self.statement.is_signature

    @property
    def is_outright(self) -> bool:
        return refusals.is_outright(self.statement, self.symbols[0])

    @property
    def switched_off(self) -> set[str]:
        """The symbols that are only keywords with no value, as in `f(window=None)`."""
        if self.role != "work":
            return set()
        code = self.statement.document.code
        live = {symbol.text for symbol in self.symbols if not _IS_OFF.match(code, symbol.end)}
        return set(self.names) - live

    @property
    def unread(self) -> frozenset[str]:
        """The local that it makes, if nothing reads that."""
        statement = self.statement
        is_plain = self.role == "work" and statement.function and statement.kind == "simple"
        names = bound_names(statement) if is_plain and "=" in statement.tokens else set()
        return frozenset(names if len(names) == 1 and not readers(statement, *names) else ())


class Usage:
    """Imports, messages and dead code are left out, as are names that always differ."""

    def __init__(
        self, unit: Unit, symbols: Symbols, differs: Symbols, refusing: Sequence[SymbolUse] = ()
    ) -> None:
        """`refusing` are uses that only its siblings show to be refusals."""
        self.unit, self.symbols, self._differs = unit, symbols, differs
        document = unit.document
        found: dict[Statement, list[Token]] = {}
        for symbol in symbols.find(document.masked_text):
            statement = document.statement_at(symbol.start)
            is_code = statement and symbol.start < statement.end and statement.kind != "import"
            if statement and is_code and unit.holds(statement) and not differs.matches(symbol.text):
                found.setdefault(statement, []).append(symbol)
        self.pins = _pins(found)
        """The statements that switch it off for good. What tests it then is dead code."""
        self.uses = {
            statement: SymbolUse(statement, used, role)
            for statement, used in found.items()
            if not self.pins and (role := _role(statement, used))
        }
        self.uses |= {use.statement: use._replace(role="refusal") for use in refusing}
        self.hunks = [use for use in self.uses.values() if use.role in ("declaration", "work")]
        self.refusals = [use for use in self.uses.values() if use.role == "refusal"]
        self.work = [use for use in self.hunks if use.role == "work"]
        self.idle = found.keys() - {use.statement for use in self.hunks}
        """The statements that name the feature and implement nothing."""
        self.by_function = grouped(self.hunks, lambda use: use.statement.function)

    @cached_property
    def serves(self) -> bool:
        """Whether it does more with the feature than hand it on or switch it off."""
        return any(
            use.switched_off != set(use.names) and not self._only_forwards(use) for use in self.work
        ) or bool(self.unit.roots and not self.unit.names.isdisjoint(self.helpers))

    @cached_property
    def declining(self) -> list[SymbolUse]:
        """Its early returns, if they are all that it does with the feature."""
        found = [use for use in self.work if refusals.declines(use.statement, use.symbols[0])]
        others = (use for use in self.work if use not in found)
        return found if found and all(map(self._only_forwards, others)) else []

    @cached_property
    def helpers(self) -> set[str]:
        """The file's functions that work with the feature without being handed a symbol."""
        whole = self
        if self.unit.roots:
            file = Unit(replace(self.unit.member, function=None), self.unit.document)
            whole = Usage(file, self.symbols, self._differs)
        functions = {use.statement.function for use in whole.work} - set(self.unit.roots)
        return {f.short_name for f in functions if f and f.header not in whole.uses}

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
        """Whether the file hands the symbol to a function, and stops if that says so."""
        checks = (u for u in self.uses.values() if u.role == "check" and not u.statement.function)
        return any(
            len(call.arguments) > 1 and any(use.symbols[0] in a.tokens for a in call.arguments)
            for use in checks
            if use.statement.is_guard
            for call in calls(use.statement)
        )

    def _only_forwards(self, use: SymbolUse) -> bool:
        own = {f.short_name for f in self.unit.functions if f.header in self.uses}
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


def extent(statement: Statement) -> list[Statement]:
    """A statement with the code that it controls. A signature comes without its body."""
    if statement.is_signature:
        return [statement]
    inner = refusals.guarded(statement)
    after = statement.document.statements[statement.index + len(inner) + 1 :][:1]
    ends = [s for s in after if s.opener is statement and s.tokens == ("#", "endif")]
    return [statement, *inner, *ends]


def readers(binder: Statement, name: str) -> list[Statement]:
    """The other statements of its function that name a local."""
    assert binder.function
    document, header = binder.document, binder.function.header
    end = header.block_end.end
    found = re.compile(rf"{re.escape(name)}\b").finditer(document.code, header.start, end)
    holders = dict.fromkeys(document.statement_at(match.start()) for match in found)
    return [s for s in holders if s and s is not binder and name in lexer.names_in(s.code)]


def _pins(found: dict[Statement, list[Token]]) -> list[SymbolUse]:
    """If all uses are of the object's attributes, and each is only ever set to off: the setters."""
    pins = []
    for statement, symbols in found.items():
        text = statement.document.masked_text
        for symbol in symbols:
            if not text.endswith(_OWN_ATTRIBUTE, 0, symbol.start):
                return []
            if assigned := _ASSIGNED.match(text, symbol.end, statement.end):
                if assigned[1].strip("; ") not in ("False", "false"):
                    return []
                pins.append(SymbolUse(statement, [symbol], "declaration"))
    named = {symbol.text for symbols in found.values() for symbol in symbols}
    return pins if named == {pin.names[0] for pin in pins} else []


def _role(statement: Statement, symbols: list[Token]) -> Role | None:
    if refusals.is_dead(statement):
        return None
    if statement.is_signature:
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
    masked_text = statement.document.masked_text
    before = masked_text[statement.start : symbol.start]
    after = masked_text[symbol.end : statement.end].lstrip()
    if any(mark in before for mark in "(=[") or before.startswith("return"):
        is_outside = statement.document.language.binds_by == "type" and not statement.function
        return is_outside and "=" not in before and len(before.partition("(")[0].split()) > 1
    if not statement.function and after[:1] in (";", ",", ":"):
        return True
    return after.startswith(("=", ":")) and not after.startswith(("==", "=>", "::"))
