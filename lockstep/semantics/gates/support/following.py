"""Follow the input through a gate or a dispatch, into every function that is given it."""

import re
from collections import Counter
from collections.abc import Hashable
from functools import lru_cache
from math import prod
from typing import NamedTuple

from msgspec.structs import replace

from lockstep.core.groups import gathered
from lockstep.semantics.gates import model as m
from lockstep.semantics.gates import vocabulary
from lockstep.semantics.gates.evaluator import library
from lockstep.semantics.gates.evaluator.control import join
from lockstep.semantics.gates.evaluator.functions import candidates, is_pure, run_alternatives
from lockstep.semantics.gates.evaluator.logic import (
    ALWAYS,
    NEVER,
    Condition,
    Symbol,
    TooComplexError,
)
from lockstep.semantics.gates.evaluator.patterns import spoil
from lockstep.semantics.gates.evaluator.state import Departure, Invocation
from lockstep.semantics.gates.evaluator.values import Compound, Leaf, Tag, Value, items_of, just
from lockstep.semantics.gates.program import Program
from lockstep.semantics.gates.support import conventions
from lockstep.semantics.gates.support.expressions import ExpressionEvaluator
from lockstep.semantics.gates.support.inputs import Domain
from lockstep.semantics.gates.support.variants import SOME_FUNCTION
from lockstep.source.languages import C

_MAX_DEPTH = 14
_MAX_CALL_STEPS = 100_000
_MAX_ARGUMENT_CHOICES = 8
_MAX_EXACT_COST = 1_500
"""Once a function has taken this many steps, it is no longer run for each set of constants."""
_MAX_FUNCTIONS = 8
_MAX_RESULTS = 40
_SMALL = 400
"""Characters. A function that is given no input is read only if it is as small as a flag's test."""
_LARGE = 2_000
_MAY_REFUSE = re.compile(r"(?i)assert|abort|throw|raise|panic|unreachable|return (?:false|null)")


class Summary(NamedTuple):
    """What a function does with some arguments, whichever way it was reached."""

    returns: Condition
    value: Value
    raised: list[Departure]


