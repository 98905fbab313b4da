"""From the edits that a sibling lacks to the text that supplies them."""

from collections import Counter
from collections.abc import Container, Iterator
from functools import cached_property
from itertools import groupby, takewhile
from typing import NamedTuple

from lockstep.siblings.changes.comparison import Comparison, EditMatch
from lockstep.siblings.changes.edits import Edit
from lockstep.siblings.port import lines
from lockstep.siblings.port.anchoring import goes_after
from lockstep.siblings.port.braces import braces
from lockstep.siblings.port.guards import is_braceless, links
from lockstep.siblings.port.plan import PortBlockedError, Replacement
from lockstep.siblings.port.result import words
from lockstep.siblings.port.rewording import carry_comments, reword
from lockstep.siblings.port.transplant import (
    Translate,
    Transplanter,
    ends_line,
    margin_of,
    starts_line,
)
from lockstep.source.model import Statement


class Draft(NamedTuple):
    """A port that has yet to be verified."""

    replacements: list[Replacement]
    insertions: dict[Replacement, list[Statement]]
    """Those of the replacements that add statements, each with the source's."""


class Porter:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._source, self._matches = comparison.source, comparison.matches
        self._target = comparison.sibling.after.member.target

    def draft(self, edits: list[Edit]) -> Draft:
        if any(self._matches[edit].state == "adapted" for edit in edits):
            raise PortBlockedError(f"{self._target} changed the same place in another way")
        found, insertions = list[Replacement](), dict[Replacement, list[Statement]]()
        for run in self._runs([edit for edit in edits if not self._is_moot(edit)]):
            match = self._matches[run[0]]
            if not run[0].old:
                found.append(self._add(run, match)._replace(order=run[0].statement.index))
                insertions[found[-1]] = [edit.statement for edit in run]
            elif match.counterpart and match.likeness != "target_specific":
                found += self._edit(run[0], match.counterpart, match)
            elif not (run[0].only_renames and run[0].new):
                raise PortBlockedError(f"{self._target} has no place for part of it")
        return Draft([*found, *self._reindent(edits)], insertions)

    def braces(
        self, edits: list[Edit], insertions: dict[Replacement, list[Statement]]
    ) -> list[Replacement]:
        """For each body that the edits add to, take from or follow with an `else`."""
        found: list[Replacement] = []
        parents = (edit.statement.parent for edit in edits if edit.is_whole)
        continued = (links(edit.new).continued for edit in edits if edit.new and not edit.old)
        hosts = {self._source_now(header) for header in (*parents, *continued) if header}
        for host in sorted(filter(None, hosts), key=lambda host: host.index):
            theirs, old = self._comparison.in_sibling(host), self._source.then(host)
            gets_them = any(edit.new is host and "{" in edit.gained for edit in edits)
            if theirs and old and is_braceless(theirs) and not gets_them:
                runs = insertions.items()
                inside = [each for each, run in runs if host.index < run[0].index <= host.last]
                found += braces(theirs, inside, host.last + 1 / (host.depth + 2))
        return found

    def _source_now(self, header: Statement) -> Statement | None:
        if header.document is self._source.after.document:
            return header if self._source.after.holds(header) else None
        return self._source.now(header) if self._source.before.holds(header) else None

    def _is_moot(self, edit: Edit) -> bool:
        """A brace goes along with its header, and the sibling's header has none."""
        opener = edit.old.opener if edit.old and edit.old.kind == "close" else None
        if not opener or edit.new or not self._source.before.holds(opener):
            return False
        theirs = self._comparison.counterpart(opener)
        return theirs is not None and is_braceless(theirs)

    def _runs(self, edits: list[Edit]) -> Iterator[list[Edit]]:
        def run_of(numbered: tuple[int, Edit]) -> object:
            position, edit = numbered
            return edit if edit.old else (edit.statement.index - position, self._matches[edit])

        return ([edit for _, edit in run] for _, run in groupby(enumerate(edits), run_of))

    def _edit(self, edit: Edit, theirs: Statement, match: EditMatch) -> Iterator[Replacement]:
        assert edit.old
        if not edit.new:
            if match.likeness != "shared" and not (
                theirs.is_closer or self._is_alike(edit, theirs)
            ):
                raise PortBlockedError(
                    f"it removes a statement that {self._target} writes otherwise"
                )
            drops_blank = self._drops_blank(edit.old)
            yield lines.removal(theirs, self._removed, self._lost_comments, drops_blank=drops_blank)
            closer = theirs.block_end
            if is_braceless(edit.old) and closer.opener is theirs:
                yield lines.removal(closer, self._removed, set(), drops_blank=False)
            return
        projection = self._comparison.projection(edit, theirs)
        is_untouched = self._comparison.then.partner(edit.old) is theirs
        if is_untouched and not all(edit.lands(s, theirs, projection) for s in edit.token_edits):
            raise PortBlockedError(f"part of it changes text that {self._target} writes otherwise")
        had = Counter(theirs.tokens) - Counter(edit.old.tokens)
        crowded = (
            s for s in match.token_edits if not (is_untouched or projection.is_certain(s.old))
        )
        if any(
            had[word := edit.new_words[at]] and word[0].isalnum() for s in crowded for at in s.new
        ):
            raise PortBlockedError(f"{self._target} has part of it already")
        spelled = {edit.old_words[i]: theirs.spelled[j].text for i, j in projection.pairs.items()}
        translate = self.translator(edit)
        writer = self._writer(edit.new, lambda name: spelled.get(name) or translate(name))
        if match.token_edits:
            yield from reword(edit, match.token_edits, theirs, projection, writer)
            yield from carry_comments(edit, theirs, writer)

    def _add(self, run: list[Edit], match: EditMatch) -> Replacement:
        statements = [edit.statement for edit in run]
        after = goes_after(run, self._comparison, self._removed, self.translator(run[0]))
        if after and match.after and match.before and match.after.index + 1 == match.before.index:
            # A new guard that shares a line with its body does so in the sibling too.
            after = ends_line(statements[-1]) or not starts_line(statements[0])
            after = after or statements[-1].kind != "header" or not starts_line(match.before)
        anchor = match.after if after else match.before
        if anchor is None:
            raise PortBlockedError(f"{self._target} has no place for part of it")
        writer = self._writer(statements[0], self.translator(run[0]))
        return lines.insertion(
            statements, anchor, writer, self._old_trivia(statements), after=after
        )

    def _reindent(self, edits: list[Edit]) -> Iterator[Replacement]:
        """Statements that stay as they are, but in another block."""
        edited = {edit.statement for edit in edits}
        headers = {edit.statement for edit in edits if edit.is_whole}
        shifted: dict[Statement, Statement] = {}
        for old, new in self._renested:
            if new in edited or not headers.isdisjoint((*old.ancestors(), *new.ancestors())):
                theirs = self._comparison.counterpart(old)
                if theirs and starts_line(theirs) and starts_line(new):
                    shifted[theirs] = new
        for theirs, new in shifted.items():
            margin = self._writer(new, str).margin(margin_of(new))
            yield from lines.reindentation(theirs, self._last_along(theirs, shifted), margin)

    def _last_along(self, theirs: Statement, shifted: Container[Statement]) -> Statement:
        """The sibling's own statements move along if they are in its block, or amid what moves."""
        later = theirs.document.statements[theirs.index + 1 :]
        own = list(takewhile(self._is_siblings_own, later))
        if theirs.neighbour(len(own) + 1) not in shifted:
            own = list(takewhile(lambda statement: statement.index <= theirs.last, own))
        return own[-1] if own else theirs

    def _is_alike(self, edit: Edit, theirs: Statement) -> bool:
        """Whether the two differ in nothing but a brace."""
        aligned = self._comparison.aligned(edit)
        return aligned.renamed(words(edit.statement)) == aligned.neutral(words(theirs))

    def _is_siblings_own(self, theirs: Statement) -> bool:
        return theirs not in self._counterparts

    def _writer(self, new: Statement, translate: Translate) -> Transplanter:
        documents = new.document, self._comparison.sibling.after.document
        return Transplanter(*documents, translate, *self._margins(new))

    def _margins(self, new: Statement) -> tuple[str, str]:
        """Those of the nearest statement that both have, and that the change left at its depth."""
        statements = new.document.statements
        near = [new, *statements[max(new.index - 1, 0) : new.index + 2]]
        for ours in (*(s for s in near if s.parent is new.parent), *new.ancestors()):
            old, theirs = self._source.then(ours), self._comparison.in_sibling(ours)
            if not theirs or (old and old.depth != ours.depth):
                continue
            if starts_line(ours) and starts_line(theirs) and ours.code[0] != "#":
                return margin_of(ours), margin_of(theirs)
        return "", ""

    def translator(self, edit: Edit) -> Translate:
        before = self._comparison.aligned(edit)
        renames: dict[str, str] = {}
        if edit.new and self._comparison.sibling.edits:
            renames |= self._comparison.now.aligned(edit.new.function).renames
        elif edit.new:
            # The source may have renamed a local in this very change.
            now = self._comparison.now.aligned(edit.new.function).renames
            renames |= {ours: now[ours] for ours in now.keys() & self._renamed}
        return lambda name: renames.get(name) or before.translate(name)

    def _old_trivia(self, run: list[Statement]) -> tuple[list[str], list[str]]:
        previous, following = run[0].neighbour(-1), run[-1].neighbour(1)
        above, below = (side and self._source.then(side) for side in (previous, following))
        lead = lines.trivia(above, above=False) if above else []
        trail = lines.trivia(below, above=True) if below else []
        if not run[0].index or (above and below and above.index + 1 == below.index):
            return trail, trail
        return (lead, lead) if not following else (lead, trail)

    def _drops_blank(self, old: Statement) -> bool:
        """Whether it is the last of a paragraph that went as a whole."""
        statements, first = old.document.statements, old
        if lines.trivia(old, above=False)[:1] != [""]:
            return False
        while "" not in lines.trivia(first, above=True):
            if not first.index or self._source.now(first := statements[first.index - 1]):
                return False
        return True

    @cached_property
    def _renamed(self) -> set[str]:
        return {word for edit in self._source.edits if edit.only_renames for word in edit.gained}

    @cached_property
    def _renested(self) -> list[tuple[Statement, Statement]]:
        pairs = ((self._source.then(new), new) for new in self._source.after.statements)
        return [
            (old, new)
            for old, new in pairs
            if old and old.depth != new.depth and margin_of(old) != margin_of(new)
        ]

    @cached_property
    def _counterparts(self) -> set[Statement | None]:
        edited = {self._source.function_of(edit) for edit in self._source.edits}
        unit, comparison = self._source.before, self._comparison
        functions = (
            f for f in unit.by_function if (f and (self._source.function_now(f) or f)) in edited
        )
        return {comparison.counterpart(old) for f in functions for old in unit.by_function[f]}

    @cached_property
    def _removed(self) -> set[Statement]:
        gone = (match for edit, match in self._matches.items() if not edit.new)
        return {match.counterpart for match in gone if match.counterpart}

    @cached_property
    def _lost_comments(self) -> set[str]:
        before, after = (
            {line.strip() for line in unit.document.text.split("\n")}
            for unit in (self._source.before, self._source.after)
        )
        return before - after | {"/*", "*/", "*", "//", "#", ""}
