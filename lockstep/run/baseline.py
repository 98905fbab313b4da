"""Old drift does not block new work."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from lockstep.findings import SEVERITIES, Finding

_Place = tuple[str | None, ...]


def excuse_old(
    findings: Iterable[Finding], in_base: Iterable[Finding], moves: Mapping[str, str]
) -> list[Finding]:
    """Make a note of each finding whose every site the base has too, at least as loudly."""
    renamed = {old: new for new, old in moves.items()}
    old: dict[str, Counter[_Place]] = {severity: Counter() for severity in SEVERITIES}
    for finding in in_base:
        for severity in SEVERITIES[SEVERITIES.index(finding.severity) :]:
            old[severity].update(_places(finding, renamed))
    return [
        replace(finding, severity="note", excuse="old")
        if finding.severity != "note" and Counter(_places(finding, {})) <= old[finding.severity]
        else finding
        for finding in findings
    ]


def _places(finding: Finding, renamed: Mapping[str, str]) -> Iterator[_Place]:
    about = (finding.rule, finding.feature, finding.row)
    if not finding.sites:
        yield (*about, finding.subject)
    for site in finding.sites:
        yield (*about, renamed.get(site.path, site.path), site.symbol, site.anchor)
