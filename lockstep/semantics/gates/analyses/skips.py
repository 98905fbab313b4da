"""The ways in which a test can pass before it has asserted anything.

An assertion, a failure and a visible skip each end the path. What still reaches a return is silent.
"""

import re
from functools import cached_property

from lockstep.core.findings import Site
from lockstep.semantics.gates import model as m
from lockstep.semantics.gates import vocabulary
from lockstep.semantics.gates.analyses.deciders import deciders
from lockstep.semantics.gates.analyses.parametrized import parametrized
from lockstep.semantics.gates.evaluator.functions import candidates
from lockstep.semantics.gates.evaluator.logic import NEVER, Condition
from lockstep.semantics.gates.evaluator.machine import Evaluator
from lockstep.semantics.gates.evaluator.state import Departure, Invocation
from lockstep.semantics.gates.evaluator.values import ERROR, Lambda, Value, describe, just
from lockstep.semantics.gates.program import Program
from lockstep.semantics.gates.results import Skip
from lockstep.source.languages import C

_ASSERTION = re.compile(
    r"(?:debug_|prop_)?assert(?:_eq|_ne|_matches)?|raises|warns|(?:GTEST_)?(?:ASSERT|EXPECT)_"
    r"(?:TRUE|FALSE|(?:STR(?:CASE)?|FLOAT_|DOUBLE_)?(?:EQ|NE)|[LG][TE]|NEAR|THAT|(?:ANY_)?THROW"
    r"|DEATH\w*|EXIT|PRED\w+)"
)
_ASSERTING_NAME = re.compile(r"_?(?:assert|expect(?=[_A-Z])|verify|compare|check_|gradcheck)", re.I)
_COMPARISON = re.compile(r"[=!]=|\s[<>]=?\s|close|equal|same|match|cmp|diff|agree|\bok\b")
_SKIP = re.compile(r"(?:pytest\.)?(?:skip|xfail)|self\.skipTest|GTEST_SKIP")
_FAILURE = re.compile(r"ADD_FAILURE(?:_AT)?")
_IGNORED = re.compile(r"#\[\s*ignore\b|@(?:pytest\.mark|unittest)\.skip\b")
_SUPPORT = re.compile(r"test|common|util|helper|support|fixture|parity|harness", re.I)
_PATH = re.compile(r"""["']((?:~|\.{0,2})/[^"'\s]+)["']""")
_MAX_SHOWN = 4


