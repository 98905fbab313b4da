"""A quick pass of `benchmarks.ports`."""

import shutil
from collections import Counter

import pytest

from benchmarks.ports.cases import judged
from benchmarks.ports.execute import run_c, run_python

needs_gcc = pytest.mark.skipif(not shutil.which("gcc"), reason="gcc builds the C programs")


@pytest.mark.parametrize("language", [pytest.param("c", marks=needs_gcc), "py"])
def test_a_port_is_refused_or_the_siblings_agree(language):
    cases = judged(range(80), language)
    assert [case.seed for case, verdict in cases if verdict == "wrong"] == []
    assert Counter(verdict for _, verdict in cases)["right"] >= 0.7 * len(cases)


@needs_gcc
def test_running_tells_a_statement_that_left_its_guard_or_its_branch():
    head = "unsigned step_sm90(unsigned a, unsigned b, unsigned c) {\n"
    bodies = (
        "if (a) { emit(1, b); emit(2, c); }",
        "if (a)\n{\nemit(1, b); emit(2, c);\n}",
        "if (a) emit(1, b); emit(2, c);",
        "if (a) { emit(1, b);\n#ifndef FAST\nemit(2, c);\n#endif\n}",
        "#ifndef WIDE\nint t = 1;\n#endif\nemit(1, t);",
    )
    right, same, unguarded, on_one_branch, undeclared = run_c(
        [f"{head}{body}\nreturn a;\n}}\n" for body in bodies]
    )
    assert right == same and right not in (unguarded, on_one_branch, None)
    assert undeclared is None
    assert run_python(["def step_sm90(a, b, c):\n  return t\n"]) == [None]
