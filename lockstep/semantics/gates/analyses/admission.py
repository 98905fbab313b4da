"""Run-time tests of the hardware that let in a chip which the code behind them cannot run on."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates import vocabulary
from lockstep.semantics.gates.analyses.cpu_features import brings, declared_by, needs_of
from lockstep.semantics.gates.analyses.deciders import deciders
from lockstep.semantics.gates.evaluator.logic import NEVER, Condition, TooComplexError
from lockstep.semantics.gates.evaluator.machine import Evaluator
from lockstep.semantics.gates.evaluator.patterns import assign
from lockstep.semantics.gates.evaluator.values import Compound, Value, just
from lockstep.semantics.gates.places import users, uses, word_pattern
from lockstep.semantics.gates.program import Program
from lockstep.semantics.gates.results import CPU_TESTS, GPU_TESTS, WeakGate

_MAX_WRAPPERS = 2
_MAX_CALLERS = 12
_OLDEST, _NEWEST = 10, 159
"""Capabilities on either side of any test."""
_ATTRIBUTE = re.compile(r"(?i)compute_?capability_?(major|minor)")
_WHOLE = re.compile(r"(?i)(?:get_?)?(?:cc|sm|sm_?version|sm_?arch|compute_?capability)")
_PART = re.compile(r"(?i)(?:(?:cc|sm|device)_?(?:version_?)?)?(major|minor)")
_OTHER_VERSION = re.compile(r"(?i)driver|runtime|cudnn|nccl|(?<!sm)(?<!sm_)version")
_ANSWERS = re.compile(r"\bbool\b|\bint\s++\w*(?:has|is|supports)_")
_ABOUT_HARDWARE = re.compile(
    r"(?i)capab|(?<![a-z])(?:sm|cc|is|has|can|use)(?![a-z])|smversion|arch|support|avail|cpu|avx"
    r"|feature|detect|ampere|hopper|blackwell"
)
"""Other helpers are not followed: that would be most of the time, and they do not test the chip."""
_SAMPLES = (50, 70, 80, 89, 90, 100, 120, _NEWEST)
_FEATURE = "the CPU has "


class _AdmissionWatch(Evaluator):
    """Runs a function on one GPU, and notes when it calls or picks what is sought."""

    def __init__(self, program: Program, is_sought: Callable[[str], bool], capability: int) -> None:
        super().__init__(program)
        self._is_sought = is_sought
        self._capability = capability
        self.has_asked = False
        """If not, the run holds for every GPU."""
        self.uses: dict[tuple[str, m.Span], Condition] = {}

    def value(self, node: m.Node) -> Value:
        is_part = isinstance(node, m.Field) and node.name in ("major", "minor")
        if is_part and not _OTHER_VERSION.search(node.at.code):
            return self._part(m.last_name(node))
        if isinstance(node, m.Name) and not self.slot(node.path):
            self._note(node.path, node)
        return super().value(node)

    def _part(self, name: str) -> Value:
        self.has_asked = True
        return just(divmod(self._capability, 10)[name.lower() == "minor"])

    def may_follow(self, name: str) -> bool:
        return bool(_ABOUT_HARDWARE.search(name))

    def parameter(self, name: str) -> Value:
        part = _PART.fullmatch(name)
        return self._part(part[1]) if part else super().parameter(name)

    def intercept_early(self, call: m.HostCall, name: str) -> Value | None:
        last = m.last_part(name)
        if last in CPU_TESTS and (feature := re.search(r'"([^"]+)"', call.at.code)):
            return self.unknown(_FEATURE + feature[1], "free", feature[1])
        if last == "get_device_capability":
            return just(Compound([self._part("major"), self._part("minor")]))
        if last.endswith("GetAttribute") and (asked := _ATTRIBUTE.search(call.at.code)):
            if isinstance(output := call.arguments[0], m.Op):
                assign(self, output.operands[0], self._part(asked[1]))
            return just(0)
        if vocabulary.only_asks(name) and re.search("Func|Occupancy", name):
            return just(0)
        return self.opaque(call) if self._note(name, call) else None

    def _note(self, name: str, node: m.Node) -> bool:
        if is_noted := len(self.running) == 1 and self._is_sought(name):
            key = name, node.at.written
            self.uses[key] = self.logic.either(self.uses.get(key, NEVER), self.path)
        return is_noted

    def admits(self, condition: Condition, capability: int) -> str:
        """A number that is named like a capability may count 8.0 as 80 or as 800."""
        named = [s for s in self.logic.symbols(condition) if _WHOLE.fullmatch(s.name)]

        def at(number: int) -> Condition:
            return self.logic.given(condition, dict.fromkeys(named, number))

        scales = [s for s in (1, 10) if named and len({at(c * s) for c in _SAMPLES}) > 1]
        return self.logic.verdict(at(capability * scales[0]) if scales else condition)


def weak_gpu_gates(
    program: Program, kernel: str, capabilities: Mapping[str, int]
) -> Iterator[WeakGate]:
    """`capabilities` are those of the targets that cannot run the kernel, as 86 for 8.6."""
    names = [kernel]
    for name in names:
        for function in users(program, name)[2][:_MAX_CALLERS]:
            if program.is_test_code(function) or {"__global__", "__device__"} & set(function.marks):
                continue
            verdicts = _verdicts(program, function, name, {_NEWEST, *capabilities.values()})
            for at in dict.fromkeys(at for own in verdicts.values() for at in own):
                is_gated = any(verdicts[end].get(at, "no") == "no" for end in (_OLDEST, _NEWEST))
                for target, number in capabilities.items() if is_gated else ():
                    if verdicts[number].get(at) == "yes":
                        yield _gate(program, function, at, GPU_TESTS, kernel, target)
            is_wrapper = "yes" in verdicts[_OLDEST].values()
            if is_wrapper and len(names) <= _MAX_WRAPPERS and function.name not in ("", *names):
                names.append(function.name)


def _verdicts(
    program: Program, function: m.HostFunction, name: str, numbers: set[int]
) -> dict[int, dict[m.Span, str]]:
    """For each capability, whether each use of the name is reached."""
    found, watch = {}, None
    try:
        for number in (_OLDEST, *sorted(numbers)):
            if watch is None or watch.has_asked:
                watch = _AdmissionWatch(program, lambda called: m.last_part(called) == name, number)
                watch.run(function)
            found[number] = {at: watch.admits(when, number) for (_, at), when in watch.uses.items()}
    except TooComplexError:
        return {_OLDEST: {}}
    return found


def weak_cpu_gates(program: Program) -> Iterator[WeakGate]:
    testing = [function for word in CPU_TESTS for function in users(program, word)[2]]
    helpers = (f.name for f in testing if _ANSWERS.search(f.at.code.partition("{")[0]))
    testing += [caller for helper in dict.fromkeys(helpers) for caller in users(program, helper)[2]]
    for function in dict.fromkeys(testing):
        if not program.is_test_code(function):
            with suppress(TooComplexError):
                yield from _cpu_gates_in(program, function)


def _cpu_gates_in(program: Program, function: m.HostFunction) -> Iterator[WeakGate]:
    def needs(name: str) -> dict[str, tuple[str, m.HostFunction]]:
        """What every function that the name may mean needs."""
        meant = program.functions(name, function.at.source, function.owner, False)
        each = [needs_of(one) for one in meant]
        first = each[0].items() if each else ()
        return {f: (why, meant[0]) for f, why in first if all(f in other for other in each)}

    watch = _AdmissionWatch(program, lambda name: bool(name and needs(name)), _NEWEST)
    watch.run(function)
    logic, own = watch.logic, set[str]().union(*map(brings, declared_by(function)))
    for (name, at), condition in watch.uses.items():
        asked = (symbol for symbol in logic.symbols(condition) if symbol.text.startswith(_FEATURE))
        tested = {symbol: symbol.text.removeprefix(_FEATURE) for symbol in asked}
        # The fallback, which is reached when every test fails, has no gate to be weak.
        if (
            not tested
            or logic.verdict(logic.given(condition, dict.fromkeys(tested, False))) != "no"
        ):
            continue
        for feature, (why, callee) in needs(name).items():
            absent = {symbol: False for symbol in tested if feature in brings(tested[symbol])}
            if feature not in own and logic.verdict(logic.given(condition, absent)) == "yes":
                need = callee.site(f"needs {feature}: it {why}")
                chip = f"a CPU without {feature}"
                yield _gate(program, function, at, CPU_TESTS, callee.name, chip)._replace(need=need)


def _gate(
    program: Program,
    function: m.HostFunction,
    at: m.Span,
    words: tuple[str, ...],
    kernel: str,
    chip: str,
) -> WeakGate:
    tests = [decider.test for decider in deciders(function.code, at)]
    telling = [
        test for test in tests if re.search(r"(?i)major|cc|sm|capab|cpu|feature|avx", test.code)
    ]
    gate = (telling or tests or [at])[-1].site(function.symbol, f"lets in {chip}")
    pattern = word_pattern(words)
    callers = users(program, function.name)[2] if function.name else []
    tests_too = next((c.symbol for c in callers if c is not function and uses(c, pattern)), None)
    return WeakGate(kernel, chip, at.site(function.symbol, f"reached on {chip}"), gate, tests_too)
