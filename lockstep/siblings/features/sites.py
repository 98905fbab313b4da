"""Gaps as the sites of a finding."""

from collections.abc import Hashable

from lockstep.core.findings import Site
from lockstep.core.groups import gathered
from lockstep.siblings.features.missing import MissingHunk, SiblingHunk
from lockstep.siblings.features.required import Requirement
from lockstep.siblings.features.usage import SymbolUse, Usage
from lockstep.source.families.units import Unit
from lockstep.source.model import Statement

_LABELS = {
    "parameter": "{target} also takes {names}",
    "argument": "{target} also passes {names}",
    "expression": "{target} uses {names} here",
    "statement": "{target} has a statement with {names} after this",
    "guard": "{target} has a branch on {names} after this",
    "function": "{target} also defines {names}",
}


def identity(gap: MissingHunk) -> Hashable:
    """Equal for the same gap, whichever sibling shows it."""
    return gap.kind, gap.names, gap.place, gap.call and gap.call.opener


def of_gaps(unit: Unit, gaps: list[MissingHunk]) -> tuple[tuple[Site, ...], tuple[Site, ...]]:
    """The sites in source order, and the siblings' hunks."""
    found = sorted((site_of(unit, group) for group in grouped(gaps)), key=lambda site: site.line)
    return tuple(found), tuple(dict.fromkeys(site.origin for site in found if site.origin))


def grouped(gaps: list[MissingHunk]) -> list[list[MissingHunk]]:
    """All that one argument list lacks is one site."""
    keyed = ((gap.call.opener if gap.call else at, gap) for at, gap in enumerate(gaps))
    return list(gathered(keyed).values())


def site_of(unit: Unit, group: list[MissingHunk]) -> Site:
    gap, document = group[0], unit.document
    names = ", ".join(dict.fromkeys(name for each in group for name in each.names))
    hunks = [each.hunk for each in group if each.hunk]
    label = f"this call must also pass {names}"
    if hunks:
        label = _LABELS[gap.kind].format(target=hunks[0].alignment.a.member.target, names=names)
    if gap.call:
        # The names are left out of the anchor, so that passing one of two is no new site.
        line, anchor = document.line_at(gap.call.name.start), f"{gap.kind} {gap.call.name.text}"
    else:
        line, anchor = gap.place.line if gap.place else 1, f"{gap.kind} {names}"
    symbol = gap.place.symbol if gap.place and gap.kind != "function" else None
    return Site(unit.member.path, line, symbol, label, anchor=anchor, origin=_origin(hunks, names))


def of_uses(unit: Unit, uses: list[SymbolUse], verb: str, kind: str) -> tuple[Site, ...]:
    return tuple(_at(unit, use, verb, kind) for use in uses)


def of_base(unit: Unit, header: Statement, use: SymbolUse) -> Site:
    """The class, with the method of its base that has the feature or refuses it."""
    verb, names = "refuses" if use.role == "refusal" else "uses", ", ".join(use.names)
    label = f"it inherits {use.statement.symbol}, which {verb} {names}"
    return Site(unit.member.path, header.line, label=label, anchor=f"base {names}")


def of_kernel(unit: Unit, sibling: str, symbols: tuple[str, ...]) -> Site:
    """For a kernel in which no hunk has a place: its longest function."""
    longest = max(unit.functions, key=lambda function: len(function.statements), default=None)
    label = f"{sibling} works with {', '.join(symbols)}, and {unit.member.target} does not"
    line = longest.header.line if longest else 1
    return Site(unit.member.path, line, unit.member.function, label, anchor="kernel")


def of_status(unit: Unit, usage: Usage, requirement: Requirement | None) -> tuple[Site, ...]:
    """One place that shows the verdict on a member that lacks nothing."""
    if requirement and requirement.sites:
        statement, call = (requirement.unclear or requirement.sites)[0]
        line, name = unit.document.line_at(call.name.start), call.name.text
        label = "" if requirement.unclear else "this call passes what the feature needs"
        return (Site(unit.member.path, line, statement.symbol, label, anchor=f"call {name}"),)
    return tuple(_at(unit, use, "uses", "use") for use in (usage.work or usage.hunks)[:1])


def _at(unit: Unit, use: SymbolUse, verb: str, kind: str) -> Site:
    names, line = ", ".join(use.names), unit.document.line_at(use.symbols[0].start)
    label = f"{unit.member.target} {verb} {names} here"
    return Site(unit.member.path, line, use.statement.symbol, label, anchor=f"{kind} {names}")


def _origin(hunks: list[SiblingHunk], names: str) -> Site | None:
    if not hunks:
        return None
    first = hunks[0].statements[0]
    document, member = first.document, hunks[0].alignment.a.member
    items = [h.argument.tokens for h in hunks if h.argument and h.statements[0] is first]
    start = min((tokens[0].start for tokens in items), default=first.start)
    end = max((tokens[-1].end for tokens in items), default=hunks[0].statements[-1].end)
    label = f"{names} in {member.target}"
    line, end_line = document.line_at(start), document.line_at(end - 1)
    return Site(member.path, line, first.symbol, label, end_line, anchor=names)
