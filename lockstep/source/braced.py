"""The statements of languages with braces. Every `#if` branch and macro body is kept."""

import re
from functools import cache
from typing import NamedTuple

from lockstep.source.brackets import marks
from lockstep.source.directives import CONTINUES, DIRECTIVE, OPENS
from lockstep.source.languages import Language
from lockstep.source.lexer import tags
from lockstep.source.pieces import MAX_NESTING, Kind, Piece, SyntaxProblem, TooDeepError

_KEYWORDS = r"\b(?:else|do|case|default|public|private|protected|for|if)\b"
_BLANK = re.compile(r"[\s\\]*+")
_LOOP_MACRO = r"(?:[A-Z\d]++_){0,4}?(?:FOR|LOOP)[A-Z\d_]*+ ?\((?=[^(){};]*+;)"
_CONTROL = re.compile(
    rf"(?:else[\s\\]++)?(?:if|for|while|switch)\b[\s\\]*+(?:constexpr\s*+)?\(|{_LOOP_MACRO}"
)
_ALWAYS_BLOCK = re.compile(
    r"(?:else|do|try|namespace|extern|struct|class|template)\b|\{|[-+] ?\(|@[a-z]"
)
# The initializer of a member, or a method's qualifier, which in Metal may be an address space.
_BEFORE_A_BODY = ("} ", " noexcept ", " override ", " thread ", " threadgroup ", " device ")
_ELSE = re.compile(r"else\b")
_GOES_ON = re.compile(r"(?:(?:else[\s\\]++)?if|do)\b")
_LABEL = re.compile(r"(?:[^:;{}]++|::)*+:")
_MACRO_HEAD = re.compile(r"\#\s*define\s+\w+(?:\([^()]*\))?")
_BARE_MACRO = re.compile(r"(?:[A-Z_]\w*+(?:\s*+\([^;{}]*\))?|\[\[?\w[^\[\]]*+\]\]?)[\s\\]*+")
_MACRO_CALL = re.compile(r"[A-Z][A-Z\d_]++\s*+\(")
_NEXT_STATEMENT = re.compile(r"[\s\\]*+[A-Z][A-Z\d_]++\s*+\(")
_RUST_IMPORT = re.compile(r"(?:pub(?:\(\w+\))?\s+)?use\b")
_TAG_WORD = re.compile(r"(?:\{%[-+]?\s*+|\$)(\w+)")
_LINE_END = re.compile(r"[ \t]*+\n")

# Most of C is whole statements and headers that hold no surprise, and one match reads each.
_GROUP = r"\((?:[^(){}#]++|\((?:[^(){}#]++|\([^(){}#]*+\))*+\))*+\)"
_ORDINARY = re.compile(
    rf"(?:((?:(?:else\s++)?if(?: constexpr)?|for|while|switch)\s*+{_GROUP}\s*+\{{)"
    rf"|(?!{_KEYWORDS}|(?:while|switch)\b|[\[$@]|{_LOOP_MACRO})"
    r"(?![A-Z_][^;]{0,2000}?(?:\b(?:for|if)\b|\)[\s\\]*+[A-Z]))"
    r"[^;{}#]{0,2000}+;)()[\s\\]*+"
)


class _OpenBlock(NamedTuple):
    start: int
    outer_brackets: int
    """How many brackets were open outside it, as around a lambda."""
    braced: bool


def split(
    masked_text: str, language: Language, start: int = 0, end: int | None = None
) -> tuple[list[Piece], SyntaxProblem | None]:
    splitter = _Splitter(masked_text, language, start, len(masked_text) if end is None else end)
    splitter.run()
    return splitter.pieces, splitter.problem


@cache
def _structure(language: Language) -> re.Pattern[str]:
    """Whatever may end a statement or a header."""
    found = tags(language)
    parts = (
        found.pattern if found else "",
        r"[;{}()\[\],]" if language.braces_every_block else rf"[;{{}}()\[\]]|{_KEYWORDS}",
        r"^[ \t]*\#" if language.has_preprocessor else "",
    )
    return re.compile("|".join(filter(None, parts)), re.M)


