"""One seed gives one pair, one edit and one port. Running the three programs judges the port."""

from collections.abc import Iterable
from random import Random
from typing import NamedTuple

from benchmarks.ports.edits import edited
from benchmarks.ports.execute import run_c, run_python
from benchmarks.ports.programs import Author
from benchmarks.ports.styles import Style
from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Revision
from lockstep.siblings.changes.measure import Setting
from lockstep.siblings.changes.verdict import unported_groups
from lockstep.siblings.port.apply import apply_ports
from lockstep.siblings.port.change import ports_of
from lockstep.source.families.sets import make_set
from lockstep.source.families.units import Unit
from lockstep.source.reader import parse_document

RUNNERS = {"c": run_c, "py": run_python}


class Case(NamedTuple):
    seed: int
    edit: str
    before: str
    after: str
    sibling: str
    intended: str
    """The sibling with the edit made in its tree. It shows what its own statements should do."""
    ported: str
    refusals: list[str]
    is_flagged_whole: bool


def make_case(seed: int, language: str) -> Case:
    random = Random(f"{language} {seed}")
    author = Author(random, has_preprocessor=language == "c")
    ours, theirs = Style(random, "source", "sm90"), Style(random, "sibling", "sm100")
    body = author.program()
    before = after = ours.text(body, language)
    while after == before:
        edit, changed = edited(author, body)
        after = ours.text(changed, language)
    sibling, intended = (
        theirs.text(body, language),
        theirs.text(changed, language, names_clash=False),
    )
    return Case(
        seed, edit, before, after, sibling, intended, *port(before, after, sibling, language)
    )


def port(before: str, after: str, sibling: str, suffix: str) -> tuple[str, list[str], bool]:
    """The sibling after `lockstep port --write`, why the rest is left, and if all was flagged."""
    paths = {target: f"{target}.{suffix}" for target in ("sm90", "sm100")}
    ours, theirs = make_set("step", "step", paths).members
    old, new, other = (
        Unit(member, parse_document(text, member.path))
        for member, text in ((ours, before), (ours, after), (theirs, sibling))
    )
    comparison = Comparison(Revision(old, new), Revision(other, other))
    groups = unported_groups(comparison, Setting())
    ports = ports_of(comparison, groups)
    text, ports = apply_ports(sibling, ports, theirs.path)
    flagged = {edit for group in groups for edit in group.roles}
    refusals = [port.port_blocker for port in ports if port.port_blocker]
    return text, refusals, flagged.issuperset(comparison.source.edits)


def judged(seeds: Iterable[int], language: str) -> list[tuple[Case, str]]:
    """Each case as `right`, `refused`, `not flagged` or `wrong`.

    A port that is refused in part has to build all the same.
    """
    cases = [make_case(seed, language) for seed in seeds]
    whole = [case for case in cases if case.ported != case.sibling and not case.refusals]
    texts = [case.ported for case in cases if case.ported != case.sibling]
    texts += (text for case in whole for text in (case.after, case.intended))
    runs = dict(zip(texts, RUNNERS[language](texts), strict=True))

    def verdict(case: Case) -> str:
        if case.ported == case.sibling:
            return "refused" if case.refusals else "not flagged"
        if (ported := runs[case.ported]) is None or case.refusals:
            return "refused" if ported else "wrong"
        source, intended = runs[case.after], runs[case.intended]
        assert source, case.after
        if intended and ported == (source[0], intended[1]):
            return "right"
        # Of two unrelated edits, the check may take one for the source's own.
        return "not flagged" if case.edit == "two edits" and not case.is_flagged_whole else "wrong"

    return [(case, verdict(case)) for case in cases]
