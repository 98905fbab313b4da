"""Evaluate a proxy's `prefer` on the rows of a table."""

import re
from collections.abc import Mapping
from typing import Any

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator.machine import Evaluator
from lockstep.semantics.gates.evaluator.values import Compound, Value, is_scalar, just
from lockstep.semantics.gates.frontends.lowering import descend
from lockstep.semantics.gates.frontends.python import Python
from lockstep.semantics.gates.program import Program
from lockstep.semantics.gates.source import is_too_deep
from lockstep.source.languages import PYTHON

_SPELLINGS = {
    "&&": " and ",
    "||": " or ",
    "!": " not ",
    "true": "True",
    "false": "False",
    "->": ".",
}


def read_capability(prefer: str) -> m.Node | None:
    """A condition in the syntax of any of the three languages. None if it is not one."""
    text = re.sub(
        r'"[^"]*"|&&|\|\||!(?!=)|->|\btrue\b|\bfalse\b',
        lambda t: _SPELLINGS.get(t[0], t[0]),
        prefer,
    )
    source = m.Source("prefer", text, PYTHON)
    if is_too_deep(source):
        return None
    lowering, root = Python(source).fragment("(", m.Span(source, 0, len(text)), ")")
    return None if root.has_error else lowering.lower(descend(root, "parenthesized_expression"))


def selects(program: Program, capability: m.Node, row: Mapping[str, Any]) -> bool | None:
    """None if the row does not state what it takes to tell."""
    return _RowEvaluator(program, row).decide(capability)


def values_of(row: Any, field: str) -> list[Any]:
    """The values of a field at any depth of a row, shallowest first."""
    found, pending = [], [row]
    for part in pending:
        if isinstance(part, Mapping):
            found += [part[field]] if field in part else []
            pending += part.values()
        elif isinstance(part, list | tuple):
            pending += part
    return found


class _RowEvaluator(Evaluator):
    def __init__(self, program: Program, row: Mapping[str, Any]) -> None:
        super().__init__(program)
        self.row = row

    def value(self, node: m.Node) -> Value:
        if isinstance(node, m.Name | m.Field):
            name = m.last_name(node)
            return self._plain(next(iter(values_of(self.row, name)), {}), name)
        if isinstance(node, m.HostCall):
            return self.opaque(node)
        return super().value(node)

    def _plain(self, value: Any, name: str) -> Value:
        if isinstance(value, list | tuple):
            return just(Compound([self._plain(item, name) for item in value]))
        return just(value) if is_scalar(value) else self.unknown(name, "opaque", name)
