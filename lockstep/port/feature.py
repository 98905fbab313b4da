"""Port a declared feature's hunks to the members that lack them, with no history."""

from itertools import pairwise

from lockstep.errors import LockstepError, did_you_mean
from lockstep.facts import Facts
from lockstep.families.units import Unit
from lockstep.features import sites
from lockstep.features.gap import Gap
from lockstep.features.judge import Judged, Siblings
from lockstep.features.standing import kernel_sets
from lockstep.features.verdict import judge_set
from lockstep.port.feature_items import item_replacements, require_callers_served
from lockstep.port.feature_names import Needs
from lockstep.port.feature_statements import statement_replacements
from lockstep.port.plan import ObstacleError, Port, Replacement


def feature_ports(facts: Facts, feature: str) -> list[Port]:
    if feature not in facts.rules.feature:
        hint = did_you_mean(feature, facts.rules.feature)
        raise LockstepError(f"{facts.config.name} has no feature `{feature}`{hint}")
    ports: dict[str, list[Port]] = {}
    for siblings in kernel_sets(facts):
        if any(v.owed and v.feature == feature for v in facts.ask(judge_set, siblings)):
            for judged in Siblings(facts, siblings).judge(feature):
                if judged.verdict.owed and judged.unit.member.location not in ports:
                    ports[judged.unit.member.location] = _ports(judged)
    return [port for of_member in ports.values() for port in of_member]


def _ports(judged: Judged) -> list[Port]:
    """All of the feature. Failing that, its parameters and arguments, which stand on their own."""
    verdict, unit, gaps = judged
    target = unit.member.target
    if verdict.code == "refused" or not verdict.sure:
        why = "refuses the feature; remove that first" if verdict.sure else "may have its own way"
        return [Port(unit.member.path, target, verdict.sites, obstacle=f"{target} {why}")]
    whole = _port(unit, gaps)
    plumbing, rest = [gap for gap in gaps if gap.call], [gap for gap in gaps if not gap.call]
    if whole.obstacle and plumbing and rest and not (part := _port(unit, plumbing)).obstacle:
        return [part, whole._replace(sites=sites.of_gaps(unit, rest)[0])]
    return [whole]


def _port(unit: Unit, gaps: list[Gap]) -> Port:
    port = Port(unit.member.path, unit.member.target, sites.of_gaps(unit, gaps)[0])
    try:
        return port._replace(replacements=tuple(_replacements(unit, gaps)))
    except ObstacleError as obstacle:
        return port._replace(obstacle=str(obstacle))


def _replacements(unit: Unit, gaps: list[Gap]) -> list[Replacement]:
    for gap in gaps:
        if not gap.hunk:
            line = gap.place.line if gap.place else 1
            raise ObstacleError(f"no sibling shows how to pass {gap.names[0]} on line {line}")
    needs = Needs(unit, gaps)
    items = [gap for gap in needs.gaps if gap.call]
    require_callers_served(unit, items)
    found = [*needs.imports(), *statement_replacements([g for g in needs.gaps if not g.call])]
    found += (edit for group in sites.grouped(items) for edit in item_replacements(group, items))
    ordered = sorted(found, key=lambda replacement: (replacement.start, replacement.end))
    for first, second in pairwise(ordered):
        if second.start < first.end:
            line = unit.document.line_at(second.start)
            raise ObstacleError(f"two of its hunks rewrite line {line}")
    return ordered
