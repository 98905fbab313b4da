"""From a server's reply to the scores of the prompt alone, or of the generated tokens alone."""

import json
import math
from typing import Any

import msgspec
from msgspec import Struct

from lockstep.core.errors import LockstepError
from lockstep.core.findings import short_hash
from lockstep.validation.logprobs.capture import Window
from lockstep.validation.logprobs.windows import Prompt

_SPECIAL_TOKENS = 2
"""A server may count this many tokens that it does not echo: the start and end marks."""
_LONGEST_COMPLAINT = 300


class _ScoredToken(Struct):
    token: str
    logprob: float | None = None
    top_logprobs: "list[_ScoredToken] | None" = None


class _Scores(Struct):
    tokens: list[str] | None = None
    token_logprobs: list[float | None] | None = None
    top_logprobs: list[dict[str, float | None] | None] | None = None
    content: list[_ScoredToken] | None = None
    """llama.cpp answers in the form of the chat route."""


class _Completion(Struct):
    text: str | None = None
    logprobs: _Scores | None = None
    finish_reason: str | None = None


class _TokenCounts(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Reply(Struct):
    choices: list[_Completion]
    usage: _TokenCounts | None = None
    model: str | None = None

    @property
    def generated(self) -> int:
        return (self.usage and self.usage.completion_tokens) or 0


def parse_reply(body: bytes) -> Reply:
    raw = _json(body)
    if not isinstance(raw, dict) or not raw.get("choices"):
        raise LockstepError(f"the server's reply is not a completion: {complaint(body)}")
    try:
        return msgspec.convert(raw, Reply)
    except (ValueError, OverflowError) as error:
        raise LockstepError(f"the server's reply is not a completion: {error}") from None


def complaint(body: bytes) -> str:
    """The message in an error's body, under whichever key this server puts it."""
    said = _json(body)
    for key in ("error", "message", "detail"):
        if isinstance(said, dict) and said.get(key):
            said = said[key]
    text = body.decode(errors="replace") if said is None else str(said)
    return " ".join(text[: 10 * _LONGEST_COMPLAINT].split())[:_LONGEST_COMPLAINT] or "(no message)"


def prompt_scores(reply: Reply, prompt: Prompt, max_tokens: int) -> Window:
    scores = _scores(reply)
    tokens, values = scores.tokens or [], scores.token_logprobs or []
    length = _prompt_length(reply, tokens, prompt.text, max_tokens)
    if length <= 0:
        raise LockstepError(
            "the server did not score the prompt; it has to support `echo` with `logprobs`,"
            " which --decode does not need"
        )
    return Window(tokens[:length], [None, *map(_finite, values[1:length])], prompt.line)


def generated_scores(reply: Reply, prompt: Prompt, max_tokens: int) -> Window:
    scores = _scores(reply)
    tokens, values = scores.tokens or [], scores.token_logprobs or []
    listed = scores.top_logprobs or []
    if content := scores.content:
        tokens, values = [step.token for step in content], [step.logprob for step in content]
        listed = [{top.token: top.logprob for top in step.top_logprobs or ()} for step in content]
    if not tokens and (reply.choices[0].text or "").strip("\ufffd"):
        raise LockstepError(
            "the server did not score what it generated; it has to support `logprobs`"
        )
    if len(tokens) > max_tokens:
        raise LockstepError(f"the server gave {len(tokens)} tokens when asked for {max_tokens}")
    alternatives = [
        {token: v for token, value in (own or {}).items() if (v := _finite(value)) is not None}
        for own in (listed if len(listed) == len(tokens) else ())
    ]
    finite = list(map(_finite, values))
    return Window(tokens, finite, prompt.line, short_hash(prompt.text), alternatives)


def _scores(reply: Reply) -> _Scores:
    choice = reply.choices[0]
    if choice.finish_reason in ("abort", "error"):
        raise LockstepError(f"the server gave up on the request ({choice.finish_reason})")
    scores = choice.logprobs or _Scores()
    tokens, values = len(scores.tokens or ()), len(scores.token_logprobs or ())
    if tokens != values:
        raise LockstepError(f"the server gave {tokens} tokens and {values} logprobs")
    return scores


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def _prompt_length(reply: Reply, tokens: list[str], prompt: str, max_tokens: int) -> int:
    """How many of the tokens are the prompt's. Generated ones follow them."""
    text = reply.choices[0].text or ""
    counted = reply.usage and reply.usage.prompt_tokens
    if not counted:
        return _length_by_text(tokens, text, prompt)
    # vLLM counts one generated token that it leaves out of the reply.
    if max_tokens == 0 and len(tokens) == counted and text == prompt:
        return counted
    # llama-cpp-python counts a start mark that it leaves out.
    length = min(counted, len(tokens) - reply.generated)
    return length if length >= counted - _SPECIAL_TOKENS else 0


def _length_by_text(tokens: list[str], text: str, prompt: str) -> int:
    if not text.startswith(prompt):
        return 0
    length, generated = len(tokens), len(text) - len(prompt)
    while generated > 0 and length:
        length -= 1
        generated -= len(tokens[length])
    return length


def _json(body: bytes) -> Any:
    try:
        return json.loads(body.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None
