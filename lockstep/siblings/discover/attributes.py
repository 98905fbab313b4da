"""What `.gitattributes` files say is generated or vendored."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from lockstep.core import globs
from lockstep.core.facts import Facts

_SETTING = re.compile(r"([-!]?)(?:linguist|gitlab)-(generated|vendored)(?:=(\w+))?")


class _AttributeLine(NamedTuple):
    pattern: str
    attribute: str
    value: bool | None


class Attributes:
    def __init__(self, facts: Facts) -> None:
        files = sorted(facts.glob("**/.gitattributes"), key=lambda path: path.count("/"))
        self._lines = [line for file in files for line in _lines(facts, file)]

    def says(self, path: str, attribute: str) -> bool | None:
        """The last line that matches decides, and deeper files come later."""
        for line in reversed(self._lines):
            if line.attribute == attribute and globs.compiled(line.pattern).fullmatch(path):
                return line.value
        return None


def _lines(facts: Facts, file: str) -> Iterator[_AttributeLine]:
    for line in facts.text_if_any(file).splitlines():
        pattern, *settings = re.findall(r'"[^"]*"|\S+', line) or ["#"]
        if pattern.startswith("#"):
            continue
        pattern = pattern.strip('"').replace("{", "[{]")
        anchored = pattern.lstrip("/") if "/" in pattern else f"**/{pattern}"
        for setting in filter(None, map(_SETTING.fullmatch, settings)):
            value = None if setting[1] == "!" else not setting[1] and setting[3] != "false"
            yield _AttributeLine(
                posixpath.join(posixpath.dirname(file), anchored), setting[2], value
            )
