"""Match values against patterns, and assign them."""

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator.logic import ALWAYS, NEVER, Condition, Symbol
from lockstep.semantics.gates.evaluator.names import read_field
from lockstep.semantics.gates.evaluator.state import State
from lockstep.semantics.gates.evaluator.values import (
    ERROR,
    Compound,
    Interval,
    Leaf,
    Tag,
    Value,
    just,
    name_of,
    show,
)
from lockstep.source.languages import PYTHON


def matches(state: State, value: Value, pattern: m.Node) -> Condition:
    """When the value matches. The pattern's names are declared in the present scope."""
    match pattern:
        case m.Bind(name=name, inner=inner):
            state.declare(name, value)
            return matches(state, value, inner) if inner else ALWAYS
        case m.Op(operator="|", operands=options):
            return state.logic.any([matches(state, value, option) for option in options])
        case m.Items():
            return _matches_parts(state, value, pattern)
    constant = state.value(pattern)
    if any(isinstance(leaf, Interval) for leaf in constant):
        return state.contains(constant, value)
    return state.equal(value, constant)


def assign(state: State, target: m.Node, value: Value) -> None:
    match target:
        case m.Bind(name=name):
            state.declare(name, value)
        case m.Name(path=name):
            _assign_name(state, name, value, target)
        case m.Field(owner=owner, name=name):
            state.on_store(name, value)
            for leaf, guard in state.value(owner).items():
                field = read_field(state, just(leaf), name, target)
                old, here = (
                    state.stored.get((leaf, name), field),
                    state.logic.both(state.path, guard),
                )
                state.stored[leaf, name] = state.select(here, value, old)
        case m.Items(items=parts, type="") if not any(isinstance(p, m.Pair) for p in parts):
            for position, part in enumerate(parts):
                assign(state, part, _part(state, value, position, parts))
        case m.Items():
            matches(state, value, target)
        case m.Op(operator="*_" | "splat", operands=[inner]):
            spoil(state, inner)
        case m.Op(operator="index", operands=[owner, key]):
            _assign_element(state, owner, state.value(key), value)


def spoil(state: State, target: m.Node) -> None:
    """The variable has been written in a way that lockstep did not follow."""
    if isinstance(target, m.Name) and (slot := state.slot(target.path)):
        for leaf in slot.value:
            state.revise(leaf)
        is_copy = not slot.is_constant and any(map(state.is_copied, slot.value))
        if is_copy or not all(isinstance(leaf, Symbol) for leaf in slot.value):
            state.overwrite(slot, state.unknown(target.path, "opaque"))


def _assign_name(state: State, name: str, value: Value, target: m.Node) -> None:
    if slot := state.slot(name):
        state.overwrite(slot, value)
        return
    if target.language.binds_by == "assignment":
        state.declare(name, value)
        return
    state.on_store(name, value)
    old = state.value(target)
    state.declare(name, state.select(state.path, value, old))
    state.frame.scopes[0][name] = state.frame.scopes[-1][name]


def _assign_element(state: State, owner: m.Node, key: Value, value: Value) -> None:
    slot = state.slot(owner.path) if isinstance(owner, m.Name) else None
    group = next(iter(slot.value)) if slot and len(slot.value) == 1 else None
    if slot and isinstance(group, Compound) and (group.keys or not group.values):
        pairs = [p for p in zip(group.keys or (), group.values, strict=True) if p[0] != key]
        keys, values = zip(*pairs, (key, value), strict=True)
        state.overwrite(slot, just(Compound(list(values), list(keys))))
        return
    state.on_store(m.last_name(owner), value)
    spoil(state, owner)


def _matches_parts(state: State, value: Value, pattern: m.Items) -> Condition:
    kind, logic = m.last_part(pattern.type), state.logic
    if kind in ("Some", "Ok") and pattern.items:
        inside = matches(state, state.unwrap(value), pattern.items[0])
        return logic.without(inside, state.absent(value))
    if kind == "Err":
        why = state.unknown("the error", "free")
        inside = logic.any(matches(state, why, part) for part in pattern.items)
        inside = ALWAYS if "NotPresent" in pattern.at.code else inside
        return logic.both(inside, state.absent(value))
    result = ALWAYS
    if kind and pattern.language is PYTHON:
        result = state.truth(
            state.apply(lambda v: state.derive(pattern.at.brief(), kind, v), value)
        )
    elif "." in pattern.type:
        result = state.equal(value, just(Tag(pattern.type)))
    for position, part in enumerate(pattern.items):
        if isinstance(part, m.Pair) and isinstance(part.key, m.Const):
            inner, part = read_field(state, value, str(part.key.value), part), part.value
        else:
            inner = _part(state, value, position, pattern.items)
        result = logic.both(result, matches(state, inner, part))
    if pattern.at.code.startswith("["):
        result = logic.both(result, state.where(value, lambda leaf: _fits(state, leaf, pattern)))
    return result


def _fits(state: State, leaf: Leaf, pattern: m.Items) -> Condition:
    code = pattern.at.code
    if isinstance(leaf, Compound):
        return int(len(leaf.values) == len(pattern.items) or ".." in code or "*" in code)
    text = f"{show(leaf)} is {pattern.at.brief()}"
    return state.truth(state.derive(text, code, leaf)) if leaf else NEVER


def _part(state: State, value: Value, position: int, parts: list[m.Node]) -> Value:
    if any(part.at.code == ".." or part.at.code.startswith("*") for part in parts[:position]):
        position -= len(parts)

    def pick(leaf: Leaf) -> Value:
        if isinstance(leaf, Compound) and -len(leaf.values) <= position < len(leaf.values):
            return leaf.values[position]
        if leaf is None or leaf is ERROR:
            return {}
        name = parts[position].at.code if isinstance(parts[position], m.Bind | m.Name) else ""
        return state.derive(
            f"{show(leaf)}.{position}", f".{position}", leaf, name=name or name_of(leaf)
        )

    return state.apply(pick, value)
