"""An edit as the sites of a finding: where it was made, and where it belongs."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from rapidfuzz.distance import Prefix

from lockstep.core.findings import Site, count, short_hash
from lockstep.siblings.changes.comparison import Comparison
from lockstep.siblings.changes.edits import Edit, Revision
from lockstep.siblings.changes.token_edits import TokenEdit
from lockstep.source.brackets import CLOSERS, OPENERS
from lockstep.source.model import Document, Statement

_MAX_QUOTED = 60
_IN_HEADLINE = 32
_MAX_TOKENS = 16
_SAME_PLACE = 2


def sites_of(
    edits: list[Edit],
    comparison: Comparison,
    since: Revision | None = None,
    beside: Sequence[Edit] = (),
) -> list[Site]:
    """One for each changed statement, and one for each run of added or removed ones.

    `since` is what has become of the source, if the change is an old one. `beside` has the edits
    of the hunks that these were taken from.
    """
    wider = _runs(beside, comparison) if len(beside) > len(edits) else []
    hunks = {edit: run for run in wider for edit in run}
    sites: list[Site] = []
    for run in _runs(edits, comparison):
        if site := _site(run, comparison):
            whole = _site(hunks[run[0]], comparison) if hunks.get(run[0], run) != run else None
            origin = _today(site.origin, since) if since else site.origin
            site = replace(site, origin=origin, hunk_anchor=whole.anchor if whole else "")
            sites += (site, *_further_down(site, run[0], comparison))
    return sites


def _further_down(site: Site, edit: Edit, comparison: Comparison) -> Iterator[Site]:
    """A copy's call or signature can span a screen, and lack the edit at several places."""
    match, line = comparison.matches[edit], site.line
    if not (comparison.sibling.after.is_copy and match.counterpart and match.token_edits[1:]):
        return
    theirs, projection = match.counterpart, comparison.projection(edit, match.counterpart)
    source = comparison.source.after.member.target
    for token_edit in match.token_edits:
        if (landed := projection.land(token_edit.old)) is not None:
            token = theirs.spelled[landed.start if landed else max(landed.start - 1, 0)]
            if theirs.document.line_at(token.start) > line + _SAME_PLACE:
                label = f"{source} {_what_it_did([edit], [token_edit])}"
                found = theirs.site(site.path, label, offset=token.start, end=token.end)
                line = found.line
                yield replace(
                    found,
                    anchor=f"{site.anchor} {token_edit.new.start}",
                    origin=site.origin,
                    hunk_anchor=site.anchor,
                )


def summary_of(edits: list[Edit], comparison: Comparison) -> str:
    """What they do, to stand before "is missing"."""
    run, *others = _runs(edits, comparison)
    edit, more = run[0], f" (and {count(len(others), 'more edit')})" if others else ""
    if not edit.old:
        return f"the new {quoted(_text(edit.statement), _IN_HEADLINE)}{more}"
    if not edit.new:
        what = "rewrite" if _added(run) else "removal"
        return f"the {what} of {quoted(_text(edit.old), _IN_HEADLINE)}{more}"
    if not edit.token_edits:
        return f"the move of {quoted(_text(edit.old), _IN_HEADLINE)}{more}"
    token_edits = edit.token_edits
    if _is_scattered(token_edits):  # The first may be a mere bracket.
        token_edits = [max(token_edits, key=lambda each: len(each.old) + len(each.new))]
    old, new = _old_and_new(edit, token_edits, _IN_HEADLINE)
    if old and new:
        return f"the change from {old} to {new}{more}"
    return f"the added {new}{more}" if new else f"the removal of {old}{more}"


def _runs(edits: Sequence[Edit], comparison: Comparison) -> list[list[Edit]]:
    runs: list[list[Edit]] = []
    for edit in edits:
        if runs and _continues(runs[-1][-1], edit, comparison):
            runs[-1].append(edit)
        else:
            runs.append([edit])
    return runs


def _today(origin: Site | None, since: Revision) -> Site | None:
    document = since.before.document
    if origin is None or origin.line > len(document.line_starts):
        return origin
    end = document.line_starts[origin.line : origin.line + 1] or [len(document.text)]
    then = document.statement_at(end[0] - 1)
    now = then and _kept_near(then, since)
    origin = replace(origin, column=None, end_column=None)  # Its line may have been rewritten.
    if not (then and now):
        return replace(origin, line=1, end_line=None)
    line = min(now.line + max(origin.line - then.line, 0), now.end_line)
    last = min(line + (origin.end_line or origin.line) - origin.line, len(now.document.line_starts))
    return replace(origin, line=line, end_line=last, symbol=now.symbol, anchor=now.site("").anchor)


def _continues(last: Edit, edit: Edit, comparison: Comparison) -> bool:
    if edit.old and edit.new and edit.token_edits:
        return False
    same_kind = (not last.old, not last.new) == (not edit.old, not edit.new)
    removed = None if last.new else comparison.matches[last].counterpart
    replaces = removed is not None and comparison.matches[edit].after is removed
    return (same_kind or replaces) and comparison.source.are_adjacent(last, edit)


def _site(run: list[Edit], comparison: Comparison) -> Site | None:
    first, match = run[0], comparison.matches[run[0]]
    source, path = comparison.source.after.member, comparison.sibling.after.member.path
    theirs = match.counterpart or match.after or match.before
    if theirs is None:
        return None
    token_edits = match.token_edits or first.token_edits
    if match.counterpart:
        offset, end = _extent_of_edit(first, comparison)
        label = f"{source.target} {_what_it_did(run, token_edits)}"
    else:
        offset, end = _start_of_last_line(theirs) if match.after else None, None
        label = f"{source.target} adds {_quote(run)} {'after' if match.after else 'before'} this"
    content = short_hash(*(word for edit in run for word in (*edit.lost, "\n", *edit.gained)))
    site = theirs.site(path, label, offset=offset, end=end)
    anchor = f"{site.anchor} {content}"
    return replace(
        site, anchor=anchor, origin=_origin(_added(run) or run, token_edits, comparison.source)
    )


