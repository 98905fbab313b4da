"""An edit inside a string of code, such as inline assembly or a kernel's template."""

import re

from lockstep.siblings.changes.token_edits import token_edits

_WORD = re.compile(r"\w+|\S")
_FORMATTED = re.compile(r"""(?:fr?|rf)["']""", re.I)
_FIELD = re.compile(r"\{([^{}:!]*)")
_VARIABLE = re.compile(r"""(?<![\w."'])[^\W\d]\w*\b(?!=[^=]|["'])""")
_CONTEXT = 3


def merged(old: str, new: str, theirs: str) -> str | None:
    """`theirs` with the edit made, if it has the same words around each place, and only once."""
    if not all(text.endswith(('"', "'")) for text in (old, new, theirs)):
        return None
    found = [list(_WORD.finditer(text)) for text in (old, new, theirs)]
    was, now, there = ([word[0] for word in words] for words in found)
    parts, position = list[str](), 0
    for token_edit in token_edits(was, now):
        start = max(token_edit.old.start - _CONTEXT, 0)
        context = was[start : token_edit.old.stop + _CONTEXT]
        places = _places(context, there)
        is_inside = token_edit.old.start > 0 and token_edit.old.stop < len(was)
        if not (is_inside and len(places) == 1 and any(map(str.isidentifier, context))):
            return None
        first = places[0] + token_edit.old.start - start
        parts += (
            theirs[position : found[2][first - 1].end()],
            new[found[1][token_edit.new.start - 1].end() : found[1][token_edit.new.stop].start()],
        )
        position = found[2][first + len(token_edit.old)].start()
    return "".join(parts) + theirs[position:] if parts else None


def interpolated(word: str) -> set[str]:
    """The variables and functions in the fields of an f-string."""
    if not _FORMATTED.match(word):
        return set()
    fields = _FIELD.findall(word.replace("{{", ""))
    return {name for field in fields for name in _VARIABLE.findall(field)}


def _places(wanted: list[str], words: list[str]) -> list[int]:
    starts = (at for at, word in enumerate(words) if word == wanted[0])
    return [at for at in starts if words[at : at + len(wanted)] == wanted]
