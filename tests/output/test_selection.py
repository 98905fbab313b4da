import json

import pytest

from lockstep.core.config.model import Rules
from lockstep.core.findings import Outcome
from lockstep.engine.run.selection import select
from tests.output.samples import finding, siblings


@pytest.mark.parametrize(
    ("level", "options", "severities"),
    [
        (None, [], ["warning"]),
        (None, ["--strict"], ["error"]),
        (None, ["--select", "stale-gate,unknown-value"], ["warning"]),
        (None, ["--select", "stale-gate", "--select", "unknown-value"], ["warning"]),
        (None, ["--select", "stale-gate", "--strict"], []),
        (None, ["--ignore", "stale-gate"], ["warning"]),
        (None, ["--select", "unknown-value", "--ignore", "unknown-value"], []),
        ("error", [], ["error"]),
        ("note", ["--strict"], ["note"]),
        ("off", ["--strict"], []),
        ("off", ["--select", "unknown-value"], ["warning"]),
    ],
)
def test_the_exit_code_agrees_with_what_is_printed(tree, level, options, severities):
    siblings(tree, f'[severity]\nunknown-value = "{level}"' if level else "")
    tree.write({"k_sm90.py": "x = (\n"})
    as_json, as_text = (tree.run("check", f"--format={f}", *options) for f in ("json", "text"))
    assert [found["severity"] for found in json.loads(as_json.out)["findings"]] == severities
    assert as_json.code == as_text.code == ("error" in severities) == ("error[" in as_text.out)
    assert ("1 finding of other rules left out" in as_text.out) == (not severities)


def test_an_excused_finding_stays_a_note_and_errors_come_first():
    old, stale = (
        finding(severity="note", excuse="old"),
        finding(rule="stale-gate", severity="warning"),
    )
    rules = Rules(severity={"unported-feature": "warning", "stale-gate": "error"})
    chosen = select(Outcome((finding(), stale, old)), rules).findings
    assert [(f.rule, f.severity) for f in chosen] == [
        ("stale-gate", "error"),
        ("unported-feature", "warning"),
        ("unported-feature", "note"),
    ]


@pytest.mark.parametrize("option", ["--select", "--ignore"])
@pytest.mark.parametrize(
    ("name", "hint"), [("stale-gat", "did you mean `stale-gate`"), ("", "lists")]
)
def test_a_mistyped_rule_is_refused(tree, option, name, hint):
    result = siblings(tree).run("check", option, name)
    assert result.code == 2 and option in result.err and hint in result.err


def test_no_selection_hides_a_problem(tree):
    siblings(tree).write({"k_sm90.py": b"\0\1\2"})
    assert tree.run("check", "--select", "stale-gate").code == 2
