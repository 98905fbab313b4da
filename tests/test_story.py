"""One feature of the example, from a missed port to evidence that has expired."""

import re
import shutil
from pathlib import Path

EXAMPLE = Path(__file__).parent.parent / "examples"
TABLE, KERNEL = "tilekit/engines.py", "tilekit/kernels/matmul_sm100.py"
OPEN = 'kernel="matmul_sm100",\n        orders=(ORDER_ROWS, ORDER_GROUPED),'
SHUT = 'kernel="matmul_sm100",\n        orders=(ORDER_ROWS,),'
RESULTS = '<testsuite><testcase classname="test_matmul" name="test_grouped_order"/></testsuite>'


def stage(tree):
    """Commit, and give check's exit code, its findings and the matrix's cell for sm100."""
    tree.commit()
    [row] = re.findall(r"^\| `grouped-order` \|.*", tree.run("report").out, re.M)
    *_, sm90, sm100, _ = (cell.strip(" *") for cell in row.split("|"))
    assert sm90 == "ported, advertised"
    findings = [(finding["severity"], finding["rule"]) for finding in tree.findings()]
    return tree.run("check").code, findings, sm100


def message(tree):
    [finding] = tree.findings()
    return finding["message"]


def test_the_whole_story(tree, tmp_path):
    shutil.copytree(EXAMPLE, tree.root, dirs_exist_ok=True)
    results = tmp_path / "results.xml"
    results.write_text(RESULTS)
    attest = ("attest", "grouped-order", "--target", "sm100", "--junit", results)

    assert stage(tree) == (1, [("error", "ungated-feature")], "unported, advertised")

    tree.edit(TABLE, OPEN, SHUT)
    assert stage(tree) == (0, [("note", "unported-feature")], "unported, gated")
    assert "does not implement" in tree.run(*attest).err

    assert tree.run("port", "--feature", "grouped-order", "--write").code == 0
    assert stage(tree) == (0, [("note", "stale-gate")], "unvalidated, gated")
    assert "waiting for validation" in message(tree)

    tree.edit(TABLE, SHUT, OPEN)
    assert stage(tree) == (1, [("error", "unvalidated-feature")], "unvalidated, advertised")
    assert "no evidence" in message(tree)
    tree.edit(TABLE, OPEN, SHUT)

    assert tree.run(*attest).code == 0
    assert stage(tree) == (0, [("warning", "stale-gate")], "validated, gated")
    assert re.search(r"validated on \d{4}-\d\d-\d\d: open the gate", message(tree))

    tree.edit(TABLE, SHUT, OPEN)
    assert stage(tree) == (0, [], "validated, advertised")

    tree.edit(KERNEL, "BLOCK_K =", "# Tuned on the board.\nBLOCK_K =")
    assert stage(tree) == (0, [], "validated, advertised")

    tree.edit(KERNEL, "num_stages=4", "num_stages=5")
    assert stage(tree) == (1, [("error", "unvalidated-feature")], "stale, advertised")
    assert f"stale: {KERNEL} changed" in message(tree)
