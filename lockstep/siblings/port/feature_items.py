"""Add a feature's parameters and arguments to a sibling's lists."""

from collections.abc import Iterator

from lockstep.core.groups import grouped
from lockstep.siblings.features import arguments
from lockstep.siblings.features.missing import MissingHunk
from lockstep.siblings.port.feature_writer import hunk_of, writer
from lockstep.siblings.port.plan import PortBlockedError, Replacement
from lockstep.siblings.port.transplant import line_end, line_start, margin_at
from lockstep.source.calls import Argument, Call
from lockstep.source.model import Document


def item_replacements(group: list[MissingHunk], ported: list[MissingHunk]) -> Iterator[Replacement]:
    """`group` is what one list lacks, and `ported` what all lists do."""
    in_order = sorted(group, key=lambda gap: _item(gap).tokens[0].start)
    for slot, gaps in grouped(in_order, lambda gap: _slot(gap, group, ported)).items():
        yield from _inserted(gaps, slot)


def may_be_left_out(parameter: MissingHunk, ported: list[MissingHunk], call: Call | None) -> bool:
    """Whether a call, or any call, means what it did once the function has a new parameter."""
    assert parameter.call
    slot = _slot(parameter, [other for other in ported if other.call == parameter.call], ported)
    given = _positional(call) + _bound(parameter.call) if call else len(parameter.call.arguments)
    is_spread = call and any(item.words[0] == "*" for item in call.arguments)
    return (
        "=" in _item(parameter).words
        and (len(parameter.call.arguments) if is_spread else given) <= slot
    )


def _slot(gap: MissingHunk, group: list[MissingHunk], ported: list[MissingHunk]) -> int:
    """How many of the sibling's items come before the new one."""
    hunk, item = hunk_of(gap), _item(gap)
    assert hunk.call and gap.call and gap.place
    ours, theirs, language = hunk.call.arguments, gap.call.arguments, gap.place.document.language
    aligned = hunk.alignment.aligned(hunk.statements[0].function)
    matched = arguments.counterparts(hunk.call, gap.call, aligned, language)
    position = ours.index(item)
    earlier = max((i for i in matched if i < position), default=-1)
    slot = matched.get(earlier, -1) + 1
    if gap.kind == "parameter":
        return slot
    if language.has_keyword_arguments and item.keyword:
        if any(argument.keyword == item.keyword for argument in theirs):
            raise PortBlockedError(f"line {gap.place.line} gives {item.keyword} another value")
        return max(slot, _positional(gap.call))
    if (by_signature := _slot_in_signature(gap, ported)) is not None:
        slot = by_signature
    else:
        brought = [_item(other).words for other in group]
        skipped = [other for other in ours[earlier + 1 : position] if other.words not in brought]
        following = theirs[slot : slot + 1]
        has_own = following and slot not in matched.values() and not following[0].keyword
        slot = len(theirs) + 1 if skipped or has_own else slot
    if slot > _positional(gap.call):
        raise PortBlockedError(
            f"the call on line {gap.place.line} has other arguments where {gap.names[0]} would go"
        )
    return slot


def _slot_in_signature(gap: MissingHunk, ported: list[MissingHunk]) -> int | None:
    """Where the callee is in the same file, its parameters say where an argument goes."""
    assert gap.call and gap.place
    callees = gap.place.document.functions_named(gap.call.name.text)
    if len(callees) != 1 or not (signature := arguments.signature(callees[0].header)):
        return None
    added = [other for other in ported if other.call == signature]
    new = next((other for other in added if other.names == gap.names), None)
    return new and _slot(new, added, ported) - _bound(signature)


def _inserted(gaps: list[MissingHunk], slot: int) -> Iterator[Replacement]:
    call, place = gaps[0].call, gaps[0].place
    assert call and place
    document, theirs = place.document, call.arguments
    if not theirs:
        yield Replacement(call.opener.end, call.opener.end, ", ".join(_text(g, "") for g in gaps))
        return
    neighbour = theirs[max(slot - 1, 0)].tokens
    start, end = neighbour[0].start, neighbour[-1].end
    margin = margin_at(document.text, start)
    texts = [_text(gap, margin) for gap in gaps]
    rest = document.code[end : line_end(document.text, end)].strip()
    own_line = _starts_line(document, start)
    is_macro = rest.endswith("\\")
    if own_line and rest in (",", "") and (rest or slot == len(theirs)):
        at = line_end(document.text, end) if slot else line_start(document.text, start)
        commas = [","] * (len(gaps) - 1) + [rest]
        if not rest:
            yield Replacement(end, end, ",")
        parts = zip(texts, commas, map(_comment, gaps), strict=True)
        yield Replacement(at, at, "".join(f"{margin}{''.join(part)}\n" for part in parts))
    elif not slot:
        yield Replacement(start, start, "".join(f"{text}, " for text in texts))
    else:
        one_to_a_line = own_line and not is_macro and not rest.startswith(",")
        separator = f",\n{margin}" if one_to_a_line and len(theirs) > 1 else ", "
        yield Replacement(end, end, "".join(separator + text for text in texts))


def _text(gap: MissingHunk, margin: str) -> str:
    hunk, tokens = hunk_of(gap), _item(gap).tokens
    source = hunk.statements[0]
    ours = margin_at(source.document.text, tokens[0].start)
    write = writer(hunk.alignment, source, ours, margin)
    text = write.text(tokens[0].start, tokens[-1].end).lstrip(" \t")
    # The source may pad a parameter so that its names stand in a column.
    is_plain = gap.kind == "parameter" and not set(text) & set("\n\"'")
    return " ".join(text.split()) if is_plain else text


def _comment(gap: MissingHunk) -> str:
    """The comment that ends the line of an item that has a line to itself."""
    hunk, tokens = hunk_of(gap), _item(gap).tokens
    document = hunk.statements[0].document
    start, end = tokens[-1].end, line_end(document.text, tokens[-1].end)
    rest = document.code[start:end]
    if rest.strip() not in (",", "") or not rest.endswith("\n"):
        return ""
    write = writer(hunk.alignment, hunk.statements[0], "", "")
    is_alone = _starts_line(document, tokens[0].start)
    return write.text(start + rest.find(",") + 1, end).rstrip() if is_alone else ""


def _starts_line(document: Document, offset: int) -> bool:
    return not document.text[line_start(document.text, offset) : offset].strip()


def _item(gap: MissingHunk) -> Argument:
    item = hunk_of(gap).argument
    assert item
    return item


def _positional(call: Call) -> int:
    """How many arguments come before the first that is given by name."""
    named = (i for i, item in enumerate(call.arguments) if item.keyword or item.words[0] == "**")
    return next(named, len(call.arguments))


def _bound(signature: Call) -> int:
    """1 if the first parameter is the object itself."""
    return int(any({"self", "cls"} & set(first.words) for first in signature.arguments[:1]))
