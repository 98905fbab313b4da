"""The errors that a user can put right. Each ends the run with exit code 2."""

from collections.abc import Iterable


class LockstepError(Exception):
    """lockstep cannot do its job; the message says why and what to do."""


class UnreadableError(LockstepError):
    """One file cannot be read as source."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A clause to append to a message, or nothing if no known word is close."""
    import difflib

    close = difflib.get_close_matches(word, list(known), n=1)
    return f"; did you mean `{close[0]}`?" if close else ""
