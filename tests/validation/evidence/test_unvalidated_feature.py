import pytest

from tests.validation.evidence.project import (
    EVIDENCE,
    FAILING,
    KERNEL,
    OPEN,
    SHUT,
    attest,
    entries,
    project,
    state,
    unvalidated,
)


def severities(tree, *options):
    return [finding["severity"] for finding in unvalidated(tree, *options)]


def test_missing(tree):
    [finding] = unvalidated(project(tree))
    assert finding["message"] == (
        "swizzle is advertised on sm100 with no evidence that it has run there"
    )
    about = [finding[key] for key in ("severity", "feature", "target", "row")]
    assert about == ["error", "swizzle", "sm100", "blackwell"]
    assert [(site["path"], site["line"]) for site in finding["sites"]] == [("lib/rows.py", 3)]
    assert "lockstep attest swizzle --target sm100" in finding["next"]


def test_failed(tree):
    attest(project(tree))
    attest(tree, report=FAILING)
    [finding] = unvalidated(tree)
    assert finding["message"].endswith(f"it failed there on {entries(tree)[1]['date'].date()}")
    assert "1 test failed: test_equal" in finding["details"]


def test_the_latest_result_for_the_present_code_decides(tree):
    attest(project(tree))
    attest(tree.edit(KERNEL, "^ 1", "^ 2"), report=FAILING)
    assert state(tree) == "failed"
    assert "after the failed run" in unvalidated(tree.edit(KERNEL, "^ 2", "^ 3"))[0]["message"]
    assert state(tree.edit(KERNEL, "^ 3", "^ 1")) == "passed"


def test_evidence_is_for_one_feature_on_one_target(tree):
    attest(project(tree), target="sm90")
    assert state(tree) == "missing"
    attest(tree)
    assert state(tree.edit(EVIDENCE, '"swizzle"', '"other"')) == "missing"


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("lib/rows.py", OPEN, SHUT),
        ("lockstep.toml", 'evidence = ["sm100"]', ""),
        (KERNEL, "swizzle", "flag"),
    ],
)
def test_must_not_fire(tree, path, old, new):
    assert unvalidated(project(tree).edit(path, old, new)) == []


def test_with_no_table_the_code_is_the_offer(tree):
    [finding] = unvalidated(project(tree).edit("lockstep.toml", "advertised =", "# advertised ="))
    assert (finding["severity"], finding["sites"][0]["path"]) == ("error", KERNEL)
    attest(tree)
    assert unvalidated(tree) == []


def test_an_unknown_gate_is_a_warning(tree):
    project(tree).edit("lib/rows.py", OPEN, OPEN.replace("True", "os.getenv('ON')"))
    assert severities(tree.edit("lib/rows.py", "ROWS =", "import os\nROWS =")) == ["warning"]


def test_a_misspelt_target_is_not_green(tree):
    result = project(tree).edit("lockstep.toml", '= ["sm100"]', '= ["sm1000"]').run("check")
    assert result.code == 2
    assert "did you mean `sm100`?" in result.out + result.err


def test_the_commit_that_expires_evidence_is_stopped_and_later_ones_are_not(tree):
    attest(project(tree))
    tree.commit().edit(KERNEL, "^ 1", "^ 2").git("add", "-A")
    assert severities(tree, "--staged") == ["error"]
    tree.commit().edit(KERNEL, "^ 2", "^ 3").git("add", "-A")
    assert severities(tree, "--staged") == ["note"]
    assert severities(tree) == ["error"]


def test_evidence_has_to_be_staged_with_the_gate(tree):
    project(tree).edit("lib/rows.py", OPEN, SHUT).commit()
    attest(tree.edit("lib/rows.py", SHUT, OPEN))
    tree.git("add", "lib")
    assert severities(tree, "--staged") == ["error"]
    tree.git("add", EVIDENCE)
    assert severities(tree, "--staged") == []


def test_a_waiver_of_one_edit_does_not_cover_the_next(tree):
    attest(project(tree))
    [finding] = unvalidated(tree.edit(KERNEL, "^ 1", "^ 2"))
    assert tree.run("waive", finding["fingerprint"], "--reason", "only a constant").code == 0
    tree.edit(KERNEL, "    b.store", "    # Store it.\n    b.store")
    assert [finding["severity"] for finding in unvalidated(tree)] == ["note"]
    assert [finding["severity"] for finding in unvalidated(tree.edit(KERNEL, "^ 2", "^ 3"))] == [
        "error"
    ]


def test_a_further_edit_to_stale_code_is_old_drift(tree):
    attest(project(tree))
    tree.edit(KERNEL, "^ 1", "^ 2").commit().edit(KERNEL, "^ 2", "^ 3").git("add", "-A")
    assert [finding["severity"] for finding in unvalidated(tree, "--staged")] == ["note"]
