"""Write a program in C or Python, in one member's habits."""

import re
from collections.abc import Iterator
from random import Random

from benchmarks.ports.programs import Block, Node


class Style:
    def __init__(self, random: Random, side: str, target: str) -> None:
        self._side, self._target, self._salt = side, target, random.getrandbits(30)
        self._step = random.choice(("  ", "    ", "\t"))
        self._brace_on_own_line = random.random() < 0.3
        self._bare = random.choice((0, 0.5, 1))
        self._one_line = random.choice((0, 0, 0.5))
        self._comments = random.choice((0, 0.2))
        self._hints = random.choice((0, 0, 0.5))
        self._mirrors = side == "sibling" and random.random() < 0.2
        self._renames = side == "sibling" and random.random() < 0.3

    def text(self, body: Block, language: str, *, names_clash: bool = True) -> str:
        """A local of the sibling's own has the name that an edit may bring in, or else its own."""
        if language == "c":
            head = f"unsigned step_{self._target}(unsigned a, unsigned b, unsigned c)"
            inner = [*self._c_block(body), "return a + b + c;"]
            lines = [*self._opened(head), *self._indented(inner), "}"]
        else:
            inner = [*self._python_block(body), "return a + b + c"]
            lines = [f"def step_{self._target}(a, b, c):", *self._indented(inner)]
        text = "\n".join(lines) + "\n"
        text = re.sub(r"\bt([1-9]\d*)\b", r"local\1", text) if self._renames else text
        text = re.sub(r"(\w+ % 4) > 1\b", r"1 < \1", text) if self._mirrors else text
        own = re.search(r"\bw\d+\b", text)
        return re.sub(rf"\b{own[0]}\b", "t0", text) if own and names_clash else text

    def _does(self, node: Node, habit: float, what: str) -> bool:
        return Random(f"{self._salt} {node.luck} {what}").random() < habit

    def _own(self, block: Block) -> Block:
        return [node for node in block if node.only in ("", self._side)]

    def _indented(self, lines: list[str]) -> list[str]:
        is_directive = re.compile(r"#(?:if|else|endif|pragma)").match
        return [line if not line or is_directive(line) else self._step + line for line in lines]

    def _commented(self, node: Node, lines: list[str], mark: str) -> list[str]:
        if self._does(node, self._comments, "beside") and lines[-1][0] != "#":
            lines[-1] += f"  {mark} note {node.luck % 9}"
        return ["", f"{mark} why", *lines] if self._does(node, self._comments, "above") else lines

    def _python_block(self, block: Block) -> list[str]:
        found = (self._commented(node, list(self._python(node)), "#") for node in self._own(block))
        return [line for lines in found for line in lines] or ["pass"]

    def _python(self, node: Node) -> Iterator[str]:
        if not node.blocks:
            yield f"{node.name} = {node.text}" if node.name else node.text
        heads = [f"{'elif' if at else 'if'} {test}" for at, test in enumerate(node.tests)]
        heads = [*heads, "else"] if heads else [f"for {node.name} in range({node.text})"]
        for head, block in zip(heads, node.blocks, strict=False):
            lines, head = self._python_block(block), head.replace("&&", "and")
            if len(lines) == 1 and ":" not in lines[0] and self._does(node, self._one_line, "line"):
                yield f"{head}: {lines[0]}"
            else:
                yield from (f"{head}:", *self._indented(lines))

    def _c_block(self, block: Block) -> list[str]:
        found = (self._commented(node, list(self._c(node)), "//") for node in self._own(block))
        return [line for lines in found for line in lines]

    def _c(self, node: Node) -> Iterator[str]:
        if node.kind == "ifdef":
            for head, block in zip((f"#ifdef {node.text}", "#else"), node.blocks, strict=False):
                yield from (head, *self._c_block(block))
            yield "#endif"
        elif node.kind == "for":
            step, body = f"{node.name} += 1", node.blocks[0]
            if node.steps_in_body:
                step, body = "", [Node("do", step), *body]
            if self._does(node, self._hints, "hint"):
                yield "#pragma GCC unroll 2"
            head = f"for (unsigned {node.name} = 0; {node.name} < {node.text}; {step})"
            yield from self._c_body(node, head, body, is_last=True)
        elif node.kind == "if":
            yield from self._c_chain(node)
        else:
            lead = {"let": f"unsigned {node.name} = ", "set": f"{node.name} = ", "do": ""}
            yield f"{lead[node.kind]}{node.text};"

    def _c_chain(self, node: Node) -> list[str]:
        heads = [*(f"{'else if' if at else 'if'} ({t})" for at, t in enumerate(node.tests)), "else"]
        lines: list[str] = []
        for head, block in zip(heads, node.blocks, strict=False):
            first, *rest = self._c_body(node, head, block, is_last=block is node.blocks[-1])
            joins = lines[-1:] == ["}"] and not self._brace_on_own_line
            lines += (f"{lines.pop()} {first}" if joins else first, *rest)
        return lines

    def _c_body(self, node: Node, head: str, block: Block, *, is_last: bool) -> list[str]:
        own, lines = self._own(block), self._c_block(block)
        kinds = ("do", "set", "for", "if") if is_last else ("do", "set")  # No dangling `else`.
        can_be_bare = (
            len(own) == 1 and own[0].kind in kinds and (head != "else" or not own[0].tests)
        )
        if not (can_be_bare and self._does(node, self._bare, head[:6])):
            return [*self._opened(head), *self._indented(lines), "}"]
        if len(lines) == 1 and self._does(node, self._one_line, "line"):
            return [f"{head} {lines[0]}"]
        return [head, *self._indented(lines)]

    def _opened(self, head: str) -> list[str]:
        return [head, "{"] if self._brace_on_own_line else [f"{head} {{"]