class SkipWatch(Evaluator):
    loops_run = True

    def __init__(
        self, program: Program, test: m.HostFunction, *, failing_asserts: bool, is_coarse: bool
    ) -> None:
        super().__init__(program)
        self.test_function = test
        self.failing_asserts = failing_asserts
        """Whether `if got != want { fail }` counts as an assertion."""
        self.is_coarse = is_coarse
        """Whether to pass over parametrized values, and the helpers that only prepare data."""
        self.assertions = 0
        self.asserted = NEVER
        """When one of them is reached."""
        self.is_given_assertion = False
        """Whether the call at hand is passed a closure that asserts, which it may not run."""
        self.detours: list[tuple[Condition, m.Span, m.Span]] = []
        """Each early exit: when it is taken, where it is, and the place in the test."""

    @cached_property
    def _parametrized(self) -> dict[str, Value]:
        return {} if self.is_coarse else parametrized(self, self.test_function)

    def parameter(self, name: str) -> Value:
        return self._parametrized.get(name) or super().parameter(name)

    def may_follow(self, name: str) -> bool:
        return not self.is_coarse or not vocabulary.sounds_like_setup(name)

    def value(self, node: m.Node) -> Value:
        if self.failing_asserts and _fails_or_goes_on(node):
            return self.end_asserted()
        if (isinstance(node, m.Exit) and node.kind != "raise") or (
            isinstance(node, m.Block)
            and node.at.code.startswith(("except", "catch", "suppress", "contextlib"))
        ):
            self.detour(node.at)
        return super().value(node)

    def intercept_early(self, call: m.HostCall, name: str) -> Value | None:
        name = self.program.module(call.at.source.path).imports.get(name, name)
        last = m.last_part(name)
        is_local = "." not in name and self.slot(name)
        if (_SKIP.fullmatch(name) and not is_local) or _FAILURE.fullmatch(name):
            return self.stop(call)
        if last == "exit" and [argument.at.code for argument in call.arguments] in ([], ["0"]):
            self.detour(call.at)
            self.frames[1].returns.append(Departure(self.path, just(None), call))
            return self.stop(call)
        if _ASSERTION.fullmatch(last) or (last[:6] == "assert" and last[6:7].isupper()):
            is_trivial = all(map(_is_always_true, call.arguments[:1]))
            is_trivial &= last.lower() in ("assert", "asserttrue", "expect_true", "assert_true")
            return just(None) if is_trivial else self.end_asserted()
        is_macro = call.kind == "macro" or last.isupper()
        if is_macro and _sounds_asserting(last) and not self.program.macros(last, call.at):
            return None if "NO_" in last else self.end_asserted()
        return None

    def intercept(self, call: Invocation) -> Value | None:
        name = m.last_part(call.name)
        closures = (leaf for value in call.arguments for leaf in value if isinstance(leaf, Lambda))
        self.is_given_assertion = any(_ASSERTION.search(c.code.at.code) for c in closures)
        if _sounds_asserting(name) and not candidates(self, call):
            return self.end_asserted()
        return None

    def must_follow(self, function: m.HostFunction) -> bool | None:
        """An assertion in the code under test is not the test's."""
        is_wanted = self.is_given_assertion or is_support(function, self.test_function)
        return is_wanted and len(self.frames) < 8

    def on_return(self, call: Invocation, value: Value) -> Value:
        """What a helper reports of this machine may be otherwise on the next."""
        hidden = self.unknown(call.node.at.brief(), "opaque", "".join(call.node.at.code.split()))
        return self.select(value.get(ERROR, NEVER), just(ERROR), hidden)

    def end_asserted(self) -> Value:
        self.assertions += 1
        self.asserted = self.logic.either(self.asserted, self.path)
        self.path = NEVER
        return {}

    def detour(self, at: m.Span) -> None:
        helpers = (f for f in self.frames if f.function and f.function.name != "main")
        outermost = next((frame.call.at for frame in helpers if frame.call), at)
        self.detours.append((self.path, at, outermost))


def silent_path(program: Program, test: m.HostFunction, is_coarse: bool) -> Skip | None:
    for failing_asserts in (False, True):
        watch = SkipWatch(program, test, failing_asserts=failing_asserts, is_coarse=is_coarse)
        ends = watch.run(test)
        if watch.assertions:
            break
    logic = watch.logic
    silent = logic.any(logic.without(end.condition, end.value.get(ERROR, NEVER)) for end in ends)
    # Some turn of a loop is presumed to get past a test of its item.
    return None if logic.example(silent, against="item") is None else _explain(watch, test, silent)


def _explain(watch: SkipWatch, test: m.HostFunction, silent: Condition) -> Skip:
    logic, name = watch.logic, test.symbol
    ignored = any(map(_IGNORED.match, test.marks)) or "DISABLED_" in test.name
    taken = [d for d in watch.detours if logic.both(d[0], silent) and not _ends_helper(watch, d[1])]
    if not watch.assertions and not any(at is outer for _, at, outer in taken):
        return Skip(test.header.site(name), has_assertion=False, is_ignored=ignored)
    when, at, outer = taken[0] if taken else (silent, test.header, test.header)
    depends = describe(logic.example(logic.both(when, silent)) or [])[-_MAX_SHOWN:]
    guards = [decider.test for decider in deciders(test.code, outer.written)[-1:]]
    depends = depends or [f"`{guard.brief()}`" for guard in guards]
    is_foreseen = any(f"skipif({g.code}," in mark for g in guards for mark in test.marks)
    ignored |= is_foreseen and len(taken) == 1
    depends += hard_coded_paths(watch.program, test, depends)
    label = "passes from here without asserting" if taken else "can end without asserting"
    return Skip(outer.site(name, label), way_out(at, outer), tuple(depends), is_ignored=ignored)


