"""Where host code can launch a kernel on a target: from each launch, out through its callers."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from lockstep.core.findings import Site
from lockstep.semantics.gates import model as m
from lockstep.semantics.gates import vocabulary
from lockstep.semantics.gates.analyses.callers import is_called_in, may_call
from lockstep.semantics.gates.analyses.deciders import Decider, deciders
from lockstep.semantics.gates.analyses.launches import (
    KernelHandles,
    LaunchWatch,
    SeenLaunch,
    watch_chain,
)
from lockstep.semantics.gates.build import HostBuild
from lockstep.semantics.gates.evaluator.logic import ALWAYS, TooComplexError, Verdict
from lockstep.semantics.gates.evaluator.values import describe
from lockstep.semantics.gates.places import mentions, users, word_pattern
from lockstep.semantics.gates.program import Program
from lockstep.semantics.gates.results import Reach, Reached

_MAX_WRAPPERS = 8
_MAX_CALLERS_ABOVE = 3
_MAX_RUNS = 300
_MAX_SHOWN = 3

Chain = tuple[m.HostFunction, ...]


class _CallStep(NamedTuple):
    """One call that can lead to a launch, seen from the function that makes it."""

    chain: Chain
    calls: tuple[m.Span, ...]
    verdict: Verdict
    reached: Reached
    decides: bool
    is_followed: bool = True
    """False if the function was beyond the limits, or could not be parsed."""


def reach(program: Program, name: str) -> Reach:
    return _LaunchSearch(program, KernelHandles(name)).run()


class _LaunchSearch:
    def __init__(self, program: Program, kernel: KernelHandles) -> None:
        self.program, self.kernel = program, kernel
        self.known: dict[tuple[Chain, bool], list[_CallStep]] = {}
        self.runs = 0
        self.users = cache(lambda word: users(program, word))
        self.found: dict[Site, Reached] = {}
        self.words: list[str] = []

    def run(self) -> Reach:
        starts = self._starts()
        for function in starts:
            for step in self.steps((function,)):
                self._climb(step)
        for module in self.users(self.kernel.name)[1]:
            for span in module.unread:
                self._lost(span, module, self.kernel.word)
        return tuple(self.found.values())

    def steps(self, chain: Chain, *, is_thorough: bool = True) -> list[_CallStep]:
        if (chain, is_thorough) not in self.known:
            self.known[chain, is_thorough] = self._steps(chain, is_thorough)
        return self.known[chain, is_thorough]

    def _starts(self) -> list[m.HostFunction]:
        """The functions that may hold a launch. Running them shows where handles go."""
        kernel, starts, sought = self.kernel, dict[m.HostFunction, None](), [self.kernel.name]
        for word in sought:
            words, _, functions = self.users(word)
            self.words += words
            for function in functions:
                if not self.program.is_test_code(function) and "__global__" not in function.marks:
                    starts[function] = None
                    self.known[(function,), True] = self._steps((function,), is_thorough=True)
            learnt = (*kernel.fields, *(provider.name for provider in kernel.providers))
            sought += [name for name in dict.fromkeys(learnt) if name not in sought][
                : 16 - len(sought)
            ]
        for provider in list(kernel.providers):
            if not self.users(provider.name)[2]:
                kernel.exported.add(provider)
                self.known.pop(((provider,), True), None)
        return list(starts)

    def _climb(self, step: _CallStep) -> None:
        if step.verdict == "no":
            return
        if step.decides or len(step.chain) > _MAX_WRAPPERS:
            self._report(step)
            return
        callers = list(self._callers(step, is_thorough=True))
        for caller in filter(None, callers):
            self._climb(caller)
        if step.chain[0].name:
            self._lost_calls(step.chain[0])
        if not callers and self._is_entry(step):
            self._report(step)

    def _report(self, step: _CallStep) -> None:
        """The call is decided here, but its callers may still keep it from the target."""
        reached, is_called, doubt = step.reached, False, None
        for caller in self._callers(step):
            is_called = True
            if caller and self._is_live(caller, _MAX_CALLERS_ABOVE):
                if caller.verdict == "yes" or not caller.is_followed or reached.opaque:
                    break
                doubt = doubt or caller.reached
        else:
            if is_called and not doubt:
                return
            reached = reached._replace(opaque=doubt.opaque) if doubt else reached
        if reached.site not in self.found or self.found[reached.site].opaque:
            self.found[reached.site] = reached

    def _is_live(self, step: _CallStep, levels: int) -> bool:
        is_called = False
        for caller in self._callers(step) if levels > 1 and step.is_followed else ():
            if caller and self._is_live(caller, levels - 1):
                return True
            is_called = True
        return not is_called

    def _callers(self, step: _CallStep, *, is_thorough: bool = False) -> Iterator[_CallStep | None]:
        """The calls of its function that lead to the same launch. None is one that is gated."""
        function = step.chain[0]
        if function.name in ("", "main"):
            return
        words, modules, callers = self.users(function.name)
        if any(is_called_in(span, function) for module in modules for span in module.dead):
            yield None
        for caller in callers:
            chain = (caller, *step.chain)
            if caller in step.chain or not may_call(self.program, caller, function, words[1:]):
                continue
            steps = self.steps(chain, is_thorough=is_thorough)
            same = [s for s in steps if s.calls[1:] == step.calls[: len(s.calls) - 1]]
            for outer in same:
                calls = (outer.calls[0], *step.calls)
                yield outer._replace(calls=calls) if outer.verdict != "no" else None
            if not same and self._reaches_in_any_build(chain):
                yield None

    def _reaches_in_any_build(self, chain: Chain) -> bool:
        """Tells a call that is gated on the target from one that lockstep failed to follow."""
        watch = LaunchWatch(self.program, self.kernel, chain, helpers=())
        watch.build = HostBuild()
        with suppress(TooComplexError):
            watch.watch()
        return bool(watch.launches)

    def _is_entry(self, step: _CallStep) -> bool:
        """Nothing calls it and nothing in it decides. Is it a program's way in, or a wrapper?"""
        function = step.chain[0]
        if function.name in ("", "main"):
            return True
        if len(step.chain) == 1 or function.is_private or function.path == step.chain[-1].path:
            return False
        own = set(vocabulary.words(function.name))
        return not own & set(vocabulary.words(self.kernel.name)) and not vocabulary.says_launch(
            function.name
        )

    def _steps(self, chain: Chain, is_thorough: bool) -> list[_CallStep]:
        function, self.runs = chain[0], self.runs + 1
        try:
            if self.runs > _MAX_RUNS:
                raise TooComplexError
            watch = watch_chain(self.program, self.kernel, chain, is_thorough=is_thorough)
            merged: dict[tuple[m.Span, ...], SeenLaunch] = {}
            for launch in watch.launches:
                earlier = merged.get(launch.calls, launch).condition
                either = watch.logic.either(earlier, launch.condition)
                merged[launch.calls] = launch._replace(condition=either)
            steps = [self._step(watch, launch) for launch in merged.values()]
        except (TooComplexError, RecursionError):
            return [_undecided(chain, function.header, "the function is too complex to follow")]
        return steps + [_undecided(chain, at, "code that could not be parsed") for at in watch.lost]

    def _step(self, watch: LaunchWatch, launch: SeenLaunch) -> _CallStep:
        logic, chain, call = watch.logic, watch.chain, launch.calls[0]
        verdict, function = logic.verdict(launch.condition), chain[0]
        found = self._deciders(chain, call.written)
        opaque = [s.text for s in logic.symbols(launch.condition) if s.kind == "opaque"]
        example = logic.example(launch.condition, "opaque" if verdict == "yes" else None) or []
        reached = Reached(
            site=call.site(function.symbol),
            launch=launch.calls[-1].site(chain[len(launch.calls) - 1].symbol),
            tests=_shown(found),
            example=tuple(describe(step for step in example if step[0].symbol.kind != "opaque")),
            settings=tuple(filter(None, watch.settings.values())),
            opaque=tuple(dict.fromkeys(opaque)) if verdict == "unknown" else (),
        )
        is_hidden = bool(call.source.invocation) and launch.condition != ALWAYS
        decides = launch.is_chosen or is_hidden or self._decides(watch, found)
        return _CallStep(chain, launch.calls, verdict, reached, decides)

    def _deciders(self, chain: Chain, call: m.Span) -> list[Decider]:
        """The conditions around the call, and of the places where the kernel is picked for it."""
        function, found = chain[0], deciders(chain[0].code, call)
        words = word_pattern(self.words if len(chain) == 1 else [chain[1].name])
        within = call if mentions(call, words) else function.code.body.at._replace(end=call.start)
        for mention in list(words.finditer(within.source.code, within.start, within.end))[:20]:
            found += deciders(function.code, m.Span(within.source, *mention.span()))
        return list(dict.fromkeys(found))

    def _decides(self, watch: LaunchWatch, found: list[Decider]) -> bool:
        """A wrapper may check its arguments, or return when there is no work, and still be one."""
        kinds, name = {decider.kind for decider in found}, watch.chain[0].name
        is_provided = any(p.name in watch.chain[0].at.code for p in self.kernel.providers)
        if "fork" in kinds or (watch.settings and (kinds or is_provided)):
            return True
        last_word = vocabulary.words(self.kernel.name)[-1:]
        is_named_after = self.kernel.name in name or set(last_word) <= set(vocabulary.words(name))
        if is_named_after:
            return "branch" in kinds and len(watch.chain) > 1
        return bool(kinds - {"refusal"})

    def _lost_calls(self, wrapper: m.HostFunction) -> None:
        for module in self.users(wrapper.name)[1]:
            for span in module.unread:
                if is_called_in(span, wrapper):
                    self._lost(span, module, word_pattern([wrapper.name]))

    def _lost(self, span: m.Span, module: m.Module, word: re.Pattern[str]) -> None:
        """A launch in code that could not be parsed must not pass for none."""
        for mention in word.finditer(span.source.code, span.start, span.end):
            at = m.Span(span.source, *mention.span())
            is_read = any(
                f.name and f.at.holds(at) and not f.at.holds(span) for f in module.functions
            )
            is_defined = "__global__" in span.source.code[max(at.start - 80, 0) : at.start]
            if not is_read and not is_defined:
                site = at.site(None)
                self.found[site] = Reached(site, site, opaque=("code that could not be parsed",))


def _undecided(chain: Chain, at: m.Span, cause: str) -> _CallStep:
    site = at.site(chain[0].symbol)
    return _CallStep(chain, (at,), "unknown", Reached(site, site, opaque=(cause,)), True, False)


def _shown(found: list[Decider]) -> tuple[str, ...]:
    """The conditions that hold on the way; if there are none, those that fail to turn it away."""
    holding = [f"let through by `{d.test.brief()}`" for d in found if d.holds]
    passed = [f"not stopped by `{d.test.brief()}`" for d in found if not d.holds]
    return (*passed[-1 if holding else -_MAX_SHOWN :], *holding[-_MAX_SHOWN:])
