"""Add an entry to the evidence file, and leave every byte of it that was there."""

import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import msgspec

from lockstep.core.errors import LockstepError
from lockstep.core.findings import short_hash
from lockstep.core.snapshot.folder import read_file
from lockstep.core.store import atomic
from lockstep.core.store.toml import toml_lines
from lockstep.core.text import decode, decode_verbatim, has_raw_bytes, refuse_if_large
from lockstep.validation.evidence.ledger import EVIDENCE_FILE, VERSION, Attestation, parse_ledger

ATTRIBUTES_FILE = ".gitattributes"
MERGE_ATTRIBUTE = f"{EVIDENCE_FILE} merge=union"

_HEADER = (
    "# Results from real hardware, one to a line. `lockstep attest` adds to this file.",
    "# In a merge conflict, keep the lines of both sides.",
    f"version = {VERSION}",
)
_ATTEMPTS = 100


def append(root: Path, entry: Attestation) -> None:
    _update(root / EVIDENCE_FILE, lambda data: with_entry(data, entry))


def allow_merging(root: Path) -> bool:
    """Tell git to keep both sides' lines in a merge. False if the user has said something else."""
    file = root / ATTRIBUTES_FILE

    def with_attribute(data: bytes) -> bytes:
        if EVIDENCE_FILE in decode(data, ATTRIBUTES_FILE):
            return data
        return _with_lines(data, [MERGE_ATTRIBUTE], ATTRIBUTES_FILE)

    return _update(file, with_attribute)


def with_entry(data: bytes, entry: Attestation) -> bytes:
    earlier = [recorded.entry for recorded in parse_ledger(data)]
    # The latest entry decides, so a slow clock must not put this one in the past.
    same = [e.date for e in earlier if (e.feature, e.target) == (entry.feature, entry.target)]
    entry = msgspec.structs.replace(entry, date=max([entry.date, *same]))
    fields = msgspec.to_builtins(entry, builtin_types=[datetime])
    key = short_hash(repr(fields), str(len(earlier)))[:10]
    text = decode(data, EVIDENCE_FILE)
    if re.search(r"^[ \t]*\[", text, re.M):
        # Someone has rewritten an entry as a table, and a line after it would be part of it.
        lines = [f"[{key}]", *toml_lines(fields)]
    else:
        lines = toml_lines({key: fields})
    header = () if re.search(r"^[ \t]*[^#\s]", text, re.M) else _HEADER
    result = _with_lines(data, [*header, *lines], EVIDENCE_FILE)
    refuse_if_large(len(result), f"with this entry, {EVIDENCE_FILE}")
    if len(parse_ledger(result)) != len(earlier) + 1:
        raise LockstepError(f"{EVIDENCE_FILE} is laid out so that no entry can be added to it")
    return result


def _update(file: Path, change: Callable[[bytes], bytes]) -> bool:
    """Change the file, and start again if another run got there first."""
    for _ in range(_ATTEMPTS):
        before = _content(file)
        after = change(before or b"")
        if after == before:
            return False
        try:
            atomic.write(file, after, expected=before)
            return True
        except LockstepError:
            if _content(file) == before:
                raise
    raise LockstepError(f"{file} keeps changing; nothing was written to it")


def _content(file: Path) -> bytes | None:
    if file.is_symlink():
        raise LockstepError(f"{file.name} is a symlink; lockstep will not write through it")
    return read_file(file, file.name) if file.exists() else None


def _with_lines(data: bytes, lines: list[str], name: str) -> bytes:
    text, codec = decode_verbatim(data, name)
    first_end = re.search(r"\r\n|\r|\n", text)
    end = first_end[0] if first_end else "\n"
    gap = end if text.strip("\ufeff") and not text.endswith(("\n", "\r")) else ""
    added = gap + "".join(line + end for line in lines)
    if has_raw_bytes(text + added):
        added = "".join(map(_escaped, added))
    return data + added.encode(codec)


def _escaped(character: str) -> str:
    """Only strings hold anything but ASCII, so an escape is always in place."""
    if "\ud800" <= character <= "\udfff":
        character = "\ufffd"
    return character if character.isascii() else f"\\U{ord(character):08x}"
