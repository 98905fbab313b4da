"""Where a run for support differs from any other: it skips what cannot refuse an input."""

import re

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates import vocabulary
from lockstep.semantics.gates.evaluator.library import subscript
from lockstep.semantics.gates.evaluator.logic import ALWAYS, Condition, Symbol
from lockstep.semantics.gates.evaluator.patterns import assign
from lockstep.semantics.gates.evaluator.values import Compound, Lambda, Leaf, Tag, Value, just
from lockstep.semantics.gates.support import conventions
from lockstep.semantics.gates.support.variants import Column, VariantEvaluator
from lockstep.source.languages import C

_MAX_NUMBERS = 3
"""A variable with more alternatives than this is a tuned size, which is not worth carrying."""
_BYTES = {"char": 1, "float": 4, "double": 8, "int": 4, "half": 2, "sycl::half": 2}
_SIZE = re.compile(r"sizeof\s*\(\s*([\w:]+)\s*\)")
_SIZED = re.compile(r"u?int(\d+)_t")
_CAST = re.compile(r"(?:std\.)?(?:u?int\d+_t|size_t|int|unsigned|float)")


class ExpressionEvaluator(VariantEvaluator):
    is_dispatch = False
    """In a dispatch, what is no input may be dropped at once: it is presumed to suit."""

    survived: Condition = ALWAYS
    """When the earlier statements of a called function were got past. `path` leaves it out."""
    is_making = False

    def on_work(self, node: m.Node) -> None:
        """Something is done that is more than a test."""

    def value(self, node: m.Node) -> Value:
        match node:
            case m.Name(path=name) if name in self.known_tags and not self.slot(name):
                return just(self.known_tags[name])
            case m.Flag():
                return self.compiled(node, super().value)
            case m.Op(at=(source, start, _)) if source.code[start : start + 1] == "#":
                return self.compiled(node, super().value)
            case m.Op(operator="index", operands=[owner, key]):
                return self._element(node, self.value(owner), self.value(key))
            case m.Assign():
                return self._assign(node)
            case m.Unread():
                return self._unread(node)
            case m.Closure():
                return just(Lambda(node, self.frame.scopes, self.path, has_run=True))
            case m.Try() if node.language is C and all(map(_gives_up, node.handlers)):
                return self.value(node.body)
            case m.Block() if self._is_called_body(node):
                return self._body(node)
            case m.Loop() | m.If() | m.Match():
                return self._branching(node)
        return super().value(node)

    def _is_called_body(self, block: m.Block) -> bool:
        function = self.frame.function
        return bool(
            function and block is function.code.body and self.frames[2:] and not self.is_making
        )

    def _body(self, block: m.Block) -> Value:
        """Run each statement as if it were the first, so that a long path costs nothing in it."""
        logic, frame, outer, value = self.logic, self.frame, self.survived, Value()
        self.survived = self.path
        try:
            for statement in self.program.chained(block).body:
                self.path, returns, raised = ALWAYS, len(frame.returns), len(self.raised)
                value = self.value(statement)
                for ends, start in ((frame.returns, returns), (self.raised, raised)):
                    ends[start:] = [
                        end._replace(condition=logic.both(self.survived, end.condition))
                        for end in ends[start:]
                    ]
                self.survived = logic.both(self.survived, self.path)
                if not self.survived:
                    break
            self.path = self.survived
        finally:
            self.survived = outer
        return value if block.has_value else just(None)

    def is_spent(self, symbol: Symbol) -> bool:
        """Whether it is about the device or the buffers, and can cast no doubt on the gate."""
        about = self.about(symbol)
        return about.role == "other" and (self.is_dispatch or about.parts <= self.objects)

    def _branching(self, node: m.Node) -> Value:
        """Which way it went on the device is of no use after it."""
        if isinstance(node, m.Loop):
            self.on_work(node)
        path, value = self.path, super().value(node)
        if self.path != path and (self.is_dispatch or isinstance(node, m.Loop)):
            self.path = self.logic.forget(self.path, self.is_spent)
        return value

    def is_entered(self, loop: m.Loop) -> bool:
        """Whether it counts from zero up to a size of the input, which is never empty."""
        test = loop.test
        if not (self.is_dispatch and isinstance(test, m.Op) and test.operator == "<"):
            return False
        if any(isinstance(node, m.HostCall | m.Assign) for node in test.walk()):
            return False
        start, end = map(self.value, test.operands)
        paths = (self.about(leaf).path for leaf in end)
        return set(start) == {0} and all(
            any(conventions.is_shape(str(s)) for s in p) for p in paths
        )

    def intercept_early(self, call: m.HostCall, name: str) -> Value | None:
        words = vocabulary.words(m.last_part(name))
        if words == ("static", "assert") or "unused" in words or _logs(call, name):
            return just(None)
        if call.kind == "launch":
            self.on_work(call)
            return just(None)
        first = call.arguments[0] if call.arguments else None
        if first and len(call.arguments) == 1 and _CAST.fullmatch(name):
            return self.value(first)
        if first and name.isupper() and "check" in words and _may_be_status(first, name):
            return self._check_status(call, first)
        is_test = conventions.is_predicate(name) or vocabulary.is_abort(name)
        if not is_test and not vocabulary.is_bookkeeping(name):
            self.on_work(call)
        return None

    def _check_status(self, check: m.HostCall, status: m.Node) -> Value:
        """`LIB_CHECK(run(x))` stops on an error code, and takes anything else for success."""

        def is_good(leaf: Leaf) -> int:
            is_error = isinstance(leaf, Tag) and vocabulary.is_error_code(leaf.name)
            return int(not is_error and leaf is not False)

        self.require(self.where(self.value(status) or just(None), is_good), check)
        return just(None)

    def _assign(self, node: m.Assign) -> Value:
        value, target = self.value(node.value), node.target
        if not isinstance(target, m.Bind):
            self.on_work(node)
        is_copy = isinstance(node.value, m.Op) and node.value.operator == "*_"
        if is_copy and node.language is C and "&" not in node.at.code:
            value = self.opaque(node.value)  # It is copied to be changed.
        elif len(value) > _MAX_NUMBERS and not any(map(self._is_telling, value)):
            value = self.unrelated(target.at.brief(), *value)
        assign(self, target, value)
        if isinstance(target, m.Bind) and (slot := self.slot(target.name)):
            slot.is_constant = "const" in node.at.code
            slot.is_literal = isinstance(node.value, m.Const) and not slot.is_constant
        return value

    def _is_telling(self, leaf: Leaf) -> bool:
        return leaf is None or isinstance(leaf, Tag | str | Compound) or self.is_variant(leaf)

    def _element(self, node: m.Op, owner: Value, key: Value) -> Value:
        """A table by variant is looked into only once an entry is tested."""
        table, variant = next(iter(owner), None), next(iter(key), None)
        is_one = len(owner) == len(key) == 1 and self.is_variant(variant)
        self.node = node
        if isinstance(table, Compound) and not table.values and node.language is C:
            return self.opaque(node)  # `int sizes[4] {}`, to be filled in.
        if not (is_one and isinstance(table, Compound) and table.keys and table.values):
            return subscript(self, owner, key, node)
        if not any(isinstance(row, Compound) for row in table.values[0]):
            return subscript(self, owner, key, node)
        assert isinstance(variant, Symbol)
        name = node.operands[0].at.brief()
        value = self.derive(f"{name}[{variant.text}]", name, variant)
        rows = {next(iter(k)): row for k, row in zip(table.keys, table.values, strict=True)}
        self.columns |= {s: Column(variant, rows) for s in value if isinstance(s, Symbol)}
        return value

    def _unread(self, node: m.Unread) -> Value:
        if size := _SIZE.fullmatch(node.at.code):
            bits = _SIZED.fullmatch(size[1])
            known = int(bits[1]) // 8 if bits else _BYTES.get(size[1])
            return just(known) if known else self.unrelated(f"sizeof({size[1]})", role="constant")
        if not node.is_lost:
            return super().value(node)
        self.on_lost(node)  # Its parts may have lost the conditions that they stood under.
        return self.opaque(node)


def _logs(call: m.HostCall, name: str) -> bool:
    """`op_log(ctx, dst)` takes a logarithm: a log is a macro or a method, or is given a text."""
    if not vocabulary.only_logs(call):
        return False
    has_text = any(isinstance(constant.value, str) for constant in call.find(m.Const))
    is_plain = call.kind == "plain" and name.islower() and "." not in name and call.arguments
    return has_text or not is_plain


def _may_be_status(checked: m.Node, macro: str) -> bool:
    """Zero is a good status, and a bad condition."""
    if not isinstance(checked, m.HostCall):
        return isinstance(checked, m.Name | m.Const) and macro != "CHECK"
    name = m.called(checked)
    return not conventions.is_predicate(name) and "has" not in vocabulary.words(name)


def _gives_up(handler: m.Node) -> bool:
    names = (m.called(call).removeprefix("std.") for call in handler.find(m.HostCall))
    raises = any(way.kind == "raise" for way in handler.find(m.Exit))
    return raises or any(map(vocabulary.is_abort, names))
