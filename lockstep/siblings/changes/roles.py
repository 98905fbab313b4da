"""What each edit says about whether a change is meant for the sibling too."""

from collections import Counter
from typing import Literal

from lockstep.siblings.changes.comparison import Comparison, EditMatch
from lockstep.siblings.changes.edits import Edit
from lockstep.siblings.changes.equivalent_fixes import casts_too_late, has_equivalent_fix
from lockstep.siblings.changes.ownership import Exempt, Ownership
from lockstep.siblings.changes.tidying import is_tidying
from lockstep.siblings.changes.vocabulary import tests_platform
from lockstep.source.locals import bound_names
from lockstep.source.model import Statement

Role = Literal["portable", "doubtful", "target_specific", "supporting", "resolved"]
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
            if roles[edit] == "target_specific" and not edit.old and edit.statement.is_guard:
                self._own_headers.add(edit.statement)
        return roles

    def _of(self, edit: Edit) -> Role:
        match = self._comparison.matches[edit]
        if match.counterpart and casts_too_late(edit, match.counterpart):
            return "doubtful"
        if (
            match.state == "ported"
            or self.ownership.always_differs(edit)
            or self.ownership.refuses(edit)
            or has_equivalent_fix(edit, self._comparison)
        ):
            return "resolved"
        if match.state == "adapted":
            return "doubtful" if self._contradicts(edit, match) else "resolved"
        if is_tidying(edit):
            return "supporting"
        if self._only_makes_room(edit):
            return (
                "supporting" if match.likeness != "target_specific" or not edit.old else "resolved"
            )
        if not self._own_headers.isdisjoint(edit.statement.ancestors()):
            return "target_specific"
        if self.ownership.is_for_another_target(edit) or _adds_platform_test(edit):
            return "target_specific"
        if not _only_imports(edit) and self.ownership.own_names(edit):
            return "target_specific"
        if self._comparison.source.is_of_whole_function(edit):
            return "supporting"
        if match.likeness == "target_specific":
            return (
                "resolved" if edit.old and edit.new and not edit.token_edits else "target_specific"
            )
        if _only_imports(edit) or only_declares(edit):
            return "target_specific" if self.ownership.own_names(edit) else "supporting"
        return self._on_shared_code(edit, match)

    def _only_makes_room(self, edit: Edit) -> bool:
        """Old code that goes under a new header, or the `else` that keeps it as it was."""
        source = self._comparison.source
        if edit.old and edit.new and not edit.token_edits:
            return any(not source.then(header) for header in edit.new.ancestors())
        is_else = edit.statement.tokens in (("else", ":"), ("else", "{"), ("else",))
        return is_else and not edit.old and any(map(source.then, edit.statement.block))

    def _on_shared_code(self, edit: Edit, match: EditMatch) -> Role:
        if edit.old and match.likeness == "shared":
            return "portable"
        guards = self.ownership.guards(edit)
        if edit.new and not all(map(self._comparison.in_sibling, guards)):
            return "target_specific"
        if edit.old and edit.new:
            return self._on_similar_statement(edit, match)
        if match.likeness == "similar" or self._sibling_added_there(match):
            return "doubtful"
        return "portable"

    def _on_similar_statement(self, edit: Edit, match: EditMatch) -> Role:
        assert match.counterpart
        theirs = match.counterpart
        numbers = _numbers(edit.old_words) != _numbers([t.text for t in theirs.spelled])
        if edit.statement.kind in ("directive", "import") or (numbers and _retunes(edit)):
            return "target_specific"
        projection = self._comparison.projection(edit, theirs)
        landed = all(
            edit.lands(token_edit, theirs, projection)
            and (
                token_edit.old
                or projection.is_certain(token_edit.old)
                or edit.is_keyword(token_edit)
            )
            for token_edit in edit.token_edits
        )
        return "portable" if landed else "doubtful"

    def _sibling_added_there(self, match: EditMatch) -> bool:
        """Its own way of doing the same, perhaps."""
        return any(not self._comparison.sibling.then(statement) for statement in match.between)

    def _contradicts(self, edit: Edit, match: EditMatch) -> bool:
        """Whether both wrote this statement anew, and no name of their own explains the rest."""
        theirs, comparison = match.counterpart, self._comparison
        if not (edit.new and theirs) or match.likeness != "shared" or edit.new.kind == "import":
            return False
        was = comparison.sibling.then(theirs)
        if (was and was.tokens == theirs.tokens) or comparison.source.is_of_whole_function(edit):
            return False
        aligned = comparison.now.aligned(edit.new.function)
        ours, others = (
            Counter(aligned.renamed(edit.new.tokens)),
            Counter(aligned.neutral(theirs.tokens)),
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
    is_c = edit.statement.document.language.has_preprocessor
    return edit.statement.kind == "import" and (edit.is_whole or not is_c)


def only_declares(edit: Edit) -> bool:
    """A prototype or a field that comes or goes."""
    statement: Statement = edit.statement
    if not edit.is_whole or statement.kind != "simple" or statement.function:
        return False
    is_c = statement.document.language.binds_by == "type"
    return is_c and "=" not in statement.tokens and bool(bound_names(statement))
