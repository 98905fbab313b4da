"""LibCST's tree of some Python, for text that LibCST can take without crashing."""

import re

import libcst as cst

from lockstep.core.text import as_letters, spliced
from lockstep.source import lexer
from lockstep.source.languages import PYTHON
from lockstep.source.model import Document

MAX_PIECE = 500_000
MAX_DEPTH = 30
MAX_CHAIN = 400

_LINE = re.compile(r"\n(?<!\\\n)([ \t]*+)(?=\S)")
_LINK = re.compile(r"""[-+*/%&|^~<>.@!,;\n()\[\]{}"']|\b(?:if|not|and|or|lambda|for|await)\b""")
_FORMATTED = re.compile(r"""(?i)\b(?:r?[ft]|[ft]r)["']s*""")
_INVALID = (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError, SyntaxError)


class UnparsedError(Exception):
    def __init__(self, why: str, invalid: bool = False) -> None:
        self.why, self.invalid = why, invalid


def is_valid(document: Document) -> bool:
    """Statements that are too deep for LibCST are taken on trust."""
    changes = []
    branches = document.masked_text.count("elif")
    for statement in document.statements:
        try:
            _refuse_if_deep(statement.code)
        except UnparsedError:
            stand_in = "if 0:" if statement.kind == "header" else "pass"
            changes.append((statement.start, statement.end, stand_in))
        else:
            if branches > MAX_CHAIN and statement.code.startswith(("elif ", "elif(")):
                changes.append((statement.start, statement.start + len("el"), ""))
    try:
        cst.parse_module(as_letters(spliced(document.text, changes)))
    except (*_INVALID, RecursionError):
        return False
    return True


def parse_module(text: str) -> cst.Module:
    _refuse_if_deep(text)
    try:
        return cst.parse_module(text)
    except _INVALID:
        raise UnparsedError("is not valid Python", invalid=True) from None


def _refuse_if_deep(text: str) -> None:
    """LibCST recurses in native code, and dies, on deep nesting and on long chains."""
    if len(text) > MAX_PIECE:
        raise UnparsedError(f"has more than {MAX_PIECE:,} characters")
    if len(text) <= MAX_CHAIN and sum(map(text.count, "([{")) < MAX_DEPTH:
        return
    masked_text = lexer.layers(text, PYTHON).masked_text
    margins = {len(line[1]) for line in _LINE.finditer(masked_text)}
    if len(margins) > 2 * MAX_DEPTH or masked_text.count("elif") > MAX_CHAIN:
        raise UnparsedError("is nested too deeply")
    _refuse_long_chains(masked_text)
    for string in _FORMATTED.finditer(masked_text):
        inside = text[string.start() : string.end()]
        # Quotes could hide closing brackets from a count of depth, so none of them counts.
        links = _LINK.findall(inside[inside.find("{") :]) if "{" in inside else []
        if len(links) > MAX_CHAIN or sum(map(inside.count, "([{")) > 2 * MAX_DEPTH:
            raise UnparsedError("has too long a formatted string")


def _refuse_long_chains(masked_text: str) -> None:
    """Count operators since the last comma, at each open bracket and all around it."""
    bases, chain = [0], 0
    for link in _LINK.findall(masked_text.replace("\\\n", "")):
        if link in "([{":
            chain += 1
            bases.append(chain)
        elif link in ")]}":
            chain = bases.pop() if len(bases) > 1 else chain
        elif link == "lambda":  # The commas of its parameters end nothing.
            bases[-1] = chain = chain + 1
        elif link in ";\n" and len(bases) == 1:
            bases[0] = chain = 0
        elif link == ",":
            chain = bases[-1]
        elif link != "\n":
            chain += 1
        if len(bases) > MAX_DEPTH:
            raise UnparsedError(f"is nested more than {MAX_DEPTH} deep")
        if chain > MAX_CHAIN:
            raise UnparsedError(f"has an expression of more than {MAX_CHAIN} operators")
