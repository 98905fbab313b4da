"""What a name, a field, a flag or an element stands for."""

from collections.abc import Callable, Iterable

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator.logic import ALWAYS, NEVER, Condition, Symbol
from lockstep.semantics.gates.evaluator.state import Frame, State
from lockstep.semantics.gates.evaluator.values import Compound, Leaf, Tag, Value, just, show
from lockstep.semantics.gates.frontends.macros import expand
from lockstep.semantics.targets.predefined import UNKNOWN_VALUE
from lockstep.source.languages import PYTHON

_EXPANSION_STEPS = 100
_MAX_ACTIVE = 24
_MAX_ROWS = 16
ENVIRONMENT = Tag("os.environ")


def read_name(state: State, node: m.Name) -> Value:
    if slot := state.slot(node.path):
        return state.narrow(slot.value)
    if node.path == "__name__":
        return state.unknown(node.path, "free", node.path)
    if not node.language.has_preprocessor:
        return read_global(state, node.path, node)
    name = node.path
    if name in state.build.macros:
        return _predefined(state, name, node)
    macros = [d for d in state.program.macros(name, node.at) if d.parameters is None]
    if macros and name not in state.active:
        return run_macros(state, macros, node, lambda: state.unknown(name, "free", name))
    value = read_global(state, name, node)
    is_member = state.owner and "." not in name and name.islower()
    if name == "self" or (is_member and Tag(name) in value):
        this = state.slot("self")
        owner = this.value if this else state.unknown("this", "free", "this")
        return owner if name == "self" else read_field(state, owner, name, node)
    return value


def read_global(state: State, path: str, node: m.Node) -> Value:
    source = node.at.source
    imported = state.program.imported(path, source)
    if flag := python_flag(state, m.last_part(imported), node):
        return flag
    constants = [c for c in state.program.constants(path, source) if c not in state.active]
    if not constants or len(state.active) > _MAX_ACTIVE:
        return just(Tag(imported))
    value = state.unknown(path, "opaque") if constants[-1].conditions else {}
    for constant in reversed(constants):
        if holds := all_hold(state, constant.conditions):
            value = state.select(holds, _constant(state, constant), value)
    return state.narrow(value)


def python_flag(state: State, name: str, use: m.Node) -> Value | None:
    """Python has no flags of its own, so a global, a field or a function of that name is one."""
    if use.language is not PYTHON:
        return None
    for flag, is_set in state.build.flags.items():
        if flag.lower() == name.lower() and flag != "test":
            state.settings[name] = f"{name} is {is_set}"
            return just(is_set)
    if name in state.build.macros and not name.startswith("_"):
        body = state.build.macros[name] or "0"
        state.settings[name] = f"{name} is {body}"
        return just(int(body)) if body.isdecimal() else None
    return None


def read_field(state: State, owner: Value, name: str, node: m.Node) -> Value:
    source = node.at.source
    if flag := python_flag(state, name, node):
        return flag

    def field(leaf: Leaf) -> Value:
        if (leaf, name) in state.stored:
            return state.narrow(state.stored[leaf, name])
        if isinstance(leaf, Tag) and source.language is PYTHON:
            if name in ("value", "name") and state.is_enumerator(leaf):
                return just(leaf)
            return read_global(state, f"{leaf.path}.{name}", node)
        if isinstance(leaf, Compound):
            if name.isdecimal() and not leaf.keys and int(name) < len(leaf.values):
                return leaf.values[int(name)]
            if leaf.keys and just(name) in leaf.keys:
                return leaf.values[leaf.keys.index(just(name))]
            return state.unknown(node.at.brief(), "opaque", (leaf, name), name)
        if name.lstrip("_").isupper() and state.program.constants(f"self.{name}", source):
            return read_global(state, f"self.{name}", node)
        return state.derive(f"{show(leaf)}.{name}", f".{name}", leaf, name=name)

    return state.apply(field, owner)


def element(state: State, owner: Value, key: Value, missing: Callable[[Condition], Value]) -> Value:
    """`owner[key]`. `missing` is told when there is none, and says what stands for it."""

    def lookup(leaf: Leaf) -> Value:
        if leaf == ENVIRONMENT:
            found = state.apply(lambda name: variable(state, name), key)
            unset = state.absent(found)
            return state.select(unset, missing(unset), found)
        if _is_wide(leaf) and any(isinstance(index, Symbol) for index in key):
            text = f"the row for {show(next(iter(key)))}"
            return state.unknown(text, "opaque", (leaf, *key))
        if isinstance(leaf, Compound) and (leaf.keys or not leaf.values):
            cases = [
                (state.equal(key, k), v) for k, v in zip(leaf.keys or (), leaf.values, strict=True)
            ]
            unmatched = state.logic.negate(state.logic.any(hit for hit, _ in cases))
            return state.merge([*cases, (unmatched, missing(unmatched))])
        return state.apply(lambda index: _position(state, leaf, index), key)

    return state.apply(lookup, owner)


def variable(state: State, name: Leaf) -> Value:
    """An environment variable: None if it is unset."""
    if not isinstance(name, str):
        return state.unknown(f"the environment variable named by {show(name)}", "opaque")
    if name in state.build.unset:
        state.settings[name] = f"${name} is unset"
        return just(None)
    state.settings[name] = ""
    symbol = state.symbol(f"${name}", "free", ("$", name))
    symbol.is_variable = True
    return just(symbol)


