"""A first look at a gate and its dispatch: which input they share, and its operations."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator.logic import Symbol
from lockstep.semantics.gates.evaluator.values import Leaf, Tag, show
from lockstep.semantics.gates.program import Program
from lockstep.semantics.gates.support import conventions
from lockstep.semantics.gates.support.inputs import Domain, Naming, Path, members
from lockstep.semantics.gates.support.survey import QuickRun
from lockstep.semantics.gates.vocabulary import words

Pins = tuple[tuple[str, Leaf], ...]
"""Values for parts of the input, by their text in the gate."""
_QUALIFIERS = {"const", "struct", "enum", "class", "mut", "volatile", "restrict"}


class Pairing(NamedTuple):
    gate: m.HostFunction
    arms: m.HostFunction
    aliases: dict[str, Path]
    """By its text in the dispatch, each part of the gate's input that it has a name for."""
    carriers: tuple[str, ...]
    """The parameters that the dispatch finds its input by, if it is not one of them."""
    domains: dict[str, Domain]
    selector: Symbol | None
    """What holds the operation, as the gate has it."""
    selector_path: Path
    selector_in_arms: str
    operations: tuple[Leaf, ...]
    """Empty for a dispatch that is about one operation."""
    pins: Pins
    """That one operation, if the gate serves several."""
    cases: dict[str, Naming]
    """Where the dispatch names each operation."""
    start: int
    """Where the dispatch starts to choose. A return before it, as for no work, handles nothing."""
    says_nothing: bool
    """Whether the gate admits by not raising."""


def pair(program: Program, gate: m.HostFunction, arms: m.HostFunction) -> Pairing:
    ours, theirs = QuickRun(program, gate), QuickRun(program, arms)
    alike = sorted(_alike(ours, theirs), key=lambda pair: _affinity(ours, theirs, *pair))
    shared = next((pair for pair in reversed(alike) if theirs.holds_operations(pair[1])), None)
    # An accessor may find the input in several ways, and then the same `switch` tests each.
    ways = [
        p
        for p in alike
        if shared and p[0] is shared[0] and theirs.tested[p[1]] == theirs.tested[shared[1]]
    ]
    aliases = dict(_common_owner(ours, theirs, *way) for way in ways)
    aliases = _by_name(ours, arms, aliases) | aliases
    _add_by_type(gate, arms, aliases)
    if not aliases and alike:
        aliases = _by_test(ours, theirs, *alike[-1])
    if not aliases and len(_inputs(gate)) == 1 and (tested := theirs.roots_tested()):
        aliases = {tested[0]: (_inputs(gate)[0].name,)}
    selector, pins = (shared[0], ()) if shared else _own_operation(ours, theirs)
    cases = {show(tag): case for tag, case in theirs.tested[shared[1]].items()} if shared else {}
    named = [*ours.tested[shared[0]], *theirs.tested[shared[1]]] if shared else []
    base = theirs.base(shared[1])[0] if shared else None
    return Pairing(
        gate,
        arms,
        aliases,
        () if not base or base.text in theirs.parameters else theirs.parameters_in(base),
        _domains(ours, theirs, selector),
        selector,
        ours.about(selector).path,
        shared[1].text if shared else "",
        tuple({show(tag): tag for tag in named if isinstance(tag, Tag | str)}.values()),
        pins,
        cases,
        theirs.start(shared[1] if shared else None),
        bool(ours.ends) and all(set(end.value) == {None} for end in ours.ends),
    )


def _alike(ours: QuickRun, theirs: QuickRun) -> Iterator[tuple[Symbol, Symbol]]:
    """The things that the two compare with the same kind of constants."""
    for in_gate, admitted in ours.tested.items():
        for in_arms, handled in theirs.tested.items() if ours.about(in_gate).parts else ():
            is_namesake = in_gate.name == in_arms.name != ""
            if all(isinstance(value, int | float) for value in (*admitted, *handled)):
                is_alike = is_namesake and len(handled) > 1
            else:
                is_alike = is_namesake or bool(ours.enum(in_gate) & theirs.enum(in_arms))
            if is_alike:
                yield in_gate, in_arms


def _affinity(
    ours: QuickRun, theirs: QuickRun, in_gate: Symbol, in_arms: Symbol
) -> tuple[int, ...]:
    shared = len({*map(show, ours.tested[in_gate])} & {*map(show, theirs.tested[in_arms])})
    if theirs.holds_operations(in_arms):
        # The outermost `switch` wins, since one of its cases may hold another.
        has_cases = any(mention.is_case for mention in theirs.tested[in_arms].values())
        return 2, has_cases, -min(theirs.offsets.get(in_arms, [0])), shared
    is_same = ours.base(in_gate)[1] == theirs.base(in_arms)[1]
    return is_same, len({*words(in_gate.text)} & {*words(in_arms.text)}), shared


