"""What the functions that build an operation promise about it.

A kernel may assert what its gate never tests, such as that the result has its operand's type,
because nothing else can be built. A maker is a C function that stores the operation in the
selector's field of a struct, and returns that struct.
"""

import re
from typing import NamedTuple

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator.functions import run_alternatives
from lockstep.semantics.gates.evaluator.logic import ALWAYS, NEVER, Condition, Symbol
from lockstep.semantics.gates.evaluator.state import Invocation
from lockstep.semantics.gates.evaluator.values import Compound, Leaf, Value, just, show
from lockstep.semantics.gates.program import Program
from lockstep.semantics.gates.support import conventions
from lockstep.semantics.gates.support.inputs import Domain, Path
from lockstep.semantics.gates.support.kernel_names import KernelFollower
from lockstep.semantics.gates.vocabulary import words
from lockstep.source.languages import C

_EXAMPLES = re.compile(r"(?:^|[/_.-])(?:tests?|examples?|bench\w*)(?:[/_.-])")


class Made(NamedTuple):
    """One way to build the input."""

    when: Condition
    fields: dict[Path, Value]


def makers(program: Program, field: str, operation: Leaf) -> list[m.HostFunction]:
    name = show(operation)
    store = rf"\b(\w+)\s*(?:\.|->){field}\s*=\s*(?:\w+::)*{re.escape(name)}\s*;"
    pattern = re.compile(rf"{store}.*\breturn\s+\1\s*;", re.S)
    paths = [
        path for path in program.files.defining(name, C, "store") if not _EXAMPLES.search(path)
    ]
    functions = (function for path in paths for function in program.module(path).functions)
    return [f for f in functions if name in f.at.code and pattern.search(f.at.code)]


