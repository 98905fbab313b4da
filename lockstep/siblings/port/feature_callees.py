"""A call that a port gives more arguments must still fit the function that it calls."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.siblings.features import sites
from lockstep.siblings.features.arguments import parameter_name
from lockstep.siblings.features.missing import MissingHunk
from lockstep.siblings.port.feature_writer import hunk_of
from lockstep.siblings.port.plan import PortBlockedError
from lockstep.siblings.port.verify_names import arity
from lockstep.source.calls import Argument, parameters
from lockstep.source.families.units import Unit
from lockstep.source.languages import is_source, language_of
from lockstep.source.model import Function
from lockstep.source.reader import read_document


def require_callees_ready(facts: Facts, unit: Unit, gaps: list[MissingHunk]) -> None:
    """Callees are found by name, so only one that fits the call as it was is taken to be meant."""
    known: dict[str, list[tuple[str, Function]]] = {}
    for group in sites.grouped([gap for gap in gaps if gap.kind == "argument"]):
        call = group[0].call
        assert call
        name = call.name.text
        if name not in known:
            known[name] = list(_definitions(facts, unit, name))
        meant = [(path, f) for path, f in known[name] if fits(call.arguments, f)]
        given = [*call.arguments, *_items(group)]
        if meant and not any(fits(given, f, _new_parameters(f, gaps)) for _, f in meant):
            path, function = meant[0]
            raise PortBlockedError(
                f"{name} in {path}:{function.header.line} does not take {group[0].names[0]};"
                " give it the feature first"
            )


def _definitions(facts: Facts, unit: Unit, name: str) -> Iterator[tuple[str, Function]]:
    """In the member's file, or else anywhere in its language."""
    language = unit.document.language
    if own := unit.document.functions_named(name):
        yield from ((unit.member.path, function) for function in own)
        return
    mark = f"def {name}" if language.is_indented else name
    for path in facts.glob("**/*"):
        with suppress(UnreadableError):
            if is_source(path) and language_of(path) == language and mark in facts.text(path):
                yield from ((path, f) for f in read_document(facts, path).functions_named(name))


def fits(given: list[Argument], function: Function, added: Sequence[Argument] = ()) -> bool:
    """`added` are parameters that the function is about to get."""
    language, taken = function.header.document.language, [*parameters(function), *added]
    if any(language.is_spread(item.words) for item in (*given, *taken)):
        return True
    names = {None, *(parameter_name(item, language) for item in taken)}
    counts = arity(function)
    return counts.start <= len(given) < counts.stop + len(added) and all(
        item.keyword in names for item in given if language.has_keyword_arguments
    )


def _new_parameters(function: Function, gaps: list[MissingHunk]) -> list[Argument]:
    return _items([g for g in gaps if g.kind == "parameter" and g.place is function.header])


def _items(gaps: list[MissingHunk]) -> list[Argument]:
    return [item for gap in gaps if (item := hunk_of(gap).argument)]
