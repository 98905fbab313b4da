"""The tests that a `[parity.*]` names, and what they leave undone."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from lockstep.core.errors import did_you_mean
from lockstep.semantics.gates import model as m
from lockstep.semantics.gates.analyses.scripts import silent_exit
from lockstep.semantics.gates.analyses.skips import is_support, silent_path
from lockstep.semantics.gates.evaluator.logic import TooComplexError
from lockstep.semantics.gates.files import MissingError
from lockstep.semantics.gates.places import is_named, modules_at
from lockstep.semantics.gates.program import Program
from lockstep.semantics.gates.results import ParityTests, Skip
from lockstep.source.languages import PYTHON, RUST

_MAIN_GUARD = re.compile(r"""^if\W+__name__\s*==\s*["']__main__""", re.M)


def parity_tests(
    program: Program, places: tuple[str, ...], siblings: tuple[str, ...]
) -> ParityTests:
    tests = tests_at(program, places)
    called = _names_used(program, tests) if siblings else set()
    return ParityTests(
        tuple(skip for test in tests if (skip := _examine(program, test))),
        tuple(test.site() for test in tests),
        tuple(name for name in siblings if re.split(r"::|\.", name)[-1] not in called),
    )


def tests_at(program: Program, places: tuple[str, ...]) -> list[m.HostFunction]:
    return list({test.header: test for place in places for test in _tests(program, place)}.values())


def _tests(program: Program, place: str) -> list[m.HostFunction]:
    pattern, _, name = place.partition("::")
    modules = modules_at(program, pattern)
    known = [function for module in modules for function in module.functions if function.is_test]
    framed = {test.path for test in known}
    for module in modules:
        # Beside a framework's tests, a program may as well be a benchmark or make their data.
        path = module.source.path
        is_own = not framed or (path not in framed and "test" in PurePosixPath(path).name.lower())
        if (is_own or name == "main") and (script := _script(module)):
            known.append(script)
    if found := [test for test in known if is_named(test, name or "*")]:
        return found
    hint = did_you_mean(name, (test.name for test in known))
    raise MissingError(f"`{place}` matches no test{hint}")


def _script(module: m.Module) -> m.HostFunction | None:
    """The whole program as one test, called `main`. Python's starts at the top of its file."""
    source, named = module.source, {f.name: f for f in module.functions if not f.owner}
    start = main = named.get("main")
    header = main and main.header
    if source.language is PYTHON:
        guard, top = _MAIN_GUARD.search(source.code), named[""]
        names = {node.path for node in top.code.find(m.Name)}
        start = top if guard or "main" in names else main
        header = header or (m.Span(source, *guard.span()) if guard else None)
    if not start or not header or source.language is RUST:
        return None
    return m.HostFunction(name="main", at=start.at, header=header, lower=start.lower, is_test=True)


def _examine(program: Program, test: m.HostFunction) -> Skip | None:
    if any("should_panic" in mark for mark in test.marks):
        return None
    is_script = test.name == "main" and test.at.source.language is not RUST
    for is_coarse in (False, True):
        with suppress(TooComplexError, RecursionError):
            return (silent_exit if is_script else silent_path)(program, test, is_coarse)
    return Skip(test.site(), is_undecided=True)


def _names_used(program: Program, tests: list[m.HostFunction]) -> set[str]:
    """What the tests and their helpers call, pass on or name in a string."""
    used, pending = set[str](), [(test, test) for test in tests]
    seen = set(tests)
    for function, test in pending:
        used.update(re.findall(r"\w+", " ".join(function.marks)))
        for node in function.code.walk():
            if isinstance(node, m.Const | m.Name | m.Field):
                used.add(str(node.value) if isinstance(node, m.Const) else m.last_name(node))
            if not isinstance(node, m.HostCall):
                continue
            name, source = m.called(node), function.at.source
            if node.kind == "macro" or name.isupper():
                for macro in program.macros(m.last_part(name), node.at):
                    used.update(re.findall(r"\w+", macro.body))
            for is_method in {False, isinstance(node.callee, m.Field)}:
                for helper in program.functions(name, source, function.owner, is_method):
                    if helper not in seen and is_support(helper, test):
                        seen.add(helper)
                        pending.append((helper, test))
    return used
