"""The statements of the C family and of Rust. Every `#if` branch and macro body is kept."""

import re
from typing import NamedTuple

from lockstep.source.directives import CONTINUES, DIRECTIVE, OPENS
from lockstep.source.pieces import MAX_NESTING, Kind, Piece, SyntaxProblem, TooDeepError

_C_STRUCTURE = re.compile(
    r"[;{}()\[\]]|^[ \t]*\#|\b(?:else|do|case|default|public|private|protected|for|if)\b", re.M
)
_RUST_STRUCTURE = re.compile(r"[;{}()\[\],]")
_BLANK = re.compile(r"[\s\\]*+")
_CONTROL = re.compile(r"(?:else[\s\\]++)?(?:if|for|while|switch)\b[\s\\]*+(?:constexpr\s*+)?\(")
_ALWAYS_BLOCK = re.compile(r"(?:else|do|try|namespace|extern|struct|class|template)\b|\{")
_BRACES = re.compile(r"[{};#]")
_LABEL = re.compile(r"(?:[^:;{}]++|::)*+:")
_MACRO_HEAD = re.compile(r"\#\s*define\s+\w+(?:\([^()]*\))?")
_BARE_MACRO = re.compile(r"[A-Z_]\w*+(?:\s*+\([^;{}]*\))?[\s\\]*+")
_MACRO_CALL = re.compile(r"[A-Z][A-Z\d_]++\s*+\(")
_NEXT_STATEMENT = re.compile(r"[\s\\]*+[A-Z][A-Z\d_]++\s*+\(")
_RUST_IMPORT = re.compile(r"(?:pub(?:\(\w+\))?\s+)?use\b")


class _Block(NamedTuple):
    start: int
    outer_brackets: int
    """How many brackets were open outside it, as around a lambda."""
    braced: bool


def split(masked_text: str, *, rust: bool) -> tuple[list[Piece], SyntaxProblem | None]:
    splitter = _Splitter(masked_text, 0, len(masked_text), rust=rust, base_depth=0)
    splitter.run()
    return splitter.pieces, splitter.problem


