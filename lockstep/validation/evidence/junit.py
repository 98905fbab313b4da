"""Test results from JUnit XML, as pytest, cargo-nextest, GoogleTest and ctest write it."""

from typing import NamedTuple
from xml.parsers import expat

from lockstep.core.errors import LockstepError
from lockstep.core.text import as_letters, decode, refuse_merge_markers
from lockstep.validation.evidence import ctest
from lockstep.validation.evidence.cases import Case, Status

_BY_CHILD: dict[str, Status] = {
    **dict.fromkeys(("failure", "error"), "failed"),
    **dict.fromkeys(("flakyFailure", "flakyError", "rerunFailure", "rerunError"), "flaky"),
    "skipped": "skipped",
}
_BY_ATTRIBUTE: dict[str, Status] = {
    **dict.fromkeys(("notrun", "disabled", "skipped", "suppressed"), "skipped"),
    **dict.fromkeys(("fail", "failed", "failure", "error"), "failed"),
}
_TOTALS: dict[Status, tuple[str, ...]] = {"failed": ("failures", "errors"), "skipped": ("skipped",)}
_COUNTS = ("tests", "failures", "errors", "skipped")
_EPOCH = ("1970-01-01", "1969-12-31")


class Report(NamedTuple):
    cases: list[Case]
    is_dated: bool
    """If so, no second run writes the same bytes."""
    omits_ignored: bool
    """cargo-nextest says nothing of an `#[ignore]` test."""
    cut_short: list[str]
    """The ctest tests whose output ends before it says what was skipped."""


def parse_junit(data: bytes, name: str) -> Report:
    # The declared encoding is not to be trusted once a shell or an editor has saved the file.
    text = as_letters(decode(data, name))
    if not text.strip():
        raise LockstepError(f"{name} is empty")
    reader = _ReportReader(name)
    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = reader.refuse_doctype
    parser.StartElementHandler = reader.start
    parser.EndElementHandler = reader.end
    parser.CharacterDataHandler = reader.text
    try:
        parser.Parse(text.lstrip(), False)
    except expat.ExpatError as error:
        refuse_merge_markers(text, name)
        raise LockstepError(f"{name} is not valid XML: {error}") from None
    try:
        parser.Parse("", True)
    except expat.ExpatError as error:
        cause = "is cut short" if text.lstrip().startswith("<") else "is not valid XML"
        raise LockstepError(f"{name} {cause}: {error}") from None
    return Report(reader.cases, reader.is_dated, "uuid" in reader.root, reader.cut_short)


class _Suite(NamedTuple):
    name: str
    first_case: int
    attributes: dict[str, str]


class _ReportReader:
    def __init__(self, name: str) -> None:
        self.cases: list[Case] = []
        self.root: dict[str, str] = {}
        self.is_dated = False
        self.cut_short: list[str] = []
        self._name = name
        self._open: list[str] = []
        self._suites: list[_Suite] = []
        self._output: list[str] | None = None
        """What the open case printed, if it is a pass of ctest's."""

    def refuse_doctype(self, *_declaration: object) -> None:
        raise LockstepError(f"{self._name} has a DOCTYPE; lockstep expands no XML entities")

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag in ("testsuites", "testsuite"):
            self.root = self.root if self._open else attributes
            self.is_dated |= "timestamp" in attributes
            self._suites.append(_Suite(attributes.get("name", ""), len(self.cases), attributes))
        elif not self._open:
            raise LockstepError(f"{self._name} is XML, but no JUnit report: it starts with <{tag}>")
        elif tag == "testcase":
            suite = attributes.get("classname") or self._suites[-1].name
            status = "skipped" if _is_listing(self.root) else _status(attributes)
            self.cases.append(Case(suite, attributes.get("name", ""), status))
            is_ctest = attributes.get("status") == "run" and suite == attributes.get("name")
            self._output = [] if is_ctest else None
        elif tag in _BY_CHILD and self._open[-1] == "testcase":
            self.cases[-1] = self.cases[-1].at_best(_BY_CHILD[tag])
        elif _BY_CHILD.get(tag) == "failed" and self._open[-1].startswith("testsuite"):
            self.cases.append(Case(self._suites[-1].name, "", "failed"))
        self._open.append(tag)

    def text(self, data: str) -> None:
        if self._output is not None:
            self._output.append(data)

    def end(self, _tag: str) -> None:
        tag = self._open.pop()
        if tag == "testcase" and self._output is not None:
            output, self._output = "".join(self._output), None
            if (wrapper := self.cases[-1]).status == "passed":
                self.cases[-1:] = ctest.wrapped_cases(wrapper, output)
                self.cut_short += [wrapper.name] if ctest.hides_results(output) else []
        elif tag in ("testsuites", "testsuite"):
            suite = self._suites.pop()
            self.cases[suite.first_case :] = _as_counted(suite, self.cases[suite.first_case :])


def _as_counted(suite: _Suite, cases: list[Case]) -> list[Case]:
    """A suite's totals can tell what its list of cases does not."""
    if suite.attributes.keys() >= {*_COUNTS, "hostname"}:  # As pytest writes it.
        cases = _without_idle_attempts(suite, cases)
    listed = {case.status for case in cases}
    return cases + [
        Case(suite.name, "", status)
        for status, keys in _TOTALS.items()
        if status not in listed and any(suite.attributes.get(key, "").strip("0. ") for key in keys)
    ]


def _without_idle_attempts(suite: _Suite, cases: list[Case]) -> list[Case]:
    """pytest lists each test that it set up as if it had passed, but counts only results."""
    tests, *others = (suite.attributes[key] for key in _COUNTS)
    if not all(map(str.isdecimal, (tests, *others))):
        return cases
    if int(tests) == len(cases):
        return cases
    if int(tests) <= sum(map(int, others)):  # None passed, as with `--setup-plan`.
        cases = [case.at_best("skipped") for case in cases]
    last: dict[tuple[str, str], Case] = {}
    for case in cases:
        if earlier := last.get(key := (case.suite, case.name)):
            is_retry = case.status == earlier.status == "passed"
            case = case.at_best("flaky" if is_retry else earlier.status)
        last[key] = case
    return list(last.values())


def _is_listing(root: dict[str, str]) -> bool:
    """`--gtest_list_tests` writes a report too, in which nothing ran and nothing failed."""
    return root.get("name") == "AllTests" and root.keys() == {"name", "tests"}


def _status(attributes: dict[str, str]) -> Status:
    if not attributes.get("name"):
        return "failed"  # pytest leaves one of these for the test that it was interrupted in.
    for key in ("status", "result"):
        if status := _BY_ATTRIBUTE.get(attributes.get(key, "").lower()):
            return status
    # After a skip in a global environment, GoogleTest says that tests which never began completed.
    never_began = "result" in attributes and attributes.get("timestamp", "").startswith(_EPOCH)
    return "skipped" if never_began else "passed"
