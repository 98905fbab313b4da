"""From the conditions of a run to two sets of inputs: those admitted, and those handled.

A gate admits an input if it does so on some device. A dispatch handles it if it succeeds on some
device. Where lockstep cannot tell, the dispatch gets the benefit of the doubt.
"""

from collections.abc import Callable

from lockstep.semantics.gates.evaluator.logic import ALWAYS, NEVER, Condition, Symbol
from lockstep.semantics.gates.evaluator.values import Leaf, Tag, show
from lockstep.semantics.gates.support import conventions, numbers
from lockstep.semantics.gates.support.inputs import Path, members
from lockstep.semantics.gates.support.runs import SupportRun
from lockstep.source.languages import C

OTHER = "any other value"
_SHARED = ("input", "build", "maker")


def _tensor(path: Path) -> Path:
    """What it is a size of."""
    ends = (at for at, step in enumerate(path) if conventions.is_shape(str(step)))
    return path[: next(ends, len(path))]


class Claims:
    def __init__(self, run: SupportRun, admitted: Condition) -> None:
        self.run, self.logic = run, run.logic
        logic = self.logic
        self.absent: list[Path] = []
        self.gate = self._with_operands(logic.both(admitted, run.flags_agree))
        """What the gate admits, with what it hangs on besides the input."""
        self.known = set(logic.symbols(self.gate))
        skips = run.skips()
        self.succeeds = run.spelled_out(logic.without(run.succeeds(), skips))
        self.values: dict[Symbol, list[Leaf]] = {}
        """Those that each variant can have."""
        self.handled = self._lenient(self.shared(self.succeeds))
        self.surely_handled = self.forget(self.handled, self._is_unsolved)
        """The same, with each relation that lockstep cannot solve presumed to hold."""
        self.admitted = logic.both(self.shared(self.gate), self.shared(logic.negate(skips)))
        self.admitted = logic.both(self.admitted, self._possible())

    def forget(self, condition: Condition, is_forgotten: Callable[[Symbol], bool]) -> Condition:
        forgotten = set(filter(is_forgotten, self.logic.symbols(condition)))
        return self.logic.forget(condition, forgotten.__contains__) if forgotten else condition

    def is_shared(self, symbol: Symbol) -> bool:
        return self.run.about(symbol).role in _SHARED

    def shared(self, condition: Condition) -> Condition:
        """In terms of what is the same for the gate and the dispatch."""
        for _ in range(2):  # A shorthand may stand for more that is not.
            condition = self.forget(condition, lambda symbol: not self.is_shared(symbol))
            condition = self.run.spelled_out(condition)
        return condition

    def paths(self, symbol: Symbol) -> list[Path]:
        return [self.run.about(part).path for part in self.run.about(symbol).parts]

    def _with_operands(self, admitted: Condition) -> Condition:
        """An operand is there unless the gate insists that it is not."""
        for symbol in self.logic.symbols(admitted):
            if self._is_pointer(symbol):
                is_there = self._is_there(symbol)
                if present := self.logic.both(admitted, is_there):
                    admitted = present
                else:
                    self.absent.append(self.run.about(symbol).path)
                    null = self.logic.test(symbol, "==", None)
                    null = self.logic.without(null, self.logic.test(symbol, "true"))
                    admitted = self.logic.both(admitted, null)
        return admitted

    def _is_pointer(self, symbol: Symbol) -> bool:
        path = self.run.about(symbol).path
        is_listed = len(path) > 2 and conventions.is_operand(str(path[-2]))
        is_nullable = any(
            t.relation == "==" and t.constant is None for t in self.logic.tests(symbol)
        )
        is_operand = symbol in self.run.objects or (is_listed and isinstance(path[-1], int))
        return bool(path) and (is_operand or is_nullable) and not self.run.is_variant(symbol)

    def _is_there(self, symbol: Symbol) -> Condition:
        null = self.logic.test(symbol, "==", None)
        return self.logic.without(self.logic.test(symbol, "true"), null)

    def _lenient(self, handled: Condition) -> Condition:
        logic = self.logic
        handled = self.forget(handled, self._is_presumed)
        for symbol in logic.symbols(handled):
            if self._is_pointer(symbol) and symbol not in self.known:
                # Only the maker knows whether an operand is optional.
                handled = self._either_way(handled, symbol)
            elif self._may_be_pointer(symbol):
                handled = logic.either(handled, logic.given(handled, {symbol: True}))
            elif promised := self._promised_layout(symbol):
                handled = logic.choose(promised, self._either_way(handled, symbol), handled)
        return handled

    def _either_way(self, condition: Condition, symbol: Symbol) -> Condition:
        return self.logic.forget(condition, lambda other: other is symbol)

    def _may_be_pointer(self, symbol: Symbol) -> bool:
        """In C, `assert(t->weights)` more likely guards against null than asks for a flag."""
        is_c = self.run.pairing.arms.at.source.language is C
        only_true = [test.relation for test in self.logic.tests(symbol)] == ["true"]
        is_flag = conventions.is_predicate(symbol.name) or symbol in self.known
        return is_c and only_true and bool(self.run.about(symbol).path) and not is_flag

    def _is_presumed(self, symbol: Symbol) -> bool:
        """Whether it is for the maker to get right, rather than for the gate to refuse."""
        run, paths = self.run, self.paths(symbol)
        if any(path[: len(gone)] == gone != path for gone in self.absent for path in paths):
            return True
        if symbol in run.vouched_for and run.is_number(symbol):
            return True
        operand = self._layout_of(symbol)
        if operand is None and any(conventions.is_stride(str(s)) for p in paths for s in p):
            return True  # A stride is a multiple of the element's size, and small enough.
        if operand is not None:
            return self._is_result(operand) and symbol not in self.known
        if run.about(symbol).operation == "%" and run.about(symbol).operands[-1] in run.columns:
            return True  # A row holds whole blocks of its type.
        is_plain = all(run.about(leaf).path for leaf in run.about(symbol).operands)
        tensors = {
            _tensor(run.about(p).path) for p in run.about(symbol).parts if not run.is_variant(p)
        }
        if len(tensors) > 1 and not (is_plain and run.about(symbol).operation == "=="):
            return True  # Sizes that fit each other are the maker's business.
        of_result = [path for path in paths if self._is_result(path)]
        if run.has_maker:
            is_shape = any(conventions.is_shape(str(step)) for path in of_result for step in path)
            return is_shape or any(len(path) == 1 for path in of_result)
        return bool(of_result) and len(paths) > 1 and not run.is_variant(symbol)

    def _is_result(self, path: Path) -> bool:
        """Whether it is of the operation's own tensor, which is allocated to fit its operands."""

        def is_of_operand(path: Path) -> bool:
            return any(conventions.is_operand(str(step)) for step in path[1:])

        has_operands = any(is_of_operand(self.run.about(s).path) for s in self.run.objects)
        return has_operands and not is_of_operand(path)

    def _is_unsolved(self, symbol: Symbol) -> bool:
        run = self.run
        about = run.about(symbol)
        if about.role != "input" or self._layout_of(symbol) is not None:
            return False
        if run.has_maker and any(
            self._is_result(p) and p not in run.overrides for p in self.paths(symbol)
        ):
            return True
        if run.is_variant(symbol):
            return False
        if self._is_relation(symbol):
            return True
        return any(self._is_relation(s) and about.parts & run.about(s).parts for s in self.known)

    def _is_relation(self, symbol: Symbol) -> bool:
        """Whether it is a formula of several values, or one that is more than plain arithmetic."""
        about = self.run.about(numbers.base_of(self.run, symbol))
        is_call = about.operation.isidentifier() and len(about.parts) == 1
        is_plain = about.path or is_call or self._layout_of(symbol) is not None
        return about.role == "input" and not is_plain

    def _layout_of(self, symbol: Symbol) -> Path | None:
        """The tensor whose layout it tells about, as a predicate or an equation of strides."""
        about = self.run.about(symbol)
        if conventions.is_layout(about.operation or symbol.name):
            return (
                about.path[:-1] or self.run.about(about.operands[0]).path if about.operands else ()
            )
        is_equation = about.operation == "==" or (
            about.path and any(test.relation == "==" for test in self.logic.tests(symbol))
        )
        strides = {
            path[:position]
            for path in self.paths(symbol)
            for position, step in enumerate(path)
            if conventions.is_stride(str(step))
        }
        return strides.pop() if is_equation and len(strides) == 1 else None

    def _promised_layout(self, symbol: Symbol) -> Condition:
        """When the gate has made sure of a layout that may well imply this one."""
        operand, promised = self._layout_of(symbol), NEVER
        is_strictest = conventions.is_strictest_layout(symbol.name)
        for known in sorted(self.known, key=lambda s: s.serial) if operand is not None else ():
            implies = not is_strictest or conventions.is_strictest_layout(known.name)
            if known is not symbol and implies and self._layout_of(known) == operand:
                holds = self.logic.any([self.logic.test(*t) for t in self.logic.tests(known)])
                if conventions.is_irregular_layout(known.name):
                    holds = self.logic.negate(holds)
                promised = self.logic.either(promised, holds)
        return promised

    def _possible(self) -> Condition:
        """Each variant has one of its values, and the tests of each size agree."""
        run, logic, possible = self.run, self.logic, ALWAYS
        relevant = logic.symbols(self.shared(self.succeeds))
        relevant += [s for s in run.in_arms if s not in relevant and run.is_variant(s)]
        families: dict[Symbol, list[Symbol]] = {}
        for symbol in dict.fromkeys([*relevant, *logic.symbols(self.admitted)]):
            if run.is_variant(symbol):
                self.values[symbol] = self._values(symbol)
                is_one = logic.any(run.is_value(symbol, value) for value in self.values[symbol])
                possible = logic.both(possible, is_one)
            elif self._is_pointer(symbol):
                is_absent = run.about(symbol).path in self.absent
                possible = logic.both(possible, ALWAYS if is_absent else self._is_there(symbol))
            elif run.about(symbol).role in _SHARED:
                families.setdefault(numbers.base_of(run, symbol), []).append(symbol)
        for base, family in families.items():
            tests = [test for symbol in family for test in logic.tests(symbol)]
            is_numeric = any(isinstance(test.constant, int | float) for test in tests)
            if is_numeric and not set(family).isdisjoint(relevant):
                possible = logic.both(possible, numbers.consistent(run, base, family))
        return logic.both(possible, self._following_types())

    def _values(self, symbol: Symbol) -> list[Leaf]:
        """The members of its enum. Without that, those that are named and one stranger."""
        run = self.run
        if (domain := run.domains.get(symbol.name)) and domain.is_whole:
            tested = run.tested.get(symbol, {})
            if not tested or any(value in tested for value in domain.values):
                return list(domain.values)
        named: list[Leaf] = [
            t.constant for t in self.logic.tests(symbol) if isinstance(t.constant, Tag | str)
        ]
        sources = [run.pairing.arms.at.source, run.pairing.gate.at.source]
        tag = next((leaf for leaf in named if isinstance(leaf, Tag)), None)
        stranger = Tag(tag.path.removesuffix(tag.name) + OTHER) if tag else OTHER
        found = members(run.program, named, sources) or [*named, stranger]
        return list({show(leaf): leaf for leaf in found}.values())

    def _following_types(self) -> Condition:
        """With no maker, a result has its first operand's type unless the gate tests both."""
        run, same = self.run, ALWAYS
        variants = sorted((s for s in self.values if run.about(s).path), key=lambda s: s.text)
        for own in (s for s in variants if len(run.about(s).path) == 2 and not run.has_maker):
            operands = [s for s in variants if s.name == own.name and len(run.about(s).path) > 2]
            if operands and not {own, operands[0]} <= self.known:
                tied = self.logic.both(
                    same, self.shared(run.equal({own: ALWAYS}, {operands[0]: ALWAYS}))
                )
                same = tied if self.logic.both(tied, self.admitted) else same
        return same
