"""The C preprocessor's part of a file: its macros, its includes and what each `#if` encloses."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node as Syntax

from lockstep.core.errors import UnreadableError
from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.frontends.cpp import Cpp, Region
from lockstep.semantics.gates.frontends.lowering import descend
from lockstep.source import directives
from lockstep.source.directives import CONTINUES, OPENS, Directive, Header
from lockstep.source.grammar import one_byte_each
from lockstep.source.macros import parse_macro
from lockstep.source.pieces import MAX_NESTING

_WHOLE = re.compile(r"(?:\A|[;{}:,])\s*\Z")


class Directives:
    def __init__(self, source: m.Source) -> None:
        self.source = source
        self.macros: list[m.Macro] = []
        self.undefs: list[m.Undef] = []
        self.includes: list[Header] = []
        self.groups: list[list[Region]] = []
        self._open: list[tuple[list[Region], list[m.Node]]] = []
        self._lines = directives.directives_in(source.code, source.masked_text)
        for line, following in zip(self._lines, [*self._lines[1:], None], strict=False):
            self._read(line, following)

    def live_code(self, decide: Callable[[m.Node], bool | None]) -> "LiveCode":
        """Blank the directives, and the branches that are dead or cannot be parsed side by side."""
        views = self.source.code, self.source.masked_text
        code, masked_text = (bytearray(one_byte_each(view)) for view in views)

        def blank(start: int, end: int) -> None:
            code[start:end] = masked_text[start:end] = b" " * (end - start)

        for line in self._lines:
            blank(line.start, line.end)
        regions, dropped, dead = [], [], []
        for group in reversed(self.groups):
            live = [branch for branch in group if decide(branch.test) is not False]
            dead += [m.Span(self.source, b.start, b.end) for b in group if b not in live]
            if not all(_stands_alone(masked_text[b.start : b.end].decode()) for b in live[:-1]):
                dropped += [m.Span(self.source, b.start, b.end) for b in live[1:]]
                live = live[:1]
            for branch in group:
                if branch not in live:
                    blank(branch.start, branch.end)
                elif not isinstance(branch.test, m.Const):
                    regions.append(branch)
        return LiveCode(code.decode(), regions, dropped, dead)

    def _read(self, directive: Directive, following: Directive | None) -> None:
        word, line = directive.word, m.Span(self.source, directive.start, directive.end)
        rest = line._replace(start=directive.rest_start)
        if word in OPENS:
            if len(self._open) > MAX_NESTING:
                raise UnreadableError(
                    f"{self.source.path} nests `#if` more than {MAX_NESTING} deep"
                )
            self._open.append(([], []))
            self.groups.append(self._open[-1][0])
            guards = following and following[:2] == ("define", directive.rest)
            is_guard = word == "ifndef" and guards
            self._enter(line, m.Const(line, True) if is_guard else self._test(word, rest, line))
        elif (word in CONTINUES or word == "endif") and self._open:
            group = self._open[-1][0]
            group[-1] = group[-1]._replace(end=line.start)
            if word == "endif":
                self._open.pop()
            else:
                self._enter(line, self._test(word, rest, line))
        elif word == "define" and (macro := parse_macro(directive.rest)):
            conditions = tuple(group[-1].test for group, _ in self._open)
            parameters, body = macro.parameter_text, macro.text
            self.macros.append(m.Macro(macro.name, line, parameters, body, conditions))
        elif word == "undef":
            tests = [m.Const(line, True), *(group[-1].test for group, _ in self._open)]
            unless = m.Op(line, "not", [m.Op(line, "and", tests)])
            self.undefs.append(m.Undef(directive.rest, line, unless))
        elif word in ("include", "import") and (header := directives.header_named(directive.rest)):
            self.includes.append(header)

    def _enter(self, line: m.Span, test: m.Node) -> None:
        group, refused = self._open[-1]
        whole = m.Op(line, "and", [*refused, test]) if refused else test
        group.append(Region(line.end, len(self.source.code), whole))
        refused.append(m.Op(line, "not", [test]))

    def _test(self, word: str, rest: m.Span, line: m.Span) -> m.Node:
        if word == "else":
            return m.Const(line, True)
        if word.endswith("def"):
            flag = m.Flag(line, rest.code.strip())
            return m.Op(line, "not", [flag]) if word.endswith("ndef") else flag
        return m.Op(line, "and", [read_condition(rest)])


def read_condition(text: m.Span) -> m.Node:
    # Both spellings of `defined` become a name that the grammar takes, of the same length.
    code = re.sub(r"\bdefined\b[\s(]*\w+(?:\s*\))?", _defined_as_name, text.code.replace("\\", " "))
    lowering, root = _Condition(text.source).fragment("int x=(", text, ");", code)
    return lowering.lower(descend(root, "parenthesized_expression"))


class LiveCode(NamedTuple):
    code: str
    regions: list[Region]
    dropped: list[m.Span]
    dead: list[m.Span]


class _Condition(Cpp):
    def on_identifier(self, node: Syntax) -> m.Node:
        at = self.span(node)
        if defined := re.match(r"defined\b[\s(\\]*(\w+)", at.code):
            return m.Flag(at, defined[1])
        return m.Op(at, "macro", [m.Name(at, at.code)])


def _defined_as_name(found: re.Match[str]) -> str:
    text = found[0] if "(" in found[0] else found[0].rstrip(") \t")
    return "d" * len(text) + found[0][len(text) :]


def _stands_alone(masked_text: str) -> bool:
    balanced = all(masked_text.count(a) == masked_text.count(b) for a, b in ("{}", "()"))
    return balanced and bool(_WHOLE.search(masked_text.rstrip()[-1:]))
