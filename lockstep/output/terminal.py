"""What may reach a terminal or a CI log. Paths and source text come from untrusted trees."""

import os
import re
import sys
from collections.abc import Iterator

_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "blue": "34"}
_STYLES |= {"magenta": "35", "cyan": "36"}
_TAB_WIDTH = 4

# CI runners obey `::name::` at the start of a line, and `##[name]` or `##vso[name]` anywhere in it.
_LEADING_COMMAND = re.compile(r"^ *:(?=:)")
_INNER_COMMAND = re.compile(r"(##(?:vso)?)\[", re.IGNORECASE)
# Narrower, for source that has to stay exact: a line of C++ may well start with `::cuda::`.
_OBEYED = (
    r"(?i)[\a\b\x0e\x1b\x80-\x9f\u202a-\u202e\u2066-\u2069]|##(?:vso)?\["
    r"|(?:^|[\r\n])[^\S\r\n]*::(?:error|warning|notice|debug|echo|(?:end)?group|\w+-\w+)(?: |::)"
)


def would_be_obeyed(text: str) -> bool:
    """Whether a terminal or a CI runner would act on `text`, if it were printed as it is."""
    return re.search(_OBEYED, text) is not None


def printable(text: str) -> str:
    """One line, with control, escape and bidi characters spelled out and CI commands broken."""
    return _LEADING_COMMAND.sub(r"\g<0>\\", clip(text, None))


def clip(text: str, width: int | None) -> str:
    """Like `printable`, for text that does not start its line. At most `width` characters."""
    text = text[: width and width + 1]
    if not text.isprintable():
        text = text.expandtabs(_TAB_WIDTH)
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    text = _INNER_COMMAND.sub(r"\1\\[", text)
    return text if width is None or len(text) <= width else text[: width - 3] + "..."


def inert(document: str) -> str:
    """JSON or TOML with the same values, in which no string acts as a command in a CI log."""
    return _INNER_COMMAND.sub(r"\1\\u005b", document)


def use_colour() -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return sys.stdout is not None and sys.stdout.isatty()


def columns(rows: list[list[str]], styles: dict[str, str], colour: bool) -> Iterator[str]:
    """The first row is the heading. `styles` is by a cell's text, which is printable already."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            paint(cell, "dim" if row is rows[0] else styles.get(cell, ""), colour)
            + " " * (width - len(cell))
            for cell, width in zip(row, widths, strict=True)
        )
        yield f"  {'  '.join(cells)}".rstrip()


def paint(text: str, style: str, colour: bool = True) -> str:
    """`style` is words such as `bold red`. The text has to be printable already."""
    if not (colour and text and style):
        return text
    return f"\x1b[{';'.join(_STYLES[word] for word in style.split())}m{text}\x1b[0m"
