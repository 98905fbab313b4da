"""What the views of the status say alike."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from lockstep.core.findings import count, some_of
from lockstep.core.groups import gathered
from lockstep.engine.status.model import Debt, KernelSet, MatrixRow, Status
from lockstep.output.matrix import Stages, kernel_label, stage_of
from lockstep.output.results import age
from lockstep.siblings.gaps.model import Side
from lockstep.source.families.naming import natural_order

NO_SIBLINGS = (
    "No sibling kernels were found. `lockstep discover` shows what was left out;"
    " name any that it missed under [family.NAME] in lockstep.toml."
)
GRID_LEGEND = (
    "Drift is the share of code that members do not share. A cell counts the kernel's gaps."
)
ONLY_DECLARED = "`lockstep status --discover` also compares the kernels outside the families"
_MOST_COLUMNS = 7
_MOST_NAMES = 3


def headline(status: Status) -> str:
    across = sum(kernels.spans_targets for kernels in status.sets)
    source = "discovered" if status.discovered else f"from {status.rules}"
    if _has_both(status):
        source = f"from {status.rules} and discovered"
    sets = f"{count(len(status.sets), 'sibling set')}, {source}"
    return f"{sets}; {across} across {count(len(status.targets), 'target')}" if across else sets


def gap_options(status: Status, name: str) -> list[str]:
    """Those of `lockstep status` that print the rule of a gap."""
    return ["--discover", "--gap", name] if _has_both(status) else ["--gap", name]


def _has_both(status: Status) -> bool:
    return status.discovered and any(kernels.is_declared for kernels in status.sets)


def grid(status: Status, sets: Sequence[KernelSet]) -> list[list[str]]:
    """A heading, and a row for each set. The commonest targets get a column each."""
    lacks = Counter((s.group, s.member.location) for gap in status.gaps for s in gap.lacks)
    used = Counter(m.target for s in sets if s.spans_targets for m in s.siblings.members)
    columns = sorted((target for target, _ in used.most_common(_MOST_COLUMNS)), key=natural_order)
    rows = [["set", "drift", *columns, "others" if columns else "members"]]
    for kernels in sets:
        name = kernels.siblings.name
        gaps = {m.target: str(lacks[name, m.location]) for m in kernels.siblings.members}
        cells = [gaps.pop(target, "-") if kernels.spans_targets else "-" for target in columns]
        others = listed([f"{target} {number}" for target, number in gaps.items()])
        rows.append([name, f"{kernels.drift:.0%}", *cells, others])
    return rows if any(row[-1] for row in rows[1:]) else [row[:-1] for row in rows]


def kernels_of(sides: Sequence[Side]) -> str:
    """`sm90, sm100 prefill`; or for several sets, `sm90 prefill, decode and 2 more`."""
    by_set = gathered((kernel_label(s.group, s.member.location), s.member.target) for s in sides)
    if len({side.member.target for side in sides}) == 1:
        return f"{sides[0].member.target} {listed(list(by_set))}"
    return listed([f"{'/'.join(targets)} {label}" for label, targets in by_set.items()], 2)


def stages(row: MatrixRow) -> dict[str, Stages]:
    """By target."""
    found: dict[str, Stages] = defaultdict(lambda: defaultdict(list))
    for cell in sorted(row.cells, key=lambda cell: natural_order(cell.target)):
        names = found[cell.target][stage_of(cell.code, cell.gate, cell.evidence)]
        if (label := kernel_label(cell.group, cell.kernel)) not in names:
            names.append(label)
    return found


def since(debt: Debt) -> str:
    made = debt.since
    return f"{age(made.date)}, {made.author}, {made.commit[:10]}" if made else ""


def listed(names: Sequence[str], most: int = _MOST_NAMES) -> str:
    return some_of(names, most)
