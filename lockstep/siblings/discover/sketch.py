"""A fixed-size summary of some code, from which its similarity to other code is estimated.

Code is the set of its runs of three names. Punctuation, case and digits are dropped, so that
`Sm100Tile<128>` and `SM107Tile<64>` are one name. A sketch deals the runs' hashes into bins and
keeps a byte of the lowest in each: two sketches agree in a bin as often as the sets overlap.
"""

import re
import string
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from lockstep.core.text import encode
from lockstep.source.languages import Language
from lockstep.source.lexer import layers

if TYPE_CHECKING:
    from lockstep.source.families.units import Unit

BINS = 512

_KEPT = (string.ascii_letters + "_").encode()
_TO_NAMES = bytes(byte if byte in _KEPT else ord(" ") for byte in range(256)).lower()
_IMPORT = re.compile(r"\n(?:from [\w.]+ import \([^()]*\)|(?:import|from|use|# *include)\b.*)")
_EMPTY = 1 << 64


class Sketch(NamedTuple):
    bins: bytes
    """Zero stands for an empty bin."""
    length: int
    """How many names the code has."""


def plain_code(text: str, language: Language) -> str:
    """Without comments, imports and the insides of strings, which any two files may share."""
    return _IMPORT.sub("\n", "\n" + layers(text, language).masked_text)


def runs(code: str) -> list[int]:
    # Unlike those of strings, the hashes of integers are the same in every process.
    names = list(map(crc32, encode(code).translate(_TO_NAMES, string.digits.encode()).split()))
    return list(map(hash, zip(names, names[1:], names[2:], strict=False)))


def sketch_of(code: str) -> Sketch:
    hashes, lowest = runs(code), [_EMPTY] * BINS
    for value in hashes:
        if value < lowest[place := value >> 32 & BINS - 1]:
            lowest[place] = value
    return Sketch(bytes(0 if low == _EMPTY else low % 255 + 1 for low in lowest), len(hashes))


def sketch_of_unit(unit: "Unit") -> Sketch:
    masked_text, statements = unit.document.masked_text, unit.statements
    return sketch_of(
        " ".join(masked_text[s.start : s.end] for s in statements if s.kind != "import")
    )


def similarity(first: Sketch, second: Sketch) -> float:
    """The share of each one's runs that the other has too, on average, to within about 0.03."""
    ours, theirs = int.from_bytes(first.bins), int.from_bytes(second.bins)
    both_empty = (ours | theirs).to_bytes(BINS).count(0)
    shared = (ours ^ theirs).to_bytes(BINS).count(0) - both_empty
    return 2 * shared / max(BINS - both_empty + shared, 1)
