"""Every name in a ported hunk has to mean something in the sibling."""

import re
from collections.abc import Iterable, Iterator

from lockstep.siblings.align.alignment import Alignment
from lockstep.siblings.features.comparison import place_of
from lockstep.siblings.features.missing import Kind, MissingHunk, SiblingHunk
from lockstep.siblings.features.required import binders
from lockstep.siblings.features.symbols import symbols_of
from lockstep.siblings.features.usage import extent
from lockstep.siblings.port.feature_expressions import rewritten_tokens
from lockstep.siblings.port.feature_statements import carried
from lockstep.siblings.port.feature_writer import hunk_of, place_in_source, writer
from lockstep.siblings.port.plan import PortBlockedError, Replacement
from lockstep.siblings.port.transplant import comments_start, line_end
from lockstep.source.families.units import Unit
from lockstep.source.languages import PYTHON
from lockstep.source.locals import local_names
from lockstep.source.model import Function, Statement

_MAX_GAPS = 2_000
_IMPORTED = re.compile(r"\b(\w+)(?:\s+as\s+(\w+))?")


class Needs:
    """The gaps, with the helpers, locals and imports that exist for their sake alone."""

    def __init__(self, unit: Unit, gaps: list[MissingHunk]) -> None:
        self.gaps = list(gaps)
        self._unit = unit
        self._imports: dict[tuple[Statement, str], Alignment] = {}
        self._ported = {statement for gap in gaps for statement in carried(gap)}
        self._brought = {statement for gap in gaps if not gap.call for statement in carried(gap)}
        for gap in self.gaps:  # The list grows as it is read.
            if len(self.gaps) > _MAX_GAPS:
                raise PortBlockedError("it draws in too much other code")
            for statement, name in names_written(gap):
                self._resolve(name, statement, gap)
            if gap.kind in ("statement", "guard"):
                self._follow(gap)

    def imports(self) -> Iterator[Replacement]:
        document = self._unit.document
        existing = [s for s in document.statements if s.kind == "import" and not s.parent]
        lines = dict.fromkeys(_import_line(*key, by) for key, by in self._imports.items())
        if lines and existing:
            last = ([s for s in existing if not s.branch] or existing)[-1]
            at = line_end(document.text, last.end)
            yield Replacement(at, at, "".join(lines))
        elif lines:
            first = next(s for s in document.statements if s.tokens[:2] != ("#", "pragma"))
            at = comments_start(first)
            yield Replacement(at, at, "".join(lines) + "\n" * (1 + document.language.is_indented))

    def _resolve(self, name: str, user: Statement, gap: MissingHunk) -> None:
        alignment = hunk_of(gap).alignment
        theirs = alignment.aligned(user.function).translate(name)
        function = gap.place.function if gap.place and gap.kind != "function" else None
        if any(_is_ready(s, gap) for s in binders(theirs, function, self._unit.document)):
            return
        sources = binders(name, user.function, user.document)
        if self._is_new_parameter(name, function) or self._brought.intersection(sources[:1]):
            return
        if not sources:
            self._include_for(name, user, alignment)  # It is built in, or from a header.
        elif sources[0].kind == "import":
            self._imports[sources[0], name] = alignment
        elif self._serves_only_hunks(name, sources, alignment):
            for source in sources:
                self._add(source, name, alignment)
        else:
            where, target = place_in_source(alignment, user), self._unit.member.target
            why = f"{where} uses {name}, which {target} does not define there"
            if theirs not in self._unit.document.names:
                why += "; if it is part of the feature, add it to `symbols`"
            raise PortBlockedError(why)

    def _is_new_parameter(self, name: str, function: Function | None) -> bool:
        scopes = [function.header, *function.header.ancestors()] if function else []
        added = (gap for gap in self.gaps if gap.kind == "parameter")
        items = (hunk_of(gap).argument for gap in added if not function or gap.place in scopes)
        return any(item and name in item.words for item in items)

    def _serves_only_hunks(self, name: str, sources: list[Statement], by: Alignment) -> bool:
        if any(by.partner(source) or not by.a.holds(source) for source in sources):
            return False
        users = _users(name, sources[0])
        return all(user in self._ported or user in sources for user in users)

    def _follow(self, gap: MissingHunk) -> None:
        """A local that a hunk makes is no use without the statements that read it."""
        alignment, statements = hunk_of(gap).alignment, carried(gap)
        function = statements[0].function and alignment.functions.get(statements[0].function)
        translate = alignment.aligned(statements[0].function).translate
        for name in sorted(local_names(statements)):
            sources = binders(name, statements[0].function, statements[0].document)
            is_new = self._brought.intersection(sources[:1])
            if is_new and not binders(translate(name), function, self._unit.document):
                for user in _users(name, statements[0]):
                    is_paired = not user.function or user.function in alignment.functions
                    if is_paired and user not in self._ported:
                        self._add(user, name, alignment)

    def _add(self, statement: Statement, name: str, alignment: Alignment) -> None:
        function, partner = statement.function, alignment.partner(statement)
        kind: Kind = "guard" if statement.kind == "header" else "statement"
        statements = extent(statement)
        if partner:
            kind, statements = "expression", [statement]
        elif function and function.header is statement:
            kind, statements = "function", function.statements
        place = partner or place_of(statement, alignment.aligned(function))
        gap = MissingHunk(kind, (name,), place, SiblingHunk(alignment, statements))
        self.gaps.append(gap)
        self._ported.update(carried(gap))
        self._brought.update(carried(gap))

    def _include_for(self, name: str, user: Statement, alignment: Alignment) -> None:
        """A header that only the source includes, and that is named like the name."""
        if not user.document.language.has_preprocessor or name in self._unit.document.names:
            return
        theirs = {s.code for s in self._unit.document.statements if s.kind == "import"}
        for statement in user.document.statements:
            stem = re.search(r"(\w{4,})(?:\.\w+)?[\">]", statement.code)
            is_own = statement.kind == "import" and statement.code not in theirs
            if (
                is_own
                and stem
                and stem[1].lower().replace("_", "") in name.lower().replace("_", "")
            ):
                self._imports[statement, ""] = alignment


