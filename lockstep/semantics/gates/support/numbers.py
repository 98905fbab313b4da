"""What sizes can be at once: `n == 128` settles `n % 4 == 0`, and so does `n % 8 == 0`."""

from math import lcm

from lockstep.semantics.gates.evaluator.algebra import ARITHMETIC
from lockstep.semantics.gates.evaluator.logic import Condition, Symbol
from lockstep.semantics.gates.evaluator.values import Leaf
from lockstep.semantics.gates.support.variants import VariantEvaluator

_SOLVED = ("+", "-", "*", "//", "%", "&", ">>")


def base_of(run: VariantEvaluator, symbol: Symbol) -> Symbol:
    """The one size that it is computed from with constants alone, or else itself."""
    about = run.about(symbol)
    unknown = [leaf for leaf in about.operands if not isinstance(leaf, int)]
    bases = {base_of(run, leaf) if isinstance(leaf, Symbol) else None for leaf in unknown}
    is_plain = about.operation in _SOLVED and len(about.operands) == 2 and len(bases) == 1
    return (bases.pop() or symbol) if is_plain else symbol


def consistent(run: VariantEvaluator, base: Symbol, family: list[Symbol]) -> Condition:
    """The outcomes of the tests on a size and its formulas that some value really gives."""
    logic = run.logic
    tests = [
        test
        for symbol in family
        for test in logic.tests(symbol)
        if test.constant is not None or test.relation == "true"
    ]
    constants = {test.constant for test in tests if isinstance(test.constant, int | float)}
    factors = {c for symbol in family for c in _constants(run, symbol)}
    # Nobody means a size of zero, or a stride or a scale of zero where the code asks for more.
    is_positive = any(test.relation == "<=" and test.constant == 0 for test in logic.tests(base))
    is_size = run.is_number(base) and (run.about(base).path or run.about(base).operation == "*")
    may_be_zero = not is_size and not is_positive
    outcomes = {
        tuple(test.holds_for(_value(run, test.symbol, base, size)) for test in tests)
        for size in _sizes(constants, factors, may_be_zero=may_be_zero)
    }
    rows = (zip(tests, row, strict=True) for row in sorted(outcomes))
    return logic.any(map(logic.of_outcomes, rows))


def _sizes(constants: set[float], factors: set[int], *, may_be_zero: bool) -> set[float]:
    """Enough to tell the tests apart: each bound and its neighbours, and multiples near them."""
    steps = {*factors, lcm(*factors)} - {0}
    marks = {1, *constants, *factors, *(c * f for c in constants for f in steps)}
    marks |= {(mark // step + 1) * step for mark in marks for step in steps}
    found = {mark + step for mark in marks for step in (-1, 0, 1)}
    return {size for size in found if size > 0 or (may_be_zero and (size in constants or not size))}


def _constants(run: VariantEvaluator, symbol: Symbol) -> list[int]:
    about = run.about(symbol)
    operands = about.operands if about.operation in _SOLVED else ()
    nested = (c for leaf in operands if isinstance(leaf, Symbol) for c in _constants(run, leaf))
    own = [abs(leaf) + (about.operation == "&") for leaf in operands if isinstance(leaf, int)]
    return [*own, *nested]


def _value(run: VariantEvaluator, leaf: Leaf, base: Symbol, size: float) -> float:
    if not isinstance(leaf, Symbol):
        return leaf if isinstance(leaf, int) else 0
    if leaf is base:
        return size
    about = run.about(leaf)
    left, right = (int(_value(run, operand, base, size)) for operand in about.operands)
    try:
        return int(ARITHMETIC[about.operation](left, right))
    except (ArithmeticError, ValueError):
        return 0
