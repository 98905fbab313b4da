"""Bring a feature into a statement that the sibling already has."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from lockstep.siblings.align.sequences import equal_pairs, gaps
from lockstep.siblings.features.missing import MissingHunk
from lockstep.siblings.port.feature_writer import hunk_of, place_in_source, writer
from lockstep.siblings.port.plan import PortBlockedError, Replacement
from lockstep.siblings.port.transplant import margin_of
from lockstep.source.brackets import OPENERS, closing, depths, outermost

_Words = tuple[str, ...]


def reworded(gap: MissingHunk) -> Iterator[Replacement]:
    """Token by token, so that the rest keeps the sibling's names, values and layout."""
    hunk, theirs = hunk_of(gap), gap.place
    assert theirs
    ours = hunk.statements[0]
    a, b = ours.spelled, theirs.spelled
    write = writer(hunk.alignment, ours, margin_of(ours), margin_of(theirs))
    for in_a, in_b in rewritten_tokens(gap):
        start = a[in_a.start - 1].end if in_a.start else a[0].start
        end = a[in_a.stop].start if in_a.stop < len(a) else a[-1].end
        at = b[in_b.start - 1].end if in_b.start else b[0].start
        until = b[in_b.stop].start if in_b.stop < len(b) else b[-1].end
        if theirs.document.text[at:until] != theirs.document.code[at:until]:
            raise PortBlockedError(f"a comment inside line {theirs.line} is in the way")
        text = write.text(start, end)
        yield Replacement(at, max(at, until), text if in_a.start else text.lstrip(" \t"))


def rewritten_tokens(gap: MissingHunk) -> Iterator[tuple[range, range]]:
    """The positions of the source's tokens that are written, and of those that they replace."""
    hunk, theirs = hunk_of(gap), gap.place
    assert theirs
    ours = hunk.statements[0]
    aligned = hunk.alignment.aligned(ours.function)
    a, b = ([token.text for token in side.spelled] for side in (ours, theirs))
    names = {part for name in gap.names for part in name.replace("::", ".").split(".")}
    keys = aligned.renamed(a), aligned.neutral(b)
    source = place_in_source(hunk.alignment, ours)
    is_alone = len(list(_differences(*keys, range(len(a)), range(len(b))))) == 1
    for window in _windows(*keys, [at for at, word in enumerate(a) if word in names]):
        for in_a, in_b in _differences(*keys, *window):
            words, old = a[in_a.start : in_a.stop], b[in_b.start : in_b.stop]
            is_ours = not names.isdisjoint(words)
            if not is_ours and _stays(words, old):
                continue
            is_value = len(old) <= 2 and not any(map(str.isidentifier, old)) and _is_balanced(old)
            if old and not (is_ours and (is_value or is_alone)):
                raise PortBlockedError(f"line {theirs.line} is written differently from {source}")
            if _holds_other_items(words, names):
                raise PortBlockedError(f"{source} lists more than the feature's symbols there")
            yield in_a, in_b


def _differences(a: _Words, b: _Words, in_a: range, in_b: range) -> Iterator[tuple[range, range]]:
    pairs = equal_pairs(a[in_a.start : in_a.stop], b[in_b.start : in_b.stop])
    for ours, theirs in gaps(pairs, len(in_a), len(in_b)):
        yield in_a[ours.start : ours.stop], in_b[theirs.start : theirs.stop]


def _windows(a: _Words, b: _Words, symbols: list[int]) -> list[tuple[range, range]]:
    """Of two lists, the items with a symbol, up to the nearest that both have. Or everything."""
    whole = [(range(len(a)), range(len(b)))]
    opener = max((at + 1 for at, _ in outermost(a[: min(symbols, default=0)])), default=0)
    if not symbols or a[opener] not in OPENERS or a[: opener + 1] != b[: opener + 1]:
        return whole
    if closing(a, opener) < symbols[-1] or a[closing(a, opener) :] != b[closing(b, opener) :]:
        return whole
    ours, theirs = _items(a, opener), _items(b, opener)
    keys = [a[i.start : i.stop] for i in ours[1:-1]], [b[i.start : i.stop] for i in theirs[1:-1]]
    between = (
        (
            range(ours[i.start].stop, ours[i.stop + 1].start),
            range(theirs[j.start].stop, theirs[j.stop + 1].start),
        )
        for i, j in gaps(equal_pairs(*keys), *map(len, keys))
    )
    return [window for window in between if any(at in window[0] for at in symbols)]


def _items(words: _Words, opener: int) -> list[range]:
    """The opening bracket, each item of its list, and the closing bracket."""
    first, closer = opener + 1, closing(words, opener)
    commas = [first + at for at, word in outermost(words[first:closer]) if word == ","]
    items = (range(start + 1, stop) for start, stop in pairwise([opener, *commas, closer]))
    return [range(opener, first), *items, range(closer, closer + 1)]


def _stays(ours: list[str], theirs: list[str]) -> bool:
    """A value that the sibling has tuned, or an argument that only one of the two passes."""
    if ours and theirs:
        return len(ours) == len(theirs) and _is_balanced(ours) and _is_balanced(theirs)
    extra = ours or theirs
    return "," in (extra[0], extra[-1]) and _is_balanced(extra)


def _holds_other_items(words: list[str], names: set[str]) -> bool:
    """Whether it would add more items to a list than it has symbols for."""
    levels = zip(words, depths(words), strict=True)
    items = " ".join("\n" if each == (",", 0) else each[0] for each in levels).split("\n")
    named = sum(not names.isdisjoint(item.split()) for item in items)
    return _is_balanced(words) and len(items) - 1 > named


def _is_balanced(words: Sequence[str]) -> bool:
    return [0, *depths(words)][-1] == 0
