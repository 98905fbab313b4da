"""The machine, joined to the modules that give each construct its meaning."""

from typing import Any

from lockstep.core.facts import Facts
from lockstep.semantics.tables.python import attributes, calls, expressions, statements, taint
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.modules import Modules
from lockstep.semantics.tables.python.registries import Registries
from lockstep.semantics.tables.python.values import SCALARS, Arguments, Env, Unknown


class Interpreter(Machine):
    run, escape = statements.run_block, taint.escape

    def __init__(self, facts: Facts) -> None:
        super().__init__()
        self.modules, self.registries = Modules(self, facts), Registries(self)

    def evaluate(self, node: Any, scope: Env) -> Any:
        self.steps += 1  # Each statement and each item of a loop looks at the deadline.
        value = expressions.HANDLERS.get(type(node), expressions.unsupported)(self, node, scope)
        if type(value) in SCALARS:
            return value
        if isinstance(value, Unknown) or id(value) in self.heap.doubts:
            self.risks += 1
            return self.heap.current(value)
        return value

    def apply(self, function: Any, arguments: Arguments) -> Any:
        result = calls.apply(self, function, arguments)
        return result if type(result) in SCALARS else self.heap.current(result)

    def attribute(self, value: Any, name: str) -> Any:
        return self.heap.current(attributes.load(self, value, name))
