"""C and C++, with CUDA, HIP, SYCL, OpenCL and Metal."""

from lockstep.source.languages.description import QUOTED, Language

_CPP = ".c .cc .cpp .cxx .h .hh .hpp .hxx .hip .inc .inl .ipp .cl .metal"
ANNOTATIONS = (
    *("__launch_bounds__", "__cluster_dims__", "__maxnreg__", "__block_size__"),
    *("__attribute__", "__align__", "__declspec", "_Pragma"),
)


class CFamily(Language):
    name = "c"
    suffixes = dict.fromkeys(_CPP.split(), "cpp") | {".cu": "cuda", ".cuh": "cuda"}
    sign = r"^[ \t]*\# *(?:include|define|ifn?def|pragma|version)\b|[\w)\]}>];[ \t]*$"
    is_evaluated = True
    grammar = "tree_sitter_cuda"

    comment = r"//(?:[^\n\\]++|\\.)*+|/\*.*?(?:\*/|\Z)"
    string = (
        r'"(?<=R")(?P<fence>[^\s()\\"]{0,16})\(.*?(?:\)(?P=fence)"|\Z)'
        rf"|{QUOTED}|'(?:(?<!\w')|(?<=\b[LuU]')|(?<=\bu8'))(?:[^'\\\n]|\\.){{1,10}}'"
    )
    string_prefix = "(?:u8|[LuU])?R?"
    code_in_string = r'R"|; *\\n'

    function_head = r"\#\s*define\s+(\w+)"
    function_line = (
        r"\n([ \t]{0,8}+)(?=\w|\[\[)(?!(?:if|else|for|while|switch|return|case|do)\b)"
        r"[^\n;={}]{0,200}?\b(?!__\w+__)(\w++) ?\("
        r"(?=(?:[^(){};]++|\([^(){};]*+\))*+\)[^(){};]{0,80}+\{)"
    )
    not_functions = frozenset(
        (*ANNOTATIONS, "alignas", "decltype", "noexcept", "requires", "sizeof", "throw")
    )

    has_preprocessor = True
    binds_by = "type"


C = CFamily()
