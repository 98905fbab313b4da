"""Edits that leave the code doing what it did."""

import re
from collections.abc import Collection

from lockstep.siblings.changes.edits import Edit, Revision
from lockstep.siblings.changes.spelling import is_respelt
from lockstep.source.brackets import outermost
from lockstep.source.locals import bound_names
from lockstep.source.model import Statement

_SAYS_NOTHING = frozenset({"const", "{", "}", ";"})
_PLAIN_DECLARATION = frozenset({"const", "constexpr", "auto", "int", "let"})
_REPORTS = re.compile(r"raise|throw|assert|check|error|fail|panic|print|log|warn|expect|bail", re.I)
_SELF_NAMED = re.compile(r"(?<=[(,] )(\w+) = (?=\1 [,)])")
_PROSE = re.compile(r"""f?["'][^\n]*[a-z] [a-z][^\n]*["']""", re.I)


def is_tidying(edit: Edit) -> bool:
    return edit.statement.is_closer or edit.only_renames or _is_cosmetic(edit)


def _is_cosmetic(edit: Edit) -> bool:
    changed = (*edit.gained, *edit.lost)
    if not changed or _SAYS_NOTHING.issuperset(changed):
        return bool(changed)
    return not edit.is_whole and (
        _rewords_message(edit) or _annotates(edit) or _names_arguments(edit) or is_respelt(edit)
    )


def is_refactoring(edits: Collection[Edit], source: Revision) -> bool:
    """Whether these edits, taken together, only rename something or name a value."""
    return _renames(edits, source) or _names_expression(edits)


def _rewords_message(edit: Edit) -> bool:
    changed = [word for word in (*edit.gained, *edit.lost) if word != ","]
    return all(map(_PROSE.fullmatch, changed)) and any(map(_REPORTS.search, edit.new_words[:3]))


def _annotates(edit: Edit) -> bool:
    """A decorator may compile the function, and then its annotations count."""
    function = edit.statement.function
    if edit.lost or not function or not edit.statement.document.language.has_annotations:
        return False
    if function.header is not edit.new or function.first != function.header.index:
        return False
    added = map(edit.inserted, edit.token_edits)
    return all(words[0] in (":", "->") and _is_one_item(words) for words in added)


def _names_arguments(edit: Edit) -> bool:
    """`f(size)` becomes `f(size=size)`, or the reverse."""
    if (
        "=" not in (*edit.gained, *edit.lost)
        or not edit.statement.document.language.has_keyword_arguments
    ):
        return False
    old, new = (_SELF_NAMED.sub("", " ".join(w)) for w in (edit.old_words, edit.new_words))
    return old == new


def _is_one_item(words: list[str]) -> bool:
    return not any(word in ",=" for _, word in outermost(words, ("[",), ("]",)))


def _renames(edits: Collection[Edit], source: Revision) -> bool:
    """Of a helper, a constant or a field that the member declares itself."""
    swaps: set[tuple[str, str]] = set()
    for edit in edits:
        if edit.is_whole or any(len(s.old) != 1 or len(s.new) != 1 for s in edit.token_edits):
            return False
        owners = (edit.new_words[max(s.new.start - 2, 0) : s.new.start] for s in edit.token_edits)
        if any(owner[-1:] in (["."], ["->"], ["::"]) and owner[0] != "self" for owner in owners):
            return False
        swaps.update(zip(edit.lost, edit.gained, strict=True))
    scopes = {name: edit.statement for edit in edits for name in _declared(edit.statement)}
    is_one_to_one = len(dict(swaps)) == len({new for _, new in swaps}) == len(swaps) > 0
    return is_one_to_one and all(
        new in scopes and _is_fresh(new, scopes[new], source) and _is_gone(old, scopes[new])
        for old, new in swaps
    )


def _is_fresh(name: str, declaration: Statement, source: Revision) -> bool:
    """A parameter has to be new only to its function."""
    function = declaration.function if declaration.is_signature else None
    earlier = function and name != function.short_name and source.function_then(function)
    return name not in (earlier or source.before.document).names


def _is_gone(name: str, declaration: Statement) -> bool:
    if declaration.tokens[0] == "for":
        return not any(name in statement.names for statement in declaration.block)
    if (
        declaration.function
        and declaration.is_signature
        and name != declaration.function.short_name
    ):
        return name not in declaration.function.names
    return name not in declaration.document.names


def _declared(statement: Statement) -> set[str]:
    if statement.function and statement.is_signature:
        return {statement.function.short_name, *bound_names(statement)}
    if statement.tokens[:4:3] == ("self", "="):
        return {statement.tokens[2]}
    if statement.tokens[0] == "class":
        return set(statement.tokens[1:2])
    # Other files may read a macro or a field, or be what an import names.
    is_variable = statement.tokens[0] == "for" or (
        statement.kind == "simple" and "=" in statement.tokens
    )
    return bound_names(statement) if is_variable else set()


def _names_expression(edits: Collection[Edit]) -> bool:
    """A new local that stands for what was written out, or the reverse."""
    old = [edit.old_words for edit in edits if edit.old]
    new = [edit.new_words for edit in edits if edit.new]
    written, named = sorted((old, new), key=len)
    if not written or len(named) != len(written) + 1 or "=" not in named[0]:
        return False
    words = [word for word in named[0] if word != ";"]
    at = words.index("=")
    # Any other type may be the point of the change.
    if not _PLAIN_DECLARATION.issuperset(words[: at - 1]):
        return False
    name, value = words[at - 1], words[at + 1 :]
    return all(
        long in (_with(short, name, value), _with(short, name, ["(", *value, ")"]))
        for short, long in zip(named[1:], written, strict=True)
    )


def _with(words: list[str], name: str, value: list[str]) -> list[str]:
    return [part for word in words for part in (value if word == name else [word])]
