import pytest

from tests.validation.evidence.project import EVIDENCE, PASSING, REPORTS, attest, entries, project

SOURCES = {
    "pytest": ("test_parity.py", "def test_silent():\n    if no_gpu(): return\n    assert f()\n"),
    "nextest": (
        "tests/parity.rs",
        "mod batched {\n#[test]\nfn silent() { if no_gpu() { return; } assert!(f()); }\n}\n",
    ),
    "googletest": ("parity.cc", "TEST(Gemv, Silent) { if (no_gpu()) return; EXPECT_TRUE(f()); }\n"),
}


def report(name):
    return (REPORTS / f"{name}.xml").read_bytes()


def with_parity(tree, path, source):
    project(tree).write({path: source})
    return tree.edit("lockstep.toml", "[table", f'[parity.gemv]\ntests = ["{path}::*"]\n[table')


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("pytest", {"tests": 9, "passed": 5, "failed": 2, "skipped": 2}),
        ("pytest-interrupted", {"tests": 2, "passed": 1, "failed": 1}),
        ("pytest-empty", {"tests": 0}),
        ("nextest", {"tests": 6, "passed": 3, "failed": 2, "flaky": 1}),
        ("googletest", {"tests": 9, "passed": 6, "failed": 1, "skipped": 2}),
        ("googletest-environment-skipped", {"tests": 1, "skipped": 1}),
        ("googletest-environment-failed", {"tests": 2, "skipped": 1, "failed": 1}),
    ],
)
def test_real_reports_that_are_no_pass(tree, name, figures):
    assert attest(project(tree), report=report(name)).code == 1
    [entry] = entries(tree)
    assert (entry["verdict"], entry["figures"]) == ("failed", figures)


@pytest.mark.parametrize(
    ("name", "options", "passed"),
    [
        ("pytest", ["--tests", "test_rows"], 2),
        ("pytest", ["--tests", "test_rows[1]"], 1),
        ("pytest", ["--tests", "test_parity.py::TestBatched", "--tests", "passes"], 2),
        ("pytest", ["--exclude", "fail", "--exclude", "skips", "--exclude", "teardown"], 5),
        ("nextest", ["--tests", "gemv::parity::passes"], 1),
        ("googletest", ["--tests", "Rows*Equal", "--exclude", "Equal/1"], 1),
    ],
)
def test_narrowing(tree, name, options, passed):
    assert attest(project(tree), *options, report=report(name)).code == 0
    [entry] = entries(tree)
    assert entry["figures"]["passed"] == entry["figures"]["tests"] == passed
    assert len(entry["selection"]) == len(options) // 2
    assert entry["figures"]["left-out"] > 0


@pytest.mark.parametrize(
    ("name", "pattern", "reason"),
    [
        ("pytest", "skips", "1 test did not run: test_parity.test_skips"),
        ("nextest", "flaky", "1 test passed only on a retry: gemv::parity.flaky"),
        ("googletest", "DISABLED", "1 test did not run: Gemv.DISABLED_Off"),
        ("pytest-interrupted", "test_first", "1 test failed: pytest (outside any test)"),
    ],
)
def test_reasons(tree, name, pattern, reason):
    assert reason in attest(project(tree), "--tests", pattern, report=report(name)).out
    assert entries(tree)[0]["reasons"] == [reason]


@pytest.mark.parametrize("options", [("--tests", "test_eqaul"), ("--exclude", "*")])
def test_a_slip_in_a_pattern_records_nothing(tree, options):
    assert attest(project(tree), *options).code == 2
    assert not (tree.root / EVIDENCE).exists()


@pytest.mark.parametrize("name", SOURCES)
def test_a_silent_test_is_no_pass(tree, name):
    with_parity(tree, *SOURCES[name])
    result = attest(tree, "--tests", "ilent", "--tests", "asses", report=report(name))
    assert (result.code, "1 test can pass without asserting" in result.out) == (1, True), result
    assert attest(tree, "--tests", "asses", report=report(name)).code == 0


@pytest.mark.parametrize(
    ("source", "suite", "name", "code"),
    [
        ("pytest", "tests.test_parity", "test_silent[a.b-1]", 1),
        ("pytest", "tests.test_other", "test_silent", 0),
        ("pytest", "test_parity", "test_silent_twin", 0),
        ("nextest", "gemv::parity", "batched::silent::case_1", 1),
        ("nextest", "gemv::other", "batched::silent", 0),
        ("googletest", "Small/Gemv", "Silent/0", 1),
        ("googletest", "Gemv/0", "Silent", 1),
        ("googletest", "Gemm", "Silent", 0),
    ],
)
def test_which_cases_are_the_silent_test(tree, source, suite, name, code):
    xml = f'<testsuite><testcase classname="{suite}" name="{name}"/></testsuite>'
    assert attest(with_parity(tree, *SOURCES[source]), report=xml).code == code