def _is_ready(binder: Statement, gap: MissingHunk) -> bool:
    """A local that is only set further down is of no use."""
    place = gap.place
    is_local = place and binder.function and binder.function is place.function
    return not (place and is_local) or binder.index <= place.index


def names_written(gap: MissingHunk) -> Iterator[tuple[Statement, str]]:
    """Leaves out fields, argument keywords, and names already in the sibling's statement."""
    hunk = hunk_of(gap)
    known = gap.place.names if gap.kind == "expression" and gap.place else frozenset()
    for statement in carried(gap):
        words = hunk.argument.words if hunk.argument else statement.tokens
        written: Iterable[int] = range(len(words))
        if gap.kind == "expression":
            words = tuple(token.text for token in statement.spelled)
            written = (at for in_a, _ in rewritten_tokens(gap) for at in in_a)
        padded = ("(", *words, "")
        for before, word, after in (padded[at : at + 3] for at in written):
            is_keyword = after == "=" and before in ("(", ",")
            is_field = before in (".", "->", "::") and words[0] != "def"
            if word.isidentifier() and not (is_keyword or is_field or word in known):
                yield statement, word


def _users(name: str, binder: Statement) -> list[Statement]:
    """The statements that name something, in the scope where `binder` binds it."""
    document, function = binder.document, binder.function
    is_local = function and not (function.header is binder and function.short_name == name)
    span = (function.header.start, function.header.block_end.end) if function and is_local else ()
    return symbols_of((name,)).holders(document, *span)


def _import_line(statement: Statement, name: str, alignment: Alignment) -> str:
    """An import of one name, out of a statement that may import several."""
    words = " ".join(statement.code.replace("\\", " ").split())
    if statement.document.language.has_preprocessor:
        line = writer(alignment, statement, "", "").text(statement.start, statement.end)
        return f"{line.strip()}\n"
    opener = " import " if statement.document.language is PYTHON else "{"
    head, found, listed = words.partition(opener)
    item = next((m[0] for m in _IMPORTED.finditer(listed) if (m[2] or m[1]) == name), None)
    if found and item and "{" not in listed and "::" not in listed:
        words = f"{head}{item};" if opener == "{" else f"{head} import {item}"
    translate = alignment.target_names.translate
    return re.sub(r"\w+", lambda word: translate(word[0]), words) + "\n"
