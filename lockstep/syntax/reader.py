"""Read a file as a document."""

import re
from functools import lru_cache

from lockstep.errors import UnreadableError
from lockstep.facts import Facts
from lockstep.syntax import braced, indented
from lockstep.syntax.lexer import Language, language_of
from lockstep.syntax.model import Document, Statement
from lockstep.syntax.pieces import MAX_NESTING, Piece, TooDeepError
from lockstep.text import refuse_merge_markers

_TOKEN = re.compile(r"[^\s\\]")
_CONDITIONAL = re.compile(r"#\s*(if|el|endif)")


def read_document(facts: Facts, path: str) -> Document:
    return parse_document(facts.text(path), path)


def parse_document(text: str, path: str) -> Document:
    refuse_merge_markers(text, path)
    try:
        return _parse(text, language_of(path))
    except TooDeepError as error:
        line = text.count("\n", 0, error.offset) + 1
        raise UnreadableError(
            f"{path}:{line} is nested more than {MAX_NESTING} deep, which is over the limit"
        ) from None


@lru_cache(maxsize=16)
def _parse(text: str, language: Language) -> Document:
    from lockstep.syntax.outline import outline  # A warm run never loads tree-sitter.

    document = Document(text, language)
    if language == "python":
        pieces, document.flaw = indented.split(document.skeleton)
    else:
        pieces, document.flaw = braced.split(document.skeleton, rust=language == "rust")
    pieces = [piece for piece in pieces if _TOKEN.search(document.code, piece.start, piece.end)]
    document.statements = _nest(document, pieces)
    if language == "c":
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


def _link_branches(document: Document) -> None:
    branch: Statement | None = None
    for statement in document.statements:
        statement.branch = branch
        if statement.kind != "directive":
            continue
        word = _CONDITIONAL.match(document.skeleton, statement.start)
        if word and word[1] == "if":
            branch = statement
        elif word and branch:
            statement.opener, statement.branch = branch.opener or branch, branch.branch
            branch = statement if word[1] == "el" else branch.branch
