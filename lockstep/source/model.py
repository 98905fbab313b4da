"""The document that every language becomes."""

from bisect import bisect_right
from functools import cached_property

from lockstep.core.findings import Site
from lockstep.core.groups import grouped
from lockstep.source import lexer
from lockstep.source.canonical import canonical, canonical_string, optional_commas
from lockstep.source.languages import Language
from lockstep.source.lexer import Layers, Token
from lockstep.source.lines import line_starts
from lockstep.source.pieces import Piece, SyntaxProblem

_GUARDS = frozenset({"if", "elif", "else"})


class Statement:
    """A simple statement, the header of a block, a closing brace or a directive."""

    def __init__(self, document: "Document", index: int, piece: Piece) -> None:
        self.document = document
        self.index = index
        self.start, self.end, self.kind, self.depth, self.is_elif = piece
        self.parent: Statement | None = None
        self.opener: Statement | None = None
        """For a closing brace, its header; for `#elif`, `#else` and `#endif`, their `#if`."""
        self.branch: Statement | None = None
        """The innermost `#if`, `#elif` or `#else` that this statement stands under."""
        self.last = index
        """The index of the last statement of this one's block, if it has one."""
        self.function: Function | None = None
        """The innermost function. A function's header and decorators are part of it."""

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        """The canonical spelling: equal for statements that differ only in formatting."""
        tokens = canonical(self.code, self.document.language)
        return ("elif", *tokens[1:]) if self.is_elif else tokens

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(filter(str.isidentifier, self.tokens))

    @cached_property
    def spelled(self) -> list[Token]:
        """The tokens in source order with their offsets, less trailing commas and quote style."""
        language = self.document.language
        found = lexer.tokens(self.document.code, language, self.start, self.end)
        if optional := optional_commas([token.text for token in found], self.code):
            found = [token for position, token in enumerate(found) if position not in optional]
        if language.has_formatted_strings:
            return [
                token._replace(text=canonical_string(token.text))
                if token.text[-1] in "'\""
                else token
                for token in found
            ]
        return found

    @property
    def code(self) -> str:
        """The source text, with comments as spaces."""
        return self.document.code[self.start : self.end]

    @property
    def line(self) -> int:
        return self.document.line_at(self.start)

    @property
    def end_line(self) -> int:
        return self.document.line_at(self.end - 1)

    @property
    def block(self) -> "list[Statement]":
        """Everything under this header, at any depth."""
        return self.document.statements[self.index + 1 : self.last + 1]

    @property
    def block_end(self) -> "Statement":
        """The last statement of its block, or itself if it has none."""
        return self.document.statements[self.last]

    def neighbour(self, step: int) -> "Statement | None":
        statements, index = self.document.statements, self.index + step
        return statements[index] if 0 <= index < len(statements) else None

    @property
    def is_guard(self) -> bool:
        return self.kind == "header" and self.tokens[0] in _GUARDS

    @property
    def is_signature(self) -> bool:
        return self.function is not None and self.function.header is self

    @property
    def is_closer(self) -> bool:
        """Whether it is a closing brace, `#else` or `#endif`, which say nothing on their own."""
        return self.opener is not None and len(self.tokens) <= 2

    @property
    def symbol(self) -> str | None:
        return self.function.name if self.function else None

    def ancestors(self) -> "list[Statement]":
        """The headers around this statement, innermost first."""
        found, header = [], self.parent
        while header:
            found.append(header)
            header = header.parent
        return found

    def site(
        self, path: str, label: str = "", *, offset: int | None = None, end: int | None = None
    ) -> Site:
        """From `offset` to `end`, as far as that is on one line. By default the whole statement."""
        document, start = self.document, self.start if offset is None else offset
        covered = document.code[start : end or self.end].partition("\n")[0].rstrip()
        column = document.column_at(start)
        return Site(
            path,
            document.line_at(start),
            self.symbol,
            label,
            anchor=" ".join(self.tokens[:64]),
            column=column,
            end_column=column + len(covered),
        )

    def __repr__(self) -> str:
        return f"<{self.line}: {' '.join(self.tokens)[:70]}>"


class Function:
    """A function, a method, or a macro that holds statements."""

    def __init__(self, name: str, header: Statement, first: int) -> None:
        self.name = name
        """Qualified by classes and outer functions, as in `Kernel.launch` or `Kernel::launch`."""
        self.header = header
        self.first = first
        """The index of its first statement, which may be a decorator."""

    @property
    def short_name(self) -> str:
        return unqualified(self.name)

    @property
    def statements(self) -> list[Statement]:
        """From its first decorator to its end, inner functions included."""
        return self.header.document.statements[self.first : self.header.last + 1]

    @cached_property
    def names(self) -> frozenset[str]:
        """Every identifier in it, outside comments and strings."""
        document = self.header.document
        first, last = document.statements[self.first], document.statements[self.header.last]
        return lexer.distinct_names(document.masked_text[first.start : last.end])

    def __repr__(self) -> str:
        return f"<function {self.name}>"


class Document:
    """One text. It has no path: every file with this content shares it."""

    def __init__(
        self, text: str, language: Language, layers: Layers, problem: SyntaxProblem | None
    ) -> None:
        self.text = text
        self.language: Language = language
        self.code, self.masked_text, self.comments = layers
        self.statements: list[Statement] = []
        """In source order, without docstrings."""
        self.functions: list[Function] = []
        self.problem = problem

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def column_at(self, offset: int) -> int:
        return offset - self.line_starts[self.line_at(offset) - 1] + 1

    def statement_at(self, offset: int) -> Statement | None:
        """The last statement that starts at or before `offset`."""
        position = bisect_right(self.statements, offset, key=lambda statement: statement.start)
        return self.statements[position - 1] if position else None

    def functions_named(self, name: str) -> list[Function]:
        """By full name, or else by its last parts. Overloads share a name."""
        namesakes = self._by_short_name.get(unqualified(name), ())
        exact = [function for function in namesakes if function.name == name]
        return exact or [f for f in namesakes if f.name.endswith((f".{name}", f"::{name}"))]

    @cached_property
    def _by_short_name(self) -> dict[str, list[Function]]:
        return grouped(self.functions, lambda function: function.short_name)

    @cached_property
    def line_starts(self) -> list[int]:
        return line_starts(self.text)

    @cached_property
    def names(self) -> frozenset[str]:
        """Every identifier outside comments and strings."""
        return lexer.distinct_names(self.masked_text)


def unqualified(symbol: str) -> str:
    return symbol.replace("::", ".").rpartition(".")[2]
