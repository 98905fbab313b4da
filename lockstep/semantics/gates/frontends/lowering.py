"""What the three front ends share: from tree-sitter's nodes to the model."""

import re
from collections.abc import Iterable
from typing import ClassVar, Literal, Self

from tree_sitter import Node as Syntax

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.model import Const, Node, Op, Source, Span, Unread
from lockstep.source.brackets import between_commas
from lockstep.source.grammar import parse

_MAX_DEPTH = 100
_OPERATORS = {"&&": "and", "||": "or", "!": "not", "not_eq": "!="}
_CONSTANTS = {"true": True, "false": False, "null": None, "none": None}
_EXITS: dict[str, Literal["raise", "break", "continue"]] = {
    "raise_statement": "raise",
    "throw_statement": "raise",
    "break_statement": "break",
    "continue_statement": "continue",
}
_ESCAPES = {"n": "\n", "t": "\t", "0": ""}
_STRING = re.compile(r"""(\w*?)#*("{3}|'{3}|"|')(.*)\2#*""", re.S)
_NUMBER = re.compile(r"(-?(?:0[xX][\da-fA-F]+|0[bB][01]+|\d+))(?:[uUlL]*|[iu](?:\d+|size))")


class Lowering:
    """A subclass has a method `on_TYPE` for each type of node that it understands."""

    transparent: ClassVar[frozenset[str]]
    """Types that mean what their first child does."""
    operators: ClassVar[dict[str, str]] = {}
    """Types that apply an operator to their children."""

    def __init__(self, source: Source, shift: int = 0) -> None:
        self.source = source
        self.shift = shift
        self.depth = 0

    def lower(self, node: Syntax | None) -> Node:
        if node is None:
            return Unread(Span(self.source, 0, 0), [])
        if self.depth > _MAX_DEPTH:
            return Unread(self.span(node), [], is_lost=True)
        self.depth += 1
        try:
            if handler := getattr(self, f"on_{node.type}", None):
                return handler(node)  # type: ignore[no-any-return]
            if node.type in self.transparent and node.named_child_count:
                return self.lower(node.named_children[0])
            if node.type in _CONSTANTS:
                return Const(self.span(node), _CONSTANTS[node.type])
            if node.type in _EXITS:
                return m.Exit(self.span(node), _EXITS[node.type])
            at, parts = self.span(node), self.each(node.named_children)
            operator = self.operators.get(node.type)
            return Op(at, operator, parts) if operator else Unread(at, parts, node.is_error)
        finally:
            self.depth -= 1

    def each(self, nodes: Iterable[Syntax]) -> list[Node]:
        return [self.lower(node) for node in nodes]

    def part(self, node: Syntax, field: str) -> Node:
        return self.optional(node, field) or Unread(self.span(node), [])

    def optional(self, node: Syntax, field: str) -> Node | None:
        child = node.child_by_field_name(field)
        return self.lower(child) if child else None

    def listed(self, node: Syntax, field: str) -> list[Syntax]:
        """The named children of a field, which may be missing."""
        child = node.child_by_field_name(field)
        return child.named_children if child else []

    def first(self, node: Syntax) -> Node | None:
        return self.lower(node.named_children[0]) if node.named_child_count else None

    def span(self, node: Syntax) -> Span:
        return Span(self.source, node.start_byte + self.shift, node.end_byte + self.shift)

    def text(self, node: Syntax | None, field: str = "") -> str:
        child = node.child_by_field_name(field) if node and field else node
        return self.span(child).code if child else ""

    def fragment(
        self, before: str, inside: Span, after: str, respelled: str = ""
    ) -> tuple[Self, Syntax]:
        """Parse part of the text in a frame that makes it whole, keeping its offsets."""
        lowering = type(self)(self.source, inside.start - len(before))
        lowering.depth, code = self.depth + 4, before + (respelled or inside.code) + after
        return lowering, parse(code, self.source.language).root_node

    def binary(self, node: Syntax) -> Node:
        """A run of one logical operator becomes one node, however long it is."""
        operator, operands, left = self.operator(node), [], node
        while True:
            operands.append(self.part(left, "right"))
            inner = left.child_by_field_name("left")
            chained = inner and inner.type == node.type and self.operator(inner) == operator
            if not inner or not chained or operator not in ("and", "or"):
                return Op(self.span(node), operator, [self.lower(inner), *reversed(operands)])
            left = inner

    def operator(self, node: Syntax) -> str:
        spelled = self.text(node, "operator")
        return _OPERATORS.get(spelled, spelled)

    def number(self, node: Syntax) -> Node:
        text = re.sub("[_']", "", self.text(node))
        try:
            if whole := _NUMBER.fullmatch(text):
                return Const(self.span(node), int(whole[1], 0))
            return Const(self.span(node), float(re.sub(r"[fF](?:32|64)?$", "", text)))
        except ValueError:
            return Unread(self.span(node), [])

    def string(self, node: Syntax) -> Node:
        match = _STRING.fullmatch(self.text(node))
        if not match:
            return Unread(self.span(node), [])
        if "r" in match[1].lower():
            return Const(self.span(node), match[3])
        return Const(
            self.span(node), re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), match[3])
        )

    def joined_strings(self, node: Syntax) -> Node:
        parts = self.each(node.named_children)
        texts = [str(part.value) for part in parts if isinstance(part, Const)]
        whole = len(texts) == len(parts)
        return Const(self.span(node), "".join(texts)) if whole else Unread(self.span(node), parts)

    def items(self, node: Syntax) -> Node:
        return m.Items(self.span(node), self.each(node.named_children))

    def assignment(self, node: Syntax) -> Node:
        """`a = b`, and `a += b` as `a = a + b`."""
        at, left, value = self.span(node), self.part(node, "left"), self.part(node, "right")
        operator = self.operator(node)[:-1] if node.child_by_field_name("operator") else ""
        return m.Assign(at, left, Op(at, operator, [left, value]) if operator else value)

    def branch(self, node: Syntax) -> m.If:
        test, then = self.part(node, "condition"), self.part(node, "consequence")
        return m.If(self.span(node), test, then, self.optional(node, "alternative"))

    def on_return_statement(self, node: Syntax) -> Node:
        return m.Exit(self.span(node), "return", self.first(node))


def path_of(text: str) -> str:
    """`a::b<T>::c` as `a.b.c`."""
    text = text[:400]
    while (shorter := re.sub(r"<[^<>]*>", "", text)) != text:
        text = shorter
    return ".".join(re.findall(r"\w+", text))


def descend(node: Syntax, *types: str) -> Syntax | None:
    """The first node of one of these types, breadth first."""
    pending = [node]
    for candidate in pending:
        if candidate.type in types:
            return candidate
        pending += candidate.named_children
    return None


def split_commas(span: Span) -> list[Span]:
    """The parts between commas that no bracket encloses."""
    items = between_commas(span.source.masked_text, span.start, span.end)
    parts = [Span(span.source, *item) for item in items]
    return parts if parts[-1].code.strip() else parts[:-1]
