"""Untrusted text as GitHub markdown. All but plain words goes into code, where it is inert."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from lockstep.output.terminal import clip, printable
from lockstep.source.languages import fence_name

_LONGEST = 600
_WORD = re.compile(r"(?:`[^`]+`|\S)+")
_PARTS = re.compile(r"""([("]*)(.*?)((?:'s)?[)",.;:?]*)""")
# No `_`, `*`, `@`, `#`, `<` or dotted name, and no `GH-12`, which is an issue too.
_PLAIN = re.compile(r"(?!(?:.*\W)?gh-\d)(?:[^\W_]+(?:[-'][^\W_]+|[.,]\d+)*)?", re.IGNORECASE)
_DATA = {".toml": "toml", ".json": "json"}


def code(text: str) -> str:
    text = clip(text, _LONGEST).strip() or " "
    ticks = "`" * (_longest_run(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def prose(text: str) -> str:
    """A sentence of a finding. What it has in backticks stays code."""
    return " ".join(map(_word, _WORD.findall(printable(clip(text, _LONGEST)))))


def fence(lines: Sequence[str], path: str) -> str:
    body = "\n".join(map(printable, lines))
    ticks = "`" * max(3, _longest_run(body) + 1)
    return f"{ticks}{syntax_of(path)}\n{body}\n{ticks}"


def syntax_of(path: str) -> str:
    return fence_name(path) or _DATA.get(PurePosixPath(path).suffix, "")


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """Its lines. Each cell is markdown already."""
    lines = (heading, ["---"] * len(heading), *rows)
    return ["| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines]


def size(text: str) -> int:
    """In bytes, which no way of counting characters exceeds."""
    return len(text.encode())


def fit(blocks: Iterable[str], room: int, gap: int = 2) -> list[str]:
    """As many of the first blocks as there is room for."""
    kept = []
    for block in blocks:
        room -= size(block) + gap
        if room < 0:
            break
        kept.append(block)
    return kept


def bullets(items: Sequence[str], room: int) -> str:
    """A list that says how many of its items there was no room for."""
    kept = fit((f"- {item}" for item in items), room - 30, gap=1)
    rest = len(items) - len(kept)
    return "\n".join([*kept, f"- and {rest:,} more"] if rest else kept)


def _word(word: str) -> str:
    parts = _PARTS.fullmatch(word)
    assert parts
    before, core, after = parts.groups()
    if _PLAIN.fullmatch(core):
        return word
    while after.startswith(")") and core.count("(") > core.count(")"):
        core, after = core + ")", after[1:]
    return before + code(re.sub("`([^`]+)`", r"\1", core)) + after


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
