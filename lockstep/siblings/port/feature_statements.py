"""Add a feature's statements, guards and functions to a sibling, and reword its expressions."""

from collections.abc import Iterator
from itertools import takewhile

from lockstep.siblings.align.alignment import Alignment
from lockstep.siblings.align.sequences import equal_pairs
from lockstep.siblings.features.missing import MissingHunk
from lockstep.siblings.features.usage import extent
from lockstep.siblings.port import transplant
from lockstep.siblings.port.braces import braces
from lockstep.siblings.port.feature_expressions import reworded
from lockstep.siblings.port.feature_writer import hunk_of, place_in_source, writer
from lockstep.siblings.port.guards import is_braceless
from lockstep.siblings.port.plan import PortBlockedError, Replacement
from lockstep.siblings.port.transplant import ends_line, line_end, margin_of, starts_line
from lockstep.siblings.port.verify_order import orders_others
from lockstep.source.locals import local_names
from lockstep.source.model import Statement

_CONTINUATIONS = ("else", "elif")


def statement_replacements(found: list[MissingHunk]) -> Iterator[Replacement]:
    added: dict[Alignment, set[Statement]] = {}
    for gap in found:
        if gap.kind != "expression":
            added.setdefault(hunk_of(gap).alignment, set()).update(carried(gap))
    for gap in found:
        hunk = hunk_of(gap)
        if gap.kind == "expression" and hunk.statements[0] not in added.get(hunk.alignment, ()):
            yield from reworded(gap)
    for alignment, statements in added.items():
        for run in _runs(statements):
            shared = [s for s in run if s.kind != "close" and _shares(s, alignment)]
            if shared:
                yield _wrapped(run, shared, alignment)
                continue
            yield (insertion := _inserted(run, alignment))
            host = _host(run[0], alignment)
            if host and is_braceless(host):
                yield from braces(host, [insertion], 1 / (host.depth + 2))


def carried(gap: MissingHunk) -> list[Statement]:
    """What is written for a gap. A new `if` takes its other branches along."""
    statements = list(hunk_of(gap).statements)
    if gap.kind != "guard" or statements[0].tokens[0] in _CONTINUATIONS:
        return statements
    first, everything = statements[0], statements[0].document.statements
    for following in everything[statements[-1].index + 1 :]:
        continues = following.tokens[0] in _CONTINUATIONS and following.parent is first.parent
        continues |= following.kind == "directive" and following.opener is first
        if following.index > statements[-1].index:
            if not continues:
                break
            statements += extent(following)
    return statements


def _shares(statement: Statement, alignment: Alignment) -> bool:
    """Whether the sibling has it, and not merely something that the alignment put beside it."""
    partner = alignment.partner(statement)
    if not partner or statement.is_closer or statement.tokens[0] == "else" != partner.tokens[0]:
        return False
    if statement.kind == "header" and not alignment.is_shared(statement):
        return any(alignment.partner(s) for s in statement.block if s.kind != "close")
    return True


def _host(ours: Statement, alignment: Alignment) -> Statement | None:
    """The sibling's version of the header that it stands under."""
    parent = ours.parent
    return alignment.partner(parent) if parent and alignment.a.holds(parent) else None


def _runs(statements: set[Statement]) -> list[list[Statement]]:
    runs: list[list[Statement]] = []
    for statement in sorted(statements, key=lambda statement: statement.index):
        last = runs[-1] if runs else None
        if last and last[-1].index + 1 == statement.index and statement.depth >= last[0].depth:
            last.append(statement)
        else:
            runs.append([statement])
    return runs


def _wrapped(run: list[Statement], shared: list[Statement], alignment: Alignment) -> Replacement:
    """A guard around statements that the sibling has: those are replaced, if nothing is lost."""
    document, aligned = alignment.b.document, alignment.aligned(run[0].function)
    host = run[0].parent and alignment.partner(run[0].parent)
    partners = [partner for ours in shared if (partner := alignment.partner(ours))]
    tops = [s for p in partners for s in (p, *p.ancestors()) if s.parent is host]
    port_blocker = PortBlockedError(
        f"the branch on {place_in_source(alignment, run[0])} would go around"
        f" line {partners[0].line}, which differs there"
    )
    if len(tops) < len(partners):
        raise port_blocker
    first, last = tops[0], tops[-1].block_end
    old = [s for s in document.statements[first.index : last.index + 1] if not s.is_closer]
    start, end = transplant.comments_start(first), line_end(document.text, last.end)
    text = writer(alignment, run[0], _margin(run), _margin(old)).statements(run)
    kept = equal_pairs(
        [_unchained(aligned.neutral(statement.tokens)) for statement in old],
        [_unchained(aligned.renamed(statement.tokens)) for statement in run],
    )
    starts_alike = (first.tokens[0] in _CONTINUATIONS) == (run[0].tokens[0] in _CONTINUATIONS)
    keeps_comments = all(c.text in text for c in document.comments if start <= c.start < end)
    is_whole_lines = starts_line(first) and ends_line(last) and ends_line(run[-1])
    if not (len(kept) == len(old) and starts_alike and keeps_comments and is_whole_lines):
        raise port_blocker
    return Replacement(start, end, text)


