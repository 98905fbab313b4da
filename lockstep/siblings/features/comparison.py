"""The hunks that one member has and its sibling lacks."""

from collections import Counter
from collections.abc import Iterator

from lockstep.siblings.align.alignment import Alignment, FunctionAlignment
from lockstep.siblings.features import arguments, refusals
from lockstep.siblings.features.exemptions import Exemptions
from lockstep.siblings.features.missing import Kind, MissingHunk, SiblingHunk
from lockstep.siblings.features.symbols import Symbols
from lockstep.siblings.features.usage import SymbolUse, Usage, extent, readers
from lockstep.source import lexer
from lockstep.source.calls import Argument, Call, calls
from lockstep.source.locals import bound_names, local_names
from lockstep.source.model import Function, Statement

_ESTABLISHED_USES = 8
_CONSTANTS = {"None", "True", "False", "true", "false", "nullptr"}


def is_established(theirs: Usage, ours: Usage) -> bool:
    """With this much of a feature, a member more likely does the rest its own way than lacks it."""
    return len(theirs.work) >= max(_ESTABLISHED_USES, len(ours.work) // 2)


class HunkComparison:
    """If the sibling has the feature too, a hunk is owed only amid code that both share."""

    def __init__(self, ours: Usage, theirs: Usage, alignment: Alignment, differs: Symbols) -> None:
        self._ours, self._theirs = ours, theirs
        self._alignment, self._differs = alignment, differs
        self._exemptions = Exemptions(ours, theirs, alignment)
        self._wary = theirs.serves
        self._established = is_established(theirs, ours)

    def gaps(self) -> list[MissingHunk]:
        found = [
            gap
            for function, uses in self._ours.by_function.items()
            if function is None or function in self._alignment.functions
            for gap in self._needed(function, list(self._in_function(function, uses)))
        ]
        return [*found, *self._own_functions(found)]

    def _needed(self, function: Function | None, gaps: list[MissingHunk]) -> list[MissingHunk]:
        """A parameter that a function can do without is owed only with a hunk that reads it.

        A function that has gone its own way can: its member has the feature in another one.
        """
        read = {name for gap in gaps if gap.kind != "parameter" for name in gap.names}
        unread = [gap for gap in gaps if gap.kind == "parameter" and gap.names[0] not in read]
        is_apart = (
            unread
            and self._wary
            and self._exemptions.has_drifted(self._alignment.aligned(function))
        )
        return [gap for gap in gaps if gap not in unread or (gap.sure and not is_apart)]

    def _in_function(
        self, function: Function | None, uses: list[SymbolUse]
    ) -> Iterator[MissingHunk]:
        other = function and self._alignment.functions[function]
        theirs = self._theirs.by_function.get(other, [])
        yield from self._unread(uses, theirs)
        if Counter(u.statement.tokens for u in uses) <= Counter(u.statement.tokens for u in theirs):
            return
        aligned = self._alignment.aligned(function)
        # What the sibling does with the feature elsewhere in the function may be the same, moved.
        spare = [u for u in theirs if aligned.origins.get(u.statement) not in self._ours.uses]
        has_its_own_way = self._established and bool(spare)
        is_begun = any(use.role == "work" for use in theirs)
        is_close = not self._wary or not self._exemptions.has_drifted(aligned)
        for use, gaps in self._differences(uses, aligned):
            if moved := next((u for u in spare if _stands_for(u, use)), None):
                spare.remove(moved)
                continue
            host = self._exemptions.moved_to(use) if self._wary and other else None
            if host and other and any(host.short_name in s.names for s in other.statements):
                continue
            for gap in gaps:
                is_plain = _is_plain_insertion(gap, aligned)
                if host and not gap.call and self._alignment.function_origin(host):
                    yield from () if self._established else [gap._replace(sure=False)]
                elif gap.kind == "parameter" or _feeds_own_function(gap):
                    yield gap
                elif not self._established:
                    yield gap._replace(sure=is_close and (is_plain or not is_begun))
                elif is_plain and not has_its_own_way:
                    yield gap._replace(sure=is_close and not is_begun)

    def _unread(self, uses: list[SymbolUse], theirs: list[SymbolUse]) -> Iterator[MissingHunk]:
        """Both members store the feature in a local, and the sibling never reads its own."""
        idle = {name for use in theirs for name in use.unread}
        for use in uses if idle else ():
            aligned, covered = self._alignment.aligned(use.statement.function), -1
            for name in sorted(idle & bound_names(use.statement)):
                for reader in (s for s in readers(use.statement, name) if _works(s, name, aligned)):
                    partner = _partner(reader, aligned)
                    hunk = SiblingHunk(self._alignment, [reader] if partner else extent(reader))
                    if reader.index > covered and not self._established:
                        kind = "expression" if partner else _kind_of(hunk.statements)
                        yield MissingHunk(kind, (name,), partner or place_of(reader, aligned), hunk)
                    covered = max(covered, hunk.statements[-1].index)

    def _differences(
        self, uses: list[SymbolUse], aligned: FunctionAlignment
    ) -> Iterator[tuple[SymbolUse, list[MissingHunk]]]:
        covered = -1
        for use in uses:
            partner = _partner(use.statement, aligned)
            partner = None if partner in self._theirs.idle else partner
            if use.statement.index <= covered or (partner and use.statement in aligned.equal):
                continue
            statements = [] if partner else extent(use.statement)
            inner = [s for s in statements[1:] if aligned.partners.get(s) in self._theirs.uses]
            if statements and not inner:
                covered = statements[-1].index
            if partner:
                gaps = list(self._changed(use, partner, aligned))
            else:
                is_reworked = not aligned.equal.issuperset(inner)
                gaps = [] if is_reworked else list(self._added(use, statements, aligned))
            if gaps:
                yield use, gaps

    def _changed(
        self, use: SymbolUse, partner: Statement, aligned: FunctionAlignment
    ) -> Iterator[MissingHunk]:
        """The sibling has the statement, but not all of its uses of the feature."""
        ours, present = use.statement, self._theirs.uses.get(partner)
        known = set(present.names if present else ())
        if known - set(use.names) or (
            self._wary and self._exemptions.is_indirect(partner, aligned)
        ):
            return  # It spells the feature in another way.
        known -= present.switched_off - use.switched_off if present else set()
        missing = [s for s in use.symbols if not _is_in(s.text, known, partner, aligned)]
        kind: Kind = "parameter" if use.is_parameter_list else "argument"
        for call, other in reversed(arguments.paired_calls(ours, partner, aligned)):
            matched = arguments.counterparts(call, other, aligned, ours.document.language)
            for position, item in enumerate(call.arguments):
                inside = [symbol for symbol in missing if arguments.holds(item, symbol)]
                always_differs = self._differs.matches(item.keyword or "")
                if not inside or (
                    position in matched and kind == "argument" and not always_differs
                ):
                    continue
                missing = [symbol for symbol in missing if symbol not in inside]
                name = inside[0].text
                if not always_differs and self._owes_item(item, name, partner, other):
                    hunk = SiblingHunk(self._alignment, [ours], call, item)
                    yield MissingHunk(
                        kind, (name,), partner, hunk, other, not self._gets_by(name, partner)
                    )
        if missing and not (self._wary and self._exemptions.is_tangled(ours)):
            names = tuple(dict.fromkeys(symbol.text for symbol in missing))
            yield MissingHunk("expression", names, partner, SiblingHunk(self._alignment, [ours]))

    def _owes_item(self, item: Argument, name: str, place: Statement, theirs: Call) -> bool:
        if not self._wary:
            return True
        language = place.document.language
        if not place.is_signature:
            spreads = any(language.is_spread(argument.words) for argument in theirs.arguments)
            return not spreads and self._exemptions.foreign.isdisjoint(arguments.value_of(item))
        # A function needs no parameter for what it gets from its object or from a constant.
        body = [s for s in place.block if s in self._theirs.uses]
        by_access = any(f".{name}" in s.code or f"->{name}" in s.code for s in body)
        outside = self._theirs.by_function.get(None, [])
        is_bound = name in local_names([*body, *(u.statement for u in outside if u.is_binding)])
        return not (by_access or is_bound)

    def _gets_by(self, name: str, place: Statement) -> bool:
        """Whether a function has the feature through other names than this parameter."""
        body = [s for s in place.block if s in self._theirs.uses] if place.is_signature else []
        return self._wary and bool(body) and all(name not in s.names for s in body)

    def _added(
        self, use: SymbolUse, statements: list[Statement], aligned: FunctionAlignment
    ) -> Iterator[MissingHunk]:
        """The sibling has no such statement."""
        first, exemptions = use.statement, self._exemptions
        if self._wary and (
            exemptions.is_tangled(first)
            or not exemptions.on_shared_ground(first)
            or (first.function and exemptions.is_done_otherwise(first, aligned))
        ):
            return
        hunk = SiblingHunk(self._alignment, statements)
        yield MissingHunk(_kind_of(statements), use.names, place_of(first, aligned), hunk)

    def _translated(self, name: str) -> str:
        return self._alignment.target_names.translate(name)

    def _own_functions(self, gaps: list[MissingHunk]) -> Iterator[MissingHunk]:
        """Functions that the sibling lacks, named for the feature or called by its hunks."""
        alignment, theirs = self._alignment, self._theirs.unit.document
        own = {f.short_name: f for f in alignment.a.functions if f not in alignment.functions}
        own = {name: f for name, f in own.items() if self._translated(name) not in theirs.names}
        wanted = [name for name in own if self._ours.symbols.matches(name) and not self._wary]
        for gap in gaps:
            wanted += _called(gap) if gap.hunk else ()
        seen = set()
        while wanted:
            function = own.get(wanted.pop(0))
            if function and function not in seen:
                seen.add(function)
                statements = function.statements
                wanted += (call.name.text for s in statements for call in calls(s))
                place = _place_of_function(function, alignment)
                hunk = SiblingHunk(alignment, statements)
                yield MissingHunk(
                    "function", (function.short_name,), place, hunk, sure=not self._wary
                )


def _works(reader: Statement, name: str, aligned: FunctionAlignment) -> bool:
    token = next((token for token in reader.spelled if token.text == name), None)
    return reader in aligned.a and token is not None and not refusals.remark(reader, token)


def _kind_of(statements: list[Statement]) -> Kind:
    return "statement" if len(statements) == 1 else "guard"


def place_of(statement: Statement, aligned: FunctionAlignment) -> Statement | None:
    """The sibling's statement that this one would follow."""
    for earlier in reversed(aligned.a[: aligned.a.index(statement)]):
        if partner := aligned.partners.get(earlier):
            return partner
    return None


def _partner(statement: Statement, aligned: FunctionAlignment) -> Statement | None:
    """Two guards that merely look alike decide on different things."""
    partner = aligned.partners.get(statement)
    if not partner or statement.kind != "header" or statement.is_signature:
        return partner
    inside = (aligned.partners.get(s) for s in statement.block if s.kind != "close")
    shares = any(s and partner.index < s.index <= partner.last for s in inside)
    return partner if shares or partner.names >= statement.names else None


def _is_plain_insertion(gap: MissingHunk, aligned: FunctionAlignment) -> bool:
    """Whether the sibling has nothing of its own where the hunk would go."""
    assert gap.hunk
    ours = gap.hunk.statements
    if gap.kind not in ("statement", "guard") and gap.place:
        theirs = filter(str.isidentifier, aligned.neutral(gap.place.tokens))
        return set(theirs) - _CONSTANTS <= set(aligned.renamed(ours[0].tokens))
    following = aligned.b[aligned.b.index(gap.place) + 1 :] if gap.place else aligned.b
    return not following or following[0] in aligned.origins


def _feeds_own_function(gap: MissingHunk) -> bool:
    """An argument for a parameter that the sibling's own function already has."""
    callees = (
        gap.place.document.functions_named(gap.call.name.text) if gap.call and gap.place else []
    )
    return any(gap.names[0] in callee.header.names for callee in callees)


def _is_in(symbol: str, known: set[str], partner: Statement, aligned: FunctionAlignment) -> bool:
    translated = aligned.translate(symbol)
    return symbol in known or (translated != symbol and translated in partner.names)


def _stands_for(theirs: SymbolUse, ours: SymbolUse) -> bool:
    return theirs.role == ours.role and theirs[0].is_signature == ours[0].is_signature


def _called(gap: MissingHunk) -> list[str]:
    assert gap.hunk
    if gap.hunk.argument:
        return lexer.names_in(" ".join(gap.hunk.argument.words))
    return [call.name.text for statement in gap.hunk.statements for call in calls(statement)]


def _place_of_function(function: Function, alignment: Alignment) -> Statement | None:
    later = (f for f in alignment.a.functions if f.first > function.first)
    following = next((alignment.functions[f] for f in later if f in alignment.functions), None)
    return following.header if following else None
