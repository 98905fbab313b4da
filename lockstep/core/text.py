"""Bytes, however they were saved, to text with `\\n` line ends."""

import codecs
import re

from lockstep.core.errors import UnreadableError

MAX_FILE_BYTES = 8 * 2**20

# UTF-32 comes first: its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_BOM = "\ufeff"


def refuse_if_large(size: int, path: str) -> None:
    if size > MAX_FILE_BYTES:
        raise UnreadableError(
            f"{path} has {size:,} bytes, over the limit of {MAX_FILE_BYTES // 2**20} MiB"
        )


def decode_verbatim(data: bytes, path: str) -> tuple[str, str]:
    """The text with its mark and line ends intact, and the codec that gives the bytes back."""
    codec = _wide_codec(data) or "utf-8"
    try:
        text = data.decode(codec)
    except UnicodeDecodeError as error:
        if codec != "utf-8":
            raise UnreadableError(f"{path} looks like {codec}, but has {error.reason}") from None
        text, codec = data.decode("latin-1"), "latin-1"
    if "\0" in text:
        raise UnreadableError(f"{path} is binary, not text")
    return text, codec


def decode(data: bytes, path: str) -> str:
    """The text without a byte order mark, and with `\\n` line ends."""
    text, _ = decode_verbatim(data.removeprefix(codecs.BOM_UTF8), path)
    text = text.removeprefix(_BOM)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def refuse_merge_markers(text: str, path: str) -> None:
    if "<<<<<<<" not in text:
        return
    opening = re.search(r"^<{7}(?: |$)", text, re.M)
    if opening and re.search(r"^>{7}(?: |$)", text[opening.end() :], re.M):
        line = text.count("\n", 0, opening.start()) + 1
        raise UnreadableError(f"{path}:{line} has merge conflict markers; resolve the conflict")


def _wide_codec(data: bytes) -> str | None:
    for mark, codec in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return codec
    # Source is mostly ASCII, so UTF-16 without a mark shows as a zero in every other byte.
    even, odd = data[:512:2], data[1:512:2]
    if odd and 0 not in even and odd.count(0) > 0.8 * len(odd):
        return "utf-16-le"
    if odd and 0 not in odd and even.count(0) > 0.8 * len(even):
        return "utf-16-be"
    return None