class _Splitter:
    def __init__(
        self, masked_text: str, language: Language, start: int, end: int, base_depth: int = 0
    ) -> None:
        self.pieces: list[Piece] = []
        self.problem: SyntaxProblem | None = None
        self._text, self._language, self._end = masked_text, language, end
        self._base_depth, self._is_like_c = base_depth, not language.braces_every_block
        self._start = self._position = self._skip(start)
        self._brackets = 0
        self._blocks: list[_OpenBlock] = []
        self._blocks_at_if: list[list[_OpenBlock]] = []
        self._brackets_at_if: list[int] = []
        self._blocks_at_margin: dict[int, list[_OpenBlock]] = {}
        self._uneven_branch = False

    def run(self) -> None:
        structure = _structure(self._language)
        while True:
            if self._is_like_c and self._position <= self._start and not self._brackets:
                self._read_ordinary()
            if not (match := structure.search(self._text, self._position, self._end)):
                break
            self._position = match.end()
            if match.lastgroup:
                self._tag(match)
            else:
                self._step(match[0], match.start())
        self._emit(self._end, "simple")
        unclosed = [block.start for block in self._blocks if block.braced]
        if self._uneven_branch:
            # Braces that open and close under separate `#if`s cannot be counted.
            self.problem = None
        elif unclosed:
            self.problem = self.problem or SyntaxProblem(unclosed[-1], "this block is never closed")
        elif self._brackets and self.pieces:
            self.problem = self.problem or SyntaxProblem(
                self.pieces[-1].start, "a bracket here is never closed"
            )

    def _read_ordinary(self) -> None:
        text, blocks = self._text, self._blocks
        while match := _ORDINARY.match(text, self._start, self._end):
            start, end = self._start, match.end(2)
            if end - start > MAX_NESTING < sum(text.count(mark, start, end) for mark in "(["):
                return
            self._position = end
            if match[1]:
                self._open(braced=True)
            else:
                self.pieces.append(Piece(start, end, "simple", self._base_depth + len(blocks)))
                self._start = match.end()
                if blocks and not blocks[-1].braced:
                    self._end_statement(None)

    def _tag(self, tag: re.Match[str]) -> None:
        """Within a line of code, a tag is part of its statement."""
        line = self._text.rfind("\n", 0, tag.start()) + 1
        is_first = tag.start() == self._start
        is_last = _LINE_END.match(self._text, tag.end())
        if tag.lastgroup == "value":
            if is_first and is_last and not self._brackets:
                self._emit(tag.end(), "simple")
            return
        starts_line = tag.start() - line < 200 and not self._text[line : tag.start()].strip()
        if not self._brackets and (is_first or (starts_line and is_last)):
            self._emit(tag.start(), "simple")
            self._emit(tag.end(), "directive")
        word = found[1] if (found := _TAG_WORD.match(tag[0])) else ""
        if tag[0][0] != "$":
            self._branch(word)
        elif word == "if":  # It has no end: its margin tells which `$else` is its own.
            self._blocks_at_margin[tag.start() - line] = self._blocks.copy()
        elif word in CONTINUES:
            self._blocks = self._blocks_at_margin.get(tag.start() - line, self._blocks).copy()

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
            if not self._brackets and self._language.ends_at_comma(self._text, self._start, at):
                self._emit(self._position, "simple")
        elif mark[-1] == "#":
            self._directive(at)
        elif not self._brackets:
            self._keyword(mark, at)

    def _close_bracket(self) -> None:
        self._brackets = max(0, self._brackets - 1)
        if self._brackets:
            return
        if not self._is_like_c:
            if self._text.startswith(("#[", "#!["), self._start):
                self._emit(self._position, "simple")
        elif _CONTROL.match(self._text, self._start) and self._next() not in "{;[":
            self._open(braced=False)
        elif _MACRO_CALL.match(self._text, self._start) and _NEXT_STATEMENT.match(
            self._text, self._position, self._end
        ):
            self._emit(self._position, "simple")  # The macro brings its own semicolon.

    def _semicolon(self) -> None:
        if self._brackets and (not self._is_like_c or _CONTROL.match(self._text, self._start)):
            return
        self._brackets = 0
        is_import = not self._is_like_c and _RUST_IMPORT.match(self._text, self._start)
        self._emit(self._position, "import" if is_import else "simple")
        self._end_statement(None)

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
        if not self._is_like_c:
            if not _RUST_IMPORT.match(self._text, self._start):
                return 0
        elif not self._brackets and (
            _ALWAYS_BLOCK.match(self._text, self._start)
            or self._text[max(self._start, at - 200) : at]
            .rstrip(" \t\n\\")
            .endswith((")", "const"))
            or self._text.endswith(_BEFORE_A_BODY, self._start, at)
        ):
            return 0
        for match, depth in marks(self._text, "[;#]", at, self._end, brackets="{"):
            if match[0] in ";#" or depth > MAX_NESTING:
                break
            if depth == 0:
                return match.end()
        return 0

    def _open(self, *, braced: bool) -> None:
        block = _OpenBlock(self._start, self._brackets, braced)
        self._emit(self._position, "header")
        self._blocks.append(block)
        self._brackets = 0
        if len(self._blocks) > MAX_NESTING:
            raise TooDeepError(block.start)

    def _close_brace(self, at: int) -> None:
        self._emit(at, "simple")
        while self._blocks and not self._blocks[-1].braced:
            self._blocks.pop()
        if not self._blocks:
            self.problem = self.problem or SyntaxProblem(at, "this brace closes nothing")
            self._emit(self._position, "simple")
            return
        if self._next() in ";," and not self._blocks[-1].outer_brackets:
            self._position = min(self._skip(self._position) + 1, self._end)
        self._emit(self._position, "close")
        closed = self._blocks.pop()
        self._brackets = closed.outer_brackets
        self._end_statement(closed)

    def _end_statement(self, closed: _OpenBlock | None) -> None:
        """Leave the bodies without braces that end here. An `else` goes with the nearest `if`."""
        has_else = _ELSE.match(self._text, self._start, self._end)
        while self._blocks and not self._blocks[-1].braced:
            goes_on = closed and _GOES_ON.match(self._text, closed.start)
            if goes_on and (has_else or goes_on[0] == "do"):
                return
            closed = self._blocks.pop()

    def _directive(self, at: int) -> None:
        directive = DIRECTIVE.match(self._text, at, self._end)
        if self._base_depth or not directive:
            return  # Inside a macro, `#` makes a string.
        self._position, name = directive.end(), directive[2]
        if name in OPENS:
            self._brackets_at_if.append(self._brackets)
        elif self._brackets_at_if and name in CONTINUES:
            self._brackets = self._brackets_at_if[-1]
        elif self._brackets_at_if and name == "endif":
            self._brackets_at_if.pop()
        if not self._brackets:  # Otherwise it is part of a list, such as of parameters.
            self._emit(directive.start(1), "simple")
            self._emit_directive(name)
        self._branch(name)

    def _branch(self, name: str) -> None:
        """Each branch starts from the blocks that were open at the `if`."""
        if name in OPENS:
            self._blocks_at_if.append(self._blocks.copy())
        elif name in CONTINUES and self._blocks_at_if:
            self._blocks = self._blocks_at_if[-1].copy()
        elif name == "endif" and self._blocks_at_if:
            self._uneven_branch |= len(self._blocks_at_if.pop()) != len(self._blocks)

    def _emit_directive(self, name: str) -> None:
        head = _MACRO_HEAD.match(self._text, self._start, self._position)
        if not head or self._text.find(";", head.end(), self._position) < 0:
            self._emit(self._position, "import" if name in ("include", "import") else "directive")
            return
        self._emit(head.end(), "header")
        depth = len(self._blocks) + 1
        body = _Splitter(self._text, self._language, head.end(), self._position, depth)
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
