"""What discovery keeps of each file's content."""

import re
from collections.abc import Sequence
from itertools import islice
from zlib import crc32

from msgspec import Struct

from lockstep.core.errors import UnreadableError
from lockstep.core.facts import Facts
from lockstep.core.groups import grouped
from lockstep.siblings.discover.functions import sibling_functions
from lockstep.siblings.discover.model import Likely
from lockstep.siblings.discover.scope import Reason, says_generated
from lockstep.siblings.discover.sketch import BINS, Sketch, plain_code, sketch_of
from lockstep.source.languages import language_of

_MIN_NAMES = 12
_MIN_STEPS = 3
_FILES_PER_BATCH = 16
_MAX_BATCHES = 256

_STEP = re.compile(r"\b(?:if|for|while|return|match|switch|and|or|raise|throw)\b|&&|\|\||[^=]=[^=]")
_ASSEMBLY = re.compile(r"\b(?:asm|__asm__)\b")


class Profile(Struct, frozen=True, array_like=True):
    sketch: Sketch = Sketch(bytes(BINS), 0)
    unfit: Reason | None = None
    functions: tuple[Likely, ...] = ()


def profiles(facts: Facts, paths: Sequence[str]) -> dict[str, Profile]:
    """Cached in batches. A file's batch follows from its path, so an edit redoes just one."""
    number = min(1 << (len(paths) // _FILES_PER_BATCH).bit_length(), _MAX_BATCHES)
    batches = grouped(paths, lambda path: crc32(ascii(path).encode()) % number)
    asked = [tuple(batch) for batch in batches.values()]
    found: dict[str, Profile] = {}
    for batch, answers in zip(asked, facts.cached_each(_batch, asked), strict=True):
        found.update(zip(batch, answers, strict=True))
    return {path: found[path] for path in paths}


def profile(facts: Facts, path: str, *, with_functions: bool = False) -> Profile:
    try:
        text = facts.text(path)
    except UnreadableError:
        return Profile(unfit="unreadable")
    language = language_of(path, text)
    code = plain_code(text, language)
    sketch = sketch_of(code)
    if says_generated(text):
        return Profile(sketch, "generated")
    if sketch.length < _MIN_NAMES or not _has_logic(code):
        return Profile(unfit="without logic")
    return Profile(sketch, None, sibling_functions(code, language) if with_functions else ())


def _batch(facts: Facts, paths: tuple[str, ...]) -> list[Profile]:
    return [profile(facts, path, with_functions=True) for path in paths]


def _has_logic(code: str) -> bool:
    steps = list(islice(_STEP.finditer(code), _MIN_STEPS))
    return len(steps) == _MIN_STEPS or bool(_ASSEMBLY.search(code))
