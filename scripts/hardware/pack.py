"""Writing the files of rules/hardware/."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from msgspec import json

from lockstep.semantics.targets.hardware.measured import FormGroup, VerdictFile, number
from scripts.hardware.ptx import Support

Releases = Mapping[str, Sequence[str]]
"""Oldest first, each with its chips."""


def everywhere(releases: Releases) -> Support:
    return frozenset((release, chip) for release, chips in releases.items() for chip in chips)


def write(
    path: Path, releases: Releases, support: dict[str, Support], undeclared: Container[str] = ()
) -> None:
    forms = defaultdict(list)
    for form in sorted(support):
        forms[support[form], form in undeclared].append(form)
    groups = [FormGroup(_on(cells, releases), own, flag) for (cells, flag), own in forms.items()]
    listed = {release: " ".join(chips) for release, chips in releases.items()}
    path.write_bytes(json.format(json.encode(VerdictFile(1, listed, groups)), indent=1) + b"\n")


def _on(cells: Support, releases: Releases) -> dict[str, str]:
    spans = defaultdict(list)
    for chip in dict.fromkeys(chip for chips in releases.values() for chip in chips):
        # A release that does not build for the chip may lie within a range, which saves ranges.
        allowed = {r: (r, chip) in cells or chip not in chips for r, chips in releases.items()}
        for _, run in groupby(releases, allowed.get):
            own = list(run)
            if any((release, chip) in cells for release in own):
                spans[own[0], own[-1]].append(chip)
    ordered = sorted(spans, key=lambda span: list(map(number, span)))
    return {"-".join(span): " ".join(spans[span]) for span in ordered}
