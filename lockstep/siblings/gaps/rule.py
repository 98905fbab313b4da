"""The `[feature.*]` table that would enforce a gap."""

from collections import Counter
from collections.abc import Container, Iterator
from typing import NamedTuple

from lockstep.core.config.features import Calls, Feature
from lockstep.core.facts import Facts
from lockstep.siblings.align.alignment import Alignment
from lockstep.siblings.features import arguments
from lockstep.siblings.features.required import Requirement
from lockstep.siblings.features.symbols import symbols_of
from lockstep.siblings.features.usage import Usage
from lockstep.siblings.gaps.model import Gap
from lockstep.source.calls import Call
from lockstep.source.families.units import Unit, read_unit

_MOST_PAIRS = 4
_MOST_CALLEES = 6


class _ShortCall(NamedTuple):
    """A call of a helper in another file, which only one sibling hands the gap's symbol."""

    ours: Call
    theirs: Call
    passed: tuple[str, ...]
    """The plain names that only ours passes."""
    known: Container[str]
    """The names in the other's file."""


def feature_for(facts: Facts, gap: Gap, families: tuple[str, ...]) -> Feature:
    pairs = [
        (read_unit(facts, source.member), read_unit(facts, side.member))
        for side in gap.lacks[:_MOST_PAIRS]
        for source in [s for s in gap.has if s.group == side.group][:1]
    ]
    return Feature(symbols=gap.symbols, calls=_calls(gap.symbols, pairs), families=families)


def _calls(symbols: tuple[str, ...], pairs: list[tuple[Unit, Unit]]) -> Calls | None:
    """Only a rule that each sibling with the feature meets: any other would blame the wrong one."""
    short = [call for pair in pairs for call in _short_calls(symbols, *pair)]
    for leader in symbols:
        passing = [call for call in short if leader in call.passed]
        together = Counter(name for call in passing for name in call.passed)
        always = (name for name, number in together.items() if number == len(passing))
        passes = tuple(name for name in always if name in symbols or _goes_along(name, passing))
        callees = {call.name.text for one in passing for call in (one.ours, one.theirs)}
        sound = [name for name in sorted(callees) if _is_met(Calls(name, passes), pairs)]
        lacking = {call.theirs.name.text for call in passing}
        if lacking.intersection(sound) and len(sound) <= _MOST_CALLEES:
            return Calls(tuple(sound), passes)
    return None


def _goes_along(name: str, calls: list[_ShortCall]) -> bool:
    """One call can pass anything else too, and a name that the sibling lacks is another gap."""
    return len(calls) > 1 and all(name in call.known for call in calls)


def _is_met(rule: Calls, pairs: list[tuple[Unit, Unit]]) -> bool:
    return not any(Requirement(source, rule).missing for source, _ in pairs)


def _short_calls(symbols: tuple[str, ...], source: Unit, unit: Unit) -> Iterator[_ShortCall]:
    alignment = Alignment(source, unit)
    for use in Usage(source, symbols_of(symbols), symbols_of(())).work:
        if not (partner := alignment.partner(use.statement)):
            continue
        aligned = alignment.aligned(use.statement.function)
        for ours, theirs in arguments.paired_calls(use.statement, partner, aligned):
            matched = arguments.counterparts(ours, theirs, aligned, source.document.language)
            extra = (a for position, a in enumerate(ours.arguments) if position not in matched)
            values = (arguments.value_of(argument) for argument in extra)
            passed = tuple(
                value[0] for value in values if len(value) == 1 and value[0].isidentifier()
            )
            sides = (source.document, ours), (unit.document, theirs)
            if passed and not any(file.functions_named(call.name.text) for file, call in sides):
                yield _ShortCall(ours, theirs, passed, unit.document.names)
