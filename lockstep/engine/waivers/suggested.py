"""The comments that would waive a finding, and where one can stand."""

import re

from lockstep.core.errors import UnreadableError
from lockstep.core.findings import Finding
from lockstep.engine.waivers.unused import UNUSED
from lockstep.source.languages import PYTHON, is_source
from lockstep.source.reader import parse_document


def comments_for(finding: Finding) -> list[str]:
    """Each up to its reason, which only the user knows."""
    if finding.rule == UNUSED:
        return []
    named = re.findall(r"`(lockstep: [^`]+?) --[^`]*`", finding.next_step)
    if named and finding.target and finding.rule in ("unported-change", "unported-feature"):
        named.append(f"lockstep: todo {finding.target}")
    return list(dict.fromkeys(named)) or [f"lockstep: ignore[{finding.rule}]"]


def comment_above(text: str, path: str, line: int, comment: str) -> tuple[int, str] | None:
    """A new line and its number: at `line`, or else where its statement starts.

    None if it would change the code in both places, as it would inside a string.
    """
    read_as = f"{path}.py" if path.endswith(".toml") else path
    lines = text.split("\n")
    if not is_source(read_as) or not 1 <= line <= len(lines):
        return None
    try:
        document = parse_document(text, read_as)
    except UnreadableError:
        return None
    is_python = document.language.name == PYTHON.name
    statement = document.statement_at(document.line_starts[line - 1] + len(lines[line - 1]))
    for number in (line, statement.line if statement else line):
        is_continued = number > 1 and lines[number - 2].rstrip().endswith("\\")
        margin = lines[number - 1].removesuffix(lines[number - 1].lstrip())
        form = "# {} -- " if is_python else "/* {} --  */ \\" if is_continued else "// {} -- "
        new = margin + form.format(comment)
        after = parse_document(
            "\n".join([*lines[: number - 1], new, *lines[number - 1 :]]), read_as
        )
        is_comment = len(after.comments) == len(document.comments) + 1
        if is_comment and not (is_python and is_continued):
            return number, new
    return None
