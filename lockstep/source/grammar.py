"""tree-sitter: the parse tree of a text, and the functions that it defines."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

import tree_sitter

from lockstep.source.languages import Language
from lockstep.source.languages.c import ANNOTATIONS

_FUNCTIONS = {"function_definition", "function_item"}
_CONTAINERS = {
    *("translation_unit", "declaration_list", "field_declaration_list", "linkage_specification"),
    *("namespace_definition", "template_declaration", "class_specifier", "struct_specifier"),
    *("source_file", "mod_item", "impl_item", "trait_item", "declaration", "field_declaration"),
    *("block", "ERROR"),
}
_NAMES = {"identifier", "field_identifier", "qualified_identifier", "destructor_name"}
_ATTRIBUTE = re.compile(
    rf"\b(?:{'|'.join(ANNOTATIONS)})"
    r"\s*\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"
    # An upper-case word alone before a declaration or a loop is an annotation macro.
    r"|^[ \t]*[A-Z][A-Z0-9]*+_[A-Z0-9_]++(?=\s++(?:for\b|[\w:]++[ \t<&*]++[\w:]))",
    re.M,
)


class Definition(NamedTuple):
    name: str
    name_offset: int
    body_offset: int


def parse(code: str, language: Language) -> tree_sitter.Tree:
    """Byte offsets in the tree equal offsets in `code`, whose nesting must have been bounded."""
    source = code.encode() if code.isascii() else re.sub(r"[^\0-\x7f]", "_", code).encode()
    return tree_sitter.Parser(_grammar(language)).parse(source)


def without_attributes(code: str) -> str:
    """With spaces for the annotations that the grammar does not know."""
    return _ATTRIBUTE.sub(lambda match: " " * len(match[0]), code)


def definitions(code: str, language: Language) -> Iterator[Definition]:
    """The outermost functions that the grammar recognises."""
    pending = [parse(code, language).root_node]
    while pending:
        node = pending.pop()
        if node.type in _CONTAINERS:
            pending += node.named_children
        elif node.type in _FUNCTIONS:
            name, body = _name(node), node.child_by_field_name("body")
            if name and body:
                spelled = "".join(code[name.start_byte : name.end_byte].split())
                yield Definition(spelled, name.start_byte, body.start_byte)


def _name(function: tree_sitter.Node) -> tree_sitter.Node | None:
    node = function.child_by_field_name("name") or function.child_by_field_name("declarator")
    if node and node.type == "parenthesized_declarator":
        return None
    while node and node.type not in _NAMES:
        if node.has_error:
            return None
        node = node.child_by_field_name("declarator") or node.child_by_field_name("name")
    return node


@cache
def _grammar(language: Language) -> tree_sitter.Language:
    return tree_sitter.Language(import_module(language.grammar).language())
