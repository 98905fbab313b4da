"""The tests that `[parity.*]` names, for holding a report against."""

import re

from lockstep.core.facts import Facts
from lockstep.core.findings import Site
from lockstep.semantics.gates.files import EVERYWHERE, Files
from lockstep.semantics.gates.places import functions_at
from lockstep.semantics.gates.program import Program

_IGNORE = re.compile(r"#\[\s*ignore\b")


def parity_tests(facts: Facts) -> dict[Site, bool]:
    """Each with whether it has Rust's `#[ignore]`."""
    program = Program(Files(facts, EVERYWHERE))
    places = [place for parity in facts.rules.parity.values() for place in parity.tests]
    tests = dict.fromkeys(t for place in places for t in functions_at(program, place, tests=True))
    return {test.header.site(test.symbol): any(map(_IGNORE.match, test.marks)) for test in tests}
