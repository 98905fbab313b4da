"""The tests that `[parity.*]` names, for holding a report against."""

import re

from lockstep.core.facts import Facts
from lockstep.core.findings import Site
from lockstep.semantics.gates.analyses.parity import tests_at
from lockstep.semantics.gates.files import EVERYWHERE, Files
from lockstep.semantics.gates.program import Program

_IGNORE = re.compile(r"#\[\s*ignore\b")


def parity_tests(facts: Facts) -> dict[Site, bool]:
    """Each with whether it has Rust's `#[ignore]`."""
    program = Program(Files(facts, EVERYWHERE))
    places = tuple(place for parity in facts.rules.parity.values() for place in parity.tests)
    tests = tests_at(program, places)
    return {test.site(): any(map(_IGNORE.match, test.marks)) for test in tests}
