"""Operations by back end: what each gate admits, and whether its dispatch keeps the promise."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from lockstep.core.findings import count
from lockstep.output import markup
from lockstep.output.terminal import clip, columns, paint, printable
from lockstep.semantics.gates.results import OperationSupport
from lockstep.semantics.gates.support.matrix import Matrix

MEANINGS = {
    "admitted": "and implemented",
    "overclaimed": "some admitted input is refused",
    "implemented": "but never admitted",
    "unchecked": "admitted, with a doubt",
}
_STYLES = {
    "admitted": "green",
    "overclaimed": "red",
    "implemented": "yellow",
    "unchecked": "yellow",
}
_LEGEND = "; ".join(f"{state}: {meaning}" for state, meaning in MEANINGS.items())


def text(matrix: Matrix, colour: bool) -> Iterator[str]:
    heading, *rows = _grid(matrix)
    yield f"{paint('Operations', 'bold', colour)}: {len(rows)} by {count(len(matrix), 'back end')}"
    yield from _aligned([heading, *rows], colour)
    yield from (paint(f"  {state}: {words}", "dim", colour) for state, words in MEANINGS.items())
    yield "`lockstep table --row OPERATION` shows what is refused, and where."


def summary(matrix: Matrix, colour: bool) -> Iterator[str]:
    """For a screen that has no room for every operation."""
    yield f"{paint('Operations', 'bold', colour)}: `lockstep table` lists them"
    yield from _aligned(_totals(matrix), colour)


def details(matrix: Matrix, colour: bool) -> Iterator[str]:
    for name in operation_names(matrix):
        yield paint(printable(name), "bold", colour)
        for dispatch, operations in matrix.items():
            if found := operations.get(name):
                state = paint(found.state, _STYLES.get(found.state, "dim"), colour)
                place = printable(f"{found.gate.path}:{found.gate.line}")
                yield f"  {printable(dispatch)}: {state} at {place}"
                yield from (f"    {clip(line, None)}" for line in _reasons(found))


def markdown(matrix: Matrix) -> str:
    heading, *rows = _grid(matrix)
    cells = (
        [markup.code(name), *(f"**{s}**" if s == "overclaimed" else s for s in states)]
        for name, *states in rows
    )
    lines = markup.table(list(map(markup.prose, heading)), cells)
    return f"## Operations\n\n{_LEGEND}.\n\n" + "\n".join(lines)


def plain(matrix: Matrix) -> dict[str, Any]:
    """For JSON."""
    return {
        dispatch: {name: _plain(found) for name, found in operations.items()}
        for dispatch, operations in matrix.items()
    }


def _plain(found: OperationSupport) -> dict[str, Any]:
    return {
        "state": found.state,
        "admitted": found.is_admitted,
        "implemented": found.is_implemented,
        "path": found.gate.path,
        "line": found.gate.line,
        "refusals": [
            {"inputs": r.text, "kind": r.kind, "path": r.evidence.path, "line": r.evidence.line}
            for r in found.refusals
        ],
        "unfollowed": [{"why": s.label, "path": s.path, "line": s.line} for s in found.unfollowed],
    }


def _reasons(found: OperationSupport) -> Iterator[str]:
    for refusal in found.refusals:
        at = refusal.evidence
        yield f"{refusal.kind}: {refusal.text or 'every input'} ({at.path}:{at.line})"
    yield from (f"{place.label} ({place.path}:{place.line})" for place in found.unfollowed)


def operation_names(matrix: Matrix) -> list[str]:
    return sorted({name for operations in matrix.values() for name in operations})


def _grid(matrix: Matrix) -> list[list[str]]:
    def cell(found: OperationSupport | None) -> str:
        return "-" if found is None or found.state == "absent" else found.state

    rows = (
        [name, *(cell(each.get(name)) for each in matrix.values())]
        for name in operation_names(matrix)
    )
    return [["operation", *matrix], *rows]


def _totals(matrix: Matrix) -> list[list[str]]:
    counts = {name: Counter[str](o.state for o in found.values()) for name, found in matrix.items()}
    rows = (
        [name, *(str(counted[state]) for state in MEANINGS)] for name, counted in counts.items()
    )
    return [["back end", *MEANINGS], *rows]


def _aligned(rows: list[list[str]], colour: bool) -> Iterator[str]:
    return columns([list(map(printable, row)) for row in rows], _STYLES, colour)
