"""The report's table of features by targets."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lockstep.core.findings import Cell
from lockstep.output import markup

_CODE = {
    "implemented": "ported",
    "partial": "partly ported",
    "absent": "unported",
    "refused": "refused",
    "unknown": "unknown",
}
_EVIDENCE = {"passed": "validated", "stale": "stale", "failed": "failed", "missing": "unvalidated"}
_GATE = {"advertised": "advertised", "withheld": "gated", "unknown": "gate unknown", None: ""}
_MEANINGS = {
    "unported": "the kernel lacks the feature",
    "partly ported": "the kernel lacks some of it",
    "refused": "the kernel rejects it with a guard",
    "ported": "the kernel has it",
    "unvalidated": "ported, with no evidence yet",
    "validated": "ported, with current, passing evidence",
    "stale": "ported, but the code has changed since its evidence",
    "failed": "ported, but its evidence failed",
    "unknown": "lockstep could not tell",
    "gated": "the table withholds it",
    "advertised": "the table offers it",
}
_MOST_TARGETS = 12


class _Stage(NamedTuple):
    code: str
    gate: str

    @property
    def overclaims(self) -> bool:
        return self.gate == "advertised" and self.code not in ("ported", "validated", "unknown")


def render(cells: Sequence[Cell], room: int) -> str:
    kernels = _kernels(cells)
    features = sorted({feature for feature, _ in kernels})
    every_target = sorted({target for _, target in kernels}, key=_naturally)
    targets = every_target[:_MOST_TARGETS]
    rows = [
        ["Feature", *map(markup.prose, targets)],
        ["---"] * (len(targets) + 1),
        *(
            [markup.code(feature), *(_entry(kernels.get((feature, t), {})) for t in targets)]
            for feature in features
        ),
    ]
    used = {word for stages in kernels.values() for stage in stages for word in stage}
    legend = " ".join(
        f"*{word.capitalize()}*: {text}." for word, text in _MEANINGS.items() if word in used
    )
    if any(_is_counted(stages) for stages in kernels.values()):
        legend += " Numbers count kernels."
    lines = markup.fit(map(markup.table_row, rows), room - markup.size(legend) - 100)
    if len(lines) < len(rows) or targets != every_target:
        legend += " Some features or targets did not fit in this table."
    return "\n".join(lines) + "\n\n" + legend


def _kernels(cells: Iterable[Cell]) -> dict[tuple[str, str], dict[_Stage, set[str]]]:
    """By feature and target: the paths at each stage."""
    cells = list(cells)
    evidence = {(cell.feature, cell.target): cell.evidence for cell in cells if cell.evidence}
    kernels: dict[tuple[str, str], dict[_Stage, set[str]]] = defaultdict(lambda: defaultdict(set))
    for cell in cells:
        key, word = (cell.feature, cell.target), _CODE[cell.code]
        if cell.code == "implemented" and key in evidence:
            word = _EVIDENCE[evidence[key]]
        kernels[key][_Stage(word, _GATE[cell.gate])].add(cell.path)
    return kernels


def _entry(stages: dict[_Stage, set[str]]) -> str:
    parts = []
    for stage in sorted(stages, key=lambda stage: (not stage.overclaims, stage)):
        text = ", ".join(filter(None, stage))
        text += f" ({len(stages[stage])})" if _is_counted(stages) else ""
        parts.append(f"**{text}**" if stage.overclaims else text)
    return "; ".join(parts) or "-"


def _is_counted(stages: dict[_Stage, set[str]]) -> bool:
    return sum(map(len, stages.values())) > 1


def _naturally(name: str) -> list[tuple[int, str]]:
    """`sm90` before `sm100`."""
    return [(len(part) if part.isdecimal() else 0, part) for part in re.split(r"(\d+)", name)]
