"""A feature that needs evidence on a target is advertised there only while the evidence holds."""

import shlex

from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Outcome, Site, count
from lockstep.siblings.features.status import FeatureStatus
from lockstep.validation.evidence.ledger import EVIDENCE_FILE
from lockstep.validation.evidence.targets import unknown_target
from lockstep.validation.evidence.validation import Validation, testable, validation

_FILES_SHOWN = 4
_OPTIONS = {
    "--junit": "--junit FILE",
    "--logprobs": "--logprobs REF CANDIDATE",
    "--logprobs with --decode": "--logprobs DECODED_REF DECODED_CANDIDATE",
}
_DIFFERENCES = {"changed": "changed", "new": "was not in that run", "gone": "is no longer used"}


def check(facts: Facts) -> Outcome:
    findings, problems, required = [], [], 0
    for feature, rule in facts.rules.feature.items():
        for target in dict.fromkeys(rule.evidence):
            if complaint := unknown_target(facts, target):
                problems.append(f"{facts.config.where(f'feature.{feature}')}.evidence: {complaint}")
                continue
            required += 1
            found = validation(facts, feature, target)
            exposed = [s for s in testable(facts, feature, target) if _is_exposed(facts, s)]
            if exposed and found.state != "passed":
                findings.append(_finding(exposed, found))
    return Outcome(tuple(findings), {"validation": required}, tuple(problems))


def _is_exposed(facts: Facts, kernel: FeatureStatus) -> bool:
    """Where no table gates a feature, having the code is offering it."""
    if kernel.offer:
        return kernel.offer.offered is not False
    return not facts.rules.feature[kernel.feature].advertised and kernel.code == "implemented"


def _finding(exposed: list[FeatureStatus], found: Validation) -> Finding:
    certain = [kernel for kernel in exposed if not kernel.offer or kernel.offer.offered]
    kernels = certain or exposed
    feature, target, offer = kernels[0].feature, kernels[0].target, kernels[0].offer
    verb = ("is advertised" if offer else "is implemented") if certain else "may be advertised"
    rows = {kernel.offer.row for kernel in kernels if kernel.offer}
    source = _results(found)
    attest = f"lockstep attest {shlex.quote(feature)} --target {shlex.quote(target)} {source}"
    run = {"failed": "fix it, run it", "stale": "run it again"}.get(found.state, "run it")
    gate = f", or gate it in {offer.site.path}:{offer.site.line}" if offer else ""
    return Finding(
        rule="unvalidated-feature",
        severity="error" if certain else "warning",
        message=f"{feature} {verb} on {target}{_cause(found)}",
        sites=tuple(dict.fromkeys(_site(kernel, found.state) for kernel in kernels)),
        related=_evidence(found),
        subject=_subject(found),
        details=_details(found),
        next_step=f"{run} on {target} and record that with `{attest}`{gate}",
        feature=feature,
        target=target,
        row=rows.pop() if len(rows) == 1 else None,
        gate=offer.site if offer else None,
    )


def _subject(found: Validation) -> str:
    """A waiver of one edit, or of one failure, must not cover the next."""
    if found.recorded and found.state == "failed":
        return f"failed {found.recorded.entry.date.isoformat()}"
    return " ".join([found.state, *sorted(one.digest for one in found.differences)])


def _results(found: Validation) -> str:
    """The options that repeat the run."""
    entry = found.recorded and found.recorded.entry
    kinds = (entry.faulted or entry.tried) if entry and entry.figures else {"--junit"}
    return " ".join(_OPTIONS[kind] for kind in sorted(kinds))


def _cause(found: Validation) -> str:
    if not found.recorded:
        return " with no evidence that it has run there"
    if found.state == "failed":
        return f", but it failed there on {found.date}"
    run = "validation" if found.recorded.entry.verdict == "passed" else "failed run"
    first, *others = found.differences
    what = first.path if first.kind == "changed" else "the code"
    what += f" and {count(len(others), 'more file')}" if others and first.kind == "changed" else ""
    return f", but its evidence is stale: {what} changed after the {run} of {found.date}"


def _site(kernel: FeatureStatus, state: str) -> Site:
    """The state is in the anchor: evidence that this change expires is not old drift."""
    if not kernel.offer:
        return Site(kernel.path, 1, kernel.function, "no table gates it", anchor=state)
    offer = kernel.offer
    shape = f" for {offer.shape}" if offer.shape else ""
    label = f"{offer.row} offers it{shape}" if offer.offered else offer.why
    anchor = f"{state} {offer.row} {offer.shape}"
    return Site(offer.site.path, offer.site.line, offer.site.symbol, label, anchor=anchor)


def _evidence(found: Validation) -> tuple[Site, ...]:
    if not found.recorded:
        return ()
    entry = found.recorded.entry
    label = f"{entry.verdict} on {entry.day}"
    return (Site(EVIDENCE_FILE, found.recorded.line, label=label),)


def _details(found: Validation) -> tuple[str, ...]:
    if not found.recorded:
        return ()
    entry, differences = found.recorded.entry, found.differences
    if found.state == "failed":
        return entry.reasons or tuple(filter(None, [entry.note]))
    lines = []
    if entry.commit:
        dirty = ", with uncommitted changes" if entry.dirty else ""
        lines.append(f"that run was at commit {entry.commit[:10]}{dirty}")
    if len(differences) > 1 or differences[0].kind != "changed":
        lines += (f"{one.path} {_DIFFERENCES[one.kind]}" for one in differences[:_FILES_SHOWN])
    if len(differences) > _FILES_SHOWN:
        lines.append(f"and {count(len(differences) - _FILES_SHOWN, 'more file')}")
    return tuple(lines)
