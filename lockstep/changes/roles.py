"""What each edit says about whether a change is meant for the sibling too."""

from collections import Counter
from typing import Literal

from lockstep.changes.edits import Edit
from lockstep.changes.footing import Comparison, Footing
from lockstep.changes.ownership import Exempt, Ownership
from lockstep.changes.remedies import casts_too_late, has_own_remedy
from lockstep.changes.tidying import is_cosmetic
from lockstep.changes.vocabulary import tests_platform
from lockstep.syntax.locals import bound_names
from lockstep.syntax.model import Statement

Role = Literal["portable", "doubtful", "own", "supporting", "settled"]
"""A supporting edit, such as a new helper or an include, proves nothing but is ported along."""


class Roles:
    def __init__(self, comparison: Comparison, exempt: Exempt) -> None:
        self._comparison = comparison
        self.ownership = Ownership(comparison, exempt)
        self._own_headers: set[Statement] = set()

    def of_all(self) -> dict[Edit, Role]:
        roles: dict[Edit, Role] = {}
        for edit in self._comparison.source.edits:
            roles[edit] = self._of(edit)
            if roles[edit] == "own" and not edit.old and edit.statement.is_guard:
                self._own_headers.add(edit.statement)
        return roles

    def _of(self, edit: Edit) -> Role:
        footing = self._comparison.footings[edit]
        if footing.counterpart and casts_too_late(edit, footing.counterpart):
            return "doubtful"
        if (
            footing.state == "ported"
            or self.ownership.always_differs(edit)
            or self.ownership.refuses(edit)
            or has_own_remedy(edit, self._comparison)
        ):
            return "settled"
        if footing.state == "adapted":
            return "doubtful" if self._contradicts(edit, footing) else "settled"
        if edit.statement.is_closer or edit.only_renames or is_cosmetic(edit):
            return "supporting"
        if self._only_makes_room(edit):
            return "supporting" if footing.ground != "own" or not edit.old else "settled"
        if not self._own_headers.isdisjoint(edit.statement.ancestors()):
            return "own"
        if self.ownership.is_for_another_target(edit) or _adds_platform_test(edit):
            return "own"
        if not _only_imports(edit) and self.ownership.own_names(edit):
            return "own"
        if self._comparison.source.is_of_whole_function(edit):
            return "supporting"
        if footing.ground == "own":
            return "settled" if edit.old and edit.new and not edit.splices else "own"
        if _only_imports(edit) or only_declares(edit):
            return "own" if self.ownership.own_names(edit) else "supporting"
        return self._on_common_ground(edit, footing)

    def _only_makes_room(self, edit: Edit) -> bool:
        """Old code that goes under a new header, or the `else` that keeps it as it was."""
        source = self._comparison.source
        if edit.old and edit.new and not edit.splices:
            return any(not source.then(header) for header in edit.new.ancestors())
        is_else = edit.statement.tokens in (("else", ":"), ("else", "{"), ("else",))
        return is_else and not edit.old and any(map(source.then, edit.statement.block))

    def _on_common_ground(self, edit: Edit, footing: Footing) -> Role:
        if edit.old and footing.ground == "shared":
            return "portable"
        guards = self.ownership.guards(edit)
        if edit.new and not all(map(self._comparison.in_sibling, guards)):
            return "own"
        if edit.old and edit.new:
            return self._on_similar_statement(edit, footing)
        if footing.ground == "similar" or self._sibling_added_there(footing):
            return "doubtful"
        return "portable"

    def _on_similar_statement(self, edit: Edit, footing: Footing) -> Role:
        assert footing.counterpart
        theirs = footing.counterpart
        numbers = _numbers(edit.old_words) != _numbers([t.text for t in theirs.spelled])
        if edit.statement.kind in ("directive", "import") or (numbers and _retunes(edit)):
            return "own"
        projection = self._comparison.projection(edit, theirs)
        landed = all(
            edit.lands(splice, theirs, projection)
            and (splice.old or projection.is_certain(splice.old) or edit.is_keyword(splice))
            for splice in edit.splices
        )
        return "portable" if landed else "doubtful"

    def _sibling_added_there(self, footing: Footing) -> bool:
        """Its own way of doing the same, perhaps."""
        return any(not self._comparison.sibling.then(statement) for statement in footing.between)

    def _contradicts(self, edit: Edit, footing: Footing) -> bool:
        """Whether both wrote this statement anew, and no name of their own explains the rest."""
        theirs, comparison = footing.counterpart, self._comparison
        if not (edit.new and theirs) or footing.ground != "shared" or edit.new.kind == "import":
            return False
        was = comparison.sibling.then(theirs)
        if (was and was.tokens == theirs.tokens) or comparison.source.is_of_whole_function(edit):
            return False
        stretch = comparison.now.stretch(edit.new.function)
        ours, others = (
            Counter(stretch.renamed(edit.new.tokens)),
            Counter(stretch.neutral(theirs.tokens)),
        )
        differing = (ours - others) + (others - ours)
        return bool(differing) and not any(_is_word(token) for token in differing)


def _is_word(token: str) -> bool:
    return token[0].isalpha() or token[0] in "_\"'@"


def _numbers(words: list[str] | tuple[str, ...]) -> list[str]:
    return [word for word in words if word[0].isdigit()]


def _retunes(edit: Edit) -> bool:
    """It changes numbers, or adds or drops one more row of the same settings."""
    if edit.lost and len(_numbers(edit.lost)) == len(edit.lost):
        return True
    changed, kept = (edit.gained, edit.old_words) if edit.gained else (edit.lost, edit.new_words)
    numbers = _numbers(changed)
    return len(numbers) > 1 and {*numbers, *kept}.issuperset(changed)


def _adds_platform_test(edit: Edit) -> bool:
    is_test = edit.statement.is_guard or edit.statement.tokens[:2] in (("#", "if"), ("#", "elif"))
    return not edit.old and is_test and tests_platform(edit.statement)


def _only_imports(edit: Edit) -> bool:
    """Including another file in place of one changes what is built; adding one does not."""
    is_c = edit.statement.document.language == "c"
    return edit.statement.kind == "import" and (edit.is_whole or not is_c)


def only_declares(edit: Edit) -> bool:
    """A prototype or a field that comes or goes."""
    statement: Statement = edit.statement
    if not edit.is_whole or statement.kind != "simple" or statement.function:
        return False
    is_c = statement.document.language == "c"
    return is_c and "=" not in statement.tokens and bool(bound_names(statement))
