"""Where host code can launch a kernel on a target: from each launch, out through its callers."""

from functools import cache
from typing import NamedTuple

from lockstep.findings import Site
from lockstep.gates import model as m
from lockstep.gates import vocabulary
from lockstep.gates.deciders import Decider, deciders
from lockstep.gates.launches import Kernel, Launch, LaunchWatch
from lockstep.gates.logic import TooComplexError, Verdict
from lockstep.gates.places import mentions, users, uses, word_pattern
from lockstep.gates.program import Program
from lockstep.gates.results import Reach, Reached
from lockstep.gates.values import describe

_MAX_WRAPPERS = 8
_MAX_CALLERS_ABOVE = 3
_MAX_RUNS = 300
_MAX_SHOWN = 4

Chain = tuple[m.Function, ...]


class _Step(NamedTuple):
    """One call that can lead to a launch, seen from the function that makes it."""

    chain: Chain
    calls: tuple[m.Span, ...]
    verdict: Verdict
    reached: Reached
    decides: bool


def reach(program: Program, name: str) -> Reach:
    return _Search(program, Kernel(name)).run()


class _Search:
    def __init__(self, program: Program, kernel: Kernel) -> None:
        self.program, self.kernel = program, kernel
        self.known: dict[Chain, list[_Step]] = {}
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
                self._lost(span, module)
        return tuple(self.found.values())

    def steps(self, chain: Chain) -> list[_Step]:
        if chain not in self.known:
            self.known[chain] = self._steps(chain)
        return self.known[chain]

    def _starts(self) -> list[m.Function]:
        """The functions that may hold a launch. Running them shows where handles go."""
        kernel, starts, sought = self.kernel, dict[m.Function, None](), [self.kernel.name]
        for word in sought:
            words, _, functions = self.users(word)
            self.words += words
            for function in functions:
                if not self.program.is_test_code(function) and "__global__" not in function.marks:
                    starts[function] = None
                    self.known[function,] = self._steps((function,))
            learnt = (*kernel.fields, *(provider.name for provider in kernel.providers))
            sought += [name for name in dict.fromkeys(learnt) if name not in sought][
                : 16 - len(sought)
            ]
        return list(starts)

    def _climb(self, step: _Step) -> None:
        if step.verdict == "no":
            return
        if step.decides or len(step.chain) > _MAX_WRAPPERS:
            self._report(step)
            return
        callers = self._callers(step)
        for caller in callers or ():
            self._climb(caller)
        if callers is None and self._is_entry(step):
            self._report(step)

    def _report(self, step: _Step) -> None:
        """The call is decided here, but its callers may still keep it from the target."""
        callers = self._callers(step)
        reached = step.reached
        if callers is not None:
            if not (live := [c for c in callers if self._is_live(c, _MAX_CALLERS_ABOVE)]):
                return
            best = min(live, key=lambda caller: caller.verdict != "yes").reached
            if best.opaque or reached.opaque:
                reached = best._replace(
                    site=reached.site, launch=reached.launch, tests=best.tests + reached.tests
                )
        if reached.site not in self.found or self.found[reached.site].opaque:
            self.found[reached.site] = reached

    def _is_live(self, step: _Step, levels: int) -> bool:
        if step.verdict == "no":
            return False
        callers = self._callers(step) if levels > 1 else None
        return callers is None or any(self._is_live(caller, levels - 1) for caller in callers)

    def _callers(self, step: _Step) -> list[_Step] | None:
        """The calls of its function that lead to the same launch. None if nothing calls it."""
        function, found, is_called = step.chain[0], [], False
        if not function.name or function.name == "main":
            return None
        words, _, callers = self.users(function.name)
        for caller in callers:
            if caller in step.chain or self.program.is_test_code(caller):
                continue
            if self._may_call(caller, function, words):
                is_called = True
                for outer in self.steps((caller, *step.chain)):
                    if outer.calls[1:] == step.calls[: len(outer.calls) - 1]:
                        calls = (outer.calls[0], *step.calls)
                        found.append(outer._replace(calls=calls))
        return found if is_called else None

    def _may_call(self, caller: m.Function, function: m.Function, words: list[str]) -> bool:
        """Whether any build calls it from there, which a run under one target cannot tell."""
        if len(words) > 1 and uses(caller, word_pattern(words[1:])):
            return True
        source, callees = caller.at.source, set()
        for node in caller.code.walk():
            if isinstance(node, m.Call):
                callees.add(node.callee)
                if vocabulary.only_asks(m.dotted(node.callee)):
                    callees.update(part for argument in node.arguments for part in argument.walk())
                elif m.last_part(name := m.dotted(node.callee)) == function.name:
                    is_method = isinstance(node.callee, m.Field) and bool(function.owner)
                    found = self.program.functions(name, source, caller.owner, is_method)
                    if function in found or (
                        not found and len(vocabulary.words(function.name)) > 1
                    ):
                        return True
            elif isinstance(node, m.Name | m.Field) and node not in callees and not function.owner:
                name = m.dotted(node)
                if m.last_part(name) == function.name and not _binds(caller, name):
                    if function in self.program.functions(name, source, caller.owner, False):
                        return True
        return False

    def _is_entry(self, step: _Step) -> bool:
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

    def _steps(self, chain: Chain) -> list[_Step]:
        function, self.runs = chain[0], self.runs + 1
        try:
            if self.runs > _MAX_RUNS:
                raise TooComplexError
            for skims in (True, False):
                watch = LaunchWatch(self.program, self.kernel, chain, skims=skims)
                watch.watch()
                if watch.is_conclusive:
                    break
            merged: dict[tuple[m.Span, ...], Launch] = {}
            for launch in watch.launches:
                earlier = merged.get(launch.calls, launch).condition
                either = watch.logic.either(earlier, launch.condition)
                merged[launch.calls] = launch._replace(condition=either)
            steps = [self._step(watch, launch) for launch in merged.values()]
        except (TooComplexError, RecursionError):
            return [_undecided(chain, function.header, "the function is too complex to follow")]
        return steps + [_undecided(chain, at, "code that could not be parsed") for at in watch.lost]

    def _step(self, watch: LaunchWatch, launch: Launch) -> _Step:
        logic, chain, call = watch.logic, watch.chain, launch.calls[0]
        verdict, function = logic.verdict(launch.condition), chain[0]
        found = self._deciders(chain, call.written)
        opaque = [s.text for s in logic.symbols(launch.condition) if s.kind == "opaque"]
        example = logic.example(launch.condition, "opaque" if verdict == "yes" else None) or []
        reached = Reached(
            site=call.site(function.symbol),
            launch=launch.calls[-1].site(chain[len(launch.calls) - 1].symbol),
            tests=tuple(d.test.site(function.symbol, d.test.brief()) for d in found[-_MAX_SHOWN:]),
            example=tuple(describe(step for step in example if step[0].symbol.kind != "opaque")),
            settings=tuple(watch.settings),
            opaque=tuple(dict.fromkeys(opaque)) if verdict == "unknown" else (),
        )
        is_hidden = bool(call.source.invocation) and launch.condition != 1
        decides = launch.is_chosen or is_hidden or self._decides(watch, found, call)
        return _Step(chain, launch.calls, verdict, reached, decides)

    def _deciders(self, chain: Chain, call: m.Span) -> list[Decider]:
        """Those of the call, and of the places where the kernel is picked for it."""
        function, found = chain[0], deciders(chain[0].code, call)
        words = word_pattern(self.words if len(chain) == 1 else [chain[1].name])
        within = call if mentions(call, words) else function.code.body.at._replace(end=call.start)
        for mention in list(words.finditer(within.source.code, within.start, within.end))[:20]:
            found += deciders(function.code, m.Span(within.source, *mention.span()))
        return list(dict.fromkeys(found))

    def _decides(self, watch: LaunchWatch, found: list[Decider], call: m.Span) -> bool:
        """A wrapper may check its arguments, or return when there is no work, and still be one."""
        kinds, name = {decider.kind for decider in found}, watch.chain[0].name
        is_provided = any(p.name in call.written.source.code for p in self.kernel.providers)
        if "fork" in kinds or (watch.settings and (kinds or is_provided)):
            return True
        last_word = vocabulary.words(self.kernel.name)[-1:]
        is_named_after = self.kernel.name in name or set(last_word) <= set(vocabulary.words(name))
        if is_named_after:
            return "branch" in kinds and len(watch.chain) > 1
        return bool(kinds - {"refusal"})

    def _lost(self, span: m.Span, module: m.Module) -> None:
        """A launch in code that could not be parsed must not pass for none."""
        for mention in self.kernel.word.finditer(span.source.code, span.start, span.end):
            at = m.Span(span.source, *mention.span())
            is_read = any(
                f.name and f.at.holds(at) and not f.at.holds(span) for f in module.functions
            )
            is_defined = "__global__" in span.source.code[max(at.start - 80, 0) : at.start]
            if not is_read and not is_defined:
                site = at.site(None)
                self.found[site] = Reached(site, site, opaque=("code that could not be parsed",))


def _undecided(chain: Chain, at: m.Span, cause: str) -> _Step:
    site = at.site(chain[0].symbol)
    return _Step(chain, (at,), "unknown", Reached(site, site, opaque=(cause,)), True)


def _binds(function: m.Function, name: str) -> bool:
    for node in function.code.walk():
        target = node.target if isinstance(node, m.Assign) else None
        if (isinstance(node, m.Bind) and node.name == name) or (
            target and m.dotted(target) == name
        ):
            return True
    return False
