"""One run of a gate and then of its dispatch, on the same input."""

import re
from functools import partial

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates import vocabulary
from lockstep.semantics.gates.evaluator.functions import is_pure
from lockstep.semantics.gates.evaluator.logic import ALWAYS, NEVER, Condition, Symbol
from lockstep.semantics.gates.evaluator.state import Departure, Invocation
from lockstep.semantics.gates.evaluator.values import ERROR, Compound, Leaf, Tag, Value, just
from lockstep.semantics.gates.program import Program
from lockstep.semantics.gates.support.inputs import Naming
from lockstep.semantics.gates.support.makers import MakerFollower, makers
from lockstep.semantics.gates.support.pairing import Pairing, Pins

_MAX_STEPS = 300_000
_STATUS = re.compile(r"(?:\w+::)*([A-Z]\w*)\(")


class SupportRun(MakerFollower):
    def __init__(self, program: Program, pairing: Pairing, pins: Pins) -> None:
        super().__init__(program, pairing.domains)
        self.pairing, self.pinned, self.step_limit = pairing, dict(pins), _MAX_STEPS
        self.operation = pins[-1][1] if pins else None
        self.has_maker = False
        self.case: Naming | None = None
        """Where the function that ran last names the operation."""
        self.case_serial = 0
        """Symbols up to this one come before the gate's `case`, and so concern every operation."""
        self.in_gate: dict[Symbol, dict[Leaf, Naming]] = {}
        self.in_arms: dict[Symbol, dict[Leaf, Naming]] = {}
        self.ends: list[Departure] = []
        self.says_yes: Condition = NEVER
        self._doomed: Condition = NEVER

    def parameter(self, name: str) -> Value:
        if self.is_making:
            return super().parameter(name)
        aliases = self.pairing.aliases
        if self.is_dispatch and aliases.get(name):
            return self.part(aliases[name])
        if not self.is_dispatch and any(path[:1] == (name,) for path in aliases.values()):
            return self.part((name,))
        symbol = self.symbol(name, "free", name=name)
        if self.is_dispatch and self._carries(name):
            self.carriers.add(symbol)
        return just(symbol)

    def admitted(self) -> Condition:
        """When the input can be built, and the gate says yes to it."""
        self.counts_loops, possible, path = True, ALWAYS, self.pairing.selector_path
        if len(path) == 2 and self.pinned:
            found = makers(self.program, str(path[1]), next(iter(self.pinned.values())))
            possible = self.build_input(found, path[:1])
            self.has_maker = possible != NEVER
        self.unfollowed, self.tested, self.case = {}, {}, None
        ends = self.run(self.pairing.gate)
        exits = [end.node for end in ends if isinstance(end.node, m.Exit)]
        if exits and self.operation and not self.case:  # Its `default` stands for the case.
            self.case = Naming(exits[-1].at, None, False)
        self.in_gate = {symbol: dict(tested) for symbol, tested in self.tested.items()}
        self.says_yes = self.logic.any(
            self.logic.both(end.condition, self.pairing.says_nothing or self._is_yes(end.value))
            for end in ends
        )
        self.says_yes = self.spelled_out(self.says_yes)
        return self.logic.both(self.says_yes, self.spelled_out(possible or ALWAYS))

    def dispatch(self) -> None:
        self.counts_loops, self.is_dispatch, self.aliases = False, True, self.pairing.aliases
        self.raised, self.work, self.case, self.tested = [], [], None, {}
        self.ends = self.run(self.pairing.arms)
        self._doomed = self.leave()
        self.in_arms = self.tested
        self.tested = {
            s: self.in_gate.get(s, {}) | self.in_arms.get(s, {})
            for s in {**self.in_gate, **self.in_arms}
        }

    def skips(self) -> Condition:
        """When it returns before it has chosen, with no work done on just that way."""
        logic, start, skipped = self.logic, self.pairing.start, NEVER
        worked = [when for when, offset in self.work if offset < start and when]
        for end in (end for end in self.ends if end.node.at.written.end < start):
            is_handled = any(not logic.without(when, end.condition) for when in worked)
            skipped = logic.either(skipped, self.fails(end) if is_handled else end.condition)
        return skipped

    def is_aside(self, call: Invocation, found: list[m.HostFunction], leaves: list[Leaf]) -> bool:
        """What comes before the `switch` of operations is housekeeping, unless it only tests."""
        at = call.node.at.written
        if self.pairing.operations and len(self.frames) == 2 and at.end < self.pairing.start:
            return self.pairing.gate in found or not all(map(is_pure, found))
        return super().is_aside(call, found, leaves)

    def succeeds(self) -> Condition:
        returns = (self.logic.without(end.condition, self.fails(end)) for end in self.ends)
        return self.logic.without(self.logic.any(returns), self._doomed)

    def works(self) -> Condition:
        gives = (
            self.logic.both(end.condition, self.where(end.value, lambda v: not _is_mere_success(v)))
            for end in self.ends
        )
        done = (when for when, offset in self.work if offset >= self.pairing.start)
        return self.logic.any([*gives, *done])

    def fails(self, end: Departure) -> Condition:
        """When this return says that the work was not done."""
        return self.logic.both(end.condition, self.where(end.value, partial(_is_failure, end)))

    def _carries(self, name: str) -> bool:
        fields = (text.partition(".")[0] for text in self.pairing.aliases if "." in text)
        return name in (self.pairing.carriers or fields)

    def _tag_equals(self, tag: Tag, other: Leaf) -> Condition:
        holds = super()._tag_equals(tag, other)
        is_operation = holds == ALWAYS and tag == self.operation and self.node
        if is_operation and not (self.case and self.case.is_case):
            self.case = self.here()
            if not self.is_dispatch and self.case.is_case:
                self.case_serial = self.serial
        return holds

    def _is_yes(self, answer: Value) -> Condition:
        def is_yes(leaf: Leaf) -> Condition:
            if isinstance(leaf, Tag) and self.is_enumerator(leaf):
                return int(not vocabulary.is_error_code(leaf.name) and leaf.name != "No")
            if isinstance(leaf, Compound) and leaf.type == "Some":
                return self.logic.negate(leaf.values[0].get(False, NEVER))
            return NEVER if leaf is ERROR else self.truth(just(leaf))

        return self.where(answer, is_yes)


def _is_mere_success(leaf: Leaf) -> bool:
    if isinstance(leaf, Compound):
        return all(_is_mere_success(inner) for value in leaf.values for inner in value)
    if isinstance(leaf, Tag):
        return bool({"success", "ok"} & set(vocabulary.words(leaf.name)))
    return leaf is None or leaf is True or leaf == 0


def _is_failure(end: Departure, leaf: Leaf) -> Condition:
    is_code = isinstance(leaf, Tag) and vocabulary.is_error_code(leaf.name)
    if isinstance(leaf, Symbol) and (made := _STATUS.match(leaf.text)):
        is_code = vocabulary.is_error_code(made[1])
    is_negative = isinstance(leaf, int) and leaf < 0
    is_nothing = leaf is None and isinstance(end.node, m.Exit) and end.node.value is not None
    return int(leaf is ERROR or leaf is False or is_code or is_negative or is_nothing)
