"""Which blocks are functions, told from their headers."""

import re

from lockstep.source import lexer
from lockstep.source.directives import DIRECTIVE
from lockstep.source.heads import function_head
from lockstep.source.model import Document, Function, Statement

_SCOPE = re.compile(
    r"(?:template\s*<[^{]*>\s*|pub(?:\(\w+\))?\s+|typedef\s+)?(?:class|struct|trait)\s+"
    r"(?:[A-Z\d]++_[A-Z\d_]++\s++(?=\w)(?!final\b))?(\w+)"  # A macro may export the class.
    r"|impl\b(?:\s*<[^{]*?>)?\s+(?:[^{]*\bfor\s+)?(\w+)"
)
_MAX_HEADER_PARTS = 12


def outline(document: Document) -> None:
    """Fill in the document's functions, and each statement's."""
    language = document.language
    head, separator = re.compile(language.function_head), language.scope_separator
    prefixes: dict[Statement | None, str] = {None: ""}
    for statement in document.statements:
        parent = statement.parent
        statement.function = parent.function if parent else None
        if statement.kind != "header":
            continue
        prefixes[statement] = prefix = prefixes.get(parent, "")
        text = _head_text(statement)
        if introduced := head.match(text):
            name = introduced[introduced.lastindex or 0]
        else:
            # Inside a body, what looks like a definition is a macro that takes a block.
            can_define = language.binds_by == "type" and not statement.function
            name = _declared_name(statement) if can_define else ""
        if name:
            function = Function(prefix + name, statement, _first_part(statement))
            document.functions.append(function)
            for part in document.statements[function.first : statement.index + 1]:
                part.function = function
            prefixes[statement] = function.name + separator
        elif scope := _SCOPE.match(text):
            prefixes[statement] = f"{prefix}{scope[1] or scope[2]}{separator}"


def _head_text(statement: Statement) -> str:
    """A template's `{{ name }}_loop` becomes `name_loop`."""
    text = statement.document.masked_text[statement.start : statement.end]
    if tags := lexer.tags(statement.document.language):
        return tags.sub(lambda tag: "_".join(re.findall(r"\w+", tag["value"] or "")), text)
    return text


def _declared_name(header: Statement) -> str:
    language = header.document.language
    for part in header.document.statements[_first_part(header) : header.index + 1]:
        if part.kind != "directive" and "(" in (text := _head_text(part)):
            tokens = lexer.words(DIRECTIVE.sub("", text) if "#" in text else text, language)
            if head := function_head(tokens, language.not_functions):
                return head.name
    return ""


def _first_part(header: Statement) -> int:
    """Decorators and attributes belong to a function, as do signatures under `#if`."""
    document, first = header.document, header.index
    if document.masked_text[header.start] == "#":
        return first
    for index in range(header.index - 1, max(header.index - _MAX_HEADER_PARTS, -1), -1):
        part = document.statements[index]
        if part.parent is not header.parent or part.kind not in ("simple", "directive"):
            break
        if not document.language.has_preprocessor:
            if document.masked_text[part.start] not in "@#":
                break
            first = index
        elif part.kind == "simple":
            if document.masked_text[part.end - 1] in ";:}" or header.tokens != ("{",):
                break
            first = index
    return first
