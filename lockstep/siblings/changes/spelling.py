"""Two ways to write one meaning."""

import re
from collections.abc import Callable, Sequence

from lockstep.siblings.changes.edits import Edit

_TYPE = r"(?:(?:const|unsigned|long) )*\w+(?: :: \w+)*(?: const)?(?: \*)*"
_ATOM = r"\w+(?: (?:\.|->|::) \w+| \[ [^\[\]]* \]| \( (?:[^()]* )?\))*"
_KNOWN_TYPE = (
    r"(?:(?:const|unsigned|long) )*(?:\w+_t|int|float|double|bool|long|short|unsigned|half|\w+ \*)"
)
_SAME: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r" \. has_value \( \)| != (?:nullptr|NULL|std :: nullopt)\b", ""),
    (r"(?<![\w)\]] )\* (\w+)\b(?! [.\[(-])", r"\1 . value ( )"),
    (r"\bNULL\b", "nullptr"),
    (r"\bstd :: (?=\w+_t\b)", ""),
    (r"; \+\+ (\w+) \)", r"; \1 ++ )"),
    (r"\bnot (\w+) in\b", r"\1 not in"),
    (r"\bOptional \[ ([\w .]+) \]", r"\1 | None"),
    (r"\b(List|Tuple|Dict|Set|Type) \[", lambda found: found[0].lower()),
    (rf"\b(?:static|reinterpret)_cast < ({_TYPE}) > \(", r"\1 ("),
    (rf"\( ({_KNOWN_TYPE}) \) \(", r"\1 ("),
    (rf"\( ({_KNOWN_TYPE}) \) ({_ATOM})", r"\1 ( \2 )"),
    (rf"^([\w .]+) = \1 ([-+*|&]) ({_ATOM})( ;)?$", r"\1 \2= \3\4"),
]
_SPELLING = frozenset(
    [
        "has_value",
        "value",
        "nullptr",
        "NULL",
        "std",
        "nullopt",
        "Optional",
        "None",
        "static_cast",
        "reinterpret_cast",
        "List",
        "list",
        "Tuple",
        "tuple",
        "Dict",
        "dict",
        "Set",
        "set",
        "Type",
        "type",
    ]
)
_MAX_TOKENS = 400


def is_respelt(edit: Edit) -> bool:
    if max(len(edit.old_words), len(edit.new_words)) > _MAX_TOKENS:
        return False
    if any(
        word.isidentifier() and word not in _SPELLING
        for word in set(edit.old_words) ^ set(edit.new_words)
    ):
        return False
    return meaning(edit.old_words) == meaning(edit.new_words)


def meaning(words: Sequence[str]) -> str:
    """Equal for statements that differ in a cast's style, a test for null and the like."""
    text = " ".join(words)
    for pattern, plain in _SAME:
        text = re.sub(pattern, plain, text)
    return text
