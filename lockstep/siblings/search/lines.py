"""A file as two numbers for each line of code, made at the speed of `bytes` methods.

Splitting a whole library into statements takes seconds. These keys take a tenth of that, and
only have to say which few places are worth splitting.
"""

import re
import string
from array import array
from collections.abc import Sequence
from itertools import compress, count
from operator import ne
from typing import NamedTuple
from zlib import crc32

from lockstep.source.languages import language_of

SHAPE_LINES = 3

_LAYOUT = b" \t\r\f\v\\{};"
_QUOTES = bytes.maketrans(b"'", b'"')
_WORDS = (string.ascii_letters + string.digits + "_").encode()
_COMMENT_BY_INDENTATION = {True: re.compile(rb"#(?= |\n).*"), False: re.compile(rb"//.*")}


class Lines(NamedTuple):
    """Lines with only brackets or a comment are left out. The three sequences run in step."""

    numbers: Sequence[int]
    keys: Sequence[int]
    """Equal for lines that differ only in spacing, braces, quotes and a trailing comma."""
    shapes: Sequence[int]
    """Of the punctuation of this line and the next two, which renaming leaves alone."""


def lines_of(text: str, path: str) -> Lines:
    numbers, code, marks = _split(text, path)
    marks += (b"", b"")
    shapes = map(crc32, marks[2:], map(crc32, marks[1:], map(crc32, marks)))
    return Lines(*(array("I", list(part)) for part in (numbers, map(crc32, code), shapes)))


def sizes_of(text: str, path: str) -> tuple[list[int], list[int]]:
    """How many characters went into each key and each shape. Short ones match by chance."""
    _, code, marks = _split(text, path)
    lengths = list(map(len, marks))
    in_shapes = [sum(lengths[at : at + SHAPE_LINES]) for at in range(len(lengths))]
    return list(map(len, code)), in_shapes


def without_comments(text: str, path: str) -> str:
    """Only those that run to the end of their line."""
    return _uncommented(text, path).decode()


def _uncommented(text: str, path: str) -> bytes:
    comment = _COMMENT_BY_INDENTATION[language_of(path).is_indented]
    return comment.sub(b"", text.encode(errors="replace"))


def _split(text: str, path: str) -> tuple[list[int], list[bytes], list[bytes]]:
    bare = _uncommented(text, path).translate(_QUOTES, _LAYOUT).replace(b",\n", b"\n")
    code, marks = bare.split(b"\n"), bare.translate(None, _WORDS).split(b"\n")
    has_word = list(map(ne, code, marks))
    numbers = list(compress(count(1), has_word))
    return numbers, list(compress(code, has_word)), list(compress(marks, has_word))
