"""The hunks that one member has and its sibling lacks."""

from collections import Counter
from collections.abc import Iterable, Iterator

from lockstep.align.alignment import Alignment, Stretch
from lockstep.features import arguments, refusals
from lockstep.features.gap import Gap, Hunk, Kind
from lockstep.features.leeway import Leeway
from lockstep.features.symbols import Symbols
from lockstep.features.usage import Usage, Use, extent, readers
from lockstep.syntax import lexer
from lockstep.syntax.calls import Argument, Call, calls
from lockstep.syntax.locals import bound_names, local_names
from lockstep.syntax.model import Function, Statement

_ESTABLISHED_USES = 8
_CONSTANTS = {"None", "True", "False", "true", "false", "nullptr"}


def is_established(theirs: Usage, ours: Usage) -> bool:
    """With this much of a feature, a member more likely does the rest its own way than lacks it."""
    return len(theirs.work) >= max(_ESTABLISHED_USES, len(ours.work) // 2)


class Comparison:
    """Where the sibling has the feature too, a hunk is owed only if it stands on shared ground."""

    def __init__(self, ours: Usage, theirs: Usage, alignment: Alignment, differs: Symbols) -> None:
        self._ours, self._theirs = ours, theirs
        self._alignment, self._differs = alignment, differs
        self._leeway = Leeway(ours, theirs, alignment)
        self._wary = theirs.serves
        self._established = is_established(theirs, ours)

    def gaps(self) -> list[Gap]:
        found = [
            gap
            for function, uses in self._ours.by_function.items()
            if function is None or function in self._alignment.functions
            for gap in _needed(self._in_function(function, uses))
        ]
        return [*found, *self._own_functions(found)]

    def _in_function(self, function: Function | None, uses: list[Use]) -> Iterator[Gap]:
        other = function and self._alignment.functions[function]
        theirs = self._theirs.by_function.get(other, [])
        yield from self._unread(uses, theirs)
        if Counter(u.statement.tokens for u in uses) <= Counter(u.statement.tokens for u in theirs):
            return
        stretch = self._alignment.stretch(function)
        # What the sibling does with the feature elsewhere in the function may be the same, moved.
        spare = [u for u in theirs if stretch.origins.get(u.statement) not in self._ours.uses]
        has_its_own_way = self._established and bool(spare)
        is_begun = any(use.role == "work" for use in theirs)
        is_close = not self._wary or not self._leeway.has_drifted(stretch)
        for use, gaps in self._differences(uses, stretch):
            if moved := next((u for u in spare if _stands_for(u, use)), None):
                spare.remove(moved)
                continue
            host = self._leeway.moved_to(use) if self._wary and other else None
            if host and other and any(host.short_name in s.names for s in other.statements):
                continue
            for gap in gaps:
                is_plain = _is_plain_insertion(gap, stretch)
                if host and not gap.call and self._alignment.function_origin(host):
                    yield from () if self._established else [gap._replace(sure=False)]
                elif gap.kind == "parameter" or _feeds_own_function(gap):
                    yield gap
                elif not self._established:
                    yield gap._replace(sure=is_close and (is_plain or not is_begun))
                elif is_plain and not has_its_own_way:
                    yield gap._replace(sure=is_close and not is_begun)

    def _unread(self, uses: list[Use], theirs: list[Use]) -> Iterator[Gap]:
        """Both make a local of the feature, and only we go on to read it."""
        idle = {name for use in theirs for name in use.unread}
        for use in uses if idle else ():
            stretch, covered = self._alignment.stretch(use.statement.function), -1
            for name in sorted(idle & bound_names(use.statement)):
                for reader in (s for s in readers(use.statement, name) if _works(s, name, stretch)):
                    partner = _partner(reader, stretch)
                    hunk = Hunk(self._alignment, [reader] if partner else extent(reader))
                    if reader.index > covered and not self._established:
                        kind = "expression" if partner else _kind_of(hunk.statements)
                        yield Gap(kind, (name,), partner or place_of(reader, stretch), hunk)
                    covered = max(covered, hunk.statements[-1].index)

    def _differences(self, uses: list[Use], stretch: Stretch) -> Iterator[tuple[Use, list[Gap]]]:
        covered = -1
        for use in uses:
            partner = _partner(use.statement, stretch)
            partner = None if partner in self._theirs.idle else partner
            if use.statement.index <= covered or (partner and use.statement in stretch.equal):
                continue
            statements = [] if partner else extent(use.statement)
            inner = [s for s in statements[1:] if stretch.partners.get(s) in self._theirs.uses]
            if statements and not inner:
                covered = statements[-1].index
            if partner:
                gaps = list(self._changed(use, partner, stretch))
            else:
                is_reworked = not stretch.equal.issuperset(inner)
                gaps = [] if is_reworked else list(self._added(use, statements, stretch))
            if gaps:
                yield use, gaps

    def _changed(self, use: Use, partner: Statement, stretch: Stretch) -> Iterator[Gap]:
        """The sibling has the statement, but not all of its uses of the feature."""
        ours, present = use.statement, self._theirs.uses.get(partner)
        known = set(present.names if present else ())
        if known - set(use.names) or (self._wary and self._leeway.is_indirect(partner, stretch)):
            return  # It spells the feature in another way.
        known -= present.switched_off - use.switched_off if present else set()
        missing = [s for s in use.symbols if not _is_in(s.text, known, partner, stretch)]
        kind: Kind = "parameter" if use.is_parameter_list else "argument"
        for call, other in reversed(arguments.paired_calls(ours, partner, stretch)):
            matched = arguments.counterparts(call, other, stretch, ours.document.language)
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
                    hunk = Hunk(self._alignment, [ours], call, item)
                    yield Gap(kind, (name,), partner, hunk, other, not self._gets_by(name, partner))
        if missing and not (self._wary and self._leeway.is_tangled(ours)):
            names = tuple(dict.fromkeys(symbol.text for symbol in missing))
            yield Gap("expression", names, partner, Hunk(self._alignment, [ours]))

    def _owes_item(self, item: Argument, name: str, place: Statement, theirs: Call) -> bool:
        if not self._wary:
            return True
        language = place.document.language
        if not place.is_signature:
            spreads = any(arguments.is_spread(argument, language) for argument in theirs.arguments)
            return not spreads and self._leeway.foreign.isdisjoint(arguments.value_of(item))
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

    def _added(self, use: Use, statements: list[Statement], stretch: Stretch) -> Iterator[Gap]:
        """The sibling has no such statement."""
        first, leeway = use.statement, self._leeway
        if self._wary and (
            leeway.is_tangled(first)
            or not leeway.on_shared_ground(first)
            or (first.function and leeway.is_done_otherwise(first, stretch))
        ):
            return
        hunk = Hunk(self._alignment, statements)
        yield Gap(_kind_of(statements), use.names, place_of(first, stretch), hunk)

    def _translated(self, name: str) -> str:
        return self._alignment.dialect.translate(name)

    def _own_functions(self, gaps: list[Gap]) -> Iterator[Gap]:
        """Those that only we have, and that are named for the feature or called by its hunks."""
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
                hunk = Hunk(alignment, statements)
                yield Gap("function", (function.short_name,), place, hunk, sure=not self._wary)


def _works(reader: Statement, name: str, stretch: Stretch) -> bool:
    token = next((token for token in reader.spelled if token.text == name), None)
    return reader in stretch.a and token is not None and not refusals.remark(reader, token)


def _needed(gaps: Iterable[Gap]) -> list[Gap]:
    """A parameter that a function can do without is owed only with a hunk that reads it."""
    found = list(gaps)
    read = {name for gap in found if gap.kind != "parameter" for name in gap.names}
    return [gap for gap in found if gap.kind != "parameter" or gap.sure or gap.names[0] in read]


def _kind_of(statements: list[Statement]) -> Kind:
    return "statement" if len(statements) == 1 else "guard"


def place_of(statement: Statement, stretch: Stretch) -> Statement | None:
    """The sibling's statement that this one would follow."""
    for earlier in reversed(stretch.a[: stretch.a.index(statement)]):
        if partner := stretch.partners.get(earlier):
            return partner
    return None


def _partner(statement: Statement, stretch: Stretch) -> Statement | None:
    """Two guards that merely look alike decide on different things."""
    partner = stretch.partners.get(statement)
    if not partner or statement.kind != "header" or statement.is_signature:
        return partner
    inside = (stretch.partners.get(s) for s in statement.block if s.kind != "close")
    shares = any(s and partner.index < s.index <= partner.last for s in inside)
    return partner if shares or partner.names >= statement.names else None


def _is_plain_insertion(gap: Gap, stretch: Stretch) -> bool:
    """Whether the sibling has nothing of its own where the hunk would go."""
    assert gap.hunk
    ours = gap.hunk.statements
    if gap.kind not in ("statement", "guard") and gap.place:
        theirs = filter(str.isidentifier, stretch.neutral(gap.place.tokens))
        return set(theirs) - _CONSTANTS <= set(stretch.renamed(ours[0].tokens))
    following = stretch.b[stretch.b.index(gap.place) + 1 :] if gap.place else stretch.b
    return not following or following[0] in stretch.origins


def _feeds_own_function(gap: Gap) -> bool:
    """An argument for a parameter that the sibling's own function already has."""
    callees = (
        gap.place.document.functions_named(gap.call.name.text) if gap.call and gap.place else []
    )
    return any(gap.names[0] in callee.header.names for callee in callees)


def _is_in(symbol: str, known: set[str], partner: Statement, stretch: Stretch) -> bool:
    translated = stretch.translate(symbol)
    return symbol in known or (translated != symbol and translated in partner.names)


def _stands_for(theirs: Use, ours: Use) -> bool:
    return theirs.role == ours.role and theirs[0].is_signature == ours[0].is_signature


def _called(gap: Gap) -> list[str]:
    assert gap.hunk
    if gap.hunk.argument:
        return lexer.names_in(" ".join(gap.hunk.argument.words))
    return [call.name.text for statement in gap.hunk.statements for call in calls(statement)]


def _place_of_function(function: Function, alignment: Alignment) -> Statement | None:
    later = (f for f in alignment.a.functions if f.first > function.first)
    following = next((alignment.functions[f] for f in later if f in alignment.functions), None)
    return following.header if following else None
