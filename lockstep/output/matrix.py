"""The table of features by targets, in which each cell names its kernels."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from lockstep.core.findings import Cell, some_of
from lockstep.output import markup
from lockstep.source.families.naming import natural_order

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
_MOST_KERNELS = 6


class Stage(NamedTuple):
    """How far a kernel has come with a feature, in the reader's words."""

    code: str
    gate: str

    @property
    def is_ported(self) -> bool:
        return self.code in ("ported", "validated", "unvalidated")

    @property
    def overclaims(self) -> bool:
        return self.gate == "advertised" and self.code not in ("ported", "validated", "unknown")

    @property
    def words(self) -> str:
        return ", ".join(filter(None, self))


Stages = dict[Stage, list[str]]
"""The names of one target's kernels at each stage."""


def stage_of(code: str, gate: str | None, evidence: str | None) -> Stage:
    word = _EVIDENCE[evidence] if evidence and code == "implemented" else _CODE[code]
    return Stage(word, _GATE[gate])


def kernel_label(group: str, location: str) -> str:
    """What tells a kernel from the others of its target: its set, or else its file."""
    return group.partition("/")[2] or group or location.rpartition("/")[2]


def render(cells: Sequence[Cell], room: int) -> str:
    evidence = {(cell.feature, cell.target): cell.evidence for cell in cells if cell.evidence}
    kernels: dict[tuple[str, str], Stages] = defaultdict(lambda: defaultdict(list))
    for cell in sorted(cells, key=lambda cell: cell.feature):
        key = cell.feature, cell.target
        stage = stage_of(cell.code, cell.gate, evidence.get(key))
        kernels[key][stage].append(kernel_label(cell.group, cell.path))
    return table(kernels, room)


def table(kernels: Mapping[tuple[str, str], Stages], room: int) -> str:
    """`kernels` is by feature and target."""
    features = list(dict.fromkeys(feature for feature, _ in kernels))
    every_target = sorted({target for _, target in kernels}, key=natural_order)
    targets = every_target[:_MOST_TARGETS]
    # Where all that a table shows is one set of siblings, its name would tell nothing.
    names = {name for stages in kernels.values() for own in stages.values() for name in own}
    entries = {key: _entry(stages, len(names) > 1) for key, stages in kernels.items()}
    cells = ([markup.code(f), *(entries.get((f, t), "-") for t in targets)] for f in features)
    rows = markup.table(["Feature", *map(markup.prose, targets)], cells)
    used = {word for stages in kernels.values() for stage in stages for word in stage}
    legend = " ".join(
        f"*{word.capitalize()}*: {text}." for word, text in _MEANINGS.items() if word in used
    )
    lines = markup.fit(rows, room - markup.size(legend) - 100)
    if len(lines) < len(rows) or targets != every_target:
        legend += " Some features or targets did not fit in this table."
    return "\n".join(lines) + "\n\n" + legend


def worst_first(stages: Iterable[Stage]) -> list[Stage]:
    return sorted(stages, key=lambda stage: (not stage.overclaims, stage.is_ported, stage))


def _entry(stages: Stages, named: bool) -> str:
    parts = []
    for stage in worst_first(stages):
        text = f"**{stage.words}**" if stage.overclaims else stage.words
        names = [markup.code(name) for name in sorted(set(stages[stage]), key=natural_order)]
        parts.append(f"{text}: {some_of(names, _MOST_KERNELS)}" if named else text)
    return "; ".join(parts) or "-"
