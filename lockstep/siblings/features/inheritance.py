"""What a kernel that is a class gets from its base classes, in whichever file they are."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.siblings.features.symbols import Symbols
from lockstep.siblings.features.usage import SymbolUse, Usage
from lockstep.source import imports
from lockstep.source.calls import calls
from lockstep.source.families.sets import Member
from lockstep.source.families.units import Unit, read_unit
from lockstep.source.lexer import names_in
from lockstep.source.model import Function, Statement

_MAX_BASES = 8
_CLASS = re.compile(
    r"(?:template\s*<[^{]*>\s*)?(?:class|struct)\s+(\w+)(?:\s+final)?\s*(\(.*\)|:.*)?", re.S
)
_TYPE_ARGUMENTS = re.compile(r"<.*>|\[.*\]", re.S)
_FROM_IMPORT = re.compile(r"from\s+([\w.]+)\s+import\b")


class Inheritance:
    """A base is looked for among the siblings, and then where Python would import it from."""

    def __init__(self, facts: Facts, unit: Unit, siblings: Sequence[Unit]) -> None:
        self._facts, self._unit, self._siblings = facts, unit, siblings

    @cached_property
    def methods(self) -> dict[Function, Unit]:
        """Those of its bases that run: it does not replace them, or it hands everything on."""
        found: dict[Function, Unit] = {}
        replaced = _replacing(self._unit.functions)
        pending = [(self._unit, header) for header in _classes(self._unit).values()]
        seen = {header for _, header in pending}
        for unit, header in pending:  # The list grows as it is read.
            for holder, base in self._bases(unit, header):
                if base not in seen and len(seen) < _MAX_BASES + len(_classes(self._unit)):
                    seen.add(base)
                    pending.append((holder, base))
                    own = [f for f in holder.functions if f.header.parent is base]
                    found |= {f: holder for f in own if f.short_name not in replaced}
                    replaced |= _replacing(own)
        return found

    def uses(self, symbols: Symbols, differs: Symbols) -> list[SymbolUse]:
        """Those in the methods that it inherits from other files."""
        holders = (h for h in dict.fromkeys(self.methods.values()) if h is not self._unit)
        return [
            use
            for holder in holders
            for statement, use in Usage(holder, symbols, differs).uses.items()
            if any(h.function in self.methods for h in (statement, *statement.ancestors()))
        ]

    @property
    def header(self) -> Statement:
        """That of its class, if it has a base."""
        classes = _classes(self._unit).values()
        return next(header for header in classes if any(self._bases(self._unit, header)))

    @property
    def is_thin(self) -> bool:
        """Whether most of its code is that of a sibling, which then owes what both lack."""
        inherited = (
            m
            for m, unit in self.methods.items()
            if unit is not self._unit and unit in self._siblings
        )
        return sum(len(method.statements) for method in inherited) > len(self._unit.statements)

    def provides(self, function: Function | None) -> bool:
        """Whether one of its own functions only hands its arguments on to a base's."""
        if not function or not _hands_on(function):
            return False
        return any(method.short_name == function.short_name for method in self.methods)

    def _bases(self, unit: Unit, header: Statement) -> Iterator[tuple[Unit, Statement]]:
        written = _CLASS.match(header.code)
        for name in names_in(_TYPE_ARGUMENTS.sub("", written[2] or "")) if written else ():
            holders = (unit, *self._siblings)
            holder = next((h for h in holders if name in _classes(h)), None)
            holder = holder or self._imported(unit, name)
            if holder and name in _classes(holder):
                yield holder, _classes(holder)[name]

    def _imported(self, unit: Unit, name: str) -> Unit | None:
        for statement in unit.statements:
            module = statement.kind == "import" and _FROM_IMPORT.match(statement.code)
            if module and name in statement.names:
                path = unit.member.path
                found = imports.module_file(self._facts, path, module[1], imports.USUAL_ROOTS)
                try:
                    return read_unit(self._facts, Member(found, "")) if found else None
                except UnreadableError:
                    return None  # The base is no member: the verdict goes by the member alone.
        return None


def _classes(unit: Unit) -> dict[str, Statement]:
    headers = (s for s in unit.statements if s.kind == "header" and not s.function)
    return {found[1]: header for header in headers if (found := _CLASS.match(header.code))}


def _replacing(methods: Sequence[Function]) -> set[str]:
    return {method.short_name for method in methods if not _hands_on(method)}


def _hands_on(method: Function) -> bool:
    """As `super().__init__(*args, **kwargs)` does."""
    language = method.header.document.language
    return any(
        call.name.text == method.short_name
        and any(language.is_spread(argument.words) for argument in call.arguments)
        for statement in method.header.block
        if method.short_name in statement.code
        for call in calls(statement)
    )