def _start_of_last_line(statement: Statement) -> int:
    return statement.end - len(statement.code.rpartition("\n")[2].lstrip() or " ")


def _extent_of_edit(edit: Edit, comparison: Comparison) -> tuple[int | None, int | None]:
    """A statement can span a screen, so point at the tokens."""
    match = comparison.matches[edit]
    assert match.counterpart
    projection, tokens = (
        comparison.projection(edit, match.counterpart),
        match.counterpart.spelled,
    )
    for token_edit in match.token_edits:
        if (landed := projection.land(token_edit.old)) is not None:
            covered = landed or [max(landed.start - 1, 0)]
            return tokens[covered[0]].start, tokens[covered[-1]].end
    return None, None


def _added(run: list[Edit]) -> list[Edit]:
    return [edit for edit in run if not edit.old]


def _origin(run: list[Edit], token_edits: Sequence[TokenEdit], source: Revision) -> Site:
    path, first = source.after.member.path, run[0]
    if first.new and first.old and token_edits:
        tokens, span = first.new.spelled, token_edits[0].new
        start = tokens[span.start if span else max(span.start - 1, 0)].start
        end = tokens[max(token_edits[-1].new.stop - 1, 0)].end
        if first.new_words[span.start : span.start + 1] == [","] and len(span) > 1:
            start = tokens[span.start + 1].start
        site = first.new.site(path, "changed here", offset=start)
        return _reaching(site, first.new.document, max(start + 1, end))
    if first.new:
        site = first.new.site(path, "changed here" if first.old else "added here")
        return _reaching(site, run[-1].statement.document, run[-1].statement.end)
    assert first.old
    nearby = _kept_near(first.old, source)
    return nearby.site(path, "removed near here") if nearby else Site(path, 1)


def _reaching(site: Site, document: Document, end: int) -> Site:
    last = end - 1
    return replace(site, end_line=document.line_at(last), end_column=document.column_at(last) + 1)


def _kept_near(removed: Statement, source: Revision) -> Statement | None:
    """The statement that now stands where it stood, or else the one before."""
    statements = removed.document.statements
    later = (s for s in statements[removed.index :] if s.function is removed.function)
    for old in (*later, *reversed(statements[: removed.index])):
        if source.before.holds(old) and (kept := source.now(old)):
            return kept
    return None


def _what_it_did(run: list[Edit], token_edits: Sequence[TokenEdit]) -> str:
    edit = run[0]
    if not edit.new:
        added = _added(run)
        others = len(run) - len(added) - 1
        gone = f"this and {others} more" if others else "this"
        return f"replaces {gone} with {_quote(added)}" if added else f"removes {gone}"
    if not edit.old:
        return f"adds {_quote(run)} here"
    if not token_edits:
        return f"moves this {'into a' if edit.new.depth > edit.old.depth else 'out of its'} block"
    old, new = _old_and_new(edit, token_edits, _MAX_QUOTED)
    more = ", and more" if _is_scattered(token_edits) else ""
    if old and new:
        return f"changes {old} to {new}{more}"
    return f"adds {new}{more}" if new else f"drops {old}{more}"


def _is_scattered(token_edits: Sequence[TokenEdit]) -> bool:
    length = token_edits[-1].new.stop - token_edits[0].new.start
    return len(token_edits) > 1 and length > _MAX_TOKENS


def _old_and_new(edit: Edit, token_edits: Sequence[TokenEdit], most: int) -> tuple[str, str]:
    assert edit.old and edit.new
    first, last = token_edits[0], token_edits[0 if _is_scattered(token_edits) else -1]
    spans = range(first.old.start, last.old.stop), range(first.new.start, last.new.stop)
    if all(spans):
        spans = _balanced(edit.old_words, spans[0]), _balanced(edit.new_words, spans[1])
    old, new = _text(edit.old, spans[0]), _text(edit.new, spans[1])
    # Of a long string, show the part that differs.
    same = Prefix.similarity(old, new) - most // 3
    old, new = (quoted(f"...{text[same:]}" if same > 0 else text, most) for text in (old, new))
    return old, new


def _balanced(words: list[str], span: range) -> range:
    """With the brackets that close those in it, where they follow at once."""
    stop = span.stop
    unclosed = sum((words[at] in OPENERS) - (words[at] in CLOSERS) for at in span)
    while unclosed > 0 and stop < len(words) and words[stop] in CLOSERS:
        stop, unclosed = stop + 1, unclosed - 1
    return range(span.start, stop)


def _quote(run: list[Edit]) -> str:
    first = run[0].statement
    more = f" and {len(run) - 1} more" if run[1:] else ""
    return quoted(_text(first)) + more


def quoted(text: str, most: int = _MAX_QUOTED) -> str:
    return text and f"`{text if len(text) <= most else text[: most - 3] + '...'}`"


def _text(statement: Statement, span: range | None = None) -> str:
    tokens = statement.spelled
    if not (span := range(len(tokens)) if span is None else span):
        return ""
    code = statement.document.code[tokens[span.start].start : tokens[span[-1]].end]
    text = " ".join(code.replace("\\\n", " ").split())
    return text.strip(", ") or text
