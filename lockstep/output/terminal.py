"""What may reach a terminal or a CI log. Paths and source text come from untrusted trees."""

import os
import re
import sys

_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "blue": "34"}
_STYLES |= {"magenta": "35", "cyan": "36"}
_TAB_WIDTH = 4

# CI runners obey `::name::` at the start of a line, and `##[name]` or `##vso[name]` anywhere in it.
_LOG_COMMAND = re.compile(r"^\s*:(?=:)|##(?:vso)?(?=\[)")


def printable(text: str) -> str:
    """One line, with control, escape and bidi characters spelled out and CI commands broken."""
    if not text.isprintable():
        text = "".join(
            c if c.isprintable() else ascii(c)[1:-1] for c in text.expandtabs(_TAB_WIDTH)
        )
    return _LOG_COMMAND.sub(r"\g<0>\\", text)


def clip(text: str, width: int | None) -> str:
    """`printable`, and at most `width` characters long."""
    if width is None:
        return printable(text)
    text = printable(text[: width + 1])
    return text if len(text) <= width else text[: width - 3] + "..."


def use_colour() -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return sys.stdout is not None and sys.stdout.isatty()


def paint(text: str, style: str, colour: bool = True) -> str:
    """`style` is words such as `bold red`. The text has to be printable already."""
    if not (colour and text and style):
        return text
    return f"\x1b[{';'.join(_STYLES[word] for word in style.split())}m{text}\x1b[0m"
