"""Port a declared feature's hunks to the members that lack them, with no history."""

from itertools import pairwise

from lockstep.core.facts import Facts
from lockstep.siblings.features import sites
from lockstep.siblings.features.judge import FeatureJudge, Judged
from lockstep.siblings.features.judge_set import judge_set
from lockstep.siblings.features.missing import MissingHunk
from lockstep.siblings.features.status import kernel_sets
from lockstep.siblings.features.verdict import Verdict
from lockstep.siblings.port.apply import apply_ports
from lockstep.siblings.port.damage import half_written
from lockstep.siblings.port.feature_callers import left_elsewhere, require_callers_served
from lockstep.siblings.port.feature_items import item_replacements
from lockstep.siblings.port.feature_names import Needs
from lockstep.siblings.port.feature_statements import statement_replacements
from lockstep.siblings.port.feature_writer import hunk_of
from lockstep.siblings.port.plan import Port, PortBlockedError, Replacement
from lockstep.siblings.port.verify_feature import require_harmless
from lockstep.source.families.sets import SiblingSet
from lockstep.source.families.units import Unit
from lockstep.source.reader import parse_document


def feature_ports(facts: Facts, feature: str) -> list[Port]:
    ports: dict[str, list[Port]] = {}
    for siblings in kernel_sets(facts):
        if any(v.owed and v.feature == feature for v in facts.cached(judge_set, siblings)):
            for judged in FeatureJudge(facts, siblings).judge(feature):
                if judged.verdict.owed and judged.unit.member.location not in ports:
                    ports[judged.unit.member.location] = _ports(facts, siblings, judged)
    return [port for of_member in ports.values() for port in of_member]


def _ports(facts: Facts, siblings: SiblingSet, judged: Judged) -> list[Port]:
    """All of the feature. Failing that, its parameters and arguments, which stand on their own."""
    verdict, unit, gaps = judged
    target = unit.member.target
    if verdict.code == "refused" or not verdict.sure:
        why = "refuses the feature; remove that first" if verdict.sure else "may have its own way"
        return [Port(unit.member.path, target, verdict.sites, port_blocker=f"{target} {why}")]
    if not gaps:
        why = f"{target} switches the feature off; remove that first"
        return [Port(unit.member.path, target, verdict.sites, port_blocker=why)]
    whole = _port(unit, gaps)
    if not whole.port_blocker:
        return [whole, *_other_files(facts, unit, gaps)]
    plumbing, rest = [gap for gap in gaps if gap.call], [gap for gap in gaps if not gap.call]
    if not (plumbing and rest) or (part := _port(unit, plumbing)).port_blocker:
        return [whole]
    left = whole._replace(sites=sites.of_gaps(unit, rest)[0])
    # After a partial port, the rest must still be reported as missing.
    after = _verdict_after(facts, siblings, judged, part)
    if not (after.owed and after.sure and len(after.sites) >= len(left.sites)):
        return [whole]
    return [part, left, *_other_files(facts, unit, plumbing)]


def _verdict_after(facts: Facts, siblings: SiblingSet, judged: Judged, port: Port) -> Verdict:
    member = judged.unit.member
    text, _ = apply_ports(judged.unit.document.text, [port], member.path)
    edited = Unit(member, parse_document(text, member.path))
    again = FeatureJudge(facts, siblings, edited).judge(judged.verdict.feature)
    return next(each.verdict for each in again if each.unit is edited)


def _other_files(facts: Facts, unit: Unit, gaps: list[MissingHunk]) -> list[Port]:
    found = left_elsewhere(facts, unit, gaps)
    return [Port(unit.member.path, unit.member.target, (), port_blocker=why) for why in found]


def _port(unit: Unit, gaps: list[MissingHunk]) -> Port:
    port = Port(unit.member.path, unit.member.target, sites.of_gaps(unit, gaps)[0])
    try:
        return port._replace(replacements=tuple(_replacements(unit, gaps)))
    except PortBlockedError as port_blocker:
        return port._replace(port_blocker=str(port_blocker))


def _replacements(unit: Unit, gaps: list[MissingHunk]) -> list[Replacement]:
    for gap in gaps:
        if not gap.hunk:
            line = gap.place.line if gap.place else 1
            raise PortBlockedError(f"no sibling shows how to pass {gap.names[0]} on line {line}")
    for read in dict.fromkeys([unit, *(hunk_of(gap).alignment.a for gap in gaps)]):
        if damage := half_written(read):
            raise PortBlockedError(damage)
    needs = Needs(unit, gaps)
    items = [gap for gap in needs.gaps if gap.call]
    require_callers_served(unit, needs.gaps)
    found = [*needs.imports(), *statement_replacements([g for g in needs.gaps if not g.call])]
    found += (edit for group in sites.grouped(items) for edit in item_replacements(group, items))
    ordered = sorted(dict.fromkeys(found), key=lambda replacement: replacement[:2])
    for first, second in pairwise(ordered):
        if second.start < first.end:
            line = unit.document.line_at(second.start)
            raise PortBlockedError(f"two of its hunks rewrite line {line}")
    require_harmless(unit, ordered)
    return ordered
