"""The state of one evaluation, and the ways in which it copes with what it cannot know."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from lockstep.semantics.tables.python.heap import Changes, Heap
from lockstep.semantics.tables.python.values import (
    SCALARS,
    Arguments,
    Env,
    ExhaustedError,
    External,
    Place,
    RaisedError,
    UndecidedError,
    Unknown,
)

if TYPE_CHECKING:
    from lockstep.semantics.tables.python.flow import Flow
    from lockstep.semantics.tables.python.modules import Modules
    from lockstep.semantics.tables.python.registries import Registries

MAX_STEPS = 3_000_000
SPARE_STEPS = 2_000
"""Always allowed, so that plain statements can still be read after a runaway."""
_LEAST_ALLOWANCE = 100_000
# A TypeError is left out: it is as likely to show a value that is only modelled here.
_REAL_ERRORS = (KeyError, IndexError, ValueError, ZeroDivisionError, StopIteration)

Result = TypeVar("Result")


class Machine:
    # `Interpreter` gives these, since the code behind them needs a machine itself.
    modules: "Modules"
    registries: "Registries"
    evaluate: Callable[..., Any]
    run: Callable[..., "Flow"]
    apply: Callable[..., Any]
    attribute: Callable[..., Any]
    escape: Callable[..., None]

    def __init__(self) -> None:
        self.heap: Heap = Heap(self.spend)
        self.here: Place = ("", 1)
        self.steps, self.deadline = 0, MAX_STEPS
        self.limit = MAX_STEPS
        """What is left for `steps` once those of imported modules are taken off."""
        self.depth = self.bounds = 0
        self.forks = 0
        self.last_merge_lost = False
        """Whether the last fork left anything less known than it found it."""
        self.trying = 0
        """How many `try` blocks are open."""
        self.risks = 0
        """How many steps so far may have raised an exception, for all that is known."""
        self.mutations = 0
        self.oldest_stream = 0
        """The step at which the oldest iterator that the current call has used was made."""
        self.results: dict[tuple[Any, ...], tuple[int, Any]] = {}
        """The results of calls that changed nothing, and the heap version that each holds for."""
        self.called: set[Any] = set()
        """The node of each function that has run."""

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.deadline:
            raise ExhaustedError

    def unknown(self, why: str, *holds: Any) -> Unknown:
        self.risks += 1
        return Unknown(why, self.here, holds)

    def call(self, function: Any, *values: Any) -> Any:
        return self.apply(function, Arguments(list(values)))

    def bind(self, scope: Env, name: str, value: Any, place: Place | None = None) -> None:
        self.heap.bind(scope.outer.get(name, scope).names, name, value, place)

    def fail(self, kind: str) -> RaisedError:
        return RaisedError(External(f"builtins.{kind}"), self.here)

    def attempt(self, operation: Callable[[], Any], *operands: Any) -> Any:
        """An operation of Python's own. If it cannot be done, the result may hold the operands."""
        try:
            return operation()
        except UndecidedError as error:
            cause = error.cause
        except _REAL_ERRORS as error:
            raise self.fail(type(error).__name__) from None
        except (TypeError, AttributeError, ArithmeticError, LookupError):
            unknowns = (value for value in operands if isinstance(value, Unknown))
            cause = next(unknowns, "this operation is not understood")
        self.risks += 1
        if isinstance(cause, str):
            return self.unknown(cause, *operands)
        return cause.derive(*operands)

    def truth(self, value: Any) -> bool | Unknown:
        if type(value) in SCALARS:
            return bool(value)
        value = self.heap.current(value)
        if isinstance(value, Unknown):
            return value if value.truth is None else value.truth
        truth: bool | Unknown = self.attempt(lambda: bool(value))
        return truth

    def either(
        self, cause: Unknown, *branches: Callable[[], Result], widen: bool = False
    ) -> list[Result]:
        """Try each branch from the same state, and keep what they agree on.

        A branch that raises has no result: outside `try`, the program would have stopped.
        """
        results, changes, raised = list[Result](), list[Changes](), None
        self.risks += 1
        for branch in branches:
            self.heap.open()
            self.forks += 1
            try:
                results.append(branch())
            except RaisedError as error:
                raised, reached = error, self.heap.undo()
                changes += [reached] if self.trying else []
            except BaseException:
                self.heap.keep()
                raise
            else:
                changes.append(self.heap.undo())
            finally:
                self.forks -= 1
        losses = self.heap.losses
        self.heap.merge(changes, cause, widen)
        self.last_merge_lost = self.heap.losses > losses
        if raised and not results:
            raise raised
        return results

    @contextmanager
    def apart(self) -> Iterator[None]:
        """For an import: it is never undone, and its steps are not those of its first user."""
        outer = self.here, self.trying, self.bounds, self.mutations, self.deadline
        start, self.deadline, self.trying, self.bounds = self.steps, self.limit, 0, 0
        self.heap.open()
        try:
            yield
        finally:
            self.heap.keep(for_good=True)
            self.limit -= self.steps - start
            self.steps = start
            self.here, self.trying, self.bounds, self.mutations, self.deadline = outer

    def bounded(self, work: Callable[[], Result], give_up: Callable[[str], Result]) -> Result:
        """Give the work most of the steps that are left, so that a runaway spares the rest."""
        outer = self.deadline
        allowance = max((outer - self.steps) * 3 // 4, _LEAST_ALLOWANCE)
        ceiling = min(outer, self.limit)
        if not self.bounds:
            ceiling = max(ceiling, self.steps + SPARE_STEPS)
        self.deadline = min(ceiling, self.steps + allowance)
        self.bounds += 1
        try:
            return work()
        except ExhaustedError:
            if self.steps > ceiling and self.bounds > 1:
                raise
            why = "takes too many steps"
        except RecursionError:
            why = "is nested too deeply"
        except UndecidedError:
            why = "hangs on a value that is not known"
        finally:
            self.deadline = outer
            self.bounds -= 1
        return give_up(why)
