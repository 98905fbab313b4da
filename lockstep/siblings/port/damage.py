"""Signs that a text is half-written. A port from it would copy the damage."""

import re
import warnings
from functools import lru_cache

from lockstep.siblings.changes.edits import Revision
from lockstep.siblings.port.guards import opens_branch
from lockstep.source.brackets import marks
from lockstep.source.directives import CONTINUES, DIRECTIVE, OPENS
from lockstep.source.families.units import Unit
from lockstep.source.languages import PYTHON
from lockstep.source.model import Document, Statement
from lockstep.source.pieces import SyntaxProblem
from lockstep.source.reader import directive_word

# An upper-case name may be a macro that brings its own semicolon.
_STEP = re.compile(
    r"(?!(?:if|for|while|switch|else|__(?:align|attr|decl)\w*)\b)"
    r"(?:[a-z_][\w:.]*+\(|[^(){}\n=]++=)"
)
_LINE_GAP = r"(?<=[\w)\]]) *+\n\s*+(?=[a-z_])(?!(?:and|or|mutable|noexcept)\b)"


def damage_in(revision: Revision) -> str | None:
    """Before the change as well as after it: what repairs one member is no edit for the other."""
    before, after, path = revision.before, revision.after, revision.after.member.path
    if damage := half_written(after) or half_written(before, "was"):
        return damage
    if before.document is after.document:
        return None
    if (before.statements and not after.statements) or (before.functions and not after.functions):
        return f"{path} looks half-written (it has been emptied)"
    if _nested_comments(after.document) > _nested_comments(before.document):
        return f"{path} looks half-written (a comment runs into the next one)"
    return None


def half_written(unit: Unit, looks: str = "looks") -> str | None:
    if not (problem := _problem(unit.document)):
        return None
    if not unit.document.problem and (cut := _cut_by_directive(unit.document)):
        return (
            f"{unit.member.path}:{cut.line} is cut in two by an `#if`, which a port cannot follow"
        )
    line = unit.document.line_at(problem.offset)
    return f"{unit.member.path} {looks} half-written (line {line}: {problem.cause})"


def missing_semicolon(unit: Unit, statement: Statement) -> str | None:
    if not lacks_semicolon(statement):
        return None
    return f"{unit.member.path} looks half-written (line {statement.line}: a semicolon is missing)"


def lacks_semicolon(statement: Statement) -> bool:
    """Whether it is a call or an assignment that runs into the next statement, or to a brace."""
    language, function = statement.document.language, statement.function
    if language.is_indented or language.braces_every_block or not language.is_evaluated:
        return False
    if not function or statement.is_signature or function.header.code[0] == "#":
        return False
    code = statement.document.masked_text[statement.start : statement.end]
    if statement.kind == "directive" or not _STEP.match(code):
        return False
    following = statement.neighbour(1)
    if statement.kind == "simple" and code[-1] == ")" and following and following.kind == "close":
        return True
    return any(mark[0] not in "()[]{}" and not depth for mark, depth in marks(code, _LINE_GAP))


def is_valid(document: Document) -> bool:
    if _problem(document) or document.language is not PYTHON:
        return not _problem(document)
    with warnings.catch_warnings(action="ignore"):
        try:
            compile(document.text.encode(errors="replace"), "", "exec", dont_inherit=True)
        except SyntaxError as error:
            # Only the parser quotes the line, and it may be older than the code's own Python.
            return error.text is not None and _has_newer_syntax(document)
        except (ValueError, RecursionError, MemoryError):
            return _has_newer_syntax(document)
    return True


def _has_newer_syntax(document: Document) -> bool:
    from lockstep.source import python_tree

    return python_tree.is_valid(document)


@lru_cache(maxsize=16)
def _problem(document: Document) -> SyntaxProblem | None:
    return document.problem or _unpaired_directive(document)


def _unpaired_directive(document: Document) -> SyntaxProblem | None:
    directives = [statement for statement in document.statements if statement.kind == "directive"]
    closed = {s.opener for s in directives if not opens_branch(s)}
    for directive in directives:
        word = directive_word(directive)
        if word in OPENS and directive not in closed:
            return SyntaxProblem(directive.start, "this `#if` is never closed")
        if (word in CONTINUES or word == "endif") and not directive.opener:
            return SyntaxProblem(directive.start, f"this `#{word}` has no `#if`")
    return None


def _cut_by_directive(document: Document) -> Statement | None:
    """A statement that starts under an `#if` and ends after it, or the reverse, in a sound file."""

    def opened(start: int, end: int) -> int:
        words = [found[2] for found in DIRECTIVE.finditer(document.masked_text, start, end)]
        return sum(word in OPENS for word in words) - words.count("endif")

    if not document.language.has_preprocessor or opened(0, len(document.text)):
        return None
    code = (s for s in document.statements if s.kind != "directive")
    return next((s for s in code if opened(s.start, s.end)), None)


def _nested_comments(document: Document) -> int:
    blocks = (comment.text for comment in document.comments if comment.text.startswith("/*"))
    return sum("/*" in text[2:] for text in blocks) if document.language.has_preprocessor else 0
