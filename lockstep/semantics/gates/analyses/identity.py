"""Find the tests of a proxy's name, in whatever spelling, by watching what gets compared."""

import re
from collections.abc import Iterator

from lockstep.core.config.host import Proxy
from lockstep.core.findings import Site
from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.analyses.steering import Steering, only_feeds_logs
from lockstep.semantics.gates.evaluator.logic import Symbol, TooComplexError
from lockstep.semantics.gates.evaluator.machine import Evaluator
from lockstep.semantics.gates.evaluator.state import Invocation
from lockstep.semantics.gates.evaluator.values import Leaf, Tag, Value, items_of, name_of
from lockstep.semantics.gates.places import aliases_in, mentions, uses, word_pattern
from lockstep.semantics.gates.program import Program
from lockstep.semantics.gates.results import NameTest, NameTests
from lockstep.semantics.gates.vocabulary import words

_MAX_SPELLINGS = 24


def name_tests(program: Program, proxy: Proxy) -> NameTests:
    found, unread = list[NameTest](), list[Site]()
    values = word_pattern(spellings := _spellings(program, proxy))
    # A search finds the ends of words, so it covers prefixed spellings too.
    ends = (w for w in spellings if not any(w != end and w.endswith(end) for end in spellings))
    paths = {path for word in ends for path in program.files.mentioning(word)}
    mentioning = program.files.mentioning
    fields = {*mentioning(proxy.field), *mentioning(f"{proxy.field}_")}
    for path in sorted(paths & fields):
        for function in program.module(path).functions:
            if uses(function, values) and not program.is_test_code(function):
                try:
                    found += _steering_tests(program, function, proxy, spellings)
                except (TooComplexError, RecursionError):
                    unread.append(function.site())
    return NameTests(tuple(found), tuple(unread))


def _spellings(program: Program, proxy: Proxy) -> list[str]:
    """The values, as an enum would spell them too, and the constants that hold them."""
    found = [*proxy.values]
    for value in found:
        for path in program.files.mentioning(value) if len(found) < _MAX_SPELLINGS else ():
            if _may_hold_constant(program.files.facts.text(path), value, path):
                found += [a for a in aliases_in(program.module(path), value) if a not in found]
    found += (form for v in proxy.values for form in (v.upper(), v.title().replace("_", "")))
    return found + [f"k{value.title()}" for value in proxy.values]


def _may_hold_constant(text: str, value: str, path: str) -> bool:
    if not path.endswith(".rs"):
        return True
    return any(value in item for item in re.findall(r"(?:const|static)\s+\w+\s*:[^=]*=[^;]*", text))


def _steering_tests(
    program: Program, function: m.HostFunction, proxy: Proxy, spellings: list[str]
) -> Iterator[NameTest]:
    fields = [form.format(proxy.field) for form in ("{}", "_{}", "m_{}", "get_{}", "{}_")]
    watch = _NameWatch(program, proxy, _irrelevant(function, spellings + fields))
    watch.run(function)
    tests = {node: names for node, names in watch.tests.items() if set(names) & set(proxy.values)}
    for node, names in tests.items():
        if Steering(program, function).steers(node) and not only_feeds_logs(program, function):
            at = node.pattern.at if isinstance(node, m.MatchArm) and node.pattern else node.at
            yield NameTest(at.site(function.symbol), tuple(names))


def _irrelevant(function: m.HostFunction, sought: list[str]) -> set[m.Node]:
    """The statements that use neither these words nor a variable that was made from them."""
    nodes, found, pattern = list(function.code.walk()), set(sought), word_pattern(sought)
    for node in nodes:
        if (made := _made(node)) and mentions(made[1].at, pattern):
            names = (n.name if isinstance(n, m.Bind) else m.dotted(n) for n in made[0].walk())
            found.update(filter(str.isidentifier, names))
            pattern = word_pattern(found)
    statements = (s for node in nodes if isinstance(node, m.Block) for s in node.body)
    return {statement for statement in statements if not mentions(statement.at, pattern)}


def _made(node: m.Node) -> tuple[m.Node, m.Node] | None:
    """What a node binds, and from what."""
    match node:
        case m.Assign(target=target, value=value) | m.Matches(pattern=target, subject=value):
            return target, value
        case m.Loop(target=m.Node() as target, over=m.Node() as value):
            return target, value
    return None


class _NameWatch(Evaluator):
    def __init__(self, program: Program, proxy: Proxy, skipped: set[m.Node]) -> None:
        super().__init__(program)
        self.skipped, self.field = skipped, words(proxy.field)
        self.values, self.is_given_value = proxy.values, False
        self.tests: dict[m.Node, dict[str, None]] = {}

    def value(self, node: m.Node) -> Value:
        return self.unknown("", "opaque") if node in self.skipped else super().value(node)

    def is_enumerator(self, tag: Tag) -> bool:
        """This run treats all unknown values alike, so it need not look for the enum."""
        return False

    def intercept(self, call: Invocation) -> Value | None:
        """Only a helper that is given a value can compare the field with it."""
        passed = (leaf for value in call.passed for leaf in value)
        self.is_given_value = any(item in self.values for leaf in passed for item in items_of(leaf))
        return None

    def may_follow(self, name: str) -> bool:
        return self.is_given_value and len(self.frames) < 4

    def must_follow(self, function: m.HostFunction) -> bool | None:
        """A helper that names a value itself is judged on its own."""
        return False if uses(function, word_pattern(self.values)) else None

    def on_compare(self, symbol: Symbol, constant: Leaf) -> None:
        if words(symbol.name.removeprefix("m_")) != self.field or not self.node:
            return
        node = next((f.call for f in self.frames if f.function and f.call), self.node)
        if name := constant if isinstance(constant, str) else name_of(constant):
            spellings = words(name), words(name)[1:] if name[0] == "k" else ()
            spelled = next((value for value in self.values if words(value) in spellings), name)
            self.tests.setdefault(node, {})[name if isinstance(constant, str) else spelled] = None
