"""A signature that a port changes must leave no caller behind."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.findings import first_of
from lockstep.siblings.features.missing import MissingHunk
from lockstep.siblings.features.required import RequiredCall, calls_to, passes
from lockstep.siblings.features.symbols import symbols_of
from lockstep.siblings.port.feature_items import may_be_left_out
from lockstep.siblings.port.feature_writer import hunk_of
from lockstep.siblings.port.plan import PortBlockedError
from lockstep.source.calls import Call
from lockstep.source.families.sets import Member
from lockstep.source.families.units import Unit, read_unit
from lockstep.source.languages import is_source, language_of
from lockstep.source.locals import bound_names
from lockstep.source.model import Statement

_MOST_LISTED = 8
_PACKAGES = ("__init__", "mod")
_IS_GIVEN = re.compile(r"\s*(?:=[^=]|:|\.\w+\s*=[^=])")


def require_callers_served(unit: Unit, gaps: list[MissingHunk]) -> None:
    """In the member's own file, be it a whole file or one function of it."""
    file = Unit(Member(unit.member.path, unit.member.target), unit.document)
    for gap, name in _changed_signatures(gaps):
        names = [name]
        for statement in _mentions(file, name):
            if not _is_harmless(statement, gap, gaps):
                raise PortBlockedError(
                    f"line {statement.line} names {name} without calling it, and may need"
                    f" {gap.names[0]} too"
                )
            names += sorted(bound_names(statement)) if "=" in statement.tokens else ()
        for site in calls_to(file, symbols_of(tuple(names))):
            if not _is_served(site, gap, gaps):
                raise PortBlockedError(
                    f"the call of {site.call.callee} on line {site.statement.line} would need"
                    f" {gap.names[0]} too, and the sibling does not show what to pass"
                )


def left_elsewhere(facts: Facts, unit: Unit, gaps: list[MissingHunk]) -> Iterator[str]:
    """What other files have to change, as a port writes to members only."""
    changed = list(_changed_signatures(gaps))
    places: dict[str, dict[str, None]] = {}
    for other in _files_naming(facts, unit, {name for _, name in changed}):
        for gap, name in changed:
            for statement in _behind(other, name, gap, gaps):
                places.setdefault(name, {})[f"{other.member.path}:{statement.line}"] = None
    for name, found in places.items():
        yield f"{name} now takes more parameters, so update {first_of(list(found), _MOST_LISTED)}"


def _behind(file: Unit, name: str, gap: MissingHunk, gaps: list[MissingHunk]) -> list[Statement]:
    """The calls, prototypes and wrappers of another file that the new parameter breaks."""
    if file.document.functions_named(name):
        return []  # It has a function of that name itself.
    calls = calls_to(file, symbols_of((name,)))
    found = [site.statement for site in calls if not _is_served(site, gap, gaps)]
    if not _is_optional(gap, gaps, None):
        found += (s for s in _mentions(file, name) if gap.names[0] not in s.names)
    source, target = hunk_of(gap).alignment.a.member.target, hunk_of(gap).alignment.b.member.target
    return [s for s in found if source not in s.code or target in s.code]


def _changed_signatures(gaps: list[MissingHunk]) -> Iterator[tuple[MissingHunk, str]]:
    """Each new parameter, of a template too, with the name by which its function is called."""
    for gap in gaps:
        place = gap.place
        if gap.kind == "parameter" and gap.call and place:
            name, owner = gap.call.name.text, place.parent
            is_constructor = name == "__init__" and owner and owner.tokens[0] == "class"
            yield gap, owner.tokens[1] if owner and is_constructor else name
        elif gap.kind == "expression" and place and place.function and place.is_signature:
            has_default = re.search(
                rf"\b{re.escape(gap.names[0])}\s*=", hunk_of(gap).statements[0].code
            )
            if not place.document.language.has_keyword_arguments and not has_default:
                yield gap, place.function.short_name


def _is_served(site: RequiredCall, gap: MissingHunk, gaps: list[MissingHunk]) -> bool:
    if any(
        other.place is site.statement
        and other.names == gap.names
        and other.call in (site.call, None)
        for other in gaps
    ):
        return True
    if gap.kind == "expression":
        return gap.names[0] in site.statement.names
    return passes(site, symbols_of(gap.names)) is True or _is_optional(gap, gaps, site.call)


def _is_optional(gap: MissingHunk, gaps: list[MissingHunk], call: Call | None) -> bool:
    items = [other for other in gaps if other.call]
    return gap.kind == "parameter" and may_be_left_out(gap, items, call)


def _mentions(file: Unit, name: str) -> list[Statement]:
    """Where a function is named and not called: a prototype, a pointer or a wrapper."""
    document, symbols = file.document, symbols_of((name,))
    called = {site.call.name.start for site in calls_to(file, symbols)}
    found = []
    for use in symbols.find(document.masked_text):
        statement = document.statement_at(use.start)
        is_value = use.start not in called and not _IS_GIVEN.match(document.masked_text, use.end)
        if statement and statement.kind == "simple" and is_value:
            found.append(statement)
    return found


def _is_harmless(mention: Statement, gap: MissingHunk, gaps: list[MissingHunk]) -> bool:
    """The source does the same with its function, and what it passes there is ported too."""
    if any(other.place is mention and other.kind == "parameter" for other in gaps):
        return True
    alignment = hunk_of(gap).alignment
    origin = alignment.origin(mention) if alignment.b.holds(mention) else None
    if _is_optional(gap, gaps, None) or (origin and alignment.is_shared(origin)):
        return True
    ported = (other.place for other in gaps if other.kind != "parameter" and other.place)
    return bool(origin and mention.function) and any(
        place.function is mention.function for place in ported
    )


def _files_naming(facts: Facts, unit: Unit, names: set[str]) -> Iterator[Unit]:
    """Python and Rust have to name the module too. C links by the function's name alone."""
    path, language = PurePosixPath(unit.member.path), unit.document.language
    if language.has_preprocessor:
        local = {f.short_name for f in unit.document.functions if "static" in f.header.tokens}
        names = names if path.suffix in (".h", ".cuh", ".hpp") else names - local
    package = path.parent.name if path.stem in _PACKAGES else path.stem
    module = "" if language.has_preprocessor else package
    for other in facts.glob("**/*") if names else ():
        if other == unit.member.path or not is_source(other):
            continue
        try:
            text = facts.text(other) if language_of(other) == language else ""
            # Where siblings share a module's name, the target tells them apart.
            is_near = not module or (module in text and unit.member.target in text + other)
            if is_near and any(name in text for name in names):
                yield read_unit(facts, Member(other, ""))
        except UnreadableError:
            continue  # It is no member, so the port does not depend on it.
