"""`lockstep attest`."""

import hashlib
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import click
from click.core import ParameterSource

from lockstep.cli import options, ppl
from lockstep.cli.printing import echo
from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts
from lockstep.core.findings import Site, count
from lockstep.core.snapshot import stored
from lockstep.core.snapshot.folder import Folder
from lockstep.engine.run.project import Project, Request, open_project
from lockstep.output.terminal import use_colour
from lockstep.output.views import attest as attest_format
from lockstep.validation.evidence import appending, tally
from lockstep.validation.evidence.junit import parse_junit
from lockstep.validation.evidence.ledger import Attestation, read_ledger
from lockstep.validation.evidence.provenance import is_dirty
from lockstep.validation.evidence.targets import require_attestable
from lockstep.validation.evidence.validation import deciding, differences, present_code
from lockstep.validation.logprobs.comparison import Limits, compare


class _RunResult(NamedTuple):
    figures: dict[str, int | float] = {}
    reasons: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    digests: tuple[bytes, ...] = ()
    is_dated: bool = False


@click.command("attest")
@click.argument("feature")
@click.option("--target", required=True, metavar="TARGET", help="What it ran on.")
@click.option("--junit", type=ppl.FILE, multiple=True, help="A JUnit XML report. Repeatable.")
@click.option(
    "--tests",
    multiple=True,
    metavar="PATTERN",
    help="Count only the tests whose name contains this; `*` is any text. Repeatable.",
)
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Do not count these tests.")
@click.option(
    "--logprobs",
    type=ppl.FILE,
    nargs=2,
    metavar="REF CANDIDATE",
    help="Two captures from `lockstep ppl capture`.",
)
@ppl.limits
@click.option(
    "--verdict",
    type=click.Choice(["passed", "failed"]),
    help="State the result of a run that left no report. Needs --note.",
)
@click.option("--note", default="", metavar="TEXT", help="The board, the driver, what was run.")
@click.option("--dry-run", is_flag=True, help="Show the verdict and record nothing.")
@options.tree
def command(
    feature: str,
    target: str,
    junit: tuple[Path, ...],
    tests: tuple[str, ...],
    exclude: tuple[str, ...],
    logprobs: tuple[Path, Path] | None,
    max_ratio: float,
    max_move: float,
    verdict: str | None,
    note: str,
    dry_run: bool,
    **request: Any,
) -> int:
    """Record how FEATURE did on real hardware. Exits 1 if it failed, which is recorded too."""
    _require_one_source(bool(junit), bool(logprobs), verdict, note)
    project = open_project(Request(**request))
    if project.repository and project.repository.bare:
        raise LockstepError(f"{project.root} is a bare repository, with no place for evidence")
    facts = project.facts
    require_attestable(facts, feature, target)
    earlier = [recorded.entry for recorded in read_ledger(facts.of(Folder(project.root)))]
    ran = _from_junit(facts, junit, tests, exclude) if junit else _RunResult()
    scored = _from_logprobs(logprobs, Limits(max_ratio, max_move)) if logprobs else _RunResult()
    code = facts.cached(present_code, feature, target)
    commit, dirty = _provenance(project, request["rev"], list(code))
    reasons, digests = ran.reasons + scored.reasons, ran.digests + scored.digests
    entry = Attestation(
        feature=feature,
        target=target,
        verdict="failed" if reasons or verdict == "failed" else "passed",
        date=datetime.now(UTC).replace(microsecond=0),
        commit=commit,
        dirty=dirty,
        reasons=reasons,
        note=note.strip(),
        figures=ran.figures | scored.figures,
        selection=(*tests, *(f"!{pattern}" for pattern in exclude)),
        reports=hashlib.sha256(b"".join(digests)).hexdigest()[:12] if digests else "",
        code=code,
    )
    notes = [*ran.notes, *scored.notes, *_cautions(facts, entry, earlier)]
    notes += _check_reuse(entry, earlier, ran.is_dated or scored.is_dated)
    if not dry_run:
        appending.append(project.root, entry)
        notes += _set_up_merging(project) if project.repository and not earlier else []
    echo(attest_format.as_text(entry, notes, written=not dry_run, colour=use_colour()))
    return int(entry.verdict == "failed")


def _require_one_source(junit: bool, logprobs: bool, verdict: str | None, note: str) -> None:
    if not (junit or logprobs or verdict):
        raise click.UsageError("Give the result: --junit, --logprobs or --verdict.")
    if verdict and (junit or logprobs):
        raise click.UsageError("--verdict cannot overrule --junit or --logprobs.")
    if verdict and not note.strip():
        raise click.UsageError("--verdict needs a --note that says what was run.")
    context = click.get_current_context()
    for needed, present, names in (
        ("--junit", junit, ("tests", "exclude")),
        ("--logprobs", logprobs, ("max_ratio", "max_move")),
    ):
        for name in names:
            if not present and context.get_parameter_source(name) is not ParameterSource.DEFAULT:
                raise click.UsageError(f"--{name.replace('_', '-')} needs {needed}.")


