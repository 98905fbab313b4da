"""An evaluator that knows where each unknown value comes from."""

from collections.abc import Callable, Hashable
from functools import cache, partial
from typing import Literal, NamedTuple

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator.logic import (
    ALWAYS,
    FIRST,
    NEVER,
    Condition,
    Kind,
    Logic,
    Relation,
    Symbol,
    Test,
)
from lockstep.semantics.gates.evaluator.machine import Evaluator
from lockstep.semantics.gates.evaluator.values import Leaf, Tag, Value, is_scalar, just, show
from lockstep.semantics.gates.program import Program
from lockstep.semantics.gates.support import conventions

Role = Literal["input", "build", "constant", "maker", "unread", "other"]
"""`maker` is the choice among the functions that build the input. `unread` is the result of a
function that was given the input and could not be followed."""
Step = str | int
"""A field or an index."""
Path = tuple[Step, ...]
"""A parameter of the gate, and the steps from it to a part of the input."""


class Derivation(NamedTuple):
    role: Role
    operation: str = ""
    operands: tuple[Leaf, ...] = ()
    path: Path = ()
    """Empty unless it is a part of the input."""
    parts: frozenset[Symbol] = frozenset()
    """The parts of the input that it is computed from."""


class Domain(NamedTuple):
    """The values that a field such as `type` can have."""

    values: tuple[Leaf, ...]
    is_whole: bool


class Mention(NamedTuple):
    at: m.Span
    function: m.Function | None
    is_case: bool


class Column(NamedTuple):
    """A value that a table gives for each variant."""

    variant: Symbol
    entries: dict[Leaf, Value]


_MAX_LOGIC_STEPS = 1_500_000
SOME_FUNCTION = Tag("a function")
_OTHER = Derivation("other")


class _VariantsFirst(Logic):
    """Variants, and then the rest as the code tests them: a diagram is no larger than the code."""

    def __init__(self, is_variant: Callable[[Symbol], bool]) -> None:
        super().__init__(_MAX_LOGIC_STEPS)
        self._is_variant = is_variant

    def _rank(self, test: Test, count: int) -> int:
        return FIRST * (1 + self._is_variant(test.symbol)) - count


