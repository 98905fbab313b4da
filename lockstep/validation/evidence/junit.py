"""Test results from JUnit XML, as pytest, cargo-nextest and GoogleTest write it."""

from typing import Literal, NamedTuple
from xml.parsers import expat

from lockstep.core.errors import LockstepError
from lockstep.core.text import as_letters, decode, refuse_merge_markers

Status = Literal["passed", "failed", "skipped", "flaky"]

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
_BEST_FIRST: tuple[Status, ...] = ("passed", "skipped", "flaky", "failed")
_EPOCH = ("1970-01-01", "1969-12-31")


class Case(NamedTuple):
    suite: str
    name: str
    """Empty for a result outside every test. No selection leaves out such a failure."""
    status: Status

    @property
    def full_name(self) -> str:
        return ".".join(filter(None, (self.suite, self.name)))


class Report(NamedTuple):
    cases: list[Case]
    is_dated: bool
    """If so, no second run writes the same bytes."""
    omits_ignored: bool
    """cargo-nextest says nothing of an `#[ignore]` test."""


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
    return Report(reader.cases, reader.is_dated, "uuid" in reader.root)


class _Suite(NamedTuple):
    name: str
    first_case: int
    attributes: dict[str, str]


class _ReportReader:
    def __init__(self, name: str) -> None:
        self.cases: list[Case] = []
        self.root: dict[str, str] = {}
        self.is_dated = False
        self._name = name
        self._open: list[str] = []
        self._suites: list[_Suite] = []
        self._last_at: dict[Status, int] = {}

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
            self._add(Case(suite, attributes.get("name", ""), status))
        elif tag in _BY_CHILD and self._open[-1] == "testcase":
            case = self.cases.pop()
            self._add(case._replace(status=max(case.status, _BY_CHILD[tag], key=_BEST_FIRST.index)))
        elif _BY_CHILD.get(tag) == "failed" and self._open[-1].startswith("testsuite"):
            self._add(Case(self._suites[-1].name, "", "failed"))
        self._open.append(tag)

    def end(self, _tag: str) -> None:
        if self._open.pop() not in ("testsuites", "testsuite"):
            return
        # A suite may count failures and skips that it lists no test for.
        suite = self._suites.pop()
        for status, keys in _TOTALS.items():
            counted = any(suite.attributes.get(key, "").strip("0. ") for key in keys)
            if counted and self._last_at.get(status, -1) < suite.first_case:
                self._add(Case(suite.name, "", status))

    def _add(self, case: Case) -> None:
        self._last_at[case.status] = len(self.cases)
        self.cases.append(case)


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