def _ends_helper(watch: SkipWatch, at: m.Span) -> bool:
    """A helper's `return value` is how it answers, not a way round an assertion."""
    return not watch.test_function.at.holds(at.written) and bool(
        re.match(r"return\s+[^;\s]", at.code)
    )


def way_out(at: m.Span, outer: m.Span) -> tuple[Site, ...]:
    """Where an exit is written, if not in the test itself."""
    if at.source.macro:
        name, place = at.source.macro
        if found := re.compile(r"\b(?:return|continue)\b").search(place.source.code, *place[1:]):
            place = m.Span(place.source, *found.span())
        return (place.site(name, "the macro leaves the test here"),)
    return () if at is outer else (at.site(None, "the helper returns here"),)


def hard_coded_paths(program: Program, test: m.HostFunction, depends: list[str]) -> list[str]:
    """The literal paths in the conditions, or in the variables and constants that they name."""
    texts, seen = list(depends), set[str]()
    values = {
        m.dotted(n.target) if not isinstance(n.target, m.Bind) else n.target.name: n.value.at.code
        for n in test.code.find(m.Assign)
    }
    for text in texts:
        for word in re.findall(r"[A-Za-z_]\w*", text):
            if word not in seen and len(seen) < 50:
                seen.add(word)
                is_constant = word.isupper() or re.match("k[A-Z]", word)
                constants = program.constants(word, test.at.source) if is_constant else []
                texts += [values[word]] if word in values else [c.at.code for c in constants]
    paths = dict.fromkeys(path for text in texts for path in _PATH.findall(text))
    return [f"the hard-coded path {path}" for path in paths][:2]


def _is_always_true(node: m.Node) -> bool:
    """`assert (a == b, "message")` tests a tuple."""
    return bool(
        node.value if isinstance(node, m.Const) else isinstance(node, m.Items) and node.items
    )


def _sounds_asserting(name: str) -> bool:
    return bool(_ASSERTING_NAME.match(name)) and not vocabulary.checks_status(name)


def _fails_or_goes_on(node: m.Node) -> bool:
    """`if got != want { fail }`, or a `try` whose body fails unless it raises."""
    macro = node.at.source.macro
    if macro and not _sounds_asserting(macro[0]):
        return False
    if isinstance(node, m.If):
        compares = bool(macro or _COMPARISON.search(node.test.at.code))
        return compares and (_fails(node.then) or bool(node.otherwise and _fails(node.otherwise)))
    if isinstance(node, m.Match) and not isinstance(node.subject, m.HostCall):
        return any(_fails(arm.body) for arm in node.arms)
    return isinstance(node, m.Try) and _fails(node.otherwise or node.body)


def _fails(node: m.Node) -> bool:
    while isinstance(node, m.Block) and node.body:
        node = node.body[-1]
    while isinstance(node, m.Op) and node.operator == "<<":
        node = node.operands[0]
    if isinstance(node, m.Exit):
        return m.is_failure(node) and "Skip" not in node.at.code
    name = m.called(node)
    aborts = vocabulary.is_abort(name) and not name.endswith("exit")
    return aborts or bool(_FAILURE.fullmatch(name))


def is_support(function: m.HostFunction, test: m.HostFunction) -> bool:
    if _sounds_asserting(function.name):
        return True
    if function.path == test.path:
        is_beside = not test.scopes or function.scopes[:1] == test.scopes[:1]
        return is_beside or test.at.source.language is C
    return bool(_SUPPORT.search(function.path))
