"""Port a declared feature's hunks to the members that lack them, with no history."""

from itertools import pairwise

from lockstep.core.facts import Facts
from lockstep.siblings.features import sites
from lockstep.siblings.features.judge import FeatureJudge, JudgedKernel
from lockstep.siblings.features.judge_set import judge_set
from lockstep.siblings.features.missing import MissingHunk
from lockstep.siblings.features.status import kernel_sets
from lockstep.siblings.port.feature_callees import require_callees_ready
from lockstep.siblings.port.feature_callers import left_elsewhere, require_callers_served
from lockstep.siblings.port.feature_items import item_replacements
from lockstep.siblings.port.feature_names import Needs
from lockstep.siblings.port.feature_statements import statement_replacements
from lockstep.siblings.port.plan import Port, PortBlockedError, Replacement
from lockstep.siblings.port.verify_feature import require_right, require_whole_members
from lockstep.source.families.units import Unit

_OWN_WAY = "is written otherwise there, and may have its own way; see if it needs the feature"


def feature_ports(facts: Facts, feature: str) -> list[Port]:
    ports: dict[str, list[Port]] = {}
    for siblings in kernel_sets(facts):
        if any(v.owed and v.feature == feature for v in facts.cached(judge_set, siblings)):
            for judged in FeatureJudge(facts, siblings).judge(feature):
                if judged.verdict.owed and judged.unit.member.location not in ports:
                    ports[judged.unit.member.location] = _ports(facts, judged)
    return [port for of_member in ports.values() for port in of_member]


def _ports(facts: Facts, judged: JudgedKernel) -> list[Port]:
    """All of the feature or none: a kernel with half of it takes an option and ignores it."""
    verdict, unit, gaps = judged
    target = unit.member.target
    if verdict.code == "refused" or not verdict.sure:
        why = "refuses the feature; remove that first" if verdict.sure else _OWN_WAY
        return [Port(unit.member.path, target, verdict.sites, port_blocker=f"{target} {why}")]
    if not gaps:
        why = f"{target} switches the feature off; remove that first"
        return [Port(unit.member.path, target, verdict.sites, port_blocker=why)]
    port = Port(unit.member.path, target, sites.of_gaps(unit, gaps)[0])
    try:
        replacements = tuple(_replacements(facts, unit, gaps))
    except PortBlockedError as error:
        return [port._replace(port_blocker=str(error))]
    left = (port._replace(sites=(), port_blocker=why) for why in left_elsewhere(facts, unit, gaps))
    return [port._replace(replacements=replacements), *left]


def _replacements(facts: Facts, unit: Unit, gaps: list[MissingHunk]) -> list[Replacement]:
    for gap in gaps:
        if not gap.hunk:
            line = gap.place.line if gap.place else 1
            raise PortBlockedError(f"no sibling shows how to pass {gap.names[0]} on line {line}")
    require_whole_members(unit, gaps)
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
    require_right(unit, needs.gaps, ordered)
    require_callees_ready(facts, unit, items)
    return ordered