class _Splitter:
    def __init__(
        self, masked_text: str, start: int, end: int, *, rust: bool, base_depth: int
    ) -> None:
        self.pieces: list[Piece] = []
        self.problem: SyntaxProblem | None = None
        self._text, self._end, self._rust, self._base_depth = masked_text, end, rust, base_depth
        self._start = self._position = self._skip(start)
        self._brackets = 0
        self._blocks: list[_Block] = []
        self._blocks_at_if: list[list[_Block]] = []
        self._uneven_branch = False

    def run(self) -> None:
        structure = _RUST_STRUCTURE if self._rust else _C_STRUCTURE
        while match := structure.search(self._text, self._position, self._end):
            self._position = match.end()
            self._step(match[0], match.start())
        self._emit(self._end, "simple")
        unclosed = [block.start for block in self._blocks if block.braced]
        if self._uneven_branch:
            self.problem = (
                None  # Braces that open and close under separate `#if`s cannot be counted.
            )
        elif unclosed:
            self.problem = self.problem or SyntaxProblem(unclosed[-1], "this block is never closed")
        elif self._brackets and self.pieces:
            self.problem = self.problem or SyntaxProblem(
                self.pieces[-1].start, "a bracket here is never closed"
            )

    def _step(self, mark: str, at: int) -> None:
        if mark in "([":
            self._brackets += 1
            if self._brackets > MAX_NESTING:
                raise TooDeepError(at)
        elif mark in ")]":
            self._close_bracket()
        elif mark == ";":
            self._semicolon()
        elif mark == "{":
            self._open_brace(at)
        elif mark == "}":
            self._close_brace(at)
        elif mark == ",":
            if not self._brackets and self._text.find("=>", self._start, at) >= 0:
                self._emit(self._position, "simple")
        elif mark[-1] == "#":
            self._directive(at)
        elif not self._brackets:
            self._keyword(mark, at)

    def _close_bracket(self) -> None:
        self._brackets = max(0, self._brackets - 1)
        if self._brackets:
            return
        if self._rust:
            if self._text.startswith(("#[", "#!["), self._start):
                self._emit(self._position, "simple")
        elif _CONTROL.match(self._text, self._start) and self._next() not in "{;[":
            self._open(braced=False)
        elif _MACRO_CALL.match(self._text, self._start) and _NEXT_STATEMENT.match(
            self._text, self._position, self._end
        ):
            self._emit(self._position, "simple")  # The macro brings its own semicolon.

    def _semicolon(self) -> None:
        if self._brackets and (self._rust or _CONTROL.match(self._text, self._start)):
            return
        self._brackets = 0
        is_import = self._rust and _RUST_IMPORT.match(self._text, self._start)
        self._emit(self._position, "import" if is_import else "simple")
        self._leave_unbraced()

    def _keyword(self, word: str, at: int) -> None:
        if word in ("for", "if"):
            # An unrolling macro, or a call of one with no semicolon, is a statement of its own.
            if _BARE_MACRO.fullmatch(self._text, self._start, at):
                self._emit(at, "simple")
        elif at != self._start:
            return
        elif word in ("else", "do"):
            if self._next() != "{" and not (word == "else" and self._continues_as_if()):
                self._open(braced=False)
        elif label := _LABEL.match(self._text, at, self._end):
            self._position = label.end()
            self._emit(label.end(), "simple")

    def _continues_as_if(self) -> bool:
        control = _CONTROL.match(self._text, self._start)
        return bool(control) and self._text.startswith("if", self._skip(self._position))

    def _open_brace(self, at: int) -> None:
        if end := self._initializer_end(at):
            self._position = end
        else:
            self._open(braced=True)

    def _initializer_end(self, at: int) -> int:
        """Where braces that hold values, not statements, end; 0 if these hold statements."""
        if self._rust:
            if not _RUST_IMPORT.match(self._text, self._start):
                return 0
        elif not self._brackets and (
            _ALWAYS_BLOCK.match(self._text, self._start)
            or self._text[max(self._start, at - 200) : at]
            .rstrip(" \t\n\\")
            .endswith((")", "const"))
        ):
            return 0
        depth = 0
        for match in _BRACES.finditer(self._text, at, self._end):
            depth += (match[0] == "{") - (match[0] == "}")
            if match[0] in ";#" or depth > MAX_NESTING:
                break
            if depth == 0:
                return match.end()
        return 0

    def _open(self, *, braced: bool) -> None:
        block = _Block(self._start, self._brackets, braced)
        self._emit(self._position, "header")
        self._blocks.append(block)
        self._brackets = 0
        if len(self._blocks) > MAX_NESTING:
            raise TooDeepError(block.start)

    def _close_brace(self, at: int) -> None:
        self._emit(at, "simple")
        self._leave_unbraced()
        if not self._blocks:
            self.problem = self.problem or SyntaxProblem(at, "this brace closes nothing")
            self._emit(self._position, "simple")
            return
        if self._next() in ";," and not self._blocks[-1].outer_brackets:
            self._position = min(self._skip(self._position) + 1, self._end)
        self._emit(self._position, "close")
        self._brackets = self._blocks.pop().outer_brackets
        if not self._text.startswith("else", self._start):
            self._leave_unbraced()

    def _leave_unbraced(self) -> None:
        while self._blocks and not self._blocks[-1].braced:
            self._blocks.pop()

    def _directive(self, at: int) -> None:
        directive = DIRECTIVE.match(self._text, at, self._end)
        if self._base_depth or not directive:
            return  # Inside a macro, `#` makes a string.
        self._position, name = directive.end(), directive[2]
        if not self._brackets:  # Otherwise it is part of a list, such as of parameters.
            self._emit(directive.start(1), "simple")
            self._emit_directive(name)
        if name in OPENS:
            self._blocks_at_if.append(self._blocks.copy())
        elif name in CONTINUES and self._blocks_at_if:
            self._blocks = self._blocks_at_if[-1].copy()
        elif name == "endif" and self._blocks_at_if:
            self._uneven_branch |= len(self._blocks_at_if.pop()) != len(self._blocks)

    def _emit_directive(self, name: str) -> None:
        head = _MACRO_HEAD.match(self._text, self._start, self._position)
        if not head or self._text.find(";", head.end(), self._position) < 0:
            self._emit(self._position, "import" if name == "include" else "directive")
            return
        self._emit(head.end(), "header")
        depth = len(self._blocks) + 1
        body = _Splitter(self._text, head.end(), self._position, rust=False, base_depth=depth)
        body.run()
        self.pieces += body.pieces
        self._start = self._skip(self._position)

    def _emit(self, end: int, kind: Kind) -> None:
        if length := len(self._text[self._start : end].rstrip(" \t\n\\\f\v")):
            depth = self._base_depth + len(self._blocks)
            self.pieces.append(Piece(self._start, self._start + length, kind, depth))
        self._start = max(self._start, self._skip(end))

    def _next(self) -> str:
        at = self._skip(self._position)
        return self._text[at] if at < self._end else "\0"

    def _skip(self, at: int) -> int:
        blank = _BLANK.match(self._text, at, self._end)
        return blank.end() if blank else at
