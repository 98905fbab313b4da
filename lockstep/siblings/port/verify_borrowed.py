"""A name that exists on both sides may still be the source's own, and the wrong one to write."""

import re
from collections.abc import Iterable, Iterator

from lockstep.siblings.align.alignment import FunctionAlignment
from lockstep.siblings.align.sequences import equal_pairs, gaps
from lockstep.siblings.changes.vocabulary import is_standard
from lockstep.siblings.port.plan import PortBlockedError
from lockstep.siblings.port.ported_change import PortedChange
from lockstep.source.families.units import Unit

_BUILT_INS = re.compile(
    r"(?P<CUDA>__sync(?:threads|warp)\w*|__threadfence\w*|__shfl\w*|__(?:global|device|shared)__"
    r"|(?:block|thread|grid)(?:Idx|Dim))"
    r"|(?P<OpenCL>__kernel|__local|CLK_\w+_FENCE|get_(?:local|global|group)_(?:id|size))"
    r"|(?P<Metal>threadgroup|(?:thread|simd)group_barrier|thread_position_in_\w+|simd_shuffle\w*)"
    r"|(?P<GLSL>gl_[A-Z]\w+|memoryBarrier\w*)"
    r"|(?P<WGSL>(?:workgroup|storage)Barrier|(?:local|global)_invocation_id)"
    r"|(?P<SYCL>sycl|nd_item)"
)


def require_nothing_borrowed(port: PortedChange) -> None:
    source, sibling = port.source.after, port.comparison.sibling.after
    for edit in port.edits:
        translate, function = port.translator(edit), port.source.function_before(edit)
        aligned = port.comparison.then.aligned(function) if function else None
        for name in sorted(set(filter(str.isidentifier, edit.gained))):
            if translate(name) == name:
                require_not_borrowed(name, source, sibling, aligned)


def require_not_borrowed(
    name: str, source: Unit, sibling: Unit, aligned: FunctionAlignment | None
) -> None:
    """`name` is written as the source has it, into the function that is `aligned`, if any."""
    ours, theirs, target = source.document.names, sibling.document.names, sibling.member.target
    is_lacking = _BUILT_INS.fullmatch(name) and name not in theirs
    if is_lacking and (other := _dialects(theirs) - _dialects(ours)):
        raise PortBlockedError(f"it uses {name}, and {target} is in {min(other)}")
    if aligned and not is_standard(name) and (own := _own_name(aligned, name)):
        raise PortBlockedError(f"it uses {name}, where {target} has {own}")


def _dialects(names: Iterable[str]) -> set[str]:
    return {str(found.lastgroup) for found in map(_BUILT_INS.fullmatch, names) if found}


def _own_name(aligned: FunctionAlignment, name: str) -> str | None:
    """What the sibling's function has in place of a name, if it never uses the name itself."""
    if any(name in theirs.names for theirs in aligned.b):
        return None
    pairs = ((a.tokens, b.tokens) for a, b in aligned.partners.items() if name in a.names)
    found = (own for ours, theirs in pairs for own in _facing(name, ours, theirs))
    return next((own for own in found if not any(own in s.names for s in aligned.a)), None)


def _facing(name: str, ours: tuple[str, ...], theirs: tuple[str, ...]) -> Iterator[str]:
    for here, there in gaps(equal_pairs(ours, theirs), len(ours), len(theirs)):
        if len(here) == len(there) == 1 and ours[here[0]] == name:
            yield from filter(str.isidentifier, [theirs[there[0]]])
