"""How much a missing name looks like an option that users ask for."""

import re
from math import log2, prod

from lockstep.siblings.discover.vocabulary import is_dtype
from lockstep.siblings.gaps.audience import Audience
from lockstep.siblings.gaps.missing import MissingName, is_respelt
from lockstep.siblings.gaps.pairs import KernelPair
from lockstep.siblings.gaps.words import (
    is_machinery,
    is_named_as_a_switch,
    key_of,
    stem_of,
    telling_roots,
)
from lockstep.source.families.naming import ARCHITECTURE

_SHAPES = frozenset({"type", "dtype", "stride", "strides", "shape", "idx", "bytes"})
# An option is set once, or once on each of two branches. What is set more often is state.
_MIN_OF_STATE = 3
# What a narrow number format needs beside its data.
_SCALING = frozenset({"scale", "scales", "descale", "sf", "amax"})
_QUANTITY = re.compile(r"[a-z]{3}|\w+_(?:n|size|len|offset)")
_SHORTHAND = re.compile(r"[a-z]{1,2}\d*")


def score(missing: MissingName, pair: KernelPair, audience: Audience) -> float:
    """It grows slowly with the uses of the name. Each sign then raises it or lowers it."""
    name, thread = missing.name, missing.thread
    size = log2(1 + len(thread.work) + 2 * len(thread.guards) + len(thread.takers))
    is_declined = key_of(name) in pair.lacks.declined
    is_whole = not missing.is_partial
    # Each chip's kernel stands alone, but a vendor's back end shares its work among its files.
    target = pair.member.target
    is_elsewhere = target in audience.targets and not ARCHITECTURE.search(target)
    signs = (
        # What the kernel does with it.
        (is_whole and not thread.guards, 0.5),
        (is_whole and not pair.has.is_from_outside(name), 0.5),
        (thread.is_optional or is_named_as_a_switch(name), 1.3),
        (any(map(is_machinery, stem_of(name))), 0.25),
        (stem_of(name)[-1] in _SHAPES, 0.5),
        (bool(_SHORTHAND.fullmatch(name)) and not thread.is_optional, 0.35),
        (bool(_QUANTITY.fullmatch(name)) and not (thread.guards or thread.is_optional), 0.35),
        (all(map(is_dtype, stem_of(name))), 0.35),
        (thread.assignments >= _MIN_OF_STATE and not thread.takers, 0.5),
        (pair.differs_in_dtype and not _SCALING.isdisjoint(stem_of(name)), 0.4),
        # Whether the sibling may have it under another name.
        (missing.is_partial and len(pair.lacks.names[name].work) == 1, 0.7),
        (is_declined and bool(thread.guards), 1.5),
        (is_whole and not is_declined and missing.own_roots != telling_roots(name), 0.75),
        (not is_declined and is_respelt(missing, pair.lacks), 0.4),
        (is_whole and is_elsewhere and not thread.takers, 0.2),
        # Who else knows of it.
        (audience.tests > 0, 1.4),
        (audience.tests > 2, 1.2),
        (audience.neutral > 0, 1.4),
        (len(audience.targets) > 1, 1.3),
    )
    return size * prod(factor for holds, factor in signs if holds)
