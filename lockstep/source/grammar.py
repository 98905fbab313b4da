"""tree-sitter: the parse tree of a text."""

import re
from functools import cache
from importlib import import_module

import tree_sitter

from lockstep.source.languages import Language
from lockstep.source.languages.c import ANNOTATIONS

_ATTRIBUTE = re.compile(
    rf"\b(?:{'|'.join(ANNOTATIONS)})"
    r"\s*\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"
    # An upper-case word alone before a declaration or a loop is an annotation macro.
    r"|^[ \t]*[A-Z][A-Z0-9]*+_[A-Z0-9_]++(?=\s++(?:for\b|[\w:]++[ \t<&*]++[\w:]))",
    re.M,
)


def parse(code: str, language: Language) -> tree_sitter.Tree:
    """Byte offsets in the tree equal offsets in `code`, whose nesting must have been bounded."""
    return tree_sitter.Parser(_grammar(language)).parse(one_byte_each(code))


def one_byte_each(text: str) -> bytes:
    return (text if text.isascii() else re.sub(r"[^\0-\x7f]", "_", text)).encode()


def without_attributes(code: str) -> str:
    """With spaces for the annotations that the grammar does not know."""
    return _ATTRIBUTE.sub(lambda match: " " * len(match[0]), code)


@cache
def _grammar(language: Language) -> tree_sitter.Language:
    return tree_sitter.Language(import_module(language.grammar).language())
