"""Python."""

from typing import TYPE_CHECKING

from lockstep.source.languages.description import QUOTED, Language

if TYPE_CHECKING:
    from lockstep.source.pieces import Piece, SyntaxProblem


class Python(Language):
    name = "python"
    suffixes = {".py": "python", ".pyi": "python"}
    grammar = "tree_sitter_python"

    comment = r"#[^\n]*+"
    string = (
        r'"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?'
        r"|'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?"
        rf"|{QUOTED}|'(?:[^'\\\n]++|\\.)*+'?"
    )
    string_prefix = "[rRbBuUfFtT]{0,2}"

    function_head = r"(?:async[\s\\]+)?def[\s\\]+(\w+)"
    function_line = r"\n([ \t]{0,24}+)(?:async )?def (\w+)"
    scope_separator = "."

    is_indented = has_keyword_arguments = has_formatted_strings = has_annotations = True
    binds_by = "assignment"

    def split(self, masked_text: str) -> "tuple[list[Piece], SyntaxProblem | None]":
        from lockstep.source import indented

        return indented.split(masked_text)

    def is_spread(self, argument: tuple[str, ...]) -> bool:
        return argument[0] in ("*", "**")


PYTHON = Python()
