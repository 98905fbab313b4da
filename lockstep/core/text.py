"""Bytes to text. A byte that is not UTF-8 becomes a surrogate, so that a port can write it back."""

import re
from collections.abc import Iterable

from lockstep.core.errors import UnreadableError

MAX_FILE_BYTES = 8 * 2**20


def refuse_if_large(size: int, path: str, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise UnreadableError(f"{path} has {size:,} bytes, over the limit of {limit // 2**20} MiB")


def decode_verbatim(data: bytes, path: str) -> tuple[str, str]:
    """The text with its mark and line ends intact, and the codec that `encode` needs."""
    codec = _codec_of(data)
    if codec in ("utf-16", "utf-32"):  # These would write the mark in this machine's byte order.
        codec += "-le" if data[0] == 0xFF else "-be"
    try:
        text = data.decode(codec, "surrogateescape" if codec == "utf-8" else "strict")
    except UnicodeDecodeError as error:
        raise UnreadableError(f"{path} is binary, or {codec} with {error.reason}") from None
    if "\0" in text:
        raise UnreadableError(f"{path} is binary, not text")
    return text, codec


def _codec_of(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32."""
    if data[:2].isascii() and b"\0" not in data[:2]:
        return "utf-8"
    import json  # Most runs need it for nothing else.

    return json.detect_encoding(data).removesuffix("-sig")


def decode(data: bytes, path: str) -> str:
    """The text without a byte order mark, and with `\\n` line ends."""
    text = decode_verbatim(data, path)[0].removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def encode(text: str, codec: str = "utf-8") -> bytes:
    return text.encode(codec, "surrogateescape" if codec == "utf-8" else "strict")


def as_if_saved(text: str, saved: bytes, path: str) -> bytes:
    """An editor's text as bytes. A line that it has only decoded in its own way is no edit."""
    old, data = decode(saved, path), text.encode(errors="replace")
    refuse_if_large(len(data), path)
    if has_raw_bytes(old):
        raw = {_ascii_part(line): line for line in old.split("\n") if has_raw_bytes(line)}
        lines = decode(data, path).split("\n")
        kept = (line if line.isascii() else raw.get(_ascii_part(line), line) for line in lines)
        data = encode("\n".join(kept))
    return saved if decode(data, path) == old else data


def _ascii_part(line: str) -> bytes:
    return line.encode("ascii", "ignore")


def has_raw_bytes(text: str) -> bool:
    try:
        text.isascii() or text.encode()  # Ten times as fast as the search.
    except UnicodeEncodeError:
        return re.search("[\udc80-\udcff]", text) is not None
    return False


def as_letters(text: str) -> str:
    """For parsers, hashes and readers, which take no surrogates: each byte as its Latin-1 letter.

    Stored waivers and evidence hold hashes of this form.
    """
    if not has_raw_bytes(text):
        return text
    # Any other surrogate comes from an escape in a string literal, and has no bytes.
    return encode(re.sub("[\ud800-\udc7f\udd00-\udfff]", "?", text)).decode("latin-1")


def spliced(text: str, changes: Iterable[tuple[int, int, str]]) -> str:
    """Each change is a start, an end and what replaces that range. They come in order."""
    parts, position = list[str](), 0
    for start, end, inserted in changes:
        parts += (text[position:start], inserted)
        position = end
    return "".join(parts) + text[position:]


def refuse_merge_markers(text: str, path: str) -> None:
    if "<<<<<<<" not in text:
        return
    opening = re.search(r"^<{7}(?: |$)", text, re.M)
    if opening and re.search(r"^>{7}(?: |$)", text[opening.end() :], re.M):
        line = text.count("\n", 0, opening.start()) + 1
        raise UnreadableError(f"{path}:{line} has merge conflict markers; resolve the conflict")
