"""A test that is a program: the ways in which it can exit 0 whatever the results are."""

import re
from collections import Counter

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.analyses.skips import SkipWatch, hard_coded_paths, way_out
from lockstep.semantics.gates.analyses.verdicts import Endings, Role, role_of
from lockstep.semantics.gates.evaluator.logic import ALWAYS, NEVER, Condition, Logic, Symbol, Test
from lockstep.semantics.gates.evaluator.state import Invocation
from lockstep.semantics.gates.evaluator.values import Compound, Leaf, Slot, Value, describe, just
from lockstep.semantics.gates.frontends.python import Python
from lockstep.semantics.gates.program import Program
from lockstep.semantics.gates.results import Skip

_SKIP_CODE = 77  # Automake's and Meson's, and the usual SKIP_RETURN_CODE of ctest.
_CODES = {"EXIT_SUCCESS": 0, "EXIT_FAILURE": 1}
_EXIT = re.compile(r"(?:sys\.|os\.|std\.)?(?:_?exit|_Exit|quick_exit|quit)|SystemExit")
_RUNNER = re.compile(r"RUN_ALL_TESTS|(?:pytest|unittest)\.main")
_ASKS_FOR_HELP = re.compile(r"""["'](?:-h|--help|--list[\w-]*|--version)["']|args\.list\w*$""")
_MAX_SHOWN = 4
_MAX_ITEMS, _MAX_COARSE_ITEMS = 16, 2
"""A longer list is data, and would be carried through the run as one alternative for each item."""


def silent_exit(program: Program, script: m.HostFunction, is_coarse: bool) -> Skip | None:
    watch = _ScriptWatch(program, script, is_coarse)
    for end in watch.run(script):
        watch.path = end.condition
        watch.leave(end.value, end.node)
    logic, name = watch.logic, script.symbol
    raised = (way.condition for way in watch.raised if "skip" not in way.node.at.code.lower())
    failing = logic.either(watch.failing, logic.any(raised))
    checked = Endings(logic, watch.passing, failing, watch.asserted, watch.role).compared()
    # Some turn of a loop is presumed to get past a test of its item. Whether a loop takes one more
    # turn is a symbol with no text.
    sound = logic.forget(checked, lambda s: s.kind == "item" or not s.text)
    silent = logic.without(watch.passing, sound)
    if logic.example(silent) is None:
        return None
    if not sound:
        dropped = ("the script does not exit with what `main` returns",) if _drops(watch) else ()
        return Skip(script.header.site(name), (), dropped, has_assertion=False, is_script=True)
    return _explain(watch, silent, sound)


