"""Which targets and features evidence can be about."""

from lockstep.core.errors import LockstepError, did_you_mean
from lockstep.core.facts import Facts
from lockstep.siblings.features.status import kernel_sets, statuses, survey
from lockstep.validation.evidence.validation import testable

_CODE_WORDING = {"partial": "has only part of it", "absent": "lacks it", "refused": "refuses it"}


def unknown_target(facts: Facts, target: str) -> str | None:
    """The complaint, if no kernel has this target and no family declares it."""
    known = {member.target for siblings in kernel_sets(facts) for member in siblings.members}
    for family in facts.rules.family.values():
        known.update(family.targets, family.members if isinstance(family.members, dict) else ())
    if target in known:
        return None
    listed = f"; the targets are {', '.join(sorted(known)[:12])}" if known else ""
    return f"no kernel has the target `{target}`{did_you_mean(target, sorted(known)) or listed}"


def require_attestable(facts: Facts, feature: str, target: str) -> None:
    if feature not in facts.rules.feature:
        known = sorted(facts.rules.feature)
        listed = f"; the features are {', '.join(known)}" if known else "; add a [feature.*] table"
        hint = did_you_mean(feature, known) or listed
        raise LockstepError(f"{facts.config.name} has no feature `{feature}`{hint}")
    if problems := facts.cached(survey).problems:
        raise LockstepError(problems[0])
    if complaint := unknown_target(facts, target):
        raise LockstepError(f"--target: {complaint}")
    if testable(facts, feature, target):
        return
    lacking = next((s for s in statuses(facts, feature) if s.target == target), None)
    why = f"{lacking.path} {_CODE_WORDING[lacking.code]}" if lacking else "no kernel of it uses it"
    raise LockstepError(
        f"{target} does not implement {feature}, so no run can validate it: {why}."
        f" `lockstep port --feature {feature}` shows what is missing"
    )
