"""The lines that probes/forms.ptx stands for. Its head explains the notation."""

import re
from collections.abc import Iterator
from itertools import product

_NAME = re.compile(r"\$([A-Z]+|[a-z]+\d?)")
_VECTOR = re.compile(r"\{(\w)\*(\d+)\}")


def instructions_of(text: str) -> Iterator[str]:
    lines = [line for line in text.splitlines() if line and not line.startswith("//")]
    named = dict(line[1:].split(" = ") for line in lines if line.startswith("$"))
    for line in lines:
        if not line.startswith("$"):
            for linked in _resolved(line, named):
                for chosen in _choices(linked):
                    yield _VECTOR.sub(_vector, chosen).replace("!", "|")


def _vector(found: re.Match[str]) -> str:
    return "{" + ",".join([found[1]] * int(found[2])) + "}"


def _resolved(line: str, named: dict[str, str]) -> Iterator[str]:
    if not (found := _NAME.search(line)):
        yield line
        return
    name = found[1]
    for value in dict.fromkeys(_choices(named[name])) if name.isupper() else [named[name]]:
        replaced = _NAME.sub(lambda other: value if other[1] == name else other[0], line)  # noqa: B023
        yield from _resolved(replaced, named)


def _choices(text: str) -> list[str]:
    finished: list[list[str]] = [[]]
    """For each open parenthesis, its choices so far."""
    growing = [[""]]
    for piece in re.split(r"([(|)])", text):
        if piece == "(":
            finished.append([])
            growing.append([""])
        elif piece == "|":
            finished[-1] += growing[-1]
            growing[-1] = [""]
        else:
            endings = finished.pop() + growing.pop() if piece == ")" else [piece]
            growing[-1] = [start + end for start, end in product(growing[-1], endings)]
    return growing[0]
