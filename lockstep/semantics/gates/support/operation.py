"""Check one operation."""

from contextlib import suppress

from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.evaluator.logic import TooComplexError
from lockstep.semantics.gates.evaluator.machine import bounded
from lockstep.semantics.gates.evaluator.state import Invocation
from lockstep.semantics.gates.evaluator.values import Leaf, Value, just, show
from lockstep.semantics.gates.places import uses, word_pattern
from lockstep.semantics.gates.program import Program
from lockstep.semantics.gates.results import OperationSupport
from lockstep.semantics.gates.support import conventions
from lockstep.semantics.gates.support.claims import Claims
from lockstep.semantics.gates.support.following import Follower
from lockstep.semantics.gates.support.inputs import members
from lockstep.semantics.gates.support.pairing import Pairing, Pins
from lockstep.semantics.gates.support.refusals import InputSplitter
from lockstep.semantics.gates.support.runs import SupportRun
from lockstep.semantics.gates.support.survey import QuickRun
from lockstep.semantics.gates.support.wording import site_of, worded


def check_operation(program: Program, pairing: Pairing, pins: Pins) -> list[OperationSupport]:
    """One result, or one for each operation that it stands for, as `UNARY` does for `RELU`."""
    run = SupportRun(program, pairing, pins)
    name = show(pins[-1][1]) if pairing.operations else ""
    try:
        with bounded():
            admitted = run.admitted()
            if not (inner := _inner_operations(run) if name and len(pins) == 1 else []):
                return [_compare(run, name, admitted)]
    except TooComplexError:
        gate, arm = site_of(None, pairing.gate), site_of(pairing.cases.get(name), pairing.arms)
        function = pairing.arms if run.is_dispatch else pairing.gate
        place = function.site(f"{function.name} is too complex")
        return [OperationSupport(name, gate, arm, True, name in pairing.cases, (), (place,))]
    return [each for pin in inner for each in check_operation(program, pairing, (*pins, pin))]


def _compare(run: SupportRun, name: str, admitted: int) -> OperationSupport:
    pairing, logic = run.pairing, run.logic
    gate = site_of(run.case, pairing.gate)
    if not admitted and name and name not in pairing.cases and len(run.pinned) == 1:
        return OperationSupport(name, gate, site_of(None, pairing.arms), False, False)
    run.dispatch()
    case = pairing.cases.get(name) or run.case
    arm, claims = site_of(case, pairing.arms), Claims(run, admitted)
    is_idle = not logic.both(claims.succeeds, run.works())
    found = OperationSupport(name, gate, arm, bool(run.says_yes), bool(claims.succeeds))
    if not run.says_yes:
        return found._replace(is_implemented=bool(case and claims.succeeds), is_idle=is_idle)
    if name and not case and is_idle and not (claims.admitted and _is_passed_on(run)):
        return found._replace(is_implemented=True, is_idle=True)
    splitter = InputSplitter(claims)
    sets = list(splitter.sets())
    if name and not case and is_idle and splitter.left:
        sets.append(splitter.everything("idle"))
    unfollowed = dict(run.unfollowed)
    if name and not run.has_followed:
        handed = ((f, at) for f, at in run.undefined.items() if at.written.end >= pairing.start)
        unfollowed |= {f"no host file defines {function}": at for function, at in handed}
    if not name and not any(map(claims.is_shared, [*logic.symbols(claims.succeeds), *run.in_arms])):
        found = found._replace(is_idle=not sets)
    return found._replace(
        refusals=tuple(worded(splitter, each, gate) for each in sets),
        unfollowed=tuple(at.site(None, why) for why, at in unfollowed.items()),
    )


def _inner_operations(run: SupportRun) -> list[tuple[str, Leaf]]:
    """Those of a second `switch` in the gate's case, with any more that the dispatch has."""
    for symbol, tested in run.in_gate.items():
        names = [show(leaf) for leaf, mention in tested.items() if mention.is_case]
        if names and conventions.names_operations(names):
            program, pairing = run.program, run.pairing
            arms = QuickRun(program, pairing.arms, {pairing.selector_in_arms: run.operation})
            enum = {*names, *map(show, members(program, list(tested), [pairing.gate.at.source]))}
            more = [leaf for each in arms.tested.values() for leaf in each if show(leaf) in enum]
            return [(symbol.text, leaf) for leaf in {show(v): v for v in (*tested, *more)}.values()]
    return []


def _is_passed_on(run: SupportRun) -> bool:
    """Whether the dispatch is ever called for the operation. Its caller may skip a reshape."""
    arms, word = run.pairing.arms, word_pattern([run.pairing.arms.name])
    functions = run.program.module(arms.path).functions
    callers = [function for function in functions if function is not arms and uses(function, word)]
    return not callers or any(_CallerRun(run).reaches(caller) for caller in callers)


class _CallerRun(Follower):
    """Every operation that it comes across is the one in question."""

    def __init__(self, run: SupportRun) -> None:
        super().__init__(run.program, run.pairing.domains)
        self.pairing, self.operation = run.pairing, next(iter(run.pinned.values()))
        self.is_reached = False

    def reaches(self, caller: m.HostFunction) -> bool:
        with suppress(TooComplexError):
            self.run(caller)
            return self.is_reached
        return True

    def derive(self, text: str, operation: str, *operands: Leaf, name: str = "") -> Value:
        if self.pairing.selector and name and name == self.pairing.selector.name:
            return just(self.operation)
        return super().derive(text, operation, *operands, name=name)

    def intercept(self, call: Invocation) -> Value | None:
        if m.last_part(call.name) != self.pairing.arms.name:
            return super().intercept(call)
        self.is_reached = True
        return self.unknown(call.name, "opaque")
