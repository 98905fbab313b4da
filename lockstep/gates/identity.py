"""Find the tests of a proxy's name, in whatever spelling, by watching what gets compared."""

from lockstep.config.host import Proxy
from lockstep.findings import Site
from lockstep.gates import model as m
from lockstep.gates.logic import Symbol, TooComplexError
from lockstep.gates.machine import Machine
from lockstep.gates.places import aliases_in, uses, word_pattern
from lockstep.gates.program import Program
from lockstep.gates.results import NameTest, NameTests
from lockstep.gates.steering import Steering
from lockstep.gates.values import Leaf, name_of
from lockstep.gates.vocabulary import words


def name_tests(
    near: Program, whole: Program, path: str, proxy: Proxy, spellings: tuple[str, ...]
) -> NameTests:
    """`near` holds the files that name a value. `whole` is read only to judge a called helper."""
    found, unread, count = [], list[Site](), 0
    values = word_pattern(spellings)
    for function in near.module(path).functions:
        if not uses(function, values) or near.is_test_code(function):
            continue
        watch = _NameWatch(near, function, proxy)
        try:
            watch.run(function)
        except TooComplexError:
            unread.append(function.header.site(function.symbol))
            continue
        steering = Steering(whole, function)
        for node, names in watch.tests.items():
            if set(names) & set(proxy.values):
                count += 1
                if steering.steers(node):
                    at = node.pattern.at if isinstance(node, m.Arm) and node.pattern else node.at
                    found.append(NameTest(at.site(function.symbol), at.brief(), tuple(names)))
    return NameTests(tuple(found), count, tuple(unread))


def constants_naming(program: Program, path: str, spellings: tuple[str, ...]) -> list[str]:
    return [alias for word in spellings for alias in aliases_in(program.module(path), word)]


class _NameWatch(Machine):
    def __init__(self, program: Program, function: m.Function, proxy: Proxy) -> None:
        super().__init__(program)
        self.function, self.field = function, words(proxy.field)
        self.values = proxy.values
        self.tests: dict[m.Node, dict[str, None]] = {}

    def must_follow(self, function: m.Function) -> bool | None:
        """A helper that names a value itself is judged on its own."""
        return False if uses(function, word_pattern(self.values)) else None

    def on_compare(self, symbol: Symbol, constant: Leaf) -> None:
        if words(symbol.name.removeprefix("m_")) != self.field or not self.node:
            return
        node = next((f.call for f in self.frames if f.function and f.call), self.node)
        if name := constant if isinstance(constant, str) else name_of(constant):
            spelled = next((v for v in self.values if words(v) == words(name)), name)
            self.tests.setdefault(node, {})[name if isinstance(constant, str) else spelled] = None
