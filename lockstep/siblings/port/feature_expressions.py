"""Bring a feature into a statement that the sibling already has."""

from collections.abc import Iterator

from lockstep.siblings.align.sequences import equal_pairs, gaps
from lockstep.siblings.features.missing import MissingHunk
from lockstep.siblings.port.feature_writer import hunk_of, writer
from lockstep.siblings.port.plan import PortBlockedError, Replacement
from lockstep.siblings.port.transplant import margin_of


def reworded(gap: MissingHunk) -> Iterator[Replacement]:
    """Token by token, so that the rest keeps the sibling's names, values and layout."""
    hunk, theirs = hunk_of(gap), gap.place
    assert theirs
    ours = hunk.statements[0]
    aligned = hunk.alignment.aligned(ours.function)
    a, b = ours.spelled, theirs.spelled
    keys = aligned.renamed([t.text for t in a]), aligned.neutral([t.text for t in b])
    write = writer(hunk.alignment, ours, margin_of(ours), margin_of(theirs))
    names = {part for name in gap.names for part in name.replace("::", ".").split(".")}
    differences = list(gaps(equal_pairs(*keys), len(a), len(b)))
    for in_a, in_b in differences:
        words = [a[i].text for i in in_a]
        old = [b[j].text for j in in_b]
        if names.isdisjoint(words) and _stays(words, old):
            continue
        is_value = len(old) <= 2 and not any(map(str.isidentifier, old)) and _is_balanced(old)
        if old and (names.isdisjoint(words) or (len(differences) > 1 and not is_value)):
            raise PortBlockedError(f"line {theirs.line} is written differently there")
        start = a[in_a.start - 1].end if in_a.start else a[0].start
        end = a[in_a.stop].start if in_a.stop < len(a) else a[-1].end
        at = b[in_b.start - 1].end if in_b.start else b[0].start
        until = b[in_b.stop].start if in_b.stop < len(b) else b[-1].end
        if theirs.document.text[at:until] != theirs.document.code[at:until]:
            raise PortBlockedError(f"a comment inside line {theirs.line} is in the way")
        text = write.text(start, end)
        yield Replacement(at, max(at, until), text if in_a.start else text.lstrip(" \t"))


def _stays(ours: list[str], theirs: list[str]) -> bool:
    """A value that the sibling has tuned, or an argument that only one of the two passes."""
    if ours and theirs:
        return len(ours) == len(theirs) and _is_balanced(ours) and _is_balanced(theirs)
    extra = ours or theirs
    return "," in (extra[0], extra[-1]) and _is_balanced(extra)


def _is_balanced(words: list[str]) -> bool:
    return sum((word in ("(", "[", "{")) - (word in (")", "]", "}")) for word in words) == 0
