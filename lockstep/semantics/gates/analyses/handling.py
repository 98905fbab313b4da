"""One run of a gate or a dispatch: what it tests, and when it admits, returns or does work."""

import re
from collections.abc import Collection
from functools import lru_cache, partial

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates import vocabulary
from lockstep.semantics.gates.evaluator.functions import is_pure
from lockstep.semantics.gates.evaluator.logic import (
    NEVER,
    Condition,
    Symbol,
)
from lockstep.semantics.gates.evaluator.machine import Evaluator
from lockstep.semantics.gates.evaluator.state import Departure, Invocation
from lockstep.semantics.gates.evaluator.values import ERROR, Compound, Leaf, Tag, Value
from lockstep.semantics.gates.program import Program

_MAX_ARMS = 40
_STATUS = re.compile(r"(?:\w+::)*([A-Z]\w*)\(")

Pins = tuple[tuple[str, Leaf], ...]


class VariantWatch(Evaluator):
    def __init__(
        self, program: Program, depth: int, function: m.Function, pins: Pins, is_thorough: bool
    ) -> None:
        super().__init__(program)
        self.depth = depth
        """How many levels of helpers to follow."""
        self.function, self.is_thorough = function, is_thorough
        self.pinned = dict(pins)
        self.tested: dict[str, dict[Leaf, m.Span]] = {}
        self.looked: dict[str, Condition] = {}
        """When each thing is tested."""
        self.work: list[tuple[Condition, int]] = []
        """When something is done, and where in the function."""
        self.ends = self.run(function)

    def on_compare(self, symbol: Symbol, constant: Leaf) -> None:
        if symbol.kind == "opaque" or symbol.is_variable or constant is None or not self.node:
            return
        # A loop's counter is no variant, nor is a size that some helper of the dispatch checks.
        is_aside = symbol.kind == "item" or len(self.frames) > 3
        if not (is_aside and isinstance(constant, int | float)):
            self.tested.setdefault(symbol.text, {}).setdefault(constant, self._outermost(self.node))
            earlier = self.looked.get(symbol.text, NEVER)
            self.looked[symbol.text] = self.logic.either(earlier, self.path)

    def is_enumerator(self, tag: Tag) -> bool:
        return tag in self.pinned.values() or super().is_enumerator(tag)

    def may_follow(self, name: str) -> bool:
        return len(self.frames) - 2 < self.depth

    def must_follow(self, function: m.Function) -> bool | None:
        """A dispatch may hand over to a second one of any size. A counted loop is about sizes."""
        if self.is_thorough:
            return None
        if _is_wide(self.function) and not is_pure(function):
            return False
        is_near = len(self.frames) < 4 and function.path == self.function.path
        if is_near and "__global__" not in function.marks and branches(function):
            return True
        return False if _counts(function) else None

    def value(self, node: m.Node) -> Value:
        is_work = isinstance(node, m.Assign) and not isinstance(node.target, m.Bind)
        if is_work or isinstance(node, m.Loop):
            self.work.append((self.path, self._outermost(node).end))
        return super().value(node)

    def intercept(self, call: Invocation) -> Value | None:
        if not vocabulary.only_logs(call.node) and not vocabulary.is_bookkeeping(call.name):
            self.work.append((self.path, self._outermost(call.node).end))
        return None

    def given(self, condition: Condition, pins: Pins) -> Condition:
        return self.logic.given(condition, {text: self.canonical(v) for text, v in pins})

    def admitted(self, says_nothing: bool) -> Condition:
        return self.logic.any(
            self.logic.both(
                end.condition, says_nothing or self.where(end.value, partial(_is_yes, self))
            )
            for end in self.ends
        )

    def returns(self, after: int = 0) -> Condition:
        ends = (end for end in self.ends if end.node.at.written.end >= after)
        return self.logic.any(self.logic.without(e.condition, _is_failure(self, e)) for e in ends)

    def works(self, after: int = 0) -> Condition:
        gives = (
            self.logic.both(end.condition, self.where(end.value, lambda v: not _is_mere_success(v)))
            for end in self.ends
        )
        return self.logic.any([*gives, *(when for when, offset in self.work if offset >= after)])

    def in_terms_of(
        self, condition: Condition, texts: Collection[str], root: str = ""
    ) -> Condition:
        """All else takes whatever value suits, except what is computed from `root` alone."""

        def is_other(symbol: Symbol) -> bool:
            is_computed = root and root in symbol.text and " == " not in symbol.text
            return symbol.text not in texts and not is_computed

        return self.logic.forget(condition, is_other)

    def _outermost(self, node: m.Node) -> m.Span:
        return next((f.call for f in self.frames if f.function and f.call), node).at.written


@lru_cache(maxsize=1024)
def _is_wide(function: m.Function) -> bool:
    """One arm for each of a library's operations: what each then demands is its own dispatch."""
    return sum(isinstance(node, m.Arm) for node in function.code.walk()) > _MAX_ARMS


@lru_cache(maxsize=1024)
def _counts(function: m.Function) -> bool:
    loops = (node for node in function.code.walk() if isinstance(node, m.Loop))
    return any(isinstance(loop.step, m.Assign) for loop in loops)


@lru_cache(maxsize=1024)
def branches(function: m.Function) -> bool:
    return any(isinstance(node, m.Match) for node in function.code.walk())


def _is_yes(run: VariantWatch, leaf: Leaf) -> Condition:
    if isinstance(leaf, Tag) and run.is_enumerator(leaf):
        return int(not vocabulary.is_error_code(leaf.name) and leaf.name != "No")
    if leaf is ERROR:
        return NEVER
    value: Value = {leaf: 1}
    inside = run.unwrap(value) if getattr(leaf, "type", "") == "Some" else value
    return run.truth(inside) if inside is value else run.logic.negate(inside.get(False, NEVER))


def _is_mere_success(leaf: Leaf) -> bool:
    if isinstance(leaf, Compound):
        return all(_is_mere_success(inner) for value in leaf.values for inner in value)
    if isinstance(leaf, Tag):
        return bool({"success", "ok"} & set(vocabulary.words(leaf.name)))
    return leaf is None or leaf is True or leaf == 0


def _is_failure(run: VariantWatch, end: Departure) -> Condition:
    def fails(leaf: Leaf) -> Condition:
        is_code = isinstance(leaf, Tag) and vocabulary.is_error_code(leaf.name)
        if isinstance(leaf, Symbol) and (made := _STATUS.match(leaf.text)):
            is_code = vocabulary.is_error_code(made[1])
        is_negative = isinstance(leaf, int) and leaf < 0
        is_nothing = leaf is None and isinstance(end.node, m.Exit) and end.node.value is not None
        return int(leaf is ERROR or leaf is False or is_code or is_negative or is_nothing)

    return run.where(end.value, fails)


def refusal(run: VariantWatch) -> m.Span | None:
    places = [departure.node.at.written for departure in (*run.ends, *run.raised)]
    inside = [at for at in places if run.function.at.holds(at) and at != run.function.code.body.at]
    return max(inside, key=lambda at: at.start, default=None)
