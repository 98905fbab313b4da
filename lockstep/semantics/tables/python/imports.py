"""Import statements. A module of the tree is not read until something in it is used."""

import libcst as cst
from libcst.helpers import get_full_name_for_node

from lockstep.semantics.tables.python.attributes import ALWAYS_THERE, outside
from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.values import Env, Lazy, PyModule


def _find(m: Machine, name: str, scope: Env, level: int = 0) -> PyModule | None:
    # Even a module of the tree may import one that is not installed.
    m.risks += level > 0 or name.partition(".")[0] not in ALWAYS_THERE
    return m.modules.find(name, scope.module, level)


def whole_modules(m: Machine, node: cst.Import, scope: Env) -> None:
    for alias in node.names:
        name = alias.evaluated_name
        m.registries.note_import(scope.module, _find(m, name, scope))
        name = name if alias.asname else name.partition(".")[0]
        value = _find(m, name, scope) or outside(name)
        m.bind(scope, alias.evaluated_alias or name, value)


def names_from(m: Machine, node: cst.ImportFrom, scope: Env) -> None:
    name, level = get_full_name_for_node(node.module or "") or "", len(node.relative)
    module = _find(m, name, scope, level)
    m.registries.note_import(scope.module, module)
    if level:
        name = ".".join(filter(None, (*scope.module.package.split(".")[: 1 - level or None], name)))
    if isinstance(node.names, cst.ImportStar):
        _everything(m, module, scope)
        return
    for alias in node.names:
        inner = alias.evaluated_name
        if module:
            m.registries.note_import(scope.module, m.modules.child(module, inner))
        value = Lazy(module, inner) if module else outside(f"{name}.{inner}")
        if module and module.started and inner in module.names:
            m.registries.share(module, inner)
            value = module.names[inner]
        m.bind(scope, alias.evaluated_alias or inner, value)


def _everything(m: Machine, module: PyModule | None, scope: Env) -> None:
    if module is None:
        scope.module.is_open = True
        return
    m.modules.load(module)
    scope.module.is_open |= module.is_open
    listed = m.heap.current(module.names.get("__all__"))
    if not isinstance(listed, list | tuple):
        listed = [public for public in module.names if not public.startswith("_")]
    for public in listed:
        if isinstance(public, str):
            m.bind(scope, public, m.modules.attribute(module, public))
