"""Evaluate small programs of our own, and run them for real to compare."""

import builtins
import dataclasses
import enum
import sys
import types
from textwrap import dedent
from unittest import mock

from lockstep.semantics.tables.rows import read_table

RULES = '[table.t]\nsource = "table.py::ROWS"\n'
# `outside` is no module of the tree, so all that comes from it is unknown.
UNKNOWNS = "import outside\nU, V = outside.first(), outside.second()\n"


def table_of(tree, program, **others):
    files = {f"{name.replace('__', '/')}.py": text for name, text in others.items()}
    tree.write({"lockstep.toml": RULES, "table.py": program, **files})
    return read_table(tree.facts(), "t")


def evaluated(tree, program, **others):
    """The program's `X`."""
    (row,) = table_of(tree, f"{dedent(program)}\nROWS = [{{'x': X}}]\n", **others).rows
    return row.fields["x"]


def executed(program, first=0, second=0):
    outside = types.SimpleNamespace(
        first=lambda: first,
        second=lambda: second,
        some=lambda: [7] * (first + 2 * second),
        spoil=lambda value: value.clear() if first else None,
        call=lambda function: function() if first else None,
        risk=lambda: 1 // first,
    )
    module = types.ModuleType("program")
    with mock.patch.dict(sys.modules, outside=outside, program=module):
        exec(dedent(program), vars(module))
    return plain(module.X)


def plain(value):
    if isinstance(value, enum.Enum):
        is_constant = isinstance(value, int | str)
        return value.value if is_constant else f"{type(value).__name__}.{value.name}"
    if dataclasses.is_dataclass(value) or isinstance(value, types.SimpleNamespace):
        return plain(vars(value))
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return [plain(item) for item in sorted(value)]
    if isinstance(value, list | tuple | builtins.range):
        return [plain(item) for item in value]
    return value


def agrees(got, real):
    """Whether all that is known is right."""
    if isinstance(got, dict):
        if set(got) == {"unknown"}:
            return True
        # A key that may be absent is shown, as unknown.
        has_all = isinstance(real, dict) and got.keys() >= real.keys()
        return has_all and all(agrees(got[key], real.get(key, ...)) for key in got)
    if isinstance(got, list):
        return isinstance(real, list) and len(got) == len(real) and all(map(agrees, got, real))
    return type(got) is type(real) and got == real
