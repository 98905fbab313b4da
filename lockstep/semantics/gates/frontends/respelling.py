"""Rewrite what the C++ grammar cannot parse as something that it can, at the same offsets."""

import re

from lockstep.semantics.gates.source import Source
from lockstep.source.grammar import without_attributes
from lockstep.source.languages.objective_c import OBJECTIVE_C

_ARGUMENTS = r"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"
_MACRO = r"[A-Z][A-Z0-9]*+_[A-Z0-9_]++"
_USE = re.compile(rf"({_MACRO}(?:[ \t]*+{_ARGUMENTS})?+[ \t\r]*+)\n")
_UNENDED_LINES = re.compile(
    rf"[;{{}}](?:\s++(?<=[ \t]){_USE.pattern}(?!\s*+for\b)(?=\s*+[\w}}]))++"
)
_UNENDED = re.compile(rf"((?:^|(?<=[;{{}}\s])){_MACRO}\s*{_ARGUMENTS})\s(?=\s*\w)")
_FLAT_USE = re.compile(r"[A-Z0-9] *\([^()]*,[^()]*\)")
_TYPE = re.compile(r"(?<=[(, ])(?:u?int\d+_t|size_t|int|float|double|bool|new)(?=\s*[,)])")
_SECTION = re.compile(r"@(?:interface|protocol)\b.*?@end|@implementation.*?$|@end", re.S | re.M)
_KEYWORD = re.compile(
    rf"@(?:autoreleasepool|synchronized\s*{_ARGUMENTS})|\^\s*(?:{_ARGUMENTS})?(?=\s*\{{)"
    r"|(?<=@available\()[^()]*|@|\b__(?:block|bridge\w*|weak|strong)\b"
)
_METHOD = re.compile(r"^[-+]\s*\(([^()]*)\)\s*(\w+)([^{;]*)(?=\{)", re.M)
_SELECTOR = re.compile(r"(?<=[\w)\]\"])\s+(\w+)\s*(:(?!:)|$)")


def respelled(code: str, source: Source) -> str:
    """`code` is the source's, without its directives and dead branches."""
    if source.path.endswith(tuple(OBJECTIVE_C.suffixes)):
        code = _without_objective_c(code, source.masked_text)
    # A macro that stands alone on its line is a statement that brings its own semicolon.
    return without_attributes(_without_types(_UNENDED_LINES.sub(_ended, code)))


def ended_macros(body: str) -> str:
    """The body of a macro, with a semicolon after each other macro that it uses as a statement."""
    return _without_types(_UNENDED.sub(r"\1;", body))


def _without_objective_c(code: str, masked_text: str) -> str:
    """Messages become calls of methods, and methods become functions."""
    code = _KEYWORD.sub(_blank, _SECTION.sub(_blank, code))
    letters = list(_METHOD.sub(_as_function, code))
    # Strings and inner brackets are filled in, so that they show no selector.
    plain = [a if a == " " else b for a, b in zip(letters, masked_text, strict=True)]
    opened = []
    for bracket in re.finditer(r"[\[\]()]", "".join(plain)):
        end = bracket.start()
        if bracket[0] in "[(":
            opened.append(end)
        elif opened:
            start = opened.pop()
            if bracket[0] == "]":
                _respell_message(letters, "".join(plain[start + 1 : end]), start)
            plain[start + 1 : end] = "_" * (end - start - 1)
    return "".join(letters)


def _respell_message(letters: list[str], inside: str, start: int) -> None:
    """`[a b]` as `(a.b)`, and `[a b:c d:e]` as ` a.b(c , e)`. An index is left as it is."""
    selectors = list(_SELECTOR.finditer(inside.rstrip()))
    if not selectors:
        return
    first, offset = selectors[0], start + 1
    letters[start], letters[offset + len(inside)] = " " if first[2] else "(", ")"
    letters[offset + first.start()] = "."
    if first[2]:
        letters[offset + first.start(2)] = "("
    for later in (selector for selector in selectors[1:] if selector[2]):
        name = slice(offset + later.start(1), offset + later.end())
        letters[name] = ",".ljust(name.stop - name.start)


def _as_function(method: re.Match[str]) -> str:
    """`- (BOOL)can:(T)a on:(U)b ` as `   BOOL can( T a ,   U b)`."""
    head = re.sub(r"[-+()]", " ", method.string[method.start() : method.end(2)])
    rest = re.sub(r"[()]", " ", method[3]).replace(":", "(", 1)
    rest = re.sub(r"\w+:", lambda label: ",".ljust(len(label[0])), rest)
    return head + rest[:-1] + ")" if "(" in rest and rest[-1].isspace() else method[0]


def _without_types(code: str) -> str:
    """A macro may be given a type, where the grammar wants a value. Any name will do for it."""
    return _FLAT_USE.sub(lambda use: _TYPE.sub(lambda word: "_" * len(word[0]), use[0]), code)


def _ended(lines: re.Match[str]) -> str:
    return _USE.sub(r"\1;", lines[0])


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])
