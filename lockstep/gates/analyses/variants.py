"""Compare the variants that a gate admits with those that its dispatch handles.

A first run of each shows what it tests. Then each is run once for every variant.
"""

from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

from lockstep.gates import model as m
from lockstep.gates import vocabulary
from lockstep.gates.evaluator.logic import NEVER, Condition, Symbol, TooComplexError, Verdict
from lockstep.gates.evaluator.machine import Machine
from lockstep.gates.evaluator.state import Departure, Invocation
from lockstep.gates.evaluator.values import ERROR, Group, Leaf, Tag, Value, show
from lockstep.gates.program import Program
from lockstep.gates.results import Coverage, Gap

_MAX_VARIANTS = 256
_MAX_PAIRS = 400
_OTHER = "any other value"

Pins = tuple[tuple[str, Leaf], ...]


class _Subject(NamedTuple):
    """One thing that both functions test, by its text in each."""

    in_gate: str
    in_arms: str
    variants: list[Leaf]


class _Watch(Machine):
    def __init__(self, program: Program, function: m.Function, pins: Pins = ()) -> None:
        super().__init__(program)
        self.function = function
        self.pinned = dict(pins)
        self.tested: dict[str, dict[Leaf, m.Span]] = {}
        self.work: list[tuple[Condition, int]] = []
        """When something is done, and where in the function."""
        self.ends = self.run(function)

    def on_compare(self, symbol: Symbol, constant: Leaf) -> None:
        if symbol.kind == "free" and not symbol.is_variable and constant is not None and self.node:
            self.tested.setdefault(symbol.text, {}).setdefault(constant, self._outermost(self.node))

    def is_enumerator(self, tag: Tag) -> bool:
        return tag in self.pinned.values() or super().is_enumerator(tag)

    def must_follow(self, function: m.Function) -> bool | None:
        """A dispatch may hand over to a second one of any size."""
        is_near = len(self.frames) < 4 and function.path == self.function.path
        return (is_near and "__global__" not in function.marks and _branches(function)) or None

    def value(self, node: m.Node) -> Value:
        is_work = isinstance(node, m.Assign) and not isinstance(node.target, m.Bind)
        if is_work or isinstance(node, m.Loop):
            self.work.append((self.path, self._outermost(node).end))
        return super().value(node)

    def intercept(self, call: Invocation) -> Value | None:
        if not vocabulary.only_logs(call.node) and not vocabulary.is_bookkeeping(call.name):
            self.work.append((self.path, self._outermost(call.node).end))
        return None

    def _outermost(self, node: m.Node) -> m.Span:
        return next((f.call for f in self.frames if f.function and f.call), node).at.written


def coverage(program: Program, gate: m.Function, arms: m.Function) -> Coverage | None:
    """None if the two test nothing in common."""
    try:
        return _Comparison(program, gate, arms).run()
    except (TooComplexError, RecursionError):
        sites = gate.header.site(gate.symbol), arms.header.site(arms.symbol)
        return Coverage((Gap("its variants", *sites, False, ("code too complex to follow",)),), 0)


