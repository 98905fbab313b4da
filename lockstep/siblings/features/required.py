"""A feature's `calls`: the arguments that are missing, and what it takes to get them there."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from lockstep.core.config.features import Calls
from lockstep.core.config.section import as_tuple
from lockstep.siblings.align.alignment import Alignment
from lockstep.siblings.align.sequences import similarity
from lockstep.siblings.features import arguments
from lockstep.siblings.features.conditions import OFF
from lockstep.siblings.features.missing import MissingHunk, SiblingHunk
from lockstep.siblings.features.symbols import Symbols, is_literal, symbols_of
from lockstep.source.calls import Argument, Call, calls, parameters
from lockstep.source.families.units import Unit
from lockstep.source.locals import bound_names
from lockstep.source.model import Document, Function, Statement

_MIN_LIKENESS = 0.6
_NOTHING = (("None",), ("nullptr",), ("NULL",))
_BEFORE_A_CALL = frozenset({"return", "else", "await", "yield", "do", "co_return"})


class RequiredCall(NamedTuple):
    statement: Statement
    call: Call


class Requirement:
    """The matching calls of one member."""

    def __init__(self, unit: Unit, rule: Calls) -> None:
        self.unit = unit
        self.wanted = [symbols_of(as_tuple(alternatives)) for alternatives in rule.passes]
        self._callees = symbols_of(as_tuple(rule.to))
        self.sites = calls_to(unit, self._callees)
        answers = [(s, w, passes(s, w)) for s in self.sites for w in self.wanted]
        self.missing = [(site, wanted) for site, wanted, passed in answers if passed is False]
        self.unclear = [site for site, _, passed in answers if passed is None]

    @property
    def is_met(self) -> bool:
        return bool(self.sites) and not self.missing and not self.unclear

    @property
    def is_begun(self) -> bool:
        return len(self.missing) + len(self.unclear) < len(self.sites) * len(self.wanted)

    def gaps(self, siblings: list[Alignment]) -> list[MissingHunk]:
        """`siblings` align each of the other members with this one."""
        found: list[MissingHunk] = []
        needs: list[tuple[Function | None, str]] = []
        for site, wanted in self.missing:
            hunk = _sibling_argument(site, wanted, siblings)
            if hunk and _is_renamed(hunk, site):
                continue
            hunk = hunk or _like_argument(site, wanted, self._callees, siblings)
            name = _name_in(hunk, wanted)
            found.append(MissingHunk("argument", (name,), site.statement, hunk, site.call))
            needs.append((site.statement.function, name))
        for site in self.sites:
            found += filter(None, (_switched_off(site, w, siblings) for w in self.wanted))
            given = (argument for w in self.wanted if (argument := argument_for(site, w)))
            needs += ((site.statement.function, "".join(arguments.value_of(a))) for a in given)
        return [*found, *_NameTrail(self.unit, siblings).gaps(needs)]


@lru_cache(maxsize=16)
def calls_to(unit: Unit, callees: Symbols) -> list[RequiredCall]:
    return [
        RequiredCall(statement, call)
        for statement in callees.holders(unit.document)
        if unit.holds(statement) and statement.kind != "import"
        for call in calls(statement)
        if (callees.matches(call.name.text) or callees.matches(call.callee))
        and not _is_declared(statement, call)
    ]


def argument_for(site: RequiredCall, wanted: Symbols) -> Argument | None:
    masked_text, given = site.statement.document.masked_text, site.call.arguments
    named = (
        wanted.find(masked_text, site.call.opener.end, given[-1].tokens[-1].end) if given else []
    )
    holders = (item for symbol in named for item in given if arguments.holds(item, symbol))
    return next((item for item in holders if arguments.value_of(item) not in _NOTHING), None)


def passes(site: RequiredCall, wanted: Symbols) -> bool | None:
    """None if the call spreads arguments that cannot be seen."""
    if argument_for(site, wanted):
        return True
    document, given = site.statement.document, site.call.arguments
    if any(document.language.is_spread(argument.words) for argument in given):
        return None
    if _by_position(site, wanted):
        return True
    plain = {value[0] for value in map(arguments.value_of, given) if len(value) == 1}
    return not plain.isdisjoint(_aliases(site.statement.function, wanted))


def _by_position(site: RequiredCall, wanted: Symbols) -> Argument | None:
    """The argument that fills the parameter of that name, in a function of the same file."""
    positional = [argument for argument in site.call.arguments if not argument.keyword]
    for callee in site.statement.document.functions_named(site.call.name.text):
        for name, argument in zip(_parameter_names(callee), positional, strict=False):
            if wanted.matches(name) and argument.words not in _NOTHING:
                return argument
    return None


def _switched_off(
    site: RequiredCall, wanted: Symbols, siblings: list[Alignment]
) -> MissingHunk | None:
    """A zero or a false, where the sibling's call passes a value."""
    given = argument_for(site, wanted) or _by_position(site, wanted)
    hunk = _sibling_argument(site, wanted, siblings) if given and _is_off(given) else None
    if not (hunk and hunk.argument) or _is_off(hunk.argument):
        return None
    whole = SiblingHunk(hunk.alignment, hunk.statements)
    return MissingHunk("expression", (_name_in(hunk, wanted),), site.statement, whole)


def _is_off(argument: Argument) -> bool:
    return "".join(arguments.value_of(argument)) in OFF


def binders(name: str, function: Function | None, document: Document) -> list[Statement]:
    """The statements that bind a name in a function, around it, or outside every function."""
    scopes = {None, function}
    scopes |= {header.function for header in function.header.ancestors()} if function else set()
    return [
        statement
        for statement in symbols_of((name,)).holders(document)
        if _defines(statement, name) or (statement.function in scopes and _binds(statement, name))
    ]


