"""The capture file: the log-probability of each token of a text, as one server scored it."""

import json
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from lockstep.core.errors import LockstepError
from lockstep.core.text import as_letters, decode, refuse_merge_markers

FORMAT = "lockstep-logprobs"
VERSION = 1


class Window(Struct, frozen=True):
    tokens: list[str]
    logprobs: list[float | None]
    """The first token has no context, so it has no value. Any other `None` is not a number."""
    line: int = 1
    """Where the window starts in the text."""

    def __post_init__(self) -> None:
        if len(self.tokens) != len(self.logprobs):
            raise ValueError(f"{len(self.tokens)} tokens have {len(self.logprobs)} logprobs")


class Capture(Struct, frozen=True, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    complete: bool
    planned: Annotated[int, Meta(ge=0)]
    """How many windows the whole capture has."""
    stopped: str = ""
    """Why it is incomplete."""
    model: str = ""
    date: str = ""
    text: str = ""
    """A digest of the text that was scored."""
    windows: list[Window]

    @property
    def is_whole(self) -> bool:
        return self.complete and len(self.windows) == self.planned


def encode_capture(capture: Capture) -> bytes:
    # msgspec would refuse the half characters that some servers spell byte tokens with.
    return json.dumps(msgspec.to_builtins(capture), separators=(",", ":")).encode() + b"\n"


def parse_capture(data: bytes, name: str) -> Capture:
    raw = _parse_json(as_letters(decode(data, name)), name)
    if not isinstance(raw, dict) or raw.get("format") != FORMAT:
        raise LockstepError(f"{name} is JSON, but not a capture; `lockstep ppl capture` makes one")
    version = raw.get("version")
    if type(version) is not int or version < 1:
        raise LockstepError(f"{name} is a damaged capture: it has no valid `version`")
    if version > VERSION:
        raise LockstepError(
            f"{name} has format version {version}, and this lockstep reads {VERSION}; upgrade it"
        )
    try:
        return msgspec.convert(raw, Capture)
    except (ValueError, OverflowError) as error:
        raise LockstepError(f"{name} is a damaged capture: {error}") from None


def _parse_json(text: str, name: str) -> Any:
    """With the standard library, which reads the `NaN` that other writers leave."""
    refuse_merge_markers(text, name)
    try:
        return json.loads(text)
    except RecursionError:
        raise LockstepError(f"{name} is nested too deeply to be a capture") from None
    except ValueError as error:
        if not text.strip():
            raise LockstepError(f"{name} is empty") from None
        cut = text.lstrip().startswith("{") and text.count("[") > text.count("]")
        cause = "is cut short" if cut else "is not valid JSON"
        raise LockstepError(f"{name} {cause}: {error}") from None
