"""A small library whose `swizzle` feature needs evidence on sm100."""

import tomllib
from pathlib import Path

from lockstep.validation.evidence.validation import validation

REPORTS = Path(__file__).parent / "reports"
EVIDENCE = "lockstep-evidence.toml"
KERNEL = "lib/kernels/gemm_sm100.py"
HELPERS = "lib/kernels/common.py"
PASSING = '<testsuite><testcase classname="test_gemm" name="test_equal"/></testsuite>'
FAILING = '<testsuite><testcase name="test_equal"><failure/></testcase></testsuite>'

RULES = """
[family.gemm]
pattern = "lib/**/{name}_{target}.py"
targets = ["sm90", "sm100"]

[table.rows]
source = "lib/rows.py::ROWS"
key = "name"
kernels = "lib/**/{kernels}.py"

[feature.swizzle]
symbols = ["swizzle"]
advertised = { table = "rows", field = "swizzled" }
evidence = ["sm100"]
"""
SOURCE = '''
"""A product."""
import math
from .common import place, TILE


def gemm(a, b, swizzle):
    tile = place(a, size=TILE, order='rows')
    if swizzle:
        tile = tile ^ 1
    b.store(tile)
    return math.prod(b)
'''
COMMON = """
TILE = 128
STRIDE = 2

def _scale(a):
    return a * STRIDE

def place(a, size, order):
    return _scale(a) // size

def unrelated():
    return 7
"""
ROWS = """
ROWS = [
    {"name": "hopper", "kernels": "*_sm90", "swizzled": True},
    {"name": "blackwell", "kernels": "*_sm100", "swizzled": True},
]
"""
OPEN, SHUT = '"*_sm100", "swizzled": True', '"*_sm100", "swizzled": False'


def project(tree):
    files = {"lockstep.toml": RULES, "lib/rows.py": ROWS, HELPERS: COMMON, "lib/__init__.py": ""}
    return tree.write(files | {KERNEL: SOURCE, "lib/kernels/gemm_sm90.py": SOURCE})


def attest(tree, *options, report=PASSING, target="sm100"):
    """The report is written outside the tree."""
    file = tree.root.parent / "report.xml"
    file.write_bytes(report if isinstance(report, bytes) else report.encode())
    return tree.run("attest", "swizzle", "--target", target, "--junit", file, *options)


def entries(tree):
    """As any TOML reader sees them."""
    return [entry for entry in tomllib.loads(tree.read(EVIDENCE)).values() if entry != 1]


def state(tree, target="sm100"):
    return validation(tree.facts(), "swizzle", target).state


def unvalidated(tree, *options):
    return [found for found in tree.findings(*options) if found["rule"] == "unvalidated-feature"]