def _defines(statement: Statement, name: str) -> bool:
    if statement.function and statement.is_signature:
        return statement.function.short_name == name
    return statement.tokens[:2] in (("class", name), ("struct", name), ("enum", name))


def _binds(statement: Statement, name: str) -> bool:
    """In Python, a class's field is not in scope in its methods."""
    parent = statement.parent
    is_field = (
        parent
        and parent.tokens[0] == "class"
        and statement.document.language.binds_by == "assignment"
    )
    return not is_field and name in bound_names(statement)


class _NameTrail:
    """Follows a name from the call that needs it, up through parameters, to where it is known."""

    def __init__(self, unit: Unit, siblings: list[Alignment]) -> None:
        self._unit, self._siblings = unit, siblings
        self._language = unit.document.language

    def gaps(self, needs: list[tuple[Function | None, str]]) -> Iterator[MissingHunk]:
        seen = set()
        while needs:
            function, name = need = needs.pop(0)
            if not function or need in seen or not name.isidentifier():
                continue
            seen.add(need)
            takes = name in _parameter_names(function)
            if not takes:
                known = binders(name, function, self._unit.document)
                if known or not (hunk := self._sibling_parameter(function, name)):
                    continue
                header = function.header
                yield MissingHunk("parameter", (name,), header, hunk, arguments.signature(header))
            wanted, callees = symbols_of((name,)), symbols_of((function.short_name,))
            for site in calls_to(self._unit, callees):
                if passes(site, wanted) is False:
                    hunk = _sibling_argument(site, wanted, self._siblings)
                    if takes and not hunk:
                        continue
                    hunk = hunk or _like_argument(site, wanted, callees, self._siblings)
                    yield MissingHunk("argument", (name,), site.statement, hunk, site.call)
                elif not argument_for(site, wanted):
                    continue
                needs.append((site.statement.function, name))

    def _sibling_parameter(self, function: Function, name: str) -> SiblingHunk | None:
        for alignment in self._siblings:
            source = alignment.function_origin(function)
            call = arguments.signature(source.header) if source else None
            for parameter in call.arguments if call else ():
                if source and arguments.parameter_name(parameter, self._language) == name:
                    return SiblingHunk(alignment, [source.header], call, parameter)
        return None


def _sibling_argument(
    site: RequiredCall, wanted: Symbols, siblings: list[Alignment]
) -> SiblingHunk | None:
    """The argument of the call at the same place in a sibling."""
    for alignment in siblings:
        if origin := alignment.origin(site.statement):
            aligned = alignment.aligned(origin.function)
            for ours, theirs in arguments.paired_calls(origin, site.statement, aligned):
                argument = theirs == site.call and argument_for(RequiredCall(origin, ours), wanted)
                if argument:
                    return SiblingHunk(alignment, [origin], ours, argument)
    return None


def _like_argument(
    site: RequiredCall, wanted: Symbols, callees: Symbols, siblings: list[Alignment]
) -> SiblingHunk | None:
    """The argument of the sibling's call that is most like this one, wherever it is."""
    own = arguments.words_of(site.call)
    best: tuple[float, SiblingHunk | None] = (_MIN_LIKENESS, None)
    for alignment in siblings:
        for other in calls_to(alignment.a, callees):
            likeness = similarity(own, arguments.words_of(other.call))
            likeness += 0.5 * (other.call.name.text == site.call.name.text)
            likeness += 0.1 * (other.statement.symbol == site.statement.symbol)
            if likeness > best[0] and (argument := argument_for(other, wanted)):
                best = likeness, SiblingHunk(alignment, [other.statement], other.call, argument)
    return best[1]


def _is_renamed(hunk: SiblingHunk, site: RequiredCall) -> bool:
    assert hunk.argument
    aligned = hunk.alignment.aligned(hunk.statements[0].function)
    value = tuple(map(aligned.translate, arguments.value_of(hunk.argument)))
    renamed = value != arguments.value_of(hunk.argument)
    return renamed and value in map(arguments.value_of, site.call.arguments)


def _name_in(hunk: SiblingHunk | None, wanted: Symbols) -> str:
    if hunk and hunk.argument:
        tokens = hunk.argument.tokens
        masked_text = hunk.statements[0].document.masked_text
        return wanted.find(masked_text, tokens[0].start, tokens[-1].end)[0].text
    return next(filter(is_literal, wanted.patterns), wanted.patterns[0])


@lru_cache(maxsize=64)
def _parameter_names(function: Function) -> list[str]:
    language = function.header.document.language
    names = (arguments.parameter_name(parameter, language) for parameter in parameters(function))
    return [name for name in names if name not in ("self", "cls")]


def _aliases(function: Function | None, wanted: Symbols) -> set[str]:
    """The locals that are just another name for the argument."""
    found = set()
    for statement in function.statements if function else ():
        if wanted.may_occur(statement.code):
            target, _, value = statement.code.rstrip(";").partition("=")
            if wanted.matches(value.strip()):
                found |= bound_names(statement) & set(target.replace(":", " ").split())
    return found


def _is_declared(statement: Statement, call: Call) -> bool:
    """A definition or a prototype looks like a call."""
    if statement.is_signature and statement.function:
        return statement.function.short_name == call.name.text
    start = call.name.end - len(call.callee)
    before = [token.text for token in statement.spelled if token.end <= start]
    if statement.document.language.binds_by != "type":
        return before[-1:] in (["fn"], ["class"])
    if not before or "=" in before or "(" in before:
        return False
    last = before[-1]
    return (last.isidentifier() and last not in _BEFORE_A_CALL) or not statement.function
