"""The parsed files that all the operations of one tree share."""

from collections.abc import Callable
from typing import TypeVar

from lockstep.core.facts import Facts
from lockstep.semantics.gates.build import common_build
from lockstep.semantics.gates.evaluator.values import show
from lockstep.semantics.gates.files import Searched, host_files
from lockstep.semantics.gates.places import functions_at
from lockstep.semantics.gates.program import Program
from lockstep.semantics.gates.results import OperationSupport
from lockstep.semantics.gates.support.operation import check_operation
from lockstep.semantics.gates.support.pairing import Pairing, Pins, pair

Answer = TypeVar("Answer")


class SupportSession:
    def __init__(self, facts: Facts) -> None:
        self.files = host_files(facts)
        self.files.searches_often = True
        self.program = Program(self.files, common_build(facts))
        self.slices = self.files.remember(self._slices)

    def answer(self, work: Callable[[], Answer]) -> Searched[Answer]:
        self.files.start_question()
        self.files.facts.glob(self.files.patterns)
        return Searched(work(), self.files.lookups)

    def check(self, dispatch: str, name: str) -> tuple[OperationSupport, ...]:
        return tuple(check_operation(self.program, *self.slices(dispatch)[name]))

    def _slices(self, name: str) -> dict[str, tuple[Pairing, Pins]]:
        """One for each operation of each pair of functions, by a name that survives edits."""
        dispatch, program, found = self.files.facts.rules.dispatch[name], self.program, {}
        gates, arms = functions_at(program, dispatch.gate), functions_at(program, dispatch.arms)
        for number, pairing in enumerate(pair(program, g, a) for g in gates for a in arms):
            if not pairing.operations or not pairing.selector:
                found[str(number)] = pairing, pairing.pins
                continue
            for operation in pairing.operations:
                pin = pairing.selector.text, operation
                found[f"{number} {show(operation)}"] = pairing, (pin,)
        return found