class InputEvaluator(Evaluator):
    def __init__(self, program: Program, domains: dict[str, Domain]) -> None:
        super().__init__(program)
        self.logic: Logic = _VariantsFirst(self.is_variant)
        self.domains = dict(domains)
        self.derivations: dict[Symbol, Derivation] = {}
        self.aliases: dict[str, Path] = {}
        """What the dispatch calls the parts of the input."""
        self.objects: set[Symbol] = set()
        """Those that a field was read from."""
        self.columns: dict[Symbol, Column] = {}
        self.tested: dict[Symbol, dict[Leaf, Mention]] = {}
        self.flags_agree: Condition = ALWAYS
        """Ties each flag to the conditions under which the source defines it."""
        self._compiled: dict[Hashable, Value] = {}
        self._is_in_directive = False
        self._shorthands: dict[Symbol, Callable[[], Condition]] = {}
        whole = (v for domain in domains.values() if domain.is_whole for v in domain.values)
        self.known_tags = {tag.path: tag for tag in whole if isinstance(tag, Tag)}
        """The names that need not be looked up again."""
        self._enumerators = dict.fromkeys(self.known_tags.values(), True)

    def about(self, leaf: Leaf) -> Derivation:
        return self.derivations.get(leaf, _OTHER) if isinstance(leaf, Symbol) else _OTHER

    def part(self, path: Path) -> Value:
        """The part of the input at the end of a path."""
        if len(path) > 1:
            return self.apply(lambda owner: self.step(owner, path[-1]), self.part(path[:-1]))
        name = str(path[0])
        root = self.symbol(name, "free", "this" if name == "this" else ("input", name), name)
        self.derivations.setdefault(root, Derivation("input", "", (), path, frozenset([root])))
        return just(self.pinned.get(name, root))

    def step(self, owner: Leaf, step: Step) -> Value:
        if isinstance(step, int):
            return self.derive(f"{show(owner)}[{step}]", "[]", owner, step)
        return self.derive(f"{show(owner)}.{step}", f".{step}", owner, name=step)

    def derive(self, text: str, operation: str, *operands: Leaf, name: str = "") -> Value:
        if (path := self.aliases.get(text)) and self.about(operands[0]).role != "input":
            return self.part(path)
        value = super().derive(text, operation, *operands, name=name)
        symbol = next(iter(value))
        if isinstance(symbol, Symbol) and symbol not in self.derivations:
            self.derivations[symbol] = self._derivation(symbol, operation, operands)
            if (column := self.columns.get(operands[0])) and operation[0] == ".":  # type: ignore[arg-type]
                self.columns[symbol] = self._field_of_rows(column, name)
        return value

    def unrelated(self, text: str, *operands: Leaf, role: Role = "other") -> Value:
        """A value that may depend on these in any way."""
        symbol = self.symbol(text, "opaque", (role, text, operands))
        parts = frozenset[Symbol]().union(*(self.about(leaf).parts for leaf in operands))
        self.derivations.setdefault(symbol, Derivation(role, "", operands, (), parts))
        return just(symbol)

    def symbol(self, text: str, kind: Kind, key: Hashable = None, name: str = "") -> Symbol:
        symbol = super().symbol(text, kind, key, name)
        if self._is_in_directive and text:
            self.derivations.setdefault(symbol, Derivation("build"))
        return symbol

    def revise(self, leaf: Leaf) -> None:
        """The input is the same from the gate to the launch."""

    def presume_success(self, since: int) -> None:
        """What is no input is presumed to suit, but only once both runs are over."""

    def on_compare(self, symbol: Symbol, constant: Leaf) -> None:
        if constant is not None and self.node:
            if isinstance(constant, Tag) and symbol.name and self.about(symbol).path:
                self._learn_domain(symbol.name, constant)
            known = self.tested.setdefault(symbol, {})
            here = self.here()
            if constant not in known or (here.is_case and not known[constant].is_case):
                known[constant] = here

    def _learn_domain(self, name: str, tag: Tag) -> None:
        """Only of a type: two fields that are both called `mode` need not hold the same enum."""
        is_new = name not in self.domains and conventions.is_element_type(name)
        if is_new and self.source and (whole := members(self.program, [tag], [self.source])):
            self.domains[name] = Domain(tuple(whole), True)

    def here(self) -> Mention:
        assert self.node
        function = next((f.function for f in reversed(self.frames) if f.function), None)
        return Mention(self.node.at, function, isinstance(self.node, m.Arm))

    def is_enumerator(self, tag: Tag) -> bool:
        if tag not in self._enumerators:
            self._enumerators[tag] = tag in self.pinned.values() or super().is_enumerator(tag)
        return self._enumerators[tag]

    def is_variant(self, leaf: Leaf) -> bool:
        """Whether it is a part of the input that holds one of a few named values."""
        if not isinstance(leaf, Symbol) or self.about(leaf).role != "input" or leaf in self.objects:
            return False
        constants = self.tested.get(leaf, ())
        return leaf.name in self.domains or any(map(self.is_named_value, constants))

    def is_named_value(self, leaf: Leaf) -> bool:
        """`WARP_SIZE` from a header that was not read is a number, unlike `torch.half`."""
        if not isinstance(leaf, Tag):
            return isinstance(leaf, str)
        return "." in leaf.path or self.is_enumerator(leaf)

    def is_value(self, symbol: Symbol, value: Leaf) -> Condition:
        return self.logic.test(symbol, "==", self.canonical(value))

    def compiled(self, node: m.Node, evaluate: Callable[[m.Node], Value]) -> Value:
        """A condition of compilation, which is the same wherever it is tested."""
        key = (node.name, node.value) if isinstance(node, m.Flag) else node
        if key not in self._compiled:
            outer, path = self._is_in_directive, self.path
            self._is_in_directive, self.path = True, ALWAYS
            try:
                holds = self.truth(evaluate(node))
                if isinstance(node, m.Flag) and len(self.logic.symbols(holds)) > 1:
                    holds = self._own_flag(node.name, holds)
            finally:
                self._is_in_directive, self.path = outer, path
            self._compiled[key] = self.boolean(holds)
        return self._compiled[key]

    def _own_flag(self, name: str, defined: Condition) -> Condition:
        """So that a finding names the flag that the code tests, not those that it comes from."""
        flag = self.maybe(f"defined({name})")
        agree = self.logic.choose(flag, defined, self.logic.negate(defined))
        self.flags_agree = self.logic.both(self.flags_agree, agree)
        return flag

    def _derivation(self, symbol: Symbol, operation: str, operands: tuple[Leaf, ...]) -> Derivation:
        owner = self.about(operands[0])
        unknown = [o for o in operands if not is_scalar(o)]
        roles = {
            "constant" if isinstance(o, Tag) and self.is_enumerator(o) else self.about(o).role
            for o in unknown
        } - {"constant"}
        role: Role = roles.pop() if len(roles) == 1 else "other" if roles else "constant"
        role = "unread" if roles == {"input", "unread"} else role
        role = "other" if conventions.is_run_time(symbol.name) else role
        is_field = operation[0] == "." and isinstance(operands[0], Symbol)
        if is_field:
            self.objects.add(operands[0])  # type: ignore[arg-type]
        if role == "input" and owner.path and (is_field or operation == "[]") and not unknown[1:]:
            step = operation[1:] if is_field else operands[1]
            path = (*owner.path, step if isinstance(step, int) else str(step))
            return Derivation(role, operation, operands, path, frozenset([symbol]))
        parts = frozenset[Symbol]().union(*(self.about(leaf).parts for leaf in unknown))
        return Derivation(role, operation, operands, (), frozenset() if is_field else parts)

    def _field_of_rows(self, rows: Column, name: str) -> Column:
        """A field that a row leaves out is zero."""
        entries = {}
        for variant, row in rows.entries.items():
            struct = next(iter(row), None)
            keys, values = getattr(struct, "keys", None) or [], getattr(struct, "values", [])
            unknown = just(0) if keys else self.unrelated(name, rows.variant)
            entries[variant] = values[keys.index(just(name))] if just(name) in keys else unknown
        return Column(rows.variant, entries)

    def _shorthand(self, key: Hashable, meaning: Callable[[], Condition]) -> Condition:
        """One test in the place of a long one, which would slow every step after it."""
        symbol = self.symbol("", "free", ("shorthand", key))
        self.derivations.setdefault(symbol, Derivation("input"))
        self._shorthands.setdefault(symbol, cache(meaning))
        return self.logic.test(symbol, "true")

    def spelled_out(self, condition: Condition) -> Condition:
        """Without shorthands."""
        logic = self.logic
        for symbol in logic.symbols(condition):
            if meaning := self._shorthands.get(symbol):
                outcomes = (logic.given(condition, {symbol: holds}) for holds in (True, False))
                condition = logic.choose(meaning(), *outcomes)
        return condition

    def _by_variant(self, column: Column, test: Test) -> Condition:
        def holds(entry: Leaf) -> Condition:
            if is_scalar(entry):
                return int(test.holds_for(entry))
            text = f"{test.symbol.text} {test.relation} {test.constant}"
            return self.truth(self.unrelated(text, column.variant))

        def meaning() -> Condition:
            return self.logic.any(
                self.logic.both(self.is_value(column.variant, variant), self.where(entry, holds))
                for variant, entry in column.entries.items()
            )

        return self._shorthand(test, meaning)

    def _truth(self, leaf: Leaf) -> Condition:
        if isinstance(leaf, Symbol) and leaf in self.columns:
            return self._by_variant(self.columns[leaf], Test(leaf, "true", None))
        return ALWAYS if self._is_function(leaf) else super()._truth(leaf)

    def _is_function(self, leaf: Leaf) -> bool:
        if not isinstance(leaf, Tag) or not self.source or self.source.language != "c":
            return False
        return leaf == SOME_FUNCTION or bool(
            self.program.functions(leaf.path, self.source, "", False)
        )

    def _tag_equals(self, tag: Tag, other: Leaf) -> Condition:
        return (
            NEVER if other is None and self._is_function(tag) else super()._tag_equals(tag, other)
        )

    def _bound(self, symbol: Symbol, relation: Relation, limit: float) -> Condition:
        if symbol in self.columns:
            return self._by_variant(self.columns[symbol], Test(symbol, relation, limit))
        return super()._bound(symbol, relation, limit)

    def _less(self, left: Leaf, right: Leaf) -> Condition:
        if self.is_variant(left) or self.is_variant(right):
            return self.truth(self.unrelated(f"{show(left)} < {show(right)}", left, right))
        return super()._less(left, right)

    def _symbol_equals(self, symbol: Symbol, other: Leaf) -> Condition:
        if symbol in self.columns and isinstance(other, int | float | str):
            return self._by_variant(self.columns[symbol], Test(symbol, "==", other))
        if isinstance(other, Symbol) and self.is_variant(symbol) and self.is_variant(other):
            return self._shorthand(
                frozenset((symbol, other)), partial(self._same_variant, symbol, other)
            )
        is_number = isinstance(other, int) and symbol.name in self.domains
        is_unread = isinstance(other, Tag) and not self.is_named_value(other)
        if is_number or (is_unread and (self.is_number(symbol) or show(other).islower())):
            return self.truth(self.unrelated(f"{symbol.text} == {show(other)}", symbol))
        return super()._symbol_equals(symbol, other)

    def arithmetic(self, spelled: str, *operands: Leaf) -> Value:
        product = self.about(operands[0])
        if spelled in ("%", "//") and product.operation == "*" and operands[1] in product.operands:
            return just(
                0 if spelled == "%" else product.operands[product.operands[0] == operands[1]]
            )
        value, first = super().arithmetic(spelled, *operands), operands[0]
        if isinstance(first, Symbol) and first in self.columns and isinstance(operands[-1], int):
            variant, entries = self.columns[first]
            compute = partial(super().arithmetic, spelled)
            rows = {key: self.apply(compute, e, just(operands[-1])) for key, e in entries.items()}
            self.columns |= {s: Column(variant, rows) for s in value if isinstance(s, Symbol)}
        return value

    def is_number(self, symbol: Symbol) -> bool:
        about = self.about(symbol)
        names = (step for step in about.path if isinstance(step, str))
        is_size = any(conventions.is_shape(n) or conventions.is_stride(n) for n in names)
        return is_size or about.operation in ("+", "-", "*", "//", "%")

    def _same_variant(self, first: Symbol, second: Symbol) -> Condition:
        logic, none = self.logic, Domain((), False)
        domain = self.domains.get(first.name) or self.domains.get(second.name, none)
        tests = [(self.is_value(first, v), self.is_value(second, v)) for v in domain.values]
        same = logic.any(logic.both(*both) for both in tests)
        if domain.is_whole:
            return same
        unnamed = self.truth(self.unrelated(f"{first.text} == {second.text}", first, second))
        return logic.choose(logic.any(test for both in tests for test in both), same, unnamed)


def members(program: Program, tags: list[Leaf], sources: list[m.Source]) -> list[Leaf]:
    """All of the enum that these belong to, if it is defined in the host files."""
    scopes = {
        tag.path.removesuffix(tag.name): tag for tag in reversed(tags) if isinstance(tag, Tag)
    }
    for scope, tag in scopes.items():
        for source in sources:
            if enum := program.enum_of(tag.path, source):
                return [Tag(scope + name) for name in enum[1] if not conventions.is_sentinel(name)]
    return []
