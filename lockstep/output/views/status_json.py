"""The status as JSON."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict

from lockstep.engine.status.model import Debt, KernelSet, MatrixCell, Status
from lockstep.output.formats.json import dumps, site_fields
from lockstep.output.views import support
from lockstep.siblings.gaps.model import Gap, Side

VERSION = 1


def render(status: Status) -> str:
    matrix = [
        {"name": row.name, "kind": row.kind, "cells": list(map(_cell, row.cells))}
        for row in status.matrix
    ]
    return dumps(
        {
            "version": VERSION,
            "rules": status.rules,
            "discovered": status.discovered,
            "targets": status.targets,
            "sets": list(map(_set, status.sets)),
            "gaps": list(map(_gap, status.gaps)),
            "matrix": matrix,
            "operations": support.plain(status.operations),
            "owed": list(map(_debt, status.owed)),
            "problems": status.problems,
        }
    )


def _set(kernels: KernelSet) -> dict[str, Any]:
    return {
        "name": kernels.siblings.name,
        "members": [member.location for member in kernels.siblings.members],
        "targets": [member.target for member in kernels.siblings.members],
        "drift": kernels.drift,
        "spans_targets": kernels.spans_targets,
    }


def _gap(gap: Gap) -> dict[str, Any]:
    return {
        "name": gap.name,
        "symbols": gap.symbols,
        "has": _paths(gap.has),
        "lacks": _paths(gap.lacks),
        "score": gap.score,
    }


def _paths(sides: Sequence[Side]) -> list[str]:
    return list(dict.fromkeys(side.member.path for side in sides))


def _cell(cell: MatrixCell) -> dict[str, Any]:
    return {
        "target": cell.target,
        "kernel": cell.kernel,
        "set": cell.group or None,
        "state": cell.code,
        "gate": cell.gate,
        "evidence": cell.evidence,
        "sites": list(map(site_fields, cell.sites)),
        "related": list(map(site_fields, cell.related)),
    }


def _debt(debt: Debt) -> dict[str, Any]:
    return {
        "message": debt.message,
        "site": site_fields(debt.site),
        "origin": debt.origin and site_fields(debt.origin),
        "since": debt.since and asdict(debt.since),
        "next": debt.next_step,
    }
