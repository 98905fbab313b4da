"""The kernels that host code requires by name."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lockstep.core.facts import Facts
from lockstep.source.languages import language_of
from lockstep.source.lexer import layers

_STRING = re.compile(r"""["']([\w.:-]+)["']""")


class KernelLookup(NamedTuple):
    module: str | None
    kernel: str


def lookups_in(facts: Facts, path: str, functions: Sequence[str]) -> dict[KernelLookup, int]:
    """The line of each call that ends in `"kernel")` or `"module", "kernel")`."""
    text = facts.text(path) if facts.exists(path) else ""
    if not any(function in text for function in functions):
        return {}
    code, masked_text, _ = layers(text, language_of(path))
    found: dict[KernelLookup, int] = {}
    line, counted = 1, 0
    for call in re.finditer(
        rf"\b(?:{'|'.join(map(re.escape, functions))})\s*+\(([^()]*+)\)", masked_text
    ):
        arguments = code[slice(*call.span(1))].strip().removesuffix(",").split(",")
        *_, module, kernel = (None, *(_STRING.fullmatch(a.strip()) for a in arguments))
        line, counted = line + text.count("\n", counted, call.start()), call.start()
        if kernel:
            found.setdefault(KernelLookup(module[1] if module else None, kernel[1]), line)
    return found
