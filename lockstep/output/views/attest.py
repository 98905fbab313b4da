"""What `lockstep attest` says about the entry that it made."""

from lockstep.core.findings import count
from lockstep.output.terminal import clip, paint, printable
from lockstep.validation.evidence.ledger import EVIDENCE_FILE, Attestation

_FILES_SHOWN = 3
_WIDTH = 600


def as_text(entry: Attestation, notes: list[str], *, written: bool, colour: bool) -> str:
    style = "bold green" if entry.verdict == "passed" else "bold red"
    title = printable(f"{entry.feature} on {entry.target}")
    rows = [("because", reason) for reason in entry.reasons]
    if entry.figures:
        rows.append(("figures", ", ".join(f"{name} {v:,}" for name, v in entry.figures.items())))
    rows.append(("covers", _files(list(entry.code))))
    if entry.commit:
        dirty = ", with uncommitted changes to source" if entry.dirty else ""
        rows.append(("commit", entry.commit[:10] + dirty))
    rows += [("note", note) for note in notes]
    return "\n".join(
        [
            f"{paint(entry.verdict, style, colour)}: {title}",
            *(f"  {name + ':':<8} {clip(text, _WIDTH)}" for name, text in rows),
            f"Recorded in {EVIDENCE_FILE}." if written else "Nothing was recorded (--dry-run).",
        ]
    )


def _files(paths: list[str]) -> str:
    more = len(paths) - _FILES_SHOWN
    return ", ".join(paths[:_FILES_SHOWN]) + (
        f" and {count(more, 'more file')}" if more > 0 else ""
    )
