"""Whether a text is valid Python, according to LibCST."""

import libcst

from lockstep.source.model import Document

# LibCST overflows its stack on very long expressions, and on long chains of `elif`.
_MAX_TOKENS = 2_000
_MAX_BRANCHES = 500


def parses(document: Document) -> bool:
    parts, position = list[str](), 0
    branches = document.masked_text.count("elif")
    for statement in document.statements:
        if statement.end - statement.start > _MAX_TOKENS and len(statement.tokens) > _MAX_TOKENS:
            stand_in = "if 0:" if statement.kind == "header" else "pass"
            parts += (document.text[position : statement.start], stand_in)
            position = statement.end
        elif branches > _MAX_BRANCHES and statement.code.startswith(("elif ", "elif(")):
            parts.append(document.text[position : statement.start])
            position = statement.start + len("el")
    try:
        libcst.parse_module("".join(parts) + document.text[position:])
    except (libcst.ParserSyntaxError, libcst.CSTValidationError, RecursionError):
        return False
    return True
