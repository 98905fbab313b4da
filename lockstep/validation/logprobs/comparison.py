"""Hold a candidate's log-probabilities against a reference's."""

import heapq
import math
from collections.abc import Iterator
from typing import NamedTuple, TypeGuard

from msgspec import Struct

from lockstep.core.findings import count
from lockstep.validation.logprobs import partings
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
    parted: bool = False
    """Only one side generated it."""
    is_bound: bool = False
    """The lower value may be lower still."""

    @property
    def size(self) -> float:
        return abs(self.candidate - self.reference)


class Decoding(Struct, frozen=True, kw_only=True):
    windows: int
    generated: int
    """How many tokens there would be to compare, had the two never parted."""
    parted: int
    """In how many windows the two chose different tokens."""
    largest_move: float
    """Of the tokens at which they parted."""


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
    decoding: Decoding | None
    """If the tokens were generated."""


def compare(
    reference: Capture, candidate: Capture, limits: Limits, worst: int = 5
) -> CaptureComparison:
    failures = [*_problems("reference", reference), *_problems("candidate", candidate)]
    both = list(enumerate(zip(reference.windows, candidate.windows, strict=False)))
    alike = [
        (n, old, new) for n, (old, new) in both if _input(reference, old) == _input(candidate, new)
    ]
    if len(alike) < len(both) or reference.planned != candidate.planned:
        failures.append(f"the tokens differ: {_difference(reference, candidate)}")
    figures, places = _measure(alike, limits, worst)
    moves = [_move(reference, candidate, *place) for place in places]
    decoding, parted = _partings(alike) if reference.decode else (None, [])
    if over := [move.size for move in parted if move.size > limits.move + _ROUNDING]:
        failures.append(
            f"the builds parted in {count(len(over), 'window')} at a token that moved by more than"
            f" {limits.move:g} nats, the worst by at least {max(over):.4g}"
        )
    moves = heapq.nlargest(worst, moves + parted, key=lambda move: move.size)
    if figures:
        failures += _excesses(figures, limits)
    elif not failures:
        failures.append("no token was scored")
    return CaptureComparison(
        limits=limits,
        failures=tuple(failures),
        figures=figures,
        worst=tuple(move for move in moves if move.size),
        cautions=tuple(_cautions(reference, candidate, figures, decoding)),
        decoding=decoding,
    )


def perplexity(values: list[float]) -> float:
    return _exp(-math.fsum(values) / len(values))


def usable_values(capture: Capture) -> list[float]:
    scored = (value for window in capture.windows for value in window.logprobs[1:])
    return [value for value in scored if _is_usable(value)]


def _is_usable(value: float | None) -> TypeGuard[float]:
    return value is not None and _FLOOR < value < _CEILING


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
        if not _is_usable(value)
    ]
    if unusable:
        yield (
            f"the {side} has NaN, or another value that is no log-probability, for"
            f" {count(len(unusable), 'token')}, first at window {unusable[0][0]},"
            f" token {unusable[0][1]}"
        )


def _input(capture: Capture, window: Window) -> tuple[int, str | list[str]]:
    """What the server was given. Generated tokens are its answer, and may differ."""
    return capture.decode, window.prompt if capture.decode else window.tokens


def _difference(reference: Capture, candidate: Capture) -> str:
    if reference.decode != candidate.decode:
        modes = (
            f"--decode {c.decode}" if c.decode else "no --decode" for c in (reference, candidate)
        )
        return "the reference was captured with {}, and the candidate with {}".format(*modes)
    if reference.text and candidate.text and reference.text != candidate.text:
        return "the captures are of different texts, or of different lengths of one"
    for number, (old, new) in enumerate(zip(reference.windows, candidate.windows, strict=False), 1):
        if _input(reference, old) == _input(candidate, new):
            continue
        if reference.decode:
            return f"window {number} has another prompt; was --window the same?"
        for position, (was, now) in enumerate(zip(old.tokens, new.tokens, strict=False), 1):
            if was != now:
                return f"window {number}, token {position} is {was[:40]!r} against {now[:40]!r}"
        lengths = f"{count(len(old.tokens), 'token')} against {len(new.tokens):,}"
        return f"window {number} has {lengths}; was --window the same?"
    return f"{count(reference.planned, 'window')} against {candidate.planned:,}"


def _measure(
    alike: list[tuple[int, Window, Window]], limits: Limits, worst: int
) -> tuple[Figures | None, list[tuple[int, int]]]:
    """With the window and the position of the `worst` largest moves."""
    before, after, moves, places = [], [], [], []
    for number, old, new in alike:
        for position in range(1, partings.agreed(old, new)):
            was, now = old.logprobs[position], new.logprobs[position]
            if _is_usable(was) and _is_usable(now):
                before.append(was)
                after.append(now)
                moves.append(abs(now - was))
                places.append((number, position))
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
    return figures, [places[at] for at in largest]


def _partings(alike: list[tuple[int, Window, Window]]) -> tuple[Decoding, list[Move]]:
    parted, moves = [(n, old, new) for n, old, new in alike if old.tokens != new.tokens], []
    for number, old, new in parted:
        at = partings.agreed(old, new)
        if choice := partings.most_moved(old, new, at):
            context = "".join(old.tokens[:at][-_CONTEXT_TOKENS:])
            moves.append(
                Move(number + 1, at + 1, old.line, context, parted=True, **choice._asdict())
            )
    decoding = Decoding(
        windows=len(alike),
        generated=sum(len(old.tokens[1:]) for _, old, _ in alike),
        parted=len(parted),
        largest_move=max((move.size for move in moves), default=0.0),
    )
    return decoding, moves


def _excesses(figures: Figures, limits: Limits) -> Iterator[str]:
    if figures.ratio > limits.ratio + _ROUNDING:
        yield f"the perplexity ratio is {figures.ratio:.6g}, over {limits.ratio:g}"
    if figures.tokens_over:
        yield (
            f"{count(figures.tokens_over, 'token')} moved by more than {limits.move:g} nats,"
            f" the worst by {figures.largest_move:.4g}"
        )


def _move(reference: Capture, candidate: Capture, number: int, position: int) -> Move:
    old, new = reference.windows[number], candidate.windows[number]
    earlier = old.tokens[:position]
    return Move(
        window=number + 1,
        position=position + 1,
        line=old.line + (0 if reference.decode else "".join(earlier).count("\n")),
        context="".join(earlier[-_CONTEXT_TOKENS:]),
        token=old.tokens[position],
        reference=old.logprobs[position] or 0.0,
        candidate=new.logprobs[position] or 0.0,
    )


def _cautions(
    reference: Capture, candidate: Capture, figures: Figures | None, decoding: Decoding | None
) -> Iterator[str]:
    if reference.model and candidate.model and reference.model != candidate.model:
        yield f"the models are named differently: {reference.model} and {candidate.model}"
    if figures and decoding and 2 * figures.tokens < decoding.generated:
        yield (
            "the builds parted before most tokens could be compared;"
            " more windows with a smaller --decode would compare more"
        )
    if figures and not figures.largest_move and not (decoding and decoding.parted):
        yield "every value is identical; make sure that the candidate ran the new kernel"
    if figures and figures.reference_perplexity > _IMPLAUSIBLE_PERPLEXITY:
        yield (
            "the reference's perplexity is too high for a working model on ordinary text;"
            " the server may be scoring the wrong tokens"
        )
