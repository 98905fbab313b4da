"""The differences between two siblings: side by side, or one above the other."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, zip_longest
from typing import NamedTuple

from lockstep.core.findings import count
from lockstep.output.terminal import clip, paint, printable
from lockstep.output.views.diff_rows import DiffSection, DiffSide, Line, MemberDiff

SIDE_BY_SIDE_COLUMNS = 120

_MARKS = {"same": " ", "changed": "|", "ours": "<", "theirs": ">"}
_NUMBER_WIDTH = 5
_KEPT_CHUNKS = 2
"""Of a long passage that both sides share, this many space-separated chunks stay at each end."""
_OWN_FUNCTION_LINES = 3


class Layout(NamedTuple):
    width: int
    side_by_side: bool
    colour: bool
    full: bool


class _Word(NamedTuple):
    text: str
    style: str


def render(differences: MemberDiff, layout: Layout, feature: str | None) -> str:
    a, b = differences.a.member, differences.b.member
    lines = [
        paint(printable(f"--- {a.location} ({a.target})"), "bold red", layout.colour),
        paint(printable(f"+++ {b.location} ({b.target})"), "bold green", layout.colour),
    ]
    for section in differences.sections:
        lines += ("", paint(printable(f"@@ {section.title}"), "cyan", layout.colour))
        lines += _section(section, layout)
    return "\n".join((*lines, "", printable(_summary(differences, feature))))


def _summary(differences: MemberDiff, feature: str | None) -> str:
    passages = (passage for section in differences.sections for passage in section.passages)
    states = Counter(line.state for passage in passages for line in passage)
    about = f" in {feature}" if feature else ""
    shared = f"{count(differences.shared, 'statement')} shared"
    if not differences.sections:
        return f"No differences{about}; {shared}."
    return (
        f"Differences{about}: {states['changed']:,} changed,"
        f" {states['ours']:,} only in {differences.a.member.target},"
        f" {states['theirs']:,} only in {differences.b.member.target}; {shared}."
    )


def _section(section: DiffSection, layout: Layout) -> Iterator[str]:
    draw = _beside if layout.side_by_side else _above
    for position, passage in enumerate(section.passages):
        if position:
            yield paint(f"{'...':>{_NUMBER_WIDTH}}", "dim", layout.colour)
        folds = section.is_one_sided and not layout.full
        shown = passage[:_OWN_FUNCTION_LINES] if folds else passage
        for line in shown:
            yield from draw(line, layout)
        if rest := len(passage) - len(shown):
            yield f"{'...':>{_NUMBER_WIDTH}} {count(rest, 'more statement')}; see --full"


def _above(line: Line, layout: Layout) -> Iterator[str]:
    sides = [("-", line.ours, "red"), ("+", line.theirs, "green")]
    for sign, side, style in [(" ", line.ours, "dim")] if line.state == "same" else sides:
        for text, _ in _cell(side, line, style, layout.width - 1, layout):
            yield paint(sign, style, layout.colour and sign != " ") + text


def _beside(line: Line, layout: Layout) -> Iterator[str]:
    width = (layout.width - 3) // 2
    styles = ("dim", "dim") if line.state == "same" else ("red", "green")
    left, right = (
        _cell(side, line, style, width, layout)
        for side, style in zip(line[1:], styles, strict=True)
    )
    for (ours, used), (theirs, _) in zip_longest(left, right, fillvalue=("", 0)):
        yield f"{ours}{' ' * (width - used)} {_MARKS[line.state]} {theirs}".rstrip()


def _cell(
    side: DiffSide | None, line: Line, style: str, width: int, layout: Layout
) -> list[tuple[str, int]]:
    """The lines of one statement, each with the columns that it takes."""
    if not side:
        return []
    statement = side.statement
    outer = statement.function.header.depth if statement.function else 0
    depth = max(statement.depth - outer - (statement.kind == "close"), 0)
    indent = " " * min(2 * depth, width // 4)
    room = max(width - _NUMBER_WIDTH - len(indent) - 3, 10)
    rows = _wrapped(_words(side, line, style, layout.full), room)
    if line.state == "same" and len(rows) > 1 and not layout.full:
        rows = [[*_wrapped(rows[0], room - 4)[0], _Word(" ...", style)]]
    cells = []
    for position, row in enumerate(rows):
        number = "" if position else str(statement.line)
        lead = f"{number:>{_NUMBER_WIDTH}} {indent}{'  ' if position else ''}"
        runs = [
            (clip("".join(word.text for word in words), None), run_style)
            for run_style, words in groupby(row, key=lambda word: word.style)
        ]
        text = "".join(paint(*run, layout.colour) for run in runs)
        cells.append((lead + text, len(lead) + sum(len(run[0]) for run in runs)))
    return cells


def _words(side: DiffSide, line: Line, style: str, full: bool) -> list[_Word]:
    """The tokens as they are written, with one space for any gap."""
    document, words = side.statement.document, []
    tokens = side.statement.spelled
    for before, token in zip((None, *tokens), tokens, strict=False):
        gap = document.code[before.end : token.start] if before else ""
        hugs = "\n" in gap and before and (before.text in "([" or token.text in ")]")
        text = " " * bool(gap.strip(",") and not hugs) + document.text[token.start : token.end]
        is_marked = line.state != "changed" or token in side.differing
        words.append(_Word(clip(text, None if full else 200), style if is_marked else ""))
    if line.state != "changed" or full:
        return words
    folded: list[_Word] = []
    for is_shared, group in groupby(_chunks(words), key=lambda c: not any(w.style for w in c)):
        run = list(group)
        if is_shared and len(run) > 4 * _KEPT_CHUNKS:
            run[_KEPT_CHUNKS:-_KEPT_CHUNKS] = [[_Word(" ...", "dim")]]
        folded += (word for chunk in run for word in chunk)
    return folded


def _chunks(words: list[_Word]) -> list[list[_Word]]:
    """The words between one space and the next."""
    chunks: list[list[_Word]] = []
    for word in words:
        if not chunks or word.text.startswith(" "):
            chunks.append([])
        chunks[-1].append(word)
    return chunks


def _wrapped(words: list[_Word], room: int) -> list[list[_Word]]:
    """Lines break at a space if they can, and else between tokens, and else inside one."""
    rows: list[list[_Word]] = [[]]
    used = 0
    for chunk in _chunks(words):
        length = sum(len(word.text) for word in chunk)
        used = room if used and used + length > room >= length else used
        for word in chunk:
            for start in range(0, len(word.text), room):
                text = word.text[start : start + room]
                if used + len(text) > room:
                    rows.append([])
                    text, used = text.lstrip(), 0
                rows[-1].append(_Word(text, word.style))
                used += len(text)
    return rows
