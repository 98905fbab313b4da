"""C, C++ and the kernel languages that are spelled like them."""

from typing import TYPE_CHECKING

from lockstep.source.languages.description import QUOTED, Language

if TYPE_CHECKING:
    from lockstep.source.pieces import Piece, SyntaxProblem

_CPP = ".c .cc .cpp .cxx .h .hh .hpp .hxx .hip .inc .inl .ipp .cl .metal"
ANNOTATIONS = (
    *("__launch_bounds__", "__cluster_dims__", "__maxnreg__", "__block_size__"),
    *("__attribute__", "__align__", "__declspec", "_Pragma"),
)
NOT_FUNCTIONS = frozenset(
    (*ANNOTATIONS, "alignas", "decltype", "noexcept", "requires", "sizeof", "throw")
)
"""In a function's head, these take parentheses too."""


class CFamily(Language):
    name = "c"
    suffixes = dict.fromkeys(_CPP.split(), "cpp") | {".cu": "cuda", ".cuh": "cuda"}
    grammar = "tree_sitter_cuda"

    comment = r"//(?:[^\n\\]++|\\.)*+|/\*.*?(?:\*/|\Z)"
    string = (
        r'"(?<=R")(?P<fence>[^\s()\\"]{0,16})\(.*?(?:\)(?P=fence)"|\Z)'
        rf"|{QUOTED}|'(?:(?<!\w')|(?<=\b[LuU]')|(?<=\bu8'))(?:[^'\\\n]|\\.){{1,10}}'"
    )
    string_prefix = "(?:u8|[LuU])?R?"

    function_head = r"\#\s*define\s+(\w+)"
    function_line = (
        r"\n([ \t]{0,8}+)(?=\w)(?!(?:if|else|for|while|switch|return|case|do)\b)"
        r"[^\n;={}]{0,200}?\b(?!__\w+__)(\w++) ?\("
        r"(?=(?:[^(){};]++|\([^(){};]*+\))*+\)[^(){};]{0,80}+\{)"
    )

    has_preprocessor = True
    binds_by = "type"

    def split(self, masked_text: str) -> "tuple[list[Piece], SyntaxProblem | None]":
        from lockstep.source import braced

        return braced.split(masked_text, rust=False)


C = CFamily()
