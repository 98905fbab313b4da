"""Where two greedy runs choose different tokens.

From there on they continue different texts, so nothing more can be compared. The choice itself
can: near a tie either token will do, but a broken kernel drops the one that the reference chose.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from lockstep.validation.logprobs.capture import Window

_RUNNER_UP_AT_MOST = math.log(0.5)


class Choice(NamedTuple):
    """A token that one side chose and the other did not."""

    token: str
    reference: float
    candidate: float
    is_bound: bool
    """The other side did not list it, so its value there is this or lower."""

    @property
    def move(self) -> float:
        return abs(self.candidate - self.reference)


def agreed(old: Window, new: Window) -> int:
    """How many tokens both generated alike."""
    pairs = enumerate(zip(old.tokens, new.tokens, strict=False))
    return next(
        (at for at, (was, now) in pairs if was != now), min(map(len, (old.tokens, new.tokens)))
    )


def most_moved(old: Window, new: Window, at: int) -> Choice | None:
    """Of the two tokens chosen at a parting. None if neither can be judged."""
    choices = [
        *(Choice(token, own, other, bound) for token, own, other, bound in _chosen(old, new, at)),
        *(Choice(token, other, own, bound) for token, own, other, bound in _chosen(new, old, at)),
    ]
    return max(choices, key=lambda choice: choice.move, default=None)


def _chosen(own: Window, other: Window, at: int) -> Iterator[tuple[str, float, float, bool]]:
    if not _is_one_token(own, at) or (value := own.logprobs[at]) is None:
        return
    token = own.tokens[at]
    listed = other.alternatives[at] if other.alternatives and _is_one_token(other, at) else {}
    if token in listed:
        yield token, value, listed[token], False
    elif _is_one_token(other, at):
        rival = other.logprobs[at] or 0.0
        yield token, value, min(value, rival, _RUNNER_UP_AT_MOST, *listed.values()), True
    else:
        yield token, value, min(value, _RUNNER_UP_AT_MOST), True


def _is_one_token(window: Window, at: int) -> bool:
    """Servers spell the pieces of a character alike, or join them and give the last one's value."""
    token = window.tokens[at] if at < len(window.tokens) else ""
    if not token or "\ufffd" in token:
        return False
    listed = window.alternatives[at] if window.alternatives else {}
    return not listed or token in listed
