"""Blocks, branches, loops and exits."""

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator.logic import ALWAYS, NEVER, Condition
from lockstep.semantics.gates.evaluator.names import all_hold
from lockstep.semantics.gates.evaluator.patterns import assign, matches
from lockstep.semantics.gates.evaluator.state import BreakTarget, Departure, State
from lockstep.semantics.gates.evaluator.values import Compound, Interval, Leaf, Value, just
from lockstep.source.languages import RUST

_MAX_UNROLLED = 16
_MAX_PASSES = 4
_COUNTING = {"+", "-", "*", "/", "//", "<<", ">>"}


def run_block(state: State, node: m.Block) -> Value:
    frame, target, outer, value = state.frame, BreakTarget(node), state.frame.scopes, Value()
    frame.scopes = [*outer, {}] if node.scoped else outer
    frame.targets += [target] if node.label else []
    for statement in state.program.chained(node).body if state.path else node.body:
        value = state.value(statement) if state.path else {}
    frame.scopes = outer
    value = value if node.has_value else just(None)
    if node.label:
        frame.targets.pop()
        return join(state, [Departure(state.path, value, node), *target.breaks])
    return value


def run_if(state: State, node: m.If) -> Value:
    if node.is_compiled:
        return _compiled(state, node)
    # What `let .. else` binds lives on after it.
    if isinstance(node.test, m.Op) and node.test.at == node.at:
        return _branch(state, node)
    with state.scope():
        return _branch(state, node)


def run_match(state: State, node: m.Match) -> Value:
    if node.is_switch:
        return _switch(state, state.program.written_out(node))
    logic, subject, ends = state.logic, state.value(node.subject), []
    rest, is_exhaustive = state.path, node.language is RUST
    for arm in node.arms:
        with state.scope():
            state.path = rest
            hit = _arm_matches(state, subject, arm)
            # The compiler has checked that the last arm takes all that is left.
            if is_exhaustive and arm is node.arms[-1] and hit and not arm.guard:
                hit = ALWAYS
            state.path, rest = logic.both(rest, hit), logic.without(rest, hit)
            value = state.value(arm.body) if state.path else {}
            ends.append(Departure(state.path, value, arm))
    return join(state, [*ends, Departure(rest, just(None), node)])


def run_loop(state: State, node: m.Loop) -> Value:
    logic, target = state.logic, BreakTarget(node)
    over = state.value(node.over) if node.over else None
    items = _items(over) if over else None
    passes = len(items) if items is not None else _rounds(state, node)
    is_entered = state.is_entered(node)
    passes = passes or _prepare_carried(state, node)
    is_endless, done = not node.over and not node.test, NEVER
    state.frame.targets.append(target)
    for index in range(passes):
        with state.scope():
            goes_on = state.test(node.test) if node.test else ALWAYS
            if over is not None and items is None:
                goes_on = state.maybe()
            is_endless |= goes_on == ALWAYS and isinstance(node.test, m.Const)
            if is_entered and index == 0 and goes_on:
                goes_on = ALWAYS
            done = logic.either(done, logic.without(state.path, goes_on))
            state.path = logic.both(state.path, goes_on)
            if node.target and node.over and over is not None:
                item = items[index] if items else any_item(state, over, node.target)
                assign(state, node.target, item)
            if state.path:
                state.value(node.body)
            state.path, target.continues = logic.either(state.path, target.continues), NEVER
            if node.step and state.path:
                state.value(node.step)
    state.frame.targets.pop()
    is_endless &= not isinstance(node.step, m.If)
    state.path = done if is_endless else logic.either(done, state.path)
    if node.otherwise and state.path:
        state.value(node.otherwise)
    return join(state, [Departure(state.path, just(None), node), *target.breaks])


def any_item(state: State, over: Value, target: m.Node) -> Value:
    """Some element of a collection."""
    text, cases, rest = target.at.brief(), [], ALWAYS
    group = next(iter(over)) if len(over) == 1 else None
    if not isinstance(group, Compound) or not group.values:
        return state.unknown(text, "item", name=text)
    *others, last = group.keys or group.values
    for value in others:
        chosen = state.maybe(kind="item")
        cases.append((state.logic.both(rest, chosen), value))
        rest = state.logic.without(rest, chosen)
    return state.merge([*cases, (rest, last)])


def run_exit(state: State, node: m.Exit) -> Value:
    value = state.value(node.value) if node.value else just(None)
    if node.kind == "raise":
        return state.stop(node)
    departure = Departure(state.path, value, node)
    if node.kind == "return":
        state.frame.returns.append(departure)
    elif not (target := _target_of(state, node)):
        # A `goto` backwards or into a block: it may or may not come by here again.
        state.path = state.logic.both(state.path, state.maybe(node.at.brief(), "opaque"))
        return value
    elif node.kind == "break":
        target.breaks.append(departure)
    else:
        target.continues = state.logic.either(target.continues, state.path)
    state.path = NEVER
    return {}


