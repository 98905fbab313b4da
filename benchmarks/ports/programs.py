"""A random function as a tree, with statements that only one sibling has."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random

PARAMETERS = ("a", "b", "c")
VARIABLE = re.compile(r"\b(?:[abc]|[tiw]\d+)\b")


@dataclass(eq=False)
class Node:
    kind: str
    """`do`, `let`, `set`, `if`, `for` or `ifdef`."""
    text: str
    """A statement, a value, a bound or a macro. An `if` has its conditions in `tests`."""
    name: str = ""
    blocks: list[list["Node"]] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    only: str = ""
    """The one member that has it."""
    luck: int = 0
    """Fixes how each member writes it, whatever is edited around it."""
    steps_in_body: bool = False


Block = list[Node]
Place = tuple[Block, int, list[str], bool]
"""A block, a position in it, the variables there, and whether it is in a loop."""


class Author:
    def __init__(self, random: Random, *, has_preprocessor: bool) -> None:
        self.random, self._has_preprocessor, self._serial = random, has_preprocessor, 0

    def program(self) -> Block:
        body = self._block(list(PARAMETERS), 3, self.random.randint(4, 7), in_loop=False)
        for _ in range(self.random.choice((0, 0, 1, 2, 3))):
            self._add_own(body)
        return body

    def node(self, kind: str, text: str, name: str = "", **parts: object) -> Node:
        return Node(kind, text, name, luck=self.random.getrandbits(30), **parts)

    def fresh(self, prefix: str) -> str:
        self._serial += 1
        return f"{prefix}{self._serial}"

    def value(self, names: list[str]) -> str:
        pick, number = self.random.choice, self.random.randint(1, 9)
        forms = ("{0} + {2}", "{0} * {2} + {1}", "{0} ^ {1}", "mix({0}, {1})", "({0} + {1}) * {2}")
        return pick(forms).format(pick(names), pick(names), number)

    def test(self, names: list[str]) -> str:
        pick = self.random.choice
        forms = ("{0} % 2 == 0", "{0} % 3 != 1", "{0} % 7 < {1} % 5", "{0} % 4 > 1")
        return pick(forms).format(pick(names), pick(names))

    def simple(self, names: list[str]) -> Node:
        roll = self.random.random()
        if roll < 0.15:
            return self.node("do", "__syncthreads()")
        if roll < 0.55:
            return self.node("do", f"emit({self.random.randint(1, 30)}, {self.value(names)})")
        target = self.random.choice([name for name in names if name[0] != "i"])
        return self.node("set", self.value(names), target)

    def exit(self, names: list[str], *, in_loop: bool) -> Node:
        leave = self.random.choice(("break", "return a") if in_loop else ("return b",))
        return self.node("if", "", tests=[self.test(names)], blocks=[[self.node("do", leave)]])

    def macro(self) -> str | None:
        return self.random.choice(("WIDE", "FAST")) if self._has_preprocessor else None

    def place(self, body: Block) -> Place:
        return self.random.choice(list(places(body, list(PARAMETERS), in_loop=False)))

    def pick(self, body: Block, *kinds: str) -> tuple[Block, int, list[str]] | None:
        found = [
            (block, at, names)
            for block, at, names, _ in places(body, list(PARAMETERS), in_loop=False)
            if at < len(block) and not block[at].only and (not kinds or block[at].kind in kinds)
        ]
        return self.random.choice(found) if found else None

    def _block(self, names: list[str], depth: int, size: int, *, in_loop: bool) -> Block:
        block, names = [], list(names)
        for _ in range(size):
            roll = self.random.random()
            if roll < 0.15 and size > 1:
                block.append(self.node("let", self.value(names), self.fresh("t")))
                names.append(block[-1].name)
            elif roll < 0.55 and depth:
                block.append(self._compound(names, depth - 1, in_loop=in_loop))
            else:
                block.append(self.simple(names))
        return block

    def _compound(self, names: list[str], depth: int, *, in_loop: bool) -> Node:
        def inner(*more: str) -> Block:
            size = self.random.choice((1, 1, 1, 2, 3))
            return self._block([*names, *more], depth, size, in_loop=in_loop or bool(more))

        roll = self.random.random()
        if roll < 0.3:
            index = self.fresh("i")
            return self.node("for", str(self.random.randint(2, 3)), index, blocks=[inner(index)])
        if roll < 0.42 and (macro := self.macro()):
            return self.node("ifdef", macro, blocks=[inner() for _ in range(1 + (roll < 0.36))])
        if roll > 0.93:
            return self.exit(names, in_loop=in_loop)
        tests = [self.test(names) for _ in range(self.random.choice((1, 1, 1, 2)))]
        blocks = [inner() for _ in range(len(tests) + (self.random.random() < 0.35))]
        return self.node("if", "", tests=tests, blocks=blocks)

    def _add_own(self, body: Block) -> None:
        """It reports on a channel of its own, so the shared results do not depend on it."""
        block, at, names, _ = self.place(body)
        only = self.random.choice(("sibling", "sibling", "source"))
        value = self.random.choice((self.random.choice(names), str(self.random.randint(1, 9))))
        if self.random.random() < 0.3 and only == "sibling":
            name = self.fresh("w")
            block.insert(at, self.node("let", value, name, only=only))
            value, at = name, self.random.randint(at + 1, len(block))
        block.insert(at, self.node("do", f"trace_{only}({value})", only=only))


def places(block: Block, names: list[str], *, in_loop: bool) -> Iterator[Place]:
    for at, node in enumerate(block):
        yield block, at, names, in_loop
        is_loop = node.kind == "for"
        for inner in node.blocks:
            yield from places(inner, names + [node.name] * is_loop, in_loop=in_loop or is_loop)
        names = names + [node.name] * (node.kind == "let" and not node.only)
    yield block, len(block), names, in_loop


def nodes(block: Block) -> Iterator[Node]:
    for node in block:
        yield node
        for inner in node.blocks:
            yield from nodes(inner)


def is_valid(block: Block, names: list[str], *, in_loop: bool = False) -> bool:
    """For the source. The sibling's own statements may break, and then a port has to refuse."""
    for node in (node for node in block if node.only != "sibling"):
        used = VARIABLE.findall(
            " ".join((node.text, *node.tests, node.name * (node.kind == "set")))
        )
        if not set(used) <= set(names) or (node.text == "break" and not in_loop):
            return False
        is_loop = node.kind == "for"
        inside = names + [node.name] * is_loop
        if not all(is_valid(b, inside, in_loop=in_loop or is_loop) for b in node.blocks):
            return False
        if node.kind == "ifdef" and node.name:
            names = [*names, node.name]
        names = names + [node.name] * (node.kind == "let")
    return True
