"""Score a text window by window, and keep what is finished whatever happens next."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from lockstep.core.errors import LockstepError
from lockstep.core.findings import count, short_hash
from lockstep.core.store import atomic
from lockstep.validation.logprobs.capture import VERSION, Capture, Window, encode_capture
from lockstep.validation.logprobs.client import Server
from lockstep.validation.logprobs.windows import Prompt

_SECONDS_BETWEEN_SAVES = 10


class Recording:
    def __init__(
        self, server: Server, prompts: list[Prompt], file: Path, replaces: bytes | None
    ) -> None:
        self._server = server
        self._prompts = prompts
        self._file = file
        self._on_disk = replaces
        self._text = short_hash("".join(prompt.text for prompt in prompts))
        self._windows: list[Window] = []
        self._next_save = 0.0

    def run(self, progress: Callable[[int, int], None]) -> Capture:
        """`progress` is told how many windows and tokens are done."""
        tokens = 0
        try:
            for prompt in self._prompts:
                if self._windows and time.monotonic() >= self._next_save:
                    self._save("lockstep was still running, or was killed")
                self._windows.append(self._score(prompt))
                tokens += len(self._windows[-1].tokens)
                progress(len(self._windows), tokens)
        except KeyboardInterrupt:
            if self._windows:
                self._save("it was interrupted")
            raise
        return self._save()

    def _score(self, prompt: Prompt) -> Window:
        try:
            return self._server.score(prompt)
        except LockstepError as error:
            done = len(self._windows)
            cause = f"window {done + 1} of {len(self._prompts)}: {error}"
            if not done:
                raise LockstepError(f"{cause}. Nothing was written") from None
            self._save(cause)
            kept = f"{self._file} keeps {count(done, 'finished window')}, marked incomplete"
            raise LockstepError(f"{cause}. {kept}") from None

    def _save(self, stopped: str = "") -> Capture:
        capture = Capture(
            version=VERSION if self._server.decode else 1,
            decode=self._server.decode,
            complete=not stopped,
            planned=len(self._prompts),
            stopped=stopped,
            model=self._server.model,
            date=datetime.now(UTC).isoformat(timespec="seconds"),
            text=self._text,
            windows=self._windows,
        )
        data = encode_capture(capture)
        atomic.write(self._file, data, expected=self._on_disk)
        self._on_disk = data
        self._next_save = time.monotonic() + _SECONDS_BETWEEN_SAVES
        return capture
