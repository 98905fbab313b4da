"""The status as markdown, for an issue or the summary of a CI job."""

from collections.abc import Iterator, Sequence

from lockstep.engine.status.model import Status
from lockstep.output import markup, matrix
from lockstep.output.excerpts import place
from lockstep.output.views import status_words as words
from lockstep.output.views import support

# Four sections of this size fit into the 65,536 characters of a GitHub issue.
_ROOM = 15_000
_MOST_ROWS = 20


def render(status: Status, *, everything: bool = False) -> str:
    if not status.sets and not status.matrix and not status.operations:
        return markup.prose(words.NO_SIBLINGS)
    return "\n\n".join(_blocks(status, None if everything else _MOST_ROWS))


def _blocks(status: Status, most: int | None) -> Iterator[str]:
    yield "## Kernels"
    yield f"{markup.prose(words.headline(status))}. {words.GRID_LEGEND}"
    heading, *rows = words.grid(status, status.sets[:most])
    cells = [[markup.code(name), drift, *map(_plain, rest)] for name, drift, *rest in rows]
    yield _table(list(map(markup.prose, heading)), cells, len(status.sets), most)
    kernels = {
        (row.name, target): stages
        for row in status.matrix
        if row.kind == "feature"
        for target, stages in words.stages(row).items()
    }
    if kernels:
        yield from ("## Features", matrix.table(kernels, _ROOM))
    if status.operations:
        yield support.markdown(status.operations)
    yield "## Gaps"
    gaps = [
        [
            markup.code(gap.name),
            ", ".join(map(markup.code, gap.symbols)),
            markup.prose(words.kernels_of(gap.lacks)),
            markup.code(place(gap.has[0].sites[0])),
        ]
        for gap in status.gaps[:most]
    ]
    if gaps:
        options = " ".join(words.gap_options(status, "NAME"))
        yield f"`lockstep status {options}` prints the rule that enforces one."
        yield _table(["Gap", "Symbols", "Not in", "As in"], gaps, len(status.gaps), most)
    else:
        yield "No sibling has a feature that another lacks and that no rule declares."
    if not status.discovered:
        yield f"{words.ONLY_DECLARED}."
    owed = [
        [markup.prose(d.message), markup.code(place(d.site)), markup.prose(words.since(d))]
        for d in status.owed[:most]
    ]
    if owed:
        yield from ("## Owed", _table(["Port", "Where", "Since"], owed, len(status.owed), most))


def _plain(cell: str) -> str:
    return cell if cell == "-" else markup.prose(cell)


def _table(heading: list[str], rows: Sequence[list[str]], total: int, most: int | None) -> str:
    lines = markup.table(heading, rows)
    lines = markup.fit(lines, _ROOM, gap=1) if most else lines
    rest = total - (len(lines) - 2)
    return "\n".join(lines) + (f"\n\nAnd {rest:,} more; `--all` shows all." if rest else "")
