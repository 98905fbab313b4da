"""What ran inside a ctest test.

ctest passes any program that exits 0, as a test runner does after skipping everything. Only the
runner's output, which the report keeps, tells the two apart.
"""

import re

from lockstep.validation.evidence.cases import Case, Status

_COLOUR = re.compile(r"\[NON-XML-CHAR-0x1B\]\[[\d;]*m")
_CUT = re.compile(r"test output was removed since it exceeds the threshold")
_GOOGLETEST = re.compile(r"^\[(?:=|-){10}\] ", re.M)
_RESULT = re.compile(r"^\[ +(OK|SKIPPED|FAILED) +\] ([\w/]+)\.([\w/]+)(?=[ ,]|$)", re.M)
_STATUS: dict[str, Status] = {"OK": "passed", "SKIPPED": "skipped", "FAILED": "failed"}
_SKIP_MESSAGE = re.compile(r"^\S+: Skipped$|^\[  SKIPPED \] \d+ test", re.M)
_DISABLED = re.compile(r"^  YOU HAVE \d+ DISABLED TEST", re.M)
_NONE_PASSED = re.compile(r"^\[  PASSED  \] 0 tests|^Ran 0 tests in ", re.M)
_PYTEST_TOTALS = re.compile(
    r"^=* ?((?:\d+ \w+(?: \w+)?(?:, )?)+|no tests ran) in [\d.]+s(?: [(=].*)?$", re.M
)
_UNITTEST_TOTALS = re.compile(r"^Ran \d+ tests? in .*\n\n(?:OK|FAILED) \((.*)\)$", re.M)
_TOTALS: dict[Status, re.Pattern[str]] = {
    "failed": re.compile(r"\b(?:failed|(?<!expected )failures|errors?)\b"),
    "flaky": re.compile(r"rerun|retried"),
    "skipped": re.compile(r"skipped|xfailed|expected failures|no tests ran"),
}


def wrapped_cases(wrapper: Case, output: str) -> list[Case]:
    """GoogleTest's tests one by one. What a runner only counts is laid to the wrapper."""
    output = _COLOUR.sub("", output)
    named = [
        Case(f"{wrapper.name}.{suite}", name, _STATUS[word])
        for word, suite, name in dict.fromkeys(_RESULT.findall(output))
    ]
    totals = " ".join(_PYTEST_TOTALS.findall(output) + _UNITTEST_TOTALS.findall(output))
    rest = next((status for status, words in _TOTALS.items() if words.search(totals)), None)
    statuses = {case.status for case in named}
    if (
        (_NONE_PASSED.search(output) and not named)
        or (_SKIP_MESSAGE.search(output) and "skipped" not in statuses)
        or _DISABLED.search(output)
    ):
        rest = rest or "skipped"
    if not named:
        return [wrapper.at_best(rest or "passed")]
    return [*named, Case(wrapper.name, "others", rest)] if rest else named


def hides_results(output: str) -> bool:
    """ctest keeps the first 1,024 bytes of a passing test's output, and the totals come last."""
    output = _COLOUR.sub("", output)
    is_runner = _GOOGLETEST.search(output) or "test session starts" in output
    has_totals = "[  PASSED  ]" in output or _PYTEST_TOTALS.search(output)
    return bool(_CUT.search(output) and is_runner and not has_totals)
