"""Never green by accident: every family has to match, and every member has to be readable."""

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Outcome, Site, merge, not_in_tree
from lockstep.source.families.sets import Member, resolve_families
from lockstep.source.families.units import read_unit
from lockstep.source.reader import find_problem

RULE = "unmatched-family"


def check(facts: Facts) -> Outcome:
    families = facts.cached(resolve_families)
    config, findings, problems = facts.config, [], []
    matching_packs = {config.pack_of(f"family.{siblings.family}") for siblings in families.sets}
    for name, cause in families.unmatched.items():
        pack = config.pack_of(f"family.{name}")
        if pack is None:
            problems.append(f"{config.where(f'family.{name}')}: {cause}")
        elif pack not in matching_packs:
            problems.append(f"no family of the pack {pack} matches this tree; is the root right?")
        else:
            findings.append(not_in_tree(RULE, f"family {name} of the pack {pack}", name, cause))
    members = list(dict.fromkeys(m for siblings in families.sets for m in siblings.members))
    checked = {"sibling set": len(families.sets), "member": len(members)}
    own = Outcome(tuple(findings), checked, tuple(problems))
    return merge([own, *facts.cached_each(examine, _distinct(facts, members))])


def _distinct(facts: Facts, members: list[Member]) -> list[Member]:
    """One member for each real file. A link that `broken-link` reports is left to it."""
    by_real: dict[tuple[str, str | None], Member] = {}
    for member in sorted(members, key=lambda member: bool(facts.route(member.path).links)):
        route = facts.route(member.path)
        if route.problem and route.links and facts.rules.target:
            from lockstep.semantics.targets.units import watched_files

            if member.path in watched_files(facts):
                continue
        by_real.setdefault((member.path if route.problem else route.real, member.function), member)
    return list(by_real.values())


def examine(facts: Facts, member: Member) -> Outcome:
    try:
        text = facts.text(member.path)
        problem = (
            read_unit(facts, member).document.problem
            if member.function
            else find_problem(text, member.path)
        )
    except UnreadableError as error:
        return Outcome(problems=(str(error),))
    if not problem:
        return Outcome()
    site = Site(member.path, text.count("\n", 0, problem.offset) + 1, label=problem.cause)
    finding = Finding(
        rule="unknown-value",
        severity="warning",
        message=f"{member.path} looks half-written, so it was compared as tokens only",
        sites=(site,),
        subject=member.path,
        next_step="finish the file; findings in it may be incomplete until then",
    )
    return Outcome((finding,))
