import pytest

from tests.siblings.features.support import PYTHON, PYTHON_WITHOUT, SYMBOLS, pair

FEATURE = f"""
{SYMBOLS}
impact = "Long prompts overflow."
advertised = {{ table = "rows", field = "cap" }}
%s
[table.rows]
source = "rows.py::ROWS"
kernels = "file"
"""
ROWS = """
import os
ROWS = [
    dict(name="old", file="attn_sm90.py", cap=True),
    dict(name="new", file="%s", cap=%s),
]
"""
REFUSING = PYTHON_WITHOUT + '\nif SOFTCAP:\n    raise ValueError("no")\n'


def library(tree, sm100, offered, extra="", file="attn_sm100.py"):
    pair(tree, PYTHON, sm100, feature=FEATURE % extra)
    return tree.write({"rows.py": ROWS % (file, offered)})


def verdicts(tree):
    return sorted((f["rule"], f["severity"]) for f in tree.findings() if f["target"] != "sm90")


@pytest.mark.parametrize(
    ("kernel", "offered", "expected"),
    [
        (PYTHON_WITHOUT, "True", [("ungated-feature", "error")]),
        (REFUSING, "True", [("ungated-feature", "error")]),
        (PYTHON_WITHOUT, "False", [("unported-feature", "note")]),
        (REFUSING, "False", [("unported-feature", "note")]),
        (PYTHON, "False", [("stale-gate", "warning")]),
        (PYTHON, "True", []),
        (PYTHON + '\nif not fits(TILE, SOFTCAP):\n    raise ValueError("no")\n', "False", []),
        (PYTHON, "os.getenv('X')", [("unknown-value", "warning")]),
        (
            PYTHON_WITHOUT,
            "os.getenv('X')",
            [("unknown-value", "warning"), ("unported-feature", "warning")],
        ),
    ],
)
def test_code_against_gate(tree, kernel, offered, expected):
    library(tree, kernel, offered)
    assert verdicts(tree) == expected
    assert all((f["feature"], f["row"]) == ("cap", "new") for f in tree.findings())


def test_the_finding_shows_the_gate_and_what_breaks(tree):
    out = library(tree, PYTHON_WITHOUT, "True").run("check").out
    assert "new advertises cap, but sm100 lacks it in 2 functions" in out
    assert "cap=True" in out
    assert "Long prompts overflow." in out
    assert "`lockstep port --feature cap`, or gate it in rows.py:4" in out


def test_one_targets_own_may_not_be_advertised_by_another(tree):
    assert verdicts(library(tree, PYTHON_WITHOUT, "False", 'only = "sm90"')) == []
    assert verdicts(library(tree, PYTHON_WITHOUT, "True", 'only = "sm90"')) == [
        ("ungated-feature", "error")
    ]


def test_one_targets_own_is_not_unported_in_the_report(tree):
    assert (
        "unported" not in library(tree, PYTHON_WITHOUT, "False", 'only = "sm90"').run("report").out
    )


def test_a_kernel_that_only_a_row_names(tree):
    library(tree, PYTHON, "True", file="gemv_sm120.py").write({"gemv_sm120.py": "go(1)\n"})
    (finding,) = tree.findings()
    assert (finding["rule"], finding["target"]) == ("ungated-feature", "sm120")
    assert finding["message"] == "new advertises cap, but gemv_sm120.py lacks it"


def test_a_row_whose_kernel_is_missing_is_not_green(tree):
    assert verdicts(library(tree, PYTHON, "True", file="gone.py")) == [("unknown-value", "warning")]


def test_a_kernel_that_another_row_offers_is_no_stale_gate(tree):
    assert [
        f["severity"] for f in library(tree, PYTHON, "False", file="attn_sm90.py").findings()
    ] == ["note"]


def test_a_second_gate_is_not_mistaken_for_the_line_of_the_table(tree):
    library(tree, PYTHON, "True").edit("lockstep.toml", '"cap" }', '"cap", when = "admits" }')
    code = """python = "def admits(row, shape): return row['name'] == 'old'"\n"""
    out = tree.edit("lockstep.toml", "[table.rows]\n", f"[table.rows]\n{code}").run("check").out
    assert "new withholds cap: this line offers it, but `admits` refuses it" in out
    assert "open the second gate (`admits` refuses it)" in out


def test_opening_the_gate_is_new_work(tree):
    library(tree, PYTHON_WITHOUT, "False").commit().edit("rows.py", "cap=False", "cap=True")
    assert [f["rule"] for f in tree.loud("--base", "HEAD")] == ["ungated-feature"]


def test_a_gate_waits_for_validation(tree):
    library(tree, PYTHON, "False", 'evidence = ["sm100"]').commit()
    (finding,) = tree.findings()
    assert finding["severity"] == "note"
    assert finding["message"].endswith("waiting for validation")
    tree.write({"run.xml": '<testsuite><testcase classname="t" name="cap"/></testsuite>'})
    assert tree.run("attest", "cap", "--target", "sm100", "--junit", "run.xml").code == 0
    (finding,) = tree.findings()
    assert finding["severity"] == "warning"
    assert "validated on 2" in finding["message"]
    assert finding["message"].endswith(": open the gate")
    tree.edit("attn_sm100.py", "scores * scale", "scores * scale * 2").commit()
    assert "the code has changed since" in tree.findings()[0]["message"]


def test_the_report_has_a_cell_for_each_kernel(tree):
    report = library(tree, PYTHON_WITHOUT, "False").run("report").out
    row = next(line for line in report.splitlines() if line.startswith("|") and "cap" in line)
    assert row.count("ported") == 2
    assert row.count("unported") == 1
