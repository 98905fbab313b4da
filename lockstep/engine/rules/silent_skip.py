"""A parity test can pass without having compared anything."""

from lockstep.core.errors import LockstepError
from lockstep.core.facts import Facts
from lockstep.core.findings import Finding, Outcome, Site, merge
from lockstep.semantics.gates.files import EVERYWHERE, Files, Searched, unmatched
from lockstep.semantics.gates.results import ParityTests, Skip

RULE = "silent-skip"
_VISIBLE_SKIPS = {"rs": "`#[ignore]`", "py": "`pytest.skip`"}


def check(facts: Facts) -> Outcome:
    outcomes, skips, tests = [], dict[Site, Skip](), set[Site]()
    for name in facts.rules.parity:
        try:
            parity = Files(facts, EVERYWHERE).cached(_parity_tests, name)
        except LockstepError as error:
            outcomes.append(unmatched(facts, RULE, f"parity.{name}", error))
        else:
            tests.update(parity.tests)
            skips |= {skip.site: skip for skip in parity.skips}
            outcomes += [Outcome((_uncalled(name, s, parity.tests[0]),)) for s in parity.uncalled]
    own = Outcome(tuple(map(_finding, skips.values())), {"parity test": len(tests)})
    return merge([own, *outcomes])


def _parity_tests(facts: Facts, key: str, name: str) -> Searched[ParityTests]:
    from lockstep.semantics.gates.analyses.parity import parity_tests
    from lockstep.semantics.gates.program import Program

    parity, files = facts.rules.parity[name], Files(facts, EVERYWHERE)
    return Searched(parity_tests(Program(files), parity.tests, parity.siblings), files.lookups)


def _finding(skip: Skip) -> Finding:
    test = skip.site.symbol
    visible = _VISIBLE_SKIPS.get(skip.site.path.rpartition(".")[2], "`GTEST_SKIP`")
    fault = "can pass before it asserts anything"
    step = f"fail there, or make the skip visible with {visible}"
    if skip.is_undecided:
        fault, step = "is too complex to tell whether it asserts", "split it, or waive this"
    elif skip.is_script and skip.has_assertion:
        fault = "can exit 0 before it compares anything"
        step = "exit there with a skip code, such as 77"
    elif skip.is_script:
        fault, step = "exits 0 whatever the results are", "exit with 1 if they differ"
    elif not skip.has_assertion:
        fault, step = "has no assertion", "assert that the results agree"
    return Finding(
        rule="unknown-value" if skip.is_undecided else RULE,
        severity="warning" if skip.is_undecided else "note" if skip.is_ignored else "error",
        message=f"{test} {fault}",
        sites=(skip.site,),
        related=skip.exits,
        subject=f"{skip.site.path} {test}",
        details=(f"that depends on: {'; '.join(skip.depends)}",) if skip.depends else (),
        impact="CI is green although nothing was compared.",
        next_step=step,
    )


def _uncalled(name: str, sibling: str, first_test: Site) -> Finding:
    # No symbol: the fault is the suite's, and must not discredit this one test.
    site = Site(first_test.path, first_test.line, label=f"none calls {sibling}", anchor=sibling)
    return Finding(
        rule=RULE,
        severity="error",
        message=f"no test of parity.{name} calls {sibling}",
        sites=(site,),
        subject=f"{name} {sibling}",
        impact="The siblings are never compared.",
        next_step=f"call it from a test, or take it out of `parity.{name}.siblings`",
    )
