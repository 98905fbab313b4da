"""Whether a sibling guards against the same fault in a way of its own."""

import re
from collections import Counter
from collections.abc import Sequence

from lockstep.siblings.align.alignment import FunctionAlignment
from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Edit
from lockstep.siblings.changes.risk import BARRIER, WIDE, ordering_of, risk_of
from lockstep.siblings.changes.spelling import meaning
from lockstep.siblings.changes.vocabulary import words_in
from lockstep.source.calls import calls
from lockstep.source.locals import bound_names
from lockstep.source.model import Function, Statement

# The product has overflowed by the time that it is cast.
_LATE_CAST = re.compile(
    r"(?:64|_t|long)(?: [)>])? \( [^()]* \* "
    r"|(?<!\w )\( [^()]* \* [^()]*\) (?:\. to \( [\w .]*|as [iu])64"
)
_REACH = 2
_MIN_TOKENS = 4


def has_equivalent_fix(edit: Edit, comparison: Comparison) -> bool:
    if not edit.new or not edit.new.function:
        return False
    fixes = _does_the_like_there, _declares_it_there, _is_wide_already
    return any(has_fix(edit, comparison) for has_fix in fixes)


def is_there_already(edit: Edit, comparison: Comparison) -> bool:
    """Whether the sibling says the same in other words, or elsewhere in its function."""
    match = comparison.matches[edit]
    place = match.counterpart or match.after or match.before
    if not (edit.new and place) or edit in comparison.source.moves:
        return False
    aligned = comparison.aligned(edit)
    wanted = aligned.renamed(edit.new.tokens)
    if edit.old and match.counterpart:
        theirs = aligned.neutral(match.counterpart.tokens)
        if meaning(theirs) == meaning(wanted) != meaning(aligned.renamed(edit.old.tokens)):
            return True
        return bool(edit.token_edits) and _has_the_items(edit, Counter(theirs), aligned)
    if edit.new.kind != "simple" or risk_of(edit) is BARRIER or len(wanted) < _MIN_TOKENS:
        return False
    ours = comparison.source.function_before(edit)
    if not (ours and place.function) or ours is place.function:
        return False
    # A second of the same statement is new, if the source had as many as the sibling.
    words = [aligned.translate(word) for word in edit.new.tokens]
    return _times(words, place.function) > _times(edit.new.tokens, ours)


def _has_the_items(edit: Edit, theirs: Counter[str], aligned: FunctionAlignment) -> bool:
    """The edit only adds names to a list, and the sibling's statement has each as often."""
    names = [word for word in edit.gained if word != ","]
    if edit.lost or not names or not all(map(str.isidentifier, names)):
        return False
    ours = Counter(aligned.renamed(edit.new_words))
    return all(theirs[name] >= ours[name] for name in aligned.renamed(names))


def _times(tokens: Sequence[str], function: Function) -> int:
    wanted, telling = meaning(tokens), max(filter(str.isidentifier, tokens), key=len, default="")
    return sum(meaning(s.tokens) == wanted for s in function.statements if telling in s.code)


def casts_too_late(edit: Edit, theirs: Statement) -> bool:
    """Whether the source widens a factor, and the sibling only the product."""
    if not (edit.old and _widens(edit)):
        return False
    return _is_late(theirs) and not _is_late(edit.old)


def _does_the_like_there(edit: Edit, comparison: Comparison) -> bool:
    """A barrier of the same reach, or a new call that is named much like the source's."""
    ours, match = edit.statement, comparison.matches[edit]
    if edit.old or ours.kind != "simple" or not (match.after and match.before):
        return False
    kind, words = ordering_of(ours), _words_called(ours)
    for theirs in match.between:
        is_beside = theirs.parent is match.before.parent and theirs.branch is match.before.branch
        if not (is_beside and ordering_of(theirs) == kind and _is_its_own(theirs, comparison)):
            continue
        others = _words_called(theirs)
        is_alike = words != others and 2 * len(words & others) >= len(words | others)
        if kind or (is_alike and not comparison.sibling.then(theirs)):
            return True
    return False


def _declares_it_there(edit: Edit, comparison: Comparison) -> bool:
    """In C, a second declaration of the variable would not even compile."""
    ours, match = edit.statement, comparison.matches[edit]
    if edit.old or ours.kind != "simple" or ours.document.language.binds_by != "type":
        return False
    if not (names := bound_names(ours)) or edit in comparison.source.moves:
        return False
    return any(
        bound_names(theirs) == names and not comparison.sibling.then(theirs)
        for theirs in (match.after, *match.between, match.before)
        if theirs and theirs.kind == "simple"
    )


def _words_called(statement: Statement) -> set[str]:
    return {word for call in calls(statement) for word in words_in(call.name.text)}


def _is_wide_already(edit: Edit, comparison: Comparison) -> bool:
    """One member casts an index where it is made, and the other where it is used."""
    assert edit.new
    if not (_widens(edit) and _only_widens(edit)):
        return False
    match, aligned = comparison.matches[edit], comparison.aligned(edit)
    place = match.counterpart or match.after or match.before
    if not (place and place.function):
        return False
    if match.counterpart and _width(place) >= _width(edit.new):
        return True
    operands = {
        aligned.translate(word)
        for token_edit in edit.token_edits
        for word in edit.new_words[
            max(token_edit.new.start - _REACH, 0) : token_edit.new.stop + _REACH
        ]
    }
    made = {aligned.translate(name) for name in bound_names(edit.new)}
    statements = place.function.statements
    for theirs in statements:
        names = bound_names(theirs) & (made | operands if len(edit.token_edits) <= 2 else made)
        if names and theirs.kind == "simple" and _width(theirs) and _is_its_own(theirs, comparison):
            return True
    products = [s for s in statements if any(_multiplies(s, name) for name in made)]
    return bool(products) and all(_width(s) and _is_its_own(s, comparison) for s in products)


def _widens(edit: Edit) -> bool:
    return any(map(WIDE.search, edit.gained)) and _width(edit.new) > _width(edit.old)


def _only_widens(edit: Edit) -> bool:
    known = {*edit.old_words, *bound_names(edit.statement), "to", "cast", "static_cast", "as"}
    words = edit.new_words
    return all(
        words[at] in known
        or WIDE.search(words[at])
        or words[at] in "()<>.,="
        or words[at + 1 : at + 2] == ["."]
        for token_edit in edit.token_edits
        for at in token_edit.new
    )


def _width(statement: Statement | None) -> int:
    if statement is None or _is_late(statement):
        return 0
    return sum(bool(WIDE.search(token)) for token in statement.tokens)


def _is_late(statement: Statement) -> bool:
    return bool(_LATE_CAST.search(" ".join(statement.tokens)))


def _multiplies(statement: Statement, name: str) -> bool:
    return name in statement.names and "*" in statement.tokens


def _is_its_own(theirs: Statement, comparison: Comparison) -> bool:
    ours = comparison.now.origin(theirs)
    return not (ours and comparison.now.is_shared(ours))