class _Comparison:
    def __init__(self, program: Program, gate: m.Function, arms: m.Function) -> None:
        self.program = program
        self.gate, self.arms = _Watch(program, gate), _Watch(program, arms)
        self.operation: Pins = ()

    def run(self) -> Coverage | None:
        subjects = list(self._subjects())
        if not subjects:
            return None
        self.operation = self._operation({subject.in_gate for subject in subjects})
        gaps: dict[tuple[tuple[int, Leaf], ...], Gap] = {}
        for size in (1, 2):
            for chosen in combinations(range(len(subjects)), size):
                choices = list(product(*([(i, v) for v in subjects[i].variants] for i in chosen)))
                for choice in choices if len(choices) <= _MAX_PAIRS else ():
                    is_known = any((single,) in gaps for single in choice)
                    if not is_known and (gap := self._gap([(subjects[i], v) for i, v in choice])):
                        gaps[choice] = gap
        return Coverage(tuple(gaps.values()), sum(len(subject.variants) for subject in subjects))

    def _gap(self, choice: list[tuple[_Subject, Leaf]]) -> Gap | None:
        admitted, doubts = self._admits((*self.operation, *((s.in_gate, v) for s, v in choice)))
        if admitted == "no":
            return None
        run = _Watch(self.program, self.arms.function, tuple((s.in_arms, v) for s, v in choice))
        logic, (subject, variant) = run.logic, choice[0]
        tests = self.arms.tested[subject.in_arms]
        first = min(at.start for at in tests.values())
        # A return before the variant is looked at, as for empty input, handles none of them.
        ends = [end for end in run.ends if end.node.at.written.end >= first]
        if not ends and not run.raised:
            return None
        returns = logic.any(logic.without(end.condition, _is_failure(run, end)) for end in ends)
        gives = (end.condition for end in run.ends if not all(map(_is_mere_success, end.value)))
        works = logic.any([*gives, *(when for when, offset in run.work if offset >= first)])
        hidden = [s.text for s in logic.symbols(returns) if s.kind == "opaque"]
        hidden = [text for text in hidden if subject.in_arms in text.replace("->", ".")]
        is_doubtful = bool(hidden) and logic.verdict(returns) == "unknown"
        is_refused = is_doubtful or logic.verdict(returns) == "no"
        may_idle = len(tests) > 1 or _branches(run.function)
        if not is_refused and not (may_idle and logic.verdict(logic.both(returns, works)) == "no"):
            return None
        doubts += tuple(dict.fromkeys(hidden)) if is_doubtful else ()
        name = " with ".join(self._spelled(s, v, alone=len(choice) == 1) for s, v in choice)
        gate, arms = self.gate.function, self.arms.function
        admitting = self.gate.tested.get(subject.in_gate, {})
        at = next(
            (at for leaf, at in admitting.items() if show(leaf) == show(variant)), gate.header
        )
        gate_site = at.site(gate.symbol, f"admits {name}")
        refusal = _refusal(run) if is_refused else None
        label = f"{'refuses' if is_refused else 'does nothing for'} {name}"
        return Gap(
            name, gate_site, (refusal or arms.header).site(arms.symbol, label), is_refused, doubts
        )

    def _admits(self, pins: Pins) -> tuple[Verdict, tuple[str, ...]]:
        run = _Watch(self.program, self.gate.function, pins)
        logic, says_nothing = run.logic, all(set(end.value) == {None} for end in self.gate.ends)
        admitted = logic.any(
            end.condition
            if says_nothing
            else logic.both(end.condition, run.where(end.value, lambda leaf: _is_yes(run, leaf)))
            for end in run.ends
        )
        verdict = logic.verdict(admitted)
        doubts = (symbol.text for symbol in logic.symbols(admitted) if symbol.kind == "opaque")
        return verdict, tuple(dict.fromkeys(doubts)) if verdict == "unknown" else ()

    def _subjects(self) -> Iterator[_Subject]:
        free = dict(self.gate.tested)
        pairs = [(self._affinity(g, a), g, a) for a in self.arms.tested for g in free]
        taken = set()
        for affinity, in_gate, in_arms in sorted(pairs, key=lambda pair: pair[0], reverse=True):
            if affinity[0] and in_gate in free and in_arms not in taken:
                taken.add(in_arms)
                yield _Subject(
                    in_gate,
                    in_arms,
                    self._variants([*free.pop(in_gate), *self.arms.tested[in_arms]]),
                )
        for in_arms, tested in self.arms.tested.items():
            # A gate that does not look at what the dispatch switches on admits all of it.
            if not taken and not any(isinstance(t, int | float) for t in tested):
                taken.add(in_arms)
                yield _Subject(self._namesake(in_arms), in_arms, self._variants(list(tested)))

    def _operation(self, shared: set[str]) -> Pins:
        """One gate may serve many operations. `OP_MIRROR` is the case for `run_mirror`."""
        own, pins = set(vocabulary.words(self.arms.function.name)), []
        for text, tested in self.gate.tested.items():
            named = {leaf: set(vocabulary.words(show(leaf))) for leaf in tested}
            common = set.intersection(*named.values())
            fitting = [leaf for leaf, words in named.items() if set() < words - common <= own]
            if fitting and text not in shared:
                pins.append((text, max(fitting, key=lambda leaf: len(named[leaf]))))
        return tuple(pins)

    def _namesake(self, in_arms: str) -> str:
        names = [parameter.name for parameter in self.gate.function.code.parameters]
        root, dot, rest = in_arms.partition(".")
        return in_arms if root in names or len(names) != 1 else names[0] + dot + rest

    def _affinity(self, in_gate: str, in_arms: str) -> tuple[bool, int, int]:
        ours, theirs = self.gate.tested[in_gate], self.arms.tested[in_arms]
        shared = len({show(leaf) for leaf in ours} & {show(leaf) for leaf in theirs})
        tails = zip(reversed(in_gate.split(".")), reversed(in_arms.split(".")), strict=False)
        alike = sum(a == b for a, b in tails)
        if all(isinstance(leaf, int | float) for leaf in (*ours, *theirs)):
            return len(theirs) > 1 and (shared > 1 or alike > 0), alike, shared
        is_related = bool(shared or alike) or bool(
            set(self._members(ours)) & set(self._members(theirs))
        )
        return is_related, alike, shared

    def _members(self, tested: "dict[Leaf, m.Span] | list[Leaf]") -> list[Tag]:
        tag = next((leaf for leaf in tested if isinstance(leaf, Tag)), None)
        sources = (self.arms.function.at.source, self.gate.function.at.source)
        enum = tag and next(
            filter(None, (self.program.enum_of(tag.path, s) for s in sources)), None
        )
        if not tag or not enum:
            return []
        scope = tag.path.removesuffix(tag.name)
        return [Tag(scope + name) for name in enum[1] if not _is_sentinel(name)]

    def _variants(self, tested: list[Leaf]) -> list[Leaf]:
        """Those that are named, and those that are not: the rest of the enum, or one stranger."""
        if numbers := {leaf for leaf in tested if isinstance(leaf, int)}:
            beside = {n + step for n in numbers for step in (-1, 1) if n + step > 0}
            return [*sorted(numbers | beside)[:_MAX_VARIANTS]]
        tag = next((leaf for leaf in tested if isinstance(leaf, Tag)), None)
        other = Tag(tag.path.removesuffix(tag.name) + _other_name(tag)) if tag else _OTHER
        variants = [*tested, *self._members(tested)] if self._members(tested) else [*tested, other]
        return list({show(leaf): leaf for leaf in variants}.values())[:_MAX_VARIANTS]

    def _spelled(self, subject: _Subject, variant: Leaf, *, alone: bool) -> str:
        text = _OTHER if _OTHER in show(variant) else show(variant)
        return text if alone and not isinstance(variant, int) else f"{subject.in_arms} = {text}"


