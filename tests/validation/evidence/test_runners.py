"""Runs that exit 0 and list passes, although nothing passed. Real runners wrote the reports."""

import pytest

from lockstep.validation.evidence.junit import parse_junit
from tests.validation.evidence.project import attest, entries, project
from tests.validation.evidence.test_junit import SOURCES, report, with_parity


def ctest(name, output):
    case = f'<testcase name="{name}" classname="{name}" status="run">'
    return f"<testsuite>{case}<system-out>{output}</system-out></testcase></testsuite>"


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("pytest-rerun", {"tests": 2, "passed": 1, "flaky": 1}),
        ("pytest-setup-plan", {"tests": 2, "skipped": 2}),
        ("pytest-setup-plan-with-skip", {"tests": 2, "skipped": 2}),
        ("pytest-run-twice", {"tests": 2, "passed": 2}),
        ("pytest-subtests", {"tests": 1, "passed": 1}),
    ],
)
def test_pytest(tree, name, figures):
    result = attest(project(tree), report=report(name))
    assert entries(tree)[0]["figures"] == figures
    assert result.code == (figures.get("passed") != figures["tests"])


@pytest.mark.parametrize(
    ("wrapper", "statuses"),
    [
        ("passes", ["passed"]),
        ("all_skipped", ["skipped"] * 2),
        ("some_skipped", ["passed", "skipped"]),
        ("none_matched", ["skipped"]),
        ("disabled", ["passed", "skipped"]),
        ("brief", ["skipped"]),
        ("coloured", ["skipped"] * 2),
        ("cut_short", ["skipped"] * 7),
        ("environment", ["skipped"]),
        ("swallowed", ["failed"]),
        ("skip_code", ["skipped"]),
        ("wrapped_pytest", ["skipped"]),
        ("wrapped_unittest", ["skipped"]),
    ],
)
def test_what_ctest_wraps(wrapper, statuses):
    cases = parse_junit(report("ctest"), "ctest.xml").cases
    assert [case.status for case in cases if case.suite.split(".")[0] == wrapper] == statuses


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("3 rows skipped in 2.0s of warm-up\nPASS", "passed"),
        ("=== 3 passed, 1 deselected, 2 warnings in 0.10s ===", "passed"),
        ("3 passed, 1 rerun in 0.10s", "flaky"),
        ("=== 3 passed, 1 xfailed in 61.00s (0:01:01) ===", "skipped"),
        ("Ran 2 tests in 0.001s\n\nOK", "passed"),
        ("Ran 2 tests in 0.001s\n\nOK (expected failures=1)", "skipped"),
        ("Ran 2 tests in 0.001s\n\nFAILED (failures=1)", "failed"),
        ("[==========] 2 tests from 1 test suite ran.\n[  PASSED  ] 2 tests.", "passed"),
    ],
)
def test_totals_in_the_output(output, status):
    [case] = parse_junit(ctest("gemv", output).encode(), "ctest.xml").cases
    assert case.status == status


def test_a_wrapped_test_is_named_and_can_be_left_out(tree):
    options = ("--tests", "some_skipped")
    result = attest(project(tree), *options, report=report("ctest"))
    assert (result.code, "1 test did not run: some_skipped.Card.Rows" in result.out) == (1, True)
    assert attest(tree, *options, "--exclude", "Card.Rows", report=report("ctest")).code == 0


def test_output_that_was_cut_short_is_noted_where_it_counts(tree):
    assert "may hide a skip" in attest(project(tree), "--tests", "cut", report=report("ctest")).out
    assert "may hide a skip" not in attest(tree, "--tests", "passes", report=report("ctest")).out


def test_a_wrapped_silent_test_is_no_pass(tree):
    with_parity(tree, *SOURCES["googletest"])
    assert attest(tree, report=ctest("all", "[       OK ] Gemv.Silent (0 ms)")).code == 1
    assert attest(tree, report=ctest("all", "[       OK ] Gemv.Other (0 ms)")).code == 0


@pytest.mark.parametrize(
    ("name", "code"), [("test_gemv_rows", 1), ("kernels.gemv-rows.fp16", 1), ("gemv_batched", 0)]
)
def test_a_silent_program_is_known_by_its_file(tree, name, code):
    with_parity(tree, "test_gemv_rows.cc", "int main() { if (!cards()) return 0; return f(); }\n")
    assert attest(tree, report=ctest(name, "")).code == code