def _common_owner(
    ours: QuickRun, theirs: QuickRun, in_gate: Symbol, in_arms: Symbol
) -> tuple[str, Path]:
    """If `a.kind` is `b.src.kind`, then `a` is `b.src`."""
    while True:
        first, second = ours.about(in_gate), theirs.about(in_arms)
        is_same = first.operation == second.operation and first.operands[1:] == second.operands[1:]
        owner, other = (
            (first.operands[0], second.operands[0]) if is_same and first.operation else (None, None)
        )
        if not isinstance(owner, Symbol) or not isinstance(other, Symbol):
            return in_arms.text, first.path
        in_gate, in_arms = owner, other


def _by_test(ours: QuickRun, theirs: QuickRun, in_gate: Symbol, in_arms: Symbol) -> dict[str, Path]:
    text, path = _common_owner(ours, theirs, in_gate, in_arms)
    owner = text.rpartition(".")[0]
    # The gate takes the fields one by one that the dispatch takes in a struct.
    fields = {f"{owner}.{name}": (name,) for name in ours.parameters if owner and len(path) == 1}
    return {**fields, text: path} if path else {}


def _by_name(ours: QuickRun, arms: m.HostFunction, known: dict[str, Path]) -> dict[str, Path]:
    """`rows` is the gate's `rows` or `op.rows`, and `src1` is its `op.src[1]`."""
    paths = [about.path for about in ours.derivations.values() if about.path]
    found: dict[str, Path] = {}
    for parameter in _inputs(arms):
        *stem, last = words(parameter.name) or ("",)
        for path in paths if parameter.name not in known else ():
            spelled = words(" ".join(map(str, path[1:] or path)))
            if spelled == (*stem, last) and path not in known.values():
                found.setdefault(parameter.name, path)
            elif last.isdecimal() and isinstance(path[-1], int) and list(spelled[:-1]) == stem:
                found.setdefault(parameter.name, (*path[:-1], int(last)))
    return found


def _add_by_type(gate: m.HostFunction, arms: m.HostFunction, aliases: dict[str, Path]) -> None:
    for own in _inputs(gate):
        rest = [p for p in _inputs(arms) if p.name not in aliases and _type(p) == _type(own)]
        rivals = [p for p in _inputs(gate) if _type(p) == _type(own)]
        if rest[1:]:
            rest = [p for p in rest if conventions.is_result(p.name)]
        is_struct = _type(own) and not re.fullmatch(
            r"\w*(?:int|size|float|bool|32|64)\w*", _type(own)
        )
        if len(rest) == len(rivals) == 1 and is_struct and (own.name,) not in aliases.values():
            aliases[rest[0].name] = (own.name,)


def _inputs(function: m.HostFunction) -> list[m.Parameter]:
    found = [p for p in function.code.parameters if not conventions.is_run_time(p.name)]
    return [p for p in found if p.name not in ("self", "cls")] or found


def _type(parameter: m.Parameter) -> str:
    written = re.findall(r"\w+", parameter.at.code.partition("=")[0])
    return " ".join(word for word in written if word not in (*_QUALIFIERS, parameter.name))


def _own_operation(ours: QuickRun, theirs: QuickRun) -> tuple[Symbol | None, Pins]:
    """One gate may serve many operations. `OP_MIRROR` is the case for `run_mirror`."""
    own = set(words(theirs.function.name))
    in_arms = {show(leaf) for tested in theirs.tested.values() for leaf in tested}
    selector, pins = None, []
    for symbol, tested in ours.tested.items():
        named = {leaf: set(words(show(leaf))) for leaf in tested}
        common = set.intersection(*named.values())
        fitting = [leaf for leaf, parts in named.items() if set() < parts - common <= own]
        if fitting and in_arms.isdisjoint(map(show, tested)):
            selector = selector or symbol
            pins.append((symbol.text, max(fitting, key=lambda leaf: len(named[leaf]))))
    return selector, tuple(pins)


def _domains(ours: QuickRun, theirs: QuickRun, selector: Symbol | None) -> dict[str, Domain]:
    """By the name of the field, so that the type of one operand tells about all the others."""
    tested: dict[str, list[Leaf]] = {}
    for survey in (ours, theirs):
        for symbol, constants in survey.tested.items():
            if symbol.name and (survey.about(symbol).path or symbol is selector):
                tested.setdefault(symbol.name, []).extend(
                    c for c in constants if isinstance(c, Tag)
                )
    sources = [ours.function.at.source, theirs.function.at.source]
    domains = {}
    for name, tags in tested.items():
        whole = members(ours.program, tags, sources)
        strangers = {*map(show, tags)} - {*map(show, whole)}
        if tags and (not whole or all(map(conventions.is_sentinel, strangers))):
            domains[name] = Domain(tuple(whole or dict.fromkeys(tags)), bool(whole))
    return domains
