"""Split the inputs that are admitted and not handled into a few sets that can be put in words."""

from collections.abc import Iterator
from itertools import islice, product
from typing import Literal, NamedTuple

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator.logic import NEVER, Condition, Symbol, Test
from lockstep.semantics.gates.evaluator.values import Leaf, show
from lockstep.semantics.gates.support.claims import Claims

Kind = Literal["refused", "likely", "idle", "unknown"]
_MAX_SETS = 12
_MAX_LIKELY_CLAUSES = 3
"""The more unsolved conditions have to hold at once, the likelier that they cannot."""
_MAX_VARIANTS = 256


class Clause(NamedTuple):
    """What one symbol is, in a set of inputs."""

    symbol: Symbol
    condition: Condition
    values: list[Leaf]
    """Of a variant."""
    outcomes: list[tuple[Test, bool]]
    """Of anything else."""


class InputSet(NamedTuple):
    clauses: list[Clause]
    inputs: Condition
    """Those that are admitted, fit the clauses and are in no earlier set."""
    kind: Kind
    opaque: tuple[str, ...] = ()

    def combinations(self) -> Iterator[tuple[Leaf, ...]]:
        return islice(product(*(clause.values or [None] for clause in self.clauses)), _MAX_VARIANTS)


class InputSplitter:
    def __init__(self, claims: Claims) -> None:
        self.claims, self.run, self.logic = claims, claims.run, claims.logic
        self.left = claims.admitted

    def sets(self) -> Iterator[InputSet]:
        """The most certain first."""
        claims = self.claims
        for found in self._split(claims.surely_handled, "refused"):
            yield self._doubted(found)
        for found in self._split(claims.handled, "likely"):
            if len(found.clauses) <= _MAX_LIKELY_CLAUSES:
                yield self._doubted(found)
        yield from self._hidden()
        yield from self._idle()

    def everything(self, kind: Kind) -> InputSet:
        return self._take([], kind)

    def _split(self, handled: Condition, kind: Kind) -> Iterator[InputSet]:
        logic, good = self.logic, self.logic.both(self.claims.admitted, handled)
        deciding = logic.symbols(handled)
        if self.left and not handled:
            yield self.everything(kind)
        for symbol in self._in_order(deciding) if logic.without(self.left, handled) else ():
            if symbol in self.claims.values and (clause := self._widened(symbol, [], good)).values:
                yield self._take([clause], kind)
        for _ in range(_MAX_SETS):
            if not (example := logic.example(logic.without(self.left, handled))):
                break
            clauses = [self._clause(symbol, example) for symbol in self._in_order(deciding)]
            yield self._take(self._fewest([c for c in clauses if c.outcomes], good), kind)
        self.left = logic.both(self.left, handled)

    def _in_order(self, symbols: list[Symbol]) -> list[Symbol]:
        """As the dispatch tests them."""
        order = {symbol: position for position, symbol in enumerate(self.run.in_arms)}
        return sorted(symbols, key=lambda symbol: (order.get(symbol, len(order)), symbol.serial))

    def _take(self, clauses: list[Clause], kind: Kind) -> InputSet:
        fits = self.logic.all(clause.condition for clause in clauses)
        inputs, self.left = self.logic.both(self.left, fits), self.logic.without(self.left, fits)
        return InputSet(clauses, inputs, kind)

    def _clause(self, symbol: Symbol, example: list[tuple[Test, bool]]) -> Clause:
        outcomes = [outcome for outcome in example if outcome[0].symbol is symbol]
        return Clause(symbol, self.logic.of_outcomes(outcomes), [], outcomes)

    def _fewest(self, clauses: list[Clause], good: Condition) -> list[Clause]:
        """Drop each clause and test that the refusal does not need, and widen the rest."""

        def is_enough(kept: list[Clause]) -> bool:
            return not self.logic.both(self.logic.all(c.condition for c in kept), good)

        for clause in sorted(clauses, key=lambda clause: clause.symbol not in self.claims.values):
            rest = [other for other in clauses if other is not clause]
            clauses = rest if is_enough(rest) else clauses
        for position, clause in enumerate(clauses):
            rest = clauses[:position] + clauses[position + 1 :]
            if clause.symbol in self.claims.values:
                clauses[position] = self._widened(clause.symbol, rest, good)
                continue
            for outcome in clause.outcomes if clause.outcomes[1:] else ():
                fewer = self._clause(
                    clause.symbol, [o for o in clauses[position].outcomes if o != outcome]
                )
                clauses[position] = fewer if is_enough([*rest, fewer]) else clauses[position]
        return clauses

    def _widened(self, symbol: Symbol, rest: list[Clause], good: Condition) -> Clause:
        """All the values of a variant that are admitted and never handled, given the rest."""
        logic, fits = self.logic, self.logic.all(clause.condition for clause in rest)
        admitted, handled = (
            logic.forget(logic.both(inputs, fits), lambda other: other is not symbol)
            for inputs in (self.left, good)
        )
        refused = logic.without(admitted, handled)
        tests = {value: self.run.is_value(symbol, value) for value in self.claims.values[symbol]}
        values = [value for value in tests if logic.both(refused, tests[value])]
        return Clause(symbol, logic.any(tests[value] for value in values), values, [])

    def _doubted(self, found: InputSet) -> InputSet:
        """It is unknown if the gate may turn away just these inputs by a test that was not read."""
        run, logic, claims = self.run, self.logic, self.claims
        parts = {part for clause in found.clauses for part in run.about(clause.symbol).parts}
        paths = [run.about(part).path for part in parts]
        is_of_build = any(run.about(clause.symbol).role == "build" for clause in found.clauses)

        def may_decide(symbol: Symbol) -> bool:
            about, is_own = run.about(symbol), symbol.serial > run.case_serial
            if about.role not in ("unread", "other") or not symbol.text:
                return False
            if (about.parts - run.objects) & parts or (is_of_build and is_own and run.case_serial):
                return True
            owners = claims.paths(symbol) if about.role == "unread" and is_own else []
            return any(path[: len(owner)] == owner for owner in owners for path in paths)

        doubts = set(filter(may_decide, claims.known))
        if not doubts:
            return found
        admits = claims.forget(claims.gate, lambda s: s not in doubts and not claims.is_shared(s))
        admits = logic.both(admits, found.inputs)
        if logic.without(found.inputs, logic.forget(logic.negate(admits), doubts.__contains__)):
            return found
        hanging = [symbol.text for symbol in logic.symbols(admits) if symbol in doubts]
        return found._replace(kind="unknown", opaque=tuple(dict.fromkeys(hanging)))

    def _hidden(self) -> Iterator[InputSet]:
        """The variants that the dispatch refuses or not, as a function that was not read says."""
        run, logic, claims = self.run, self.logic, self.claims

        def is_hidden(symbol: Symbol) -> bool:
            about = run.about(symbol)
            return about.role == "unread" and any(map(run.is_variant, about.operands))

        hidden = set(filter(is_hidden, logic.symbols(claims.succeeds))) - claims.known
        if hidden:
            kept = claims.forget(
                claims.succeeds, lambda s: s not in hidden and s not in claims.values
            )
            always = logic.negate(logic.forget(logic.negate(kept), hidden.__contains__))
            opaque = tuple(sorted(symbol.text for symbol in hidden))
            yield from (found._replace(opaque=opaque) for found in self._split(always, "unknown"))

    def _idle(self) -> Iterator[InputSet]:
        """An empty arm that names a variant is meant. Falling through a `switch` is not."""
        run, logic = self.run, self.logic
        works = self.claims.shared(logic.both(self.claims.succeeds, run.works()))
        for symbol, tested in run.in_arms.items() if not run.pairing.operations else ():
            branches = len(tested) > 1 or any(mention.is_case for mention in tested.values())
            if symbol in self.claims.values and branches:
                named = set(map(show, tested))
                idle = self._widened(symbol, [], logic.both(self.claims.admitted, works)).values
                if values := [value for value in idle if show(value) not in named]:
                    fits = logic.any(run.is_value(symbol, value) for value in values)
                    yield self._take([Clause(symbol, fits, values, [])], "idle")

    def evidence(self, found: InputSet) -> tuple[m.Node | None, Condition]:
        """The statement that refuses them, and when. It tests most of the clauses."""
        run, logic, arms = self.run, self.logic, self.run.pairing.arms
        failures = [(end.node, run.fails(end)) for end in run.ends]
        symbols = {clause.symbol for clause in found.clauses}
        # The first value of a variant is the commonest, and its refusal the most telling.
        first = logic.all(run.is_value(c.symbol, c.values[0]) for c in found.clauses if c.values)
        inputs = logic.both(found.inputs, first) or found.inputs
        # Where nothing else is wrong with them, an assertion about something else holds.
        rest_fits = logic.forget(self.claims.shared(self.claims.succeeds), symbols.__contains__)
        inputs = logic.both(inputs, rest_fits) or inputs
        best: tuple[tuple[int, int], m.Node | None, Condition] = ((-1, 0), None, NEVER)
        for node, condition in [*((d.node, d.condition) for d in run.raised), *failures]:
            is_early = arms.at.holds(node.at.written) and node.at.written.end < run.pairing.start
            shared = self.claims.shared(condition)
            if not is_early and (when := logic.both(shared, inputs)):
                others = sum(not self.claims.is_shared(s) for s in logic.symbols(condition))
                rank = (2 * len(symbols & {*logic.symbols(shared)}) + (when == inputs), -others)
                best = (rank, node, when) if rank > best[0] else best
        return best[1:]
