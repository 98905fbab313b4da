"""A sibling with a port in it, and the checks that every port has to pass, whatever its source."""

import re
from collections.abc import Container, Iterator, Sequence

from lockstep.siblings.port import scopes
from lockstep.siblings.port.guards import Guard, guards, is_annotation, is_braceless, links
from lockstep.siblings.port.plan import PortBlockedError, Replacement
from lockstep.siblings.port.reread import Reread
from lockstep.source.families.units import Unit
from lockstep.source.lexer import names_in
from lockstep.source.model import Function, Statement

_BLOCK_TAG = re.compile(r"\{%[-+]?\s*(end)?(?:for|macro|block|call|filter|with)\b")


class Result:
    """Raises unless it parses, and has every statement that the port was to leave alone."""

    def __init__(
        self,
        unit: Unit,
        replacements: Sequence[Replacement],
        removed: Container[Statement],
        changed: Container[Statement],
        at_risk: set[str],
    ) -> None:
        """`at_risk` are the names outside functions whose declarations the port may affect."""

        old = unit.document

        def needs(function: Function) -> bool:
            span = slice(function.header.end, function.header.block_end.end)
            return bool(at_risk) and not at_risk.isdisjoint(names_in(old.masked_text[span]))

        self.reread = Reread(unit, replacements, needs)
        self.now: dict[Statement, Statement] = {}
        """Each old statement that stays, as it is in the result."""
        for statement in self.reread.statements:
            if statement in removed:
                continue
            found = self.reread.found(statement)
            if not found or not (statement in changed or _is_same(statement, found)):
                raise PortBlockedError(f"it would damage line {statement.line}")
            self.now[statement] = found
        self.then = {new: old for old, new in self.now.items()}
        for new in filter(_lacks_a_body, self.reread.new.statements):
            if new not in self.then or not _lacks_a_body(self.then[new]):
                raise PortBlockedError(f"it would leave `{new.tokens[0]}` without a body")
        for new in self.reread.new.statements:
            if new not in self.then and (name := scopes.constant_assigned(new)):
                raise PortBlockedError(f"it would assign to {name}, which is constant there")
        if sum(_opened(text) - _opened(old.text[at:end]) for at, end, text, _ in replacements):
            raise PortBlockedError("it would leave a block of the template open, or close one")

    def reguarded(self) -> Iterator[Statement]:
        """The old statements whose guards changed, and not merely along with a guard's own."""
        for old in self.now:
            if is_annotation(old):
                # It is one of the next statement's guards, and is checked there.
                following = old.neighbour(1)
                if following and following not in self.now and self._is_orphan(old):
                    raise PortBlockedError(f"it would part line {old.line} from its statement")
                continue
            if not self._is_relinked(old):
                continue
            change = self.change_of_guards(old)
            outer = (
                link for link in links(old) if link and link in self.now and not is_annotation(link)
            )
            inherited = map(self.change_of_guards, outer)
            if any(change) and change not in inherited:
                yield old

    def change_of_guards(self, old: Statement) -> tuple[set[Guard], set[Guard]]:
        """Those that it gains, and those that it loses."""
        before = {(self.now.get(guard, guard), holds) for guard, holds in guards(old)}
        after = set(guards(self.now[old]))
        return after - before, before - after

    def weakened(self) -> Iterator[tuple[Statement, str]]:
        """The old statements that use a name which is now declared on fewer branches."""
        moved: set[Statement | None] = set()
        suspects: set[str] = set()
        for old in self.reread.statements:
            new = self.now.get(old)
            if not new or self._is_relinked(old) or not moved.isdisjoint(links(old)):
                moved.add(old)
            if not new or old in moved or old.code != new.code:
                suspects |= scopes.declares(old)
        for old, new in self.now.items():
            names = old.names if old in moved else suspects and old.names & suspects
            for name in sorted(names and names & scopes.variables(old) & scopes.variables(new)):
                if scopes.how_declared(name, new) < scopes.how_declared(name, old):
                    yield old, name

    def _is_orphan(self, annotation: Statement) -> bool:
        """Whether no new statement takes the place of the one that it applied to."""
        following = self.now[annotation].neighbour(1)
        return not following or following.kind != "header" or following in self.then

    def _is_relinked(self, old: Statement) -> bool:
        return tuple(link and self.now.get(link, link) for link in links(old)) != links(
            self.now[old]
        )


def words(statement: Statement) -> list[str]:
    """Its tokens in source order. A body may have braces or not."""
    found = [token.text for token in statement.spelled]
    return found[:-1] if statement.kind == "header" and found[-1] == "{" else found


def _opened(text: str) -> int:
    """How many more blocks of a template it opens than it closes."""
    return sum(-1 if end else 1 for end in _BLOCK_TAG.findall(text))


def _lacks_a_body(header: Statement) -> bool:
    if not is_braceless(header) or any(outer.code[0] == "#" for outer in header.ancestors()):
        return False  # What ends a macro, as `while (0)` does, is completed where it is used.
    return all(inner.kind == "directive" for inner in header.block)


def _is_same(old: Statement, new: Statement) -> bool:
    return old.kind == new.kind and (old.code == new.code or words(old) == words(new))
