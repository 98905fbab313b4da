"""Which of the values that decide a script's exit code are comparisons of results.

With no `assert` to go by, `if (!device) return 1` and `if (diff > tol) return 1` look alike.
"""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from lockstep.semantics.gates.evaluator.logic import Condition, Logic, Symbol
from lockstep.semantics.gates.vocabulary import words

Role = Literal["result", "setup", "unclear"]

_COMPARING = {
    *("compare", "close", "allclose", "isclose", "equal", "equals", "same", "match", "matches"),
    *("mismatch", "mismatches", "diff", "differ", "differs", "memcmp", "agree", "verify", "abs"),
    *("fabs", "fabsf", "isnan", "isfinite", "norm", "mse", "nmse", "rmse", "correct"),
}
_RESULTS = _COMPARING | {
    *("got", "want", "expected", "actual", "ref", "reference", "golden", "tol", "tolerance"),
    *("atol", "rtol", "eps", "epsilon", "errors", "fail", "fails", "failed", "failures", "bad"),
    *("wrong", "passed", "results", "test", "tests"),
}
_PROBING = {
    *("available", "exists", "isfile", "isdir", "supports", "supported", "has", "have", "can"),
    *("should", "skip", "enabled", "which", "find", "detect", "probe", "open", "fopen", "dlopen"),
    *("load", "init", "initialize", "create", "build", "compile", "alloc", "malloc", "calloc"),
    *("parse", "getenv", "import", "synchronize", "present", "ready"),
}
_MACHINE = _PROBING | {
    *("gpu", "gpus", "device", "devices", "card", "cards", "cuda", "hip", "rocm", "arch", "major"),
    *("minor", "capability", "driver", "backend", "version", "platform", "null", "nullptr"),
}
_NEVER_A_RESULT = re.compile(r"\barg[cv]\b| raises$|^(?:cu|hip|roc|nccl|cl|vk)[a-z]{0,6}[A-Z]")


def role_of(text: str) -> Role:
    """The called name counts before its arguments: `exists(ref)` and `allclose(gpu, cpu)`."""
    if not text or _NEVER_A_RESULT.search(text):
        return "setup"
    called, everything = set(words(text.partition("(")[0])), set(words(text))
    if called & _COMPARING:
        return "result"
    if called & _PROBING:
        return "setup"
    return "result" if everything & _RESULTS else "setup" if everything & _MACHINE else "unclear"


class Endings(NamedTuple):
    """When a run ends in each way."""

    logic: Logic
    passing: Condition
    failing: Condition
    asserted: Condition
    role: Callable[[Symbol], Role]

    def compared(self) -> Condition:
        """When it is the results that decide whether a run passes."""
        logic = self.logic
        may_pass, may_fail = (
            logic.forget(logic.either(end, self.asserted), lambda s: self.role(s) == "result")
            for end in (self.passing, self.failing)
        )
        unclear = (s for s in logic.symbols(self.failing) if self.role(s) == "unclear")
        return logic.any([logic.both(may_pass, may_fail), *map(self._has_last_word, unclear)])

    def _has_last_word(self, symbol: Symbol) -> Condition:
        """An unclear value is a result if it can fail the run, and only setup can after it."""
        logic, surviving = self.logic, self.logic.negate(self.failing)

        def is_later(other: Symbol) -> bool:
            return other.serial > symbol.serial

        def from_here(condition: Condition) -> Condition:
            return logic.forget(condition, lambda other: other is symbol or is_later(other))

        fails_for_certain = from_here(logic.negate(logic.forget(surviving, is_later)))
        may_fail, may_survive = (
            logic.forget(end, lambda other: is_later(other) and self.role(other) != "setup")
            for end in (self.failing, surviving)
        )
        goes_on = from_here(logic.either(logic.both(may_fail, may_survive), self.asserted))
        return logic.without(logic.both(fails_for_certain, from_here(self.passing)), goes_on)
