"""The values that `pytest.mark.parametrize` gives a test's parameters."""

import re

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator.state import State
from lockstep.semantics.gates.evaluator.values import Compound, Value, just
from lockstep.semantics.gates.frontends.lowering import descend
from lockstep.semantics.gates.frontends.python import Python
from lockstep.source.languages import PYTHON

_MAX_CASES = 64


def parametrized(state: State, test: m.HostFunction) -> dict[str, Value]:
    """Only where every case is known; any other parameter stays free."""
    found: dict[str, Value] = {}
    for mark in test.marks:
        match _decorator(mark, test.path):
            case m.HostCall(arguments=[m.Const(value=str(listed)), cases, *_]):
                found |= _columns(state, re.findall(r"\w+", listed), state.value(cases))
    return found


def _decorator(mark: str, path: str) -> m.Node | None:
    if not re.match(r"@[\w.]*parametrize\(", mark) or "indirect" in mark:
        return None
    source = m.Source(path, mark, PYTHON)
    python, root = Python(source).fragment("", m.Span(source, 1, len(mark)), "")
    return python.lower(descend(root, "call"))


def _columns(state: State, names: list[str], cases: Value) -> dict[str, Value]:
    table = next(iter(cases), None)
    if not isinstance(table, Compound) or not 0 < len(table.values) <= _MAX_CASES:
        return {}
    rows = [[case] if len(names) == 1 else _cells(case) for case in table.keys or table.values]
    if any(len(row) != len(names) for row in rows):
        return {}
    which = state.unknown("", "free")
    picks = [state.equal(which, just(number)) for number in range(1, len(rows))]
    picks.append(state.logic.negate(state.logic.any(picks)))
    return {
        name: state.merge(zip(picks, (row[column] for row in rows), strict=True))
        for column, name in enumerate(names)
    }


def _cells(case: Value) -> list[Value]:
    row = next(iter(case), None)
    return row.values if isinstance(row, Compound) else []
