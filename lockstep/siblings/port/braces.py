"""Give braces to an `if`, an `else` or a loop of the sibling that has none, and needs them now."""

from collections.abc import Iterable, Iterator
from math import inf

from lockstep.siblings.port.plan import Replacement
from lockstep.siblings.port.transplant import (
    ends_line,
    indent_step,
    line_end,
    line_start,
    margin_of,
    starts_line,
)
from lockstep.source.model import Statement


def braces(header: Statement, inside: Iterable[Replacement], order: float) -> Iterator[Replacement]:
    """Around its body and the insertions `inside`. `order` places the closing one among others."""
    document, margin = header.document, margin_of(header)
    text, last = document.text, header.block_end
    end = max((replacement.start for replacement in inside), default=0)
    is_in_macro = document.code[: line_start(text, header.start)].endswith("\\\n")
    if is_in_macro or not (starts_line(header) and ends_line(last)):
        yield Replacement(header.end, header.end, " {", -inf)
        yield Replacement(max(end, last.end), max(end, last.end), " }", order)
        return
    if _has_braces_on_own_lines(header):
        at = line_end(text, header.end) - 1 if ends_line(header) else header.end
        yield Replacement(at, at, f"\n{margin}{{", -inf)
    else:
        yield Replacement(header.end, header.end, " {", -inf)
    body = document.statements[header.index + 1]
    if not ends_line(header) and text[header.end : body.start].isspace():
        yield Replacement(header.end, body.start, f"\n{margin}{indent_step(document)}")
    end = max(end, line_end(text, last.end))
    yield Replacement(end, end, f"{margin}}}\n", order)


def _has_braces_on_own_lines(header: Statement) -> bool:
    """As the function's other blocks have them, or else the function itself."""
    statements = header.function.statements if header.function else []
    braced = [s for s in statements if s.kind == "header" and s.code.endswith("{")]
    return any(not s.code[:-1].rpartition("\n")[2].strip() for s in braced[1:2] or braced)
