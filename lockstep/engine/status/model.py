"""The one value that every view of `lockstep status` shows."""

from typing import Literal

from msgspec import Struct

from lockstep.core.findings import Site
from lockstep.core.snapshot.blame import Authorship
from lockstep.semantics.gates.support.matrix import Matrix
from lockstep.siblings.features.verdict import Code
from lockstep.siblings.gaps.model import Gap
from lockstep.source.families.sets import SiblingSet


class KernelSet(Struct, frozen=True, kw_only=True):
    siblings: SiblingSet
    """Its name and its members, each with its target."""
    drift: float
    """From 0 to 1: the share of code that its two least alike members do not have in common."""
    spans_targets: bool
    """False for variants within a target, whose members' `target` is a dtype or another word."""
    is_declared: bool = False


class MatrixCell(Struct, frozen=True, kw_only=True):
    """Where one row of the matrix stands in one kernel."""

    target: str
    kernel: str
    """`path` or `path::function`."""
    group: str
    """The name of the kernel's set, if it is in one."""
    code: Code
    gate: Literal["advertised", "withheld", "unknown"] | None = None
    evidence: Literal["missing", "passed", "failed", "stale"] | None = None
    sites: tuple[Site, ...] = ()
    """In the kernel: where it has the feature, refuses it, or lacks a hunk."""
    related: tuple[Site, ...] = ()
    """Elsewhere: the sibling's hunks, and the line of the table that offers or withholds it."""


class MatrixRow(Struct, frozen=True, kw_only=True):
    name: str
    kind: Literal["feature", "gap"]
    cells: tuple[MatrixCell, ...]


class Debt(Struct, frozen=True, kw_only=True):
    """A port that is owed."""

    message: str
    site: Site
    """Where it has to go."""
    origin: Site | None
    """The sibling's code."""
    since: Authorship | None
    """Of the sibling's code, if git knows."""
    next_step: str


class Status(Struct, frozen=True, kw_only=True):
    tree: str
    """What to call the tree."""
    rules: str | None
    """What to call the rules, if there are any."""
    discovered: bool
    """Whether the sets were looked for, rather than only taken from the rules."""
    targets: tuple[str, ...]
    """Of the sets that span targets, in natural order."""
    sets: tuple[KernelSet, ...]
    """Those that span targets first, and among them those with the weightiest gaps."""
    gaps: tuple[Gap, ...]
    """The best first."""
    matrix: tuple[MatrixRow, ...]
    """The declared features, and then a row for each gap, under the gap's name."""
    owed: tuple[Debt, ...]
    """The oldest first."""
    operations: Matrix = {}
    """What each `[dispatch.*]` admits and implements."""
    problems: tuple[str, ...] = ()
    """What could not be read. Any of these means exit code 2."""
