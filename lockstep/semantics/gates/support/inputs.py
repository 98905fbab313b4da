"""An evaluator that knows where each unknown value comes from."""

from collections.abc import Callable, Hashable
from typing import Literal, NamedTuple

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator.logic import (
    ALWAYS,
    FIRST,
    Condition,
    Kind,
    Logic,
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


class Naming(NamedTuple):
    at: m.Span
    function: m.HostFunction | None
    is_case: bool


_MAX_LOGIC_STEPS = 1_500_000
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
        self.tested: dict[Symbol, dict[Leaf, Naming]] = {}
        self.flags_agree: Condition = ALWAYS
        """Ties each flag to the conditions under which the source defines it."""
        self._compiled: dict[Hashable, Value] = {}
        self._is_in_directive = False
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

    def here(self) -> Naming:
        assert self.node
        function = next(reversed(self.running), None)
        return Naming(self.node.at, function, isinstance(self.node, m.MatchArm))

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
