"""Rust."""

from typing import TYPE_CHECKING

from lockstep.source.languages.description import Language

if TYPE_CHECKING:
    from lockstep.source.pieces import Piece, SyntaxProblem


class Rust(Language):
    name = "rust"
    suffixes = {".rs": "rust"}
    grammar = "tree_sitter_rust"

    comment = r"//[^\n]*+|/\*(?:/\*.*?(?:\*/|\Z)|[^*]|\*(?!/))*+(?:\*/)?"
    string = (
        r'r(?:(?<!\wr)|(?<=\bbr))(?P<fence>#{0,255}+)".*?(?:"(?P=fence)|\Z)'
        r"""|"(?:[^"\\]++|\\.)*+"?|'(?:\\.[^'\n]{0,8}|[^'\\\n])'"""
    )
    string_prefix = "b?"

    function_head = r"[^={]{0,200}?\bfn\s+(\w+)"
    function_line = (
        r"\n( *+)(?:pub\S* |unsafe |const |async )*+fn (\w+)(?=(?:[^;{}]|; ?\w+\]){0,2000}+\{)"
    )

    binds_by = "keyword"

    def split(self, masked_text: str) -> "tuple[list[Piece], SyntaxProblem | None]":
        from lockstep.source import braced

        return braced.split(masked_text, rust=True)


RUST = Rust()