def _from_junit(
    facts: Facts, files: tuple[Path, ...], tests: tuple[str, ...], exclude: tuple[str, ...]
) -> _RunResult:
    reports = {str(file): ppl.read_named(file) for file in dict.fromkeys(files)}
    parsed = {name: parse_junit(data, name) for name, data in reports.items()}
    cases = [case for own in parsed.values() for case in own.cases]
    parity = _parity_tests(facts)
    if any(own.omits_ignored for own in parsed.values()):
        ignored = [site for site, is_ignored in parity.items() if is_ignored]
        cases += map(tally.as_skipped, tally.absent(ignored, cases))
    counted = tally.select(cases, tests, exclude)
    figures, reasons = tally.tally(counted, _silent_tests(facts))
    if cases:
        empty = [name for name, own in parsed.items() if not own.cases]
        reasons += [f"{Path(name).name} has no tests" for name in empty]
    notes = []
    if parity and not reasons and len(tally.absent(list(parity), counted)) == len(parity):
        notes.append("no test that was counted is in a [parity.*], so none is known to assert")
    cut = [name for own in parsed.values() for name in own.cut_short]
    if cut := [name for name in cut if any(case.suite.startswith(name) for case in counted)]:
        notes.append(
            f"ctest cut short the output of {count(len(cut), 'test')}, such as {cut[0]}, which may"
            " hide a skip; run it with --test-output-size-passed 100000000"
        )
    if left_out := len(cases) - len(counted):
        figures["left-out"] = left_out
    if figures.get("skipped"):
        notes.append("if a test is not about this feature, leave it out with --tests or --exclude")
    digests = tuple(hashlib.sha256(data).digest() for data in reports.values())
    is_dated = any(own.is_dated for own in parsed.values())
    return _RunResult(figures, tuple(reasons), tuple(notes), digests, is_dated)


def _parity_tests(facts: Facts) -> dict[Site, bool]:
    if not facts.rules.parity:
        return {}
    from lockstep.validation.evidence.parity import parity_tests

    return parity_tests(facts)


def _silent_tests(facts: Facts) -> list[Site]:
    """Waived or not: a waiver quiets the finding, and the test still proves nothing."""
    if not facts.rules.parity:
        return []
    from lockstep.engine.rules import silent_skip

    outcome = silent_skip.check(facts)
    if outcome.problems:
        raise LockstepError(outcome.problems[0])
    flagged = [finding for finding in outcome.findings if finding.rule == "silent-skip"]
    return [site for finding in flagged for site in finding.sites if site.symbol]


def _from_logprobs(files: tuple[Path, Path], limits: Limits) -> _RunResult:
    (reference, candidate), digests = ppl.read_captures(*files)
    result = compare(reference, candidate, limits)
    figures: dict[str, int | float] = {}
    if found := result.figures:
        measured = {
            "reference-perplexity": found.reference_perplexity,
            "candidate-perplexity": found.candidate_perplexity,
            "ratio": found.ratio,
            "mean-move": found.mean_move,
            "largest-move": found.largest_move,
        }
        figures = {"tokens": found.tokens, **{k: float(f"{v:.6g}") for k, v in measured.items()}}
    # Scoring a text runs other kernels than generating does, so neither clears the other's failure.
    decoding = result.decoding if reference.decode == candidate.decode else None
    if result.failures:
        figures["decode-failures" if decoding else "logprob-failures"] = len(result.failures)
    if decoding:
        figures |= {"decoded": decoding.generated, "parted": decoding.parted}
    figures |= {
        "max-ratio": limits.ratio,
        "max-decode-move" if decoding else "max-move": limits.move,
    }
    return _RunResult(figures, result.failures, result.cautions, digests, bool(candidate.date))


def _provenance(project: Project, rev: str | None, covered: list[str]) -> tuple[str, bool]:
    repository = project.repository
    commit = repository and repository.commit_id(rev or "HEAD")
    if not repository or not commit:
        return "", False
    return commit, is_dirty(project.facts.snapshot, stored.commit(repository, commit), covered)


def _cautions(facts: Facts, entry: Attestation, earlier: list[Attestation]) -> list[str]:
    found = []
    if entry.target not in facts.rules.feature[entry.feature].evidence:
        found.append(
            f"nothing requires this yet; add {entry.target} to `evidence` in"
            f" [feature.{entry.feature}]"
        )
    same = [old for old in earlier if entry.reports and old.reports == entry.reports]
    if elsewhere := [old.target for old in same if old.target != entry.target]:
        found.append(f"the same results were recorded for {elsewhere[0]}; did they cover both?")
    alike = [old for old in _own(entry, earlier) if not differences(old.code, entry.code)]
    if (at := deciding([*alike, entry])) < len(alike):
        kinds = " and ".join(sorted(alike[at].faulted))
        found.append(f"the failure of {alike[at].day} stands until {kinds} passes too")
    elif alike and (old := alike[deciding(alike)]).verdict != entry.verdict:
        found.append(f"this overrules an entry for the same code, which {old.verdict} on {old.day}")
    return found


def _own(entry: Attestation, earlier: list[Attestation]) -> list[Attestation]:
    return [old for old in earlier if (old.feature, old.target) == (entry.feature, entry.target)]


def _check_reuse(entry: Attestation, earlier: list[Attestation], is_dated: bool) -> list[str]:
    """A leftover report must not renew the evidence that an edit has expired."""
    same = [old for old in _own(entry, earlier) if entry.reports and old.reports == entry.reports]
    if not same or not differences(same[0].code, entry.code):
        return []
    cause = f"the same results were recorded on {same[0].day} for other code; run it again"
    if is_dated:
        raise LockstepError(f"{cause}, or vouch for the change with --verdict and --note")
    return [cause]


def _set_up_merging(project: Project) -> list[str]:
    """Only with the first entry, so that a user who takes the line out is left in peace."""
    line = f"`{appending.MERGE_ATTRIBUTE}`"
    if Folder(project.root).link(appending.ATTRIBUTES_FILE):  # It may lead out of the root.
        return [f"{appending.ATTRIBUTES_FILE} is a symlink, which git ignores; it needs {line}"]
    try:
        added = appending.allow_merging(project.root)
    except LockstepError as error:
        return [f"{error}; add {line} to it, so that branches merge without a conflict"]
    done = f"added {line} to {appending.ATTRIBUTES_FILE}, so that branches merge; commit it too"
    return [done] if added else []
