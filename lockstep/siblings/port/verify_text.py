"""The same characters mean something else in a string or a template than in plain code."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from lockstep.siblings.port.plan import PortBlockedError, Replacement
from lockstep.siblings.port.reread import is_in_string
from lockstep.source import lexer
from lockstep.source.families.units import Unit
from lockstep.source.languages import Language, language_of

_BACKSLASH, _BRACES, _PERCENT = "\\", "{}", "%"
_TREATMENT = {
    _BACKSLASH: "reads a backslash as an escape",
    _BRACES: "doubles its braces",
    _PERCENT: "is formatted with `%`",
}
_PERCENT_FIELD = re.compile(r"%(?:%|\(\w+\)|[sd]\b)")
_CONTROL = {"if", "elif", "else", "endif", "not"}
_INNER_STRING = re.compile(r'"[^"\n]*"')


def require_same_reading(
    source: Unit, sibling: Unit, starts: Iterable[int], replacements: Sequence[Replacement]
) -> None:
    """`starts` are the offsets of the source's statements that are ported."""
    ours = {_special_at(source, start) for start in starts}
    for each in replacements:
        theirs = _special_at(sibling, each.start)
        for characters in sorted({kind for special in ours for kind in special ^ theirs}):
            if any(character in each.text for character in characters):
                treatment = _TREATMENT[characters]
                raise PortBlockedError(f"only one of the two is in a string that {treatment}")
        _require_filled_in(source, sibling, each.text, has_fields=_BRACES in theirs)


def _require_filled_in(source: Unit, sibling: Unit, text: str, *, has_fields: bool) -> None:
    """Whatever fills in the source's placeholders may know nothing of the sibling."""
    ours, theirs = source.document, sibling.document
    tags, outside = _split(text, ours.language)
    known = _words(" ".join(_split(theirs.text, theirs.language)[0]))
    for tag in tags:
        is_list = is_in_string(source) and re.match(r"\{[^{%]", tag) and not has_fields
        if not is_list and not (known and _words(tag) <= known | _CONTROL):
            raise PortBlockedError(f"{sibling.member.target} has nothing to fill in {tag}")
    if names := known & _words(outside):
        names -= _words(
            _split(theirs.code, theirs.language)[1] + _split(ours.code, ours.language)[1]
        )
    if names:
        raise PortBlockedError(f"{min(names)} is only a placeholder in {sibling.member.target}")


def _split(text: str, language: Language) -> tuple[list[str], str]:
    """The tags of a template, and the rest."""
    if not (pattern := lexer.tags(language)):
        return [], text
    return [found[0] for found in pattern.finditer(text)], pattern.sub(" ", text)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", text))


def _special_at(unit: Unit, offset: int) -> frozenset[str]:
    """The characters that the string around this place does not take as they stand."""
    if not is_in_string(unit):
        return frozenset()
    text = unit.document.text
    literals = _literals(text, language_of(unit.member.path, text))
    literal = next((each for each in literals if offset < each.end), literals[-1])
    prefix = re.split(r"""["']""", literal.text, maxsplit=1)[0].lower()
    following = text[literal.end : literal.end + 80].lstrip(" \n)")
    headers = (s for s in unit.statements if s.kind == "header")
    holds = {
        _BACKSLASH: "r" not in prefix,
        _BRACES: "f" in prefix
        or following.startswith(".format")
        or any(text.startswith("{{", header.end - 1) for header in headers),
        _PERCENT: following.startswith("%")
        or "%%" in literal.text
        or bool(_PERCENT_FIELD.search(_INNER_STRING.sub("", literal.text.strip("\"'")))),
    }
    return frozenset(characters for characters, is_special in holds.items() if is_special)


@lru_cache(maxsize=4)
def _literals(text: str, language: Language) -> list[lexer.Token]:
    code = lexer.layers(text, language).code
    found = lexer.tokens(code, language, 0, len(code))
    return [token for token in found if lexer.is_string(token.text)]
