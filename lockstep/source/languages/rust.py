"""Rust."""

from lockstep.source.languages.description import Language


class RustLanguage(Language):
    name = "rust"
    suffixes = {".rs": "rust"}
    sign = r"^[ \t]*(?:pub\S* )?fn \w+[(<]"
    is_evaluated = True
    grammar = "tree_sitter_rust"

    comment = r"//[^\n]*+|/\*(?:/\*.*?(?:\*/|\Z)|[^*]|\*(?!/))*+(?:\*/)?"
    string = (
        r'r(?:(?<!\wr)|(?<=\bbr))(?P<fence>#{0,255}+)".*?(?:"(?P=fence)|\Z)'
        r"""|"(?:[^"\\]++|\\.)*+"?|'(?:\\.[^'\n]{0,8}|[^'\\\n])'"""
    )
    string_prefix = "b?"
    code_in_string = r'r\#+"|\br"|; *\\n|__global__'

    function_head = r"[^={]{0,200}?\bfn\s+(\w+)"
    function_line = (
        r"\n( *+)(?:pub\S* |unsafe |const |async )*+fn (\w+)(?=(?:[^;{}]|; ?\w+\]){0,2000}+\{)"
    )

    braces_every_block = True
    binds_by = "keyword"

    def ends_at_comma(self, masked_text: str, start: int, comma: int) -> bool:
        """After an arm of a `match`."""
        return masked_text.find("=>", start, comma) >= 0


RUST = RustLanguage()