class Follower(ExpressionEvaluator):
    def __init__(self, program: Program, domains: dict[str, Domain]) -> None:
        super().__init__(program, domains)
        self.carriers: set[Symbol] = set()
        """The parameters that the dispatch finds its input by, such as a graph and an index."""
        self.work: list[tuple[Condition, int]] = []
        """When something is done, and where in the outermost function."""
        self.unfollowed: dict[str, m.Span] = {}
        """Why the run is not complete, and where."""
        self.undefined: dict[str, m.Span] = {}
        """The functions that the dispatch itself hands the input to, and that no host file has."""
        self.vouched_for: set[Symbol] = set()
        """The parts of the input that a maker asserts something about, which was not understood."""
        self.has_followed = False
        """Whether the dispatch has handed the whole input to a function that was read."""
        self.homes: dict[m.Node, m.HostFunction] = {}
        """The function of each statement that refuses."""
        self._costs: Counter[m.HostFunction] = Counter()
        self._summaries: dict[Hashable, Summary] = {}

    def intercept(self, call: Invocation) -> Value | None:
        name = m.last_part(call.name)
        passed = [call.receiver or {}, *call.passed]
        leaves = [leaf for value in passed for leaf in value]
        has_input = any(map(self.matters, leaves)) or self._is_carried(leaves)
        is_layout = conventions.is_layout(name) and {"is", "are"} & {*vocabulary.words(name)}
        if has_input and is_layout and not _takes_more(leaves):
            return self._fact(call, passed)
        if has_input and vocabulary.words(name)[-2:] == ("is", "empty") and not _takes_more(leaves):
            return just(False)  # Nothing is promised about an empty input.
        is_whole = (len(self.about(leaf).path) == 1 for leaf in leaves)
        is_handed_over = len(self.frames) == 2 and self.is_dispatch and any(is_whole)
        found = self._definitions(call) if has_input or call.receiver is None else []
        found = found if has_input else [f for f in found if len(f.at.code) <= _SMALL]
        if found and self.is_dispatch and self.is_aside(call, found, leaves):
            return self.unrelated(call.node.at.brief(), *leaves)
        if found and has_input and all(map(_measures, found)):
            return self._fact(call, passed)
        if found and (value := self.enter(call, found)) is not None:
            self.has_followed |= is_handed_over
            return value
        if (value := library.accessor(self, call)) is not None:
            return value
        if self.program.never_returns(name, call.node.at.source):
            return self.stop(call.node)
        is_getter = conventions.is_getter(name) or (call.receiver and not call.arguments)
        states_fact = conventions.is_predicate(name) and not any(map(self.is_variant, leaves))
        if not found and (is_getter or states_fact):
            return self._fact(call, passed)
        if not found and is_handed_over:
            self.undefined.setdefault(name, call.node.at)
        return self.unrelated(
            call.node.at.brief(), *leaves, role="unread" if has_input else "other"
        )

    def matters(self, leaf: Leaf) -> bool:
        if isinstance(leaf, Compound):
            return any(map(self.matters, items_of(leaf)))
        if isinstance(leaf, Tag):
            return self.is_enumerator(leaf)
        return self.about(leaf).role == "input"

    def enter(self, call: Invocation, found: list[m.HostFunction]) -> Value | None:
        """The result of a call, from the function's summary. None if a bound was hit."""
        if any(frame.function in found for frame in self.frames):
            return None
        if is_blurred := self.is_dispatch and self._costs[found[0]] > _MAX_EXACT_COST:
            call = self._blurred(call)
        passed = (call.receiver or {}, *call.passed)
        values = (*passed, *map(self.value, call.node.generics))
        key = (self.is_dispatch, *found, *call.keywords, *(tuple(v.items()) for v in values))
        if key in self._summaries:
            for parameter, node in zip(found[0].code.parameters, call.node.arguments, strict=False):
                if parameter.is_output:
                    spoil(self, node)
        elif summary := self._summarise(call, found):
            self._summaries[key] = summary
        else:
            self.unfollowed.setdefault(f"{found[0].name} is too complex", found[0].header)
            return None
        returns, value, raised = self._summaries[key]
        reached = ((self.logic.both(self.path, d.condition), d.node) for d in raised)
        self.raised += [Departure(condition, {}, node) for condition, node in reached if condition]
        self.path = self.logic.both(self.path, returns)
        return self.unrelated(f"result {self.serial}") if is_blurred else self.narrow(value)

    def _blurred(self, call: Invocation) -> Invocation:
        """With the input alone, so that one summary serves every instance of a template."""

        def blurred(position: int, value: Value) -> Value:
            is_kept = all(self.about(leaf).path or leaf in self.carriers for leaf in value)
            return value if is_kept else self.unrelated(f"argument {position}")

        arguments = [blurred(*each) for each in enumerate(call.arguments)]
        return call._replace(node=replace(call.node, generics=[]), arguments=arguments)

    def leave(self) -> Condition:
        """When the function that has just run is bound to fail, though it returned."""
        return NEVER

    def stop(self, node: m.Node) -> Value:
        self._note_home(node)
        return super().stop(node)

    def require(self, condition: Condition, node: m.Node) -> None:
        self._note_home(node)
        if self.is_making:
            unsolved = (s for s in self.logic.symbols(condition) if self.about(s).role == "other")
            self.vouched_for.update(part for s in unsolved for part in self.about(s).parts)
        presumed = self.logic.forget(condition, lambda symbol: self.about(symbol).role == "other")
        super().require(presumed, node)

    def on_lost(self, node: m.Unread) -> None:
        if _MAY_REFUSE.search(node.at.code):
            self.unfollowed.setdefault("some code could not be parsed", node.at)

    def on_work(self, node: m.Node) -> None:
        if len(self.frames) == 2 or not self.frame.function:
            outer = next((frame.call for frame in self.frames if frame.call), node)
            self.work.append((self.path, outer.at.written.end))

    def _note_home(self, node: m.Node) -> None:
        if running := self.running:
            self.homes[node] = running[-1]

    def _summarise(self, call: Invocation, found: list[m.HostFunction]) -> Summary | None:
        if len(self.frames) > _MAX_DEPTH:
            return None
        outer = self.path, self.raised, self.step_limit, self.source
        self.path, self.raised = ALWAYS, []
        self._costs[found[0]] -= self._cost()
        self.step_limit = min(self.step_limit, self.steps + _MAX_CALL_STEPS)
        try:
            with self.logic.allowing(6 * _MAX_CALL_STEPS):
                value = self._run_any(call, found)
                self.path = self.logic.without(self.path, self.leave())
                return Summary(self._unspent(self.path), self._condensed(value), self._by_place())
        except TooComplexError:
            return None
        finally:
            self.path, self.raised, self.step_limit, self.source = outer
            self._costs[found[0]] += self._cost()

    def _cost(self) -> int:
        return self.steps + self.logic.size // 8

    def _run_any(self, call: Invocation, found: list[m.HostFunction]) -> Value:
        """Overloads are told apart by types, which are not known, so any of them may be meant."""
        if len(found) == 1 or all(map(self.program.conditions, found)):
            return run_alternatives(self, call, found)
        rest, ends = self.path, []
        for function in found:
            chosen = ALWAYS if function is found[-1] else self.maybe()
            self.path, rest = self.logic.both(rest, chosen), self.logic.without(rest, chosen)
            value = run_alternatives(self, call, [function])
            ends.append(Departure(self.path, value, call.node))
        return join(self, ends)

    def _by_place(self) -> list[Departure]:
        places = gathered((way.node, self._unspent(way.condition)) for way in self.raised)
        return [Departure(self.logic.any(each), {}, node) for node, each in places.items()]

    def _unspent(self, condition: Condition) -> Condition:
        return self.logic.forget(condition, self.is_spent)

    def _condensed(self, value: Value) -> Value:
        """With one unknown for each alternative, in the place of all the tests of the device."""
        functions = [leaf for leaf in value if isinstance(leaf, Tag) and leaf.name.islower()]
        if len(functions) > _MAX_FUNCTIONS:  # One for each type. What matters is if there is none.
            rest = {leaf: guard for leaf, guard in value.items() if leaf not in functions}
            value = rest | {SOME_FUNCTION: self.logic.any(value[leaf] for leaf in functions)}
        possible = {leaf: self._unspent(guard) for leaf, guard in value.items()}
        if possible == value:
            return value
        if len(value) > _MAX_RESULTS:
            return self.unrelated(f"result {self.serial}", *value)
        logic, later, taken, condensed = self.logic, list(possible.values()), NEVER, Value()
        for leaf, guard in possible.items():
            del later[0]
            chosen = logic.choose(logic.any(later), self.maybe(), ALWAYS)
            condensed[leaf] = logic.without(logic.both(guard, chosen), taken)
            taken = logic.either(taken, condensed[leaf])
        return condensed

    def _definitions(self, call: Invocation) -> list[m.HostFunction]:
        return [f for f in candidates(self, call) if not {"__global__", "__kernel"} & {*f.marks}]

    def is_aside(self, call: Invocation, found: list[m.HostFunction], leaves: list[Leaf]) -> bool:
        """Whether it only works out a size for the device, or takes memory."""
        if all("constexpr" in f.marks and len(f.at.code) > _LARGE for f in found):
            return not any(leaf in self.objects for leaf in leaves)  # A table of tuned sizes.
        symbols = [leaf for leaf in leaves if isinstance(leaf, Symbol)]
        inputs = [symbol for symbol in symbols if self.about(symbol).role == "input"]
        has_object = any(self.about(s).path and not self.is_number(s) for s in inputs)
        if has_object or self._is_carried(leaves):
            return False
        is_small = call.receiver is None and all(len(f.at.code) <= _SMALL for f in found)
        if len(inputs) == len(symbols) or is_small:
            return False
        may_refuse = inputs and any(_MAY_REFUSE.search(f.at.code) for f in found)
        is_c_method = call.receiver is not None and call.node.language is C
        return is_c_method or (all(map(is_pure, found)) and not may_refuse)

    def _is_carried(self, leaves: list[Leaf]) -> bool:
        return bool(self.carriers) and self.carriers <= set(leaves)

    def _fact(self, call: Invocation, passed: list[Value]) -> Value:
        """The same pure function of the same arguments is the same value, on both sides."""
        name, values = m.last_part(call.name), [value for value in passed if value]
        if not values or prod(map(len, values)) > _MAX_ARGUMENT_CHOICES:
            return self.unrelated(call.node.at.brief(), *(leaf for v in values for leaf in v))

        def applied(*leaves: Leaf) -> Value:
            text = library.call_text(call._replace(receiver=call.receiver or None), leaves)
            return self.derive(text, name, *leaves, name=name)

        return self.apply(applied, *values)


def _takes_more(leaves: list[Leaf]) -> bool:
    """A test of a tensor takes one or two. With more, or a constant, it is something else."""
    return len(leaves) > 3 or any(isinstance(leaf, Tag) for leaf in leaves)


@lru_cache(maxsize=4096)
def _measures(function: m.HostFunction) -> bool:
    """Whether it only computes a number from sizes in a loop, such as a count of bytes."""
    code = function.code
    if len(code.parameters) != 1 or not code.find(m.Loop) or code.find(m.Match):
        return False
    returned = [way.value for way in code.find(m.Exit) if way.value]
    is_answer = any(isinstance(v, m.Const) and isinstance(v.value, bool) for v in returned)
    return bool(returned) and not is_answer and not _MAY_REFUSE.search(function.at.code)
