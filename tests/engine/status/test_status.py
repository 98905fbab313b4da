"""`lockstep status` as its user sees it."""

from tests.siblings.gaps.library import kernel, status

OLD, NEW = "ops/scan_sm90.py", "ops/scan_sm100.py"


def test_with_no_rules_it_names_the_gap_and_exits_0(tree):
    found = status(tree.write({OLD: kernel("softcap"), NEW: kernel()}))
    [gap] = found["gaps"]
    assert (gap["symbols"], gap["has"], gap["lacks"]) == (["softcap"], [OLD], [NEW])
    assert found["version"] == 1 and found["targets"] == ["sm90", "sm100"]
    [row] = found["matrix"]
    assert [(cell["kernel"], cell["state"]) for cell in row["cells"]] == [
        (OLD, "implemented"),
        (NEW, "absent"),
    ]
    line = row["cells"][0]["sites"][0]["line"]
    assert tree.read(OLD).splitlines()[line - 1].strip() == "if softcap is not None:"
    assert "softcap  not in sm100 scan" in tree.run("status").out
    assert "| `softcap` | `softcap` | sm100 scan |" in tree.run("status", "--format=markdown").out