def _unchained(tokens: tuple[str, ...]) -> tuple[str, ...]:
    return tuple("if" if t == "elif" else t for t in tokens if t != "else" or len(tokens) < 3)


def _inserted(run: list[Statement], alignment: Alignment) -> Replacement:
    after, before = _neighbours(run, alignment)
    source, text = run[0].document, alignment.b.document.text
    anchor = after or before
    if not anchor:
        raise PortBlockedError(
            f"the code around {place_in_source(alignment, run[0])} has no counterpart there"
        )
    write = writer(alignment, run[0], *_margins(run[0], anchor, alignment))
    if after:
        last = after.block_end
        previous = source.statements[run[0].index - 1]
        if not (starts_line(run[0]) and ends_line(run[-1]) and ends_line(last)):
            return Replacement(last.end, last.end, write.text(previous.end, run[-1].end))
        at = line_end(text, last.end)
        lead = source.text[line_end(source.text, previous.end) : transplant.comments_start(run[0])]
        blank = "\n" * (_blank_lines(lead) + (text[at - 1] != "\n"))
        return Replacement(at, at, blank + write.statements(run))
    following = run[-1].neighbour(1) or run[-1]
    if not (starts_line(run[0]) and ends_line(run[-1]) and starts_line(anchor)):
        inline = write.text(run[0].start, following.start).lstrip(" \t")
        return Replacement(anchor.start, anchor.start, inline)
    at = transplant.comments_start(anchor)
    trail = source.text[line_end(source.text, run[-1].end) : transplant.comments_start(following)]
    return Replacement(at, at, write.statements(run) + "\n" * _blank_lines(trail))


def _margin(statements: list[Statement]) -> str:
    """Directives do not stand at the margin of their block."""
    return next((margin_of(s) for s in statements if s.code[0] != "#"), margin_of(statements[0]))


def _blank_lines(text: str) -> int:
    return min(2, sum(not line.strip() for line in text.splitlines()))


def _margins(first: Statement, anchor: Statement, alignment: Alignment) -> tuple[str, str]:
    """Directives and closing braces do not stand at the margin of their block."""
    ours, theirs = (
        next((s for s in _level(side) if s.code[0] not in "#}" and starts_line(s)), side)
        for side in (first, anchor)
    )
    if first.parent and (host := alignment.partner(first.parent)) and theirs.kind == "close":
        return margin_of(first.parent), margin_of(host)
    return margin_of(ours), margin_of(theirs)


def _level(statement: Statement) -> list[Statement]:
    """The statements directly in the same block."""
    parent = statement.parent
    everything = parent.block if parent else statement.document.statements
    return [other for other in everything if other.parent is parent]


def _neighbours(
    run: list[Statement], alignment: Alignment
) -> tuple[Statement | None, Statement | None]:
    """The sibling's statement to follow, or else the one to precede."""
    first, level = run[0], _level(run[0])
    host = _host(first, alignment)
    earlier = [s for s in level if s.index < first.index]
    later = [s for s in level if s.index > run[-1].index]
    is_function = first.function is not None and first.function.first == first.index
    reach = len(level) if is_function or not first.function else 1

    def counterpart(candidates: list[Statement]) -> Statement | None:
        partners = (alignment.partner(s) for s in candidates[:reach] if alignment.a.holds(s))
        return next((p for p in partners if p and p.parent is host), None)

    after, before = counterpart(earlier[::-1]), counterpart(later)
    if is_function and not (alignment.b.roots and first.parent is None):
        return (None, before) if before and not after else (after, None)
    if first.function and (after or before):
        _require_independence(run, after, before, alignment)
    continues = before and before.tokens[0] in _CONTINUATIONS
    if after or continues or first.tokens[0] in _CONTINUATIONS:
        return after, None
    return None, before


def _require_independence(
    run: list[Statement], after: Statement | None, before: Statement | None, alignment: Alignment
) -> None:
    """What the sibling has of its own at the place may do the same job, or have to come first."""
    statements, aligned = alignment.b.document.statements, alignment.aligned(run[0].function)
    preceding = statements[: before.index] if before else []
    nearby = statements[after.last + 1 :] if after else preceding[::-1]
    own = list(takewhile(lambda s: s in aligned.b and s not in aligned.origins, nearby))
    variables = local_names(aligned.b) | set(map(aligned.translate, local_names(run)))
    variables |= {s.tokens[0] for s in own if "=" in s.tokens[1:2]}
    touched = variables & {aligned.translate(name) for s in run for name in s.names}
    is_pivotal = any(map(orders_others, run))
    if rival := next((s for s in own if is_pivotal or touched & s.names or orders_others(s)), None):
        raise PortBlockedError(f"line {rival.line} is the member's own, and order matters")
