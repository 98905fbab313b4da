"""Which blocks are functions. The grammar decides; where it is lost, the header's tokens do."""

import re

from lockstep.source.brackets import closing
from lockstep.source.directives import first_branches
from lockstep.source.languages.c import NOT_FUNCTIONS
from lockstep.source.model import Document, Function, Statement

_SCOPE = re.compile(
    r"(?:template\s*<[^{]*>\s*|pub(?:\(\w+\))?\s+|typedef\s+)?(?:class|struct|trait)\s+(\w+)"
    r"|impl\b(?:\s*<[^{]*?>)?\s+(?:[^{]*\bfor\s+)?(\w+)"
)
_KEYWORDS = ("if", "else", "for", "while", "switch", "catch", "return", "defined", "constexpr")
_NOT_FUNCTIONS = NOT_FUNCTIONS.union(_KEYWORDS)
_MAX_HEADER_PARTS = 12


def outline(document: Document) -> None:
    """Fill in the document's functions, and each statement's."""
    parsed = _parsed_names(document)
    separator = document.language.scope_separator
    prefixes: dict[Statement | None, str] = {None: ""}
    for statement in document.statements:
        parent = statement.parent
        statement.function = parent.function if parent else None
        if statement.kind != "header":
            continue
        prefixes[statement] = prefix = prefixes.get(parent, "")
        # After an error, the grammar takes macro calls inside a body for functions.
        trusted = not document.language.has_preprocessor or not statement.function
        if name := (trusted and parsed.get(statement)) or _name_from_tokens(statement):
            function = Function(prefix + name, statement, _first_part(statement))
            document.functions.append(function)
            for part in document.statements[function.first : statement.index + 1]:
                part.function = function
            prefixes[statement] = function.name + separator
        elif scope := _SCOPE.match(document.masked_text, statement.start, statement.end):
            prefixes[statement] = f"{prefix}{scope[1] or scope[2]}{separator}"


def _parsed_names(document: Document) -> dict[Statement, str]:
    if document.language.is_indented:
        return {}  # `def` leaves no doubt, and a parse would be a tenth of a hook's time.
    from lockstep.source import grammar  # A warm run never loads tree-sitter.

    code = document.masked_text
    if document.language.has_preprocessor:
        code = grammar.without_attributes(first_branches(code))
    names = {}
    for definition in grammar.definitions(code, document.language):
        header = document.statement_at(definition.name_offset)
        if not header or header.kind != "header" or definition.name in _NOT_FUNCTIONS:
            continue
        if not document.language.has_preprocessor or definition.body_offset == header.end - 1:
            names[header] = re.sub(r"<.*>", "", definition.name)
    return names


def _name_from_tokens(header: Statement) -> str | None:
    document = header.document
    introduced = re.compile(document.language.function_head).match(
        document.masked_text, header.start, header.end
    )
    if introduced or document.language.binds_by != "type" or header.function:
        return introduced[1] if introduced else None
    parts = document.statements[_first_part(header) : header.index + 1]
    names = (_declared_name(part.tokens) for part in parts if part.kind != "directive")
    return next(filter(None, names), None)


def _declared_name(tokens: tuple[str, ...]) -> str | None:
    """The last name that is applied to a parameter list: macros before it are annotations."""
    name, position = None, 1
    if not tokens or (tokens[0] in _NOT_FUNCTIONS - {"constexpr"} and tokens[0][0] != "_"):
        return None
    if ":" in tokens and {"struct", "class"} & set(tokens[max(tokens.index(":") - 2, 0) :][:1]):
        return None  # What looks like a parameter list is in a base class.
    while position < len(tokens) and not (name and tokens[position] in (":", "->")):
        if tokens[position] == "operator":
            return "operator" + tokens[min(position + 1, len(tokens) - 1)].replace("(", "()")
        if tokens[position] in ("class", "struct", "namespace", "=") and "template" not in tokens:
            return None
        if tokens[position] == "(":
            first = _name_start(tokens, position - 1)
            if tokens[first].isidentifier() and tokens[first] not in _NOT_FUNCTIONS:
                name = re.sub(r"<.*>", "", "".join(tokens[first:position]))
            position = closing(tokens, position)
        position += 1
    return name


def _name_start(tokens: tuple[str, ...], last: int) -> int:
    if tokens[last] == ">" and "<" in tokens[1:last]:
        last = max(position for position in range(1, last) if tokens[position] == "<") - 1
    while last >= 2 and tokens[last - 1] == "::" and tokens[last - 2].isidentifier():
        last -= 2
    return last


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
