import os
import subprocess
import sys
from pathlib import Path

from tests.output.samples import PROJECT, SM90, SM100, example


def test_the_demo_shows_a_check_and_a_report():
    environment = os.environ | {"LOCKSTEP": str(Path(sys.executable).with_name("lockstep"))}
    shown = subprocess.check_output(["sh", "examples/demo.sh"], cwd=PROJECT, env=environment)
    assert b"error[ungated-feature]" in shown
    assert b"| `grouped-order` | ported, advertised | **unported, advertised** |" in shown


def test_the_report_names_every_function_and_exits_0(tree):
    report = example(tree).run("report")
    assert report.code == 0
    assert all(f"`{name}`" in report.out for name in ("_multiply", "_store", "_kernel"))
    assert str(tree.root) not in report.out
    assert "```python\norders=(ORDER_ROWS, ORDER_GROUPED),\n```" in report.out


def test_the_example_can_be_ported_and_then_needs_evidence(tree):
    example(tree).run("port", "--feature", "grouped-order", "--write")
    assert tree.read(SM100).count("group_rows") == tree.read(SM90).count("group_rows")
    assert [found["rule"] for found in tree.loud()] == ["unvalidated-feature"]