class MakerFollower(KernelFollower):
    def __init__(self, program: Program, domains: dict[str, Domain]) -> None:
        super().__init__(program, domains)
        self.given: dict[str, Value] = {}
        """The arguments of the function that is run next."""
        self.overrides: dict[Path, Value] = {}
        """The parts of the input that the makers decide."""
        self.operand_lists: dict[Path, int] = {}
        """How many entries the makers fill of each list of operands. The others are null."""
        self._fields: dict[Symbol, dict[Path, Value]] = {}
        """While a maker runs, what it has stored in each struct that it has allocated."""
        self._result = self.symbol("the result", "opaque")

    def parameter(self, name: str) -> Value:
        return self.given.get(name) or super().parameter(name)

    def derive(self, text: str, operation: str, *operands: Leaf, name: str = "") -> Value:
        value = super().derive(text, operation, *operands, name=name)
        path = self.about(next(iter(value), None)).path if self.overrides else ()
        if path and isinstance(path[-1], int) and path[-1] >= self.operand_lists.get(path[:-1], 99):
            return just(None)
        return self.narrow(self.overrides[path]) if path in self.overrides else value

    def build_input(self, found: list[m.HostFunction], root: Path) -> Condition:
        """Restrict the input to what these can make. Gives the condition for that."""
        logic, rest, possible, ways = self.logic, ALWAYS, NEVER, []
        for maker in found:
            chosen = ALWAYS if maker is found[-1] else self._choice()
            when, fields = self._make(maker, root)
            if when:
                ways.append(Made(logic.both(rest, chosen), fields))
                possible = logic.choose(ways[-1].when, when, possible)
            rest = logic.without(rest, chosen)
        overrides = {}
        for path in dict.fromkeys(path for way in ways for path in way.fields):
            own = self.part(path)
            value = self.merge((way.when, way.fields.get(path, own)) for way in ways)
            overrides[path] = dict.fromkeys(value, ALWAYS) if len(value) == 1 else value
            if isinstance(path[-1], int) and conventions.is_operand(str(path[-2])):
                filled = self.operand_lists.get(path[:-1], 0)
                self.operand_lists[path[:-1]] = max(filled, path[-1] + 1)
        self.overrides = overrides
        return possible

    def _choice(self) -> Condition:
        (symbol,) = self.unrelated(f"maker {self.serial}", role="maker")
        return self._truth(symbol)

    def _make(self, maker: m.HostFunction, root: Path) -> Made:
        """The first run shows where each parameter ends up, so that the second can be given it."""
        self.given = {p.name: self.unknown(p.name, "free") for p in maker.code.parameters}
        names = {leaf: name for name, value in self.given.items() for leaf in value}
        fields = self._run_maker(maker).fields
        for path, value in reversed(fields.items()):
            if len(value) == 1 and (name := names.get(next(iter(value)))):
                self.given[name] = self.part(root + path)
        when, fields = self._run_maker(maker)
        kept = {}
        for path, value in fields.items():
            own = self.part(root + path)
            if not any(isinstance(leaf, Symbol) for leaf in own):
                when = self.logic.both(when, self.equal(own, value))
            else:
                known = {k: g for k, g in value.items() if self._is_known(k)}
                kept[root + path] = value if known == value else own
        # An operand may be the result itself, as the destination of a cast is.
        for path in (path for path, value in fields.items() if self._result in value):
            own_types = (p for p in fields if len(p) == 1 and self._is_variant_name(str(p[0])))
            kept |= {root + path + p: kept[root + p] for p in own_types if root + p in kept}
        return Made(when, kept)

    def _is_known(self, leaf: Leaf) -> bool:
        return not isinstance(leaf, Symbol | Compound) or self.about(leaf).role == "input"

    def _run_maker(self, maker: m.HostFunction) -> Made:
        raised, self.raised = self.raised, []
        self._fields, self.is_making = {}, True
        try:
            ends = self.run(maker)
            results = [leaf for end in ends for leaf in end.value if leaf in self._fields]
            fields = self._fields[results[0]] if results else {}
            return Made(self.logic.any(end.condition for end in ends), fields)
        finally:
            self.raised, self.is_making = raised, False

    def enter(self, call: Invocation, found: list[m.HostFunction]) -> Value | None:
        if not self.is_making:
            return super().enter(call, found)
        if any(frame.function in found for frame in self.frames):
            return None
        if self._allocates(found[0]):
            return self._allocate(found[0], call)
        return run_alternatives(self, call, found[:1])

    def matters(self, leaf: Leaf) -> bool:
        return self.is_making or super().matters(leaf)

    def _allocates(self, function: m.HostFunction) -> bool:
        """It returns what the maker does, and takes a variant before any operand."""
        maker = self.frames[1].function
        returned = set(function.marks) & set(maker.marks if maker else ()) - {"static", "*"}
        for parameter in function.code.parameters if returned else ():
            if self._is_variant_name(parameter.name) or returned <= set(parameter.at.code.split()):
                return self._is_variant_name(parameter.name)
        return False

    def _is_variant_name(self, name: str) -> bool:
        return name in self.domains or conventions.is_element_type(name)

    def _allocate(self, function: m.HostFunction, call: Invocation) -> Value:
        """A parameter sets the field of its name: `type`, all of `ne`, or with `ne0` one entry.

        Every struct is taken for one, so that `in_place ? view(a) : copy(a)` has one set of fields.
        """
        result = self._result
        for parameter, value in zip(function.code.parameters, call.arguments, strict=False):
            *stem, last = words(parameter.name) or ("",)
            if last.isdecimal() and stem and conventions.is_shape(parameter.name):
                self._store(result, ("_".join(stem), int(last)), value)
            elif conventions.is_shape(last) and isinstance(
                listed := next(iter(value), 0), Compound
            ):
                for position, size in enumerate(listed.values):
                    self._store(result, (parameter.name, position), size)
            elif self._is_variant_name(parameter.name) or (conventions.is_shape(last) and not stem):
                self._store(result, (parameter.name,), value)
        return just(result)

    def _assign(self, node: m.Assign) -> Value:
        if not self.is_making or not isinstance(node.target, m.Field | m.Op):
            return super()._assign(node)
        value, place = self.value(node.value), next(iter(self.value(node.target)), None)
        path: Path = ()
        while (about := self.about(place)).operation[:1] in (".", "["):
            step = about.operands[1] if about.operation == "[]" else about.operation[1:]
            path = (step if isinstance(step, int) else show(step).strip('"'), *path)
            place = about.operands[0]
        is_stride = any(conventions.is_stride(str(step)) for step in path)  # Only a view's are set.
        if isinstance(place, Symbol) and path and about.role != "input" and not is_stride:
            self._store(place, path, value)
        return value

    def _store(self, struct: Symbol, path: Path, value: Value) -> None:
        fields = self._fields.setdefault(struct, {})
        fields[path] = self.select(self.path, value, fields[path]) if path in fields else value
        if len(fields[path]) == 1:
            fields[path] = dict.fromkeys(fields[path], ALWAYS)