def _other_name(tag: Tag) -> str:
    """A name of the same family as the tag, so that the two are taken to differ."""
    return _OTHER if "." in tag.path else f"{tag.name.partition('_')[0]}_{_OTHER}"


def _is_sentinel(name: str) -> bool:
    found = vocabulary.words(name)
    return bool(found) and (found[-1] in ("count", "last", "end") or "num" in found[:2])


def _branches(function: m.Function) -> bool:
    return any(isinstance(node, m.Match) for node in function.code.walk())


def _is_yes(run: _Watch, leaf: Leaf) -> Condition:
    if isinstance(leaf, Tag) and run.is_enumerator(leaf):
        return int(not vocabulary.is_error_code(leaf.name) and leaf.name != "No")
    if leaf is ERROR:
        return NEVER
    value: Value = {leaf: 1}
    inside = run.unwrap(value) if getattr(leaf, "type", "") == "Some" else value
    return run.truth(inside) if inside is value else run.logic.negate(inside.get(False, NEVER))


def _is_mere_success(leaf: Leaf) -> bool:
    if isinstance(leaf, Group):
        return all(_is_mere_success(inner) for value in leaf.values for inner in value)
    if isinstance(leaf, Tag):
        return bool({"success", "ok"} & set(vocabulary.words(leaf.name)))
    return leaf is None or leaf is True or leaf == 0


def _is_failure(run: _Watch, end: Departure) -> Condition:
    def fails(leaf: Leaf) -> Condition:
        is_code = isinstance(leaf, Tag) and vocabulary.is_error_code(leaf.name)
        is_negative = isinstance(leaf, int) and leaf < 0
        is_nothing = leaf is None and isinstance(end.node, m.Exit) and end.node.value is not None
        return int(leaf is ERROR or leaf is False or is_code or is_negative or is_nothing)

    return run.where(end.value, fails)


def _refusal(run: _Watch) -> m.Span | None:
    places = [departure.node.at.written for departure in (*run.ends, *run.raised)]
    inside = [at for at in places if run.function.at.holds(at) and at != run.function.code.body.at]
    return max(inside, key=lambda at: at.start, default=None)
