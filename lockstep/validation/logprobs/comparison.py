"""Hold a candidate's log-probabilities against a reference's."""

import heapq
import math
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from lockstep.core.findings import count
from lockstep.validation.logprobs.capture import Capture, Window

# Servers write -9999 for a probability of zero, and rounding can pass 0 by a little.
_FLOOR, _CEILING = -9999.0, 1e-3
_ROUNDING = 1e-9
_CONTEXT_TOKENS = 6
_IMPLAUSIBLE_PERPLEXITY = 1000


class Limits(NamedTuple):
    ratio: float = 1.02
    move: float = 0.5
    """In nats."""


class Move(Struct, frozen=True):
    """One token, as both sides scored it. Windows and positions count from 1."""

    window: int
    position: int
    line: int
    context: str
    token: str
    reference: float
    candidate: float


class Figures(Struct, frozen=True, kw_only=True):
    tokens: int
    reference_perplexity: float
    candidate_perplexity: float
    ratio: float
    mean_move: float
    largest_move: float
    tokens_over: int
    """How many moved by more than the limit."""


class CaptureComparison(Struct, frozen=True, kw_only=True):
    limits: Limits
    failures: tuple[str, ...]
    """Empty for a pass."""
    figures: Figures | None
    """Over the tokens that both sides scored, if there are any."""
    worst: tuple[Move, ...]
    cautions: tuple[str, ...]


class _Pair(NamedTuple):
    move: float
    window: int
    position: int


def compare(
    reference: Capture, candidate: Capture, limits: Limits, worst: int = 5
) -> CaptureComparison:
    failures = [*_problems("reference", reference), *_problems("candidate", candidate)]
    both = list(enumerate(zip(reference.windows, candidate.windows, strict=False)))
    alike = [(number, old, new) for number, (old, new) in both if old.tokens == new.tokens]
    if len(alike) < len(both) or reference.planned != candidate.planned:
        failures.append(f"the tokens differ: {_difference(reference, candidate)}")
    figures, pairs = _measure(alike, limits, worst)
    if figures:
        failures += _excesses(figures, limits)
    elif not failures:
        failures.append("no token was scored")
    return CaptureComparison(
        limits=limits,
        failures=tuple(failures),
        figures=figures,
        worst=tuple(_move(reference, candidate, pair) for pair in pairs if pair.move),
        cautions=tuple(_cautions(reference, candidate, figures)),
    )


def perplexity(values: list[float]) -> float:
    return _exp(-math.fsum(values) / len(values))


def usable_values(capture: Capture) -> list[float]:
    scored = (value for window in capture.windows for value in window.logprobs[1:])
    return [value for value in scored if value is not None and _FLOOR < value < _CEILING]


def _exp(power: float) -> float:
    try:
        return math.exp(power)
    except OverflowError:
        return math.inf


def _problems(side: str, capture: Capture) -> Iterator[str]:
    if not capture.is_whole:
        why = f" ({capture.stopped})" if capture.stopped else ""
        done = f"{len(capture.windows):,} of {count(capture.planned, 'window')}"
        yield f"the {side} is incomplete, with {done}{why}"
    unusable = [
        (number, position)
        for number, window in enumerate(capture.windows, 1)
        for position, value in enumerate(window.logprobs[1:], 2)
        if value is None or not _FLOOR < value < _CEILING
    ]
    if unusable:
        yield (
            f"the {side} has NaN, or another value that is no log-probability, for"
            f" {count(len(unusable), 'token')}, first at window {unusable[0][0]},"
            f" token {unusable[0][1]}"
        )


def _difference(reference: Capture, candidate: Capture) -> str:
    if reference.text and candidate.text and reference.text != candidate.text:
        return "the captures are of different texts, or of different lengths of one"
    for number, (old, new) in enumerate(zip(reference.windows, candidate.windows, strict=False), 1):
        if old.tokens == new.tokens:
            continue
        for position, (was, now) in enumerate(zip(old.tokens, new.tokens, strict=False), 1):
            if was != now:
                return f"window {number}, token {position} is {was[:40]!r} against {now[:40]!r}"
        lengths = f"{count(len(old.tokens), 'token')} against {len(new.tokens):,}"
        return f"window {number} has {lengths}; was --window the same?"
    return f"{count(reference.planned, 'window')} against {candidate.planned:,}"


def _measure(
    alike: list[tuple[int, Window, Window]], limits: Limits, worst: int
) -> tuple[Figures | None, list[_Pair]]:
    before, after, moves, positions, numbers = [], [], [], [], []
    for number, old, new in alike:
        for position, (was, now) in enumerate(zip(old.logprobs, new.logprobs, strict=True)):
            if not position or was is None or now is None:
                continue
            if _FLOOR < was < _CEILING and _FLOOR < now < _CEILING:
                before.append(was)
                after.append(now)
                moves.append(abs(now - was))
                positions.append(position)
                numbers.append(number)
    if not moves:
        return None, []
    figures = Figures(
        tokens=len(moves),
        reference_perplexity=perplexity(before),
        candidate_perplexity=perplexity(after),
        ratio=_exp((math.fsum(before) - math.fsum(after)) / len(moves)),
        mean_move=math.fsum(moves) / len(moves),
        largest_move=max(moves),
        tokens_over=sum(move > limits.move + _ROUNDING for move in moves),
    )
    largest = heapq.nlargest(worst, range(len(moves)), key=moves.__getitem__)
    return figures, [_Pair(moves[at], numbers[at], positions[at]) for at in largest]


def _excesses(figures: Figures, limits: Limits) -> Iterator[str]:
    if figures.ratio > limits.ratio + _ROUNDING:
        yield f"the perplexity ratio is {figures.ratio:.6g}, over {limits.ratio:g}"
    if figures.tokens_over:
        yield (
            f"{count(figures.tokens_over, 'token')} moved by more than {limits.move:g} nats,"
            f" the worst by {figures.largest_move:.4g}"
        )


def _move(reference: Capture, candidate: Capture, pair: _Pair) -> Move:
    old, new = reference.windows[pair.window], candidate.windows[pair.window]
    earlier = old.tokens[: pair.position]
    return Move(
        window=pair.window + 1,
        position=pair.position + 1,
        line=old.line + sum(token.count("\n") for token in earlier),
        context="".join(earlier[-_CONTEXT_TOKENS:]),
        token=old.tokens[pair.position],
        reference=old.logprobs[pair.position] or 0.0,
        candidate=new.logprobs[pair.position] or 0.0,
    )


def _cautions(reference: Capture, candidate: Capture, figures: Figures | None) -> Iterator[str]:
    if reference.model and candidate.model and reference.model != candidate.model:
        yield f"the models are named differently: {reference.model} and {candidate.model}"
    if figures and not figures.largest_move:
        yield "every value is identical; make sure that the candidate ran the new kernel"
    if figures and figures.reference_perplexity > _IMPLAUSIBLE_PERPLEXITY:
        yield (
            "the reference's perplexity is too high for a working model on ordinary text;"
            " the server may be scoring the wrong tokens"
        )
