"""How a statement ends, and how to go on where that is not known."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lockstep.semantics.tables.python.machine import Machine
from lockstep.semantics.tables.python.values import ExhaustedError, Unknown

_MOST_ROUNDS = 10


class Flow(NamedTuple):
    """Every way in which it may end. `cause` says why there is more than one."""

    falls: bool = False
    returns: tuple[Any, ...] = ()
    breaks: bool = False
    continues: bool = False
    cause: Unknown | None = None

    @property
    def may_leave(self) -> bool:
        return bool(self.returns) or self.breaks or self.continues


NEXT = Flow(falls=True)


def combine(m: Machine, flows: list[Flow], cause: Unknown) -> Flow:
    returned = [value for flow in flows for value in flow.returns]
    return Flow(
        any(flow.falls for flow in flows),
        (m.heap.join_all(returned, cause),) if returned else (),
        any(flow.breaks for flow in flows),
        any(flow.continues for flow in flows),
        cause,
    )


def branch(m: Machine, cause: Unknown, *branches: Callable[[], Flow], widen: bool = False) -> Flow:
    return combine(m, m.either(cause, *branches, widen=widen), cause)


def then(m: Machine, flow: Flow, rest: Callable[[], Flow]) -> Flow:
    """What follows `flow`, as far as that falls through."""
    if not flow.falls:
        return flow
    if flow.cause is None or not flow.may_leave:
        return rest()
    return branch(m, flow.cause, lambda: flow._replace(falls=False), rest)


def repeat(m: Machine, cause: Unknown, body: Callable[[], Flow]) -> Flow:
    """Any number of rounds: go on until another one would make nothing less known."""
    flows: list[Flow] = []
    for done in range(_MOST_ROUNDS):
        flows.append(branch(m, cause, lambda: NEXT, body, widen=True))
        if done and not m.last_merge_lost:
            return combine(m, flows, cause)
    raise ExhaustedError
