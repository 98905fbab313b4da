"""Functions told from their layout alone, for when reading a whole file would take too long."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lockstep.source.brackets import marks
from lockstep.source.languages import Language


class LikelyFunction(NamedTuple):
    name: str
    start: int
    end: int


def likely_functions(code: str, language: Language) -> Iterator[LikelyFunction]:
    heads, position = re.compile(language.function_line), 0
    while head := heads.search(code, position):
        if language.is_indented:
            position = head.end()
            dedent = re.compile(rf"\n[ \t]{{0,{len(head[1])}}}[^\s)\]]").search(code, position)
            yield LikelyFunction(head[2], position, dedent.start() if dedent else len(code))
        else:
            # Bodies are skipped: they are most of the text, and many lines in them look like heads.
            position = _body_end(code, head.end(), head[1])
            yield LikelyFunction(head[2], head.end(), position)


def _body_end(code: str, start: int, indent: str) -> int:
    """After the `}` that balances, or else the one that stands under the head."""
    for brace, depth in marks(code, start=start, brackets="{"):
        # The branches of an `#if` may each open the same block.
        if depth == 0 or code.endswith(f"\n{indent}}}", 0, brace.end()):
            return brace.end()
    return len(code)
