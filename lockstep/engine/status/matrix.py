"""The rows of the matrix: where each feature and each gap stands in each kernel."""

from collections.abc import Iterator

from lockstep.core.facts import Facts
from lockstep.engine.rules.unported_feature import cells_of
from lockstep.engine.status.model import MatrixCell, MatrixRow
from lockstep.siblings.features import wording
from lockstep.siblings.features.status import KernelStatus, kernels
from lockstep.siblings.features.verdict import Code
from lockstep.siblings.gaps.model import Gap, Side


def feature_row(facts: Facts, name: str) -> MatrixRow:
    cells = (cell for kernel in kernels(facts, name) for cell in _cells(facts, kernel))
    return MatrixRow(name=name, kind="feature", cells=tuple(dict.fromkeys(cells)))


def gap_row(gap: Gap) -> MatrixRow:
    def cell(side: Side, code: Code) -> MatrixCell:
        sources = (s for s in gap.has if s.group == side.group and code != "implemented")
        return MatrixCell(
            target=side.member.target,
            kernel=side.member.location,
            group=side.group,
            code=code,
            sites=side.sites,
            related=next((source.sites for source in sources), ()),
        )

    cells = [cell(side, "implemented") for side in gap.has]
    cells += (cell(side, "partial" if side.sites else "absent") for side in gap.lacks)
    return MatrixRow(name=gap.name, kind="gap", cells=tuple(cells))


def _cells(facts: Facts, kernel: KernelStatus) -> Iterator[MatrixCell]:
    verdict = kernel.verdict
    for cell, offer in zip(cells_of(facts, kernel), kernel.offers_or_none, strict=False):
        alike = [other for other in kernel.offers if offer and other.offered is offer.offered]
        yield MatrixCell(
            target=cell.target,
            kernel=verdict.member.location,
            group=cell.group,
            code=cell.code,
            gate=cell.gate,
            evidence=cell.evidence,
            sites=verdict.sites,
            related=verdict.related + ((wording.gate_of(cell.feature, alike),) if alike else ()),
        )
