"""Score tokens through `/v1/completions`. The only module that opens a socket."""

import http.client
import json
from contextlib import closing
from typing import Any
from urllib.parse import SplitResult, urlsplit

from lockstep import __version__
from lockstep.core.errors import LockstepError
from lockstep.validation.logprobs.capture import Window
from lockstep.validation.logprobs.replies import (
    complaint,
    generated_scores,
    parse_reply,
    prompt_scores,
)
from lockstep.validation.logprobs.windows import Prompt

KEY_VARIABLE = "LOCKSTEP_API_KEY"
_MAX_REPLY_BYTES = 256 * 2**20
_ALTERNATIVES = 5  # The most that OpenAI's own API allows.


class Server:
    """Connects straight to the URL. It follows no redirect, so a key goes nowhere else."""

    def __init__(
        self, url: str, model: str | None, key: str, timeout: float, decode: int = 0
    ) -> None:
        if not (key.isascii() and key.isprintable()):
            raise LockstepError(f"{KEY_VARIABLE} has characters that no header can hold")
        self._url = endpoint(url)
        self._asked_model = model
        self._key = key
        self._timeout = timeout
        self._max_tokens = decode
        self.decode = decode
        """How many tokens to generate and score, in place of the prompt's."""
        self.model = model or ""
        """The server's name for its model, once it has answered."""

    def score(self, prompt: Prompt) -> Window:
        status, body = self._post(prompt.text)
        if self._max_tokens == 0 and _needs_to_generate(status, body):
            self._max_tokens = 1
            status, body = self._post(prompt.text)
        if status != 200:
            raise LockstepError(self._refusal(status, body))
        reply = parse_reply(body)
        self.model = reply.model or self.model
        if self.decode:
            return generated_scores(reply, prompt, self.decode)
        return prompt_scores(reply, prompt, self._max_tokens)

    def _request(self, prompt: str) -> dict[str, Any]:
        # SGLang scores the prompt only if `logprobs` is above 0.
        request: dict[str, Any] = {"prompt": prompt, "echo": True, "logprobs": 1, "temperature": 0}
        request["max_tokens"] = self._max_tokens
        if self.decode:
            request |= {"echo": False, "logprobs": _ALTERNATIVES}
        if self._max_tokens == 0:
            request["stop"] = [" ", "\n"]  # llama-cpp-python takes 0 to mean no limit.
        if self._asked_model:
            request["model"] = self._asked_model
        return request

    def _post(self, prompt: str) -> tuple[int, bytes]:
        url = self._url
        headers = {"Content-Type": "application/json", "User-Agent": f"lockstep/{__version__}"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        secure = url.scheme == "https"
        connect = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        path = f"{url.path}?{url.query}" if url.query else url.path
        try:
            with closing(connect(url.netloc, timeout=self._timeout)) as connection:
                connection.request("POST", path, json.dumps(self._request(prompt)), headers)
                with connection.getresponse() as response:
                    return response.status, self._body(response)
        except TimeoutError:
            raise LockstepError(
                f"{url.netloc} did not answer in {self._timeout:g} s; see --timeout"
            ) from None
        except (OSError, UnicodeError, http.client.HTTPException) as error:
            cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
            raise LockstepError(f"the connection to {url.netloc} failed: {cause}") from None

    def _body(self, response: http.client.HTTPResponse) -> bytes:
        if 300 <= response.status < 400:
            raise LockstepError(
                f"the server redirects to {response.getheader('Location', 'another address')};"
                " lockstep follows no redirect, so give that as --url if you trust it"
            )
        body = response.read(_MAX_REPLY_BYTES + 1)
        if len(body) > _MAX_REPLY_BYTES:
            raise LockstepError(f"the server's reply is over {_MAX_REPLY_BYTES // 2**20} MiB")
        if response.length:
            raise LockstepError("the server closed the connection in the middle of its reply")
        return body

    def _refusal(self, status: int, body: bytes) -> str:
        # The message is printed and stored, and some servers quote the key in it.
        said = complaint(body.replace(self._key.encode(), b"***") if self._key else body)
        hint = ""
        if status in (401, 403):
            hint = f"; {'check' if self._key else 'set'} {KEY_VARIABLE}"
        elif "echo" in said.lower():
            hint = "; a server that cannot echo cannot score a prompt, so try --decode"
        elif "context" in said.lower():
            hint = "; try a smaller --window"
        elif "model" in said.lower() and status < 500:
            hint = "; see --model"
        return f"the server answered {status} at {self._url.path}: {said.rstrip('.')}{hint}"


def _needs_to_generate(status: int, body: bytes) -> bool:
    """SGLang refuses `max_tokens` 0, and llama-cpp-python runs on until a `stop`."""
    if status != 200:
        return status in (400, 422) and b"max_tokens" in body
    reply = parse_reply(body)
    return reply.generated > 0 and reply.choices[0].finish_reason == "stop"


def endpoint(url: str) -> SplitResult:
    """The completions route, given the server's address, its `/v1` or the route itself."""
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise LockstepError("--url: expected the form http://HOST:PORT or https://HOST/v1")
    if "@" in parts.netloc:
        raise LockstepError(f"--url: leave the credentials out, and put the key in {KEY_VARIABLE}")
    path = parts.path.rstrip("/")
    if path.endswith("/chat/completions"):
        raise LockstepError("--url: the chat route cannot score a prompt; use /v1/completions")
    if not path.endswith("/completions"):
        path = f"{path.removesuffix('/v1')}/v1/completions"
    return parts._replace(path=path)
