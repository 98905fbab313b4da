"""The status on one screen."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from lockstep.core.findings import count
from lockstep.engine.status.model import Status
from lockstep.output.excerpts import place
from lockstep.output.matrix import worst_first
from lockstep.output.terminal import clip, paint, printable
from lockstep.output.views import status_words as words
from lockstep.output.views import support

Item = TypeVar("Item")

_WIDTH = 100
_NAME_WIDTH = 36
_OF_WORDS = ("set", "others", "members")
_SETS, _FEATURE_LINES, _GAPS, _DEBTS = 8, 10, 10, 3


def render(status: Status, *, everything: bool = False, colour: bool = False) -> str:
    if not status.sets and not status.matrix and not status.operations:
        return words.NO_SIBLINGS
    screen = _Screen(status, everything, colour)
    shown = support.text if everything else support.summary
    operations = shown(status.operations, colour) if status.operations else iter(())
    blocks = (
        screen.sets(),
        screen.features(),
        operations,
        screen.gaps(),
        screen.owed(),
        screen.next_steps(),
    )
    return "\n\n".join(filter(None, map("\n".join, blocks)))


class _Screen:
    def __init__(self, status: Status, everything: bool, colour: bool) -> None:
        self._status, self._everything, self._colour = status, everything, colour

    def sets(self) -> Iterator[str]:
        status = self._status
        shown = self._first(status.sets, _SETS)
        yield self._title("Kernels", words.headline(status), shown, status.sets)
        rows = [
            [clip(row[0], None if self._everything else _NAME_WIDTH), *map(printable, row[1:])]
            for row in words.grid(status, shown)
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows if shown else ():
            cells = (
                cell.ljust(width) if heading in _OF_WORDS else cell.rjust(width)
                for cell, width, heading in zip(row, widths, rows[0], strict=True)
            )
            yield self._line("  " + "  ".join(cells).rstrip(), "dim" if row is rows[0] else "")
        yield from [self._line(f"  {words.GRID_LEGEND}", "dim")] if shown else ()

    def features(self) -> Iterator[str]:
        rows = [row for row in self._status.matrix if row.kind == "feature"]
        width = max((len(row.name) for row in rows), default=0)
        lines = []
        for row in rows:
            by_target = words.stages(row)
            done = [t for t, stages in by_target.items() if all(s.is_ported for s in stages)]
            said = [(f"ported on {', '.join(done)}", "")] if done else []
            said += [
                (f"{target} {stage.words}: {self._listed(stages[stage])}", "red" * stage.overclaims)
                for target, stages in by_target.items()
                for stage in worst_first(stages)
                if not stage.is_ported
            ]
            for position, (text, style) in enumerate(said or [("no kernel uses it", "yellow")]):
                lines.append(self._line(f"  {'' if position else row.name:{width}}  {text}", style))
        if rows:
            shown = self._first(lines, _FEATURE_LINES)
            yield self._title("Features", f"{len(rows)} declared", shown, lines)
            yield from shown

    def gaps(self) -> Iterator[str]:
        gaps = self._status.gaps
        shown = self._first(gaps, _GAPS)
        what = "that one sibling has, another lacks and no rule declares"
        yield self._title("Gaps", f"{len(gaps) or 'none'} {what}", shown, gaps)
        width = min(max((len(gap.name) for gap in shown), default=0), _NAME_WIDTH)
        for gap in shown:
            how = "only partly in" if all(side.sites for side in gap.lacks) else "not in"
            yield self._line(f"  {gap.name:{width}}  {how} {words.kernels_of(gap.lacks)}")
            site = gap.has[0].sites[0]
            where = place(site)
            where = where if self._everything else "/".join(where.split("/")[-2:])
            yield self._line(f"  {'':{width}}  {where} has {self._listed(gap.symbols)}", "dim")

    def owed(self) -> Iterator[str]:
        owed = self._status.owed
        shown = self._first(owed, _DEBTS)
        if owed:
            yield self._title("Owed", count(len(owed), "port"), shown, owed)
        for debt in shown:
            yield self._line(f"  {debt.message}")
            said = (place(debt.site), words.since(debt))
            yield self._line(f"    {'; '.join(filter(None, said))}", "dim", whole=True)

    def next_steps(self) -> Iterator[str]:
        if gaps := self._status.gaps:
            command = " ".join(("lockstep status", *words.gap_options(self._status, gaps[0].name)))
            yield f"next: `{command}` prints the rule that enforces it"
        if not self._status.discovered:
            yield f"next: {words.ONLY_DECLARED}"
        if not self._status.rules:
            yield "next: `lockstep audit` finds past fixes that were never ported"

    def _title(
        self, title: str, text: str, shown: Sequence[object], every: Sequence[object]
    ) -> str:
        more = " (--all shows all)" if len(shown) < len(every) else ""
        return f"{paint(f'{title}:', 'bold', self._colour)} {clip(text, None)}{more}"

    def _line(self, text: str, style: str = "", *, whole: bool = False) -> str:
        width = None if whole or self._everything else _WIDTH
        return paint(printable(clip(text, width)), style, self._colour)

    def _first(self, items: Sequence[Item], most: int) -> Sequence[Item]:
        return items if self._everything else items[:most]

    def _listed(self, names: Sequence[str]) -> str:
        return ", ".join(names) if self._everything else words.listed(names)
