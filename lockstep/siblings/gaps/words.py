"""What the words of a name say: `mPageTable`, `page_table` and `HAS_PAGE_TABLE` are one thing."""

import re
from functools import cache

from lockstep.siblings.discover.vocabulary import is_known_target

Stem = tuple[str, ...]
"""The words of a name that say what it is about."""

_WORD = re.compile(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*|\d+[a-z]*")
_PREFIXES = frozenset(
    {"is", "has", "have", "use", "uses", "with", "enable", "do", "apply", "need", "needs"}
    | {"maybe", "should", "support", "supports", "ptr", "params"}
)
_SUFFIXES = frozenset({"ptr", "tensor", "enabled", "present", "flag", "opt", "val", "value", "arg"})
_SWITCH = re.compile(r"(?i)_?k?(?:use|has|enable|with|needs?)(?-i:_|[A-Z][a-z])")
_ONE_LETTER = re.compile(r"[kmgst](?=[A-Z])|m(?=d[A-Z])")
# The compiler's macros and the standard library's types and limits.
_NOT_THE_LIBRARYS = re.compile(
    r"__.*|_(?:MSC|WIN|M_|GNU|POSIX|OPENMP|AIX|ARCH).*|(?:u?int|b?float|size|ptrdiff)[\dx]*_t"
    r"|(?:U?INT\d*|U?L?LONG|SIZE|FLT|DBL)_M(?:AX|IN)"
)
_ENDING = re.compile(r"(?<=\w{3})(?:ity|ing|e[ds]?|(?<!s)s)$")

_MACHINERY = re.compile(
    r"tma|[tsgr]mem|dsmem|lds|[uwgh]?g?mma|mfma|tcgen\d*|\d?ctas?|cga|cluster|multicast|mcast"
    r"|warp(?:group)?s?|wgs?|wave|lane|thread|tidx?|simd|subgroup|reg(?:ister)?s?|stages?|pipe(?:line)?"
    r"|m?bar(?:rier)?s?|phase|producer|consumer|swizzle|atom|tiled?r?|subtile|layout|frag(?:ment)?"
    r"|async|cpasync|bulk|prefetch|overlap(?:ping)?|unroll|vec(?:tor(?:ized)?)?|ws|pingpong|clc"
    r"|ldg|stg|ldsm|stsm|ldmatrix|[rstg]2[rstg]|descs?|descriptor|inst(?:r|rs|ruction)?|elect|leader"
    r"|epi(?:log(?:ue)?)?|acc(?:um(?:ulator)?)?|buf(?:fer)?s?|align(?:ed|ment)?|occupancy|arch"
    r"|swap|swapab|persistent|arrive|wait|sync|fence|volatile|pred(?:icate)?|major|sms?|spin|grid"
    r"|fast|loop|\w?reuse|granular|even|available|gcn"
    r"|debug|dbg|trace|profil\w+|verbose|ip|loc|ct1"
)
_PLAIN = re.compile(
    r"idx|index|indice|id|num|n|count|cnt|size|len|length|offset|stride|shape|dim|coord|start|end"
    r"|begin|first|last|next|prev|cur|current|max|min|total|per|of|in|out|to|from|for|on|no|and|or"
    r"|type|dtype|mode|kind|fn|func|op|info|data|state|config|cfg|param|base|tmp|new|old|valid|all"
    r"|row|col|block|blk|iter|step|src|dst|input|output|name|key|self|load|store|byte|elem|element"
    r"|tensor|ptr|val|value|is|has|use|present|error|status|result|token|single|ctx|stream|ab|mn|mnkl?|qkv"
    r"|axis|axes|item|handle|check"
    r"|none|null|nullptr|true|false|void|bool|const|auto|this|\w\d*|\d+"
)


@cache
def stem_of(name: str) -> Stem:
    prefix = _ONE_LETTER.match(name)
    words = [word.lower() for word in _WORD.findall(name, prefix.end() if prefix else 0)]
    while words[1:] and words[0] in _PREFIXES:
        del words[0]
    while words[1:] and words[-1] in _SUFFIXES:
        del words[-1]
    return tuple(words) or (name,)


@cache
def is_machinery(word: str) -> bool:
    """Whether it speaks of how a chip is driven or tuned, which no user asks a kernel for."""
    return _is_among(_MACHINERY, word) or is_known_target(word)


@cache
def is_telling(word: str) -> bool:
    """Whether it can tell one feature from another, as `sink` does and `offset` does not."""
    return not (_is_among(_PLAIN, word) or is_machinery(word))


@cache
def root_of(word: str) -> str:
    """Without its ending, so that `paged` and `pages` are `page`."""
    return _ENDING.sub("", word)


@cache
def key_of(name: str) -> str:
    """Equal for the spellings of one thing, wherever they break: `seqlen_k` is `seq_len_k`."""
    return root_of("".join(stem_of(name)))


@cache
def telling_roots(name: str) -> frozenset[str]:
    if _NOT_THE_LIBRARYS.fullmatch(name):
        return frozenset()
    return frozenset(root_of(word) for word in stem_of(name) if is_telling(word))


def is_named_as_a_switch(name: str) -> bool:
    return bool(_SWITCH.match(name))


def _is_among(words: re.Pattern[str], word: str) -> bool:
    return bool(words.fullmatch(word) or words.fullmatch(word.removesuffix("s")))
