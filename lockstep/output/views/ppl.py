"""A comparison of log-probabilities, as text and as JSON."""

import json
import math
from typing import Any

import msgspec

from lockstep.output.formats.json import dumps
from lockstep.output.terminal import clip, paint, printable
from lockstep.validation.logprobs.comparison import (
    CaptureComparison,
    Decoding,
    Figures,
    Limits,
    Move,
)

VERSION = 1
_LONGEST_QUOTE = 36


def as_text(comparison: CaptureComparison, colour: bool = False) -> str:
    blocks, limits = [], comparison.limits
    if figures := comparison.figures:
        blocks.append(_figures(figures, limits))
    if decoding := comparison.decoding:
        blocks.append(_decoding(decoding, limits))
    if comparison.worst:
        heading = f"{'move':>8}  {'reference':>9}  {'candidate':>9}  {'line':>6}  token"
        blocks.append([paint(heading, "bold", colour), *map(_move, comparison.worst)])
    verdict = [f"note: {clip(caution, 400)}" for caution in comparison.cautions]
    failed = paint("failed", "bold red", colour)
    verdict += [f"{failed}: {clip(failure, 600)}" for failure in comparison.failures]
    if not comparison.failures:
        verdict.append(paint("passed", "bold green", colour))
    return "\n\n".join("\n".join(lines) for lines in [*blocks, verdict])


def as_json(comparison: CaptureComparison) -> str:
    figures = comparison.figures and msgspec.structs.asdict(comparison.figures)
    document: dict[str, Any] = {
        "version": VERSION,
        "verdict": "failed" if comparison.failures else "passed",
        "failures": comparison.failures,
        "notes": comparison.cautions,
        "limits": _finite(comparison.limits._asdict()),
        "figures": figures and _finite(figures),
        "decoding": comparison.decoding and msgspec.structs.asdict(comparison.decoding),
        "worst": [msgspec.structs.asdict(move) for move in comparison.worst],
    }
    return dumps(document)


def _finite(numbers: dict[str, Any]) -> dict[str, Any]:
    """JSON has no infinity."""
    return {name: value if math.isfinite(value) else None for name, value in numbers.items()}


def _figures(figures: Figures, limits: Limits) -> list[str]:
    rows = {
        "tokens compared": f"{figures.tokens:,}",
        "reference perplexity": f"{figures.reference_perplexity:.6g}",
        "candidate perplexity": f"{figures.candidate_perplexity:.6g}",
        "ratio": f"{figures.ratio:.6g} (at most {limits.ratio:g})",
        "mean move": f"{figures.mean_move:.4g} nats",
        "largest move": f"{figures.largest_move:.4g} nats (at most {limits.move:g})",
    }
    return _table(rows)


def _decoding(decoding: Decoding, limits: Limits) -> list[str]:
    rows = {
        "tokens decoded": f"{decoding.generated:,}",
        "windows that parted": f"{decoding.parted:,} of {decoding.windows:,}",
    }
    if decoding.parted:
        rows["largest move there"] = f"{decoding.largest_move:.4g} nats (at most {limits.move:g})"
    return _table(rows)


def _table(rows: dict[str, str]) -> list[str]:
    return [f"{name:<21} {value}" for name, value in rows.items()]


def _move(move: Move) -> str:
    token, context = _quote(move.token[:_LONGEST_QUOTE]), _quote(move.context[-_LONGEST_QUOTE:])
    place = f"after {context}" if move.context or not move.parted else "after the prompt"
    place += ", where they parted" if move.parted else ""
    place += "; it moved this much or more" if move.is_bound else ""
    return (
        f"{move.candidate - move.reference:>+8.3f}  {move.reference:>9.3f}  {move.candidate:>9.3f}"
        f"  {move.line:>6}  {token} {place}"
    )


def _quote(text: str) -> str:
    return printable(json.dumps(text, ensure_ascii=False))
