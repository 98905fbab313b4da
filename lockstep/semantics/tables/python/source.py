"""Python text, handed to LibCST in small pieces that it can take."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import fields
from functools import cache
from typing import Any, NamedTuple

import libcst as cst

from lockstep.source import lexer
from lockstep.source.brackets import marks
from lockstep.source.languages import PYTHON
from lockstep.source.lines import line_starts
from lockstep.source.python_tree import parse_module

Place = tuple[str, int]


_DEF = re.compile(r"^([ \t]*+)(?:async[ \t]+)?def[ \t]", re.M)
_CLAUSE = re.compile(r"(?:else|elif|except|finally)\b")
_BLANK = re.compile(r"(?<=[^\\]\n)(?:[ \t]*+\n)++")
_WORD = re.compile(r"\w")
_LEAVES = frozenset({cst.Name, cst.Integer, cst.Float, cst.Imaginary, cst.SimpleString})
_SILENT = re.compile(r"whitespace|[lr](?:par|brac)|lines|comma|semicolon|header|footer|operator$")
# Elsewhere the fields of a node are declared in the order of the source.
_ORDERS: dict[type, tuple[str, ...]] = {
    cst.IfExp: ("body", "test", "orelse"),
    cst.Arg: ("keyword", "value"),
    cst.FunctionDef: ("decorators", "name", "params", "returns", "body"),
    cst.ClassDef: ("decorators", "name", "bases", "keywords", "body"),
    cst.Parameters: ("posonly_params", "params", "star_arg", "kwonly_params", "star_kwarg"),
    cst.ExceptHandler: ("type", "name", "body"),
    cst.MatchCase: ("pattern", "guard", "body"),
}


class Extent(NamedTuple):
    start: int
    end: int


class PythonFile:
    """One file. A function's body is parsed only when it is called."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.code, self.masked_text, _ = lexer.layers(f"\n{text}\n", PYTHON)
        self._starts = line_starts(self.code)[1:]
        self.places: dict[int, Place] = {}
        """By the `id` of a node, since hashing one is slow."""
        self._bodies = list(self._outer_bodies())
        self.cut: dict[cst.CSTNode, Extent] = {}
        """For each function that was parsed without its body, where that is."""
        self.generators: set[cst.CSTNode | None] = set()
        """Of the functions whose bodies have been parsed."""
        self._parsed: dict[Extent, list[Any]] = {}

    def place(self, node: cst.CSTNode) -> Place:
        return self.places[id(node)]

    def place_at(self, offset: int) -> Place:
        return self.path, bisect_right(self._starts, offset)

    def statements(self) -> Iterator[Extent]:
        """The top-level statements, each with its clauses and decorators."""
        start = previous = 0
        for at in self._line_starts(0, 0):
            if self.masked_text[previous] != "@" and not _CLAUSE.match(self.masked_text, at):
                if start:
                    yield Extent(start, at)
                start = at
            previous = at
        if start:
            yield Extent(start, len(self.code))

    def parse(self, span: Extent) -> list[Any]:
        """A top-level statement, with `pass` for the bodies of its functions."""
        first = bisect_left(self._bodies, (span.start, 0))
        bodies = self._bodies[first : bisect_left(self._bodies, (span.end, 0))]
        edges = [span.start, *(edge for body in bodies for edge in body), span.end]
        kept = [self._text(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
        nodes = list(parse_module(" pass\n".join(kept)).body)
        _LineFinder(self, span, bodies).visit_all(nodes)
        return nodes

    def body(self, function: cst.FunctionDef) -> list[Any]:
        if (span := self.cut.get(function)) is None:
            return list(function.body.body)
        if span not in self._parsed:
            holder: Any = parse_module(f"def f():{self._text(*span)}").body[0]
            self._parsed[span] = list(holder.body.body)
            _LineFinder(self, span, [], function).visit_all(self._parsed[span])
        return self._parsed[span]

    def text_of(self, node: cst.CSTNode) -> str:
        """The code of a node, or of the body of a function that was cut."""
        if span := self.cut.get(node):
            return self.code[span.start : span.end]
        return cst.Module([]).code_for_node(node)

    def _text(self, start: int, end: int) -> str:
        """Without blank lines, of which comments leave many."""
        parts = []
        for blank in _BLANK.finditer(self.masked_text, start, end):
            parts.append(self.code[start : blank.start()])
            start = blank.end()
        return "".join(parts) + self.code[start:end]

    def _line_starts(self, start: int, margin: int) -> Iterator[int]:
        """Where logical lines start that are indented by at most `margin`."""
        depth = 0
        for line in _margin(margin).finditer(self.masked_text, start):
            passed = self.masked_text[start : line.start()]
            depth += sum(map(passed.count, "([{")) - sum(map(passed.count, ")]}"))
            start = line.start()
            if depth <= 0:
                yield start + 1

    def _outer_bodies(self) -> Iterator[Extent]:
        position = 0
        while header := _DEF.search(self.masked_text, position):
            position = next(self._line_starts(header.end(), len(header[1])), len(self.code))
            for mark, depth in marks(self.masked_text, ":", header.end(), position):
                if mark[0] == ":" and depth == 0:
                    yield Extent(mark.end(), position)
                    break


class _LineFinder:
    """Gives nodes their lines by finding their leaves in the text; metadata is far slower."""

    def __init__(
        self, source: PythonFile, span: Extent, bodies: list[Extent], function: Any = None
    ) -> None:
        self._source, self._bodies, self._function = source, iter(bodies), function
        self._at, self._end = span

    def visit_all(self, nodes: Any) -> int:
        """Gives the line of the first leaf, or 0."""
        first = 0
        for node in nodes:
            line = self._visit(node)
            first = first or line
        return first

    def _visit(self, node: Any) -> int:
        source, kind, line = self._source, node.__class__, 0
        if kind in _LEAVES:
            line = self._find(node.value)
        elif (children := _fields(kind)) is None:
            return self.visit_all(node) if kind is tuple or kind is list else 0
        else:
            outer = self._function
            if kind is cst.FunctionDef:
                self._function = node
            elif kind is cst.Yield:
                source.generators.add(outer)
            for field in children:
                inner = getattr(node, field)
                if inner and not (field == "body" and node is self._function and self._skip(node)):
                    found = self._visit(inner)
                    line = line or found
            self._function = outer
        source.places[id(node)] = (source.path, line) if line else source.place_at(self._at)
        return line

    def _skip(self, node: cst.FunctionDef) -> bool:
        if body := next(self._bodies, None):
            self._source.cut[node], self._at = body, body.end
        return body is not None

    def _find(self, word: str) -> int:
        code, at = self._source.code, self._at
        while (at := code.find(word, at, self._end)) >= 0:
            end = at + len(word)
            if not word.isidentifier() or not (_WORD.match(code, at - 1) or _WORD.match(code, end)):
                self._at = end
                return self._source.place_at(at)[1]
            at = end
        return 0


@cache
def _fields(kind: Any) -> tuple[str, ...] | None:
    if not issubclass(kind, cst.CSTNode):
        return None
    return _ORDERS.get(kind) or tuple(f.name for f in fields(kind) if not _SILENT.search(f.name))


@cache
def _margin(width: int) -> re.Pattern[str]:
    return re.compile(rf"\n(?<!\\\n)[ \t]{{0,{width}}}+(?=\S)")