def read_flag(state: State, node: m.Flag) -> Condition:
    spelled = node.name if node.value is None else f'{node.name} = "{node.value}"'
    is_c = node.language.has_preprocessor
    known = state.build.flag(node.name, node.value)
    if is_c and node.name in state.build.macros:
        known = state.build.macros[node.name] is not None
    if known is not None:
        state.settings[spelled] = f"{spelled} is {'set' if known else 'not set'}"
        return int(known)
    macros = state.program.c_macros(node.name, node.at) if is_c else []
    if not macros or node.name in state.active or len(state.active) > _MAX_ACTIVE:
        text = f"defined({spelled})" if is_c else f"cfg({spelled})"
        return state.truth(state.unknown(text, "free", text))
    with state.working_out(node.name):
        return state.logic.any(all_hold(state, macro.conditions) for macro in macros)


def read_directive_name(state: State, node: m.Name) -> Value:
    """In `#if`, a name that nothing defines may come from the command line."""
    name = node.path
    if name in state.build.macros:
        return _predefined(state, name, node)
    macros = [] if name in state.active else state.program.c_macros(name, node.at)
    if not macros:
        return state.unknown(name, "free", name)
    return run_macros(state, macros, node, lambda: just(0), in_directive=True)


def run_macros(
    state: State,
    macros: list[m.Macro],
    use: m.Node,
    otherwise: Callable[[], Value],
    *,
    in_directive: bool = False,
) -> Value:
    """Run, in place, the first definition that fits and is compiled."""
    if len(state.active) > _MAX_ACTIVE:
        return state.opaque(use)
    logic, rest, after, cases = state.logic, state.path, NEVER, []
    with state.working_out(macros[0].name):
        for macro in macros:
            holds = all_hold(state, macro.conditions)
            if logic.both(rest, holds) and (code := _expansion(state, macro, use, in_directive)):
                state.path, rest = logic.both(rest, holds), logic.without(rest, holds)
                value = state.value(code)
                cases.append((state.path, value))
                after = logic.either(after, state.path)
    state.path = logic.either(after, rest)
    return state.narrow(state.merge([*cases, (rest, otherwise() if rest else {})]))


def all_hold(state: State, conditions: Iterable[m.Node]) -> Condition:
    """Conditions of compilation, which do not depend on where they are asked about."""
    result, path, source = ALWAYS, state.path, state.source
    for condition in conditions:
        state.path = ALWAYS
        result = state.logic.both(result, state.test(condition))
    state.path, state.source = path, source
    return result


def _expansion(state: State, macro: m.Macro, use: m.Node, in_directive: bool) -> m.Node | None:
    key = (use, macro)
    # Only macros within macros can outgrow their file. Each run pays for them, even where another
    # has done the work, so that no result depends on the order of runs or the number of cores.
    if len(state.active) > 1 and key not in state.expanded:
        state.expanded.add(key)
        state.steps += _EXPANSION_STEPS
    if key not in state.program.expansions:
        state.program.expansions[key] = expand(macro, use, in_directive)
    return state.program.expansions[key]


def _predefined(state: State, name: str, node: m.Node) -> Value:
    body = state.build.macros[name]
    state.settings[name] = f"{name} is {body or 'not set'}"
    if body is None:
        return just(0)
    if body == UNKNOWN_VALUE or name in state.active:
        return state.unknown(name, "opaque", name)
    return run_macros(state, [m.Macro(name, node.at, None, body)], node, dict)


def _constant(state: State, constant: m.Constant) -> Value:
    if constant.is_mutable:
        return state.unknown(constant.name, "free", constant.at, constant.name)
    if constant not in state.globals:
        path, source, raised = state.path, state.source, len(state.raised)
        state.path = ALWAYS
        try:
            with state.working_out(constant), state.entering(Frame(None, None, [{}])):
                state.globals[constant] = state.value(constant.lower())
        finally:
            state.path, state.source = path, source
            del state.raised[raised:]
    return state.globals[constant]


def _is_wide(table: Leaf) -> bool:
    """Many rows of several fields: too much to carry through a run, one alternative for each."""
    rows = table.values if isinstance(table, Compound) else []
    return len(rows) > _MAX_ROWS and any(isinstance(row, Compound) for row in rows[0])


def _position(state: State, owner: Leaf, index: Leaf) -> Value:
    if isinstance(owner, str) and isinstance(index, int):
        return just(owner[index:][:1])
    if isinstance(owner, Compound):
        if isinstance(index, int) and -len(owner.values) <= index < len(owner.values):
            return owner.values[index]
        if isinstance(index, Symbol):
            hits = (state.equal(just(index), just(at)) for at in range(len(owner.values)))
            return state.merge(zip(hits, owner.values, strict=True))
    if isinstance(owner, Tag) and not isinstance(index, str):
        return state.unknown(f"{owner.path}[{show(index)}]", "opaque", (owner, index), owner.name)
    name = index if isinstance(index, str) else ""
    return state.derive(f"{show(owner)}[{show(index)}]", "[]", owner, index, name=name)