def run_try(state: State, node: m.Try) -> Value:
    """Anything in the body may raise, so a handler can be reached from its start."""
    logic, start, already = state.logic, state.path, len(state.raised)
    statements = node.body.body if isinstance(node.body, m.Block) else []
    first = (statements[0].at if statements else node.body.at).brief(60)
    throws = state.maybe(f"{first} raises") if node.handlers else NEVER
    state.path = logic.without(start, throws)
    state.value(node.body)
    caught = logic.both(start, throws)
    if node.handlers:
        caught = logic.either(caught, logic.any(d.condition for d in state.raised[already:]))
        del state.raised[already:]
    if node.otherwise and state.path:
        state.value(node.otherwise)
    after = state.path
    for handler in node.handlers:
        chosen = ALWAYS if handler is node.handlers[-1] else state.maybe()
        state.path, caught = logic.both(caught, chosen), logic.without(caught, chosen)
        state.value(handler)
        after = logic.either(after, state.path)
    if node.final:
        state.path = start
        state.value(node.final)
        after = logic.both(after, state.path)
    state.path = after
    return just(None)


def join(state: State, ends: list[Departure]) -> Value:
    """Go on from wherever one of these was reached."""
    state.path = state.logic.any(end.condition for end in ends)
    return state.narrow(state.merge((end.condition, end.value) for end in ends))


def _compiled(state: State, node: m.If) -> Value:
    """A declaration takes the place of an earlier one only in the builds that have it."""
    with state.scope():
        value, declared = _branch(state, node), state.frame.scopes[-1]
    for name, slot in declared.items():
        earlier = state.slot(name)
        holds = all_hold(state, [node.test])
        state.declare(name, state.select(holds, slot.value, earlier.value if earlier else {}))
    return value


def _branch(state: State, node: m.If) -> Value:
    """An `else if` chain is taken in a loop, so its length costs no stack."""
    ends = []
    rest: m.Node | None = node
    while isinstance(rest, m.If) and state.path:
        holds = state.test(rest.test)
        otherwise = state.logic.without(state.path, holds)
        state.path = state.logic.both(state.path, holds)
        value = state.value(rest.then) if state.path else {}
        ends.append(Departure(state.path, value, rest))
        state.path, rest = otherwise, rest.otherwise
    value = state.value(rest) if rest and state.path else just(None)
    return join(state, [*ends, Departure(state.path, value, node)])


def _switch(state: State, node: m.Match) -> Value:
    logic, target = state.logic, BreakTarget(node)
    with state.scope():
        subject = state.value(node.subject)
        start = state.path
        hits = [_arm_matches(state, subject, arm) for arm in node.arms]
        labelled = logic.any(hit for hit, arm in zip(hits, node.arms, strict=True) if arm.pattern)
        unmatched, state.path = logic.without(start, labelled), NEVER
        state.frame.targets.append(target)
        for hit, arm in zip(hits, node.arms, strict=True):
            state.path = logic.either(
                state.path, logic.both(start if arm.pattern else unmatched, hit)
            )
            unmatched = unmatched if arm.pattern else logic.without(unmatched, hit)
            if state.path:
                state.value(arm.body)
        state.frame.targets.pop()
    return join(
        state, [Departure(logic.either(state.path, unmatched), just(None), node), *target.breaks]
    )


def _arm_matches(state: State, subject: Value, arm: m.MatchArm) -> Condition:
    state.node = arm
    hit = matches(state, subject, arm.pattern) if arm.pattern else ALWAYS
    if arm.guard and hit:
        path, state.path = state.path, state.logic.both(state.path, hit)
        hit = state.logic.both(hit, state.test(arm.guard))
        state.path = path
    return hit


def _target_of(state: State, node: m.Exit) -> BreakTarget | None:
    for target in reversed(state.frame.targets):
        held = target.node
        if node.label:
            if not isinstance(held, m.Match) and held.label == node.label:
                return target
        elif isinstance(held, m.Loop) or (isinstance(held, m.Match) and node.kind == "break"):
            return target
    return None


def _items(over: Value) -> list[Value] | None:
    """The elements, if they are few and known."""
    leaf: Leaf = next(iter(over)) if len(over) == 1 else None
    if isinstance(leaf, Compound) and not leaf.type and 0 < len(leaf.values) <= _MAX_UNROLLED:
        return leaf.keys or leaf.values
    if isinstance(leaf, Interval) and isinstance(leaf.low, int) and isinstance(leaf.high, int):
        few = 0 < leaf.high - leaf.low <= 4
        return [just(number) for number in range(leaf.low, leaf.high)] if few else None
    return None


def _rounds(state: State, loop: m.Loop) -> int:
    """How often `for (i = 0; i < 4; i++)` runs. Zero if that is not known, or too often."""
    test, step = loop.test, loop.step
    if not (state.counts_loops and isinstance(test, m.Op) and test.operator in ("<", "<=")):
        return 0
    if not isinstance(step, m.Assign) or "++" not in step.at.code:
        return 0
    ends = [leaf for operand in test.operands for leaf in state.value(operand)]
    if len(ends) != 2 or not isinstance(ends[0], int) or not isinstance(ends[1], int):
        return 0
    rounds = ends[1] - ends[0] + (test.operator == "<=")
    return rounds if 0 < rounds <= _MAX_UNROLLED else 0


def _prepare_carried(state: State, loop: m.Loop) -> int:
    """Make counters free, and say how many passes let every other variable settle."""
    carried = set()
    for node in loop.walk():
        if not (isinstance(node, m.Assign) and isinstance(node.target, m.Name)):
            continue
        name, value = node.target.path, node.value
        if slot := state.slot(name):
            if isinstance(value, m.Op) and value.operator in _COUNTING:
                state.overwrite(slot, state.unknown(name, "item"))
            else:
                carried.add(name)
    return min(1 + len(carried), _MAX_PASSES)
