"""Python."""

from lockstep.source.languages.description import QUOTED, Language


class PythonLanguage(Language):
    name = "python"
    suffixes = {".py": "python", ".pyi": "python"}
    sign = r"^[ \t]*(?:def \S.*\(|import \w[\w.]*(?: as \w+)?$|from [\w.]+ import )|\btl\.\w+\("
    is_evaluated = True
    grammar = "tree_sitter_python"

    comment = r"#[^\n]*+"
    string = (
        r'"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?'
        r"|'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?"
        rf"|{QUOTED}|'(?:[^'\\\n]++|\\.)*+'?"
    )
    string_prefix = "[rRbBuUfFtT]{0,2}"
    code_in_string = r";[ \t]*(?:\n|\\|/[/*])"

    function_head = r"(?:async[\s\\]+)?def[\s\\]+(\w+)"
    function_line = r"\n([ \t]{0,24}+)(?:async )?def (\w+)"
    scope_separator = "."

    is_indented = has_keyword_arguments = has_formatted_strings = has_annotations = True
    binds_by = "assignment"

    def is_spread(self, argument: tuple[str, ...]) -> bool:
        return argument[0] in ("*", "**")


PYTHON = PythonLanguage()
