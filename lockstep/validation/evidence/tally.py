"""From the cases of a test report to a verdict. Only a test that ran and passed is a pass."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import NamedTuple

from lockstep.core.errors import LockstepError, did_you_mean
from lockstep.core.findings import Site, count, first_of
from lockstep.core.groups import grouped
from lockstep.source.languages import RUST, language_of
from lockstep.validation.evidence.cases import Case

_NAMES_SHOWN = 3
_LONGEST_NAME = 120
_WORDING = {
    "failed": "failed",
    "flaky": "passed only on a retry",
    "skipped": "did not run",
    "silent": "can pass without asserting (silent-skip)",
}


class CaseCounts(NamedTuple):
    figures: dict[str, int | float]
    reasons: list[str]
    """Empty for a pass."""


def select(cases: list[Case], only: Sequence[str], without: Sequence[str]) -> list[Case]:
    """A pattern that matches nothing is a slip of the user's, not a result to record."""
    chosen = {case for pattern in only for case in _matching(cases, pattern, "--tests")}
    dropped = {case for pattern in without for case in _matching(cases, pattern, "--exclude")}
    chosen |= {case for case in cases if not only or (not case.name and case.status == "failed")}
    kept = [case for case in cases if case in chosen and case not in dropped]
    if dropped and not any(case.name for case in kept):
        raise LockstepError("--exclude leaves no test to count")
    return kept


def tally(cases: list[Case], silent: Sequence[Site]) -> CaseCounts:
    """`silent` has the tests that `silent-skip` flags."""
    by_name = _by_name(silent)
    named: dict[str, list[str]] = {status: [] for status in (*_WORDING, "passed")}
    for case in cases:
        is_silent = case.status == "passed" and any(_sources(case, by_name))
        outside = f"{case.suite or 'the run'} (outside any test)"
        name = case.full_name if case.name else outside
        named["silent" if is_silent else case.status].append(name[:_LONGEST_NAME])
    reasons = [
        f"{count(len(names), 'test')} {wording}: {first_of(names, _NAMES_SHOWN)}"
        for status, wording in _WORDING.items()
        if (names := named[status])
    ]
    counts = {status: len(names) for status, names in named.items() if names}
    figures: dict[str, int | float] = {"tests": len(cases), **counts}
    return CaseCounts(figures, reasons if cases else ["the report has no tests"])


def absent(tests: Sequence[Site], cases: list[Case]) -> list[Site]:
    by_name = _by_name(tests)
    present = {site for case in cases for site in _sources(case, by_name)}
    return [site for site in tests if site not in present]


def as_skipped(test: Site) -> Case:
    return Case(PurePosixPath(test.path).stem, test.symbol or "", "skipped")


def _matching(cases: list[Case], pattern: str, option: str) -> list[Case]:
    glob = re.sub(r"[?[]", r"[\g<0>]", f"*{_dotted(pattern)}*")  # Only `*` is special.
    found = [case for case in cases if case.name and fnmatchcase(_dotted(case.full_name), glob)]
    if cases and not found:
        hint = did_you_mean(pattern, [case.name for case in cases[:2000]])
        example = f"; their names are like `{cases[0].full_name[:_LONGEST_NAME]}`"
        raise LockstepError(f"{option}: no test matches `{pattern}`{hint or example}")
    return found


def _dotted(name: str) -> str:
    """So that pytest's `tests/test_a.py::test_b` means its report's `tests.test_a.test_b`."""
    return re.sub(r"\.py(?:::|$)|::|/", ".", name)


def _words(name: str) -> list[str]:
    return re.split(r"\.|::|/", name)


def _by_name(tests: Sequence[Site]) -> dict[str, list[Site]]:
    return grouped(tests, lambda site: _words(site.symbol or "")[-1])


def _sources(case: Case, tests: dict[str, list[Site]]) -> Iterator[Site]:
    """Parameters, instantiations and generated cases all stand for the test that they come from."""
    own = _words(re.split(r"[\[( @]", case.name)[0])
    scope = {*_words(case.suite), *own}
    for word in own:
        yield from (site for site in tests.get(word, ()) if _fits(site, case, scope))
    yield from (site for site in tests.get("main", ()) if _runs(case, site))


def _runs(case: Case, script: Site) -> bool:
    """A report knows a program by the name that the build gave it, most often its file's."""
    file = PurePosixPath(script.path)
    stem = file.parent.name if file.stem == "main" else file.stem
    own, reported = (set(re.findall(r"[a-z\d]+", name.lower())) for name in (stem, case.name))
    own -= {"test", "tests"}
    is_ctest = case.suite == case.name  # Its names often add a prefix or a variant.
    return bool(own) and (own <= reported if is_ctest else own == reported - {"test", "tests"})


def _fits(site: Site, case: Case, scope: set[str]) -> bool:
    """Whether a test of the same name is the same test. In doubt it is."""
    *outer, _ = _words(site.symbol or "")
    file, language = PurePosixPath(site.path), language_of(site.path)
    if site.symbol == "main":
        return False
    if language.has_preprocessor:
        return scope.issuperset(outer[-1:])
    if language is RUST:
        # A report names the binary and its modules, which a path does not always tell.
        binary = case.suite.partition("::")[2]
        is_own_binary = file.parent.name == "tests" and "src" not in file.parts
        return not (binary and is_own_binary) or bool({file.stem, "tests"} & scope)
    # A method also runs in the classes that inherit it, wherever they are.
    names_a_module = any(
        word.startswith("test_") or word.endswith("_test") for word in _words(case.suite)
    )
    return bool(outer) or file.stem in scope or not names_a_module