@pytest.mark.parametrize(
    "xml",
    [
        '<testsuite errors="1"><testcase name="a"/></testsuite>',
        '<testsuite skipped="1"><testcase name="a"/></testsuite>',
        '<testsuite><error/><testcase name="a"/></testsuite>',
        '<testsuite><testcase name="a"><failure/><skipped/></testcase></testsuite>',
        '<testsuite><testcase name="a" status="fail"/></testsuite>',
        '<testsuites tests="3"/>',
    ],
)
def test_other_ways_not_to_pass(tree, xml):
    assert attest(project(tree), report=xml).code == 1


@pytest.mark.parametrize(
    "data",
    [
        f'<?xml version="1.0" encoding="utf-8"?>{PASSING}'.encode("utf-16"),
        f'\r\n<?xml version="1.0"?>\r\n{PASSING}'.encode("utf-8-sig"),
        PASSING.replace("equal", "égal").encode("latin-1"),
        f'<testsuites failures="0"><testsuite>{PASSING}</testsuite></testsuites>',
        '<testsuite><testcase name="a"><system-out>failure</system-out></testcase></testsuite>',
    ],
)
def test_other_spellings_of_a_pass(tree, data):
    assert attest(project(tree), report=data).code == 0


def test_naming_tests_leaves_out_skips_that_the_report_only_counts(tree):
    xml = PASSING.replace("<testsuite>", '<testsuite skipped="2">')
    assert attest(project(tree), "--tests", "equal", report=xml).code == 0


def test_every_report_counts(tree):
    assert attest(project(tree), "--junit", REPORTS / "pytest-empty.xml").code == 1
    assert (
        attest(tree, "--junit", REPORTS / "nextest.xml", "--tests", "unit", "--tests", "equal").code
        == 0
    )
    assert entries(tree)[1]["figures"]["passed"] == 2


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "is empty"),
        (report("pytest")[:700], "is cut short"),
        (PASSING.removesuffix("</testsuite>"), "is cut short"),
        (PASSING * 2, "is not valid XML"),
        ('{"tests": 1}', "is not valid XML"),
        ("<coverage><testcase name='a'/></coverage>", "no JUnit report: it starts with <coverage>"),
        (b"\x7fELF\x00\x00\x00", "binary"),
        ('<!DOCTYPE x [<!ENTITY e "a">]><testsuite><testcase name="&e;"/></testsuite>', "entities"),
        ('<testsuite><testcase name="&e;"/></testsuite>', "undefined entity"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_reports(tree, data, cause):
    result = attest(project(tree), report=data)
    assert (result.code, "report.xml" in result.err, cause in result.err) == (2, True, True), result
    assert not (tree.root / EVIDENCE).exists()


def test_a_listing_of_tests_is_no_pass(tree):
    case = '<testcase name="Equal" file="parity.cc" line="4" />'
    suite = f'<testsuite name="Gemv" tests="1">{case}</testsuite>'
    xml = f'<testsuites tests="1" name="AllTests">{suite}</testsuites>'
    assert "1 test did not run: Gemv.Equal" in attest(project(tree), report=xml).out


@pytest.mark.parametrize(
    ("ran", "options", "code"),
    [
        ("other", (), 1),
        ("other", ("--tests", "on_board"), 1),
        ("other", ("--exclude", "on_board"), 0),
        ("other", ("--tests", "other"), 0),
        ("on_board", (), 0),
    ],
)
def test_an_ignored_parity_test_that_nextest_leaves_out_did_not_run(tree, ran, options, code):
    with_parity(tree, "tests/parity.rs", "#[test]\n#[ignore]\nfn on_board() { assert!(f()); }\n")
    suite = f'<testsuite name="gemv::parity"><testcase name="{ran}"/></testsuite>'
    result = attest(tree, *options, report=f'<testsuites uuid="1">{suite}</testsuites>')
    assert (result.code, "did not run: parity.on_board" in result.out) == (code, bool(code))
    assert ("is in a [parity.*]" in result.out) == (ran == "other" and not code)
    assert attest(tree).code == 0  # Another runner's report says nothing of Rust.


def test_a_parity_table_that_matches_nothing_vouches_for_nothing(tree):
    with_parity(tree, *SOURCES["pytest"]).write({"test_parity.py": None})
    assert attest(tree).code == 2
