"""The conditions, as written, that stand between the start of a function and a place in it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.vocabulary import checked_relation, gives_up


class Decider(NamedTuple):
    test: m.Span
    kind: Literal["fork", "branch", "exit", "refusal"]
    """The place is in one arm of several, or in the only one; or follows a return, or a failure."""
    holds: bool = False
    """Whether the test is true on the way there."""


def deciders(node: m.Node, place: m.Span) -> list[Decider]:
    """Outermost first."""
    found: list[Decider] = []
    while inner := next((child for child in node.children() if _contains(child, place)), None):
        found += _between(node, inner)
        node = inner
    return found


def _contains(node: m.Node, place: m.Span) -> bool:
    """Parts that lowering made up share their parent's span, so a span alone does not tell."""
    return node.at.holds(place) and not isinstance(node, m.Bind | m.Parameter | m.Flag)


def _between(outer: m.Node, inner: m.Node) -> Iterator[Decider]:
    match outer:
        case m.If() if inner is not outer.test:
            yield Decider(
                outer.test.at, "fork" if outer.otherwise else "branch", inner is outer.then
            )
        case m.Match() if isinstance(inner, m.MatchArm):
            parts = filter(None, (outer.subject, inner.pattern, inner.guard))
            yield from (Decider(part.at, "fork", True) for part in parts)
        case m.Op(operator="and" | "or") if inner is not outer.operands[0]:
            yield Decider(outer.operands[0].at, "branch", outer.operator == "and")
        case m.Loop(test=m.Node() as test) if inner is outer.body and not outer.step:
            yield Decider(test.at, "branch", True)
        case m.Try() if inner in outer.handlers:
            yield Decider(outer.body.at, "fork")
        case m.Block():
            for earlier in outer.body[: outer.body.index(inner)]:
                yield from _ways_out(earlier)


def _ways_out(statement: m.Node) -> Iterator[Decider]:
    if checked_relation(m.called(statement)):
        yield Decider(statement.at, "refusal")
    for node in statement.walk():
        if isinstance(node, m.If | m.Match):
            test = node.test if isinstance(node, m.If) else node.subject
            exits = node.find(m.Exit)
            if not all(map(m.is_failure, exits)):
                yield Decider(test.at, "exit")
            elif exits or any(map(gives_up, node.walk())):
                yield Decider(test.at, "refusal")
            return
