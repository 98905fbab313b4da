"""What the targets of one source have in common, as they mostly differ only in device code.

Nested type switches make megabytes of host code, and working out what it launches takes seconds.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property
from typing import Any, TypeVar

from lockstep.semantics.targets.functions import CompiledFunction, FunctionIndex
from lockstep.semantics.targets.translation import Translation

Answer = TypeVar("Answer")


class HostCode:
    """A translation, less the kernels' bodies and the device functions that no constant can use."""

    def __init__(
        self, translation: Translation, functions: FunctionIndex, others: Iterable["HostCode"]
    ) -> None:
        """`others` are of the same source on other targets."""
        self._translation, self._text = translation, translation.masked_text
        self._functions, self._others = functions, list(others)

    def answer(
        self, function: CompiledFunction, question: Hashable, work_out: Callable[[], Answer]
    ) -> Answer:
        """The answer holds no offset, and whatever device code it reads is part of `question`."""
        if (number := self._numbers.get(function.name_at)) is None:
            return work_out()
        if (key := (number, question)) not in self._answers:
            self._answers[key] = work_out()
        return self._answers[key]  # type: ignore[no-any-return]

    def code_of(self, functions: Iterable[CompiledFunction]) -> Hashable:
        """Those of them that are device code, for a question."""
        own = filter(self._is_device_code, functions)
        return self._translation.excerpt((f.start, f.body[1]) for f in own)

    @cached_property
    def _numbers(self) -> dict[int, int]:
        kept = (f for f in self._functions.all if f.is_kernel or not self._is_device_code(f))
        return {function.name_at: number for number, function in enumerate(kept)}

    @cached_property
    def _answers(self) -> dict[Hashable, Any]:
        alike = (other for other in self._others if len(other._numbers) == len(self._numbers))
        return next((other._answers for other in alike if other._code == self._code), {})

    @cached_property
    def _code(self) -> Hashable:
        return self._translation.excerpt(self._spans())

    def _spans(self) -> Iterator[tuple[int, int]]:
        start = 0
        for function in filter(self._is_device_code, self._functions.all):
            yield start, function.body[0] if function.is_kernel else function.start
            start = function.body[1] + 1
        yield start, len(self._text)

    def _is_device_code(self, function: CompiledFunction) -> bool:
        is_marked = "__device__" in function.specifiers and "constexpr" not in function.specifiers
        return (is_marked or function.is_kernel) and self._text.find("<<<", *function.body) < 0
