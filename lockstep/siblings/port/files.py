"""Ports as bytes: a file keeps its encoding and its line ends, and a patch shows the difference."""

import base64
import difflib
import hashlib
import os
import re
import zlib
from bisect import bisect_left
from typing import NamedTuple

from lockstep.core.facts import Facts
from lockstep.core.groups import grouped
from lockstep.core.snapshot.folder import Folder
from lockstep.core.text import decode, decode_verbatim, encode, has_raw_bytes, spliced
from lockstep.siblings.port.apply import apply_ports, replacements_of
from lockstep.siblings.port.plan import Port, Replacement
from lockstep.source.languages import PYTHON, language_of

_LINE_BREAK = re.compile(r"\r\n?|\n")
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_BYTES_PER_BINARY_LINE = 52


class Rewrite(NamedTuple):
    path: str
    """The real file, if the member is a symlink."""
    old: bytes
    new: bytes
    ports: list[Port]


def rewrites(facts: Facts, ports: list[Port], disk: Folder | None = None) -> list[Rewrite]:
    """With `disk`, of the files as they are saved there."""
    by_file = grouped(ports, lambda port: facts.route(port.path).real)
    return [_as_saved(facts, path, own, disk) for path, own in sorted(by_file.items())]


def patch(rewrite: Rewrite) -> bytes:
    """In the form that `git apply` takes."""
    if rewrite.old == rewrite.new:
        return b""
    names = [_quoted(f"{side}/{rewrite.path}") for side in "ab"]
    if b"\0" in rewrite.old:
        return _binary_patch(rewrite, names)
    old, new = (_LINE.findall(data) for data in (rewrite.old, rewrite.new))
    before, after = (name + b"\t" * (b" " in name) for name in names)
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, before, after)
    unfinished = b"\n\\ No newline at end of file\n"
    return b"".join(line if line.endswith(b"\n") else line + unfinished for line in lines)


def _as_saved(facts: Facts, path: str, ports: list[Port], disk: Folder | None) -> Rewrite:
    """git checks a file out with other line ends, or in another encoding, than it stores."""
    text = facts.text(path)
    rewrite = _rewrite(path, facts.read(path), text, ports)
    if not disk or rewrite.old == rewrite.new or (saved := disk.read(path)) == rewrite.old:
        return rewrite
    if decode(saved, path) == decode(rewrite.new, path):
        return rewrite._replace(new=saved)
    return _rewrite(path, saved, text, ports) if decode(saved, path) == text else rewrite


def _rewrite(path: str, old: bytes, text: str, ports: list[Port]) -> Rewrite:
    verbatim, codec = decode_verbatim(old, path)
    _, resolved = apply_ports(
        text, [_encodable(port, verbatim, codec) for port in ports], ports[0].path
    )
    new = _with_token_edits(verbatim, text, replacements_of(resolved))
    return Rewrite(path, old, encode(new, codec), resolved)


def _encodable(port: Port, verbatim: str, codec: str) -> Port:
    """A port may not mix two encodings in one file. ASCII goes with any."""
    added = "".join(replacement.text for replacement in port.replacements)
    # Python refuses a file with bytes that are not UTF-8, unless it names its encoding.
    takes_any = verbatim.isascii() and codec == "utf-8" and language_of(port.path) is not PYTHON
    if added.isascii() or takes_any or has_raw_bytes(added) == has_raw_bytes(verbatim):
        return port
    return port._replace(port_blocker="its text is in another encoding than the file")


def _with_token_edits(verbatim: str, text: str, replacements: list[Replacement]) -> str:
    """Offsets are those of `text`, which is `verbatim` with plain line ends and no mark."""
    mark = len(verbatim) - verbatim.count("\r\n") - len(text)
    wide = [m.start() - mark - n for n, m in enumerate(re.finditer("\r\n", verbatim))]
    changes = []
    for replacement in replacements:
        start, end = (at + mark + bisect_left(wide, at) for at in replacement[:2])
        nearby = _LINE_BREAK.search(verbatim, start) or _LINE_BREAK.search(verbatim)
        changes.append((start, end, replacement.text.replace("\n", nearby[0] if nearby else "\n")))
    return spliced(verbatim, changes)


def _quoted(path: str) -> bytes:
    name = os.fsencode(path)
    escaped = re.sub(rb'[^ -~]|["\\]', lambda match: b"\\%03o" % match[0][0], name)
    return name if escaped == name else b'"%b"' % escaped


def _binary_patch(rewrite: Rewrite, names: list[bytes]) -> bytes:
    """git takes UTF-16 for binary."""
    old, new = (
        hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
        for data in (rewrite.old, rewrite.new)
    )
    lines = [b"diff --git %b %b" % tuple(names), f"index {old}..{new}".encode()]
    lines += (b"GIT binary patch", b"literal %d" % len(rewrite.new))
    packed = zlib.compress(rewrite.new)
    for start in range(0, len(packed), _BYTES_PER_BINARY_LINE):
        chunk = packed[start : start + _BYTES_PER_BINARY_LINE]
        length = ord("A") + len(chunk) - 1 if len(chunk) <= 26 else ord("a") + len(chunk) - 27
        lines.append(bytes([length]) + base64.b85encode(chunk, pad=True))
    return b"\n".join([*lines, b"", b""])
