"""Names that every target has, and names that only some hardware has."""

import builtins
import keyword
import operator
import re
from functools import lru_cache

from lockstep.source.families.naming import ARCHITECTURE, words_of
from lockstep.source.families.sets import Member
from lockstep.source.model import Statement

_EVERYWHERE = {
    *keyword.kwlist,
    *dir(builtins),
    *("auto", "case", "char", "const", "constexpr", "default", "defined", "define", "do", "double"),
    *("elif", "endif", "enum", "extern", "false", "goto", "ifdef", "ifndef", "include", "inline"),
    *("long", "new", "delete", "NULL", "nullptr", "pragma", "short", "signed", "sizeof", "static"),
    *("struct", "switch", "template", "this", "true", "typedef", "typename", "undef", "unroll"),
    *("unsigned", "using", "void", "volatile", "std", "memcpy", "memset", "printf", "NAN", "self"),
    *("let", "mut", "match", "loop", "fn", "pub", "usize", "isize", "__restrict__", "__shared__"),
    *("asm", "INFINITY", "warpSize", "math"),
}
_STANDARD = re.compile(
    r"(?:u?int\d+|s?size|ptrdiff|u?intptr)_t|[uif](?:8|16|32|64)|[uU]?[iI]nt\d+|[fF]loat(?:32|64)"
    r"|\w+_cast|static_assert|(?:FLT|DBL|U?INT\d*)_(?:MAX|MIN|EPSILON)"
    r"|__sync(?:threads|warp)|__threadfence\w*|(?:block|thread|grid)(?:Idx|Dim)"
    r"|atomic(?:Add|Max|Min|CAS|Exch)|__shfl(?:_up|_down|_xor)?_sync"
    r"|is(?:nan|inf|finite)|f?(?:min|max|abs)f?|(?:exp2?|log2?|r?sqrt|tanh)f"
)
_EVERYDAY = re.compile(
    r"[a-z]+|\w+_like|ceil_div|const_expr|sync_(?:threads|warp)|debug_barrier|nan_to_num"
)
_INSTRUCTIONS = re.compile(
    r"(?<![a-z])(?:wgmma|[guw]mma|warpgroup|tcgen05|tmem|tma|mbarrier|multimem|setmaxnreg"
    r"|griddepcontrol|[ls][dt]matrix|mfma|amdgcn|cluster)(?![a-z])"
)
_PLATFORM_WORDS = frozenset({"arch", "capability", "hip", "rocm"})
_CUDA_ARCH_TEST = re.compile(r"__CUDA_ARCH__ (==|<=|>=|<|>) (\d+)\b")
_HOLDS = {
    "==": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def is_standard(name: str) -> bool:
    """It means nothing that a sibling happens not to use such a name."""
    return name in _EVERYWHERE or bool(_STANDARD.fullmatch(name))


def is_everyday(name: str) -> bool:
    """Of what a library offers, the plain operations: `where`, `barrier`, `zeros_like`."""
    return bool(_EVERYDAY.fullmatch(name)) and not names_architecture(name)


def instructions_in(text: str) -> set[str]:
    """The families of instructions that it mentions, in a name or in inline assembly."""
    return set(_INSTRUCTIONS.findall(text.lower()))


@lru_cache(maxsize=1 << 14)
def words_in(name: str) -> frozenset[str]:
    return frozenset(words_of(f"::{name}"))


def names_architecture(name: str) -> bool:
    words = words_in(name)
    return "arch" in words or any(ARCHITECTURE.fullmatch(word) for word in words)


def tests_platform(guard: Statement) -> bool:
    if guard.kind == "directive":
        # Siblings are often built by the same two compilers.
        return any(map(names_architecture, guard.names))
    return any(
        names_architecture(token) or not _PLATFORM_WORDS.isdisjoint(words_in(token))
        for token, following in zip(guard.tokens, (*guard.tokens[1:], ""), strict=True)
        if (token, following) != ("arch", ".")  # A module of intrinsics, as for a thread's index.
    )


def shuts_out(guard: Statement, member: Member, other: Member) -> bool:
    """Whether this guard of `member` is plainly for the architecture of `other`, not its own."""
    if not {"!", "!=", "not", "||", "or", "ifndef"}.isdisjoint(guard.tokens):
        return False
    named = {w for token in guard.tokens for w in words_in(token) if ARCHITECTURE.fullmatch(w)}
    if not named.isdisjoint(other.marks) and {"<", "<=", ">", ">="}.isdisjoint(guard.tokens):
        return named.isdisjoint(member.marks)
    chip = re.fullmatch(r"sm(\d+)[af]?", member.target)
    tests = _CUDA_ARCH_TEST.findall(" ".join(guard.tokens))
    return bool(chip and not all(_HOLDS[sign](int(chip[1]) * 10, int(n)) for sign, n in tests))