class _ScriptWatch(SkipWatch):
    def __init__(self, program: Program, script: m.HostFunction, is_coarse: bool) -> None:
        super().__init__(program, script, failing_asserts=False, is_coarse=is_coarse)
        self.pinned["__name__"] = "__main__"
        self.passing = self.failing = NEVER
        self.statements: set[m.Node] = set()
        self._roles: dict[Symbol, Role] = {}
        self._counters: set[str] = set()
        self._tallies = {
            constant.name: Slot(just(start.value), ALWAYS)
            for constant in program.module(script.path).constants
            if constant.is_mutable and role_of(constant.name) == "result"
            if isinstance(start := constant.lower(), m.Const)
        }
        """The globals that count failures. In a whole run they start from their first values."""

    def role(self, symbol: Symbol) -> Role:
        if symbol not in self._roles:
            is_setting = symbol.kind == "free" and not symbol.name
            is_count = symbol.kind == "item" and symbol.text in self._counters
            self._roles[symbol] = (
                "setup" if is_setting else "result" if is_count else role_of(symbol.text)
            )
        return self._roles[symbol]

    def leave(self, code: Value, node: m.Node) -> Value:
        """End the program with an exit code."""
        logic, nonzero = self.logic, self.truth(code)
        self.passing = logic.either(self.passing, logic.without(self.path, nonzero))
        if not (isinstance(node, m.Exit | m.HostCall) and re.search("SKIP|Skip", node.at.code)):
            fails = logic.without(nonzero, code.get(_SKIP_CODE, NEVER))
            self.failing = logic.either(self.failing, logic.both(self.path, fails))
        self.path = NEVER
        return {}

    def value(self, node: m.Node) -> Value:
        match node:
            case m.Name(path=name) if name in _CODES:
                return just(_CODES[name])
            case m.Exit(kind="raise") if node.at.code.startswith("raise SystemExit"):
                return self.value(_raised_exit(node))
            case m.If() if _ASKS_FOR_HELP.search(node.test.at.code):
                return self.value(node.otherwise) if node.otherwise else just(None)
            case m.Items() if len(node.items) > (
                _MAX_COARSE_ITEMS if self.is_coarse else _MAX_ITEMS
            ):
                return self.opaque(node)
            case m.Block():
                self.statements.update(node.body[: -1 if node.has_value else None])
            case m.Loop():
                return self._loop(node)
        return super().value(node)

    def slot(self, name: str) -> Slot | None:
        return super().slot(name) or self._tallies.get(name)

    def intercept_early(self, call: m.HostCall, name: str) -> Value | None:
        name = self.program.module(call.at.source.path).imports.get(name, name)
        if _EXIT.fullmatch(name):
            self.detour(call.at)
            return self.leave(self.value(call.arguments[0]) if call.arguments else just(0), call)
        if _RUNNER.fullmatch(name):
            return self.end_asserted()
        is_setup = role_of(" ".join(argument.at.code for argument in call.arguments)) == "setup"
        return None if name == "assert" and is_setup else super().intercept_early(call, name)

    def intercept(self, call: Invocation) -> Value | None:
        """A `verify` whose answer is used has not asserted yet, and `check_device` never does."""
        owner, _, method = call.name.rpartition(".")
        slot = self.slot(owner) if method in ("append", "add", "push_back") else None
        if slot and self.path != slot.made_under:  # Of failures, one is as good as many.
            self.overwrite(slot, just(Compound(call.arguments)))
            return just(None)
        is_check = call.node in self.statements and role_of(call.name) != "setup"
        return super().intercept(call) if is_check else None

    def on_return(self, call: Invocation, value: Value) -> Value:
        return value

    def on_compare(self, symbol: Symbol, constant: Leaf) -> None:
        if isinstance(constant, float) and 0 < constant < 1 and self.role(symbol) == "unclear":
            self._roles[symbol] = "result"  # A tolerance.

    def derive(self, text: str, operation: str, *operands: Leaf, name: str = "") -> Value:
        value = super().derive(text, operation, *operands, name=name)
        symbols = [operand for operand in operands if isinstance(operand, Symbol)]
        roles = set(map(self.role, symbols))
        pairs_elements = operation in ("==", "<", "-") and len(symbols) == 2 and "[" in text
        for leaf in value:
            if not isinstance(leaf, Symbol) or "argv" in text:
                continue
            if "result" in roles or pairs_elements:
                self._roles[leaf] = "result"
            elif roles == {"setup"} and operation != "[]":
                self._roles[leaf] = "setup"
            elif "setup" in roles:
                self._roles[leaf] = "unclear"
        return value

    def _loop(self, loop: m.Loop) -> Value:
        """A count of failures keeps its value, so that it still shows if nothing was compared."""
        uses = Counter(node.path for node in loop.find(m.Name))
        updates = loop.body.find(m.Assign)
        writes = Counter(node.target.path for node in updates if isinstance(node.target, m.Name))
        outer = dict(self.pinned)
        for name in writes:
            slot = self.slot(name)
            if slot and writes[name] == uses[name] and len(start := self.narrow(slot.value)) == 1:
                self.pinned[name] = next(iter(start))
            elif not (loop.test and name in re.findall(r"\w+", loop.test.at.code)):
                self._counters.add(name)
        value, self.pinned = super().value(loop), outer
        return value


def _raised_exit(node: m.Exit) -> m.Node:
    """The front end keeps no value of a `raise`."""
    python, root = Python(node.at.source).fragment("", node.at, "")
    call = python.first(root.named_children[0])
    is_call = isinstance(call, m.HostCall)
    return call if call and is_call else m.HostCall(node.at, m.Name(node.at, "SystemExit"), [])


def _drops(watch: _ScriptWatch) -> bool:
    returns = (re.match(r"return\s+\S", at.code) for _, at, _ in watch.detours)
    return "main" in map(m.called, watch.statements) and any(returns)


def _explain(watch: _ScriptWatch, silent: Condition, sound: Condition) -> Skip:
    logic, script = watch.logic, watch.test_function
    depends = describe(_deciding(logic, logic.example(silent) or [], sound))[-_MAX_SHOWN:]
    # Of the exits that only a silent run takes, the last is the one that ends it.
    taken = [
        (at, outer)
        for when, at, outer in watch.detours
        if logic.both(when, silent) and not logic.both(when, watch.asserted)
        if not logic.without(logic.both(when, watch.passing), silent)
    ]
    at, outer = taken[-1] if taken else (script.header, script.header)
    depends += hard_coded_paths(watch.program, script, depends)
    label = "exits 0 from here without comparing" if taken else "can exit 0 without comparing"
    return Skip(
        outer.site(script.symbol, label), way_out(at, outer), tuple(depends), is_script=True
    )


def _deciding(
    logic: Logic, steps: list[tuple[Test, bool]], sound: Condition
) -> list[tuple[Test, bool]]:
    """Without the tests that only say how the run got this far."""
    kept = list(steps)
    for step in steps:
        others = [other for other in kept if other is not step]
        kept = kept if logic.both(sound, logic.of_outcomes(others)) else others
    return kept
