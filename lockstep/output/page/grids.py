"""The two tables by target: of features and gaps, and of kernels."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from lockstep.core.groups import grouped
from lockstep.engine.status.model import KernelSet, MatrixCell, MatrixRow, Status
from lockstep.output.matrix import Stage, kernel_label, stage_of, worst_first
from lockstep.source.families.naming import natural_order
from lockstep.source.families.sets import Member

OTHERS = "others"
_MOST_COLUMNS = 7
_GAP_WORDS = {"ported": "has it", "partly ported": "has part", "unported": "lacks it"}

Tone = Literal["bad", "lacking", "good", "plain"]


class KernelsAtStage(NamedTuple):
    words: str
    tone: Tone
    cells: list[MatrixCell]
    names: list[str]


class GridCell(NamedTuple):
    id: str
    column: str
    stages: list[KernelsAtStage]
    """The worst first."""


class GridRow(NamedTuple):
    row: MatrixRow
    symbols: Sequence[str]
    cells: list[GridCell]


class FeatureGrid(NamedTuple):
    columns: list[str]
    rows: list[GridRow]


class KernelRow(NamedTuple):
    kernels: KernelSet
    cells: list[list[tuple[Member, int]]]
    """For each column, its members and how many features and gaps each lacks."""


class KernelGrid(NamedTuple):
    columns: list[str]
    rows: list[KernelRow]


def feature_grid(status: Status, rows: Sequence[MatrixRow]) -> FeatureGrid:
    variants = {kernels.siblings.name for kernels in status.sets if not kernels.spans_targets}

    def target_of(cell: MatrixCell) -> str:
        return OTHERS if cell.group in variants else cell.target

    columns = _columns(target for row in rows for target in set(map(target_of, row.cells)))
    symbols = {gap.name: gap.symbols for gap in status.gaps}
    grid = []
    for number, row in enumerate(rows, 1):
        cells: dict[str, list[MatrixCell]] = {column: [] for column in columns}
        for cell in row.cells:
            cells[target_of(cell) if target_of(cell) in columns else OTHERS].append(cell)
        built = [
            GridCell(f"{row.kind}-{number}-{place}", column, _stages(row, cells[column], column))
            for place, column in enumerate(columns, 1)
        ]
        grid.append(GridRow(row, symbols.get(row.name, ()) if row.kind == "gap" else (), built))
    return FeatureGrid(columns, grid)


def kernel_grid(status: Status, *, spans_targets: bool) -> KernelGrid:
    sets = [kernels for kernels in status.sets if kernels.spans_targets == spans_targets]
    lacking = {
        (row.name, cell.kernel)
        for row in status.matrix
        for cell in row.cells
        if cell.code in ("absent", "partial")
    }
    lacks = Counter(kernel for _, kernel in lacking)
    columns = _columns(
        member.target if kernels.spans_targets else OTHERS
        for kernels in sets
        for member in kernels.siblings.members
    )
    rows = []
    for kernels in sets:
        cells: dict[str, list[tuple[Member, int]]] = {column: [] for column in columns}
        for member in kernels.siblings.members:
            has_column = kernels.spans_targets and member.target in columns
            cells[member.target if has_column else OTHERS].append((member, lacks[member.location]))
        rows.append(KernelRow(kernels, list(cells.values())))
    return KernelGrid(columns, rows)


def _columns(targets: Iterable[str]) -> list[str]:
    """The commonest targets get a column each, and the rest share one."""
    used = Counter(targets)
    own = [target for target, _ in used.most_common() if target != OTHERS][:_MOST_COLUMNS]
    return [*sorted(own, key=natural_order), *([OTHERS] if len(used) > len(own) else [])]


def _stages(row: MatrixRow, cells: Sequence[MatrixCell], column: str) -> list[KernelsAtStage]:
    by_stage = grouped(cells, lambda cell: stage_of(cell.code, cell.gate, cell.evidence))

    def name(cell: MatrixCell) -> str:
        label = kernel_label(cell.group, cell.kernel)
        return f"{cell.target} {label}" if column == OTHERS else label

    return [
        KernelsAtStage(
            _GAP_WORDS[stage.code] if row.kind == "gap" else stage.words,
            _tone(stage),
            by_stage[stage],
            sorted(set(map(name, by_stage[stage])), key=natural_order),
        )
        for stage in worst_first(by_stage)
    ]


def _tone(stage: Stage) -> Tone:
    if stage.overclaims:
        return "bad"
    if stage.is_ported:
        return "good"
    return "plain" if stage.code in ("refused", "unknown") else "lacking"
