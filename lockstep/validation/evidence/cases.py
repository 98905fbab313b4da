"""The result of one test."""

from typing import Literal, NamedTuple

Status = Literal["passed", "failed", "skipped", "flaky"]
_BEST_FIRST: tuple[Status, ...] = ("passed", "skipped", "flaky", "failed")


class Case(NamedTuple):
    suite: str
    name: str
    """Empty for a result outside every test. No selection leaves out such a failure."""
    status: Status

    @property
    def full_name(self) -> str:
        return ".".join(filter(None, (self.suite, self.name)))

    def at_best(self, status: Status) -> "Case":
        return self._replace(status=max(self.status, status, key=_BEST_FIRST.index))
