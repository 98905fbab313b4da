"""Read a file as a document."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.text import refuse_merge_markers
from lockstep.source import indented, lexer
from lockstep.source.directives import CONTINUES, OPENS
from lockstep.source.languages import Language, language_of
from lockstep.source.lexer import Layers, layers
from lockstep.source.model import Document, Statement
from lockstep.source.outline import outline
from lockstep.source.pieces import MAX_NESTING, Piece, SyntaxProblem, TooDeepError

_TOKEN = re.compile(r"[^\s\\]")
_DIRECTIVE_WORD = re.compile(r"(?:#|\{%[-+]?)[\s\\]*+(\w+)")
recent_layers = lru_cache(maxsize=4)(layers)


def read_document(facts: Facts, path: str) -> Document:
    return parse_document(facts.text(path), path)


def parse_document(text: str, path: str) -> Document:
    with readable(text, path):
        return _parse(text, language_of(path, text))


def parse_excerpt(text: str, language: Language) -> Document:
    """For a text that is read once, and should not push a file out of the cache."""
    return _parse.__wrapped__(text, language)


def find_problem(text: str, path: str) -> SyntaxProblem | None:
    """Refuses what `parse_document` does, at a fraction of its cost."""
    with readable(text, path):
        language = language_of(path, text)
        if language.is_indented and indented.is_plainly_whole(
            recent_layers(text, language).masked_text
        ):
            return _unclosed(text, language)
        return _split(text, language)[2]


def refuse_broken(text: str, path: str, called: str) -> None:
    """Damage that hides code. It is found without splitting the text into statements."""
    refuse_merge_markers(text, called)
    if problem := _unclosed(text, language_of(path, text)):
        line = text.count("\n", 0, problem.offset) + 1
        raise UnreadableError(f"{called}:{line} is half-written ({problem.cause})")


@contextmanager
def readable(text: str, path: str) -> Iterator[None]:
    refuse_merge_markers(text, path)
    try:
        yield
    except TooDeepError as error:
        line = text.count("\n", 0, error.offset) + 1
        raise UnreadableError(
            f"{path}:{line} is nested more than {MAX_NESTING} deep, which is over the limit"
        ) from None


@lru_cache(maxsize=4)
def _split(text: str, language: Language) -> tuple[Layers, list[Piece], SyntaxProblem | None]:
    views = recent_layers(text, language)
    if language.is_indented:
        pieces, problem = indented.split(views.masked_text, language)
    else:
        from lockstep.source import braced  # Its patterns take a while to compile.

        pieces, problem = braced.split(views.masked_text, language)
    if unclosed := _unclosed(text, language):
        return views, pieces, unclosed
    tags = lexer.tags(language)
    # What a template puts in may open or close anything.
    is_incomplete = problem and language.value_tag and tags and tags.search(views.masked_text)
    return views, pieces, None if is_incomplete else problem


def _unclosed(text: str, language: Language) -> SyntaxProblem | None:
    if recent_layers(text, language).masked_text.endswith("\n"):
        return None  # The last line end is outside every comment and string.
    start = lexer.unclosed(text, language)
    return None if start is None else SyntaxProblem(start, "this comment or string is never closed")


@lru_cache(maxsize=16)
def _parse(text: str, language: Language) -> Document:
    return assemble(text, language, *_split(text, language))


def assemble(
    text: str, language: Language, views: Layers, pieces: list[Piece], problem: SyntaxProblem | None
) -> Document:
    document = Document(text, language, views, problem)
    pieces = [piece for piece in pieces if _TOKEN.search(document.code, piece.start, piece.end)]
    document.statements = _nest(document, pieces)
    if language.has_preprocessor or language.control_tag:
        _link_branches(document)
    outline(document)
    return document


def _nest(document: Document, pieces: list[Piece]) -> list[Statement]:
    statements = [Statement(document, index, piece) for index, piece in enumerate(pieces)]
    headers: list[Statement] = []
    for statement in statements:
        while headers and headers[-1].depth >= statement.depth:
            headers.pop().last = statement.index - 1
        statement.parent = headers[-1] if headers else None
        if statement.kind == "header":
            headers.append(statement)
        elif statement.kind == "close":
            statement.opener = statement.parent
    for header in headers:
        header.last = len(statements) - 1
    return statements


def directive_word(statement: Statement) -> str:
    """The `if` of `#if` or of a template's tag. Empty for what is no directive."""
    if statement.kind != "directive":
        return ""
    found = _DIRECTIVE_WORD.match(statement.document.masked_text, statement.start)
    return found[1] if found else ""


def _link_branches(document: Document) -> None:
    branch: Statement | None = None
    for statement in document.statements:
        statement.branch = branch
        if statement.kind != "directive":
            continue
        word = directive_word(statement)
        if word in OPENS:
            branch = statement
        elif branch and (word in CONTINUES or word == "endif"):
            statement.opener, statement.branch = branch.opener or branch, branch.branch
            branch = statement if word in CONTINUES else branch.branch
