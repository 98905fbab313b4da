"""One table's evaluator, and the Python that its rules give."""

import posixpath
from collections.abc import Callable
from functools import partial
from typing import Any

from lockstep.core.errors import UnreadableError, did_you_mean
from lockstep.semantics.tables.gathering import ABSENT, Gathering, spell
from lockstep.semantics.tables.python import library, operators
from lockstep.semantics.tables.python import values as v
from lockstep.semantics.tables.python.entries import kind_of
from lockstep.semantics.tables.python.expressions import variable
from lockstep.semantics.tables.python.interpreter import Interpreter
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.objects import Object
from lockstep.semantics.tables.python.plain import Flattener
from lockstep.semantics.tables.python.source import PythonFile
from lockstep.semantics.tables.python.values import Arguments, Env, Unknown


class Session:
    def __init__(self, gathering: Gathering) -> None:
        self.gathering = gathering
        self.machine = Interpreter(gathering.facts)
        self.flattener = Flattener(self.machine)
        self._scopes: dict[str, Env] = {}

    def safely(self, work: Callable[[], Any]) -> Any:
        """Whatever goes wrong in it, the result is an unknown value."""
        m = self.machine
        try:
            return m.bounded(work, lambda why: m.unknown(f"working it out {why}"))
        except v.RaisedError as error:
            return Unknown(f"it raises {v.describe(error.kind)}", error.place)

    def text(self, value: Any) -> str:
        return spell(self.flattener.plain(value))

    def field(self, value: Any, dotted: str, default: Any = ABSENT) -> Any:
        m = self.machine
        for name in filter(None, dotted.split(".")):
            try:
                if kind_of(value) is dict:
                    value = operators.subscript(m, value, name)
                elif type(value) in (list, tuple) and name.isdecimal():
                    value = operators.subscript(m, value, int(name))
                elif isinstance(value, v.Class) and not value.find(name):
                    return default
                elif isinstance(value, Object | v.Class | v.PyModule | v.External | Unknown):
                    value = m.attribute(value, name)
                elif name != "value":
                    return default
            except v.RaisedError:
                return default
            value = m.heap.current(value)
        return value

    def lookup(self, home: str, name: str) -> Any:
        """A name of the rules' Python or of the table's module, or `ABSENT`."""
        scope = self.scope(home)
        if not any(name in holder.names for holder in scope.chain()):
            return ABSENT
        return self.safely(lambda: self.machine.heap.current(variable(self.machine, name, scope)))

    def hint(self, home: str, name: str) -> str:
        return did_you_mean(name, [n for holder in self.scope(home).chain() for n in holder.names])

    def own_function(self, home: str, name: str) -> Any:
        """One that the rules' Python defines, or `ABSENT`."""
        return self.scope(home).names.get(name, ABSENT)

    def scope(self, home: str) -> Env:
        if home not in self._scopes:
            m = self.machine
            table = m.modules.main(home) if home.endswith(".py") else None
            name, stem = (table.name, table.stem) if table else ("", posixpath.splitext(home)[0])
            module = v.PyModule(name, stem, home)
            source = PythonFile("", self.gathering.table.python)
            scope = Env(source, module, module.names, table and table.scope, "module")  # type: ignore[arg-type]
            scope.names.update(
                anything=v.Native("anything", partial(_anything, m)),
                possibly=v.Native("possibly", partial(_possibly, m)),
                modules=v.Native("modules", partial(_modules, home, m)),
            )
            try:
                m.modules.execute(scope, strict=True)
            except UnreadableError as error:
                raise self.gathering.mistake("python", f"line {str(error).lstrip(':')}") from None
            self._scopes[home] = scope
        return self._scopes[home]


def _anything(m: Machine, given: Arguments) -> Any:
    """An object with these attributes, whose others may be anything."""
    value = library.namespace(m, given)
    value.rest = m.unknown("it depends on the request")
    return value


def _possibly(m: Machine, given: Arguments) -> bool:
    """Whether a condition is not certainly false."""
    return all(m.truth(value) is not False for value in given.values)


def _modules(home: str, m: Machine, given: Arguments) -> Any:
    """The modules that match a glob, from the table's folder."""
    if len(given.values) != 1 or not isinstance(given.values[0], str):
        return m.unknown("`modules` takes one glob")
    pattern = posixpath.normpath(posixpath.join(posixpath.dirname(home), given.values[0]))
    return tuple(m.modules.at(p) for p in m.modules.facts.glob(pattern) if p.endswith(".py"))
